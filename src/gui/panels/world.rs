//! The agent in its world.

use egui::{Rect, Ui};

use super::column::Subject;
use super::{bandit, physical, trial};
use crate::experiment::Panel;
use crate::gui::desk::Desk;
use crate::gui::scene;
use crate::gui::theme::Palette;
use crate::world::Layout;

pub fn world_ui(ui: &mut Ui, desk: &mut Desk, subject: &Subject, rect: Rect) {
    match subject.mdp.layout() {
        Layout::Bandit(arms) => return bandit::bandit_ui(ui, subject, arms, rect),
        Layout::Trial(timing) => return trial::trial_ui(ui, desk, subject, timing, rect),
        Layout::Mesh(mesh) => return physical::physical_ui(ui, subject, mesh, rect),
        _ => {}
    }
    let (palette, scene) = (Palette::of(ui), subject.scene(ui, desk, rect, Panel::World));
    scene.paint_terrain(desk.focus.hovered);
    scene::trace_marks(&scene, subject.sight, palette.agent(subject.index));
    scene.paint_captions(|_| true);
    scene::agent_marks(&scene, subject.sight, palette.agent(subject.index));
    subject.respond(desk, scene, palette);
}

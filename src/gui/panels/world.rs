//! The agent in its world.

use egui::{Rect, Ui};

use super::column::Subject;
use crate::experiment::Panel;
use crate::gui::desk::Desk;
use crate::gui::scene;
use crate::gui::theme::Palette;

pub fn world_ui(ui: &mut Ui, desk: &mut Desk, subject: &Subject, rect: Rect) {
    let (palette, scene) = (Palette::of(ui), subject.scene(ui, desk, rect, Panel::World));
    scene.paint_terrain(desk.focus.hovered);
    scene.paint_captions(|_| true);
    scene::agent_marks(&scene, subject.sight, palette.agent(subject.index));
    subject.respond(desk, scene, palette);
}

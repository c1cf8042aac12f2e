//! The agent in its world.

use egui::{Rect, Ui};

use super::column::AgentView;
use super::{bandit, physical, trial};
use crate::experiment::Panel;
use crate::gui::context::PanelContext;
use crate::gui::scene;
use crate::gui::theme::Palette;
use crate::world::Layout;

pub fn world_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView, rect: Rect) {
    match agent_view.mdp.layout() {
        Layout::Bandit(arms) => return bandit::bandit_ui(ui, agent_view, arms, rect),
        Layout::Trial(timing) => return trial::trial_ui(ui, context, agent_view, timing, rect),
        Layout::Mesh(mesh) => return physical::physical_ui(ui, agent_view, mesh, rect),
        _ => {}
    }
    let (palette, scene) = (Palette::of(ui), agent_view.scene(ui, context, rect, Panel::World));
    scene.paint_terrain(context.ui_state.hovered);
    scene::trace_marks(&scene, agent_view.watched, palette.agent(agent_view.index));
    scene.paint_captions(|_| true);
    scene::agent_marks(&scene, agent_view.watched, palette.agent(agent_view.index));
    agent_view.respond(context, scene, palette);
}

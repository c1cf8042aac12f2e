//! The agent in its world.

use egui::{Align2, Rect, Ui};

use super::column::AgentView;
use super::{bandit, field, trial};
use crate::experiment::Panel;
use crate::gui::context::PanelContext;
use crate::gui::scene;
use crate::gui::theme::{self, Palette};
use crate::world::{Environment, Layout, Physics, World};

pub fn world_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView, rect: Rect) {
    if let Environment::Continuous(physics) = agent_view.watched.problem.world {
        return continuous_ui(ui, context, agent_view, physics, rect);
    }
    let Some(agent_view) = &agent_view.finite() else { return };
    match agent_view.mdp.layout() {
        Layout::Bandit(arms) => return bandit::bandit_ui(ui, agent_view, arms, rect),
        Layout::Trial(timing) => return trial::trial_ui(ui, context, agent_view, timing, rect),
        _ => {}
    }
    let (palette, scene) = (Palette::of(ui), agent_view.scene(ui, context, rect, Panel::World));
    scene.paint_terrain(context.ui_state.hovered);
    scene::trace_marks(&scene, agent_view.watched, palette.agent(agent_view.index));
    scene.paint_captions(|_| true);
    scene::agent_marks(&scene, agent_view.watched, palette.agent(agent_view.index));
    agent_view.respond(context, scene, palette);
}

fn continuous_ui(ui: &mut Ui, context: &PanelContext, agent_view: &AgentView, physics: Physics, rect: Rect) {
    let (palette, painter, field) = (Palette::of(ui), ui.painter_at(rect), field::ask(context, agent_view));
    let at = field::place(agent_view, field.as_deref()).unwrap_or(physics.info().start);
    let last_action = agent_view.watched.trail.last().map(|step| step.experience.action);
    let push =
        last_action.map_or(0.0, |action| 2.0 * action as f32 / (physics.action_count() - 1) as f32 - 1.0);
    scene::physics::paint(physics, &painter, rect, at, push, palette.agent(agent_view.index), palette);

    if let Some(field) = field.filter(|_| agent_view.watched.problem.is_meant_to_end()) {
        let path = &field.greedy_path;
        let outcome = if path.has_ended {
            format!("{} steps", path.path.len() - 1)
        } else {
            "not there in time".to_owned()
        };
        let text = format!("greedy from the start: {outcome}");
        let font = theme::fitted(&painter, &text, theme::SMALL, rect.width());
        painter.text(rect.left_top(), Align2::LEFT_TOP, text, font, palette.muted);
    }
}

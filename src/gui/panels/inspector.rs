//! The last update: the rule in symbols, and the same line with this step's numbers.

use egui::text::LayoutJob;
use egui::{Align, Label, Layout, RichText, TextFormat, Ui, vec2};

use super::column::AgentView;
use crate::agent::Explanation;
use crate::agent::probe::Rule;
use crate::experiment::Panel;
use crate::format::fixed;
use crate::gui::context::PanelContext;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::run::{Term, TermKind, WorkedUpdate};
use crate::world::{self, Environment};

/// Below this width the move and the error get a line of their own.
const ROOMY: f32 = 440.0;

pub fn height(agent_view: &AgentView, width: f32) -> f32 {
    (if width < ROOMY { 68.0 } else { 54.0 }) + if agent_view.spec.has_actor() { 22.0 } else { 0.0 }
}

pub fn inspector_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView) {
    let (palette, rect) = (Palette::of(ui), ui.max_rect());
    ui.painter().rect_filled(rect, 6.0, palette.page);
    let ui = &mut widgets::region(ui, rect.shrink2(vec2(9.0, 4.0)), "lines");
    ui.spacing_mut().item_spacing.y = 2.0;
    let size = if context.ui_state.enlarged.is_some() { 16.0 } else { 13.5 };
    let explanation = agent_view.watched.explanation.as_ref();
    let actor_ui = |ui: &mut Ui, context: &mut PanelContext| {
        if let Some(actor) = explanation.and_then(|explanation| explanation.actor()) {
            let terms = WorkedUpdate::actor(
                &actor,
                &agent_view.world.action_name(actor.action),
                context.view.notation,
            );
            widgets::bar(ui, context, |ui, _| terms_ui(ui, &terms, size), |_, _| {});
        }
    };
    let Some((explanation, update)) =
        explanation.and_then(|explanation| Some((explanation, explanation.updates.first()?)))
    else {
        let text = match explanation {
            Some(explanation) => describe_move(agent_view.world, explanation),
            None if agent_view.watched.progress.total_steps == 0 => {
                "Press Space to play, or → for one step.".to_owned()
            }
            None => "At the start. The next step brings the next update.".to_owned(),
        };
        let enlarge = |ui: &mut Ui, context: &mut PanelContext| context.enlarge_button(ui, Panel::Update);
        let remark = explanation.map_or("", |explanation| explanation.remark);
        ui.add_space(if remark.is_empty() { 11.0 } else { 0.0 });
        widgets::bar(ui, context, |ui, _| _ = widgets::one_line(ui, RichText::new(text).weak()), enlarge);
        if !remark.is_empty() {
            ui.label(RichText::new(remark).size(12.0));
        }
        return actor_ui(ui, context);
    };
    let worked = WorkedUpdate::new(update, &explanation.sources, context.view.notation, 2);
    let place = |ui: &mut Ui, context: &mut PanelContext| {
        context.enlarge_button(ui, Panel::Update);
        let others = explanation.updates.len().max(explanation.traced.len()) - 1;
        let mut text = match explanation.experience {
            Some(step) if step.state == update.state => describe_move(agent_view.world, explanation),
            _ => {
                format!("s {} {}", agent_view.world.equals_sign(), agent_view.world.state_name(update.state))
            }
        };
        text.extend((others > 0).then(|| format!(", {others} more")));
        let help = "Where this update was, or why the move was made. Enlarge it to see the other estimates that this step changed";
        ui.label(widgets::muted(text)).on_hover_text(help);
    };
    let error = |ui: &mut Ui, _: &mut PanelContext| {
        let error = fixed(update.td_error, WorkedUpdate::decimals(update, 2));
        let (text, help) = match update.alpha.is_some() || update.rule.estimate == Rule::TARGET {
            true => (format!("δ = {error}"), "The error: the target minus the old estimate"),
            false => (format!("Δ = {error}"), "How much this backup changed the value"),
        };
        ui.label(text).on_hover_text(help);
    };
    if rect.width() < ROOMY {
        ui.spacing_mut().item_spacing.y = -3.0;
        for terms in [&worked.symbols, &worked.numbers] {
            widgets::bar(ui, context, |ui, _| terms_ui(ui, terms, size), |_, _| {});
        }
        widgets::bar(ui, context, error, place);
    } else {
        widgets::bar(ui, context, |ui, _| terms_ui(ui, &worked.symbols, size), place);
        widgets::bar(ui, context, |ui, _| terms_ui(ui, &worked.numbers, size), error);
    }
    actor_ui(ui, context);
}

/// Why the move was made, and what became of it.
pub fn describe_move(world: &Environment, explanation: &Explanation) -> String {
    let Some(step) = explanation.experience else { return String::new() };
    if world.is_exit(step.state) {
        return "exit".to_owned();
    }
    if world.action_count() == 1 {
        return format!("{} → {}", world.state_name(step.state), world.state_name(step.next_state));
    }
    let name = |action: usize| match world.finite().map(|mdp| mdp.layout()) {
        Some(world::Layout::Grid(board)) => board.directions[action].arrow().to_string(),
        Some(world::Layout::Numbered) => format!("action {action}"),
        _ => world.action_name(action),
    };
    let slip =
        explanation.details.slip().map_or_else(String::new, |action| format!(", slip {}", name(action)));
    let reason = explanation.choice.reason.label();
    let reason = if slip.is_empty() && world.board().is_some() {
        reason
    } else {
        reason.split(' ').next().unwrap_or(reason)
    };
    format!("{reason} {}{slip}", name(step.action))
}

/// A line of terms, each in the colour of the place that it came from, made smaller if it must be.
fn terms_ui(ui: &mut Ui, terms: &[Term], size: f32) {
    let palette = Palette::of(ui);
    let line = |size: f32| {
        let mut job = LayoutJob::default();
        for term in terms {
            let (font, colour) = match term.kind {
                TermKind::Plain => (theme::regular(size), palette.muted.lerp_to_gamma(palette.ink, 0.5)),
                TermKind::Old => (theme::regular(size), palette.ink),
                TermKind::New => (theme::bold(size), palette.ink),
                TermKind::Reward => (theme::regular(size), palette.goal_ink),
                TermKind::Next => (theme::bold(size), palette.next),
            };
            job.append(&term.text, 0.0, TextFormat::simple(font, colour));
        }
        job
    };
    let natural = ui.painter().layout_job(line(size)).size().x;
    // Half-point steps keep the font atlas from filling with sizes.
    let fitted = ((2.0 * size * (ui.available_width() - 2.0) / natural).floor() / 2.0).clamp(8.0, size);
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(line(fitted)).truncate()));
}

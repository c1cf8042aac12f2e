//! The last update: the rule in symbols, and the same line with this step's numbers.

use egui::text::LayoutJob;
use egui::{Align, Label, Layout, RichText, TextFormat, Ui, vec2};

use super::column::Subject;
use crate::agent::Explanation;
use crate::agent::probe::Rule;
use crate::experiment::Panel;
use crate::gui::desk::Desk;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::run::{Term, TermKind, Worked};
use crate::words::fixed;
use crate::world;
use crate::world::{FiniteMdp, Role};

/// Below this width the move and the error get a line of their own.
const ROOMY: f32 = 440.0;

pub fn height(subject: &Subject, width: f32) -> f32 {
    (if width < ROOMY { 68.0 } else { 54.0 }) + if subject.spec.has_actor() { 22.0 } else { 0.0 }
}

pub fn inspector_ui(ui: &mut Ui, desk: &mut Desk, subject: &Subject) {
    let (palette, rect) = (Palette::of(ui), ui.max_rect());
    ui.painter().rect_filled(rect, 6.0, palette.page);
    let ui = &mut widgets::region(ui, rect.shrink2(vec2(9.0, 4.0)), "lines");
    ui.spacing_mut().item_spacing.y = 2.0;
    let size = if desk.focus.enlarged.is_some() { 16.0 } else { 13.5 };
    let explanation = subject.sight.explanation.as_ref();
    let actor_ui = |ui: &mut Ui, desk: &mut Desk| {
        if let Some(actor) = explanation.and_then(|explanation| explanation.actor) {
            let terms = Worked::actor(&actor, &subject.mdp.action_name(actor.action), desk.view.notation);
            widgets::bar(ui, desk, |ui, _| terms_ui(ui, &terms, size), |_, _| {});
        }
    };
    let Some((explanation, update)) =
        explanation.and_then(|explanation| Some((explanation, explanation.updates.first()?)))
    else {
        let text = match explanation {
            Some(explanation) => describe_move(subject.mdp, explanation),
            None if subject.sight.run.progress().total_steps == 0 => {
                "Press Space to play, or → for one step.".to_owned()
            }
            None => "At the start. The next step brings the next update.".to_owned(),
        };
        let enlarge = |ui: &mut Ui, desk: &mut Desk| desk.enlarge_button(ui, Panel::Update);
        let remark = explanation.map_or("", |explanation| explanation.remark);
        ui.add_space(if remark.is_empty() { 11.0 } else { 0.0 });
        widgets::bar(ui, desk, |ui, _| _ = widgets::one_line(ui, RichText::new(text).weak()), enlarge);
        if !remark.is_empty() {
            ui.label(RichText::new(remark).size(12.0));
        }
        return actor_ui(ui, desk);
    };
    let worked = Worked::new(update, &explanation.sources, desk.view.notation, 2);
    let place = |ui: &mut Ui, desk: &mut Desk| {
        desk.enlarge_button(ui, Panel::Update);
        let others = explanation.updates.len().max(explanation.traced.len()) - 1;
        let mut text = match explanation.experience {
            Some(step) if step.state == update.state => describe_move(subject.mdp, explanation),
            _ => format!("s = {}", subject.mdp.state_name(update.state)),
        };
        text.extend((others > 0).then(|| format!(", {others} more")));
        let help = "Where this update was, or why the move was made. Enlarge it to see the other estimates that this step changed";
        ui.label(widgets::muted(text)).on_hover_text(help);
    };
    let error = |ui: &mut Ui, _: &mut Desk| {
        let error = fixed(update.td_error, Worked::decimals(update, 2));
        let (text, help) = match update.alpha.is_some() || update.rule.estimate == Rule::TARGET {
            true => (format!("δ = {error}"), "The error: the target minus the old estimate"),
            false => (format!("Δ = {error}"), "How much this backup changed the value"),
        };
        ui.label(text).on_hover_text(help);
    };
    if rect.width() < ROOMY {
        ui.spacing_mut().item_spacing.y = -3.0;
        for terms in [&worked.symbols, &worked.numbers] {
            widgets::bar(ui, desk, |ui, _| terms_ui(ui, terms, size), |_, _| {});
        }
        widgets::bar(ui, desk, error, place);
    } else {
        widgets::bar(ui, desk, |ui, _| terms_ui(ui, &worked.symbols, size), place);
        widgets::bar(ui, desk, |ui, _| terms_ui(ui, &worked.numbers, size), error);
    }
    actor_ui(ui, desk);
}

/// Why the move was made, and what became of it.
pub fn describe_move(mdp: &FiniteMdp, explanation: &Explanation) -> String {
    let Some(step) = explanation.experience else { return String::new() };
    if mdp.role(step.state) == Role::Exit {
        return "exit".to_owned();
    }
    if mdp.action_count() == 1 {
        return format!("{} → {}", mdp.state_name(step.state), mdp.state_name(step.next_state));
    }
    let name = |action: usize| match mdp.layout() {
        world::Layout::Grid(board) => board.directions[action].arrow().to_string(),
        world::Layout::Numbered => format!("action {action}"),
        _ => mdp.action_name(action),
    };
    let slip =
        explanation.incident.slip().map_or_else(String::new, |action| format!(", slip {}", name(action)));
    let motive = explanation.choice.motive.label();
    let motive = if slip.is_empty() && mdp.board().is_some() {
        motive
    } else {
        motive.split(' ').next().unwrap_or(motive)
    };
    format!("{motive} {}{slip}", name(step.action))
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

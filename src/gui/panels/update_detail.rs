//! The last update, enlarged: its pseudocode, the choice of action, and a backup diagram.

use egui::{Align2, Pos2, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::column::AgentView;
use super::inspector;
use crate::agent::Explanation;
use crate::agent::probe::{Backup, Rule, Update};
use crate::format::{fixed, significant};
use crate::gui::context::PanelContext;
use crate::gui::theme::{self, Palette, SMALL};
use crate::gui::widgets;
use crate::run::{Notation, WorkedUpdate};
use crate::value::Function;
use crate::world::Environment;

const MAX_BRANCHES: usize = 9;

pub fn update_detail_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView) {
    let (_, rect) =
        ui.allocate_space(vec2(ui.available_width(), inspector::height(agent_view, ui.available_width())));
    inspector::inspector_ui(&mut widgets::region(ui, rect, "inspector"), context, agent_view);
    let Some(explanation) = &agent_view.watched.explanation else { return };
    let (update, rule) = (explanation.updates.first(), explanation.rule());
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        widgets::bar(
            ui,
            context,
            |ui, _| widgets::section(ui, "ALGORITHM"),
            |ui, context| {
                for &notation in Notation::ALL.iter().rev() {
                    if widgets::chip(
                        ui,
                        context.view.notation == notation,
                        notation.letter(),
                        notation.label(),
                    )
                    .clicked()
                    {
                        context.view.notation = notation;
                    }
                }
                ui.label(widgets::muted("Notation"));
            },
        );
        let is_by_action = update.is_some_and(|update| update.action.is_some());
        rule.into_iter().for_each(|rule| pseudocode_ui(ui, rule, context.view.notation, is_by_action));
        let state = explanation.experience.map(|step| step.state).or(update.map(|update| update.state));
        if let Some(state) = state.filter(|_| agent_view.world.action_count() > 1) {
            widgets::section(ui, &format!("ACTIONS IN {}", agent_view.world.state_name(state)));
            choice_ui(ui, agent_view, explanation);
        }
        let Some(update) = update else { return };
        let kind = match update.rule.backup {
            Backup::Sample => "ONE SAMPLE",
            Backup::Return if update.rule.next_value.is_empty() => "A WHOLE RETURN",
            Backup::Return => "SEVERAL SAMPLES",
            Backup::Expectation => "A FULL EXPECTATION",
            Backup::Hope => "NOTHING SEEN YET",
        };
        widgets::section(ui, &format!("BACKUP: {kind}"));
        let has_more = explanation.updates.len().max(explanation.traced.len()) > 1;
        backup_ui(
            ui,
            agent_view.world,
            explanation,
            update,
            if has_more || update.is_shared { 170.0 } else { ui.available_height().clamp(170.0, 340.0) },
        );
        if update.is_shared {
            weights_ui(ui, agent_view, explanation, update);
        }
        if has_more {
            changes_ui(ui, agent_view.world, explanation, context.view.notation);
        }
    });
}

/// The update as the weights see it.
fn weights_ui(ui: &mut Ui, agent_view: &AgentView, explanation: &Explanation, update: &Update) {
    const LISTED: usize = 24;
    let (form, step) =
        (if update.rule.uses_traces { "e" } else { "∇" }, update.alpha.unwrap_or(1.0) * update.td_error);
    widgets::section(ui, &format!("{} WEIGHTS BEAR ON THIS ESTIMATE", explanation.weights.len()));
    ui.label(format!("w ← w + α δ {form},  with α δ = {}", significant(step, 4)));
    let mut weights = explanation.weights.clone();
    weights.sort_by(|a, b| b.slope.abs().total_cmp(&a.slope.abs()));
    let name = |weight: usize| match agent_view.watched.function() {
        Some(Function::Linear(linear)) => {
            let features = &linear.features;
            features.name(weight / update.action.map_or(1, |_| agent_view.world.action_count()))
        }
        _ => format!("weight {}", weight + 1),
    };
    egui::Grid::new("weights").spacing([22.0, 1.0]).min_row_height(16.0).show(ui, |ui| {
        widgets::table_row(ui, true, ["", "its slope ∇", "its weight was"]);
        for active in weights.iter().take(LISTED) {
            widgets::table_row(
                ui,
                false,
                [name(active.weight), significant(active.slope, 4), fixed(active.value, 4)],
            );
        }
    });
}

/// Every estimate that the step wrote: by their traces, the strongest first, or else in order.
fn changes_ui(ui: &mut Ui, world: &Environment, explanation: &Explanation, notation: Notation) {
    const LISTED: usize = 60;
    let mut rows: Vec<_> =
        explanation.traced.iter().map(|t| (t.state, t.action, t.trace, t.old, t.new)).collect();
    rows.sort_by(|a, b| b.2.total_cmp(&a.2));
    let by_traces = !rows.is_empty();
    rows.extend(
        explanation
            .updates
            .iter()
            .filter(|_| !by_traces)
            .map(|u| (u.state, u.action, u.target, u.old, u.new)),
    );
    widgets::section(
        ui,
        &format!(
            "{} {}",
            rows.len(),
            if by_traces { "ESTIMATES SHARED THIS ERROR" } else { "UPDATES IN THIS STEP" }
        ),
    );
    egui::Grid::new("changes").spacing([22.0, 1.0]).min_row_height(16.0).show(ui, |ui| {
        widgets::table_row(ui, true, ["", if by_traces { "trace e" } else { "target" }, "was", "now"]);
        for (state, action, cause, old, new) in rows.into_iter().take(LISTED) {
            widgets::table_row(
                ui,
                false,
                [notation.entry(world, state, action), fixed(cause, 4), fixed(old, 4), fixed(new, 4)],
            );
        }
    });
}

fn pseudocode_ui(ui: &mut Ui, rule: &Rule, notation: Notation, is_by_action: bool) {
    let palette = Palette::of(ui);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, line) in rule.pseudocode.iter().enumerate() {
            let is_lit = index == rule.line;
            let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 2)).corner_radius(4);
            frame.fill(if is_lit { palette.suggestion } else { palette.card }).show(ui, |ui| {
                ui.set_width(ui.available_width());
                let text = RichText::new(notation.apply(&line.replace("  ", "    "), is_by_action))
                    .size(if ui.available_width() > 480.0 { 15.0 } else { 12.5 });
                ui.label(text.color(if is_lit { palette.ink } else { palette.muted }));
            });
        }
    });
}

/// A bar for each action's probability when the choice was made, with its value then.
fn choice_ui(ui: &mut Ui, agent_view: &AgentView, explanation: &Explanation) {
    let (palette, choice) = (Palette::of(ui), &explanation.choice);
    let actions = choice
        .values
        .iter()
        .zip(&choice.probabilities)
        .enumerate()
        .filter(|(_, (value, _))| **value != f64::NEG_INFINITY);
    for (action, (&value, &probability)) in actions.take(2 * MAX_BRANCHES) {
        let is_taken = explanation.experience.map_or(probability > 0.0, |step| step.action == action);
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 13.0), Sense::hover());
        let (font, painter) = (if is_taken { theme::bold(12.0) } else { theme::regular(12.0) }, ui.painter());
        painter.text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            crate::format::shorten(&agent_view.world.action_name(action), 10),
            font.clone(),
            palette.ink,
        );
        let track =
            Rect::from_x_y_ranges(rect.left() + 80.0..=rect.right() - 150.0, rect.y_range().shrink(1.0));
        painter.rect_filled(track, 3.0, palette.page);
        let colour = palette.agent(agent_view.index).gamma_multiply(if is_taken { 1.0 } else { 0.4 });
        painter.rect_filled(track.with_max_x(egui::lerp(track.x_range(), probability as f32)), 3.0, colour);
        painter.text(
            rect.right_center() - vec2(94.0, 0.0),
            Align2::RIGHT_CENTER,
            format!("{:.1}%", 100.0 * probability),
            font.clone(),
            palette.ink,
        );
        if !value.is_nan() {
            painter.text(
                rect.right_center(),
                Align2::RIGHT_CENTER,
                format!("Q {}", fixed(value, 3)),
                font,
                palette.ink,
            );
        }
    }
}

/// Open circles are states and solid ones are actions, as in Sutton & Barto.
fn backup_ui(ui: &mut Ui, world: &Environment, explanation: &Explanation, update: &Update, height: f32) {
    let palette = Palette::of(ui);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let (painter, decimals) = (ui.painter(), WorkedUpdate::decimals(update, 2));
    let level =
        |share: f32| pos2(rect.center().x, egui::lerp(rect.top() + 10.0..=rect.bottom() - 54.0, share));
    let node = |centre: Pos2, is_action: bool, colour| {
        painter.circle(
            centre,
            if is_action { 5.0 } else { 8.0 },
            if is_action { colour } else { palette.card },
            Stroke::new(1.6, colour),
        );
    };
    let beside = |at: Pos2, text: String, colour| {
        painter.text(at + vec2(14.0, 0.0), Align2::LEFT_CENTER, text, theme::regular(12.0), colour)
    };

    let sources = &explanation.sources[..explanation.sources.len().min(MAX_BRANCHES)];
    let forks_at_state = sources.iter().any(|source| source.action.is_some());
    let is_long = explanation.rewards.len() > 1;
    let (root, fork) = (level(0.0), level(if is_long { 0.75 } else { 0.5 }));
    painter.line_segment([root, fork], Stroke::new(1.4, palette.muted));
    let mut total = format!("{} = {}", update.rule.reward, significant(update.reward, 4));
    if is_long {
        let beads = explanation.rewards.len().min(7);
        (1..beads).for_each(|bead| {
            _ = painter.circle(
                level(0.75 * bead as f32 / beads as f32),
                4.0,
                palette.card,
                Stroke::new(1.3, palette.muted),
            )
        });
        let rewards: Vec<String> =
            explanation.rewards.iter().take(5).map(|&reward| significant(reward, 3)).collect();
        total += &format!(
            "\nfrom {} rewards:\n{}{}",
            explanation.rewards.len(),
            rewards.join(", "),
            if explanation.rewards.len() > 5 { ", …" } else { "" }
        );
    }
    beside(root.lerp(fork, 0.5), total, palette.goal_ink);
    for (index, source) in sources.iter().enumerate() {
        let gap = (rect.width() / sources.len() as f32).min(110.0);
        let leaf = level(1.0) + vec2(gap * (index as f32 - (sources.len() - 1) as f32 / 2.0), 0.0);
        let colour = if source.weight > 0.0 { palette.next } else { palette.wall };
        painter.line_segment([fork, leaf], Stroke::new(1.0 + 1.5 * source.weight.min(1.0) as f32, colour));
        node(leaf, source.action.is_some(), colour);
        let name =
            source.action.map_or_else(|| world.state_name(source.state), |action| world.action_name(action));
        let weight = if source.weight > 0.0 && source.weight != 1.0 {
            format!("× {}", significant(source.weight, 3))
        } else {
            String::new()
        };
        for (line, text) in [name, fixed(source.value, decimals), weight].into_iter().enumerate() {
            let ink = if source.weight > 0.0 { palette.next } else { palette.muted };
            painter.text(
                leaf + vec2(0.0, 10.0 + 14.0 * line as f32),
                Align2::CENTER_TOP,
                text,
                theme::regular(SMALL),
                ink,
            );
        }
    }
    node(root, update.action.is_some(), palette.ink);
    let action = update.action.map_or_else(String::new, |action| format!(", {}", world.action_name(action)));
    beside(
        root,
        format!("{}{action}: was {}", world.state_name(update.state), fixed(update.old, decimals)),
        palette.ink,
    );
    if update.rule.backup == Backup::Return
        && update.rule.next_value.is_empty()
        && explanation.experience.is_some_and(|step| step.truncated)
    {
        beside(fork, "cut off, so the last state's value is included".to_owned(), palette.muted);
    } else if sources.is_empty() {
        painter.rect_filled(Rect::from_center_size(fork, vec2(14.0, 14.0)), 2.0, palette.muted);
        let hoped = || format!("untried, and taken to be worth {}", significant(update.next_value, 4));
        beside(
            fork,
            if update.rule.backup == Backup::Hope { hoped() } else { "the end, which is worth 0".to_owned() },
            palette.muted,
        );
    } else if forks_at_state {
        node(fork, false, palette.muted);
        beside(fork, world.state_name(sources[0].state), palette.ink);
    } else {
        node(fork, true, palette.muted);
    }
}

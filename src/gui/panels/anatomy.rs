//! The last update, enlarged: its pseudocode, the choice of action, and a backup diagram.

use egui::{Align2, Pos2, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::column::Subject;
use super::inspector;
use crate::agent::Explanation;
use crate::agent::probe::{Backup, Update};
use crate::gui::desk::Desk;
use crate::gui::theme::{self, Palette, SMALL};
use crate::gui::widgets;
use crate::run::{Notation, Worked};
use crate::words::{fixed, significant};
use crate::world::FiniteMdp;

const MAX_BRANCHES: usize = 9;

pub fn anatomy_ui(ui: &mut Ui, desk: &mut Desk, subject: &Subject) {
    let (_, rect) =
        ui.allocate_space(vec2(ui.available_width(), inspector::height(subject, ui.available_width())));
    inspector::inspector_ui(&mut widgets::region(ui, rect, "inspector"), desk, subject);
    let Some(explanation) = &subject.sight.explanation else { return };
    let Some(update) = explanation.updates.first() else { return };
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        widgets::bar(
            ui,
            desk,
            |ui, _| widgets::section(ui, "ALGORITHM"),
            |ui, desk| {
                for &notation in Notation::ALL.iter().rev() {
                    if widgets::chip(ui, desk.view.notation == notation, notation.letter(), notation.label())
                        .clicked()
                    {
                        desk.view.notation = notation;
                    }
                }
                ui.label(widgets::muted("Notation"));
            },
        );
        pseudocode_ui(ui, update, desk.view.notation);
        widgets::section(
            ui,
            &format!(
                "ACTIONS IN {}",
                subject.mdp.state_name(explanation.experience.map_or(update.state, |step| step.state))
            ),
        );
        choice_ui(ui, subject, explanation);
        let kind = match update.rule.backup {
            Backup::Sample => "ONE SAMPLE",
            Backup::Expectation => "A FULL EXPECTATION",
        };
        widgets::section(ui, &format!("BACKUP: {kind}"));
        backup_ui(ui, subject.mdp, explanation, update);
    });
}

fn pseudocode_ui(ui: &mut Ui, update: &Update, notation: Notation) {
    let palette = Palette::of(ui);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, line) in update.rule.pseudocode.iter().enumerate() {
            let is_lit = index == update.rule.line;
            let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 2)).corner_radius(4);
            frame.fill(if is_lit { palette.suggestion } else { palette.card }).show(ui, |ui| {
                ui.set_width(ui.available_width());
                let text = RichText::new(notation.apply(&line.replace("  ", "    ")))
                    .size(if ui.available_width() > 480.0 { 15.0 } else { 12.5 });
                ui.label(text.color(if is_lit { palette.ink } else { palette.muted }));
            });
        }
    });
}

/// A bar for each action's probability when the choice was made, with its value then.
fn choice_ui(ui: &mut Ui, subject: &Subject, explanation: &Explanation) {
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
            crate::words::shorten(&subject.mdp.action_name(action), 10),
            font.clone(),
            palette.ink,
        );
        let track =
            Rect::from_x_y_ranges(rect.left() + 80.0..=rect.right() - 150.0, rect.y_range().shrink(1.0));
        painter.rect_filled(track, 3.0, palette.page);
        let colour = palette.agent(subject.index).gamma_multiply(if is_taken { 1.0 } else { 0.4 });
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
fn backup_ui(ui: &mut Ui, mdp: &FiniteMdp, explanation: &Explanation, update: &Update) {
    let palette = Palette::of(ui);
    let (rect, _) = ui.allocate_exact_size(
        vec2(ui.available_width(), ui.available_height().clamp(170.0, 340.0)),
        Sense::hover(),
    );
    let (painter, decimals) = (ui.painter(), Worked::decimals(update, 2));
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
    let (root, fork) = (level(0.0), level(0.5));
    painter.line_segment([root, fork], Stroke::new(1.4, palette.muted));
    beside(
        level(0.25),
        format!("{} = {}", update.rule.reward, significant(update.reward, 4)),
        palette.goal_ink,
    );
    for (index, source) in sources.iter().enumerate() {
        let gap = (rect.width() / sources.len() as f32).min(110.0);
        let leaf = level(1.0) + vec2(gap * (index as f32 - (sources.len() - 1) as f32 / 2.0), 0.0);
        let colour = if source.weight > 0.0 { palette.next } else { palette.wall };
        painter.line_segment([fork, leaf], Stroke::new(1.0 + 1.5 * source.weight.min(1.0) as f32, colour));
        node(leaf, source.action.is_some(), colour);
        let name =
            source.action.map_or_else(|| mdp.state_name(source.state), |action| mdp.action_name(action));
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
    let action = update.action.map_or_else(String::new, |action| format!(", {}", mdp.action_name(action)));
    beside(
        root,
        format!("{}{action}: was {}", mdp.state_name(update.state), fixed(update.old, decimals)),
        palette.ink,
    );
    if sources.is_empty() {
        painter.rect_filled(Rect::from_center_size(fork, vec2(14.0, 14.0)), 2.0, palette.muted);
        beside(fork, "the end, which is worth 0".to_owned(), palette.muted);
    } else if forks_at_state {
        node(fork, false, palette.muted);
        beside(fork, mdp.state_name(sources[0].state), palette.ink);
    } else {
        node(fork, true, palette.muted);
    }
}

//! The lesson's text, its "try this" buttons, and one line of news.

use egui::{Button, RichText, Ui};

use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;

pub fn lesson_ui(ui: &mut Ui, desk: &mut Desk) {
    let (palette, lesson) = (Palette::of(ui), &desk.preset.lesson);
    let news = news(desk);
    if lesson.text.is_empty() && lesson.try_this.is_empty() && news.is_none() {
        return;
    }
    widgets::card_frame(ui).inner_margin(egui::Margin::symmetric(theme::PADDING as i8, 7)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 5.0;
        if !lesson.text.is_empty() {
            egui::ScrollArea::vertical()
                .max_height(110.0)
                .min_scrolled_height(0.0)
                .show(ui, |ui| ui.label(&lesson.text));
        }
        if !lesson.try_this.is_empty() {
            ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new("Try this").font(theme::bold(theme::SMALL)).weak());
                for (number, button) in (1..).zip(&lesson.try_this) {
                    let help = if button.expect.is_empty() { "Undo takes it back" } else { &button.expect };
                    let key = if desk.focus.is_presenting && number <= 4 {
                        format!("{number}  ")
                    } else {
                        String::new()
                    };
                    let chip = Button::new(RichText::new(format!("{key}{}", button.text)).size(12.0))
                        .fill(palette.suggestion);
                    if ui.add(chip).on_hover_text(help).clicked() {
                        desk.commands.push(Command::Try(button.clone()));
                    }
                }
            });
        }
        if let Some((text, is_warning)) = news {
            ui.label(RichText::new(text).size(12.5).color(if is_warning {
                palette.warning
            } else {
                palette.agent(0)
            }));
        }
    });
}

/// What matters most just now, and whether it is a warning.
fn news(desk: &Desk) -> Option<(String, bool)> {
    let (session, focus) = (desk.session, &desk.focus);
    // The editor gives its own hints, where they do not shift the map under the brush.
    if let Some(problem) = session.problem.as_ref().filter(|_| !focus.is_editing_map) {
        return Some((format!("This cannot run yet: {problem}"), true));
    }
    let snapshot = session.snapshot.as_ref()?;
    if focus.is_driving && !desk.preset.world.is_game() {
        let mdp = &snapshot.experiment.task().mdp;
        let numbered: Vec<String> =
            (0..mdp.action_count().min(9)).map(|a| format!("{} {}", a + 1, mdp.action_name(a))).collect();
        let arrows = if mdp.board().is_some() { "the arrow keys, or " } else { "" };
        let text = format!("You are driving, with {arrows}{}. Esc lets go.", numbered.join(", "));
        return Some((text, false));
    }
    snapshot
        .remark
        .clone()
        .or_else(|| Some(focus.expectation.clone()).filter(|text| !text.is_empty()))
        .map(|text| (text, false))
}

//! Every algorithm, placed by how it is classified. Each leads to a lesson that uses it.

use egui::{Button, RichText, Ui};

use super::{LESSONS, cast};
use crate::experiment::{Badge, LearnerSpec};
use crate::gui::theme::Palette;
use crate::gui::widgets;

const HEADING_WIDTH: f32 = 170.0;

/// The first lesson that opens with it, or else the first whose buttons add it.
fn lesson_for(learner: &LearnerSpec) -> Option<(&'static str, String)> {
    let has = |agent: &crate::experiment::AgentSpec| agent.learner.key() == learner.key();
    let opens_with = LESSONS
        .iter()
        .filter(|lesson| lesson.1.topic != LESSONS[0].1.topic)
        .find(|lesson| lesson.1.agents.iter().any(has));
    let (name, lesson) = opens_with.or_else(|| LESSONS.iter().find(|lesson| cast(&lesson.1).any(has)))?;
    Some((
        name,
        format!(
            "Opens “{}”{}.",
            lesson.title,
            if opens_with.is_some() { "" } else { ", where a button adds it" }
        ),
    ))
}

/// It gives the lesson that was asked for.
pub(super) fn map_ui(ui: &mut Ui) -> Option<&'static str> {
    let (palette, learners, mut picked) = (Palette::of(ui), LearnerSpec::all(), None);
    let width = (ui.available_width() - HEADING_WIDTH - 50.0) / Badge::BY_DATA.len() as f32;
    let heading = |ui: &mut Ui, Badge(name, meaning): Badge, width: f32| {
        ui.vertical(|ui| {
            ui.set_width(width);
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.label(widgets::title(name));
            ui.label(widgets::muted(meaning));
        });
    };
    let mut cell = |ui: &mut Ui, width: f32, belongs: &dyn Fn(&[Badge]) -> bool| {
        ui.allocate_ui_with_layout(
            egui::vec2(width, 0.0),
            egui::Layout::left_to_right(egui::Align::Min).with_main_wrap(true),
            |ui| {
                ui.set_width(width);
                ui.spacing_mut().item_spacing = egui::vec2(4.0, 4.0);
                for learner in learners.iter().filter(|learner| belongs(&learner.badges())) {
                    let fill = if learner.is_deep() {
                        palette.special
                    } else if learner.can_approximate() {
                        palette.suggestion
                    } else {
                        palette.well
                    };
                    let (lesson, note) = lesson_for(learner).unzip();
                    let button = ui.add_enabled(
                        lesson.is_some(),
                        Button::new(learner.info().name).fill(fill).wrap_mode(egui::TextWrapMode::Extend),
                    );
                    if button
                        .on_hover_text(format!("{}.\n{}", learner.info().help, note.unwrap_or_default()))
                        .clicked()
                    {
                        picked = lesson;
                    }
                }
            },
        );
    };
    ui.horizontal_top(|ui| {
        ui.add_space(HEADING_WIDTH + ui.spacing().item_spacing.x);
        Badge::BY_DATA.into_iter().for_each(|badge| heading(ui, badge, width));
    });
    for row in Badge::BY_MODEL {
        ui.separator();
        ui.horizontal_top(|ui| {
            heading(ui, row, HEADING_WIDTH);
            let is_placed = |badges: &[Badge]| Badge::BY_DATA.iter().any(|column| badges.contains(column));
            if learners.iter().any(|learner| learner.badges().contains(&row) && is_placed(&learner.badges()))
            {
                Badge::BY_DATA.into_iter().for_each(|column| {
                    cell(ui, width, &|badges| badges.contains(&row) && badges.contains(&column))
                });
            } else {
                cell(ui, 3.0 * width, &|badges| badges.contains(&row));
            }
        });
    }
    ui.separator();
    ui.horizontal(|ui| {
        for (text, fill) in [
            ("tabular", palette.well),
            ("a table, features or a network", palette.suggestion),
            ("deep: always a network", palette.special),
        ] {
            ui.label(RichText::new(format!("  {text}  ")).size(12.0).background_color(fill));
        }
    });
    picked
}

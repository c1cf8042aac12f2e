//! The network's first move for each roll, at a few points of its training.

use egui::{RichText, Ui};

use crate::format::count;
use crate::gui::context::PanelContext;
use crate::gui::sheet;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::worker::strength_history::opening_rolls;

const COLUMN: f32 = 96.0;

pub fn openings_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some(strength_history) = &context.session.gammon.strength_history else {
        return widgets::placeholder(ui, "Training…");
    };
    let palette = Palette::of(ui);
    sheet::offer(ui, &["games", "roll", "move"], || {
        strength_history.milestones.iter().flat_map(|milestone| {
            opening_rolls().zip(&milestone.openings).map(|(dice, played)| {
                vec![milestone.games.to_string(), format!("{} and {}", dice.0, dice.1), played.clone()]
            })
        })
    });
    // As many milestones as fit, evenly spread, and always the latest.
    let (all, room) =
        (strength_history.milestones.len(), ((ui.available_width() - 44.0) / COLUMN - 1.0).max(1.0) as usize);
    let mut shown: Vec<_> =
        strength_history.milestones.iter().rev().step_by(all.div_ceil(room).max(1)).collect();
    shown.reverse();
    widgets::one_line(
        ui,
        widgets::muted("By games trained. Green agrees with the shipped network at 2 plies."),
    );
    egui::ScrollArea::both().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        egui::Grid::new("openings").spacing([12.0, 1.0]).min_row_height(15.0).show(ui, |ui| {
            let games = shown.iter().map(|milestone| count(milestone.games));
            widgets::table_row(
                ui,
                true,
                ["roll".to_owned()].into_iter().chain(games).chain(["shipped".to_owned()]),
            );
            for (roll, (dice, shipped)) in opening_rolls().zip(&strength_history.shipped_openings).enumerate()
            {
                ui.label(widgets::title(dice.to_string()).size(12.0));
                for played in shown.iter().map(|milestone| &milestone.openings[roll]) {
                    ui.label(RichText::new(played).size(12.0).color(if played == shipped {
                        palette.goal_ink
                    } else {
                        palette.muted
                    }));
                }
                widgets::table_row(ui, false, [shipped]);
            }
        });
    });
}

//! The panels. Each reads the [`Desk`] and emits commands; only view state is kept between frames.

mod agents;
mod anatomy;
pub mod column;
pub mod curves;
pub mod editor;
mod history;
mod inspector;
pub mod lesson;
mod plot;
mod policies;
mod seeds;
pub mod setup;
mod values;
mod world;

use egui::Ui;

use super::desk::Desk;
use super::layout::AT_THE_SIDE;
use super::widgets;
use crate::experiment::Panel;

/// The small panels, which share a card.
pub fn side_ui(ui: &mut Ui, desk: &mut Desk, front: Panel) {
    let tabs = |ui: &mut Ui, desk: &mut Desk| {
        desk.enlarge_button(ui, front);
        for panel in AT_THE_SIDE.into_iter().rev().filter(|&panel| panel != front) {
            let name = match panel {
                Panel::Policies => "Policies",
                Panel::History => "State",
                _ => panel.label(),
            };
            if widgets::chip(ui, false, name, panel.label()).clicked() {
                desk.focus.side_panel = Some(panel);
                desk.focus.enlarged = desk.focus.enlarged.map(|_| panel);
            }
        }
    };
    widgets::bar(ui, desk, |ui, _| _ = widgets::one_line(ui, widgets::title(front.label())), tabs);
    match front {
        Panel::Seeds => seeds::seeds_ui(ui, desk),
        Panel::History => history::history_ui(ui, desk),
        _ => policies::policies_ui(ui, desk),
    }
}

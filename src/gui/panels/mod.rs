//! The panels. Each reads the [`Desk`] and emits commands; only view state is kept between frames.

mod agents;
mod anatomy;
pub mod backgammon;
mod bandit;
pub mod column;
pub mod curves;
pub mod editor;
mod features;
mod field;
mod history;
mod inspector;
pub mod lesson;
mod model;
mod physical;
mod plot;
mod policies;
mod policy_paint;
mod profile;
mod schedule;
mod seeds;
pub mod setup;
mod trace;
mod trial;
mod values;
mod world;

use egui::Ui;

use super::desk::Desk;
use super::layout::AT_THE_SIDE;
use super::widgets;
use crate::experiment::Panel;

/// The small panels, which share a card.
pub fn side_ui(ui: &mut Ui, desk: &mut Desk, front: Panel) {
    let has_model = desk
        .session
        .snapshot
        .iter()
        .flat_map(|snapshot| &snapshot.sights)
        .any(|sight| sight.run.beliefs().model().is_some());
    let second_curve = desk.view.second_curve;
    let name =
        move |panel: Panel| if panel == Panel::SecondCurve { second_curve.label() } else { panel.label() };
    let tabs = |ui: &mut Ui, desk: &mut Desk| {
        desk.enlarge_button(ui, front);
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 6.0);
        let is_offered = |panel: &Panel| match panel {
            Panel::Model => has_model,
            Panel::SecondCurve => desk.view.panels.contains(panel) && panel.fits(&desk.preset.world),
            _ => panel.fits(&desk.preset.world),
        };
        let mut offered: Vec<Panel> =
            AT_THE_SIDE.into_iter().filter(|panel| *panel != front && is_offered(panel)).collect();
        let mut picked = None;
        if ui.available_width() < 8.2 * name(front).len() as f32 + 58.0 * offered.len() as f32 {
            egui::Popup::menu(&widgets::icon(ui, "▾", "Other panels"))
                .show(|ui| picked = offered.iter().copied().find(|&panel| ui.button(name(panel)).clicked()));
            offered.clear();
        }
        for panel in offered.into_iter().rev() {
            let short_name = match panel {
                Panel::Policies => "Policies",
                Panel::History => "State",
                Panel::Model => "Model",
                _ => name(panel),
            };
            picked =
                picked.or(widgets::chip(ui, false, short_name, panel.label()).clicked().then_some(panel));
        }
        if picked.is_some() {
            (desk.focus.side_panel, desk.focus.enlarged) = (picked, desk.focus.enlarged.and(picked));
        }
    };
    widgets::bar(ui, desk, |ui, _| _ = widgets::one_line(ui, widgets::title(name(front))), tabs);
    match front {
        Panel::SecondCurve => curves::feed_ui(ui, desk, &desk.session.second_curves, true),
        Panel::Model => model::model_ui(ui, desk),
        Panel::Openings => backgammon::openings::openings_ui(ui, desk),
        Panel::Units => backgammon::units::units_ui(ui, desk),
        Panel::Seeds => seeds::seeds_ui(ui, desk),
        Panel::History => history::history_ui(ui, desk),
        _ => policies::policies_ui(ui, desk),
    }
}

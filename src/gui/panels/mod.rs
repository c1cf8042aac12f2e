//! The panels. Each reads the [`PanelContext`] and emits commands; only view state is kept between frames.

mod agent_loop;
mod agents;
pub mod backgammon;
mod bandit;
pub mod column;
mod coverage;
pub mod curves;
pub mod editor;
mod features;
mod field;
mod history;
mod inspector;
pub mod lesson;
mod model;
mod numbers;
mod old_values;

mod plot;
mod policies;
mod policy_paint;
mod profile;
mod results;
mod schedule;
mod seeds;
pub mod setup;
mod sweep;
mod trace;
mod trial;
mod update_detail;
mod values;
mod world;

use egui::Ui;

use super::context::PanelContext;
use super::widgets;
use crate::experiment::Panel;

/// The small panels, which share a card.
pub fn side_ui(ui: &mut Ui, context: &mut PanelContext, front: Panel) {
    let has_model = context
        .session
        .snapshot
        .iter()
        .flat_map(|snapshot| &snapshot.agents)
        .any(|watched| watched.model().is_some());
    let second_curve = context.view.second_curve;
    let name =
        move |panel: Panel| if panel == Panel::SecondCurve { second_curve.label() } else { panel.label() };
    let short_name = |panel: Panel| match panel {
        Panel::Policies => "Policies",
        Panel::History => "State",
        Panel::Model => "Model",
        Panel::Openings => "Openings",
        _ => name(panel),
    };
    let is_offered = |panel: &Panel| match panel {
        Panel::Model => has_model,
        Panel::Coverage => context.preset.agents.iter().any(|agent| agent.learner.learns_from_a_log()),
        Panel::SecondCurve => context.view.panels.contains(panel) && panel.fits(&context.preset.world),
        _ => panel.fits(&context.preset.world),
    };
    let offered: Vec<Panel> =
        Panel::AT_THE_SIDE.into_iter().filter(|panel| *panel == front || is_offered(panel)).collect();
    let needed: f32 =
        offered.iter().map(|&panel| widgets::text_width(ui, short_name(panel), 12.0) + 15.0).sum();
    let has_tabs = ui.available_width() > needed + 26.0 && !widgets::is_print(ui);
    let mut picked = None;
    let tabs = |ui: &mut Ui, _: &mut PanelContext| {
        if !has_tabs {
            widgets::one_line(ui, widgets::title(name(front)));
            let others = widgets::icon(ui, "▾", "Other panels");
            egui::Popup::menu(&others)
                .show(|ui| picked = offered.iter().copied().find(|&panel| ui.button(name(panel)).clicked()));
            return;
        }
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 6.0);
        for &panel in &offered {
            picked = picked.or(widgets::chip(ui, panel == front, short_name(panel), panel.label())
                .clicked()
                .then_some(panel));
        }
    };
    widgets::bar(ui, context, tabs, |ui, context| context.enlarge_button(ui, front));
    if picked.is_some() {
        (context.ui_state.side_panel, context.ui_state.enlarged) =
            (picked, context.ui_state.enlarged.and(picked));
    }
    match front {
        Panel::SecondCurve => curves::feed_ui(ui, context, &context.session.second_curves, true),
        Panel::Model => model::model_ui(ui, context),
        Panel::Openings => backgammon::openings::openings_ui(ui, context),
        Panel::Units => backgammon::units::units_ui(ui, context),
        Panel::Sweep => sweep::sweep_ui(ui, context),
        Panel::Results => results::results_ui(ui, context),
        Panel::Coverage => coverage::coverage_ui(ui, context),
        Panel::Seeds => seeds::seeds_ui(ui, context),
        Panel::History => history::history_ui(ui, context),
        Panel::Policies => policies::policies_ui(ui, context),
        _ => unreachable!("{front:?} is listed at the side, but is not drawn there"),
    }
}

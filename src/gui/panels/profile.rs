//! The states in a row, with the estimates drawn over the true values.

use egui::{Rect, Ui};

use super::column::FiniteView;
use super::plot::{self, Frame, Trace, XAxis};
use crate::gui::scene::Scene;
use crate::gui::theme::Palette;
use crate::gui::widgets;

/// A larger world is sampled down to this many states.
const MAX_POINTS: usize = 500;

pub fn profile_ui(ui: &mut Ui, agent_view: &FiniteView, rect: Rect) {
    let (palette, mdp) = (Palette::of(ui), agent_view.mdp);
    let sampled = (0..mdp.state_count()).step_by(mdp.state_count().div_ceil(MAX_POINTS));
    let states: Vec<usize> = sampled.filter(|&state| Scene::is_valued(mdp, state)).collect();
    let x: Vec<f64> = (1..=states.len()).map(|position| position as f64).collect();
    let estimates: Vec<f64> = states.iter().map(|&state| agent_view.estimates.state_value(state)).collect();
    let truth: Vec<f64> = states
        .iter()
        .map(|&state| agent_view.truth().map_or(f64::NAN, |truth| truth.values[state]))
        .collect();

    let colour = palette.agent(agent_view.index);
    let range = plot::padded(estimates.iter().chain(&truth).copied().chain([0.0])).map(|end| end * 1.04);
    let names: Vec<String> = states.iter().map(|&state| mdp.state_name(state)).collect();
    let name = format!("Values of {} in a row", agent_view.spec.label);
    let traces = vec![
        Trace::new("exact", &x, &truth, palette.muted).dashed().labelled(),
        Trace::new("estimate", &x, &estimates, colour).dotted().labelled(),
    ];
    Frame {
        name: &name,
        x_name: "state",
        y_name: "value",
        across: XAxis::Named(&names),
        y_range: range,
        traces,
        marks: Vec::new(),
    }
    .show(&mut widgets::region(ui, rect, "profile"));
}

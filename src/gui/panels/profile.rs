//! The states in a row, with the estimates drawn over the true values.

use egui::{Rect, Ui};
use egui_plot::{LineStyle, Points};

use super::column::Subject;
use super::plot::{self, EndLabel};
use crate::gui::scene::Scene;
use crate::gui::theme::Palette;
use crate::gui::widgets;

/// A larger world is sampled down to this many states.
const MAX_POINTS: usize = 500;

pub fn profile_ui(ui: &mut Ui, subject: &Subject, rect: Rect) {
    let (palette, mdp) = (Palette::of(ui), subject.mdp);
    let sampled = (0..mdp.state_count()).step_by(mdp.state_count().div_ceil(MAX_POINTS));
    let states: Vec<usize> = sampled.filter(|&state| Scene::is_valued(mdp, state)).collect();
    let x: Vec<f64> = (1..=states.len()).map(|position| position as f64).collect();
    let estimates: Vec<f64> =
        states.iter().map(|&state| subject.sight.run.beliefs().state_value(state)).collect();
    let truth: Vec<f64> =
        states.iter().map(|&state| subject.truth().map_or(f64::NAN, |truth| truth.values[state])).collect();

    let colour = palette.agent(subject.index);
    let label = |values: &[f64], text: &str, colour| EndLabel {
        level: values.last().copied().unwrap_or(f64::NAN),
        text: text.to_owned(),
        colour,
        is_bold: false,
    };
    let labels = vec![label(&estimates, "estimate", colour), label(&truth, "exact", palette.muted)];
    let range = plot::padded(estimates.iter().chain(&truth).copied().chain([0.0])).map(|end| end * 1.04);
    let names: Vec<String> = states.iter().map(|&state| mdp.state_name(state)).collect();
    let name = format!("Values of {} in a row", subject.spec.label);
    let frame = plot::Frame {
        name: &name,
        x_name: "state",
        y_name: "value",
        x_end: x.len() as f64 + 0.5,
        x_ticks: &names,
        y_range: range,
        labels,
    };
    frame.show(&mut widgets::region(ui, rect, "profile"), |plot| {
        plot.line(
            plot::line(&x, &truth, range)
                .color(palette.muted)
                .width(1.4)
                .style(LineStyle::Dashed { length: 5.0 }),
        );
        plot.line(plot::line(&x, &estimates, range).color(colour).width(1.8));
        let dots: Vec<[f64; 2]> = x
            .iter()
            .zip(&estimates)
            .filter(|(_, y)| y.is_finite() && x.len() <= 60)
            .map(|(&x, &y)| [x, y])
            .collect();
        plot.points(Points::new("", dots).color(colour).radius(3.5).allow_hover(false));
    });
}

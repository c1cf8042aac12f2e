//! Points a game against three opponents, as training goes on.

use egui::Ui;
use egui_plot::VLine;

use crate::experiment::Panel;
use crate::experiment::statistics::Tally;
use crate::gui::context::PanelContext;
use crate::gui::panels::plot::{self, Frame, Trace, XAxis};
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::worker::strength_history::{OPPONENTS, PAIRS, StrengthHistory};

pub fn strength_ui(ui: &mut Ui, context: &mut PanelContext) {
    let (palette, session) = (Palette::of(ui), &context.session.gammon);
    let title = |ui: &mut Ui, _: &mut PanelContext| {
        _ = widgets::one_line(ui, widgets::title("Strength, against three opponents"))
    };
    widgets::bar(ui, context, title, |ui, context| context.enlarge_button(ui, Panel::Strength));
    let Some(strength_history) = &session.strength_history else {
        return widgets::placeholder(ui, "Playing the first matches…");
    };
    let colours = [palette.agent(2), palette.agent(3), palette.agent(0)];
    let trace = |strength_history: &StrengthHistory, opponent: usize, name: String| {
        let games: Vec<f64> =
            strength_history.milestones.iter().map(|milestone| milestone.games as f64).collect();
        let scores: Vec<Tally> =
            strength_history.milestones.iter().map(|milestone| milestone.scores[opponent]).collect();
        Trace::of_tallies(name, &games, &scores, colours[opponent])
    };
    let mut traces = vec![Trace::level("even", 0.0, palette.wall)];
    for (opponent, name) in OPPONENTS.into_iter().enumerate() {
        traces.extend(
            session.old_career.iter().map(|old| trace(old, opponent, format!("{name}, before")).faint()),
        );
        traces.push(trace(strength_history, opponent, name.to_owned()).dotted().labelled());
    }
    let notes = [
        (!strength_history.is_complete, "; still training"),
        (session.old_career.is_some(), "; faint: before"),
    ];
    let notes: String = notes.iter().filter(|note| note.0).map(|note| note.1).collect();
    let first = strength_history.milestones.first().map_or(1, |first| first.games.max(1)) as f64;
    let played = super::watched(context).map_or(0, |(_, run, _)| run.player().games) as f64;
    let shown = Frame {
        name: "Strength",
        x_name: &format!("games trained   ({} games a point, 95% interval{notes})", 2 * PAIRS),
        y_name: "points a game",
        across: XAxis::Log([first, (context.preset.length() as f64).max(first * 2.0)]),
        y_range: [-3.0, 3.0],
        traces,
        marks: vec![VLine::new("", played.max(first).log10()).color(palette.ink)],
    }
    .show(ui);
    if let Some(x) = plot::pressed_x(&shown).filter(|_| context.preset.steps.is_none()) {
        plot::seek_to_tick(context, 10_f64.powf(x));
    }
}

//! How much of the world each agent's data covers, and where its policy rests on none.

use egui::Ui;

use crate::format::{count, shorten};
use crate::gui::context::PanelContext;
use crate::gui::sheet;
use crate::gui::theme::Palette;
use crate::gui::widgets;

const LEGEND: &str = "On the maps, grey has no data. A blind spot, outlined in red, is a state that the greedy policy can reach, and where its choice rests on no data.";
const NAMED_STATES: usize = 12;

pub fn coverage_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some(snapshot) = &context.session.snapshot else { return };
    let (agents, world) = (&snapshot.experiment.preset().agents, &snapshot.experiment.problem().world);
    let known: Vec<_> = (0..agents.len())
        .filter_map(|agent| Some((agent, context.session.ground_truth(agent)?.coverage.as_ref()?)))
        .collect();
    if known.is_empty() {
        return widgets::placeholder(
            ui,
            if context.session.is_busy() {
                "Counting…"
            } else {
                "These agents are given the model, and use no data."
            },
        );
    }
    sheet::offer(
        ui,
        &["agent", "rows", "states_with_data", "states", "pairs_with_data", "pairs", "blind_spots"],
        || {
            known.iter().map(|(agent, coverage)| {
                let counts = [
                    &[coverage.rows as usize][..],
                    &coverage.states,
                    &coverage.pairs,
                    &[coverage.blind_spots.len()],
                ]
                .concat();
                std::iter::once(sheet::text(&agents[*agent].label))
                    .chain(counts.iter().map(usize::to_string))
                    .collect()
            })
        },
    );
    egui::ScrollArea::both().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        let width = ui.available_width();
        egui::Grid::new("coverage").spacing([12.0, 2.0]).min_row_height(16.0).show(ui, |ui| {
            widgets::table_row(ui, true, ["", "rows", "states", "pairs", "blind spots"]);
            for &(agent, coverage) in &known {
                let label = shorten(&agents[agent].label, ((width - 290.0) / 7.5).max(7.0) as usize);
                ui.label(widgets::title(label).size(12.0).color(Palette::of(ui).agent(agent)));
                let [states, pairs] = [coverage.states, coverage.pairs]
                    .map(|[some, all]| format!("{}/{}", count(some), count(all)));
                for cell in [count(coverage.rows), states, pairs] {
                    ui.label(egui::RichText::new(cell).size(12.0));
                }
                let spots = coverage
                    .blind_spots
                    .iter()
                    .filter(|&&state| state < world.state_count())
                    .take(NAMED_STATES);
                let names: Vec<String> = spots.map(|&state| world.state_name(state)).collect();
                let spots = ui.label(egui::RichText::new(count(coverage.blind_spots.len())).size(12.0));
                if !names.is_empty() {
                    spots.on_hover_text(names.join(", "));
                }
                ui.end_row();
            }
        });
        ui.set_max_width(width);
        ui.label(widgets::muted(LEGEND));
    });
}

//! Each agent's final scores in a table, and whether two of them really differ.

use egui::{RichText, Ui};

use crate::experiment::statistics::middles;
use crate::experiment::{AgentSummary, Difference, MAX_KEPT_SCORES};
use crate::gui::desk::Desk;
use crate::gui::figure::sheet;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::words::{count, counted, fixed, shorten};

pub fn results_ui(ui: &mut Ui, desk: &mut Desk) {
    let swept = desk.session.results.latest.as_ref();
    let Some((swept, summaries)) = swept
        .zip(swept.and_then(|swept| swept.summaries.first()))
        .filter(|(_, summaries)| summaries[0].seeds > 0)
    else {
        return widgets::placeholder(ui, "Running the seeds…");
    };
    let (palette, agents, seeds) = (Palette::of(ui), &swept.preset.agents, summaries[0].seeds);
    let numbers = |summary: &AgentSummary| {
        let [median, middle_half] = middles(&summary.scores[0]);
        [summary.metrics[0].mean(), summary.metrics[0].margin(), median, middle_half]
    };
    sheet::offer(ui, &["agent", "seeds", "diverged", "mean", "margin", "median", "iqm"], || {
        let whose = |label, summary: &AgentSummary| {
            [sheet::text(label), summary.seeds.to_string(), summary.diverged.to_string()]
        };
        agents.iter().zip(summaries).map(move |(agent, summary)| {
            [&whose(&agent.label, summary)[..], &numbers(summary).map(sheet::number)].concat()
        })
    });
    let decimals = if summaries.iter().all(|summary| summary.metrics[0].mean().abs() < 10.0) { 4 } else { 2 };
    let so_far = if swept.is_complete() { "" } else { " so far" };
    widgets::one_line(
        ui,
        widgets::muted(format!(
            "{} over {}, {}{so_far}",
            swept.sweep.metric.label(),
            swept.span,
            counted(seeds, "seed")
        )),
    );
    egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        let room = ((ui.available_width() - 250.0) / 7.5).max(8.0) as usize;
        egui::Grid::new("results").spacing([14.0, 1.0]).min_row_height(16.0).show(ui, |ui| {
            widgets::table_row(
                ui,
                true,
                ["", "mean, 95%", "median", if room > 40 { "interquartile mean" } else { "IQ mean" }],
            );
            for (index, (agent, summary)) in agents.iter().zip(summaries).enumerate() {
                ui.label(widgets::title(shorten(&agent.label, room)).size(12.0).color(palette.agent(index)));
                let [mean, margin, median, middle_half] = numbers(summary);
                let diverged = if summary.diverged > 0 {
                    format!(" ({} diverged)", summary.diverged)
                } else {
                    String::new()
                };
                let shown = |number| fixed(number, decimals);
                let mean = format!("{} ± {}{diverged}", shown(mean), shown(margin));
                widgets::table_row(ui, false, [mean, shown(median), shown(middle_half)]);
            }
        });
        if seeds > MAX_KEPT_SCORES {
            ui.label(widgets::muted(format!(
                "Medians and differences are given for up to {} seeds.",
                count(MAX_KEPT_SCORES)
            )));
        } else if agents.len() > 1 && agents.iter().any(|agent| agent.draws_at_random()) {
            let pair = desk.focus.compared.get_or_insert([1, 0]);
            *pair = pair.map(|agent| agent.min(agents.len() - 1));
            let difference =
                Difference::between(&summaries[pair[0]].scores[0], &summaries[pair[1]].scores[0]);
            let verdict = difference.verdict(&agents[pair[0]].label, &agents[pair[1]].label);
            ui.label(RichText::new(verdict).size(12.0).color(if difference.is_clear() {
                palette.ink
            } else {
                palette.warning
            }));
            let options: Vec<_> = agents.iter().map(|agent| (agent.label.clone(), "")).collect();
            if agents.len() > 2 && !widgets::is_print(ui) {
                ui.horizontal(|ui| {
                    for (agent, name) in pair.iter_mut().zip(["Compare", "with"]) {
                        ui.label(widgets::muted(name));
                        *agent = widgets::picker(ui, name, 120.0, &agents[*agent].label, &options)
                            .unwrap_or(*agent);
                    }
                });
            }
        }
    });
}

//! Each agent's final scores in a table, and whether two of them really differ.

use egui::{RichText, Ui};

use super::curves::waiting_ui;
use crate::experiment::{AgentSummary, Difference, MAX_KEPT_SCORES, Statistic};
use crate::format::{count, counted, fixed, percent, shorten};
use crate::gui::context::PanelContext;
use crate::gui::sheet;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::worker::curves::Curves;

/// What a seed's score is, such as "Greedy return without loops over episodes 401 to 500, read at 20 points".
pub fn caption(curves: &Curves) -> String {
    let has_loops = curves.summaries.iter().any(AgentSummary::has_loops);
    let how = match curves.statistic {
        Statistic::WithoutLoops if has_loops => " without loops",
        Statistic::Total => ", added up",
        _ => "",
    };
    format!("{}{how} over {}", curves.question.metric.label(), curves.coverage)
}

/// The mean, half its interval, the median and the interquartile mean.
fn numbers(summary: &AgentSummary, statistic: Statistic) -> [f64; 4] {
    let scores = summary.scores(0, statistic);
    let [median, middle_half] = scores.middles();
    [scores.tally.mean(), scores.tally.margin(), median, middle_half]
}

/// The columns are those of `run --json`.
fn offer_sheet(ui: &Ui, curves: &Curves) {
    let has_loops = curves.question.metric.is_about_greedy_policy() && curves.counts_loops;
    let whole = if has_loops { Statistic::Mean } else { curves.statistic };
    let header =
        ["agent", "seeds", "diverged", "mean", "margin", "median", "iqm", "looping", "without_loops"];
    let columns = if has_loops { 9 } else { 7 };
    let row = |label: &str, summary: &AgentSummary| {
        let whose = [sheet::text(label), summary.seeds.to_string(), summary.diverged.to_string()];
        let loops = [summary.looping.tally.mean(), summary.scores(0, Statistic::WithoutLoops).tally.mean()];
        let cells =
            whose.into_iter().chain(numbers(summary, whole).into_iter().chain(loops).map(sheet::number));
        cells.take(columns).chain([curves.coverage.clone()]).collect()
    };
    sheet::offer(ui, &[&header[..columns], &["note"]].concat(), || {
        curves.preset.agents.iter().zip(&curves.summaries).map(|(agent, summary)| row(&agent.label, summary))
    });
}

pub fn results_ui(ui: &mut Ui, context: &mut PanelContext) {
    let feed = &context.session.curves;
    let Some(curves) = feed.latest.as_ref().filter(|curves| curves.summaries[0].seeds > 0) else {
        return waiting_ui(ui, feed.share());
    };
    offer_sheet(ui, curves);
    let (palette, agents, summaries) = (Palette::of(ui), &curves.preset.agents, &curves.summaries);
    let (statistic, seeds) =
        (curves.statistic, summaries.iter().map(|summary| summary.seeds).max().unwrap_or(0));
    let is_large = |summary| numbers(summary, statistic)[0].abs() >= 10.0;
    let decimals = if summaries.iter().any(is_large) { 2 } else { 4 };
    let so_far = if curves.is_complete { "" } else { " so far" };
    ui.label(widgets::muted(format!("{}, {}{so_far}", caption(curves), counted(seeds, "seed"))));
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
                let [mean, margin, median, middle_half] =
                    numbers(summary, statistic).map(|number| fixed(number, decimals));
                let mut mean = if summary.seeds > 1 { format!("{mean} ± {margin}") } else { mean };
                mean.extend(summary.left_out(statistic).map(|left_out| format!("\n{left_out}")));
                if statistic == Statistic::Mean && curves.counts_loops && summary.has_loops() {
                    let rest = fixed(numbers(summary, Statistic::WithoutLoops)[0], decimals);
                    mean += &format!("\n{} loop, the rest {rest}", percent(summary.looping.tally.mean()));
                }
                widgets::table_row(ui, false, [mean, median, middle_half]);
            }
        });
        if seeds > MAX_KEPT_SCORES {
            ui.label(widgets::muted(format!(
                "Medians and differences are given for up to {} seeds.",
                count(MAX_KEPT_SCORES)
            )));
        } else if agents.len() > 1 && curves.varies.contains(&true) {
            let pair = context.ui_state.compared.get_or_insert([1, 0]);
            *pair = pair.map(|agent| agent.min(agents.len() - 1));
            let difference = Difference::of_agents(pair.map(|agent| &summaries[agent]), 0, statistic);
            let ground_truth = difference.verdict(&agents[pair[0]].label, &agents[pair[1]].label);
            ui.label(RichText::new(ground_truth).size(12.0).color(if difference.is_clear() {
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

//! Every seed's final score, as a way from the band to any single run.

use egui::{Align2, Sense, Stroke, Ui, pos2, vec2};

use super::{curves, plot, results};
use crate::experiment::{AgentSummary, MAX_KEPT_SCORES, Statistic, WatchSeed};
use crate::format::{count, percent, shorten, significant};
use crate::gui::context::PanelContext;
use crate::gui::sheet;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::worker::curves::Curves;

/// More dots than this would only be a smear. They are thinned by rank, so both ends remain.
const MAX_DOTS: usize = 600;

/// One seed's result.
#[derive(Clone, Copy)]
struct Dot {
    seed: usize,
    /// NaN if it diverged, or if its greedy policy always loops.
    score: f64,
    /// The same with any loops counted in, which is what seeds are ranked by.
    whole_score: f64,
    /// The share of its greedy policies that loop, where those are set apart.
    looping: f64,
}

impl Dot {
    fn describe(self) -> String {
        match (self.score.is_nan(), self.looping > 0.0) {
            (true, true) => "always loops".to_owned(),
            (true, false) => "no score".to_owned(),
            (false, true) => format!("{}, and {} loop", significant(self.score, 3), percent(self.looping)),
            (false, false) => significant(self.score, 3),
        }
    }
}

fn dots(curves: &Curves, summary: &AgentSummary) -> Vec<Dot> {
    let sets_loops_apart = curves.statistic == Statistic::WithoutLoops;
    let whole = summary.scores(0, if sets_loops_apart { Statistic::Mean } else { curves.statistic });
    let dot = |(index, &score): (usize, &f64)| Dot {
        seed: curves.preset.seed_range().start as usize + index,
        score,
        whole_score: whole.by_seed[index],
        looping: if sets_loops_apart { summary.looping.by_seed[index] } else { 0.0 },
    };
    summary.scores(0, curves.statistic).by_seed.iter().enumerate().map(dot).collect()
}

/// From the worst seed to the best, or else from the lowest to the highest. One that diverged is the worst.
fn ranked(curves: &Curves, summary: &AgentSummary) -> Vec<Dot> {
    let sign = if curves.is_higher_better == Some(false) { -1.0 } else { 1.0 };
    let merit = |dot: &Dot| if dot.whole_score.is_nan() { f64::NEG_INFINITY } else { sign * dot.whole_score };
    let mut dots = dots(curves, summary);
    dots.retain(|dot| !dot.whole_score.is_nan() || summary.diverged > 0 && curves.is_higher_better.is_some());
    dots.sort_by(|a, b| merit(a).total_cmp(&merit(b)));
    dots
}

fn offer_sheet(ui: &Ui, curves: &Curves) {
    let has_loops = curves.statistic == Statistic::WithoutLoops;
    let name = format!(
        "{}{}",
        if curves.statistic == Statistic::Total { "total_" } else { "" },
        curves.question.metric.name()
    );
    let columns = if has_loops { 5 } else { 3 };
    let header = [&["agent", "seed", &name, "looping", "without_loops"][..columns], &["note"]].concat();
    sheet::offer(ui, &header, || {
        curves.preset.agents.iter().zip(&curves.summaries).flat_map(move |(agent, summary)| {
            dots(curves, summary).into_iter().map(move |dot| {
                let numbers = [dot.whole_score, dot.looping, dot.score].map(sheet::number);
                let cells = [sheet::text(&agent.label), dot.seed.to_string()].into_iter().chain(numbers);
                cells.take(columns).chain([curves.coverage.clone()]).collect()
            })
        })
    });
}

pub fn seeds_ui(ui: &mut Ui, context: &mut PanelContext) {
    let feed = &context.session.curves;
    let Some(curves) = feed.latest.as_ref().filter(|curves| curves.summaries[0].seeds > 0) else {
        return curves::waiting_ui(ui, feed.share());
    };
    offer_sheet(ui, curves);
    let scores =
        || curves.summaries.iter().flat_map(|summary| &summary.scores(0, curves.statistic).by_seed).copied();
    let range = plot::padded(scores());
    let [low, high] = [f64::min, f64::max].map(|end| significant(scores().fold(f64::NAN, end), 3));
    let is_cut_short = curves.summaries.iter().any(|summary| summary.seeds > MAX_KEPT_SCORES);
    let which =
        if is_cut_short { format!(", in the first {} seeds", count(MAX_KEPT_SCORES)) } else { String::new() };
    ui.label(widgets::muted(format!("{}{which}: from {low} to {high}", results::caption(curves))));

    let height = (ui.available_height() / curves.summaries.len() as f32 - theme::ROW - 6.0).max(16.0);
    egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (index, (summary, agent)) in curves.summaries.iter().zip(&curves.preset.agents).enumerate() {
            let ranked = ranked(curves, summary);
            let (mut picked, watched) = (None, context.preset.watch_seed.0 as usize);
            let colour = Palette::of(ui).agent(index);
            widgets::bar(
                ui,
                &mut picked,
                |ui, _| {
                    widgets::one_line(ui, widgets::title(shorten(&agent.label, 30)).size(12.0).color(colour));
                    let own = ranked
                        .iter()
                        .find(|dot| dot.seed == watched)
                        .map(|dot| format!("seed {watched}: {}", dot.describe()));
                    for text in [summary.left_out(curves.statistic), own].into_iter().flatten() {
                        // A number that is cut short would be misread.
                        let size =
                            ui.painter().layout_no_wrap(text.clone(), theme::regular(10.5), colour).size();
                        if ui.available_width() > size.x {
                            widgets::one_line(ui, widgets::muted(text).size(10.5));
                        }
                    }
                },
                |ui, picked| {
                    let last = ranked.len().saturating_sub(1);
                    let [top, bottom] = if curves.is_higher_better.is_some() {
                        ["best", "worst"]
                    } else {
                        ["highest", "lowest"]
                    };
                    for (name, rank) in [(top, last), ("median", last / 2), (bottom, 0)] {
                        let chip = widgets::chip(ui, false, name, &format!("Watch this agent's {name} seed"));
                        if chip.accessible_name(format!("{name} seed of {}", agent.label)).clicked() {
                            *picked = ranked.get(rank).map(|dot| dot.seed);
                        }
                    }
                },
            );
            if let Some(seed) = strip_ui(ui, &ranked, range, watched, colour, height).or(picked) {
                context.edit(move |preset| preset.watch_seed = WatchSeed(seed as f64));
            }
        }
    });
}

/// A dot for each seed that has a score, hollow if its greedy policy sometimes loops. It gives the seed that was clicked.
fn strip_ui(
    ui: &mut Ui,
    ranked: &[Dot],
    [low, high]: [f64; 2],
    watched: usize,
    colour: egui::Color32,
    height: f32,
) -> Option<usize> {
    let palette = Palette::of(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Final scores"));
    ui.painter().rect_filled(rect, 4.0, palette.page);
    let has_axis = height > 100.0;
    for share in [0.1, 0.3, 0.5, 0.7, 0.9].into_iter().filter(|_| has_axis) {
        let (x, score) = (egui::lerp(rect.x_range(), share as f32), egui::lerp(low..=high, share));
        ui.painter().vline(x, rect.y_range(), Stroke::new(1.0, palette.border));
        let foot = pos2(x + 3.0, rect.bottom());
        ui.painter().text(
            foot,
            Align2::LEFT_BOTTOM,
            significant(score, 3),
            theme::regular(11.0),
            palette.muted,
        );
    }
    // Steps of the golden ratio spread the dots evenly down the strip.
    let place = |&Dot { seed, score, .. }: &Dot| {
        let across = egui::lerp(rect.x_range(), ((score - low) / (high - low)) as f32);
        pos2(
            across,
            egui::lerp(
                rect.top() + 5.0..=rect.bottom() - if has_axis { 18.0 } else { 5.0 },
                (seed as f64 * 0.618_034).fract() as f32,
            ),
        )
    };
    let scored: Vec<Dot> = ranked.iter().copied().filter(|dot| !dot.score.is_nan()).collect();
    let dots = || scored.iter().step_by(scored.len().div_ceil(MAX_DOTS).max(1)).chain(scored.last());
    for dot in dots() {
        if dot.looping > 0.0 {
            ui.painter().circle_stroke(place(dot), 2.4, Stroke::new(1.0, colour));
        } else {
            ui.painter().circle_filled(place(dot), 2.6, colour.gamma_multiply(0.6));
        }
    }
    if let Some(dot) = scored.iter().find(|dot| dot.seed == watched) {
        ui.painter().circle(place(dot), 4.0, colour, Stroke::new(1.5, palette.ink));
    }
    let pointer = response.hover_pos()?;
    let nearest = dots().min_by(|a, b| place(a).distance(pointer).total_cmp(&place(b).distance(pointer)))?;
    ui.painter().circle_stroke(place(nearest), 5.0, Stroke::new(1.2, palette.ink));
    let text = format!("Seed {}: {}. Click to watch it.", nearest.seed, nearest.describe());
    response.on_hover_text_at_pointer(text).clicked().then_some(nearest.seed)
}

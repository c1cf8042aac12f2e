//! Every seed's final score, as a way from the band to any single run.

use egui::{Align2, Sense, Stroke, Ui, pos2, vec2};

use super::plot;
use crate::experiment::WatchSeed;
use crate::gui::desk::Desk;
use crate::gui::figure::sheet;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::run::Metric;
use crate::words::{shorten, significant};

/// More dots than this would only be a smear. They are thinned by rank, so both ends remain.
const MAX_DOTS: usize = 600;

pub fn seeds_ui(ui: &mut Ui, desk: &mut Desk) {
    let Some(curves) = &desk.session.curves.latest else {
        return widgets::placeholder(ui, "Running the seeds…");
    };
    let metric = curves.question.metric;
    let first_seed = curves.preset.seed_range().start as usize;
    sheet::offer(ui, &["agent", "seed", metric.name()], || {
        let agents = curves.preset.agents.iter().zip(&curves.scores);
        agents.flat_map(|(agent, scores)| {
            (first_seed..)
                .zip(scores)
                .map(|(seed, &score)| vec![sheet::text(&agent.label), seed.to_string(), sheet::number(score)])
        })
    });
    let range = plot::padded(curves.scores.iter().flatten().copied());
    let [low, high] = [f64::min, f64::max]
        .map(|end| significant(curves.scores.iter().flatten().copied().fold(f64::NAN, end), 3));
    let total = if curves.question.is_running_total && !metric.reads_agent() { ", added up," } else { "" };
    let caption = format!("{}{total} over the last fifth, from {low} to {high}", metric.label());
    widgets::one_line(ui, widgets::muted(caption));
    let height = (ui.available_height() / curves.scores.len() as f32 - theme::ROW - 6.0).max(16.0);
    egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (index, (scores, agent)) in curves.scores.iter().zip(&curves.preset.agents).enumerate() {
            let mut ranked: Vec<(usize, f64)> =
                (first_seed..).zip(scores.iter().copied()).filter(|(_, score)| score.is_finite()).collect();
            ranked.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
            if !matches!(metric, Metric::Return | Metric::GreedyReturn | Metric::StartValue) {
                ranked.reverse();
            }
            let (mut picked, watched) = (None, desk.preset.watch_seed.0 as usize);
            let colour = Palette::of(ui).agent(index);
            widgets::bar(
                ui,
                &mut picked,
                |ui, _| {
                    widgets::one_line(ui, widgets::title(shorten(&agent.label, 30)).size(12.0).color(colour));
                    if let Some((_, score)) =
                        ranked.iter().find(|dot| dot.0 == watched).filter(|_| ui.available_width() > 80.0)
                    {
                        widgets::one_line(
                            ui,
                            widgets::muted(format!("◉ seed {watched}: {}", significant(*score, 3)))
                                .size(10.5),
                        );
                    }
                },
                |ui, picked| {
                    let last = ranked.len().saturating_sub(1);
                    for (name, rank) in [("best", last), ("median", last / 2), ("worst", 0)] {
                        let chip = widgets::chip(ui, false, name, &format!("Watch this agent's {name} seed"));
                        if chip.accessible_name(format!("{name} seed of {}", agent.label)).clicked() {
                            *picked = ranked.get(rank).map(|ranked| ranked.0);
                        }
                    }
                },
            );
            if let Some(seed) = strip_ui(ui, &ranked, range, watched, colour, height).or(picked) {
                desk.edit(move |preset| preset.watch_seed = WatchSeed(seed as f64));
            }
        }
    });
}

/// A dot for each seed. It gives the seed that was clicked.
fn strip_ui(
    ui: &mut Ui,
    ranked: &[(usize, f64)],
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
    let place = |&(seed, score): &(usize, f64)| {
        let across = egui::lerp(rect.x_range(), ((score - low) / (high - low)) as f32);
        pos2(
            across,
            egui::lerp(
                rect.top() + 5.0..=rect.bottom() - if has_axis { 18.0 } else { 5.0 },
                (seed as f64 * 0.618_034).fract() as f32,
            ),
        )
    };
    let dots = || ranked.iter().step_by(ranked.len().div_ceil(MAX_DOTS).max(1)).chain(ranked.last());
    dots().for_each(|dot| _ = ui.painter().circle_filled(place(dot), 2.6, colour.gamma_multiply(0.6)));
    if let Some(dot) = ranked.iter().find(|dot| dot.0 == watched) {
        ui.painter().circle(place(dot), 4.0, colour, Stroke::new(1.5, palette.ink));
    }
    let pointer = response.hover_pos()?;
    let nearest = dots().min_by(|a, b| place(a).distance(pointer).total_cmp(&place(b).distance(pointer)))?;
    ui.painter().circle_stroke(place(nearest), 5.0, Stroke::new(1.2, palette.ink));
    let text = format!("Seed {}: {}. Click to watch it.", nearest.0, significant(nearest.1, 4));
    response.on_hover_text_at_pointer(text).clicked().then_some(nearest.0)
}

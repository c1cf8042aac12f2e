//! A sweep's results, as curves or as heatmaps. A click opens that setting as a run.

mod form;
mod heatmap;

use egui::{RichText, Ui};
use egui_plot::VLine;

use super::plot::{self, Frame, Trace, XAxis};
use crate::experiment::statistics::Tally;
use crate::experiment::{AgentSummary, Change, Panel, Statistic, Varied};
use crate::format::{count, counted, percent, shorten, significant};
use crate::gui::context::PanelContext;
use crate::gui::scene::{Colours, Scale};
use crate::gui::sheet;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::param::Value;
use crate::worker::sweeps::Swept;

pub fn sweep_ui(ui: &mut Ui, context: &mut PanelContext) {
    if context.ui_state.is_editing_sweep || context.preset.sweep.is_none() {
        return form::form_ui(ui, context);
    }
    let swept = context.session.sweep.latest.as_ref().filter(|swept| !swept.sweep.vary.is_empty());
    widgets::bar(ui, context, |ui, context| status_ui(ui, context, swept), controls_ui);
    let Some(swept) = swept else { return super::curves::waiting_ui(ui, context.session.sweep.share()) };
    offer_sheet(ui, swept);
    let picked = if swept.sweep.vary.len() == 2 && !context.view.sweep_as_curves {
        heatmap::heatmaps_ui(ui, context, swept)
    } else {
        curves_ui(ui, context, swept)
    };
    if let Some(setting) = picked {
        let change = Change { set: swept.sweep.assignments(setting), ..Change::default() };
        context.ui_state.next_notice = format!("You opened the run with {}.", describe(swept, setting));
        context.edit(move |preset| _ = preset.apply(&change));
        (context.ui_state.side_panel, context.ui_state.enlarged) = (Some(Panel::Sweep), None);
    }
}

fn status_ui(ui: &mut Ui, context: &PanelContext, swept: Option<&Swept>) {
    let Some(swept) = swept else { return };
    let text = match &swept.problem {
        Some(problem) => RichText::new(&problem.0).color(Palette::of(ui).warning),
        None if swept.is_complete() => {
            let all = || swept.summaries.iter().flatten();
            let diverged = match all().map(|summary| summary.diverged).sum() {
                0 => String::new(),
                runs => format!("{} diverged and left out (†). ", counted(runs, "run")),
            };
            let has_loops =
                swept.statistics.contains(&Statistic::WithoutLoops) && all().any(AgentSummary::has_loops);
            let what = match swept.statistics[0] {
                Statistic::Total => "Mean total",
                _ if has_loops => "Mean without loops (↺)",
                _ => "Mean",
            };
            let seeds = all().map(|summary| summary.seeds).max().unwrap_or(0);
            widgets::muted(format!("{diverged}{what} over {}, {}", swept.coverage, counted(seeds, "seed")))
        }
        None => {
            let state = if context.ui_state.has_stopped_sweep { "Stopped" } else { "Running" };
            widgets::muted(format!(
                "{state}: {} of {} settings done",
                count(swept.finished),
                count(swept.sweep.size())
            ))
        }
    };
    widgets::one_line(ui, text);
}

fn controls_ui(ui: &mut Ui, context: &mut PanelContext) {
    if widgets::is_print(ui) {
        return;
    }
    context.ui_state.is_editing_sweep ^=
        widgets::chip(ui, false, "Vary…", "Choose the parameters, their values and the score").clicked();
    if context.preset.sweep.as_ref().is_some_and(|sweep| sweep.vary.len() == 2) {
        widgets::toggle(
            ui,
            &mut context.view.sweep_as_curves,
            "As curves",
            "A curve for each value of the second parameter",
        );
    }
    if context.ui_state.has_stopped_sweep || context.session.sweep.is_busy() {
        let (text, help) = if context.ui_state.has_stopped_sweep {
            ("Carry on", "Run the rest")
        } else {
            ("Stop", "Keep the results so far")
        };
        context.ui_state.has_stopped_sweep ^= widgets::chip(ui, false, text, help).clicked();
    }
}

fn describe(swept: &Swept, setting: usize) -> String {
    let named = swept
        .sweep
        .vary
        .iter()
        .zip(swept.sweep.values(setting))
        .map(|(varied, value)| format!("{} = {value}", varied.name));
    named.collect::<Vec<_>>().join(" and ")
}

fn tally(swept: &Swept, setting: usize, agent: usize) -> Tally {
    let of_setting = swept.summaries.get(setting).zip(swept.statistics.get(setting));
    of_setting.map_or_else(Tally::default, |(agents, &statistic)| agents[agent].scores(0, statistic).tally)
}

/// A short mark for what a setting's mean leaves out: its seeds that diverged, and its greedy policies that loop.
fn mark(swept: &Swept, setting: usize, agent: usize) -> String {
    let Some(summary) = swept.summaries.get(setting).map(|agents| &agents[agent]) else {
        return String::new();
    };
    let diverged = (summary.diverged > 0).then(|| format!("†{}", summary.diverged));
    let has_loops = swept.statistics[setting] == Statistic::WithoutLoops && summary.has_loops();
    let loops = has_loops.then(|| format!("↺{}", percent(summary.looping.tally.mean())));
    diverged.into_iter().chain(loops).collect()
}

fn offer_sheet(ui: &Ui, swept: &Swept) {
    let header: Vec<&str> = swept
        .sweep
        .vary
        .iter()
        .map(|varied| &varied.name[..])
        .chain(["agent", "metric", "seeds", "diverged", "mean", "low", "high", "looping"])
        .collect();
    let row = |setting: usize, agent: usize| {
        let (summary, tally) = (&swept.summaries[setting][agent], tally(swept, setting, agent));
        let whose = [
            sheet::text(&swept.preset.agents[agent].label),
            swept.sweep.metric.name().to_owned(),
            summary.seeds.to_string(),
            summary.diverged.to_string(),
        ];
        let numbers =
            [0.0, -tally.margin(), tally.margin()].map(|offset| sheet::number(tally.mean() + offset));
        swept
            .sweep
            .values(setting)
            .iter()
            .map(ToString::to_string)
            .chain(whose)
            .chain(numbers)
            .chain([sheet::number(summary.looping.tally.mean())])
            .collect()
    };
    sheet::offer(ui, &header, || {
        (0..swept.summaries.len())
            .flat_map(|setting| (0..swept.preset.agents.len()).map(move |agent| row(setting, agent)))
    });
}

fn tooltip_ui(ui: &mut Ui, swept: &Swept, setting: usize) {
    ui.label(widgets::title(describe(swept, setting)));
    for (index, (agent, summary)) in
        swept.preset.agents.iter().zip(swept.summaries.get(setting).into_iter().flatten()).enumerate()
    {
        let tally = tally(swept, setting, index);
        let left_out =
            summary.left_out(swept.statistics[setting]).map_or_else(String::new, |text| format!(", {text}"));
        let text = format!(
            "{}: {} ± {}{left_out}",
            agent.label,
            significant(tally.mean(), 4),
            significant(tally.margin(), 2)
        );
        ui.label(RichText::new(text).color(Palette::of(ui).agent(index)));
    }
    ui.label(widgets::muted("Click to open this setting as a run."));
}

/// The position among its values of the one that the preset has now.
fn present(context: &PanelContext, varied: &Varied) -> Option<usize> {
    let (_, param, number) = context.preset.parameters().into_iter().find(|known| known.0 == varied.name)?;
    varied.values.iter().position(|value| param.check(value) == Ok(number))
}

fn curves_ui(ui: &mut Ui, context: &PanelContext, swept: &Swept) -> Option<usize> {
    let (palette, first, second) = (Palette::of(ui), &swept.sweep.vary[0], swept.sweep.vary.get(1));
    let place =
        |(index, value): (usize, &Value)| if let Value::Number(x) = value { *x } else { index as f64 + 1.0 };
    let places: Vec<f64> = first.values.iter().enumerate().map(place).collect();
    let mut order: Vec<usize> = (0..places.len()).collect();
    order.sort_by(|&a, &b| places[a].total_cmp(&places[b]));
    let x: Vec<f64> = order.iter().map(|&index| places[index]).collect();
    let ([low, middle, high], names) = (
        [0, x.len() / 2, x.len() - 1].map(|index| x[index]),
        Vec::from_iter(first.values.iter().map(Value::to_string)),
    );
    let across = match first.values[0] {
        Value::Name(_) => XAxis::Named(&names),
        _ if low > 0.0 && high >= 10.0 * low && middle < 0.36 * (low + high) => XAxis::Log([low, high]),
        _ => XAxis::Span([low, high]),
    };

    let families = second.map_or(1, |second| second.values.len());
    let shades = Scale::covering(vec![0.0, families as f64], Colours::Values);
    let (mut traces, mut settings) = (Vec::new(), Vec::new());
    for (agent, spec) in swept.preset.agents.iter().enumerate() {
        for family in 0..families {
            let own: Vec<usize> = order.iter().map(|index| index * families + family).collect();
            let tallies: Vec<Tally> = own.iter().map(|&setting| tally(swept, setting, agent)).collect();
            let value = second.map(|second| format!("{} = {}", second.name, second.values[family]));
            let (label, colour) = match (value, swept.preset.agents.len()) {
                (None, _) => (shorten(&spec.label, 24), palette.agent(agent)),
                (Some(value), 1) => {
                    (value, shades.colour(0.9 * family as f64).lerp_to_gamma(palette.ink, 0.15))
                }
                (Some(value), _) => (format!("{}, {value}", shorten(&spec.label, 14)), palette.agent(agent)),
            };
            traces.push(Trace::of_tallies(label, &x, &tallies, colour).dotted().labelled());
            settings.push(own);
        }
    }
    let heights: Vec<Vec<f64>> = traces.iter().map(|trace| trace.y.clone()).collect();
    let edges = traces.iter().flat_map(|trace| trace.band.iter().flatten().chain(&trace.y)).copied();
    let marks = present(context, first)
        .filter(|_| !widgets::is_print(ui))
        .map(|index| VLine::new("", across.place(places[index])).color(palette.ink));
    let shown = Frame {
        name: "Sweep curves",
        x_name: &format!("{}   (95% interval{})", first.name, widgets::hint(ui, "; click a point to run it")),
        y_name: &swept.sweep.metric.label().to_lowercase(),
        across,
        y_range: plot::padded(edges),
        marks: marks.into_iter().collect(),
        traces,
    }
    .show(ui);

    for (line, (own, heights)) in settings.iter().zip(&heights).enumerate() {
        for ((&setting, &x), &y) in own.iter().zip(&x).zip(heights) {
            let frame = shown.transform.frame();
            // A setting with no score at all is marked at the foot of the plot.
            let y = if y.is_nan() {
                frame.bottom() - 13.0 * line as f32
            } else {
                shown.transform.position_from_point_y(y) - 3.0
            };
            let place = egui::pos2(shown.transform.position_from_point_x(across.place(x)), y);
            let (agent, font) = (line / families, theme::regular(10.5));
            ui.painter().text(
                place,
                egui::Align2::CENTER_BOTTOM,
                mark(swept, setting, agent),
                font,
                palette.agent(agent),
            );
        }
    }
    let pointer = shown
        .transform
        .value_from_position(shown.response.hover_pos().or(shown.response.interact_pointer_pos())?);
    let nearest = |distances: &mut dyn Iterator<Item = f64>| {
        distances.map(f64::abs).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|found| found.0)
    };
    let point = nearest(&mut x.iter().map(|&x| across.place(x) - pointer.x))?;
    let setting = settings[nearest(&mut heights.iter().map(|heights| heights[point] - pointer.y))?][point];
    shown.response.on_hover_ui_at_pointer(|ui| tooltip_ui(ui, swept, setting)).clicked().then_some(setting)
}

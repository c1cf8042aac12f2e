//! Learning curves over many seeds, with the exact reference lines.

use egui::{RichText, Ui};
use egui_plot::VLine;

use super::plot::{self, Frame, Trace, XAxis};
use crate::experiment::statistics::quantile;
use crate::experiment::{Axis, Curve, Panel, Statistic};
use crate::format::{count, counted, fixed, percent, shorten, significant};
use crate::gui::command::Command;
use crate::gui::context::PanelContext;
use crate::gui::feeds::CurveFeed;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::param::{Setting, Value};
use crate::run::{Clock, Metric};
use crate::solver::Aim;
use crate::worker::curves::{Curves, Question};
use crate::worker::exact::Reference;
use crate::worker::player::CursorMove;
use crate::world::WorldSpec;

pub fn curves_ui(ui: &mut Ui, context: &mut PanelContext) {
    let options = |ui: &mut Ui, context: &mut PanelContext| {
        context.enlarge_button(ui, Panel::Curves);
        let button = widgets::icon(ui, "⋯", "Curve options");
        widgets::popup(&button, |ui| options_ui(ui, context));
    };
    widgets::bar(ui, context, metrics_ui, options);
    feed_ui(ui, context, &context.session.curves, false);
}

/// The plot alone. A second one leaves the agents' names to the first.
pub fn feed_ui(ui: &mut Ui, context: &mut PanelContext, feed: &CurveFeed, is_second: bool) {
    match &feed.latest {
        Some(curves) => plot_ui(ui, context, curves, is_second),
        None => waiting_ui(ui, feed.share()),
    }
}

/// Stands in for results that have not come yet.
pub fn waiting_ui(ui: &mut Ui, share: Option<f64>) {
    let done = share.map_or_else(String::new, |share| format!(" {}% done", significant(100.0 * share, 2)));
    widgets::placeholder(ui, &format!("Running the seeds…{done}"));
}

fn metrics_ui(ui: &mut Ui, context: &mut PanelContext) {
    ui.label(widgets::title("Learning curve"));
    if widgets::is_print(ui) {
        return;
    }
    (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 7.0);
    let acts = context.preset.agents.iter().any(|agent| agent.learner.acts());
    let mut metrics = vec![
        Metric::Return,
        Metric::GreedyReturn,
        Metric::RmsError,
        Metric::Steps,
        Metric::StartValue,
        Metric::PolicyLoss,
    ];
    if matches!(context.preset.world, WorldSpec::Bandit(_)) {
        metrics = vec![Metric::Return, Metric::BestAction, Metric::Regret, Metric::PolicyLoss];
    } else if !context.preset.world.has_a_model() {
        metrics = vec![Metric::Return, Metric::GreedyReturn, Metric::StartValue];
        if context.preset.agents.iter().any(|agent| !agent.learner.info().scalars.is_empty()) {
            metrics.push(Metric::Loss);
        }
    }
    metrics.retain(|metric| acts || metric.reads_agent());
    // The rest are in the options menu, but the one in use is always in view.
    let width = |metric: Metric| widgets::text_width(ui, metric.label(), 12.0) + 17.0;
    let mut room = ui.available_width() - width(context.view.curve);
    metrics.retain(|&metric| {
        if metric != context.view.curve {
            room -= width(metric);
        }
        metric == context.view.curve || room > 0.0
    });
    metrics.extend((!metrics.contains(&context.view.curve)).then_some(context.view.curve));
    for metric in metrics {
        if widgets::chip(ui, context.view.curve == metric, metric.label(), metric.help()).clicked() {
            context.view.curve = metric;
        }
    }
}

fn options_ui(ui: &mut Ui, context: &mut PanelContext) {
    ui.set_width(270.0);
    for metric in Metric::ALL.into_iter().filter(|&metric| metric != Metric::Strength) {
        ui.radio_value(&mut context.view.curve, metric, metric.label()).on_hover_text(metric.help());
    }
    ui.separator();
    let smoothing = &mut context.view.smoothing;
    if let Some(Value::Number(value)) =
        widgets::parameter(ui, "", smoothing.param(), smoothing.0, Palette::of(ui).ink)
    {
        smoothing.0 = value;
    }
    ui.checkbox(&mut context.view.running_total, "Add up returns and steps")
        .on_hover_text("Shows the total so far instead of each episode's");
    let (mut is_median, is_free) =
        (context.view.plots_median(context.view.curve), !context.view.curve.is_about_greedy_policy());
    let median = ui
        .add_enabled(is_free, egui::Checkbox::new(&mut is_median, "Median of the seeds"))
        .on_hover_text("A few extreme seeds move a mean, and not a median")
        .on_disabled_hover_text("One greedy policy that loops would swamp a mean");
    if median.changed() {
        context.view.median = is_median;
    }
    let mut by_steps = context.view.axis == Axis::Steps;
    let axis = egui::Checkbox::new(&mut by_steps, "Environment steps on the x axis");
    ui.add_enabled(context.preset.clock() != Clock::Steps, axis)
        .on_hover_text("Compares agents by how much experience they used");
    context.view.axis = if by_steps { Axis::Steps } else { Axis::Clock };
    ui.checkbox(&mut context.ui_state.shows_watched_curve, "Show the watched seed")
        .on_hover_text("A thin line for the run that is on screen");
    if context.session.old_curves.latest.is_some()
        && ui
            .button("Forget the faint curves")
            .on_hover_text("They show the run before your last branch")
            .clicked()
    {
        context.commands.push(Command::ForgetOldFuture);
    }
}

/// Says what the band is, and how many seeds it holds.
fn caption(curves: &Curves, has_old_future: bool) -> String {
    let (metric, preset) = (curves.question.metric, &curves.preset);
    let varying =
        || curves.curves.iter().zip(&curves.varies).filter(|(_, varies)| **varies).map(|(curve, _)| curve);
    let mut parts = Vec::new();
    let mut band = None;
    if let Some((fewest, most)) =
        varying().map(|curve| curve.seeds).min().zip(varying().map(|curve| curve.seeds).max())
    {
        let from = if fewest < most { format!("{} to ", count(fewest)) } else { String::new() };
        let so_far = if curves.is_complete {
            String::new()
        } else {
            format!(" so far ({}% done)", significant(100.0 * curves.share, 2))
        };
        let of = format!("{from}{}{so_far}", counted(most as u64, "seed"));
        let (middle, around) = if curves.question.style.is_median {
            ("median", "middle half")
        } else {
            ("mean", "95% interval")
        };
        parts.push(if most > 1 { format!("{middle} of {of}") } else { of });
        band = (most > 1).then_some(around);
    }
    let diverged: usize = curves.curves.iter().map(|curve| curve.diverged).sum();
    if diverged > 0 {
        // The end of a caption is the first to go where there is no room.
        parts.insert(0, format!("{} diverged", counted(diverged as u64, "run")));
    }
    if metric.is_exact() && matches!(preset.world, crate::world::WorldSpec::Log(_)) {
        parts.insert(0, "in the log's own model".to_owned());
    }
    let points = curves.curves.iter().map(|curve| curve.x.len()).max().unwrap_or(0) as u64;
    if metric.reads_agent() && curves.is_complete && points <= preset.length() && diverged == 0 {
        parts.push(format!(
            "read every {}",
            counted(preset.length().div_ceil(points.max(2) - 1), preset.clock().unit())
        ));
    }
    if let Some((band, last)) = band.zip(parts.last_mut()) {
        *last += &format!(", {band}");
    }
    let span = curves.question.smoothing.max(preset.length() / curves.curves[0].x.len().max(1) as u64);
    if !metric.reads_agent() && !curves.question.is_running_total && span > 1 && curves.is_complete {
        parts.push(format!("smoothed over {}", count(span)));
    }
    parts.extend(has_old_future.then(|| "faint: before".to_owned()));
    parts.join("; ")
}

/// What an agent's line hides: its seeds that diverged, and its greedy policies that loop as the run ends.
fn remarks(curves: &Curves, agent: usize) -> String {
    let (summary, mut text) = (&curves.summaries[agent], String::new());
    if summary.diverged > 0 {
        text += &format!(
            ", {} diverged",
            if summary.diverged == summary.seeds { "all".to_owned() } else { count(summary.diverged) }
        );
    }
    if curves.counts_loops && summary.has_loops() {
        text += &format!("\n{} loop", percent(summary.looping.tally.mean()));
        let rest = summary.scores(0, Statistic::WithoutLoops).tally.mean();
        if !rest.is_nan() {
            text += &format!(", the rest {}", significant(rest, 3));
        }
    }
    text
}

/// Early returns can be a hundred times worse than late ones, and would flatten all that matters.
fn y_range(curves: &[&Curve], levels: &[f64], metric: Metric) -> [f64; 2] {
    let all = || {
        curves.iter().flat_map(|curve| &curve.centre).chain(levels).copied().filter(|value| value.is_finite())
    };
    let mut settled = levels.to_vec();
    for curve in curves {
        let mut late: Vec<f64> = curve.centre[curve.centre.len() / 6..]
            .iter()
            .copied()
            .filter(|value| value.is_finite())
            .collect();
        late.sort_unstable_by(f64::total_cmp);
        settled.extend([0.03, 0.97].map(|share| quantile(&late, share)));
    }
    let ([low, high], [least, most]) = (plot::padded(settled.into_iter()), plot::padded(all()));
    let reach = 1.2 * (high - low).max(0.5 * high.abs().min(low.abs()));
    match metric {
        Metric::RmsError
        | Metric::WeightedRmsError
        | Metric::Looping
        | Metric::BestAction
        | Metric::Regret => plot::padded(all().chain([0.0])),
        Metric::Steps if most < 60.0 * high => plot::padded(all().chain([0.0])),
        _ if most - least < 2.5 * reach => [least, most],
        _ => plot::padded(all().map(|value| value.clamp(low - reach, high + reach))),
    }
}

fn plot_ui(ui: &mut Ui, context: &mut PanelContext, curves: &Curves, is_second: bool) {
    let (palette, session, metric, clock) =
        (Palette::of(ui), context.session, curves.question.metric, curves.preset.clock());
    let by_steps = curves.question.style.axis == Axis::Steps && clock != Clock::Steps;
    let alike = |feed: &'_ CurveFeed| -> Vec<Curve> {
        let other = feed
            .latest
            .as_ref()
            .filter(|other| Question { watched: false, ..other.question } == curves.question);
        // Matched by label, since agents may have come and gone.
        let of = |label| {
            other.and_then(|other| {
                Some(other.curves[other.preset.agents.iter().position(|a| &a.label == label)?].clone())
            })
        };
        curves.preset.agents.iter().map(|agent| of(&agent.label).unwrap_or_default()).collect()
    };
    let (mut old, watched) = (alike(&session.old_curves), alike(&session.watched_curves));
    if widgets::is_print(ui) {
        old.fill(Curve::default());
    }
    let has_old_future = old
        .iter()
        .zip(&curves.curves)
        .any(|(old, new)| !old.x.is_empty() && old.centre.last() != new.centre.last());

    let references = session
        .exact
        .iter()
        .flat_map(|exact| &exact.references)
        .filter(|_| !curves.question.is_running_total);
    // Returns are not discounted, so a more patient policy could beat the one that is optimal for this γ.
    let gamma = curves.preset.gamma.0;
    let is_impatient = gamma < 1.0 && metric == Metric::Return;
    let label = |reference: &Reference| match reference.label() {
        label if is_impatient && label == Aim::Optimal.label() => {
            format!("{label} for γ {}", significant(gamma, 4))
        }
        label => label,
    };
    let references: Vec<_> =
        references.filter_map(|reference| Some((reference.level(metric)?, label(reference)))).collect();
    let levels: Vec<f64> = references.iter().map(|reference| reference.0).collect();
    let range = y_range(&curves.curves.iter().chain(&old).collect::<Vec<_>>(), &levels, metric);
    let x_end = if by_steps {
        curves.curves.iter().filter_map(|curve| curve.x.last().copied()).fold(1.0, f64::max)
    } else {
        curves.preset.length() as f64
    };

    let is_labelled = !is_second || context.ui_state.enlarged.is_some();
    let reference = |(level, aim): &(f64, String)| {
        Trace::level(aim, *level, palette.muted)
            .labelled_as(is_labelled.then(|| format!("{aim}: {}", significant(*level, 3))))
    };
    let mut traces: Vec<Trace> = references.iter().map(reference).collect();
    for (index, (curve, agent)) in curves.curves.iter().zip(&curves.preset.agents).enumerate() {
        let text = format!("{}{}", shorten(&agent.label, 20), remarks(curves, index));
        let trace = |suffix: &str, curve: &Curve| {
            Trace::new(format!("{}{suffix}", agent.label), &curve.x, &curve.centre, palette.agent(index))
        };
        let others = [(", before", &old[index]), (", watched seed", &watched[index])];
        traces.extend(
            others
                .iter()
                .filter(|other| !other.1.x.is_empty())
                .map(|(suffix, curve)| trace(suffix, curve).faint()),
        );
        traces.push(
            trace("", curve).with_band(&curve.low, &curve.high).labelled_as(is_labelled.then_some(text)),
        );
    }
    let steps_of =
        |agent: usize| Some(session.snapshot.as_ref()?.agents.get(agent)?.progress.total_steps as f64);
    let marks = if by_steps {
        (0..curves.curves.len())
            .filter_map(|agent| Some(VLine::new("", steps_of(agent)?).color(palette.agent(agent))))
            .collect()
    } else {
        plot::time_marks(ui, context)
    };

    let unit = if !by_steps {
        clock.unit()
    } else if clock == Clock::Sweeps {
        "backup"
    } else {
        "environment step"
    };
    let caption = caption(curves, has_old_future);
    let x_name = if caption.is_empty() { unit.to_owned() } else { format!("{unit}   ({caption})") };
    let y_name = format!(
        "{}{}",
        if curves.question.is_running_total { "total " } else { "" },
        metric.label().to_lowercase()
    );
    let name = if is_second { "Second curves" } else { "Learning curves" };
    let shown = Frame {
        name,
        x_name: &x_name,
        y_name: &y_name,
        across: XAxis::UpTo(x_end),
        y_range: range,
        traces,
        marks,
    }
    .show(ui);

    match plot::pressed_x(&shown) {
        Some(x) if by_steps && shown.response.clicked() => {
            context.commands.push(Command::CursorMove(CursorMove::ToStep(x.max(0.0) as u64)))
        }
        Some(x) if !by_steps => plot::seek_to_tick(context, x),
        _ => {}
    }
    if let Some(pointer) = shown.response.hover_pos() {
        let x = shown.transform.value_from_position(pointer).x;
        shown.response.on_hover_ui_at_pointer(|ui| readout_ui(ui, curves, x, unit));
    }
}

fn readout_ui(ui: &mut Ui, curves: &Curves, x: f64, unit: &str) {
    for (index, (curve, agent)) in curves.curves.iter().zip(&curves.preset.agents).enumerate() {
        let point = curve.x.partition_point(|&known| known < x.round());
        let Some(&centre) = curve.centre.get(point) else { continue };
        if index == 0 {
            ui.label(widgets::title(format!("{unit} {}", count(curve.x[point] as u64))));
        }
        let decimals = if centre.abs() < 10.0 { 3 } else { 1 };
        let band = curve.low[point].is_finite().then(|| {
            format!("  ({} to {})", fixed(curve.low[point], decimals), fixed(curve.high[point], decimals))
        });
        let looping = curve
            .looping
            .get(point)
            .filter(|_| curves.counts_loops)
            .map(|&share| format!(", {} loop", percent(share)));
        let text = format!(
            "{}: {}{}{}",
            agent.label,
            fixed(centre, decimals),
            band.unwrap_or_default(),
            looping.unwrap_or_default()
        );
        ui.label(RichText::new(text).color(Palette::of(ui).agent(index)));
    }
    ui.label(widgets::muted("Click to go there."));
}

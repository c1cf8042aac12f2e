//! `puzzlebox run`: many seeds, summed up.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::training::{Batch, Training, default_metrics};
use super::{Failure, Progress, print_json, table};
use crate::experiment::{AgentSummary, Difference, MAX_KEPT_SCORES, Scores, Statistic, Study};
use crate::format::{count, counted, fixed, percent, printable, significant};
use crate::run::Metric;

pub(super) fn execute(out: &mut impl Write, training: &Training) -> Result<(), Failure> {
    let experiment = training.source.load(training.length)?;
    let (agents, metrics) =
        (training.agents(&experiment)?, training.metrics(|| default_metrics(&experiment)));
    let study = training.study(Study::new(&experiment, metrics));
    let batch = Batch { study, agents: &agents, seeds: training.seeds(&experiment), setting: Vec::new() };
    let (pool, progress) = (training.threads.pool()?, Progress::begin("Training"));
    let summaries = training.with_csv(&[], &batch.study.metrics, |csv| {
        Ok(batch.run(&pool, csv, &|share| progress.set_share(share))?)
    })?;
    drop(progress);
    if training.output.json {
        print_json(
            out,
            &json!({"agents": agents_json(&batch, &summaries), "differences": differences_json(&batch, &summaries)}),
        )?;
    } else {
        print_table(out, &batch, &summaries)?;
        print_conclusions(out, &batch, &summaries)?;
    }
    Ok(())
}

fn labels<'a>(batch: &Batch<'a>) -> Vec<&'a str> {
    batch.agents.iter().map(|&agent| &batch.study.experiment.preset().agents[agent].label[..]).collect()
}

/// By metric, `entry` for its mean over the tail, with any other statistic that applies inside it.
fn by_metric(study: &Study, entry: impl Fn(usize, Statistic) -> Value) -> Map<String, Value> {
    let named = |(index, &metric): (usize, &Metric)| {
        let mut value = entry(index, Statistic::Mean);
        if study.statistic(metric) == Statistic::Total {
            value["total"] = entry(index, Statistic::Total);
        } else if metric.is_about_greedy_policy() && study.counts_loops() {
            value["without_loops"] = entry(index, Statistic::WithoutLoops);
        }
        (metric.name().to_owned(), value)
    };
    study.metrics.iter().enumerate().map(named).collect()
}

pub(super) fn agents_json(batch: &Batch, summaries: &[AgentSummary]) -> Value {
    let study = &batch.study;
    let agent = |(&agent, summary): (&usize, &AgentSummary)| {
        let mut metrics = by_metric(study, |metric, statistic| {
            let scores = summary.scores(metric, statistic);
            let (tally, [median, iqm]) = (scores.tally, scores.middles());
            json!({
                "mean": tally.mean(), "sd": tally.sd(), "se": tally.se(), "margin": tally.margin(),
                "median": median, "iqm": iqm, "seeds": tally.count(),
            })
        });
        for (&metric, entry) in study.metrics.iter().zip(metrics.values_mut()) {
            if entry.get("without_loops").is_some() {
                entry["looping"] = summary.looping.tally.mean().into();
            }
            if let Some(points) = study.readings(metric) {
                entry["points"] = points.into();
            }
        }
        let AgentSummary { seeds, steps, diverged, cut_offs, .. } = summary;
        json!({
            "label": study.experiment.preset().agents[agent].label, "seeds": seeds, "steps": steps, "diverged": diverged,
            "cut_offs": cut_offs, "unbounded": study.experiment.has_unbounded_policy(agent), "metrics": metrics,
        })
    };
    batch.agents.iter().zip(summaries).map(agent).collect()
}

/// Each later agent against the first.
fn differences_json(batch: &Batch, summaries: &[AgentSummary]) -> Value {
    let labels = labels(batch);
    let pair = |agent: usize| {
        let pair = [&summaries[agent], &summaries[0]];
        let metrics = by_metric(&batch.study, |metric, statistic| {
            let difference = Difference::of_agents(pair, metric, statistic);
            let tally = difference.tally;
            json!({"mean": tally.mean(), "margin": tally.margin(), "clear": difference.is_clear(), "seeds": tally.count()})
        });
        json!({"label": labels[agent], "minus": labels[0], "diverged": pair.map(|summary| summary.diverged), "metrics": metrics})
    };
    (1..summaries.len()).filter(|_| summaries[0].seeds <= MAX_KEPT_SCORES).map(pair).collect()
}

/// The position of the metric to compare by: the wanted one, if it was computed.
pub(super) fn headline(metrics: &[Metric], wanted: Metric) -> usize {
    metrics.iter().position(|&metric| metric == wanted).unwrap_or(0)
}

pub(super) fn heading(coverage: &str, batch: &Batch) -> String {
    let seeds = batch.seeds.end - batch.seeds.start;
    format!(
        "Mean over {coverage}, {}{}{}",
        counted(seeds, "seed"),
        if seeds > 1 { ", ± 95% interval" } else { "" },
        if batch.study.experiment.problem().model().is_some_and(|mdp| mdp.is_fitted()) {
            "\nAll is measured in the log's own model. An error of 0 says nothing about the real world or the log's author; give --world for that."
        } else {
            ""
        }
    )
}

/// Says which metrics were read at only some points.
fn readings(study: &Study) -> Option<String> {
    let mut read: Vec<(u64, &str)> =
        study.metrics.iter().filter_map(|&metric| Some((study.readings(metric)?, metric.name()))).collect();
    read.sort_by_key(|&(points, _)| std::cmp::Reverse(points));
    let groups: Vec<_> = read.chunk_by(|a, b| a.0 == b.0).collect();
    let listed = |group: &&[(u64, &str)]| {
        format!(
            "{} for {}",
            counted(group[0].0, "point"),
            group.iter().map(|entry| entry.1).collect::<Vec<_>>().join(", ")
        )
    };
    let points = match groups[..] {
        [] => return None,
        [only] => counted(only[0].0, "point"),
        _ => groups.iter().map(listed).collect::<Vec<_>>().join("; and "),
    };
    Some(format!("In that span the agent is read at {points}. --metrics reads it after every episode."))
}

fn rounded(number: f64, like: f64) -> String {
    fixed(number, if like.abs() < 10.0 { 4 } else { 2 })
}

/// A mean with its interval, and with its seeds if some that did not diverge have no score.
pub(super) fn with_interval(Scores { tally, .. }: &Scores, summary: &AgentSummary) -> String {
    let is_partial = (1..summary.seeds - summary.diverged).contains(&tally.count());
    let seeds = if is_partial { format!(" ({})", counted(tally.count(), "seed")) } else { String::new() };
    match tally.count() {
        0 | 1 => format!("{}{seeds}", significant(tally.mean(), 6)),
        _ => format!(
            "{} ± {}{seeds}",
            rounded(tally.mean(), tally.mean()),
            rounded(tally.margin(), tally.mean())
        ),
    }
}

fn print_table(out: &mut impl Write, batch: &Batch, summaries: &[AgentSummary]) -> io::Result<()> {
    let (study, preset) = (&batch.study, batch.study.experiment.preset());
    writeln!(out, "{}\n{}", printable(&preset.title), heading(&study.span(), batch))?;
    readings(study).map_or(Ok(()), |readings| writeln!(out, "{readings}"))?;
    writeln!(out)?;

    let mut rows = vec![std::iter::once("").chain(labels(batch)).map(String::from).collect::<Vec<_>>()];
    let mut row = |name: &str, cell: &dyn Fn(&AgentSummary) -> String| {
        rows.push(std::iter::once(name.to_owned()).chain(summaries.iter().map(cell)).collect());
    };
    let has_loops = study.counts_loops() && summaries.iter().any(AgentSummary::has_loops);
    for (index, &metric) in study.metrics.iter().enumerate() {
        let mean = |statistic| {
            move |summary: &AgentSummary| with_interval(summary.scores(index, statistic), summary)
        };
        let statistic = study.statistic(metric);
        if statistic == Statistic::WithoutLoops && has_loops {
            row(&format!("{} without loops", metric.name()), &mean(statistic));
        } else {
            row(metric.name(), &mean(Statistic::Mean));
        }
        if statistic == Statistic::Total {
            row("  total over the whole run", &mean(statistic));
        }
        if index == headline(&study.metrics, preset.view.curve)
            && (2..=MAX_KEPT_SCORES).contains(&summaries[0].seeds)
        {
            let indent = if statistic == Statistic::Total { "    " } else { "  " };
            for (middle, name) in ["median", "interquartile mean"].into_iter().enumerate() {
                row(&format!("{indent}{name}"), &|summary| {
                    let scores = summary.scores(index, statistic);
                    rounded(scores.middles()[middle], scores.tally.mean())
                });
            }
        }
        if metric.is_about_greedy_policy() && has_loops {
            row("  policies that loop", &|summary| percent(summary.looping.tally.mean()));
            if statistic != Statistic::WithoutLoops {
                row("  without those", &mean(Statistic::WithoutLoops));
            }
        }
    }
    if summaries.iter().any(|summary| summary.cut_offs > 0) {
        row("episodes cut off", &|summary| count(summary.cut_offs));
    }
    if summaries.iter().any(|summary| summary.diverged > 0) {
        row("seeds diverged (left out)", &|summary| count(summary.diverged));
    }
    table::print(out, &rows, 1)
}

fn print_conclusions(out: &mut impl Write, batch: &Batch, summaries: &[AgentSummary]) -> io::Result<()> {
    let (study, experiment) = (&batch.study, batch.study.experiment);
    let labels: Vec<_> = labels(batch).into_iter().map(printable).collect();
    for (label, _) in
        labels.iter().zip(batch.agents).filter(|(_, agent)| experiment.has_unbounded_policy(**agent))
    {
        writeln!(
            out,
            "\nThe policy of {label} may never end, so at γ = 1 its value is unbounded, and its estimates never settle."
        )?;
    }
    if summaries[0].seeds > MAX_KEPT_SCORES {
        writeln!(out, "\nMedians and differences are given for up to {} seeds.", count(MAX_KEPT_SCORES))?;
    } else if summaries.len() > 1 && batch.agents.iter().any(|&agent| experiment.varies_with_seed(agent)) {
        let main = headline(&study.metrics, experiment.preset().view.curve);
        let statistic = study.statistic(study.metrics[main]);
        writeln!(
            out,
            "\nBy {}{}:",
            if statistic == Statistic::Total { "total " } else { "" },
            study.metrics[main].name()
        )?;
        for (label, summary) in labels.iter().zip(summaries).skip(1) {
            let difference = Difference::of_agents([summary, &summaries[0]], main, statistic);
            writeln!(out, "{}", difference.verdict(label, &labels[0]).replace('−', "-"))?;
        }
    }
    Ok(())
}

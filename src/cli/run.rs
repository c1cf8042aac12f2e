//! `puzzlebox run`: many seeds, summed up.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::training::{Batch, PARTS, Training, default_metrics};
use super::{Failure, print_json, progress_bar, table};
use crate::experiment::statistics::{Tally, middles};
use crate::experiment::{AgentSummary, Difference, MAX_KEPT_SCORES};
use crate::run::Metric;
use crate::words::{count, counted, fixed, significant};

pub(super) fn execute(out: &mut impl Write, training: &Training) -> Result<(), Failure> {
    let experiment = training.source.load()?;
    let (agents, metrics) =
        (training.agents(&experiment)?, training.metrics(|| default_metrics(&experiment)));
    let study = training.study(&experiment, metrics, training.tail);
    let batch = Batch { study, agents: &agents, seeds: training.seeds(&experiment), setting: Vec::new() };
    let (pool, bar) = (training.threads.pool()?, progress_bar(batch.runs() * PARTS));
    let summaries = training.with_csv(&[], &batch.study.metrics, |csv| Ok(batch.run(&pool, csv, &bar)?))?;
    drop(bar);
    if training.output.json {
        print_json(
            out,
            &json!({"agents": agents_json(&batch, &summaries), "differences": differences_json(&batch, &summaries)}),
        )?;
    } else {
        print_table(out, &batch, &summaries)?;
    }
    Ok(())
}

fn labels<'a>(batch: &Batch<'a>) -> Vec<&'a str> {
    batch.agents.iter().map(|&agent| &batch.study.experiment.preset().agents[agent].label[..]).collect()
}

fn by_metric(batch: &Batch, entry: impl Fn(usize) -> Value) -> Map<String, Value> {
    batch
        .study
        .metrics
        .iter()
        .enumerate()
        .map(|(index, metric)| (metric.name().to_owned(), entry(index)))
        .collect()
}

pub(super) fn agents_json(batch: &Batch, summaries: &[AgentSummary]) -> Value {
    let agent = |(label, summary): (&str, &AgentSummary)| {
        let metrics = by_metric(batch, |metric| {
            let (tally, [median, iqm]) = (summary.metrics[metric], middles(&summary.scores[metric]));
            json!({"mean": tally.mean(), "sd": tally.sd(), "se": tally.se(), "margin": tally.margin(), "median": median, "iqm": iqm})
        });
        let AgentSummary { seeds, steps, diverged, cut_offs, .. } = summary;
        json!({"label": label, "seeds": seeds, "steps": steps, "diverged": diverged, "cut_offs": cut_offs, "metrics": metrics})
    };
    labels(batch).into_iter().zip(summaries).map(agent).collect()
}

/// Each later agent against the first.
fn differences_json(batch: &Batch, summaries: &[AgentSummary]) -> Value {
    let labels = labels(batch);
    let pair = |agent: usize| {
        let metrics = by_metric(batch, |metric| {
            let difference =
                Difference::between(&summaries[agent].scores[metric], &summaries[0].scores[metric]);
            json!({"mean": difference.0.mean(), "margin": difference.0.margin(), "clear": difference.is_clear()})
        });
        json!({"label": labels[agent], "minus": labels[0], "metrics": metrics})
    };
    (1..summaries.len()).filter(|_| summaries[0].seeds <= MAX_KEPT_SCORES).map(pair).collect()
}

/// The position of the metric to compare by: the wanted one, if it was computed.
pub(super) fn headline(metrics: &[Metric], wanted: Metric) -> usize {
    metrics.iter().position(|&metric| metric == wanted).unwrap_or(0)
}

pub(super) fn heading(batch: &Batch) -> String {
    let seeds = batch.seeds.end - batch.seeds.start;
    format!(
        "Mean over {}, {}{}",
        batch.study.span(),
        counted(seeds, "seed"),
        if seeds > 1 { ", ± 95% interval" } else { "" }
    )
}

fn rounded(number: f64, like: f64) -> String {
    fixed(number, if like.abs() < 10.0 { 4 } else { 2 })
}

pub(super) fn with_interval(tally: Tally) -> String {
    match tally.count() {
        0 | 1 => significant(tally.mean(), 6),
        _ => format!("{} ± {}", rounded(tally.mean(), tally.mean()), rounded(tally.margin(), tally.mean())),
    }
}

fn print_table(out: &mut impl Write, batch: &Batch, summaries: &[AgentSummary]) -> io::Result<()> {
    let (preset, metrics, labels) = (batch.study.experiment.preset(), &batch.study.metrics, labels(batch));
    writeln!(out, "{}\n{}\n", preset.title, heading(batch))?;
    let (main, seeds) = (headline(metrics, preset.view.curve), summaries[0].seeds);
    let row = |name: &str, cell: &dyn Fn(&AgentSummary) -> String| {
        std::iter::once(name.to_owned()).chain(summaries.iter().map(cell)).collect::<Vec<_>>()
    };
    let mut rows = vec![std::iter::once("").chain(labels.iter().copied()).map(String::from).collect()];
    for (index, metric) in metrics.iter().enumerate() {
        rows.push(row(metric.name(), &|summary| with_interval(summary.metrics[index])));
        for (middle, name) in ["  median", "  interquartile mean"]
            .into_iter()
            .enumerate()
            .filter(|_| index == main && (2..=MAX_KEPT_SCORES).contains(&seeds))
        {
            rows.push(row(name, &|summary| {
                rounded(middles(&summary.scores[main])[middle], summary.metrics[main].mean())
            }));
        }
    }
    if summaries.iter().any(|summary| summary.cut_offs > 0) {
        rows.push(row("episodes cut off", &|summary| count(summary.cut_offs)));
    }
    if summaries.iter().any(|summary| summary.diverged > 0) {
        rows.push(row("seeds diverged (left out)", &|summary| count(summary.diverged)));
    }
    table::print(out, &rows, 1)?;
    if seeds > MAX_KEPT_SCORES {
        return writeln!(
            out,
            "\nMedians and differences are given for up to {} seeds.",
            count(MAX_KEPT_SCORES)
        );
    } else if summaries.len() > 1 && preset.agents.iter().any(|agent| agent.draws_at_random()) {
        writeln!(out, "\nBy {}:", metrics[main].name())?;
        for (label, summary) in labels.iter().zip(summaries).skip(1) {
            let difference = Difference::between(&summary.scores[main], &summaries[0].scores[main]);
            writeln!(out, "{}", difference.verdict(label, labels[0]).replace('−', "-"))?;
        }
    }
    Ok(())
}

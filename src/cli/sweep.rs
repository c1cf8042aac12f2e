//! `puzzlebox sweep`: a run for every combination of some parameters' values.

use std::io::Write;
use std::sync::Arc;

use clap::Args;
use serde_json::{Map, json};

use super::training::{Batch, Training, default_metrics};
use super::{Failure, Progress, print_json, run, table};
use crate::error::require;
use crate::experiment::{AgentSummary, Experiment, OWN_SPAN, Statistic, Sweep, Varied};
use crate::format::printable;
use crate::run::Metric;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    training: Training,
    /// A parameter and its values, such as alpha=0.1,0.5. Repeats [default: the preset's own sweep]
    #[arg(long, value_name = "NAME=V1,V2,...", value_parser = Varied::parse)]
    vary: Vec<Varied>,
}

pub(super) fn execute(out: &mut impl Write, Options { training, vary }: &Options) -> Result<(), Failure> {
    let base = training.source.load(training.length)?;
    let (preset, agents) = (base.preset(), training.agents(&base)?);
    let mut sweep = preset.sweep.clone().unwrap_or(Sweep { metric: preset.view.curve, ..Sweep::default() });
    if !vary.is_empty() {
        sweep.vary.clone_from(vary);
    }
    require!(
        !sweep.vary.is_empty(),
        "this preset has no sweep of its own; say what to vary, as in --vary alpha=0.1,0.5"
    );
    sweep.vary.iter().try_for_each(|varied| training.check_free(&varied.name))?;
    let runs_of_each = agents.len() as u64 * training.seeds(&base).count() as u64;
    sweep
        .check(preset, runs_of_each)
        .and_then(|()| sweep.check_effects(preset))
        .map_err(|error| error.at("--vary"))?;
    let metrics = training.metrics(|| match preset.sweep {
        Some(_) if preset.agents.iter().any(|agent| agent.learner.acts()) => {
            vec![sweep.metric, Metric::Return, Metric::Steps]
        }
        _ => default_metrics(&base),
    });
    let shown = run::headline(&metrics, sweep.metric);

    let (pool, progress) = (training.threads.pool()?, Progress::begin("Training"));
    let names: Vec<&str> = sweep.vary.iter().map(|varied| &varied.name[..]).collect();
    let labels = agents.iter().map(|&agent| &preset.agents[agent].label[..]);
    let mut rows = vec![names.iter().copied().chain(labels).map(String::from).collect::<Vec<_>>()];
    let (mut entries, mut heading, mut score) = (Vec::new(), String::new(), "");
    training.with_csv(&names, &metrics, |mut csv| {
        for setting in 0..sweep.size() as usize {
            let values: Vec<String> = sweep.values(setting).iter().map(ToString::to_string).collect();
            let experiment = Experiment::reusing(Arc::new(sweep.apply(preset, setting)?), Some(&base));
            let experiment = experiment
                .map_err(|error| error.at(format!("with {} = {}", names.join(", "), values.join(", "))))?;
            let study = training.study(sweep.study(&experiment, metrics.clone()));
            let batch = Batch { study, agents: &agents, seeds: training.seeds(&experiment), setting: values };
            let on_progress = |share| progress.set_share((setting as f64 + share) / sweep.size() as f64);
            let summaries = batch.run(&pool, csv.as_deref_mut(), &on_progress)?;
            let set: Map<_, _> = names
                .iter()
                .zip(sweep.values(setting))
                .map(|(&name, value)| (name.to_owned(), json!(value)))
                .collect();
            entries.push(json!({"set": set, "agents": run::agents_json(&batch, &summaries)}));
            let statistic = batch.study.statistic(metrics[shown]);
            if statistic == Statistic::Total {
                score = "total ";
            }
            let cell = |summary: &AgentSummary| {
                let mean = run::with_interval(summary.scores(shown, statistic), summary);
                summary
                    .left_out(statistic)
                    .map_or(mean.clone(), |left_out| format!("{mean} ({left_out}, left out)"))
            };
            rows.push(batch.setting.iter().cloned().chain(summaries.iter().map(cell)).collect());
            let own = run::heading(&batch.study.coverage(metrics[shown]), &batch);
            heading = if setting == 0 || heading == own {
                own
            } else {
                format!("Mean over {OWN_SPAN}, ± 95% interval")
            };
        }
        Ok(())
    })?;
    drop(progress);
    if training.output.json {
        return Ok(print_json(out, &entries)?);
    }
    writeln!(out, "{}: {score}{}\n{heading}\n", printable(&preset.title), metrics[shown].name())?;
    Ok(table::print(out, &rows, names.len())?)
}

//! Runs the ensemble behind the learning curves, the seeds and the results, and sends them as they fill in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Setup, Worker, WorkerLink};
use crate::experiment::{
    AgentSummary, Curve, Ensemble, Experiment, MAX_SAMPLES, Preset, Statistic, Study, Style, Work,
};
use crate::run::{Metric, Run};

/// The time until the first partial curves, and the longest between later ones.
const FIRST_SLICE: Duration = Duration::from_millis(30);
const LONGEST_SLICE: Duration = Duration::from_millis(250);

/// Which curves are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Question {
    pub metric: Metric,
    pub is_running_total: bool,
    pub against_optimum: bool,
    pub style: Style,
    pub smoothing: u64,
    /// The watched seed alone, with the user's moves, instead of all the seeds.
    pub watched: bool,
}

pub struct Curves {
    pub preset: Arc<Preset>,
    pub question: Question,
    /// These two are by agent.
    pub curves: Vec<Curve>,
    pub summaries: Vec<AgentSummary>,
    /// What a seed's score is, and the part of its run that it covers, in words.
    pub statistic: Statistic,
    pub coverage: String,
    /// Whether greedy policies that never end are failures.
    pub counts_loops: bool,
    pub is_higher_better: Option<bool>,
    /// Whether each agent's runs differ from seed to seed.
    pub varies: Vec<bool>,
    /// The share of the work that is done.
    pub share: f64,
    pub is_complete: bool,
}

/// Keeps its samples, so that a new style or smoothing needs no new runs.
#[derive(Default)]
pub struct CurveWorker(Option<(Arc<Setup>, Question, Ensemble)>);

impl Worker for CurveWorker {
    type Request = (Arc<Setup>, Question);
    type Answer = Curves;

    fn handle(&mut self, (setup, question): Self::Request, outlet: &WorkerLink<Curves>) -> Option<Curves> {
        let mut pause_at = Instant::now() + FIRST_SLICE;
        let (experiment, preset) = (setup.experiment().ok()?, &setup.preset);
        let varies: Vec<bool> =
            (0..preset.agents.len()).map(|agent| experiment.varies_with_seed(agent)).collect();
        let seeds: Vec<u64> = varies
            .iter()
            .map(|&varies| if varies && !question.watched { preset.seeds.0 as u64 } else { 1 })
            .collect();
        let abandon = &|| outlet.is_stale();
        let study = Study {
            against_optimum: question.against_optimum,
            running_total: question.is_running_total,
            curve_points: (MAX_SAMPLES / seeds.iter().sum::<u64>()).clamp(100, 1000),
            interrupt: abandon,
            ..Study::new(&experiment, vec![question.metric])
        };

        let same_samples = |(known, asked, _): &(Arc<Setup>, Question, Ensemble)| {
            Arc::ptr_eq(known, &setup)
                && question == Question { style: question.style, smoothing: question.smoothing, ..*asked }
        };
        let kept = self.0.take().filter(same_samples);
        let (.., ensemble) =
            self.0.insert(kept.unwrap_or_else(|| (setup.clone(), question, study.ensemble(seeds))));
        let start = |agent, seed| (study.sampler(run(&experiment, question, agent, seed), false), ());

        let (clock, ticks) = study.curve_ticks();
        let is_smoothed = !question.metric.reads_agent() && !question.is_running_total;
        let window =
            if is_smoothed { (question.smoothing * ticks.len() as u64 / preset.length()).max(1) } else { 1 };
        let is_higher_better = question.metric.is_higher_better(experiment.problem());
        let mut slice = FIRST_SLICE;
        loop {
            let pause = &|| Instant::now() >= pause_at;
            ensemble.work(&Work {
                start: &start,
                pause,
                abandon,
                on_progress: &|share| outlet.gauge.set_share(share),
            });
            let curve = |agent| {
                Curve::of(
                    &ensemble.series(agent),
                    &ticks,
                    clock,
                    question.metric,
                    question.style,
                    window as usize,
                )
            };
            let curves = Curves {
                preset: preset.clone(),
                question,
                curves: (0..preset.agents.len()).map(curve).collect(),
                summaries: ensemble.summaries.clone(),
                statistic: study.statistic(question.metric),
                coverage: study.coverage(question.metric),
                counts_loops: study.counts_loops(),
                is_higher_better,
                varies: varies.clone(),
                share: ensemble.share(),
                is_complete: ensemble.is_complete(),
            };
            if curves.is_complete || outlet.is_stale() {
                return Some(curves);
            }
            outlet.send_partial(curves);
            slice = (slice * 3 / 2).min(LONGEST_SLICE);
            pause_at = Instant::now() + slice;
        }
    }
}

/// `seed` counts from the preset's first.
fn run(experiment: &Experiment, question: Question, agent: usize, seed: u64) -> Box<dyn Run> {
    let preset = experiment.preset();
    if question.watched {
        experiment.watched_run(agent, preset.watch_seed.0 as u64)
    } else {
        experiment.run(agent, preset.seed_range().start + seed)
    }
}

//! Runs the ensemble behind the learning curves, and sends them as they fill in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Outlet, Setup, Worker};
use crate::experiment::{Curve, Ensemble, Experiment, Factory, Preset, Sampling, Style};
use crate::run::Metric;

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
    /// Each seed's final score; NaN until it has finished.
    pub scores: Vec<Vec<f64>>,
    pub is_complete: bool,
}

/// Keeps its samples, so that a new style or smoothing needs no new runs.
#[derive(Default)]
pub struct CurveWorker(Option<(Arc<Setup>, Question, Ensemble)>);

impl Worker for CurveWorker {
    type Request = (Arc<Setup>, Question);
    type Answer = Curves;

    fn handle(&mut self, (setup, question): Self::Request, outlet: &Outlet<Curves>) -> Option<Curves> {
        let mut pause_at = Instant::now() + FIRST_SLICE;
        let experiment = setup.experiment().ok()?;
        let same_samples = |(known, asked, _): &(Arc<Setup>, Question, Ensemble)| {
            Arc::ptr_eq(known, &setup)
                && question == Question { style: question.style, smoothing: question.smoothing, ..*asked }
        };
        let kept = self.0.take().filter(same_samples);
        let (.., ensemble) =
            self.0.insert(kept.unwrap_or_else(|| (setup.clone(), question, ensemble(experiment, question))));
        let (agents, mut slice) = (0..setup.preset.agents.len(), FIRST_SLICE);
        loop {
            let is_complete = ensemble.work(&|| Instant::now() >= pause_at, &|| outlet.is_stale());
            let curves = Curves {
                preset: setup.preset.clone(),
                question,
                curves: agents
                    .clone()
                    .map(|agent| ensemble.curve(agent, question.style, question.smoothing))
                    .collect(),
                scores: agents.clone().map(|agent| ensemble.scores(agent)).collect(),
                is_complete,
            };
            if is_complete || outlet.is_stale() {
                return Some(curves);
            }
            outlet.send_partial(curves);
            slice = (slice * 3 / 2).min(LONGEST_SLICE);
            pause_at = Instant::now() + slice;
        }
    }
}

fn ensemble(experiment: Arc<Experiment>, question: Question) -> Ensemble {
    let preset = experiment.preset().clone();
    let sampling = Sampling {
        metric: question.metric,
        is_running_total: question.is_running_total,
        against_optimum: question.against_optimum,
        clock: preset.clock(),
        length: preset.length(),
        max_episode_steps: preset.max_episode_steps.0 as u64,
        states: experiment.task().mdp.state_count(),
    };
    // A planner draws nothing at random, so one seed says it all.
    let seeds = preset
        .agents
        .iter()
        .map(|agent| if question.watched || !agent.draws_at_random() { 1 } else { preset.seeds.0 as usize });
    let (watch_seed, first_seed) = (preset.watch_seed.0 as u64, preset.seed_range().start);
    let factory: Factory = Arc::new(move |agent, seed| {
        if question.watched {
            experiment.watched_run(agent, watch_seed)
        } else {
            experiment.run(agent, first_seed + seed)
        }
    });
    Ensemble::new(factory, seeds.collect(), sampling)
}

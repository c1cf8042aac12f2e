//! Runs a sweep's settings one after another, and sends their results as they fill in.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Setup, Worker, WorkerLink};
use crate::error::Invalid;
use crate::experiment::{
    AgentSummary, Ensemble, Experiment, OWN_SPAN, Preset, Statistic, Study, Sweep, Work,
};

const SLICE: Duration = Duration::from_millis(40);

/// A sweep, and whether its errors are taken against the optimum.
pub type Question = (Sweep, bool);

#[derive(Clone)]
pub struct Swept {
    pub preset: Arc<Preset>,
    pub sweep: Sweep,
    /// By setting, as far as they have been begun, and then by agent.
    pub summaries: Vec<Vec<AgentSummary>>,
    /// By setting, what a seed's score is.
    pub statistics: Vec<Statistic>,
    /// How many settings have all their seeds.
    pub finished: usize,
    /// The part of a run that a score covers, in words.
    pub coverage: String,
    /// Why it went no further.
    pub problem: Option<Invalid>,
}

impl Swept {
    pub fn is_complete(&self) -> bool {
        self.finished as u64 == self.sweep.size()
    }
}

/// Keeps its results, so that a sweep that was stopped can carry on.
#[derive(Default)]
pub struct SweepWorker(Option<Progress>);

struct Progress {
    asked: (Arc<Setup>, Question),
    swept: Swept,
    /// That of the setting under way.
    ensemble: Option<Ensemble>,
}

impl Worker for SweepWorker {
    type Request = (Arc<Setup>, Question);
    type Answer = Swept;

    fn handle(&mut self, (setup, question): Self::Request, outlet: &WorkerLink<Swept>) -> Option<Swept> {
        let kept =
            self.0.take().filter(|kept| Arc::ptr_eq(&kept.asked.0, &setup) && kept.asked.1 == question);
        let swept = Swept {
            preset: setup.preset.clone(),
            sweep: question.0.clone(),
            summaries: Vec::new(),
            statistics: Vec::new(),
            finished: 0,
            coverage: String::new(),
            problem: None,
        };
        let progress =
            self.0.insert(kept.unwrap_or(Progress { asked: (setup, question), swept, ensemble: None }));
        progress.swept.problem = progress.carry_on(outlet).err();
        Some(progress.swept.clone())
    }
}

impl Progress {
    fn carry_on(&mut self, outlet: &WorkerLink<Swept>) -> Result<(), Invalid> {
        let Self { asked: (setup, (sweep, against_optimum)), swept, ensemble: under_way } = self;
        let (base, abandon) = (setup.experiment()?, &|| outlet.is_stale());
        sweep.check(&setup.preset, setup.preset.agents.len() as u64 * setup.preset.seeds.0 as u64)?;
        let mut pause_at = Instant::now() + SLICE;
        while !swept.is_complete() {
            let setting = swept.finished;
            let experiment =
                Experiment::reusing(Arc::new(sweep.apply(&setup.preset, setting)?), Some(&base))?;
            let study = Study {
                against_optimum: *against_optimum,
                interrupt: abandon,
                ..sweep.study(&experiment, vec![sweep.metric])
            };
            let coverage = study.coverage(sweep.metric);
            swept.coverage =
                if setting == 0 || swept.coverage == coverage { coverage } else { OWN_SPAN.to_owned() };
            swept.statistics.resize(setting + 1, study.statistic(sweep.metric));

            let (preset, first_seed) = (experiment.preset(), experiment.preset().seed_range().start);
            let seeds = |agent| if experiment.varies_with_seed(agent) { preset.seeds.0 as u64 } else { 1 };
            let ensemble = under_way
                .get_or_insert_with(|| study.ensemble((0..preset.agents.len()).map(seeds).collect()));
            let start = |agent, seed| (study.sampler(experiment.run(agent, first_seed + seed), false), ());
            let on_progress = &|share| outlet.gauge.set_share((setting as f64 + share) / sweep.size() as f64);
            while !ensemble.is_complete() {
                ensemble.work(&Work {
                    start: &start,
                    pause: &|| Instant::now() >= pause_at,
                    abandon,
                    on_progress,
                });
                swept.summaries.truncate(setting);
                swept.summaries.push(ensemble.summaries.clone());
                swept.summaries[setting].iter_mut().for_each(AgentSummary::forget_seeds);
                if abandon() {
                    return Ok(());
                } else if Instant::now() >= pause_at {
                    outlet.send_partial(swept.clone());
                    pause_at = Instant::now() + SLICE;
                }
            }
            *under_way = None;
            swept.finished += 1;
        }
        Ok(())
    }
}

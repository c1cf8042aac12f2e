//! Runs a sweep's settings one after another, and sends their results as they fill in. A sweep that
//! varies nothing gives the preset's own results.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::{Outlet, Setup, Worker};
use crate::experiment::{AgentSummary, Experiment, OWN_SPAN, Preset, Study, Sweep};
use crate::words::Invalid;

const SLICE: Duration = Duration::from_millis(40);

#[derive(Clone)]
pub struct Swept {
    pub preset: Arc<Preset>,
    pub sweep: Sweep,
    /// By setting, as far as they have been begun, and then by agent.
    pub summaries: Vec<Vec<AgentSummary>>,
    /// How many settings have all their seeds.
    pub finished: usize,
    /// The episodes that a score averages, in words.
    pub span: String,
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
pub struct SweepWorker(Option<(Arc<Setup>, Swept)>);

impl Worker for SweepWorker {
    type Request = (Arc<Setup>, Sweep);
    type Answer = Swept;

    fn handle(&mut self, (setup, sweep): Self::Request, outlet: &Outlet<Swept>) -> Option<Swept> {
        let kept = self.0.take().filter(|(known, swept)| Arc::ptr_eq(known, &setup) && swept.sweep == sweep);
        let fresh = Swept {
            preset: setup.preset.clone(),
            sweep,
            summaries: Vec::new(),
            finished: 0,
            span: String::new(),
            problem: None,
        };
        let (_, swept) = self.0.insert(kept.unwrap_or((setup.clone(), fresh)));
        swept.problem = carry_on(&setup, swept, outlet).err();
        Some(swept.clone())
    }
}

fn carry_on(setup: &Setup, swept: &mut Swept, outlet: &Outlet<Swept>) -> Result<(), Invalid> {
    let (base, agents, interrupt) = (setup.experiment()?, setup.preset.agents.len(), &|| outlet.is_stale());
    swept.sweep.check(&setup.preset, agents as u64 * setup.preset.seeds.0 as u64)?;
    let (mut at_once, mut shown) = (1, Instant::now());
    while !swept.is_complete() {
        let experiment =
            Experiment::reusing(Arc::new(swept.sweep.apply(&setup.preset, swept.finished)?), Some(&base))?;
        let study =
            Study { tail: swept.sweep.tail, interrupt, ..Study::new(&experiment, vec![swept.sweep.metric]) };
        let is_seeded = setup.preset.agents.iter().any(|agent| agent.draws_at_random());
        let seeds = experiment.preset().seed_range();
        let seeds = seeds.start..if is_seeded { seeds.end } else { seeds.start + 1 };
        swept.summaries.resize(swept.finished + 1, vec![AgentSummary::default(); agents]);
        swept.span = if swept.finished == 0 || swept.span == study.span() {
            study.span()
        } else {
            OWN_SPAN.to_owned()
        };
        loop {
            let (first, began) = (seeds.start + swept.summaries[swept.finished][0].seeds, Instant::now());
            let count = (seeds.end - first).min(at_once * rayon::current_num_threads() as u64) as usize;
            let run =
                |job: usize| study.run_seed(job % agents, first + (job / agents) as u64, None, &mut |_| {});
            let results: Vec<_> = (0..count * agents).into_par_iter().map(run).collect();
            if interrupt() {
                return Ok(());
            } else if count == 0 {
                break;
            }
            results
                .iter()
                .enumerate()
                .for_each(|(job, result)| swept.summaries[swept.finished][job % agents].add(result));
            at_once = if began.elapsed() < SLICE / 2 { (at_once * 2).min(4096) } else { at_once.div_ceil(2) };
            if shown.elapsed() > SLICE {
                outlet.send_partial(swept.clone());
                shown = Instant::now();
            }
        }
        // Only the results table reads single scores.
        if !swept.sweep.vary.is_empty() {
            swept.summaries[swept.finished].iter_mut().for_each(|summary| summary.scores = Vec::new());
        }
        swept.finished += 1;
    }
    Ok(())
}

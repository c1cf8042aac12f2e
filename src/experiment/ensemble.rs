//! Runs many seeds on all the cores, and sums them up in order, so that no result depends on the threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::{AgentSummary, Sampler, SeedResult, Series};
use crate::solver::Interrupt;

/// The most points kept for curves, over all the agents and seeds.
pub const MAX_SAMPLES: u64 = 8_000_000;
/// Progress is counted in this many parts of a run.
const PARTS: f64 = 1e6;

/// Where one run's episodes go, if they are wanted one by one.
pub trait EpisodeSink: Send + Sync {
    /// If it does, it is large, and few runs may finish ahead of their turn.
    const WANTS_EPISODES: bool;

    /// Takes an episode's number, from 1, and its metrics.
    fn record(&mut self, episode: u64, values: &[f64]);
}

impl EpisodeSink for () {
    const WANTS_EPISODES: bool = false;

    fn record(&mut self, _: u64, _: &[f64]) {}
}

/// What an ensemble needs from its owner while it works.
pub struct Work<'a, S> {
    /// Begins the run of an agent and a seed, both given by their positions.
    pub start: &'a (dyn Fn(usize, u64) -> (Sampler, S) + Sync),
    /// Once this holds, the work stops where it can carry on.
    pub pause: Interrupt<'a>,
    /// This also breaks off a solve, whose run must then begin again.
    pub abandon: Interrupt<'a>,
    /// Is told the share of all the work that is done.
    pub on_progress: &'a (dyn Fn(f64) + Sync),
}

/// Many seeds of some agents. It can be paused, and read at any pause.
pub struct Ensemble<S = ()> {
    /// How many seeds each agent gets.
    seeds: Vec<u64>,
    /// Runs are numbered by seed and then agent. These are the next to begin, and the next to be summed up.
    next: AtomicU64,
    merged: u64,
    parts_done: AtomicU64,
    /// What each thread was doing when it paused.
    lanes: Vec<Option<Job<S>>>,
    /// Runs that have finished before their turn.
    waiting: BTreeMap<u64, (SeedResult, S)>,
    /// These two are by agent, over the runs that have had their turn.
    pub summaries: Vec<AgentSummary>,
    series: Vec<Vec<Series>>,
}

struct Job<S> {
    number: u64,
    /// None until it has begun.
    sampler: Option<(Sampler, S)>,
    parts_done: u64,
}

impl<S: EpisodeSink> Ensemble<S> {
    /// Will run this many seeds of each agent, and no more than `at_once` runs at a time.
    pub(super) fn new(seeds: Vec<u64>, at_once: usize) -> Self {
        Self {
            next: AtomicU64::new(0),
            merged: 0,
            parts_done: AtomicU64::new(0),
            lanes: (0..rayon::current_num_threads().min(at_once)).map(|_| None).collect(),
            waiting: BTreeMap::new(),
            summaries: vec![AgentSummary::default(); seeds.len()],
            series: vec![Vec::new(); seeds.len()],
            seeds,
        }
    }

    /// How many numbers its runs take up.
    fn end(&self) -> u64 {
        self.seeds.len() as u64 * self.seeds.iter().max().unwrap_or(&0)
    }

    /// The agent and the seed of a number, unless that agent has fewer seeds.
    fn run_of(&self, number: u64) -> Option<(usize, u64)> {
        let agents = self.seeds.len() as u64;
        let (agent, seed) = ((number % agents) as usize, number / agents);
        (seed < self.seeds[agent]).then_some((agent, seed))
    }

    /// Whether every run has been summed up.
    pub fn is_complete(&self) -> bool {
        self.merged == self.end()
    }

    /// The share of the work that is done.
    pub fn share(&self) -> f64 {
        self.parts_done.load(Relaxed) as f64 / PARTS / self.seeds.iter().sum::<u64>() as f64
    }

    /// Works until it is paused, or has a batch of runs to sum up. It gives their sinks, in order.
    pub fn work(&mut self, work: &Work<S>) -> Vec<S> {
        let mut lanes = std::mem::take(&mut self.lanes);
        let ahead = if S::WANTS_EPISODES { 8 } else { 4096 };
        let end = self.end().min(self.merged + ahead * lanes.len() as u64);
        let finished: Vec<_> =
            lanes.par_iter_mut().flat_map_iter(|lane| self.work_in(lane, end, work)).collect();
        self.lanes = lanes;
        self.waiting.extend(finished);

        let mut sinks = Vec::new();
        while !self.is_complete() {
            if let Some((agent, _)) = self.run_of(self.merged) {
                let Some((result, sink)) = self.waiting.remove(&self.merged) else { break };
                self.summaries[agent].add(&result);
                let points = result.series.values.len();
                let room = MAX_SAMPLES as usize / self.seeds.len();
                if points > 0 && (self.series[agent].len() + 1) * points.max(100) <= room {
                    self.series[agent].push(result.series);
                }
                sinks.push(sink);
            }
            self.merged += 1;
        }
        sinks
    }

    fn work_in(&self, lane: &mut Option<Job<S>>, end: u64, work: &Work<S>) -> Vec<(u64, (SeedResult, S))> {
        let mut finished = Vec::new();
        loop {
            if lane.is_none() {
                let taken = self.next.fetch_update(Relaxed, Relaxed, |next| (next < end).then_some(next + 1));
                *lane = taken.ok().map(|number| Job { number, sampler: None, parts_done: 0 });
            }
            let Some(job) = lane else { return finished };
            let Some((agent, seed)) = self.run_of(job.number) else {
                *lane = None;
                continue;
            };
            let is_new = job.sampler.is_none();
            let (sampler, sink) = job.sampler.get_or_insert_with(|| (work.start)(agent, seed));
            // Starting can be broken off too.
            let is_over = if is_new && (work.abandon)() {
                None
            } else {
                sampler.advance(work.abandon, &mut |episode, values| sink.record(episode, values)).ok()
            };
            let parts = (PARTS * if is_over == Some(true) { 1.0 } else { sampler.share() }) as u64;
            if parts > job.parts_done {
                self.parts_done.fetch_add(parts - std::mem::replace(&mut job.parts_done, parts), Relaxed);
                (work.on_progress)(self.share());
            }
            match is_over {
                Some(false) => {}
                Some(true) => {
                    let result = job.sampler.take().map(|(sampler, sink)| (sampler.finish(), sink));
                    finished.extend(result.map(|result| (job.number, result)));
                    *lane = None;
                }
                None => job.sampler = None,
            }
            if (work.pause)() || (work.abandon)() {
                return finished;
            }
        }
    }

    /// An agent's curves: those of its first seeds that have finished, or else its first seed's so far.
    pub fn series(&self, agent: usize) -> Vec<&Series> {
        if !self.series[agent].is_empty() {
            return self.series[agent].iter().collect();
        }
        let under_way = self.lanes.iter().flatten().filter(|job| job.number == agent as u64);
        let under_way = under_way.filter_map(|job| Some(job.sampler.as_ref()?.0.series()));
        under_way.chain(self.waiting.get(&(agent as u64)).map(|(result, _)| &result.series)).collect()
    }
}

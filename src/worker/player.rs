//! Moves the watched runs, all under one cursor.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::search::{self, Condition};
use super::snapshot::AgentSnapshot;
use super::{Setup, Worker, WorkerLink};
use crate::error::Invalid;
use crate::experiment::{CHECKPOINT_BYTES, Experiment};
use crate::gauge::ProgressMeter;
use crate::run::{Clock, Diagnosis, Moment, Progress, Stop, Timeline, diagnose};
use crate::solver::Interrupt;

/// The time between snapshots on a long journey.
const FRAME: Duration = Duration::from_millis(30);
const LONGEST_FRAME: Duration = Duration::from_secs(2);
/// A snapshot waits this long for an agent's estimates. Any others are read after it has been sent.
const LONGEST_READING: Duration = Duration::from_millis(100);
/// An episode of more steps than this is shown as it goes.
const LONGEST_STRIDE_IN_AN_EPISODE: u64 = 4_000_000;

pub struct Request {
    pub setup: Arc<Setup>,
    pub from: Moment,
    pub travel: CursorMove,
}

/// Where to go from the cursor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CursorMove {
    Stay,
    Steps(u64),
    StepBack,
    /// To the end of this episode, or of the next if this one is over.
    NextEpisode,
    PreviousEpisode,
    /// To where the first agent has taken this many steps.
    ToStep(u64),
    ToTheEnd,
    Until(Condition),
    /// Back to the last update in which an agent changed a state's estimates.
    BackToChange {
        agent: usize,
        state: usize,
    },
}

/// All the agents at one moment.
pub struct Snapshot {
    pub experiment: Arc<Experiment>,
    /// Its `step` is [`Moment::END`] once every agent has finished the episode.
    pub cursor: Moment,
    /// The most steps that any agent has taken in the cursor's episode.
    pub step: u64,
    pub agents: Vec<Arc<AgentSnapshot>>,
    pub diagnoses: Vec<Vec<Diagnosis>>,
    /// Why a search stopped where it did.
    pub remark: Option<String>,
}

#[derive(Default)]
pub struct PlaybackWorker {
    runs: Option<WatchedRuns>,
    /// The agents whose checkpoints already reach the end of the run.
    scouted: usize,
    /// The agents of the last snapshot whose estimates are still being read.
    unread: Vec<Arc<AgentSnapshot>>,
}

/// The watched run of each agent.
struct WatchedRuns {
    experiment: Arc<Experiment>,
    timelines: Vec<Timeline>,
    clock: Clock,
    end: Moment,
    cursor: Moment,
}

impl Worker for PlaybackWorker {
    type Request = Request;
    type Answer = Result<Snapshot, Invalid>;

    fn handle(&mut self, request: Request, outlet: &WorkerLink<Self::Answer>) -> Option<Self::Answer> {
        let experiment = match request.setup.experiment() {
            Ok(experiment) => experiment,
            Err(problem) => return Some(Err(problem)),
        };
        let runs = match self.runs.take() {
            Some(runs) if Arc::ptr_eq(&runs.experiment, &experiment) => runs,
            previous => {
                self.scouted = 0;
                WatchedRuns::new(experiment, previous)
            }
        };
        let runs = self.runs.insert(runs);
        let interrupt = &|| outlet.is_stale();
        runs.seek_reporting(request.from, interrupt, outlet.gauge)?;
        outlet.gauge.begin("");
        let remark =
            runs.travel(request.travel, interrupt, &|runs| outlet.send_partial(Ok(runs.snapshot(None))))?;
        let snapshot = runs.snapshot(remark);
        self.unread = snapshot.agents.iter().filter(|agent| !agent.is_complete()).cloned().collect();
        Some(Ok(snapshot))
    }

    fn idle(&mut self) -> bool {
        self.unread.retain(|agent| agent.read_until(Instant::now() + FRAME));
        if !self.unread.is_empty() {
            return true;
        }
        let Some(runs) = &mut self.runs else { return false };
        let Some(timeline) = runs.timelines.get_mut(self.scouted) else { return false };
        self.scouted += usize::from(!timeline.scout(runs.clock.stop(runs.end)));
        true
    }
}

/// Every method that returns an `Option` gives None if it was interrupted.
impl WatchedRuns {
    fn new(experiment: Arc<Experiment>, previous: Option<Self>) -> Self {
        // The window shows them, and must not be the one to work them out.
        experiment.rules();
        let preset = experiment.preset();
        let (clock, seed, agents) = (preset.clock(), preset.watch_seed.0 as u64, preset.agents.len());
        let shared_past =
            previous.and_then(|old| Some((preset.agrees_until(old.experiment.preset())?, old.timelines)));
        let timelines = match shared_past {
            Some((agreed, mut timelines)) => {
                for (agent, timeline) in timelines.iter_mut().enumerate() {
                    timeline.branch(&experiment.watched_plan(agent, seed), clock.stop(agreed));
                }
                timelines
            }
            None => (0..agents)
                .map(|a| Timeline::new(experiment.watched_run(a, seed), CHECKPOINT_BYTES / agents))
                .collect(),
        };
        Self { timelines, clock, end: preset.end(), cursor: Moment::default(), experiment }
    }

    fn seek(&mut self, moment: Moment, interrupt: Interrupt) -> Option<()> {
        self.seek_reporting(moment, interrupt, &ProgressMeter::default())
    }

    fn seek_reporting(&mut self, moment: Moment, interrupt: Interrupt, gauge: &ProgressMeter) -> Option<()> {
        let mut moment = moment.min(self.end);
        let stop = self.clock.stop(moment);
        let (agents, limit) =
            (self.timelines.len() as f64, self.experiment.preset().max_episode_steps.0 as u64);
        for (agent, timeline) in self.timelines.iter_mut().enumerate() {
            let report = |progress: &Progress| {
                gauge.set_share((agent as f64 + progress.share_of(stop, limit)) / agents);
                interrupt()
            };
            if !timeline.seek_reporting(stop, &report) {
                return None;
            }
        }
        let is_waiting =
            |timeline: &Timeline| timeline.run().progress().has_reached(Stop { step: Moment::END, ..stop });
        if self.clock == Clock::Steps {
            moment.step = 0;
        } else if self.timelines.iter().all(is_waiting) {
            moment.step = Moment::END;
        }
        self.cursor = moment;
        Some(())
    }

    fn step_in_episode(&self) -> u64 {
        let progress = self.timelines.iter().map(|timeline| timeline.run().progress());
        progress
            .filter(|progress| progress.episode == self.cursor.tick)
            .map(|progress| progress.step)
            .max()
            .unwrap_or(0)
    }

    fn snapshot(&self, remark: Option<String>) -> Snapshot {
        let agents: Vec<_> = self.timelines.iter().map(AgentSnapshot::new).map(Arc::new).collect();
        agents.iter().for_each(|agent| _ = agent.read_until(Instant::now() + LONGEST_READING));
        let elapsed = self.cursor.ticks_begun() as f64 / self.experiment.preset().length() as f64;
        let diagnoses =
            agents.iter().map(|watched| diagnose(watched.run(), &watched.route, elapsed)).collect();
        let (experiment, step) = (self.experiment.clone(), self.step_in_episode());
        Snapshot { experiment, cursor: self.cursor, step, agents, diagnoses, remark }
    }

    /// Gives a remark for the user, if there is one to make.
    fn travel(
        &mut self,
        travel: CursorMove,
        interrupt: Interrupt,
        show: &dyn Fn(&Self),
    ) -> Option<Option<String>> {
        let Moment { tick, step } = self.cursor;
        let by_steps = self.clock == Clock::Steps;
        let target = match travel {
            CursorMove::Stay => return Some(None),
            CursorMove::Steps(count) if by_steps => self.clock.after(tick.saturating_add(count)),
            CursorMove::Steps(count) => return self.take_steps(count, interrupt).map(|()| None),
            CursorMove::StepBack if by_steps => self.clock.after(tick.saturating_sub(1)),
            CursorMove::StepBack if step == 0 => self.clock.after(tick),
            CursorMove::StepBack => Moment { tick, step: self.step_in_episode().saturating_sub(1) },
            CursorMove::NextEpisode | CursorMove::PreviousEpisode if by_steps => {
                // The agents' episodes are out of step on this clock, so the first agent's count.
                let progress = self.timelines[0].run().progress();
                let episodes = if travel == CursorMove::NextEpisode {
                    progress.finished_episodes() + 1
                } else {
                    progress.episode
                };
                self.when_first_agent_reaches(
                    self.clock.stop(self.end).or_after_episodes(episodes),
                    interrupt,
                )?
            }
            CursorMove::ToStep(total_steps) => {
                self.when_first_agent_reaches(Stop { total_steps, ..self.clock.stop(self.end) }, interrupt)?
            }
            CursorMove::NextEpisode => self.clock.after(tick + 1 + u64::from(step == Moment::END)),
            CursorMove::PreviousEpisode => self.clock.after(tick),
            CursorMove::ToTheEnd => return self.race(None, interrupt, show).map(|_| None),
            CursorMove::Until(condition) => return self.race(Some(condition), interrupt, show).map(Some),
            CursorMove::BackToChange { agent, state } => {
                let Some(timeline) = self.timelines.get_mut(agent) else { return Some(None) };
                let found = search::last_change(timeline, self.clock, state, interrupt)?;
                self.seek(found.unwrap_or(self.cursor), interrupt)?;
                return Some(found.is_none().then(|| "No earlier update changed it.".to_owned()));
            }
        };
        self.seek(target, interrupt).map(|()| None)
    }

    fn when_first_agent_reaches(&mut self, stop: Stop, interrupt: Interrupt) -> Option<Moment> {
        self.timelines[0].seek(stop, interrupt).then(|| self.clock.moment(self.timelines[0].run().progress()))
    }

    /// Moving on to a new episode counts as a step, so that its start is seen.
    fn take_steps(&mut self, mut count: u64, interrupt: Interrupt) -> Option<()> {
        while count > 0 && self.cursor < self.end {
            let Moment { tick, step } = self.cursor;
            if step == Moment::END {
                self.seek(Moment { tick: tick + 1, step: 0 }, interrupt)?;
                count -= 1;
            } else {
                self.seek(Moment { tick, step: step.saturating_add(count) }, interrupt)?;
                count = count.saturating_sub(self.step_in_episode().saturating_sub(step).max(1));
            }
            if interrupt() {
                return None;
            }
        }
        Some(())
    }

    /// Goes on in strides that take about a frame each, to the end or until the condition is met.
    fn race(
        &mut self,
        condition: Option<Condition>,
        interrupt: Interrupt,
        show: &dyn Fn(&Self),
    ) -> Option<String> {
        let (origin, mut stride, mut shown) = (self.cursor, 1_u64, Instant::now());
        let mut frame = FRAME;
        while self.cursor < self.end {
            let began = Instant::now();
            let mut target = self.clock.after(self.cursor.ticks_begun().saturating_add(stride)).min(self.end);
            if stride == 1 && self.clock != Clock::Steps {
                let Moment { tick, step } = self.cursor;
                let (tick, step) = if step == Moment::END { (tick + 1, 0) } else { (tick, step) };
                target = target.min(Moment { tick, step: step + LONGEST_STRIDE_IN_AN_EPISODE });
            }
            let mut finder = None;
            for (agent, timeline) in self.timelines.iter_mut().enumerate() {
                let Some(condition) = condition.filter(|condition| condition.concerns(agent)) else {
                    continue;
                };
                if search::first(timeline, self.clock.stop(target), condition, interrupt)? {
                    let moment = self.clock.moment(timeline.run().progress());
                    if finder.is_none() || moment < target {
                        (target, finder) = (moment, Some(agent));
                    }
                }
            }
            self.seek(target, interrupt)?;
            if let Some((agent, condition)) = finder.zip(condition) {
                return Some(format!(
                    "{}: {}.",
                    self.experiment.preset().agents[agent].label,
                    condition.event()
                ));
            }
            // In a large world every stop costs a copy and a replay, which must not be most of the work.
            if stride == 1 {
                frame = (8 * began.elapsed()).clamp(FRAME, LONGEST_FRAME);
            }
            let is_in_mid_episode = self.clock != Clock::Steps && self.cursor.step != Moment::END;
            stride = if began.elapsed() < frame / 2 && !is_in_mid_episode {
                stride.saturating_mul(2)
            } else {
                (stride / 2).max(1)
            };
            if shown.elapsed() > FRAME {
                show(self);
                shown = Instant::now();
            }
            if interrupt() {
                return None;
            }
        }
        if condition.is_some() {
            self.seek(origin, interrupt)?;
        }
        Some("That does not happen again in this run.".to_owned())
    }
}

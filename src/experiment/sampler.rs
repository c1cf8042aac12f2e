//! Measures one run, a little at a time. Every curve, score, table and CSV comes from here.

use std::collections::VecDeque;

use super::statistics::Mean;
use super::{SeedResult, Series};
use crate::run::{Clock, Episode, Meter, Metric, Run, Stop};
use crate::solver::{Interrupt, Unsolved};

/// Effort between chances to pause.
const STRIDE: u64 = 1 << 15;

/// Evenly spaced points of a run. Point 0 is its start, and the last is its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ticks {
    pub length: u64,
    pub points: u64,
}

impl Ticks {
    /// How many ticks are complete at a point.
    pub fn at(self, point: u64) -> u64 {
        if point > self.points || self.points == 0 {
            u64::MAX
        } else {
            (self.length * point).div_ceil(self.points)
        }
    }

    /// The first point that comes after this many ticks.
    pub fn first_after(self, ticks: u64) -> u64 {
        ticks * self.points / self.length + 1
    }
}

/// How one run is measured.
#[derive(Clone, Copy)]
pub(super) struct Sampling {
    pub clock: Clock,
    pub length: u64,
    /// Scores average what comes after this.
    pub tail_start: Stop,
    /// Or else the last so many episodes, where it is not known beforehand which those are.
    pub held_episodes: Option<usize>,
    /// Whether the agent is read at the end of each episode, instead of at each metric's ticks.
    pub every_episode: bool,
    pub has_rows: bool,
    /// Whether the first metric's curve is kept.
    pub has_curve: bool,
    pub max_episode_steps: u64,
    pub against_optimum: bool,
}

/// One metric, as far as the run has come.
struct Column {
    metric: Metric,
    ticks: Ticks,
    /// The next of its points to stop at, and that point's tick.
    point: u64,
    due: u64,
    tail: Mean,
    tail_without_loops: Mean,
    held: VecDeque<f64>,
    /// The sum over the whole run, if that is wanted.
    total: Option<f64>,
    /// The last value that was read from the agent.
    reading: f64,
}

impl Column {
    fn go_to(&mut self, point: u64) {
        (self.point, self.due) = (point, self.ticks.at(point));
    }
}

/// A run, and what has been measured of it so far.
pub struct Sampler {
    run: Box<dyn Run>,
    meter: Meter,
    sampling: Sampling,
    columns: Vec<Column>,
    looping: Mean,
    /// Episodes that have ended and are not yet measured.
    ended: Vec<Episode>,
    /// The episodes that have been measured, and their steps.
    episodes: u64,
    steps: u64,
    series: Series,
    /// The episodes that have ended since the curve's last point.
    recent: Mean,
    /// The curve's points from this one on lie within the episode under way, and wait for its result.
    settled_points: usize,
    /// The steps of the last episode that ended, and its value on the curve.
    previous: Option<(u64, f64)>,
}

impl Sampler {
    /// Each metric comes with its ticks, and with whether it is added up.
    pub(super) fn new(
        run: Box<dyn Run>,
        sampling: Sampling,
        metrics: impl Iterator<Item = (Metric, Ticks, bool)>,
    ) -> Self {
        let column = |(index, (metric, ticks, adds_up)): (usize, (Metric, Ticks, bool))| {
            let mut column = Column {
                metric,
                ticks,
                point: 0,
                due: u64::MAX,
                tail: Mean::default(),
                tail_without_loops: Mean::default(),
                held: VecDeque::new(),
                total: adds_up.then_some(0.0),
                reading: f64::NAN,
            };
            if index == 0 && sampling.has_curve {
                column.go_to(u64::from(!metric.reads_agent()));
            } else if metric.reads_agent() && !sampling.every_episode {
                column.go_to(ticks.first_after(sampling.length - sampling.length.div_ceil(5)));
            }
            column
        };
        Self {
            run,
            meter: Meter::new(sampling.max_episode_steps, sampling.against_optimum),
            sampling,
            columns: metrics.enumerate().map(column).collect(),
            looping: Mean::default(),
            ended: Vec::new(),
            episodes: 0,
            steps: 0,
            series: Series::default(),
            recent: Mean::default(),
            settled_points: 0,
            previous: None,
        }
    }

    fn stop_after(&self, ticks: u64) -> Stop {
        self.sampling.clock.stop(self.sampling.clock.after(ticks))
    }

    /// The share of the run that is done.
    pub fn share(&self) -> f64 {
        self.run.progress().share_of(self.stop_after(self.sampling.length), self.sampling.max_episode_steps)
    }

    /// The curve so far.
    pub fn series(&self) -> &Series {
        &self.series
    }

    /// Works for a moment, and gives each episode to `row` if rows are wanted. True once the run is over.
    /// The only error is an interruption, after which it cannot go on.
    pub fn advance(
        &mut self,
        interrupt: Interrupt,
        row: &mut dyn FnMut(u64, &[f64]),
    ) -> Result<bool, Unsolved> {
        let (spent, end) = (self.run.effort() + STRIDE, self.stop_after(self.sampling.length));
        loop {
            let tick = self.columns.iter().map(|column| column.due).fold(self.sampling.length, u64::min);
            let stop = self.stop_after(tick).or(self.next_episode_to_read());
            let budget = spent.saturating_sub(self.run.effort());
            let has_arrived = self.run.advance(stop, budget, &mut self.ended);
            let has_diverged = self.run.progress().diverged_at.is_some();

            let is_over = self.run.progress().has_reached(end);
            let is_unfinished = is_over && !has_diverged && !self.run.progress().ended;
            if !has_diverged || !self.reads_every_episode() {
                self.take_in_episodes(interrupt, row)?;
            }
            if has_diverged || !has_arrived {
                return Ok(has_diverged);
            }
            let mut has_solved = self.reads_every_episode();
            if self.run.progress().has_reached(self.stop_after(tick)) {
                has_solved |= self.take_points(tick, interrupt)?;
            }
            if is_unfinished {
                self.take_in_unfinished_episode(interrupt, row)?;
            }
            if is_over || has_solved {
                return Ok(is_over);
            }
        }
    }

    fn reads_every_episode(&self) -> bool {
        self.sampling.every_episode && self.columns.iter().any(|column| column.metric.reads_agent())
    }

    /// Where the run must halt so that the agent can be read at an episode's end.
    fn next_episode_to_read(&self) -> Stop {
        if !self.reads_every_episode() {
            Stop::NEVER
        } else if self.sampling.has_rows || self.run.progress().has_reached(self.sampling.tail_start) {
            Stop::NEVER.or_after_episodes(self.episodes + 1)
        } else {
            self.sampling.tail_start
        }
    }

    /// Whether the episode that was counted last ends within the tail.
    fn is_in_tail(&self) -> bool {
        let Stop { episode, step, total_steps } = self.sampling.tail_start;
        self.steps > total_steps || self.episodes > episode.saturating_add(step.min(1))
    }

    fn take_in_episodes(
        &mut self,
        interrupt: Interrupt,
        row: &mut dyn FnMut(u64, &[f64]),
    ) -> Result<(), Unsolved> {
        let mut ended = std::mem::take(&mut self.ended);
        let Sampling { has_rows, has_curve, .. } = self.sampling;
        let needs_all = has_rows || has_curve || self.columns.iter().any(|column| column.total.is_some());
        for episode in ended.drain(..) {
            self.episodes += 1;
            self.steps += episode.steps;
            if needs_all || self.is_in_tail() {
                let value = self.measure(&episode, interrupt, row)?;
                if has_curve && !self.columns[0].metric.reads_agent() {
                    self.recent.add(value);
                    self.settle_points(value);
                    self.previous = Some((episode.steps, value));
                }
            }
        }
        self.ended = ended;
        Ok(())
    }

    /// A run that is counted in steps ends within an episode, which counts as far as it has come.
    fn take_in_unfinished_episode(
        &mut self,
        interrupt: Interrupt,
        row: &mut dyn FnMut(u64, &[f64]),
    ) -> Result<(), Unsolved> {
        let episode = self.episode_under_way();
        self.episodes += 1;
        self.steps += episode.steps;
        let value = self.measure(&episode, interrupt, row)?;
        // One that has only just begun says nothing yet, and would put a hook on the end of every curve.
        let longer_one_before = self.previous.filter(|&(steps, _)| steps > episode.steps);
        self.settle_points(longer_one_before.map_or(value, |(_, value)| value));
        Ok(())
    }

    fn episode_under_way(&self) -> Episode {
        let (plan, progress) = (self.run.plan(), self.run.progress());
        Episode::so_far(progress, plan.stage_at(plan.clock.moment(progress)))
    }

    fn settle_points(&mut self, value: f64) {
        self.series.values[self.settled_points..].fill(value);
        self.settled_points = self.series.values.len();
    }

    /// Measures the episode that was counted last, and gives its first metric.
    #[inline]
    fn measure(
        &mut self,
        episode: &Episode,
        interrupt: Interrupt,
        row: &mut dyn FnMut(u64, &[f64]),
    ) -> Result<f64, Unsolved> {
        let (Sampling { every_episode, has_rows, held_episodes, .. }, is_in_tail) =
            (self.sampling, self.is_in_tail());
        if every_episode && (is_in_tail || has_rows) {
            self.read_agent(|_| true, is_in_tail, interrupt)?;
        }
        for column in self.columns.iter_mut().filter(|column| !column.metric.reads_agent()) {
            column.reading = self.meter.of_episode(column.metric, episode, &*self.run, interrupt)?;
            if let Some(total) = &mut column.total {
                *total += column.reading;
            }
            if let Some(held) = held_episodes {
                column.held.drain(..usize::from(column.held.len() == held));
                column.held.push_back(column.reading);
            } else if is_in_tail {
                column.tail.add(column.reading);
            }
        }
        if has_rows {
            let values: smallvec::SmallVec<[f64; 12]> =
                self.columns.iter().map(|column| column.reading).collect();
            row(self.episodes, &values);
        }
        Ok(self.columns[0].reading)
    }

    /// Reads the chosen metrics from the agent. It gives whether the greedy policy loops, if that was looked at.
    fn read_agent(
        &mut self,
        is_chosen: impl Fn(&Column) -> bool,
        is_in_tail: bool,
        interrupt: Interrupt,
    ) -> Result<Option<bool>, Unsolved> {
        let mut loops = None;
        for column in
            self.columns.iter_mut().filter(|column| column.metric.reads_agent() && is_chosen(column))
        {
            column.reading = self.meter.measure(column.metric, &*self.run, interrupt)?;
            if column.metric.is_about_greedy_policy() {
                loops = Some(self.meter.measure(Metric::Looping, &*self.run, interrupt)? == 1.0);
                if is_in_tail && loops == Some(false) {
                    column.tail_without_loops.add(column.reading);
                }
            }
            if is_in_tail {
                column.tail.add(column.reading);
            }
        }
        if let Some(loops) = loops.filter(|_| is_in_tail) {
            self.looping.add(f64::from(loops));
        }
        Ok(loops)
    }

    /// Takes the points that are due after this many ticks. True if that needed the solver.
    fn take_points(&mut self, tick: u64, interrupt: Interrupt) -> Result<bool, Unsolved> {
        let Sampling { length, has_curve, every_episode, .. } = self.sampling;
        let is_in_tail = !every_episode && tick > length - length.div_ceil(5);
        let loops = self.read_agent(|column| column.due == tick, is_in_tail, interrupt)?;
        if has_curve && self.columns[0].due == tick {
            self.add_to_curve(loops, interrupt)?;
        }
        let mut has_solved = false;
        for column in self.columns.iter_mut().filter(|column| column.due == tick) {
            column.go_to(column.point + 1);
            has_solved |= column.metric.is_exact();
        }
        Ok(has_solved)
    }

    fn add_to_curve(&mut self, loops: Option<bool>, interrupt: Interrupt) -> Result<(), Unsolved> {
        let (column, progress) = (&self.columns[0], self.run.progress());
        let recent = std::mem::take(&mut self.recent);
        let value = match column.total {
            _ if column.metric.reads_agent() => Some(column.reading),
            Some(total) if progress.ended => Some(total),
            Some(total) => {
                let episode = self.episode_under_way();
                Some(total + self.meter.of_episode(column.metric, &episode, &*self.run, interrupt)?)
            }
            None => (recent.count() > 0).then(|| recent.get()),
        };
        self.series.values.push(value.unwrap_or(f64::NAN));
        self.series.steps.push(progress.total_steps as f32);
        self.series.looping.extend(loops.filter(|_| column.metric.is_about_greedy_policy()));
        if value.is_some() {
            self.settled_points = self.series.values.len();
        }
        Ok(())
    }

    /// How the run ended.
    pub fn finish(mut self) -> SeedResult {
        let progress = self.run.progress();
        for column in &mut self.columns {
            column.held.drain(..).for_each(|value| column.tail.add(value));
        }
        let each = |score: fn(&Column) -> f64| self.columns.iter().map(score).collect();
        let never_finished =
            progress.finished_episodes() == 0 && progress.state.is_some() && progress.diverged_at.is_none();
        SeedResult {
            steps: progress.total_steps,
            cut_offs: progress.cut_offs + u64::from(never_finished),
            diverged: progress.diverged_at.is_some(),
            means: each(|column| column.tail.get()),
            without_loops: each(|column| column.tail_without_loops.get()),
            totals: each(|column| column.total.unwrap_or(f64::NAN)),
            looping: self.looping.get(),
            series: Series { diverged: progress.diverged_at.is_some(), ..self.series },
        }
    }
}

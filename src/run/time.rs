//! Positions in a run.

/// What a preset counts. It governs the run's length, the cursor, and when changes take effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Episodes,
    Steps,
    /// A sweep is a planner's episode, and a backup is its step.
    Sweeps,
}

impl Clock {
    /// The name of one tick.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Episodes => "episode",
            Self::Steps => "step",
            Self::Sweeps => "sweep",
        }
    }

    /// The moment at which this many ticks are complete.
    pub fn after(self, ticks: u64) -> Moment {
        match (self, ticks) {
            (Self::Steps, tick) | (_, tick @ 0) => Moment { tick, step: 0 },
            _ => Moment { tick: ticks - 1, step: Moment::END },
        }
    }

    /// Where a run must stop to be at this moment.
    pub fn stop(self, moment: Moment) -> Stop {
        match self {
            Self::Steps => Stop::after_steps(moment.tick),
            _ => Stop { episode: moment.tick, step: moment.step, ..Stop::NEVER },
        }
    }

    /// Where a run stands on this clock.
    pub fn moment(self, progress: &Progress) -> Moment {
        match self {
            Self::Steps => Moment { tick: progress.total_steps, step: 0 },
            _ => Moment { tick: progress.episode, step: progress.step },
        }
    }

    /// How many ticks a run has completed.
    pub fn ticks(self, progress: &Progress) -> u64 {
        if self == Self::Steps { progress.total_steps } else { progress.finished_episodes() }
    }
}

/// The cursor that all agents share. On the step clock, `tick` counts the steps taken and `step` is 0.
/// Otherwise `tick` is the episode, from 0, and `step` counts the steps taken in it; an agent whose
/// episode is shorter waits at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub tick: u64,
    pub step: u64,
}

impl Moment {
    /// As a `step`: the end of the episode, however long it is.
    pub const END: u64 = u64::MAX;

    /// The ticks that are complete or under way.
    pub fn ticks_begun(self) -> u64 {
        self.tick + u64::from(self.step > 0)
    }
}

/// Where to halt: at `step` of `episode`, or after `total_steps`, whichever comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub episode: u64,
    pub step: u64,
    pub total_steps: u64,
}

impl Stop {
    /// No stop at all.
    pub const NEVER: Self = Self { episode: u64::MAX, step: u64::MAX, total_steps: u64::MAX };

    /// Stops after this many steps in all.
    pub fn after_steps(total_steps: u64) -> Self {
        Self { total_steps, ..Self::NEVER }
    }

    /// This stop or the other, whichever comes sooner.
    pub fn or(self, other: Self) -> Self {
        let (episode, step) = (self.episode, self.step).min((other.episode, other.step));
        Self { episode, step, total_steps: self.total_steps.min(other.total_steps) }
    }

    /// This stop, or the end of the first `episodes` episodes if that comes sooner.
    pub fn or_after_episodes(self, episodes: u64) -> Self {
        self.or(Clock::Episodes.stop(Clock::Episodes.after(episodes)))
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The current episode, from 0.
    pub episode: u64,
    /// Steps taken in it.
    pub step: u64,
    /// It is over, and the next has not begun.
    pub ended: bool,
    pub total_steps: u64,
    /// The current episode's rewards so far.
    pub total_reward: f64,
    /// Where the agent is, and where its episode began. A planner is nowhere.
    pub state: Option<usize>,
    pub start: Option<usize>,
    /// The action that the episode began with.
    pub first_action: u16,
    /// Its coordinates, in a continuous world.
    pub place: [f64; 4],
    /// Episodes that the step limit cut off, and whether the current one is such.
    pub cut_offs: u64,
    pub was_cut_off: bool,
    /// The step at which the estimates blew up. The run goes no further.
    pub diverged_at: Option<u64>,
    /// These two are kept only for a watched run.
    pub falls: u64,
    pub has_seen_reward: bool,
}

impl Progress {
    /// The share of the way to `stop` that is surely done. An episode is at least as far on as its step limit says.
    pub fn share_of(&self, stop: Stop, max_episode_steps: u64) -> f64 {
        let part = |steps: u64| (steps as f64 / max_episode_steps as f64).min(1.0);
        let episodes = self.episode as f64 + if self.ended { 1.0 } else { part(self.step) };
        let by_episodes = episodes / (stop.episode as f64 + part(stop.step));
        by_episodes.max(self.total_steps as f64 / stop.total_steps as f64).min(1.0)
    }

    /// How many episodes are over.
    pub fn finished_episodes(&self) -> u64 {
        self.episode + u64::from(self.ended)
    }

    /// Moves on from an episode that has ended.
    pub(super) fn begin_episode(&mut self) {
        self.episode += 1;
        self.step = 0;
        self.ended = false;
        self.was_cut_off = false;
        self.total_reward = 0.0;
    }

    /// Whether the run must stop here.
    #[inline]
    pub fn has_reached(&self, stop: Stop) -> bool {
        let step = if self.ended { Moment::END } else { self.step };
        self.total_steps >= stop.total_steps
            || (self.episode, step) >= (stop.episode, stop.step)
            || self.diverged_at.is_some()
    }

    /// Whether `stop` lies behind, so that only an earlier checkpoint can get there.
    pub fn has_passed(&self, stop: Stop) -> bool {
        // At the same count of steps, a run that has begun a new episode is the later one.
        let begun_anew = self.total_steps == stop.total_steps && self.step == 0 && self.episode > 0;
        begun_anew
            || self.total_steps > stop.total_steps
            || (self.episode, self.step) > (stop.episode, stop.step)
    }

    /// How many steps of the current episode may be taken before `stop`.
    #[inline]
    pub(super) fn steps_until(&self, stop: Stop) -> u64 {
        let in_episode = if self.episode == stop.episode { stop.step - self.step } else { u64::MAX };
        in_episode.min(stop.total_steps - self.total_steps)
    }
}

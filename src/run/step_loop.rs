//! The agent-environment loop. No allocation, lock, clock or string belongs in here.

use rand::{Rng as _, SeedableRng};

use super::{Clock, Episode, ManualActions, Moment, Progress, Stop};
use crate::agent::{ActionDraw, Agent, Behaviour, Experience, Learner, Probe};
use crate::world::{MoveDetails, Response, Rng, State, World};

/// An agent, where it is, and the random streams that move it.
#[derive(Clone)]
pub(super) struct StepLoop<A, S> {
    pub agent: A,
    pub progress: Progress,
    /// By state and action. Empty unless the run is watched.
    pub visits: Vec<u32>,
    action_count: usize,

    state: S,
    world_rng: Rng,
    agent_rng: Rng,
    /// The bits for the next choice, drawn early because SARSA chooses early.
    random_bits: u64,
}

/// The terms on which a stretch of steps is taken.
pub(super) struct LoopConfig<'a> {
    pub gamma: f64,
    pub max_episode_steps: u64,
    pub value_limit: f64,
    pub stage: usize,
    pub clock: Clock,
    pub manual_actions: Option<&'a ManualActions>,
}

impl<L: Learner, B: Behaviour<L::State> + ?Sized> StepLoop<Agent<L, B>, L::State> {
    pub fn new(agent: Agent<L, B>, world: &impl World<State = L::State>, seed: u64) -> Self {
        // Separate streams, so that what the world draws does not shift what the agent draws.
        let mut seeder = Rng::seed_from_u64(seed);
        let [mut world_rng, mut agent_rng] = std::array::from_fn(|_| Rng::seed_from_u64(seeder.next_u64()));
        let (state, random_bits) = (world.start(&mut world_rng), agent_rng.next_u64());
        let progress = Progress {
            state: Some(state.id()),
            start: Some(state.id()),
            place: state.at().unwrap_or_default(),
            ..Progress::default()
        };
        Self {
            agent,
            progress,
            visits: Vec::new(),
            action_count: world.action_count(),

            state,
            world_rng,
            agent_rng,
            random_bits,
        }
    }

    #[inline(always)]
    fn begin_episode(&mut self, world: &impl World<State = L::State>) {
        self.progress.begin_episode();
        self.state = world.start(&mut self.world_rng);
        (self.progress.state, self.progress.start) = (Some(self.state.id()), Some(self.state.id()));
        self.progress.place = self.state.at().unwrap_or_default();
    }

    /// Walks on to `stop`. Only a `WATCHED` run heeds keys and counts visits.
    #[inline(never)]
    pub fn run_to<const WATCHED: bool, W: World<State = L::State>>(
        &mut self,
        stop: Stop,
        world: &W,
        config: &LoopConfig,
        probe: &mut impl Probe,
        on_episode: &mut impl FnMut(Episode),
    ) {
        while !self.progress.has_reached(stop) {
            if self.progress.ended {
                self.begin_episode(world);
            }
            let count = self.progress.steps_until(stop);
            if count > 0 {
                self.take_steps::<WATCHED, W>(world, config, count, probe);
            }
            if self.progress.ended {
                on_episode(Episode::so_far(&self.progress, config.stage));
            }
        }
    }

    /// Takes `count` steps, or fewer if the episode ends.
    #[inline(always)]
    fn take_steps<const WATCHED: bool, W: World<State = L::State>>(
        &mut self,
        world: &W,
        config: &LoopConfig,
        count: u64,
        probe: &mut impl Probe,
    ) {
        // Locals stay in registers, where fields of `self` would be stored on every step.
        let Progress { episode, step: first_step, total_steps, mut total_reward, .. } = self.progress;
        let (mut state, mut random_bits, mut step) = (self.state, self.random_bits, first_step);
        let (mut agent_rng, last_step) =
            (self.agent_rng.clone(), first_step.saturating_add(count).min(config.max_episode_steps));
        let forced_at = |step: u64| {
            let moment = match config.clock {
                Clock::Steps => Moment { tick: total_steps + (step - first_step), step: 0 },
                _ => Moment { tick: episode, step },
            };
            config.manual_actions.filter(|_| WATCHED)?.get(&moment).copied()
        };
        let draw = |random_bits, step, state| ActionDraw {
            random_bits,
            forced_action: forced_at(step).filter(|&forced_action| world.allows(state, forced_action)),
        };
        let mut action = self.agent.act(state, draw(random_bits, step, state), probe);
        if step == 0 {
            self.progress.first_action = action as u16;
        }
        let terminated = loop {
            let Response { reward, next_state, terminated, details } =
                world.step(state, action, &mut self.world_rng);
            step += 1;
            random_bits = agent_rng.next_u64();
            total_reward += reward;
            let experience =
                Experience { state, action, reward, next_state, terminated: false, truncated: false };
            let next_draw = draw(random_bits, step, next_state);
            state = next_state;
            // The last step has its own call, so that the others are compiled without its tests.
            if terminated || step == last_step {
                std::hint::cold_path();
                let truncated = step == config.max_episode_steps && !terminated;
                let experience = Experience { terminated, truncated, ..experience };
                self.learn::<WATCHED>(experience, details, config.gamma, next_draw, probe);
                break terminated;
            }
            self.learn::<WATCHED>(experience, details, config.gamma, next_draw, probe);
            if self.agent.has_diverged(config.value_limit) {
                break false;
            }
            action = self.agent.act(state, next_draw, probe);
        };
        self.state = state;
        self.random_bits = random_bits;
        self.agent_rng = agent_rng;
        let (progress, truncated) = (&mut self.progress, step == config.max_episode_steps && !terminated);
        (progress.step, progress.total_steps) = (step, total_steps + (step - first_step));
        progress.state = Some(state.id());
        progress.place = state.at().unwrap_or_default();
        progress.total_reward = total_reward;
        (progress.ended, progress.was_cut_off) = (terminated || truncated, truncated);
        progress.diverged_at = self.agent.has_diverged(config.value_limit).then_some(progress.total_steps);
        progress.cut_offs += u64::from(truncated);
    }

    #[inline(always)]
    fn learn<const WATCHED: bool>(
        &mut self,
        step: Experience<L::State>,
        details: MoveDetails,
        gamma: f64,
        next_draw: ActionDraw,
        probe: &mut impl Probe,
    ) {
        let Experience { state, action, reward, next_state, terminated, truncated } = step;
        let (state, next_state) = (state.id(), next_state.id());
        probe.record(|explanation| {
            explanation.begin_step();
            explanation.experience =
                Some(Experience { state, action, reward, next_state, terminated, truncated });
            (explanation.details, explanation.place) = (details, step.state.at().unwrap_or_default());
        });
        self.agent.learn(&step, gamma, next_draw, probe);
        if WATCHED {
            let visits = &mut self.visits[state * self.action_count + action];
            *visits = visits.saturating_add(1);
            self.progress.falls += u64::from(details.fell);
            self.progress.has_seen_reward |= reward != 0.0;
        }
    }
}

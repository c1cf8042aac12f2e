//! The agent-environment loop. No allocation, lock, clock or string belongs in here.

use rand::{Rng as _, SeedableRng};

use super::{Clock, Keys, Moment, Progress};
use crate::agent::{Agent, Draw, Experience, Explanation, Learner, Probe};
use crate::world::{Rng, State, World};

/// An agent, where it is, and the random streams that move it.
#[derive(Clone)]
pub(super) struct Walk<L: Learner> {
    pub agent: Agent<L>,
    pub progress: Progress,
    /// By state and action. Empty unless the run is watched.
    pub visits: Vec<u32>,
    state: L::State,
    world_rng: Rng,
    agent_rng: Rng,
    /// The bits for the next choice, drawn early because SARSA chooses early.
    luck: u64,
}

/// The terms on which a stretch of steps is taken.
pub(super) struct Terms<'a, W> {
    pub world: &'a W,
    pub gamma: f64,
    pub max_episode_steps: u64,
    pub clock: Clock,
    pub keys: Option<&'a Keys>,
}

impl<L: Learner> Walk<L> {
    pub fn new(agent: Agent<L>, world: &impl World<State = L::State>, seed: u64) -> Self {
        // Separate streams, so that what the world draws does not shift what the agent draws.
        let mut seeder = Rng::seed_from_u64(seed);
        let [mut world_rng, mut agent_rng] = std::array::from_fn(|_| Rng::seed_from_u64(seeder.next_u64()));
        let (state, luck) = (world.start(&mut world_rng), agent_rng.next_u64());
        let progress = Progress { state: Some(state.id()), start: Some(state.id()), ..Progress::default() };
        Self { agent, progress, visits: Vec::new(), state, world_rng, agent_rng, luck }
    }

    #[inline(always)]
    pub fn begin_episode(&mut self, world: &impl World<State = L::State>) {
        self.progress.begin_episode();
        self.state = world.start(&mut self.world_rng);
        (self.progress.state, self.progress.start) = (Some(self.state.id()), Some(self.state.id()));
    }

    /// Takes `count` steps, or fewer if the episode ends. Only a `WATCHED` run heeds keys and counts visits.
    #[inline(always)]
    pub fn take_steps<const WATCHED: bool, W: World<State = L::State>>(
        &mut self,
        terms: &Terms<W>,
        count: u64,
        probe: &mut impl Probe,
    ) {
        // Locals stay in registers, where fields of `self` would be stored on every step.
        let Progress { episode, step: first_step, total_steps, mut total_reward, .. } = self.progress;
        let (mut state, mut luck, mut step) = (self.state, self.luck, first_step);
        let (mut agent_rng, last_step) = (self.agent_rng.clone(), first_step.saturating_add(count));
        let key_at = |step: u64| {
            let moment = match terms.clock {
                Clock::Steps => Moment { tick: total_steps + (step - first_step), step: 0 },
                _ => Moment { tick: episode, step },
            };
            terms.keys.filter(|_| WATCHED)?.get(&moment).copied()
        };
        let draw = |luck, step, state| Draw {
            luck,
            key: key_at(step).filter(|&key| terms.world.allows(state, key)),
        };
        let (terminated, truncated) = loop {
            probe.record(Explanation::begin_step);
            let action = self.agent.act(state, draw(luck, step, state), probe);
            let response = terms.world.step(state, action, &mut self.world_rng);
            let (reward, next_state, terminated) =
                (response.reward, response.next_state, response.terminated);
            (step, luck, total_reward) = (step + 1, agent_rng.next_u64(), total_reward + reward);
            let truncated = step == terms.max_episode_steps && !terminated;
            let experience = Experience { state, action, reward, next_state, terminated, truncated };
            self.agent.learn(&experience, terms.gamma, draw(luck, step, next_state), probe);

            if WATCHED {
                let visits = &mut self.visits[state.id() * terms.world.action_count() + action];
                *visits = visits.saturating_add(1);
                self.progress.falls += u64::from(response.incident.fell);
                self.progress.has_seen_reward |= reward != 0.0;
            }
            probe.record(|explanation| {
                let (state, next_state) = (state.id(), next_state.id());
                explanation.experience =
                    Some(Experience { state, action, reward, next_state, terminated, truncated });
                explanation.incident = response.incident;
            });
            state = next_state;
            if terminated || truncated || step == last_step || self.agent.has_diverged() {
                break (terminated, truncated);
            }
        };
        (self.state, self.luck, self.agent_rng) = (state, luck, agent_rng);
        let progress = &mut self.progress;
        (progress.step, progress.total_steps) = (step, total_steps + (step - first_step));
        (progress.state, progress.total_reward) = (Some(state.id()), total_reward);
        (progress.ended, progress.was_cut_off) = (terminated || truncated, truncated);
        progress.diverged_at = self.agent.has_diverged().then_some(progress.total_steps);
        progress.cut_offs += u64::from(truncated);
    }
}

//! A run in which an agent learns from acting: episodes, stops, and the changes of its plan.

use std::sync::Arc;

use super::plan::CurrentStage;
use super::step_loop::{LoopConfig, StepLoop};
use super::{Episode, Plan, Progress, Run, Stop};
use crate::agent::Internals;
use crate::agent::{Agent, Behaviour, Estimates, Explanation, Learner, NoProbe, Probe};
use crate::param::Tunable;
use crate::solver::{Aim, Problem};

use crate::world::{Environment, FiniteMdp, Point, State, WithCoordinates, World};

/// The two ways in which an agent sees a world: a table by state numbers, and features by points.
pub trait Observation: State {
    /// A state of the exact model.
    fn of(mdp: &FiniteMdp, state: usize) -> Self;
    fn world(world: &Environment) -> impl World<State = Self>;
    fn faster_world(world: &Environment) -> Option<impl World<State = Self>>;
    fn at_points(estimates: &dyn Estimates<Self>) -> Option<&dyn Estimates<Point>>;
}

impl Observation for usize {
    fn of(_: &FiniteMdp, state: usize) -> Self {
        state
    }

    fn world(world: &Environment) -> impl World<State = Self> {
        &**world.finite().expect("a table needs a world whose states can be listed")
    }

    fn faster_world(world: &Environment) -> Option<impl World<State = Self>> {
        world.finite()?.deterministic_world()
    }

    fn at_points(_: &dyn Estimates) -> Option<&dyn Estimates<Point>> {
        None
    }
}

impl Observation for Point {
    #[inline(always)]
    fn of(mdp: &FiniteMdp, state: usize) -> Self {
        mdp.point(state)
    }

    fn world(world: &Environment) -> impl World<State = Self> {
        match world {
            Environment::Finite(mdp) => WithCoordinates::Finite(mdp),
            Environment::Continuous(physics) => WithCoordinates::Continuous(*physics),
            Environment::Backgammon => panic!("backgammon has a run of its own"),
        }
    }

    fn faster_world(_: &Environment) -> Option<impl World<State = Self>> {
        None::<WithCoordinates>
    }

    fn at_points(estimates: &dyn Estimates<Self>) -> Option<&dyn Estimates<Point>> {
        Some(estimates)
    }
}

/// A run in which an agent acts in a world and learns.
pub struct Training<L: Learner, B: ?Sized> {
    stage: CurrentStage,
    step_loop: StepLoop<Agent<L, B>, L::State>,
}

impl<L: Learner<State: Observation>, B: Behaviour<L::State> + ?Sized> Clone for Training<L, B> {
    fn clone(&self) -> Self {
        Self { stage: self.stage.clone(), step_loop: self.step_loop.clone() }
    }
}

impl<L: Learner<State: Observation>, B: Behaviour<L::State> + ?Sized> Training<L, B> {
    /// Starts before the first step.
    pub fn new(agent: Agent<L, B>, plan: Arc<Plan>, seed: u64) -> Self {
        let stage = CurrentStage::first(plan);
        let world = &stage.problem.world;
        let mut step_loop = StepLoop::new(agent, &L::State::world(world), seed);
        if stage.plan.manual_actions.is_some() {
            step_loop.visits = vec![0; world.size().pairs()];
        }
        Self { stage, step_loop }
    }

    fn model_state(&self, state: usize) -> L::State {
        L::State::of(
            self.stage.problem.model().expect("estimates by state are only lent where there is a model"),
            state,
        )
    }

    fn drive<const WATCHED: bool>(
        &mut self,
        stop: Stop,
        budget: u64,
        probe: &mut impl Probe,
        mut on_episode: impl FnMut(Episode),
    ) -> bool {
        let Self { stage, step_loop } = self;
        let effort = |step_loop: &StepLoop<Agent<L, B>, L::State>| {
            step_loop.progress.total_steps + step_loop.agent.planning_effort()
        };
        let spent = effort(step_loop).saturating_add(budget);
        while !step_loop.progress.has_reached(stop) && effort(step_loop) < spent {
            if let Some(entered) = stage.catch_up(&step_loop.progress) {
                entered.settings.write(step_loop.agent.settings());
                entered.leader_settings.write(step_loop.agent.leader_settings());
            }
            // Until the stage ends, nothing but the walk itself needs looking at.
            let (plan, task) = (&*stage.plan, &*stage.problem);
            let affordable = if L::PLANS { 1 } else { spent - effort(step_loop) };
            let halt = stop
                .or(stage.end())
                .or(Stop::after_steps(step_loop.progress.total_steps.saturating_add(affordable)));
            let config = LoopConfig {
                gamma: task.gamma,
                max_episode_steps: plan.max_episode_steps,
                value_limit: stage.value_limit,
                stage: stage.index,
                clock: plan.clock,
                manual_actions: plan.manual_actions.as_deref(),
            };
            match L::State::faster_world(&task.world) {
                Some(world) if !WATCHED && !L::PLANS => {
                    step_loop.run_to::<WATCHED, _>(halt, &world, &config, probe, &mut on_episode)
                }
                _ => step_loop.run_to::<WATCHED, _>(
                    halt,
                    &L::State::world(&task.world),
                    &config,
                    probe,
                    &mut on_episode,
                ),
            }
        }
        step_loop.progress.has_reached(stop)
    }
}

impl<L: Learner<State: Observation>, B: Behaviour<L::State> + ?Sized> Run for Training<L, B> {
    fn advance(&mut self, stop: Stop, budget: u64, episodes: &mut Vec<Episode>) -> bool {
        let on_episode = |episode| episodes.push(episode);
        if self.plan().manual_actions.is_some() {
            self.drive::<true>(stop, budget, &mut NoProbe, on_episode)
        } else {
            self.drive::<false>(stop, budget, &mut NoProbe, on_episode)
        }
    }

    fn explain_step(&mut self, stop: Stop, explanation: &mut Explanation) -> bool {
        assert!(self.plan().manual_actions.is_some(), "only a watched run is explained");
        let before = self.step_loop.progress.total_steps;
        self.drive::<true>(stop, 1, explanation, |_| {});
        self.step_loop.progress.total_steps > before
    }

    fn progress(&self) -> &Progress {
        &self.step_loop.progress
    }

    fn estimates(&self) -> Option<&dyn Estimates> {
        self.problem().exact.as_ref().map(|_| self as &dyn Estimates)
    }

    fn estimates_at_points(&self) -> Option<&dyn Estimates<Point>> {
        L::State::at_points(&self.step_loop.agent)
    }

    fn problem(&self) -> &Arc<Problem> {
        &self.stage.problem
    }

    fn plan(&self) -> &Plan {
        &self.stage.plan
    }

    fn effort(&self) -> u64 {
        self.step_loop.progress.total_steps + self.step_loop.agent.planning_effort()
    }

    fn adopt(&mut self, plan: Arc<Plan>) {
        self.stage.adopt(plan);
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.stage.bytes()
            + self.step_loop.agent.bytes()
            + size_of_val(&self.step_loop.visits[..])
    }

    fn visits(&self, state: usize) -> Option<&[u32]> {
        let actions = self.problem().world.action_count();
        self.step_loop.visits.get(state * actions..(state + 1) * actions)
    }
}

/// The agent's estimates, by the numbers of the exact model's states.
impl<L: Learner<State: Observation>, B: Behaviour<L::State> + ?Sized> Estimates for Training<L, B> {
    fn action_values(&self, state: usize, row: &mut [f64]) {
        self.step_loop.agent.action_values(self.model_state(state), row);
    }

    fn state_value(&self, state: usize) -> f64 {
        self.step_loop.agent.state_value(self.model_state(state))
    }

    fn behaviour_policy(&self, state: usize, row: &mut [f64]) {
        self.step_loop.agent.behaviour_policy(self.model_state(state), row);
    }

    fn greedy_policy(&self, state: usize, row: &mut [f64]) {
        self.step_loop.agent.greedy_policy(self.model_state(state), row);
    }

    fn indices(&self, state: usize) -> Option<(&'static str, Vec<f64>)> {
        self.step_loop.agent.indices(self.model_state(state))
    }

    fn aim(&self) -> Aim {
        self.step_loop.agent.aim()
    }

    fn eventual_behaviour(&self) -> Aim {
        self.step_loop.agent.eventual_behaviour()
    }

    fn internals(&self) -> Internals<'_> {
        self.step_loop.agent.internals()
    }
}

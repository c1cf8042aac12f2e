//! A run in which an agent learns from acting: episodes, stops, and the changes of its plan.

use std::sync::Arc;

use super::plan::CurrentStage;
use super::seen::Seen;
use super::walk::{Terms, Walk};
use super::{Episode, Plan, Progress, Run, Stop};
use crate::agent::model::Model;
use crate::agent::{Agent, Behaviour, Beliefs, Explanation, Learner, NoProbe, Probe};
use crate::param::Tunable;
use crate::solver::{Aim, Task};
use crate::value::Function;
use crate::world::Point;

/// A run in which an agent acts in a world and learns.
pub struct Training<L: Learner, B: ?Sized> {
    stage: CurrentStage,
    walk: Walk<Agent<L, B>, L::State>,
}

impl<L: Learner<State: Seen>, B: Behaviour<L::State> + ?Sized> Clone for Training<L, B> {
    fn clone(&self) -> Self {
        Self { stage: self.stage.clone(), walk: self.walk.clone() }
    }
}

impl<L: Learner<State: Seen>, B: Behaviour<L::State> + ?Sized> Training<L, B> {
    /// Starts before the first step.
    pub fn new(agent: Agent<L, B>, plan: Arc<Plan>, seed: u64) -> Self {
        let stage = CurrentStage::first(plan);
        let mdp = &*stage.task.mdp;
        let mut walk = Walk::new(agent, &L::State::world(mdp), seed);
        if stage.plan.keys.is_some() {
            walk.visits = vec![0; mdp.state_count() * mdp.action_count()];
        }
        Self { stage, walk }
    }

    fn drive<const WATCHED: bool>(
        &mut self,
        stop: Stop,
        budget: u64,
        probe: &mut impl Probe,
        mut on_episode: impl FnMut(Episode),
    ) -> bool {
        let Self { stage, walk } = self;
        let effort =
            |walk: &Walk<Agent<L, B>, L::State>| walk.progress.total_steps + walk.agent.planning_effort();
        let spent = effort(walk).saturating_add(budget);
        while !walk.progress.has_reached(stop) && effort(walk) < spent {
            if let Some(entered) = stage.catch_up(&walk.progress) {
                entered.settings.write(walk.agent.settings());
                entered.leader_settings.write(walk.agent.leader_settings());
            }
            // Until the stage ends, nothing but the walk itself needs looking at.
            let (plan, task) = (&*stage.plan, &*stage.task);
            let affordable = if L::PLANS { 1 } else { spent - effort(walk) };
            let halt = stop
                .or(stage.end())
                .or(Stop::after_steps(walk.progress.total_steps.saturating_add(affordable)));
            let terms = Terms {
                gamma: task.gamma,
                max_episode_steps: plan.max_episode_steps,
                value_limit: stage.value_limit,
                stage: stage.index,
                clock: plan.clock,
                keys: plan.keys.as_deref(),
            };
            match L::State::faster_world(&task.mdp) {
                Some(world) if !WATCHED && !L::PLANS => {
                    walk.walk_to::<WATCHED, _>(halt, &world, &terms, probe, &mut on_episode)
                }
                _ => walk.walk_to::<WATCHED, _>(
                    halt,
                    &L::State::world(&task.mdp),
                    &terms,
                    probe,
                    &mut on_episode,
                ),
            }
        }
        walk.progress.has_reached(stop)
    }
}

impl<L: Learner<State: Seen>, B: Behaviour<L::State> + ?Sized> Run for Training<L, B> {
    fn advance(&mut self, stop: Stop, budget: u64, episodes: &mut Vec<Episode>) -> bool {
        let on_episode = |episode| episodes.push(episode);
        if self.plan().keys.is_some() {
            self.drive::<true>(stop, budget, &mut NoProbe, on_episode)
        } else {
            self.drive::<false>(stop, budget, &mut NoProbe, on_episode)
        }
    }

    fn explain_step(&mut self, stop: Stop, explanation: &mut Explanation) -> bool {
        assert!(self.plan().keys.is_some(), "only a watched run is explained");
        let before = self.walk.progress.total_steps;
        self.drive::<true>(stop, 1, explanation, |_| {});
        self.walk.progress.total_steps > before
    }

    fn progress(&self) -> &Progress {
        &self.walk.progress
    }

    fn beliefs(&self) -> &dyn Beliefs {
        self
    }

    fn beliefs_in_places(&self) -> Option<&dyn Beliefs<Point>> {
        L::State::in_places(&self.walk.agent)
    }

    fn task(&self) -> &Arc<Task> {
        &self.stage.task
    }

    fn plan(&self) -> &Plan {
        &self.stage.plan
    }

    fn effort(&self) -> u64 {
        self.walk.progress.total_steps + self.walk.agent.planning_effort()
    }

    fn adopt(&mut self, plan: Arc<Plan>) {
        self.stage.adopt(plan);
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.stage.bytes() + self.walk.agent.bytes() + size_of_val(&self.walk.visits[..])
    }

    fn visits(&self, state: usize) -> Option<&[u32]> {
        let actions = self.task().mdp.action_count();
        self.walk.visits.get(state * actions..(state + 1) * actions)
    }
}

/// The agent's beliefs, by the numbers of the finite states.
impl<L: Learner<State: Seen>, B: Behaviour<L::State> + ?Sized> Beliefs for Training<L, B> {
    fn action_values(&self, state: usize, row: &mut [f64]) {
        self.walk.agent.action_values(L::State::of(&self.task().mdp, state), row);
    }

    fn state_value(&self, state: usize) -> f64 {
        self.walk.agent.state_value(L::State::of(&self.task().mdp, state))
    }

    fn behaviour_policy(&self, state: usize, row: &mut [f64]) {
        self.walk.agent.behaviour_policy(L::State::of(&self.task().mdp, state), row);
    }

    fn greedy_policy(&self, state: usize, row: &mut [f64]) {
        self.walk.agent.greedy_policy(L::State::of(&self.task().mdp, state), row);
    }

    fn indices(&self, state: usize) -> Option<(&'static str, Vec<f64>)> {
        self.walk.agent.indices(L::State::of(&self.task().mdp, state))
    }

    fn aim(&self) -> Aim {
        self.walk.agent.aim()
    }

    fn eventual_behaviour(&self) -> Aim {
        self.walk.agent.eventual_behaviour()
    }

    fn model(&self) -> Option<&Model> {
        self.walk.agent.model()
    }

    fn function(&self) -> Option<&Function> {
        self.walk.agent.function()
    }

    fn loss(&self) -> f64 {
        self.walk.agent.loss()
    }
}

//! A preset that has been checked, and whose worlds are built: a factory of runs.

use std::sync::Arc;

use super::catalogue::{AnyAgent, Workshop};
use super::{AgentSpec, ExploreSpec, LearnerSpec, MAX_AGENTS, Preset};
use crate::agent::gittins;
use crate::param::Tunable;
use crate::run::{Keys, Plan, Run, SelfPlay, Settings, Stage};
use crate::solver::{Task, compile_refined};
use crate::words::{Invalid, count, require};
use crate::world::{FiniteMdp, WorldSpec};

const MAX_CHANGES: usize = 1000;
/// The longest episode for a learner that holds all its steps: about 500 MB.
const MAX_HELD_STEPS: f64 = 1e7;
/// The most state-action pairs in all the worlds that a preset's changes pass through.
const MAX_PAIRS_IN_ALL_WORLDS: usize = 64_000_000;

/// A preset that has been checked and compiled, and from which runs are made.
pub struct Experiment {
    preset: Arc<Preset>,
    /// Each world and discount that the run passes through.
    tasks: Vec<(WorldSpec, Arc<Task>)>,
    /// These two are by agent.
    plans: Vec<Arc<Plan>>,
    workshops: Vec<Workshop>,
}

impl Experiment {
    /// Checks and compiles a preset.
    pub fn new(preset: Preset) -> Result<Self, Invalid> {
        Self::reusing(Arc::new(preset), None)
    }

    /// Takes over any world that `previous` has already built, along with its exact answers.
    pub fn reusing(mut preset: Arc<Preset>, previous: Option<&Self>) -> Result<Self, Invalid> {
        Arc::make_mut(&mut preset).fill_in();
        check(&preset)?;
        let mut now = Preset::clone(&preset);
        let mut this =
            Self { preset: preset.clone(), tasks: Vec::new(), plans: Vec::new(), workshops: Vec::new() };
        let mut stages = vec![Vec::<Stage>::new(); preset.agents.len()];
        let mut begin_stage = |this: &mut Self, now: &mut Preset, after| {
            let task = this.task_for(now, previous)?;
            let settings: Vec<Settings> =
                now.agents.iter_mut().map(|agent| Settings::read(agent.settings())).collect();
            for (agent, stages) in stages.iter_mut().enumerate() {
                let leader_settings =
                    this.leader(agent).map(|leader| settings[leader].clone()).unwrap_or_default();
                stages.retain(|stage| stage.after != after);
                stages.push(Stage {
                    after,
                    task: task.clone(),
                    settings: settings[agent].clone(),
                    leader_settings,
                });
            }
            Ok(())
        };
        begin_stage(&mut this, &mut now, 0)?;
        for change in &preset.changes {
            let applied = now.apply(change).and_then(|()| begin_stage(&mut this, &mut now, change.after));
            applied.map_err(|error| error.at(format!("changes: after {}", change.after)))?;
        }

        let (task, max_episode_steps) = (this.task().clone(), preset.max_episode_steps.0 as u64);
        for (agent, stages) in preset.agents.iter().zip(stages) {
            let is_too_patient = stages.iter().any(|stage| stage.task.gamma > gittins::MAX_GAMMA);
            require!(
                !(agent.explore == Some(ExploreSpec::Gittins) && is_too_patient),
                "agent `{}`: Gittins indices need a γ of at most {}",
                agent.label,
                gittins::MAX_GAMMA
            );
            let workshop = Workshop::new(agent, &task);
            this.workshops.push(workshop.map_err(|error| error.at(format!("agent `{}`", agent.label)))?);
            this.plans.push(Arc::new(Plan { clock: preset.clock(), max_episode_steps, stages, keys: None }));
        }
        let last = task.mdp.action_count() - 1;
        for action in preset.moves.iter().flat_map(|moves| &moves.actions) {
            require!(*action <= last, "moves: there is no action {action}; actions run from 0 to {last}");
        }
        Ok(this)
    }

    fn task_for(&mut self, now: &Preset, previous: Option<&Self>) -> Result<Arc<Task>, Invalid> {
        let world = now.world.drawn_for(now.watch_seed.0 as u64).unwrap_or_else(|| now.world.clone());
        let built = self.tasks.iter().chain(previous.iter().flat_map(|previous| &previous.tasks));
        let same_world: Vec<&Arc<Task>> =
            built.filter(|(known, _)| *known == world).map(|(_, task)| task).collect();
        let task = match (same_world.iter().find(|task| task.gamma == now.gamma.0), same_world.first()) {
            (Some(&task), _) => task.clone(),
            (_, Some(task)) => Arc::new(Task::new(task.mdp.clone(), now.gamma.0)),
            _ => {
                Arc::new(Task::new(compile_refined(&world).map_err(|error| error.at("world"))?, now.gamma.0))
            }
        };
        require!(
            self.tasks.first().is_none_or(|(_, first)| first.mdp.has_shape_of(&task.mdp)),
            "a map that changes in mid-run must keep its size, and keep its lever if it has one"
        );
        if self.tasks.iter().all(|(_, known)| !Arc::ptr_eq(known, &task)) {
            let pairs = (self.tasks.len() + 1) * task.mdp.state_count() * task.mdp.action_count();
            require!(
                pairs <= MAX_PAIRS_IN_ALL_WORLDS,
                "the changed worlds have more than {} state-action pairs in all, which is the limit",
                count(MAX_PAIRS_IN_ALL_WORLDS)
            );
            self.tasks.push((world, task.clone()));
        }
        Ok(task)
    }

    /// What it was made from.
    pub fn preset(&self) -> &Arc<Preset> {
        &self.preset
    }

    /// The world and the discount at the start. Where each seed draws its own, the watched seed's.
    pub fn task(&self) -> &Arc<Task> {
        &self.tasks[0].1
    }

    /// The world and the discount once this many ticks are complete.
    pub fn task_after(&self, ticks: u64) -> &Arc<Task> {
        &self.plans[0].stages[self.plans[0].stage_after(ticks)].task
    }

    /// The position of the agent with this label.
    pub fn find_agent(&self, label: &str) -> Result<usize, Invalid> {
        find(&self.preset.agents, label)
    }

    fn leader(&self, agent: usize) -> Option<usize> {
        self.find_agent(self.preset.agents[agent].leader()?).ok()
    }

    /// A fresh run, as the ensemble and the commands use it.
    pub fn run(&self, agent: usize, seed: u64) -> Box<dyn Run> {
        self.start(agent, seed, self.plan(agent, seed))
    }

    /// The same run, ready to be explained. If the seed is the watched one, the user's moves are in it.
    pub fn watched_run(&self, agent: usize, seed: u64) -> Box<dyn Run> {
        self.start(agent, seed, self.watched_plan(agent, seed))
    }

    /// The plan of a run, with any driven moves if this is the watched seed.
    pub fn watched_plan(&self, agent: usize, seed: u64) -> Arc<Plan> {
        let keys = if seed == self.preset.watch_seed.0 as u64 { self.preset.keys() } else { Keys::new() };
        Arc::new(Plan { keys: Some(Arc::new(keys)), ..Plan::clone(&self.plan(agent, seed)) })
    }

    /// The world that one seed meets, if each seed draws its own.
    pub fn drawn_for(&self, seed: u64) -> Option<Arc<FiniteMdp>> {
        self.preset.world.drawn_for(seed)?.compile().ok().map(Arc::new)
    }

    /// The worlds and the settings that one run passes through.
    pub fn plan(&self, agent: usize, seed: u64) -> Arc<Plan> {
        let mut plan = self.plans[agent].clone();
        if let Some(mdp) = self.drawn_for(seed) {
            Arc::make_mut(&mut plan)
                .stages
                .iter_mut()
                .for_each(|stage| stage.task = Arc::new(Task::new(mdp.clone(), stage.task.gamma)));
        }
        plan
    }

    fn start(&self, agent: usize, seed: u64, plan: Arc<Plan>) -> Box<dyn Run> {
        let task = plan.stages[0].task.clone();
        if let LearnerSpec::TdGammon(settings) = &self.preset.agents[agent].learner {
            return Box::new(SelfPlay::new(settings, plan, seed));
        }
        if let Some(run) = self.workshops[agent].approximating(&self.preset.agents[agent], &plan, seed) {
            return run;
        }
        let run = match self.agent(agent, &task) {
            Some(agent) => Some(agent.into_run(plan, seed)),
            None => self.workshop(agent, &task).sweeping(
                &self.preset.agents[agent],
                &self.preset.world,
                plan,
                seed,
            ),
        };
        run.expect("every learner that fits its world either acts or sweeps")
    }

    fn agent(&self, index: usize, task: &Arc<Task>) -> Option<Box<dyn AnyAgent>> {
        self.workshop(index, task).agent(&self.preset.agents[index], || self.agent(self.leader(index)?, task))
    }

    fn workshop(&self, agent: usize, task: &Arc<Task>) -> Workshop {
        let own =
            (!Arc::ptr_eq(task, self.task())).then(|| Workshop::new(&self.preset.agents[agent], task).ok());
        own.flatten().unwrap_or_else(|| self.workshops[agent].clone())
    }
}

fn find(agents: &[AgentSpec], label: &str) -> Result<usize, Invalid> {
    let labels = || agents.iter().map(|agent| &agent.label);
    labels().position(|known| known == label).ok_or_else(|| Invalid::unknown("agent", label, labels()))
}

/// The checks that need no world.
fn check(preset: &Preset) -> Result<(), Invalid> {
    let lengths = [preset.episodes.is_some(), preset.steps.is_some(), preset.sweeps.is_some()];
    require!(
        lengths.iter().filter(|&&given| given).count() == 1,
        "give only one of `episodes`, `steps` and `sweeps`"
    );
    require!(
        (1..=MAX_AGENTS).contains(&preset.agents.len()),
        "agents: a preset needs from 1 to {MAX_AGENTS}"
    );
    let is_discounted =
        preset.gamma.0 != 1.0 || preset.changes.iter().any(|change| change.set.contains_key("gamma"));
    require!(
        !(preset.world.is_game() && is_discounted),
        "gamma: backgammon is not discounted, so γ must be 1"
    );
    require!(preset.changes.len() <= MAX_CHANGES, "changes: the limit is {}", count(MAX_CHANGES));
    require!(
        preset.changes.iter().all(|change| change.after > 0),
        "changes: `after` must be at least 1; what holds from the start belongs in the preset itself"
    );
    if let Some(sweep) = &preset.sweep {
        require!((1..=2).contains(&sweep.vary.len()), "sweep: a preset's sweep varies one or two parameters");
        sweep.check(preset, 1).map_err(|error| error.at("sweep"))?;
    }
    for (index, agent @ AgentSpec { label, learner, .. }) in preset.agents.iter().enumerate() {
        require!(label != "world", "agents: the label `world` is kept for the world's parameters");
        require!(
            find(&preset.agents, label)? == index,
            "agents: two have the label `{label}`; give each its own"
        );
        agent.check_fit(&preset.world).map_err(|error| error.at(format!("agent `{label}`")))?;
        require!(
            !learner.waits_for_the_end() || preset.max_episode_steps.0 <= MAX_HELD_STEPS,
            "agent `{label}`: it holds a whole episode, so `max_episode_steps` may be at most {}",
            count(MAX_HELD_STEPS as u64)
        );
        if let Some(leader) = agent.leader() {
            let found = find(&preset.agents, leader)
                .map_err(|error| error.at(format!("agent `{label}`: explore")))?;
            require!(
                preset.agents[found].can_lead(),
                "agent `{label}`: `{leader}` cannot be followed: a leader chooses its own moves, and keeps a table"
            );
        }
    }
    Ok(())
}

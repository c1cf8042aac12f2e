//! A preset that has been checked, and whose worlds are built: a factory of runs.

use std::sync::{Arc, OnceLock};

use super::catalogue::{AgentBuilder, Built, RunParts};
use super::memory::Budget;
use super::stages::Worlds;
use super::{ExploreSpec, Preset, Rules};
use crate::agent::exploration::gittins;
use crate::error::{Invalid, require};
use crate::param::Tunable;
use crate::run::{
    ManualActions, Moment, Plan, Run, Settings, Stage, StageProblem, evaluates_an_unbounded_policy,
};
use crate::solver::{Problem, Task};
use crate::world::{FiniteMdp, World, WorldSpec};

/// A preset that has been checked and compiled, and from which runs are made.
pub struct Experiment {
    preset: Arc<Preset>,
    /// The worlds and discounts that are kept compiled. The run starts in the first.
    tasks: Vec<(WorldSpec, Arc<Problem>)>,
    /// By stage.
    gammas: Vec<f64>,
    /// These two are by agent.
    plans: Vec<Arc<Plan>>,
    builders: Vec<AgentBuilder>,
    budget: Budget,
    uncovered_target: Option<Invalid>,
    rules: OnceLock<Rules>,
}

impl Experiment {
    /// Checks and compiles a preset.
    pub fn new(preset: Preset) -> Result<Self, Invalid> {
        Self::reusing(Arc::new(preset), None)
    }

    /// Takes over any world that `previous` has already built, along with its exact answers.
    pub fn reusing(mut preset: Arc<Preset>, previous: Option<&Self>) -> Result<Self, Invalid> {
        Arc::make_mut(&mut preset).fill_in();
        preset.check()?;
        Worlds::foresee(&preset)?;
        let (mut worlds, mut budget) = (Worlds::default(), Budget::new());
        let spare = previous.map_or(&[][..], |previous| &previous.tasks);
        let (mut stages, mut gammas) = (vec![Vec::<Stage>::new(); preset.agents.len()], Vec::new());
        let mut begin_stage = |now: &mut Preset, begins| {
            let task = worlds.task_for(&preset, (now, begins), spare, &mut budget)?;
            let settings: Vec<Settings> =
                now.agents.iter_mut().map(|agent| Settings::read(agent.settings())).collect();
            for (agent, stages) in stages.iter_mut().enumerate() {
                let leader_settings =
                    leader(&preset, agent).map(|leader| settings[leader].clone()).unwrap_or_default();
                stages.pop_if(|stage| stage.begins == begins);
                stages.push(Stage {
                    begins,
                    problem: task.clone(),
                    settings: settings[agent].clone(),
                    leader_settings,
                });
            }
            gammas.resize(stages[0].len() - 1, 0.0);
            gammas.push(now.gamma.0);
            Ok(())
        };
        let mut now = Preset::clone(&preset);
        begin_stage(&mut now, Moment::default())?;
        for change in &preset.changes {
            let applied =
                now.apply(change).and_then(|()| begin_stage(&mut now, change.moment(preset.clock())));
            applied.map_err(|error| error.at(format!("changes: after {}", change.after)))?;
        }

        let (problem, max_episode_steps) = (worlds.kept[0].1.clone(), preset.max_episode_steps.0 as u64);
        let (mut plans, mut builders, mut uncovered_target) = (Vec::new(), Vec::new(), None);
        for (agent, stages) in preset.agents.iter().zip(stages) {
            let in_agent = |error: Invalid| error.at(format!("agent `{}`", agent.label));
            require!(
                agent.explore != Some(ExploreSpec::Gittins)
                    || gammas.iter().all(|&gamma| gamma <= gittins::MAX_GAMMA),
                "agent `{}`: Gittins indices need a γ of at most {}",
                agent.label,
                gittins::MAX_GAMMA
            );
            let builder = AgentBuilder::new(agent, &problem).map_err(in_agent)?;
            budget
                .add_agent(&preset, agent, problem.size(), builder.features.as_deref())
                .map_err(in_agent)?;
            uncovered_target = uncovered_target.or(builder.check_coverage().map_err(in_agent).err());
            builders.push(builder);
            let largest_initial_value = agent.largest_initial_value();
            plans.push(Arc::new(Plan {
                clock: preset.clock(),
                max_episode_steps,
                largest_initial_value,
                stages,
                manual_actions: None,
            }));
        }
        let last = problem.world.action_count().saturating_sub(1);
        for action in preset.moves.iter().flat_map(|moves| &moves.actions) {
            require!(*action <= last, "moves: there is no action {action}; actions run from 0 to {last}");
        }
        for (index, row) in preset.log.iter().flat_map(|rows| rows.iter()).enumerate() {
            let (states, state) = (problem.world.state_count(), row.state as usize);
            require!(
                state.max(row.next as usize) < states
                    && problem.world.finite().is_some_and(|mdp| mdp.allows(state, row.action as usize)),
                "log: row {} has a state or an action that this world lacks",
                index + 1
            );
        }
        Ok(Self {
            preset,
            tasks: worlds.kept,
            gammas,
            plans,
            builders,
            budget,
            uncovered_target,
            rules: OnceLock::new(),
        })
    }

    /// What game its world is, in words.
    pub fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| {
            self.problem().finite().map(|task| Rules::of(&self.preset, task)).unwrap_or_default()
        })
    }

    /// The complaint about an off-policy learner whose behaviour never takes some of its target's actions.
    pub fn uncovered_target(&self) -> Option<&Invalid> {
        self.uncovered_target.as_ref()
    }

    /// How many runs an ensemble may have under way, within the memory budget.
    pub fn runs_at_once(&self) -> usize {
        self.budget.runs_at_once()
    }

    /// The discount as the run ends.
    pub fn final_gamma(&self) -> f64 {
        self.gammas[self.plans[0].stage_at(self.preset.end())]
    }

    /// What it was made from.
    pub fn preset(&self) -> &Arc<Preset> {
        &self.preset
    }

    /// The world and the discount at the start. Where each seed draws its own, the watched seed's.
    pub fn problem(&self) -> &Arc<Problem> {
        &self.tasks[0].1
    }

    /// That world's exact model, with the discount.
    ///
    /// # Panics
    /// If it has none, as the cart-pole, the acrobot and backgammon do not. [`Problem::task`] says so instead.
    pub fn task(&self) -> &Arc<Task> {
        self.problem().exact.as_ref().expect("this world has no exact model")
    }

    /// The world and the discount that are in force at a moment.
    pub fn problem_at(&self, moment: Moment) -> Arc<Problem> {
        self.plans[0].stages[self.plans[0].stage_at(moment)].problem.get()
    }

    /// The position of the agent with this label.
    pub fn find_agent(&self, label: &str) -> Result<usize, Invalid> {
        self.preset.find_agent(label)
    }

    /// Whether an agent evaluates a given policy whose value is unbounded.
    pub fn has_unbounded_policy(&self, agent: usize) -> bool {
        let spec = &self.preset.agents[agent];
        let may_have =
            self.problem().gamma == 1.0 && spec.explore.as_ref().is_some_and(ExploreSpec::is_fixed);
        may_have && evaluates_an_unbounded_policy(&*self.run(agent, self.preset.watch_seed.0 as u64))
    }

    /// Whether an agent's runs differ from seed to seed.
    pub fn varies_with_seed(&self, agent: usize) -> bool {
        self.preset.agents[agent].draws_at_random() || self.preset.world.drawn_for(0).is_some()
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
        let keys = if seed == self.preset.watch_seed.0 as u64 {
            self.preset.manual_actions()
        } else {
            ManualActions::new()
        };
        Arc::new(Plan { manual_actions: Some(Arc::new(keys)), ..Plan::clone(&self.plan(agent, seed)) })
    }

    /// The world that one seed meets, if each seed draws its own.
    pub fn drawn_for(&self, seed: u64) -> Option<Arc<FiniteMdp>> {
        self.preset.world.drawn_for(seed)?.compile().ok().map(Arc::new)
    }

    /// The worlds and the settings that one run passes through.
    pub fn plan(&self, agent: usize, seed: u64) -> Arc<Plan> {
        let mut plan = self.plans[agent].clone();
        if let Some(mdp) = self.drawn_for(seed) {
            for (stage, &gamma) in Arc::make_mut(&mut plan).stages.iter_mut().zip(&self.gammas) {
                stage.problem = StageProblem::Compiled(Arc::new(Problem::new(
                    &self.preset.world,
                    Some(mdp.clone()),
                    gamma,
                )));
            }
        }
        plan
    }

    fn start(&self, agent: usize, seed: u64, plan: Arc<Plan>) -> Box<dyn Run> {
        match self.build(agent, seed, &plan) {
            Built::Agent(agent) => agent.into_run(plan, seed),
            Built::Run(run) => run,
        }
    }

    fn build(&self, agent: usize, seed: u64, plan: &Arc<Plan>) -> Built {
        let leader = match leader(&self.preset, agent).map(|leader| self.build(leader, seed, plan)) {
            Some(Built::Agent(leader)) => Some(leader),
            _ => None,
        };
        let (builder, preset) = (self.builder(agent, &plan.stages[0].problem.get()), self.preset.clone());
        self.preset.agents[agent].learner.build(RunParts {
            builder,
            preset,
            agent,
            plan: plan.clone(),
            seed,
            leader: leader.into(),
        })
    }

    fn builder(&self, agent: usize, problem: &Arc<Problem>) -> AgentBuilder {
        let own = (!Arc::ptr_eq(problem, self.problem()))
            .then(|| AgentBuilder::new(&self.preset.agents[agent], problem).ok());
        own.flatten().unwrap_or_else(|| self.builders[agent].clone())
    }
}

fn leader(preset: &Preset, agent: usize) -> Option<usize> {
    preset.find_agent(preset.agents[agent].leader()?).ok()
}

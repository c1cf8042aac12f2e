//! Presets that are made for the user: for a world or a log on its own, or for learners that they name.

use std::sync::Arc;

use super::preset::{Episodes, Gamma, Seeds, Sweeps};
use super::{AgentSpec, Experiment, ExploreSpec, Layer, LearnerSpec, Lesson, Panel, Preset, View};
use crate::agent::batch::from_log::ReplaySettings;
use crate::agent::model_free::td::TdSettings;
use crate::agent::step_size::Alpha;
use crate::error::{Invalid, require};
use crate::param::Tunable;
use crate::run::{Clock, Metric, Stop};
use crate::world::{FiniteMdp, Log, Transition, WorldSpec};

/// The discount for a log, unless another is set.
pub const LOG_GAMMA: f64 = 0.95;
/// A step size that suits a world which may be random.
const CAUTIOUS_ALPHA: Alpha = Alpha(0.2);
/// How many outcomes may be backed up in finding out how long a planner needs.
const MOST_BACKUPS: usize = 300_000_000;

impl Preset {
    /// A world on its own, with agents that can learn it as they are.
    pub fn for_bare_world(title: String, world: WorldSpec, states: usize) -> Self {
        let td = TdSettings { alpha: CAUTIOUS_ALPHA, ..TdSettings::default() };
        Self {
            title,
            world,
            gamma: Gamma(0.99),
            episodes: Some(Episodes(2000.0)),
            // Larger worlds take longer for each seed.
            seeds: Seeds(match states {
                0..=100 => 100.0,
                101..=2500 => 20.0,
                _ => 4.0,
            }),
            agents: [LearnerSpec::Sarsa(td), LearnerSpec::QLearning(td)].map(AgentSpec::new).into(),
            ..Self::default()
        }
    }

    /// A log on its own, with the three ways to learn from it.
    pub fn for_log(title: String, log: Log) -> Self {
        let replay = ReplaySettings { alpha: Alpha(0.1), ..ReplaySettings::default() };
        let learners = [
            LearnerSpec::BatchModel(Default::default()),
            LearnerSpec::FittedQ(Default::default()),
            LearnerSpec::ReplayedQ(replay),
        ];
        let text = "Three ways to learn from this log. Each chooses only among the actions that were tried. The exact values here are those of the log's own model, so an error of 0 says nothing about the real world, or about the log's author.";
        Self {
            title,
            world: WorldSpec::Log(Arc::new(log)),
            gamma: Gamma(LOG_GAMMA),
            episodes: None,
            sweeps: Some(Sweeps(200.0)),
            seeds: Seeds(1.0),
            agents: learners.map(AgentSpec::new).into(),
            lesson: Lesson { text: text.to_owned(), ..Lesson::default() },
            view: View {
                panels: vec![Panel::Values, Panel::Update, Panel::Curves, Panel::Coverage],
                curve: Metric::StartValue,
                ..View::default()
            },
            ..Self::default()
        }
    }

    /// Its world as it starts, if a log could have come from there and be measured against it.
    pub fn known_world(&self) -> Result<FiniteMdp, Invalid> {
        let is_finite = !self.world.is_game() && !self.world.is_continuous() && !self.world.hides_states();
        require!(
            is_finite && !matches!(self.world, WorldSpec::Log(_)) && self.world.drawn_for(0).is_none(),
            "that needs a fixed world whose states can be listed"
        );
        self.world.compile()
    }

    /// The same three ways, on rows that came from a lesson's world.
    pub fn for_log_in(lesson: &Self, title: String, rows: Vec<Transition>) -> Self {
        let mut preset = Self::for_log(title, Log::default());
        preset.agents.iter_mut().for_each(|agent| agent.explore = Some(ExploreSpec::GivenLog));
        preset.lesson.text = "Three ways to learn from this log, measured against the world's exact values. They show what the log can teach, and not what its author learned.".to_owned();
        preset.view.curve = Metric::GreedyReturn;
        Self {
            world: lesson.world.clone(),
            gamma: lesson.gamma,
            max_episode_steps: lesson.max_episode_steps,
            log: Some(Arc::new(rows)),
            ..preset
        }
    }

    /// Replaces its agents with one of each of these kinds. The lesson goes too, since it speaks of the others.
    pub fn use_learners(&mut self, names: &[String]) -> Result<(), Invalid> {
        let (all, is_sure) = (LearnerSpec::all(), self.world.grid().is_some_and(|grid| grid.slip.0 == 0.0));
        self.agents.clear();
        for name in names {
            let letters = |name: &str| {
                name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
            };
            let learner = all.iter().find(|learner| letters(learner.key()) == letters(name));
            let learner =
                learner.ok_or_else(|| Invalid::unknown("learner", name, all.iter().map(LearnerSpec::key)))?;
            let mut agent =
                AgentSpec { label: name.clone(), ..AgentSpec::for_world(learner.clone(), &self.world) };
            if self.log.is_some() && learner.learns_from_a_log() {
                agent.explore = Some(ExploreSpec::GivenLog);
            }
            if !is_sure && agent.features.is_none() {
                let alpha =
                    agent.learner.settings().into_iter().find(|setting| setting.param().name == "alpha");
                alpha.into_iter().for_each(|alpha| alpha.store(alpha.number().min(CAUTIOUS_ALPHA.0)));
            }
            self.add_agent(agent);
        }
        let acts = self.agents.iter().any(|agent| agent.learner.acts());
        if acts == (self.clock() == Clock::Sweeps) {
            self.set_clock(if acts { Clock::Episodes } else { Clock::Sweeps });
            self.view = View { notation: self.view.notation, ..View::default() };
        }
        if !acts {
            self.view.panels = vec![Panel::Values, Panel::Truth, Panel::Update, Panel::Curves];
            self.view.curve = Metric::RmsError;
            self.view.layer = Layer::V;
        }
        self.lesson = Lesson::default();
        self.view.opening = None;
        self.drop_loose_ends();
        Ok(())
    }
}

impl Experiment {
    /// A length at which every agent that sweeps has settled before the last fifth of its run, if that can be afforded.
    pub fn sweeps_to_settle(&self) -> u64 {
        let Some(mdp) = self.problem().model() else { return 1 };
        let most = (MOST_BACKUPS / mdp.size().outcomes).clamp(50, 100_000) as u64;
        let needed = |agent: usize| {
            let (mut run, mut sweeps, mut before) = (self.run(agent, 0), 4, Vec::new());
            loop {
                let stop = Stop::NEVER.or_after_episodes(sweeps);
                run.advance(stop, u64::MAX, &mut Vec::new());
                let values: Vec<f64> =
                    mdp.states().filter_map(|state| Some(run.estimates()?.state_value(state))).collect();
                let is_same = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-8;
                if !before.is_empty() && values.iter().zip(&before).all(is_same) || sweeps >= most {
                    return sweeps;
                }
                (before, sweeps) = (values, (sweeps + sweeps / 2).min(most));
            }
        };
        (0..self.preset().agents.len()).map(needed).max().unwrap_or(1).next_multiple_of(10)
    }
}

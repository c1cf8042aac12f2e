//! A run in which a network plays backgammon against itself. A game is its episode, and a turn its step.

use std::sync::Arc;

use super::plan::CurrentStage;
use super::{Episode, Plan, Progress, Run, Stop};
use crate::agent::deep::td_gammon::{Player, Scratch, TdGammon};
use crate::agent::{Estimates, Explanation, NoProbe, Probe};
use crate::param::Tunable;
use crate::solver::Problem;
use crate::world::backgammon::{Game, Position};

/// A turn takes about as long as this many steps in a table.
const EFFORT_OF_A_TURN: u64 = 64;

/// A run in which TD-Gammon plays itself.
#[derive(Clone)]
pub struct SelfPlay {
    stage: CurrentStage,
    seed: u64,
    learner: TdGammon,
    pub game: Game,
    progress: Progress,
    scratch: Scratch,
}

impl SelfPlay {
    /// Starts from random weights, before the first roll.
    pub fn new(learner: TdGammon, plan: Arc<Plan>, seed: u64) -> Self {
        let game = Game::new(seed, 0);
        Self {
            stage: CurrentStage::first(plan),
            seed,
            learner,
            game,
            progress: Progress::default(),
            scratch: Scratch::default(),
        }
    }

    /// The network as it stands.
    pub fn player(&self) -> &Player {
        &self.learner.player
    }

    /// The points that it expects from the opening position.
    pub fn start_value(&self) -> f64 {
        self.player().value(&Position::START, &mut Scratch::default()).equity().into()
    }

    /// Takes one turn toward `stop`, unless it is there already.
    fn step(&mut self, stop: Stop, probe: &mut impl Probe) -> bool {
        if self.progress.ended && !self.progress.has_reached(stop) {
            self.progress.begin_episode();
            self.game = Game::new(self.seed, self.progress.episode);
        }
        let Self { stage, learner, game, progress, scratch, .. } = self;
        if progress.has_reached(stop) {
            return false;
        }
        if let Some(entered) = stage.catch_up(progress) {
            entered.settings.write(learner.settings());
        }
        probe.record(Explanation::begin_step);
        learner.player.take_turn(game, scratch);
        progress.step += 1;
        progress.total_steps += 1;
        let points = game.whites_points();
        progress.was_cut_off = points.is_none() && progress.step >= stage.plan.max_episode_steps;
        progress.cut_offs += u64::from(progress.was_cut_off);
        progress.ended = points.is_some() || progress.was_cut_off;
        progress.total_reward = points.unwrap_or(0.0);
        if progress.ended {
            learner.learn(&game.positions, scratch, probe);
        }
        true
    }
}

impl Run for SelfPlay {
    fn advance(&mut self, stop: Stop, budget: u64, episodes: &mut Vec<Episode>) -> bool {
        for _ in 0..budget.div_ceil(EFFORT_OF_A_TURN) {
            if !self.step(stop, &mut NoProbe) {
                break;
            } else if self.progress.ended {
                episodes.push(Episode::so_far(&self.progress, self.stage.index));
            }
        }
        self.progress.has_reached(stop)
    }

    fn explain_step(&mut self, stop: Stop, explanation: &mut Explanation) -> bool {
        self.step(stop, explanation)
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn estimates(&self) -> Option<&dyn Estimates> {
        None
    }

    fn problem(&self) -> &Arc<Problem> {
        &self.stage.problem
    }

    fn plan(&self) -> &Plan {
        &self.stage.plan
    }

    fn effort(&self) -> u64 {
        self.progress.total_steps * EFFORT_OF_A_TURN
    }

    fn adopt(&mut self, plan: Arc<Plan>) {
        self.stage.adopt(plan);
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.player().network.weights[..])
            + size_of_val(&self.game.positions[..])
    }

    fn self_play(&self) -> Option<&SelfPlay> {
        Some(self)
    }
}

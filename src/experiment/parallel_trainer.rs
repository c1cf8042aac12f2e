//! Trains a backgammon network on several threads.

use rayon::prelude::*;

use super::MaxEpisodeSteps;
use crate::agent::NoProbe;
use crate::agent::deep::td_gammon::{GammonAlpha, GammonSettings, Player, Scratch, TdGammon};
use crate::param::{Clocked, Schedule};
use crate::world::backgammon::Game;

/// This many games are played with the same weights and then learned from in order, so that the
/// result does not depend on the number of threads.
const ROUND: u64 = 16;
/// α holds for this share of the training, and then falls geometrically to this share of itself.
const STEADY_SHARE: f64 = 0.2;
const FINAL_ALPHA: f64 = 0.02;

/// Trains a backgammon network by self-play, with no window.
pub struct ParallelTrainer {
    learner: TdGammon,
    first_alpha: f64,
    seed: u64,
    scratch: Scratch,
}

impl ParallelTrainer {
    /// Starts from random weights.
    pub fn new(settings: &GammonSettings, seed: u64) -> Self {
        Self {
            learner: TdGammon::new(settings, seed),
            first_alpha: settings.alpha.0,
            seed,
            scratch: Scratch::default(),
        }
    }

    /// The network as it stands.
    pub fn player(&self) -> &Player {
        &self.learner.player
    }

    /// Plays a round of games, up to game number `end`, with this share of the training already done.
    pub fn round(&mut self, end: u64, done: f64) {
        let fallen = ((done - STEADY_SHARE) / (1.0 - STEADY_SHARE)).max(0.0);
        self.learner.alpha =
            Clocked::new(GammonAlpha(self.first_alpha * libm::pow(FINAL_ALPHA, fallen)), Schedule::default());
        let player = self.player();
        let play = |scratch: &mut Scratch, number| {
            let mut game = Game::new(self.seed, number);
            while game.whites_points().is_none() && game.turns() < MaxEpisodeSteps::default().0 as usize {
                player.take_turn(&mut game, scratch);
            }
            game
        };
        let numbers = player.games..end.min(player.games + ROUND);
        let games: Vec<Game> = numbers.into_par_iter().map_init(Scratch::default, play).collect();
        games.iter().for_each(|game| self.learner.learn(&game.positions, &mut self.scratch, &mut NoProbe));
    }
}

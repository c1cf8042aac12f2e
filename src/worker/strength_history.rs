//! Trains the watched backgammon network ahead of the cursor, and tests it at a few points on the way.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Setup, Worker, WorkerLink};
use crate::agent::deep::td_gammon::{Player, Scratch};
use crate::experiment::statistics::Tally;
use crate::run::contest::pair_of_games;
use crate::world::backgammon::{Dice, Position};

/// Each score is the mean of this many pairs of games.
pub const PAIRS: u64 = 200;
pub const OPPONENTS: [&str; 3] = ["random moves", "its previous self", "the shipped network"];

/// The network after some games.
#[derive(Clone)]
pub struct StrengthSample {
    pub games: u64,
    /// Points a game against each of [`OPPONENTS`]. Its previous self is that of the milestone before.
    pub scores: [Tally; 3],
    /// Its move for each of [`opening_rolls`].
    pub openings: Vec<String>,
}

#[derive(Clone)]
pub struct StrengthHistory {
    pub milestones: Vec<StrengthSample>,
    pub shipped_openings: Vec<String>,
    pub is_complete: bool,
}

/// A game cannot open with a double.
pub fn opening_rolls() -> impl Iterator<Item = Dice> {
    Dice::all().map(|(dice, _)| dice).filter(|dice| dice.0 != dice.1)
}

fn openings(player: &Player, plies: u8) -> Vec<String> {
    let best = |dice| player.rank(&Position::START, dice, plies, &mut Scratch::default())[0].result;
    opening_rolls().map(|dice| Position::START.describe(dice, &best(dice))).collect()
}

#[derive(Default)]
pub struct StrengthWorker;

impl Worker for StrengthWorker {
    /// The set-up, and the agent.
    type Request = (Arc<Setup>, usize);
    type Answer = StrengthHistory;

    fn handle(
        &mut self,
        (setup, agent): Self::Request,
        outlet: &WorkerLink<StrengthHistory>,
    ) -> Option<StrengthHistory> {
        let (preset, shipped) = (&setup.preset, Player::shipped());
        let mut run = setup.experiment().ok()?.watched_run(agent, preset.watch_seed.0 as u64);
        let mut previous = run.self_play()?.player().clone();
        let mut strength_history = StrengthHistory {
            milestones: Vec::new(),
            shipped_openings: openings(shipped, 2),
            is_complete: false,
        };
        let round_numbers = (2..13).flat_map(|power| [1, 3].map(|digit| digit * 10_u64.pow(power)));
        for tick in round_numbers.take_while(|&tick| tick < preset.length()).chain([preset.length()]) {
            while !run.advance(preset.clock().stop(preset.clock().after(tick)), 1 << 14, &mut Vec::new()) {
                if outlet.is_stale() {
                    return None;
                }
            }
            let (player, is_stale) = (run.self_play()?.player(), || outlet.is_stale());
            let score = |opponent| {
                let play = |scratch: &mut _, pair| {
                    (!is_stale()).then(|| pair_of_games(player, opponent, pair, scratch))
                };
                let points: Option<Vec<f64>> =
                    (0..PAIRS).into_par_iter().map_init(Scratch::default, play).collect();
                points.map(Tally::from_iter)
            };
            let scores = [score(None)?, score(Some(&previous))?, score(Some(shipped))?];
            strength_history.milestones.push(StrengthSample {
                games: player.games,
                scores,
                openings: openings(player, 1),
            });
            previous = player.clone();
            outlet.send_partial(strength_history.clone());
        }
        Some(StrengthHistory { is_complete: true, ..strength_history })
    }
}

//! Games between two backgammon players, to measure one of them.

use rand::SeedableRng;
use rand::seq::IndexedRandom;

use crate::agent::deep::td_gammon::{Player, Scratch};
use crate::world::Rng;
use crate::world::backgammon::Game;

/// Two untrained networks can hit each other for a very long time. Such a game scores nothing.
const MAX_TURNS: usize = 10_000;

/// The mean points of `player` in two games with the same dice, one from each side, which cancels some
/// of the luck. With no opponent, it plays against random moves. Each `pair` has dice of its own, and
/// none that training meets.
pub fn pair_of_games(player: &Player, opponent: Option<&Player>, pair: u64, scratch: &mut Scratch) -> f64 {
    let (mut rng, mut results) = (Rng::seed_from_u64(pair), Vec::new());
    let mut whites_points = |players: [Option<&Player>; 2]| {
        let mut game = Game::new(u64::MAX, pair);
        while game.whites_points().is_none() && game.turns() < MAX_TURNS {
            if let Some(player) = players[usize::from(!game.is_whites(game.turns()))] {
                player.take_turn(&mut game, scratch);
            } else {
                game.position().results(game.dice(), &mut results);
                game.play(results.choose(&mut rng).copied().unwrap_or(game.position().swapped()));
            }
        }
        game.whites_points().unwrap_or(0.0)
    };
    (whites_points([Some(player), opponent]) - whites_points([opponent, Some(player)])) / 2.0
}

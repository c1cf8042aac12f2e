//! A network that values positions, and so can pick moves.

use rand::SeedableRng;

use super::{Chances, Inputs};
use crate::value::sigmoid::{SigmoidNetwork, Variants};
use crate::world::Rng;
use crate::world::backgammon::{Dice, Game, Position};

/// A network that values positions, and so can pick moves.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    pub inputs: Inputs,
    pub network: SigmoidNetwork,
    /// How many games it has learned from.
    pub games: u64,
}

/// Room to think in. It is reused, so that a move allocates nothing.
#[derive(Debug, Default)]
pub struct Scratch {
    results: Vec<Position>,
    inputs: Vec<(usize, f32)>,
    batch: Variants,
}

/// It holds nothing worth keeping.
impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Player {
    /// A player with random weights.
    pub fn untrained(inputs: Inputs, units: usize, seed: u64) -> Self {
        let network =
            SigmoidNetwork::new(inputs.count(), units, Chances::COUNT, &mut Rng::seed_from_u64(!seed));
        Self { inputs, network, games: 0 }
    }

    /// The chances of the player on roll, before the roll.
    pub fn value(&self, position: &Position, scratch: &mut Scratch) -> Chances {
        self.inputs.all(position, &mut scratch.inputs);
        self.network.forward(&scratch.inputs, &mut scratch.batch);
        Chances::of(position, scratch.batch.outputs(0))
    }

    /// Moves a position's value toward a target, and returns what it was.
    pub(super) fn move_toward(
        &mut self,
        position: &Position,
        target: Chances,
        alpha: f32,
        scratch: &mut Scratch,
    ) -> Chances {
        let old = self.value(position, scratch);
        self.network.descend(&scratch.inputs, &target.0, alpha, &mut scratch.batch);
        old
    }

    /// Every result of a roll, with the mover's chances in it. A roll that cannot be played has one: a pass.
    pub(super) fn options<'a>(
        &self,
        position: &Position,
        dice: Dice,
        Scratch { results, inputs, batch }: &'a mut Scratch,
    ) -> impl Iterator<Item = (&'a Position, Chances)> + use<'a> {
        // After the move the opponent is on roll, so that is how each result is valued.
        let unmoved = position.swapped();
        position.results(dice, results);
        results.extend(results.is_empty().then_some(unmoved));
        Inputs::raw(&unmoved, inputs);
        self.network.begin(inputs, batch);
        for result in results.iter() {
            self.inputs.beyond(&unmoved, result, inputs);
            self.network.add_variant(inputs, batch);
        }
        self.network.finish(batch);
        let batch = &*batch;
        results.iter().enumerate().map(move |(index, result)| {
            (result, Chances::of(result, batch.outputs(index)).for_the_opponent())
        })
    }

    /// The result that it values most, looking no further, and the mover's chances there.
    pub fn greedy(&self, position: &Position, dice: Dice, scratch: &mut Scratch) -> (Position, Chances) {
        let best = self.options(position, dice, scratch).max_by(|a, b| a.1.equity().total_cmp(&b.1.equity()));
        best.map(|(result, chances)| (*result, chances)).expect("a roll that cannot be played is a pass")
    }

    /// Plays the turn that is due in a game.
    pub fn take_turn(&self, game: &mut Game, scratch: &mut Scratch) {
        game.play(self.greedy(game.position(), game.dice(), scratch).0);
    }
}

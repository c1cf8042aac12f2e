//! TD-Gammon (Tesauro, 1992; Sutton & Barto, §16.1): a network learns backgammon by playing itself.
//!
//! ```text
//! play a game, each side taking the move whose result the network values most
//! G ← the outcome
//! for each position s, from the last back to the first:
//!     G ← the opponent's view of [ (1 − λ) V(s′) + λ G ]
//!     w ← w + α [ G − V(s) ] ∇(the output's sum)
//! ```
//!
//! Two departures from Tesauro. This is the forward view of TD(λ), which waits for the game's end, since
//! traces for five outputs would cost several times as much. And the loss is the cross-entropy, not the
//! squared error, so that an output near 0 or 1 still learns.

mod chances;
mod expert_inputs;
pub mod inputs;
mod player;
mod search;
mod update;
mod weights_file;

pub use chances::Chances;
pub use inputs::Inputs;
pub use player::{Player, Scratch};
pub use search::{Candidate, MAX_PLIES};
pub use update::GameUpdate;

use crate::agent::Probe;
use crate::agent::algorithm::*;
use crate::param::{Clocked, Schedule, Setting, Tunable};
use crate::world::backgammon::Position;
use crate::{number, scheduled, settings};

number! {
    /// How far each update moves the network's weights.
    GammonAlpha("alpha", "Step size α") = 0.06, Real [0.0, 1.0], slider [0.0005, 0.5], live true
}
scheduled!(GammonAlpha, "alpha");
number! {
    /// 0 learns from the next position's estimate alone, and 1 from the game's outcome alone.
    GammonLambda("lambda", "Look-ahead λ") = 0.5, Real [0.0, 1.0], slider [0.0, 1.0], live true
}
number! {
    /// How many sigmoid units the hidden layer has.
    Units("hidden", "Hidden units") = 80.0, Count [1.0, 1024.0], slider [1.0, 256.0], live false
}
settings! {
    pub struct GammonSettings {
        alpha: GammonAlpha,
        #[serde(skip_serializing_if = "Schedule::is_constant")]
        alpha_schedule: Schedule<GammonAlpha>,
        lambda: GammonLambda,
        hidden: Units,
        inputs: Inputs,
    }
}

/// A player that learns from its own games.
#[derive(Clone, Debug)]
pub struct TdGammon {
    pub player: Player,
    pub alpha: Clocked<GammonAlpha>,
    lambda: GammonLambda,
}

impl TdGammon {
    /// Starts from random weights.
    pub fn new(settings: &GammonSettings, seed: u64) -> Self {
        Self {
            player: Player::untrained(settings.inputs, settings.hidden.0 as usize, seed),
            alpha: Clocked::new(settings.alpha, settings.alpha_schedule),
            lambda: settings.lambda,
        }
    }

    /// Learns from the positions of one game. If it was cut off, the last one's estimate is its outcome.
    pub fn learn(&mut self, positions: &[Position], scratch: &mut Scratch, probe: &mut impl Probe) {
        let Some((last, earlier)) = positions.split_last() else { return };
        let (alpha, lambda) = (self.alpha.now(0), self.lambda.0);
        let mut value = self.player.value(last, scratch);
        let mut target = value;
        for (turn, position) in earlier.iter().enumerate().rev() {
            let (next_value, next_return) = (value.for_the_opponent(), target.for_the_opponent());
            target = next_value.blend(next_return, lambda as f32);
            value = self.player.move_toward(position, target, alpha as f32, scratch);
            probe.record(|explanation| {
                let new = self.player.value(position, scratch);
                let update =
                    GameUpdate { turn, alpha, lambda, old: value, next_value, next_return, target, new };
                explanation.push_game_update(update);
            });
            self.alpha.end_step(turn == 0);
        }
        self.alpha.visit(0);
        self.player.games += 1;
    }
}

impl Tunable for TdGammon {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings().into_iter().chain(self.lambda.settings()).collect()
    }
}

impl Algorithm for GammonSettings {
    type Settings = Self;
    type Keeps = OwnNetwork;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        waits_for_the_end: true,
        needs: Needs::Game,
        ..AlgorithmInfo::new(
            "TD-Gammon",
            Purpose::SelfPlay,
            ON_POLICY,
            "A network learns backgammon by TD(λ), playing both sides",
        )
    };
}

impl<P: GameParts> Build<P> for GammonSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        parts.playing(TdGammon::new(settings, parts.seed()))
    }
}

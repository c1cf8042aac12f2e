//! The window's state in a backgammon lesson: the user's own game, and the workers behind the panels.

use std::hash::BuildHasher;
use std::sync::Arc;

use crate::agent::td_gammon::Player;
use crate::words::counted;
use crate::worker::adviser::{Advice, Adviser, Puzzle};
use crate::worker::career::{Career, CareerWorker};
use crate::worker::player::Snapshot;
use crate::worker::{Service, Setup, Wake};
use crate::world::backgammon::{Bout, Game};

/// Which network is played against, asked for hints, drawn and saved.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Network {
    #[default]
    InTraining,
    Shipped,
    Loaded,
}

#[derive(Clone, Default)]
pub struct GammonFocus {
    pub agent: usize,
    pub network: Network,
    /// A file's name, and its weights.
    pub loaded: Option<(String, Arc<Player>)>,
    /// The game and the turn that the user is looking back at.
    pub looking_at: Option<(u64, usize)>,
    pub first_unit: usize,
    pub bout: Option<Bout>,
    /// The point that a chequer has been picked up from.
    pub picked: Option<usize>,
    pub extra_plies: u8,
    pub shows_hint: bool,
}

/// The user's own dice are the only thing in the program that no seed decides.
pub fn fresh_seed() -> u64 {
    std::hash::RandomState::new().hash_one(())
}

impl GammonFocus {
    pub fn begin(&mut self, game: Game) {
        (self.bout, self.picked) = (Some(Bout::new(game)), None);
    }
}

pub struct GammonSession {
    pub career: Option<Career>,
    /// The last whole career before an edit, to compare with.
    pub old_career: Option<Career>,
    advice: Option<Advice>,
    /// A copy of the watched network, which stays the same object while it learns nothing.
    in_training: Option<Arc<Player>>,
    career_service: Service<CareerWorker>,
    career_asked: Option<(Arc<Setup>, usize)>,
    adviser: Service<Adviser>,
    puzzle: Option<Puzzle>,
}

impl GammonSession {
    pub fn new(wake: &Wake) -> Self {
        Self {
            career: None,
            old_career: None,
            advice: None,
            in_training: None,
            career_service: Service::spawn(wake),
            career_asked: None,
            adviser: Service::spawn(wake),
            puzzle: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.career_service.is_busy() || self.adviser.is_busy()
    }

    /// One of the networks, and a few words on it.
    pub fn network(&self, focus: &GammonFocus, which: Network) -> Option<(String, Arc<Player>)> {
        match which {
            Network::InTraining => self
                .in_training
                .clone()
                .map(|player| (format!("In training: {}", counted(player.games, "game")), player)),
            Network::Shipped => Some(("The shipped network".to_owned(), Player::shipped().clone())),
            Network::Loaded => focus.loaded.clone(),
        }
    }

    /// The ranked moves for the turn that is due in the user's game, once they are known.
    pub fn advice(&self, bout: &Bout) -> Option<&Advice> {
        let is_due =
            |puzzle: &Puzzle| (&puzzle.position, puzzle.dice) == (bout.game().position(), bout.game().dice());
        self.advice
            .as_ref()
            .filter(|advice| Some(&advice.puzzle) == self.puzzle.as_ref() && is_due(&advice.puzzle))
    }

    pub fn receive(&mut self) -> Result<(), String> {
        self.career = self.career_service.receive()?.or(self.career.take());
        self.advice = self.adviser.receive()?.or(self.advice.take());
        Ok(())
    }

    /// Makes the network's move if it is known, and asks for whatever is missing. True if the board changed.
    pub fn follow(
        &mut self,
        setup: &Arc<Setup>,
        snapshot: &Snapshot,
        focus: &mut GammonFocus,
        [wants_career, is_playing]: [bool; 2],
    ) -> bool {
        focus.agent = focus.agent.min(snapshot.sights.len().min(setup.preset.agents.len()) - 1);
        let Some(watched) = snapshot.sights[focus.agent].run.self_play() else { return false };
        let mut has_changed = self.in_training.as_deref() != Some(watched.player());
        if has_changed {
            self.in_training = Some(Arc::new(watched.player().clone()));
        }
        if wants_career
            && !self
                .career_asked
                .as_ref()
                .is_some_and(|asked| Arc::ptr_eq(&asked.0, setup) && asked.1 == focus.agent)
        {
            self.old_career =
                self.career.take().filter(|career| career.is_complete).or(self.old_career.take());
            self.career_service.send(self.career_asked.insert((setup.clone(), focus.agent)).clone());
        }
        if !is_playing {
            return has_changed;
        }
        // A network that has learned nothing would give noise for hints.
        if focus.bout.is_none() && focus.network == Network::InTraining && watched.player().games == 0 {
            focus.network = Network::Shipped;
        }
        let Some((_, player)) = self.network(focus, focus.network) else { return has_changed };
        has_changed |= focus.bout.is_none();
        let bout = focus.bout.get_or_insert_with(|| Bout::new(Game::new(fresh_seed(), 0)));
        if let Some(advice) = self.advice(bout).filter(|_| bout.is_whites_turn() == Some(false)) {
            bout.play(advice.moves[0].0.result);
            has_changed = true;
        }
        let puzzle = Puzzle {
            player,
            position: *bout.game().position(),
            dice: bout.game().dice(),
            plies: 1 + focus.extra_plies,
        };
        let is_wanted = bout.is_whites_turn().is_some_and(|is_whites| !is_whites || focus.shows_hint);
        if is_wanted && !self.adviser.is_busy() && self.puzzle.as_ref() != Some(&puzzle) {
            self.adviser.send(self.puzzle.insert(puzzle).clone());
        }
        has_changed
    }
}

//! The window's state in a backgammon lesson: the user's own game, and the workers behind the panels.

use std::hash::BuildHasher;
use std::sync::Arc;

use crate::agent::deep::td_gammon::Player;
use crate::format::counted;
use crate::worker::move_search::{MoveQuery, MoveSearchWorker, MoveSuggestion};
use crate::worker::player::Snapshot;
use crate::worker::strength_history::{StrengthHistory, StrengthWorker};
use crate::worker::{Service, Setup, Wake};
use crate::world::backgammon::{Game, HumanGame};

/// Which network is played against, asked for hints, drawn and saved.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum NetworkChoice {
    #[default]
    InTraining,
    Shipped,
    Loaded,
}

#[derive(Clone, Default)]
pub struct GammonUiState {
    pub agent: usize,
    pub network: NetworkChoice,
    /// A file's name, and its weights.
    pub loaded: Option<(String, Arc<Player>)>,
    /// The game and the turn that the user is looking back at.
    pub looking_at: Option<(u64, usize)>,
    pub first_unit: usize,
    pub human_game: Option<HumanGame>,
    /// The point that a chequer has been picked up from.
    pub picked: Option<usize>,
    pub extra_plies: u8,
    pub shows_hint: bool,
}

/// The user's own dice are the only thing in the program that no seed decides.
pub fn fresh_seed() -> u64 {
    std::hash::RandomState::new().hash_one(())
}

impl GammonUiState {
    pub fn begin(&mut self, game: Game) {
        (self.human_game, self.picked) = (Some(HumanGame::new(game)), None);
    }
}

pub struct GammonSession {
    pub strength_history: Option<StrengthHistory>,
    /// The last whole career before an edit, to compare with.
    pub old_career: Option<StrengthHistory>,
    advice: Option<MoveSuggestion>,
    /// A copy of the watched network, which stays the same object while it learns nothing.
    in_training: Option<Arc<Player>>,
    career_service: Service<StrengthWorker>,
    career_asked: Option<(Arc<Setup>, usize)>,
    move_search: Service<MoveSearchWorker>,
    puzzle: Option<MoveQuery>,
}

impl GammonSession {
    pub fn new(wake: &Wake) -> Self {
        Self {
            strength_history: None,
            old_career: None,
            advice: None,
            in_training: None,
            career_service: Service::new(wake),
            career_asked: None,
            move_search: Service::new(wake),
            puzzle: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.career_service.is_busy() || self.move_search.is_busy()
    }

    /// One of the networks, and a few words on it.
    pub fn network(&self, ui_state: &GammonUiState, which: NetworkChoice) -> Option<(String, Arc<Player>)> {
        match which {
            NetworkChoice::InTraining => self
                .in_training
                .clone()
                .map(|player| (format!("In training: {}", counted(player.games, "game")), player)),
            NetworkChoice::Shipped => Some(("The shipped network".to_owned(), Player::shipped().clone())),
            NetworkChoice::Loaded => ui_state.loaded.clone(),
        }
    }

    /// The ranked moves for the turn that is due in the user's game, once they are known.
    pub fn advice(&self, human_game: &HumanGame) -> Option<&MoveSuggestion> {
        let is_due = |puzzle: &MoveQuery| {
            (&puzzle.position, puzzle.dice) == (human_game.game().position(), human_game.game().dice())
        };
        self.advice
            .as_ref()
            .filter(|advice| Some(&advice.puzzle) == self.puzzle.as_ref() && is_due(&advice.puzzle))
    }

    pub fn receive(&mut self) -> Result<(), String> {
        self.strength_history = self.career_service.receive()?.or(self.strength_history.take());
        self.advice = self.move_search.receive()?.or(self.advice.take());
        Ok(())
    }

    /// Makes the network's move if it is known, and asks for whatever is missing. True if the board changed.
    pub fn follow(
        &mut self,
        setup: &Arc<Setup>,
        snapshot: &Snapshot,
        ui_state: &mut GammonUiState,
        [wants_career, is_playing]: [bool; 2],
    ) -> bool {
        ui_state.agent = ui_state.agent.min(snapshot.agents.len().min(setup.preset.agents.len()) - 1);
        let Some(watched) = snapshot.agents[ui_state.agent].self_play() else { return false };
        let mut has_changed = self.in_training.as_deref() != Some(watched.player());
        if has_changed {
            self.in_training = Some(Arc::new(watched.player().clone()));
        }
        if wants_career
            && !self
                .career_asked
                .as_ref()
                .is_some_and(|asked| Arc::ptr_eq(&asked.0, setup) && asked.1 == ui_state.agent)
        {
            self.old_career = self
                .strength_history
                .take()
                .filter(|strength_history| strength_history.is_complete)
                .or(self.old_career.take());
            self.career_service.send(self.career_asked.insert((setup.clone(), ui_state.agent)).clone());
        }
        if !is_playing {
            return has_changed;
        }
        // A network that has learned nothing would give noise for hints.
        if ui_state.human_game.is_none()
            && ui_state.network == NetworkChoice::InTraining
            && watched.player().games == 0
        {
            ui_state.network = NetworkChoice::Shipped;
        }
        let Some((_, player)) = self.network(ui_state, ui_state.network) else { return has_changed };
        has_changed |= ui_state.human_game.is_none();
        let human_game =
            ui_state.human_game.get_or_insert_with(|| HumanGame::new(Game::new(fresh_seed(), 0)));
        if let Some(advice) = self.advice(human_game).filter(|_| human_game.is_whites_turn() == Some(false)) {
            human_game.play(advice.moves[0].0.result);
            has_changed = true;
        }
        let puzzle = MoveQuery {
            player,
            position: *human_game.game().position(),
            dice: human_game.game().dice(),
            plies: 1 + ui_state.extra_plies,
        };
        let is_wanted =
            human_game.is_whites_turn().is_some_and(|is_whites| !is_whites || ui_state.shows_hint);
        if is_wanted && !self.move_search.is_busy() && self.puzzle.as_ref() != Some(&puzzle) {
            self.move_search.send(self.puzzle.insert(puzzle).clone());
        }
        has_changed
    }
}

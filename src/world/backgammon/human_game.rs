//! A game in which a person plays White, one chequer at a time, and may take moves back.

use super::{Game, PartTurn, Position};

/// One chequer's way from a point to another, by one die or several.
#[derive(Clone, Debug)]
pub struct ChequerMove {
    pub from: usize,
    pub to: usize,
    turn: PartTurn,
}

/// A game between the user, who is White, and a network.
#[derive(Clone, Debug)]
pub struct HumanGame {
    game: Game,
    turn: PartTurn,
    /// What White may do now, the shortest first.
    journeys: Vec<ChequerMove>,
    /// How things stood before each of White's actions.
    past: Vec<(Game, PartTurn)>,
}

impl HumanGame {
    /// Starts from this game as it stands.
    pub fn new(game: Game) -> Self {
        let turn = PartTurn::new(*game.position(), game.dice());
        let mut human_game = Self { game, turn, journeys: Vec::new(), past: Vec::new() };
        human_game.find_journeys();
        human_game
    }

    /// The game so far.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The move that is being made.
    pub fn turn(&self) -> &PartTurn {
        &self.turn
    }

    /// How the chequers have moved in this turn.
    pub fn journeys(&self) -> &[ChequerMove] {
        &self.journeys
    }

    /// Whether White is to move. None once the game is over.
    pub fn is_whites_turn(&self) -> Option<bool> {
        self.game.whites_points().is_none().then(|| self.game.is_whites(self.game.turns()))
    }

    fn find_journeys(&mut self) {
        self.journeys.clear();
        if self.is_whites_turn() != Some(true) {
            return;
        }
        let mut results = Vec::new();
        self.game.position().results(self.game.dice(), &mut results);
        let journey = |turn: PartTurn| {
            let step = turn.steps[turn.steps.len() - 1];
            ChequerMove { from: step.from, to: step.to, turn }
        };
        let mut latest: Vec<ChequerMove> = self.turn.choices(&results).into_iter().map(journey).collect();
        while !latest.is_empty() {
            let mut longer = Vec::new();
            for known in &latest {
                let onward = known.turn.choices(&results).into_iter().map(journey);
                longer.extend(
                    onward
                        .filter(|next| next.from == known.to)
                        .map(|next| ChequerMove { from: known.from, ..next }),
                );
            }
            self.journeys.append(&mut std::mem::replace(&mut latest, longer));
        }
    }

    /// Moves one of White's chequers, if that is legal. The turn ends when no more can be played.
    pub fn move_chequer(&mut self, from: usize, to: usize) {
        let Some(journey) = self.journeys.iter().find(|journey| (journey.from, journey.to) == (from, to))
        else {
            return;
        };
        let before = std::mem::replace(&mut self.turn, journey.turn.clone());
        self.past.push((self.game.clone(), before));
        self.find_journeys();
        if self.journeys.is_empty() {
            self.next_turn(self.turn.position.swapped());
        }
    }

    /// Plays the whole of the present turn, for either side.
    pub fn play(&mut self, result: Position) {
        if self.is_whites_turn() == Some(true) {
            self.past.push((self.game.clone(), self.turn.clone()));
        }
        self.next_turn(result);
    }

    fn next_turn(&mut self, result: Position) {
        self.game.play(result);
        self.turn = PartTurn::new(result, self.game.dice());
        self.find_journeys();
    }

    /// Whether there is a move to take back.
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    /// Takes back White's last action, and any reply. The dice to come stay the same.
    pub fn undo(&mut self) {
        if let Some(earlier) = self.past.pop() {
            (self.game, self.turn) = earlier;
            self.find_journeys();
        }
    }
}

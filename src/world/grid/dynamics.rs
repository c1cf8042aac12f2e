//! Compiles a grid into transitions.

use std::collections::BTreeMap;

use super::{Board, Direction, Effect, Grid, Rewards, SlipTo, Start};
use crate::error::{Invalid, require};
use crate::world::{FiniteMdp, Layout, MAX_REWARD, MoveDetails, Outcome, Role, Size};

struct Dynamics<'a> {
    grid: &'a Grid,
    board: &'a Board,
    starts: Vec<usize>,
    /// The cells that each letter's jumps land on.
    landings: BTreeMap<char, Vec<usize>>,
    /// For each chosen action, the actions that may be carried out, with their probabilities.
    slips: Vec<Vec<(usize, f64)>>,
}

impl Grid {
    /// Finds whatever would stop it from compiling. The count of outcomes errs on the high side.
    pub(in crate::world) fn expected_size(&self) -> Result<Size, Invalid> {
        let board = Board::new(self)?;
        let dynamics = Dynamics::new(self, &board)?;
        for tile in board.tiles() {
            let reward = tile.reward.unwrap_or(0.0);
            require!(
                reward.abs() + self.bump_reward.0.abs() <= MAX_REWARD,
                "cells: `{}`: the reward {reward:e} must lie within ±{MAX_REWARD:e}",
                tile.letter
            );
        }
        let strongest_wind =
            board.wind.iter().map(|wind| usize::from(wind.unsigned_abs())).max().unwrap_or(0);
        let gusts = if strongest_wind > 0 && self.gusts.0 > 0.0 { 3 } else { 1 };
        let from_a_state = gusts * dynamics.slips.iter().map(Vec::len).sum::<usize>();
        // A move into a cell that sends the agent on has an outcome for each place that it may be sent to.
        let further_landings = |cell| match board.tile(cell).effect {
            Effect::Restart => dynamics.starts.len() - 1,
            Effect::Jump(letter) => dynamics.landings[&letter].len() - 1,
            _ => 0,
        };
        let sent_on = (0..board.cell_count()).map(further_landings).sum::<usize>() * (2 + strongest_wind);
        let outcomes = (board.cell_count() + sent_on).saturating_mul(board.layers * from_a_state);
        Ok(Size { states: board.layers * board.cell_count(), actions: board.directions.len(), outcomes })
    }

    pub(in crate::world) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let board = Board::new(self)?;
        let dynamics = Dynamics::new(self, &board)?;
        let role = |state| match board.tile(state).effect {
            _ if board.is_blocked(state) => Role::Wall,
            Effect::End => Role::Exit,
            _ => Role::Ordinary,
        };
        let roles = (0..board.layers * board.cell_count()).map(role).collect();
        let starts = dynamics.starts.iter().map(|&cell| (cell, 1.0 / dynamics.starts.len() as f64)).collect();
        let layout = Layout::Grid(board.clone());
        let mdp =
            FiniteMdp::build(roles, board.directions.len(), starts, layout, |state, action, outcomes| {
                dynamics.describe(state, action, outcomes);
            })?;
        Ok(mdp.with_reward_noise(|_, _| self.reward_noise.0))
    }

    fn slips(&self, directions: &[Direction], chosen: usize) -> Vec<(usize, f64)> {
        let may_slip_to = |action: usize| match self.slip_to {
            SlipTo::Sideways => directions[action].is_perpendicular_to(directions[chosen]),
            SlipTo::OtherWays => action != chosen,
            SlipTo::AnyWay => true,
        };
        let astray: Vec<usize> = (0..directions.len()).filter(|&action| may_slip_to(action)).collect();
        let slip = if astray.is_empty() { 0.0 } else { self.slip.0 };
        let mut slips = vec![(chosen, 1.0 - slip)];
        for &action in &astray {
            let share = slip / astray.len() as f64;
            if action == chosen {
                slips[0].1 += share;
            } else {
                slips.push((action, share));
            }
        }
        slips.retain(|&(_, probability)| probability > 0.0);
        slips
    }
}

impl<'a> Dynamics<'a> {
    fn new(grid: &'a Grid, board: &'a Board) -> Result<Self, Invalid> {
        let open_cells = || (0..board.cell_count()).filter(|&cell| !board.is_blocked(cell));
        let lettered =
            |letter| open_cells().filter(|&cell| board.tile(cell).letter == letter).collect::<Vec<_>>();
        let starts = match grid.start {
            Start::Marked => lettered('S'),
            Start::Anywhere => open_cells().filter(|&cell| !board.is_passed_through(cell)).collect(),
        };
        require!(!starts.is_empty(), "map: there is no start; mark a cell with S");
        let mut landings = BTreeMap::new();
        for tile in board.tiles() {
            if let Effect::Jump(letter) = tile.effect {
                let cells = landings.entry(letter).or_insert_with(|| lettered(letter));
                require!(
                    !cells.is_empty(),
                    "map: `{}` jumps to `{letter}`, but no open cell has that letter",
                    tile.letter
                );
            }
        }
        let slips = (0..board.directions.len()).map(|action| grid.slips(&board.directions, action)).collect();
        Ok(Self { grid, board, starts, landings, slips })
    }

    fn describe(&self, state: usize, action: usize, outcomes: &mut Vec<Outcome>) {
        let (board, on_leaving) = (self.board, self.grid.rewards == Rewards::OnLeaving);
        let here = board.tile(state);
        if on_leaving && matches!(here.effect, Effect::End | Effect::Restart | Effect::Jump(_)) {
            return self.take_effect(Outcome::new(1.0, state, self.reward(state), false), outcomes);
        }
        if here.effect == Effect::End {
            return outcomes.push(Outcome::new(1.0, state, 0.0, true));
        }
        let gusts = self.grid.gusts.0;
        let gusts: &[(i8, f64)] = match board.wind_at(board.row_and_column(state).1) {
            wind if wind != 0 && gusts > 0.0 => &[(0, 1.0 - gusts), (-1, gusts / 2.0), (1, gusts / 2.0)],
            _ => &[(0, 1.0)],
        };
        for &(moved, slip_chance) in &self.slips[action] {
            for &(gust, gust_chance) in gusts {
                let mut next = board.landing(state, moved, gust);
                let mut reward = self.reward(if on_leaving { state } else { next });
                if next == state && board.directions[moved] != Direction::STAY {
                    reward += self.grid.bump_reward.0;
                }
                if board.tile(next).effect == Effect::Lever {
                    next = board.cell(next) + board.cell_count();
                }
                let slipped_to = if moved == action { 0 } else { moved as u8 + 1 };
                let details = MoveDetails { slipped_to, gust, fell: false };
                let outcome =
                    Outcome { details, ..Outcome::new(slip_chance * gust_chance, next, reward, false) };
                if on_leaving { outcomes.push(outcome) } else { self.take_effect(outcome, outcomes) }
            }
        }
    }

    fn reward(&self, state: usize) -> f64 {
        self.board.tile(state).reward.unwrap_or(self.grid.step_reward.0)
    }

    /// Appends what becomes of an outcome once the cell that it leads to has had its effect.
    fn take_effect(&self, mut outcome: Outcome, outcomes: &mut Vec<Outcome>) {
        let state = outcome.next as usize;
        let tile = self.board.tile(state);
        outcome.details.fell = tile.is_fall();
        let cells = match tile.effect {
            Effect::Restart => &self.starts,
            Effect::Jump(letter) => &self.landings[&letter],
            effect => return outcomes.push(Outcome { terminated: effect == Effect::End, ..outcome }),
        };
        let (layer_start, probability) =
            (state - self.board.cell(state), outcome.probability / cells.len() as f64);
        outcomes.extend(cells.iter().map(|cell| Outcome {
            probability,
            next: (layer_start + cell) as u32,
            ..outcome
        }));
    }
}

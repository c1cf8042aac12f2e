//! Says in a few sentences what game a world is, so that a file that was misread is noticed.

use super::Preset;
use crate::format::{count, counted, percent, shorten, significant};
use crate::solver::Task;
use crate::world::grid::{Board, Effect, Rewards, SlipTo, Start};
use crate::world::{FiniteMdp, Grid, Role, Transition, WorldSpec};

/// A world's rewards, slips, ends and time limit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub summary: String,
    /// A sign that this is not the game that was meant.
    pub warning: Option<String>,
}

impl Rules {
    pub(super) fn of(preset: &Preset, task: &Task) -> Self {
        let mdp = &task.mdp;
        let world = match (&preset.world, mdp.board()) {
            (WorldSpec::Log(_), _) => {
                return Self { summary: format!("γ is {}.", task.gamma), warning: None };
            }
            (WorldSpec::Grid(grid), Some(board)) => describe_grid(grid, board),
            _ => describe_table(mdp),
        };
        let limit = counted(preset.max_episode_steps.0 as u64, "step");
        Self {
            summary: format!("{world} An episode is cut off after {limit}, and γ is {}.", task.gamma),
            warning: preset.log.as_ref().map_or_else(|| missing_end(task), |rows| mismatch(rows, mdp)),
        }
    }
}

fn describe_grid(grid: &Grid, board: &Board) -> String {
    let (step, mut text) = (grid.step_reward.0, String::new());
    text += &format!("A move pays {}", significant(step, 6));
    text += &match (grid.slip.0, grid.slip_to) {
        (0.0, _) => ", and never slips.".to_owned(),
        (slip, SlipTo::Sideways) => format!(", and {} slip sideways.", percent(slip)),
        (slip, _) => format!(", and {} slip.", percent(slip)),
    };
    let (mut ends, when) = (
        Vec::<(String, Vec<String>)>::new(),
        if grid.rewards == Rewards::OnLeaving { ", on leaving" } else { "" },
    );
    for tile in board.tiles().iter().filter(|tile| tile.effect == Effect::End).take(12) {
        let (name, reward) =
            (shorten(&tile.name.to_lowercase(), 20), significant(tile.reward.unwrap_or(step), 6));
        match ends.iter_mut().find(|end| end.0 == name) {
            Some((_, rewards)) => rewards.push(reward),
            None => ends.push((name, vec![reward])),
        }
    }
    if !ends.is_empty() {
        let ends: Vec<_> = ends
            .iter()
            .map(|(name, rewards)| format!("each {name} (paying {}{when})", rewards.join(" or ")))
            .collect();
        text += &format!(" Episodes end at {}.", ends.join(" and "));
    }
    for tile in board.tiles().iter().filter(|tile| tile.effect == Effect::Restart).take(1) {
        text += &format!(
            " The cliff pays {} and leads back to the start.",
            significant(tile.reward.unwrap_or(step), 6)
        );
    }
    if grid.start == Start::Anywhere {
        text += " They start anywhere.";
    }
    text
}

fn describe_table(mdp: &FiniteMdp) -> String {
    let ordinary = mdp.states().filter(|&state| mdp.role(state) == Role::Ordinary);
    let pairs = ordinary.flat_map(|state| mdp.actions(state).map(move |action| mdp.outcomes(state, action)));
    let (mut low, mut high, mut endings, mut is_random) = (f64::INFINITY, f64::NEG_INFINITY, 0, false);
    for outcomes in pairs {
        is_random |= outcomes.len() > 1;
        for outcome in outcomes {
            (low, high) = (low.min(outcome.reward), high.max(outcome.reward));
            endings += u64::from(outcome.terminated);
        }
    }
    let start = match mdp.starts() {
        [(only, _)] => format!("state {}", shorten(&mdp.state_name(*only), 30)),
        several => format!("one of {} states", count(several.len())),
    };
    format!(
        "It has {} and {}, with {} moves and rewards from {} to {}. Episodes start in {start}, and {} can end them.",
        counted(mdp.state_count() as u64, "state"),
        counted(mdp.action_count() as u64, "action"),
        if is_random { "random" } else { "sure" },
        significant(low.min(high.max(0.0)), 6),
        significant(high.max(low.min(0.0)), 6),
        counted(endings, "transition")
    )
}

fn missing_end(task: &Task) -> Option<String> {
    let (mdp, board) = (&task.mdp, task.mdp.board());
    let has = |letter| board.is_some_and(|board| board.tiles().iter().any(|tile| tile.letter == letter));
    let hint = match () {
        _ if has('-') && !has('+') => " A dash is an exit that costs 1, and the floor is a dot.",
        _ if has('F') && !has('G') => " F is ice, and a goal is G.",
        _ => "",
    };
    if !task.can_end() {
        return Some(format!("No end can be reached from the start.{hint}"));
    }
    let is_goal = |state: usize| {
        board.is_none_or(|board| board.tile(state).effect == Effect::End && !board.tile(state).is_fall())
    };
    let leads_to_goal = |&state: &usize| {
        mdp.actions(state)
            .flat_map(|action| mdp.outcomes(state, action))
            .any(|outcome| is_goal(outcome.next as usize))
    };
    let has_a_goal = task.reachable().is_empty() || task.reachable().iter().rev().any(leads_to_goal);
    (!has_a_goal).then(|| format!("No goal can be reached from the start, only ends that are falls.{hint}"))
}

/// The positions of the rows whose next state this world never gives.
pub fn impossible_rows(rows: &[Transition], mdp: &FiniteMdp) -> impl Iterator<Item = usize> {
    (0..rows.len()).filter(move |&index| {
        let row = rows[index];
        // A log may leave out the state after an end.
        let leads_there =
            |outcome: &crate::world::Outcome| outcome.next == row.next || row.done && outcome.terminated;
        !mdp.outcomes(row.state as usize, row.action as usize).iter().any(leads_there)
    })
}

fn mismatch(rows: &[Transition], mdp: &FiniteMdp) -> Option<String> {
    let Some(first) = impossible_rows(rows, mdp).next() else {
        let is_paid = |row: &&Transition| {
            let rewards =
                mdp.outcomes(row.state as usize, row.action as usize).iter().map(|outcome| outcome.reward);
            rewards.into_iter().any(|reward| (reward - row.reward).abs() <= 1e-6 * reward.abs().max(1.0))
        };
        let others =
            if mdp.has_reward_noise() { 0 } else { rows.len() - rows.iter().filter(is_paid).count() };
        return (others > 0).then(|| format!("In {} of the log's rows the reward is not this world's, so errors compare two different games.", count(others)));
    };
    let Transition { state, action, next, .. } = rows[first];
    let actions: Vec<_> = (0..mdp.action_count().min(9))
        .map(|action| format!("{action} is {}", mdp.action_name(action)))
        .collect();
    Some(format!(
        "{} of the log's {} cannot happen in this world, such as {} from {} to {}. Check the slip, and the actions' numbers: here {}.",
        count(impossible_rows(rows, mdp).count()),
        counted(rows.len() as u64, "row"),
        mdp.action_name(action as usize),
        mdp.state_name(state as usize),
        mdp.state_name(next as usize),
        actions.join(", ")
    ))
}

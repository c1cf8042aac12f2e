//! `puzzlebox solve`: the exact values and the optimal policy.

use std::io::{self, Write};

use serde::Serialize;

use super::{Failure, Length, Output, Progress, Source, print_json, table};
use crate::error::Invalid;
use crate::format::{fixed, printable};
use crate::solver::{Aim, Solution, Unsolved};
use crate::world::grid::Board;
use crate::world::{FiniteMdp, Role};

/// A wall's entries are null.
#[derive(Serialize)]
struct Answer<'a> {
    gamma: f64,
    start_value: f64,
    states: Vec<String>,
    values: &'a [f64],
    optimal_actions: Vec<Option<smallvec::SmallVec<[u16; 8]>>>,
    /// One optimal action for each state, such that following them reaches the end.
    policy: Vec<Option<usize>>,
    actions: Vec<String>,
}

pub(super) fn execute(out: &mut impl Write, source: &Source, output: &Output) -> Result<(), Failure> {
    let experiment = source.load(Length::default())?;
    let task =
        experiment.problem().task().map_err(|why| Invalid(why.to_string()).at(source.preset.display()))?;
    let mdp = &task.mdp;
    let progress = Progress::begin("Solving");
    let solved = task
        .solve(&Aim::Optimal, &progress.counting_rounds())
        .and_then(|solution| solution.check_bounded().map(|()| solution));
    let solution = solved.map_err(|why| match why {
        Unsolved::IllConditioned => Failure::Other(format!("{}: {why}", source.preset.display())),
        _ => Invalid(why.to_string()).at(source.preset.display()).into(),
    })?;
    let policy = solution.decisive_actions();
    drop(progress);
    if experiment.preset().world.drawn_for(0).is_some() {
        super::note("note: each seed draws its own arms, and this solves one draw");
    }

    if output.json {
        let states = || (0..mdp.state_count()).map(|state| (mdp.role(state) != Role::Wall).then_some(state));
        let best = |state| solution.best_actions(state).into_iter().map(|action| action as u16).collect();
        let answer = Answer {
            gamma: task.gamma,
            start_value: solution.start_value(),
            states: (0..mdp.state_count()).map(|state| mdp.state_name(state)).collect(),
            values: &solution.values,
            optimal_actions: states().map(|state| state.map(best)).collect(),
            policy: states().map(|state| state.map(|state| policy[state])).collect(),
            actions: (0..mdp.action_count()).map(|action| mdp.action_name(action)).collect(),
        };
        return Ok(print_json(out, &answer)?);
    }
    let start_value = fixed(solution.start_value(), 6).replace('−', "-");
    writeln!(
        out,
        "{}\nγ = {}. The start is worth {start_value}.",
        printable(&experiment.preset().title),
        task.gamma
    )?;
    match mdp.board() {
        Some(board) => print_grids(out, mdp, board, &solution, policy)?,
        None => print_states(out, mdp, &solution, policy)?,
    }
    Ok(())
}

fn print_grids(
    out: &mut impl Write,
    mdp: &FiniteMdp,
    board: &Board,
    solution: &Solution,
    policy: &[usize],
) -> io::Result<()> {
    let letter = |state| board.tile(state).letter.to_string();
    let is_shown = |state| mdp.role(state) != Role::Wall && !board.is_passed_through(state);
    let value = |state: usize| if is_shown(state) { fixed(solution.values[state], 4) } else { letter(state) };
    let arrow = |state: usize| match mdp.role(state) {
        Role::Ordinary if is_shown(state) => board.directions[policy[state]].arrow().to_string(),
        _ => letter(state),
    };
    for layer in 0..board.layers {
        let doors = if board.layers == 1 { "" } else { [", doors shut", ", doors open"][layer] };
        for (heading, cell) in
            [("Optimal values", &value as &dyn Fn(usize) -> String), ("An optimal policy", &arrow)]
        {
            writeln!(out, "\n{heading}{doors}")?;
            let row = |row| (0..board.columns).map(|column| cell(board.state(layer, row, column))).collect();
            table::print(out, &(0..board.rows).map(row).collect::<Vec<_>>(), 0)?;
        }
    }
    Ok(())
}

fn print_states(
    out: &mut impl Write,
    mdp: &FiniteMdp,
    solution: &Solution,
    policy: &[usize],
) -> io::Result<()> {
    let mut rows = vec![["state", "action", "as good", "value"].map(String::from).to_vec()];
    for state in mdp.states() {
        let (action, others) = if mdp.role(state) == Role::Exit {
            ("(terminal)".to_owned(), Vec::new())
        } else if mdp.is_aliased() {
            let mix = solution.policy_to_follow();
            let share =
                |action| format!("{} {:.2}%", mdp.action_name(action), 100.0 * mix.row(state)[action]);
            (mdp.actions(state).map(share).collect::<Vec<_>>().join(", "), Vec::new())
        } else {
            let others = solution.best_actions(state).into_iter().filter(|&action| action != policy[state]);
            (mdp.action_name(policy[state]), others.map(|action| mdp.action_name(action)).collect())
        };
        rows.push(vec![mdp.state_name(state), action, others.join(", "), fixed(solution.values[state], 6)]);
    }
    writeln!(out)?;
    table::print(out, &rows, 3)
}

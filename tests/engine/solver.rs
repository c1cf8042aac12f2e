//! The exact solver, against outside references and on awkward worlds.

use std::sync::Arc;

use puzzlebox::experiment::Experiment;
use puzzlebox::files;
use puzzlebox::solver::{Aim, Chain, PATIENT, Policy, Solution, Task, Unsolved};
use puzzlebox::world::{Grid, WorldSpec};

use crate::support::*;

fn table(transitions: &str, gamma: f64) -> Result<Arc<Solution>, Unsolved> {
    let states =
        serde_json::from_str::<Vec<serde_json::Value>>(&transitions.replace('(', "[").replace(')', "]"))
            .unwrap()
            .len();
    let text = format!(
        "Preset(gamma: {gamma}, world: Table(start: [1{}], transitions: {transitions}))",
        ", 0".repeat(states - 1)
    );
    experiment(&text, &[]).task().solve(&Aim::Optimal, PATIENT)
}

pub fn bellman_residual(task: &Task, values: &[f64]) -> f64 {
    let best = |state| {
        task.mdp
            .actions(state)
            .map(|action| task.mdp.action_value(state, action, task.gamma, values))
            .fold(f64::MIN, f64::max)
    };
    task.mdp.states().map(|state| (best(state) - values[state]).abs()).fold(0.0, f64::max)
}

#[test]
fn every_gymnasium_table_at_every_gamma() {
    for name in [
        "cliffwalking",
        "cliffwalking_slippery",
        "frozenlake_4x4",
        "frozenlake_4x4_slippery",
        "frozenlake_8x8",
        "frozenlake_8x8_slippery",
        "taxi",
    ] {
        let mdp =
            Arc::new(files::read(&data(&format!("gymnasium/{name}.json"))).unwrap().world.compile().unwrap());
        for expected in json(&format!("gymnasium/{name}.values.json"))["solutions"].as_array().unwrap() {
            let solution = Task::new(mdp.clone(), expected["gamma"].as_f64().unwrap())
                .solve(&Aim::Optimal, PATIENT)
                .unwrap();
            assert_close(&solution.values, &numbers(&expected["V"]), 1e-6);
            let actions: Vec<_> = mdp.states().map(|state| solution.best_actions(state)).collect();
            assert_eq!(serde_json::json!(actions), expected["optimal_actions"], "{name}");

            let shown = Policy::choosing(&mdp, |state| Some(solution.decisive_actions()[state]));
            let chain = Chain::from_start(&mdp, |state, row| row.copy_from_slice(shown.row(state)));
            assert!(
                expected["gamma"] != 1.0 || !chain.may_never_end(),
                "{name}: the policy shown must reach an end"
            );
        }
    }
}

#[test]
fn the_four_by_three_world_in_both_editions() {
    assert_exact(&optimal(&experiment("value-iteration", &[])).values, "aima.utilities_3rd");
    assert_exact(
        &optimal(&experiment("value-iteration", &["gamma=0.9"])).values,
        "aima.utilities_3rd_gamma_09",
    );
    let mut fourth = optimal(&experiment("value-iteration", &["world.rewards=OnEntering"])).values.clone();
    assert_eq!((fourth[3], fourth[7]), (0.0, 0.0));
    (fourth[3], fourth[7]) = (1.0, -1.0);
    assert_exact(&fourth, "aima.utilities_4th");
}

#[test]
fn the_four_by_three_policy_flips_at_each_threshold() {
    let policies = textbook("aima.threshold_policies")["value"].as_array().unwrap();
    for (index, threshold) in numbers(&textbook("aima.threshold_values")["value"]).into_iter().enumerate() {
        for (side, offset) in [(0, -1e-4), (1, 1e-4)] {
            let solution = optimal(&experiment(
                "value-iteration",
                &[&format!("world.step_reward={}", threshold + offset)],
            ));
            let expected = policies[index + side]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|row| row.as_str().unwrap().chars());
            for (state, action) in
                expected.enumerate().filter_map(|(state, letter)| Some((state, "URDL".find(letter)?)))
            {
                assert_eq!(solution.best_actions(state), [action], "state {state} near {threshold}");
            }
        }
    }
}

#[test]
fn the_textbook_grids() {
    let five = experiment("policy-iteration", &[]);
    assert_exact(&optimal(&five).values, "grid5x5.optimal");
    let random = Aim::Fixed(Arc::new(Policy::random(&five.task().mdp)));
    assert_exact(&five.task().solve(&random, PATIENT).unwrap().values, "grid5x5.random_policy");

    let rewards = optimal(&experiment("reward-grid", &[]));
    assert_exact(&rewards.values, "simple_gridworld.V");
    assert_exact(&[rewards.start_value()], "simple_gridworld.start_value");
    assert_exact(
        &optimal(&experiment("reward-grid", &["gamma=0.9", "world.slip=0.1"])).values,
        "simple_gridworld.p09_gamma09.V",
    );
    for gamma in ["1", "0.99", "0.95", "0.9"] {
        assert_exact(
            &optimal(&experiment("homework-grid", &[&format!("gamma={gamma}")])).values,
            &format!("homework_grid.2025.gamma_{gamma}.V"),
        );
    }
}

#[test]
fn endless_gain_and_endless_loss_are_reported() {
    let paying = experiment("value-iteration", &["world.step_reward=0.01"]);
    assert!(matches!(paying.task().solve(&Aim::Optimal, PATIENT), Err(Unsolved::EndlessGain(_))));
    assert!(experiment("policy-iteration", &["gamma=1"]).task().solve(&Aim::Optimal, PATIENT).is_err());
    // A pocket with no way out spoils only its own values.
    let pocket = optimal(&experiment(r#"Preset(world: Grid(map: ["SG#."]))"#, &[]));
    assert_close(&pocket.values, &[-1.0, 0.0, f64::NAN, f64::NEG_INFINITY], 0.0);
    assert!(pocket.check_bounded().is_err());
    // Rewards that swing for ever have no sum.
    assert!(table("[[[(1, 1, 1, false)]], [[(1, 0, -1, false)]]]", 1.0).is_err());
}

#[test]
fn awkward_small_worlds() {
    for (transitions, gamma, expected) in [
        // Waiting for ever at no cost beats paying to leave.
        ("[[[(1, 0, 0, false)], [(1, 0, -5, true)]]]", 1.0, &[0.0][..]),
        // A prize on the way to a free loop.
        ("[[[(1, 1, 3, false)]], [[(1, 1, 0, false)]]]", 1.0, &[3.0, 0.0]),
        // A loop that pays and then costs more is no endless gain.
        (
            "[[[(1, 1, 1, false)], [(1, 0, 0, true)]], [[(1, 0, -2, false)], [(1, 1, -9, true)]]]",
            1.0,
            &[0.0, -2.0],
        ),
        // Repeated outcomes add up, and termination belongs to the transition.
        ("[[[(0.25, 0, 4, false), (0.25, 0, 0, false), (0.5, 0, 2, true)]]]", 1.0, &[4.0]),
        ("[[[(1, 1, 2, false)]], [[(1, 1, 7, false)]]]", 0.0, &[2.0, 7.0]),
        ("[[[(1, 1, 1, false)]], [[(1, 0, 1, false)]]]", 0.999999, &[1.0 / (1.0 - 0.999999); 2]),
        // An end that takes a billion tries.
        ("[[[(0.999999999, 0, 0, false), (0.000000001, 0, 1, true)]]]", 1.0, &[1.0]),
    ] {
        assert_close(&table(transitions, gamma).unwrap().values, expected, 1e-6);
    }
}

#[test]
fn a_policy_that_takes_astronomically_long_is_still_evaluated_exactly() {
    // Each step forward has chance 0.1 and each step back 0.9, so the way from cell i takes (9^(i+1) − 1) / 0.8 steps.
    let corridor = experiment(r#"Preset(world: Grid(map: ["S.............................G"]))"#, &[]);
    let chain = Chain::from_start(&corridor.task().mdp, |_, row| row.copy_from_slice(&[0.0, 0.1, 0.0, 0.9]));
    let expected: f64 = (1..=30).map(|i| (9_f64.powi(i) - 1.0) / 0.8).sum();
    assert!((chain.start_value(1.0, PATIENT).unwrap() / -expected - 1.0).abs() < 1e-12);
}

#[test]
fn large_slippery_grids_satisfy_the_bellman_equation() {
    let mut rows = vec![".".repeat(120); 120];
    (rows[0], rows[60], rows[119]) =
        (format!("G{}", ".".repeat(119)), format!("{}..", "#".repeat(118)), format!("S{}", ".".repeat(119)));
    for gamma in ["0.99", "0.99999", "1"] {
        let mut preset = preset("Preset()", &[&format!("gamma={gamma}")]);
        preset.world =
            WorldSpec::Grid(Grid { slip: puzzlebox::world::grid::Slip(0.3), ..Grid::with_map(rows.clone()) });
        let experiment = Experiment::new(preset).unwrap();
        assert!(bellman_residual(experiment.task(), &optimal(&experiment).values) < 1e-9);
    }
}

#[test]
fn the_grid_benchmark_has_its_peers_answer() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/presets/grid.ron");
    assert_close(
        &[optimal(&Experiment::new(files::read(&path).unwrap()).unwrap()).start_value()],
        &[-3.9637],
        1e-4,
    );
}

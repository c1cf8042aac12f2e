//! Worlds compile to the transitions that their sources define.

use std::collections::BTreeMap;

use puzzlebox::experiment::Experiment;
use puzzlebox::files;
use puzzlebox::run::Metric;
use puzzlebox::world::{FiniteMdp, Role, WorldSpec};

use crate::support::*;

pub const WINDY: &str = r#"Grid(map: ["..........", "..........", "..........", "S......G..", "..........", "..........", ".........."],
    wind: [0, 0, 0, 1, 1, 1, 2, 2, 1, 0])"#;

/// Outcomes, added up by next state, reward and termination.
fn merged(mdp: &FiniteMdp, state: usize, action: usize) -> BTreeMap<(u32, i64, bool), i64> {
    let mut merged = BTreeMap::<_, f64>::new();
    for outcome in mdp.outcomes(state, action) {
        *merged.entry((outcome.next, outcome.reward as i64, outcome.terminated)).or_default() +=
            outcome.probability;
    }
    merged.into_iter().map(|(key, probability)| (key, (probability * 1e12).round() as i64)).collect()
}

#[test]
fn grids_equal_gymnasiums_tables() {
    let lake = |name: &str, slip: &str| {
        let map = json(&format!("gymnasium/{name}.values.json"))["map"].to_string();
        let mut preset = puzzlebox::experiment::Preset {
            world: WorldSpec::Grid(files::parse_map(&map, &Default::default()).unwrap().grid),
            ..Default::default()
        };
        preset.set("world.slip", &puzzlebox::param::Value::Number(slip.parse().unwrap())).unwrap();
        (name.to_owned(), Experiment::new(preset).unwrap())
    };
    for (name, ours) in [
        ("cliffwalking".to_owned(), experiment("cliff-walking", &[])),
        ("cliffwalking_slippery".to_owned(), experiment("cliff-walking", &["world.slip=0.6666666666666666"])),
        ("frozenlake_4x4_slippery".to_owned(), experiment("frozen-lake", &[])),
        lake("frozenlake_4x4", "0"),
        lake("frozenlake_8x8_slippery", "0.6666666666666666"),
    ] {
        let (ours, theirs) = (
            &ours.task().mdp,
            files::read(&data(&format!("gymnasium/{name}.json"))).unwrap().world.compile().unwrap(),
        );
        assert_eq!(ours.starts(), theirs.starts());
        // Gymnasium leaves ordinary moves in the row of the cliff's goal, which no episode uses.
        for state in (0..theirs.state_count()).filter(|&state| !(name.starts_with("cliff") && state == 47)) {
            (0..4).for_each(|action| {
                assert_eq!(
                    merged(ours, state, action),
                    merged(&theirs, state, action),
                    "{name} {state} {action}"
                )
            });
        }
    }
}

#[test]
fn wind_and_kings_moves_give_the_textbooks_shortest_routes() {
    let windy = format!("Preset(world: {WINDY})");
    for (set, key) in [
        (&[][..], "four"),
        (&["world.moves=Eight"], "king"),
        (&["world.moves=EightAndStay"], "king_and_stay"),
        (&["world.moves=Eight", "world.gusts=0.6666666666666666"], "king_stochastic"),
    ] {
        assert_exact(
            &[-optimal(&experiment(&windy, set)).start_value()],
            &format!("windy.optimal_steps.{key}"),
        );
    }
}

#[test]
fn a_door_opens_only_after_its_lever() {
    let puzzle = experiment(r#"Preset(world: Grid(map: ["L.SDG"]))"#, &[]);
    assert_eq!(puzzle.task().mdp.state_count(), 10);
    assert_eq!((puzzle.task().mdp.role(3), puzzle.task().mdp.role(8)), (Role::Wall, Role::Ordinary));
    assert_eq!(optimal(&puzzle).start_value(), -6.0);
}

#[test]
fn several_starts_are_equally_likely_and_a_cliff_returns_to_any() {
    let world = experiment(r#"Preset(world: Grid(map: ["SCS", "..G"]))"#, &[]);
    assert_eq!(
        merged(&world.task().mdp, 0, 1).into_keys().collect::<Vec<_>>(),
        [(0, -100, false), (2, -100, false)]
    );
    let at_the_left = each_seed(2000, |seed| f64::from(world.run(0, seed).progress().state == Some(0)));
    assert!((mean(&at_the_left) - 0.5).abs() < 0.045);
}

#[test]
fn reward_noise_has_the_stated_spread_and_leaves_values_alone() {
    let noisy = experiment(
        r#"Preset(world: Grid(map: ["SG"], reward_noise: 2), agents: [(learner: Sarsa(), explore: Optimal)], episodes: 1)"#,
        &[],
    );
    let returns: puzzlebox::experiment::statistics::Tally =
        tails(&noisy, 0, Metric::Return, 4000, 1).into_iter().collect();
    assert_close(&[returns.mean(), returns.sd(), optimal(&noisy).start_value()], &[-1.0, 2.0, -1.0], 0.13);
}

pub const RACE_CAR: &str = r#"Mdp(start: ["cool"], terminal: ["overheated"], transitions: [
    (from: "cool", action: "slow", to: "cool", reward: 1),
    (from: "cool", action: "fast", to: "cool", probability: 0.5, reward: 2),
    (from: "cool", action: "fast", to: "warm", probability: 0.5, reward: 2),
    (from: "warm", action: "slow", to: "cool", probability: 0.5, reward: 1),
    (from: "warm", action: "slow", to: "warm", probability: 0.5, reward: 1),
    (from: "warm", action: "fast", to: "overheated", reward: -10),
    (from: "warm", action: "stop", to: "overheated"),
])"#;

#[test]
fn a_named_world_is_solved_and_learned_with_only_its_allowed_actions() {
    let car = experiment(
        &format!(
            "Preset(world: {RACE_CAR}, gamma: 0.5, max_episode_steps: 50, agents: [(learner: QLearning(alpha: 0.02))])"
        ),
        &[],
    );
    // V(cool) = 2 + (V(cool) + V(warm)) / 4, and V(warm) is one less.
    assert_close(&optimal(&car).values, &[3.5, 2.5, 0.0], 1e-9);
    assert!(
        explained(&car, 0, 3000)
            .iter()
            .filter_map(|step| step.experience)
            .all(|step| (step.state, step.action) != (0, 2))
    );
    assert!(mean(&tails(&car, 0, Metric::RmsError, 20, 10)) < 0.1);
}

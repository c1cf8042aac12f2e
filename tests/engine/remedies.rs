//! Each remedy that a diagnosis offers, tried.

use puzzlebox::run::{Route, diagnose};

use crate::support::*;

const SEEDS: u64 = 60;
const ROOM: &str = r#"Grid(map: ["S.........", "..........", "..........", "..........", "...G......", "..........", "..........", ".........."], step_reward: 0, cells: {'G': (reward: 1)})"#;

/// The remedy that is offered in each seed that ends with this symptom.
fn remedies(source: &str, set: &[&str], symptom: &str) -> Vec<&'static str> {
    let experiment = experiment(source, set);
    let of_seed = |seed| {
        let (mut run, preset) = (experiment.watched_run(0, seed), experiment.preset());
        advance(&mut *run, preset.clock().stop(preset.end()));
        let mdp = &run.problem().task().unwrap().mdp;
        let route = Route::greedy(mdp, run.estimates().unwrap(), mdp.starts()[0].0);
        diagnose(&*run, &route, 1.0)
            .into_iter()
            .find(|found| found.symptom.contains(symptom))
            .map(|found| found.remedy)
    };
    each_seed(SEEDS, of_seed).into_iter().flatten().collect()
}

/// The symptom is common, the remedy says these words, and each way to follow it leaves a quarter of the cases at most.
#[track_caller]
fn assert_cured(source: &str, set: &[&str], symptom: &str, words: &str, cures: &[&[&str]]) {
    let offered = remedies(source, set, symptom);
    assert!(offered.len() >= 5 && offered.iter().all(|remedy| remedy.contains(words)), "{offered:?}");
    for cure in cures {
        let left = remedies(source, &[set, cure].concat(), symptom).len();
        assert!(4 * left <= offered.len(), "{cure:?} leaves {left} of {}", offered.len());
    }
}

#[test]
fn a_loop_from_noise_needs_a_smaller_step_size() {
    assert_cured(
        "cliff-walking",
        &[],
        "loops",
        "α = 0.1, with a run four times",
        &[&["alpha=0.1", "episodes=2000"]],
    );
    assert!(
        remedies("cliff-walking", &["episodes=5000"], "loops").len() >= 5,
        "a longer run would be a remedy too"
    );
}

#[test]
fn a_loop_from_too_little_learning_needs_a_longer_run() {
    assert_cured(
        "Preset(agents: [(learner: QLearning(alpha: 0.1))], episodes: 100)",
        &[],
        "loops",
        "longer run",
        &[&["episodes=1000"]],
    );
    assert_cured(
        "cliff-walking",
        &["alpha=0.05", "episodes=100"],
        "loops",
        "longer run",
        &[&["episodes=3000"]],
    );
    let log = r#"Preset(world: Grid(map: ["S...G"]), gamma: 0.9, sweeps: 3, agents: [(learner: FittedQ(), explore: Logged(log_rows: 12))])"#;
    assert_cured(log, &[], "loops", "more rows and more sweeps", &[&["log_rows=100000", "sweeps=30"]]);
}

#[test]
fn divergence_needs_a_smaller_step_size_or_a_discount() {
    let wild = "Preset(world: Walk(states: 19), episodes: 100, agents: [(learner: TdLambda(alpha: 1, lambda: 1, traces: Accumulating))])";
    assert_cured(wild, &[], "diverged", "smaller step size", &[&["alpha=0.01"]]);
    let log = r#"Preset(world: Grid(map: ["S.."]), sweeps: 3, agents: [(learner: BatchModel(), explore: Logged(log_rows: 50))])"#;
    assert_cured(log, &[], "diverged", "γ below 1", &[&["gamma=0.9"]]);
}

#[test]
fn an_unbounded_policy_needs_a_discount() {
    let stuck = std::fs::read_to_string(case("numbers/never-ending-policy.ron")).unwrap();
    assert_cured(&stuck, &[], "unbounded", "γ below 1", &[&["gamma=0.9"]]);
}

#[test]
fn a_reward_turns_up_with_waiting_or_optimism() {
    let lake = r#"Preset(world: Grid(map: ["SFFF", "FHFH", "FFFH", "HFFG"], cells: {'G': (reward: 1)}, step_reward: 0), gamma: 0.9, episodes: 40, agents: [(learner: QLearning())])"#;
    assert_cured(
        lake,
        &[],
        "No reward",
        "Wait, or raise the start value",
        &[&["episodes=1000"], &["initial_value=1"]],
    );
}

#[test]
fn cut_offs_need_a_higher_limit() {
    assert_cured(
        "cliff-walking",
        &["max_episode_steps=12"],
        "step limit",
        "Raise the limit",
        &[&["max_episode_steps=1000"]],
    );
}

#[test]
fn an_unvisited_world_needs_optimism_or_chance() {
    let room = format!("Preset(world: {ROOM}, gamma: 0.9, episodes: 60, agents: [(learner: SarsaLambda())])");
    assert_cured(
        &room,
        &[],
        "unvisited",
        "raise the start value, or act at random",
        &[&["initial_value=1"], &["epsilon=1"]],
    );
}

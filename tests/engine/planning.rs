//! Dynamic programming, by hand and against the solver.

use std::sync::Arc;

use proptest::prelude::*;
use puzzlebox::experiment::{Experiment, Preset};
use puzzlebox::run::{Notation, WorkedUpdate};
use puzzlebox::solver::{Aim, PATIENT, Policy};
use puzzlebox::world::{Entry, TransitionTable, WorldSpec};

use crate::solver::bellman_residual;
use crate::support::*;

const FOUR_BY_FOUR: &str = r#"Preset(world: Grid(map: ["G...", "....", "....", "...G"], start: Anywhere), sweeps: 1, agents: [(learner: PolicyEvaluation())])"#;

#[test]
fn a_backup_reads_like_the_book() {
    let step = &explained(&experiment("value-iteration", &[]), 0, 3)[2];
    let worked = WorkedUpdate::new(&step.updates[0], &step.sources, Notation::U, 2);
    assert_eq!(
        WorkedUpdate::text(&worked.numbers),
        "0.760 ← −0.04 + 1 × (0.8×1.000 + 0.1×0.000 + 0.1×0.000)"
    );
    assert!(WorkedUpdate::text(&worked.symbols).starts_with("U(s) ← max"));
}

#[test]
fn two_array_sweeps_give_the_books_tables_and_in_place_ones_do_not() {
    let values = |set: &[&str]| state_values(&*finished(&experiment(FOUR_BY_FOUR, set), 0, 0));
    for sweeps in [1, 2, 3, 10] {
        assert_exact(&values(&[&format!("sweeps={sweeps}")]), &format!("grid4x4.sweep_{sweeps}"));
    }
    assert_exact(&values(&["sweeps=600"]), "grid4x4.random_policy");
    // The second cell already sees its neighbour's −1: −1 + (0 + 0 + 0 − 1) / 4.
    assert_eq!(values(&["arrays=InPlace"])[..4], [0.0, -1.0, -1.25, -1.3125]);
}

#[test]
fn evaluation_and_improvement_take_turns() {
    let steps = explained(&experiment("policy-iteration", &[]), 1, 25 * 9);
    let operators: Vec<bool> =
        steps.iter().step_by(25).map(|step| step.updates[0].rule.operator == "max").collect();
    assert_eq!(operators, [false, false, false, true, false, false, false, true, false]);
}

/// Tables with self-loops, repeated outcomes, ties and unreachable states.
fn tables() -> impl Strategy<Value = Vec<Vec<Vec<Entry>>>> {
    (1..8_u32, 1..4_usize).prop_flat_map(|(states, actions)| {
        let entry = (1..4_u8, 0..states, -3..3_i8, prop::bool::weighted(0.15));
        let outcomes = prop::collection::vec(entry, 1..4).prop_map(|entries| {
            let total: u8 = entries.iter().map(|entry| entry.0).sum();
            entries
                .into_iter()
                .map(|(weight, next, reward, ends)| {
                    (f64::from(weight) / f64::from(total), next, reward.into(), ends)
                })
                .collect()
        });
        prop::collection::vec(prop::collection::vec(outcomes, actions), states as usize)
    })
}

fn planners(transitions: Vec<Vec<Vec<Entry>>>, gamma: f64, sweeps: u32, arrays: &str) -> Experiment {
    let agents = "[(learner: ValueIteration()), (learner: PolicyIteration()), (learner: ModifiedPolicyIteration()), (learner: PolicyEvaluation())]";
    let start = (0..transitions.len()).map(|state| f64::from(state == 0)).collect();
    let world = WorldSpec::Table(TransitionTable {
        start: Arc::new(start),
        transitions: Arc::new(transitions),
        ..TransitionTable::default()
    });
    let text = format!("Preset(gamma: {gamma}, sweeps: {sweeps}, agents: {agents})");
    Experiment::new(Preset { world, ..preset(&text, &[&format!("arrays={arrays}")]) }).unwrap()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_planner_agrees_with_the_solver(transitions in tables(), gamma in prop::sample::select(&[0.0, 0.3, 0.9, 0.95][..]), in_place: bool) {
        let experiment = planners(transitions, gamma, 900, if in_place { "InPlace" } else { "Two" });
        let best = optimal(&experiment);
        prop_assert!(bellman_residual(experiment.task(), &best.values) < 1e-9);
        (0..3).for_each(|agent| assert_close(&state_values(&*finished(&experiment, agent, 0)), &best.values, 1e-6));
        let random = experiment.task().solve(&Aim::Fixed(Arc::new(Policy::random(&experiment.task().mdp))), PATIENT).unwrap();
        assert_close(&state_values(&*finished(&experiment, 3, 0)), &random.values, 1e-6);
    }

    /// With costs alone, value iteration from 0 falls to the optimal values, or without end.
    #[test]
    fn at_gamma_one_the_solver_is_the_limit_of_value_iteration(mut transitions in tables()) {
        transitions.iter_mut().flatten().flatten().for_each(|entry| entry.2 = entry.2.min(0.0));
        let (shorter, experiment) = (planners(transitions.clone(), 1.0, 3000, "Two"), planners(transitions, 1.0, 6000, "Two"));
        let [earlier, later] = [&shorter, &experiment].map(|experiment| state_values(&*finished(experiment, 0, 0)));
        for ((exact, earlier), later) in optimal(&experiment).values.iter().zip(earlier).zip(later) {
            let agrees = if exact.is_finite() { (exact - later).abs() <= earlier - later + 1e-6 } else { later < earlier - 1.0 };
prop_assert!(agrees, "{exact} against {later}");
        }
    }

    /// With gains too, the solver either proves values unbounded or finds a policy that earns them.
    #[test]
    fn at_gamma_one_the_policy_shown_earns_the_values(transitions in tables()) {
        let experiment = planners(transitions, 1.0, 2000, "Two");
        let (task, growth) = (experiment.task(), state_values(&*finished(&experiment, 0, 0)));
        match task.solve(&Aim::Optimal, PATIENT) {
            Ok(best) if best.check_bounded().is_ok() => {
                prop_assert!(bellman_residual(task, &best.values) < 1e-9);
                let shown = Policy::choosing(&task.mdp, |state| Some(best.decisive_actions()[state]));
                assert_close(&task.solve(&Aim::Fixed(Arc::new(shown)), PATIENT).unwrap().values, &best.values, 1e-6);
            }
            Err(puzzlebox::solver::Unsolved::EndlessGain(_)) => prop_assert!(growth.iter().any(|&value| value > 5.0)),
            _ => {}
        }
    }
}

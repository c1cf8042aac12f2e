//! Agents that learn a model: ADP, maximum likelihood, Dyna and prioritized sweeping.

use puzzlebox::experiment::{Experiment, Preset};
use puzzlebox::run::{Metric, Run, Stop};

use crate::support::*;

/// Walks right along `S.G` by hand, where only the goal pays, and gives Q(·, right) after these many steps.
fn rightward(learner: &str, steps: u64) -> Vec<f64> {
    let world = r#"Grid(map: ["S.G"], step_reward: 0, cells: {'G': (reward: 1)})"#;
    let text = format!(
        "Preset(world: {world}, gamma: 0.5, moves: [(actions: [1, 1])], agents: [(learner: {learner})])"
    );
    let mut run = experiment(&text, &[]).watched_run(0, 0);
    advance(&mut *run, Stop::after_steps(steps));
    action_values(&*run).into_iter().skip(1).step_by(4).take(2).collect()
}

#[test]
fn two_steps_by_hand() {
    assert_eq!(rightward("ActiveAdp()", 2), [0.5, 1.0]);
    // One sweep carries the news one state back, and no further.
    assert_eq!(rightward("ActiveAdp(planning_sweeps: 1)", 2), [0.0, 1.0]);
    assert_eq!(
        (rightward("MaximumLikelihood(initial_value: 3)", 1), rightward("MaximumLikelihood()", 2)),
        (vec![3.0, 3.0], vec![0.5, 1.0])
    );
    // Right is known after one try, and leads to a state whose other actions are still hoped to be worth 2.
    assert_eq!(
        (rightward("ExploringAdp(tries: 1)", 2), rightward("ExploringAdp(tries: 2)", 2)),
        (vec![1.0, 1.0], vec![2.0, 2.0])
    );
    assert_eq!(rightward("PrioritizedSweeping(alpha: 0.5, planning_steps: 1)", 2), [0.125, 0.5]);
    assert_close(&rightward("DynaQ(alpha: 0.5, planning_steps: 200)", 2), &[0.5, 1.0], 1e-9);
}

#[test]
fn dyna_q_plus_adds_its_bonus_only_in_planning() {
    let text = r#"Preset(world: Grid(map: ["S..G"], step_reward: 0), moves: [(actions: [1, 1, 3, 3])], agents: [(learner: DynaQPlus(kappa: 0.5, planning_steps: 300))])"#;
    let fourth = &explained(&experiment(text, &[]), 0, 4)[3];
    let bonus = |state, action| {
        fourth.updates[1..]
            .iter()
            .find(|update| (update.state, update.action) == (state, Some(action)))
            .unwrap()
            .reward
    };
    // Tried at step 1, tried just now, and never tried.
    assert_close(
        &[fourth.updates[0].reward, bonus(0, 1), bonus(1, 3), bonus(0, 0)],
        &[0.0, 0.5 * 3_f64.sqrt(), 0.0, 1.0],
        1e-12,
    );
}

#[test]
fn a_learned_model_counts_what_happened_and_holds_only_that() {
    let run = finished(&experiment("passive-learning", &["episodes=2000"]), 1, 0);
    let model = run.internals().model.unwrap();
    let up = model.pair(8, 0).unwrap();
    let reached = up.outcomes.iter().find(|outcome| outcome.next == 4).unwrap().count;
    assert_close(&[reached / up.count, up.reward_sum / up.count], &[0.8, -0.04], 0.04);
    assert!(model.pair(8, 1).is_none() && model.pair(11, 3).is_none());

    let mut large = preset("Preset(steps: 500, agents: [(learner: MaximumLikelihood())])", &[]);
    large.world.grid_mut().unwrap().resize(300, 300);
    assert!(
        finished(&Experiment::new(large).unwrap(), 0, 0).internals().model.unwrap().bytes() < 8 * 300 * 300
    );
}

/// What the policy that a run would follow next loses at the start, and its action there. Ties go to the first.
fn loss_and_first_move(experiment: &Experiment, run: &dyn Run) -> (f64, bool, bool) {
    let (mdp, best) = (&experiment.task().mdp, optimal(experiment));
    let policy = puzzlebox::solver::Policy::from_fn(mdp, |state, row| {
        run.estimates().unwrap().greedy_policy(state, row)
    });
    let value =
        puzzlebox::solver::Chain::from_start(mdp, |state, row| row.copy_from_slice(policy.row(state)))
            .start_value(1.0, puzzlebox::solver::PATIENT);
    let is_optimal = experiment
        .task()
        .reachable()
        .iter()
        .all(|&state| policy.row(state)[best.best_actions(state)[0]] == 1.0);
    (best.start_value() - value.unwrap(), policy.row(8)[1] == 1.0, is_optimal)
}

#[test]
fn greedy_and_exploring_adp_on_the_four_by_three_world() {
    for (agent, name, tries, trials) in [
        (0, "greedy_random_ties", 5, 100),
        (0, "greedy_random_ties", 5, 500),
        (1, "explore_Ne5", 5, 20),
        (1, "explore_Ne5", 5, 100),
        (1, "explore_Ne5", 5, 500),
        (1, "explore_Ne50", 50, 500),
    ] {
        let experiment =
            experiment("greedy-agent", &[&format!("episodes={trials}"), &format!("tries={tries}")]);
        let runs =
            each_seed(1000, |seed| loss_and_first_move(&experiment, &*finished(&experiment, agent, seed)));
        let check = |what: &str, holds: fn(&(f64, bool, bool)) -> bool| {
            assert_sampled(
                &runs.iter().map(|run| f64::from(holds(run))).collect::<Vec<_>>(),
                &format!("aima.{name}.trials_{trials}.{what}"),
            );
        };
        check("suboptimal_from_start", |run| run.0 > 1e-6);
        check("loss_over_005", |run| run.0 > 0.05);
        check("goes_right_from_start", |run| run.1);
        check("all_nine_optimal", |run| run.2);
    }
}

#[test]
fn the_dyna_maze() {
    for n in [0, 5, 50] {
        let steps = |episodes, tail| {
            tails(
                &experiment("dyna-maze", &[&format!("planning_steps={n}"), &format!("episodes={episodes}")]),
                1,
                Metric::Steps,
                100,
                tail,
            )
        };
        [2, 3, 5, 10, 25]
            .into_iter()
            .for_each(|episode| assert_sampled(&steps(episode, 1), &format!("dyna.n_{n}.episode_{episode}")));
        assert_sampled(&steps(50, 10), &format!("dyna.n_{n}.episodes_41_50"));
    }
}

#[test]
fn the_blocking_and_shortcut_mazes() {
    let blocking = preset("changing-maze", &[]);
    let mut shortcut =
        Preset { ..preset("changing-maze", &["steps=6000", "planning_steps=50", "kappa=0.001"]) };
    shortcut.world.grid_mut().unwrap().map[3] = ".########".to_owned();
    (shortcut.changes[0].after, shortcut.changes[0].map.as_mut().unwrap()[3]) =
        (3000, ".#######.".to_owned());
    for (maze, preset, seeds) in [("blocking", blocking, 1000), ("shortcut", shortcut, 100)] {
        let (switch, end, experiment) =
            (preset.changes[0].after, preset.length(), Experiment::new(preset).unwrap());
        for (agent, name) in ["dyna_q", "dyna_q_plus"].into_iter().enumerate() {
            let goals = each_seed(seeds, |seed| {
                let mut run = experiment.run(agent, seed);
                [switch, end - 1000, end].map(|steps| {
                    (advance(&mut *run, Stop::after_steps(steps)), run.progress().finished_episodes() as f64)
                        .1
                })
            });
            let check = |what: &str, read: fn(&[f64; 3]) -> f64| {
                assert_sampled(&goals.iter().map(read).collect::<Vec<_>>(), &format!("{maze}.{name}.{what}"))
            };
            check("at_switch", |goals| goals[0]);
            check("end", |goals| goals[2]);
            check("last1000", |goals| goals[2] - goals[1]);
            if (maze, name) == ("blocking", "dyna_q") {
                check("stuck", |goals| f64::from(goals[2] == goals[1]));
            }
        }
    }
}

#[test]
fn with_enough_experience_every_model_learner_finds_the_optimal_values() {
    for learner in ["ActiveAdp()", "MaximumLikelihood()", "PrioritizedSweeping(alpha: 1, threshold: 1e-7)"] {
        let text = format!(
            r#"Preset(world: Grid(map: ["...", ".#-", "S.+"], slip: 0.2, step_reward: -0.1), gamma: 0.9, steps: 60000, agents: [(learner: {learner}, explore: Random)])"#
        );
        assert!(mean(&tails(&experiment(&text, &[]), 0, Metric::RmsError, 4, 1)) < 0.02, "{learner}");
    }
}

#[test]
fn adp_gives_up_solving_a_policy_that_never_ends() {
    let agent = r#"(learner: PassiveAdp(), explore: Arrows(["<.."]))"#;
    let stuck =
        experiment(&format!(r#"Preset(world: Grid(map: ["S.G"]), episodes: 2, agents: [{agent}])"#), &[]);
    let run = finished(&stuck, 0, 0);
    assert!(run.progress().cut_offs == 2 && run.effort() < 10 * run.progress().total_steps);
}

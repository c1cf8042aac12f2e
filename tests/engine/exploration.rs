//! Schedules, ways to explore, bandits, Double Q-learning and learned policies.

use puzzlebox::agent::exploration::gittins::{Gittins, gittins_index};
use puzzlebox::agent::exploration::thompson::Thompson;
use puzzlebox::agent::exploration::{Boltzmann, Bonus, BonusKind, Confidence, CountBased, Temperature};
use puzzlebox::agent::policy_gradient::actor::{Floor, Softmax};
use puzzlebox::agent::{ActionDraw, Behaviour, Experience};
use puzzlebox::param::Clocked;
use puzzlebox::run::{Metric, Route, RouteEnd, Stop};
use puzzlebox::solver::{Aim, PATIENT, softmax};
use puzzlebox::value::Row;
use puzzlebox::world::Rng;
use puzzlebox::world::bandit::{Bandit, Payout};
use rand::{Rng as _, RngExt, SeedableRng};

use crate::support::*;

#[test]
fn schedules_go_by_the_clock_that_they_name() {
    let alphas = |schedule: &str| {
        let text = format!(
            "Preset(world: Walk(states: 99), max_episode_steps: 2, agents: [(learner: Td(alpha: 1, alpha_schedule: {schedule}))])"
        );
        explained(&experiment(&text, &[]), 0, 5)
            .iter()
            .map(|step| step.updates[0].alpha.unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(alphas("(shape: Exponential, factor: 0.5, clock: Step)"), [1.0, 0.5, 0.25, 0.125, 0.0625]);
    assert_eq!(alphas("(shape: Exponential, factor: 0.5, clock: Episode)"), [1.0, 1.0, 0.5, 0.5, 0.25]);
    assert_eq!(alphas("(shape: Linear, to: 0.5, over: 2, clock: Step)"), [1.0, 0.75, 0.5, 0.5, 0.5]);
    // Every other step leaves the start.
    let by_visits = alphas("(shape: Harmonic, delay: 60, clock: Visit)");
    assert_eq!(
        [by_visits[0], by_visits[1], by_visits[2], by_visits[4]],
        [1.0, 1.0, 60.0 / 61.0, 60.0 / 62.0]
    );
    let complaint = refusal(
        "Preset(agents: [(learner: Sarsa(), explore: EpsilonGreedy(epsilon_schedule: (shape: Linear, to: 1.5)))])",
    );
    assert!(complaint.contains("`epsilon_to` must be a number from 0 to 1"), "{complaint}");
}

#[test]
fn softmax_never_overflows() {
    for (mut row, temperature, expected) in [
        ([1000.0, 999.0], 1.0, [0.7311, 0.2689]),
        ([-999.0, -1000.0], 1.0, [0.7311, 0.2689]),
        ([1e300, -1e300], 1e-300, [1.0, 0.0]),
        ([1.0, 1.0], 0.0, [0.5, 0.5]),
        ([5.0, f64::NEG_INFINITY], 1e12, [1.0, 0.0]),
    ] {
        softmax(&mut row, temperature);
        assert_close(&row, &expected, 1e-4);
    }
}

fn pull(behaviour: &mut dyn Behaviour<usize>, action: usize, reward: f64) {
    behaviour.observe(
        Experience { state: 0, action, reward, next_state: 0, terminated: true, truncated: false },
        0.9,
        ActionDraw { random_bits: 0, forced_action: None },
    );
}

#[test]
fn probabilities_sum_to_one_and_match_the_frequencies() {
    let mut rng = Rng::seed_from_u64(0);
    for round in 0..8 {
        let bandit = |payout| Bandit { payout, means: vec![0.5; 4], ..Bandit::default() };
        let behaviours: [Box<dyn Behaviour<usize>>; 6] = [
            Box::new(Boltzmann(Clocked::new(Temperature(rng.random()), Default::default()))),
            Box::new(CountBased::new(BonusKind::Bound(Confidence(1.0)), 1, 4)),
            Box::new(Thompson::new(&bandit(Payout::Normal))),
            Box::new(Thompson::new(&bandit(Payout::Bernoulli))),
            Box::new(Gittins::new(4, 0.9)),
            Box::new(Softmax {
                floor: Floor(rng.random::<f64>() / 4.0),
                action_count: 4,
                forbidden: Default::default(),
            }),
        ];
        for mut behaviour in behaviours {
            // Lopsided experience makes some beliefs far narrower than others.
            (0..round * round * round).for_each(|_| {
                pull(
                    &mut *behaviour,
                    (rng.random::<f64>().powi(4) * 4.0) as usize,
                    f64::from(rng.random::<bool>()),
                )
            });
            let values: [f64; 4] = std::array::from_fn(|_| rng.random());
            let ([mut probabilities, mut frequencies], row) = ([[0.0; 4]; 2], Row::new(&values));
            behaviour.probabilities(0, row, &mut probabilities);
            (0..40_000).for_each(|_| {
                frequencies[behaviour.choose(
                    0,
                    row,
                    ActionDraw { random_bits: rng.next_u64(), forced_action: None },
                )] += 1.0 / 40_000.0
            });
            assert_close(&[probabilities.iter().sum()], &[1.0], 1e-9);
            assert_close(&frequencies, &probabilities, 0.01);
        }
    }
}

#[test]
fn an_upper_bound_and_a_bonus_by_hand() {
    let mut ucb = CountBased::new(BonusKind::Bound(Confidence(2.0)), 1, 3);
    [0, 0, 1].into_iter().for_each(|arm| pull(&mut ucb, arm, 0.0));
    let (_, bounds) = ucb.indices(0, Row::new(&[1.0, 0.0, 0.0])).unwrap();
    assert_close(
        &bounds,
        &[1.0 + 2.0 * (4_f64.ln() / 2.0).sqrt(), 2.0 * 4_f64.ln().sqrt(), f64::INFINITY],
        1e-12,
    );
    let mut bonus = CountBased::new(BonusKind::Bonus(Bonus(3.0)), 1, 2);
    (0..3).for_each(|_| pull(&mut bonus, 0, 0.0));
    assert_eq!(bonus.indices(0, Row::new(&[1.0, 0.0])).unwrap().1, [2.5, 3.0]);
}

#[test]
fn the_ten_armed_testbed() {
    let average = "SampleAverage()";
    for (name, learner, explore, centre) in [
        ("greedy", average, "Greedy", 0),
        ("eps_0.01", average, "EpsilonGreedy(epsilon: 0.01)", 0),
        ("eps_0.1", average, "EpsilonGreedy(epsilon: 0.1)", 0),
        ("optimistic_5", "QLearning(alpha: 0.1, initial_value: 5)", "Greedy", 0),
        ("eps_0.1_alpha_0.1", "QLearning(alpha: 0.1)", "EpsilonGreedy(epsilon: 0.1)", 0),
        ("ucb_2", average, "Ucb(c: 2)", 0),
        ("ucb_1", average, "Ucb(c: 1)", 0),
        ("gradient_0.1_baseline", "GradientBandit(alpha: 0.1)", "Softmax()", 4),
        ("gradient_0.4_baseline", "GradientBandit(alpha: 0.4)", "Softmax()", 4),
        ("gradient_0.1_no_baseline", "GradientBandit(alpha: 0.1, baseline: Zero)", "Softmax()", 4),
        ("gradient_0.4_no_baseline", "GradientBandit(alpha: 0.4, baseline: Zero)", "Softmax()", 4),
    ] {
        let testbed = experiment(
            &format!(
                "Preset(world: Bandit(centre: {centre}), episodes: 1000, agents: [(learner: {learner}, explore: {explore})])"
            ),
            &[],
        );
        for (what, metric, tail) in [
            ("reward_all", Metric::Return, 1000),
            ("reward_late", Metric::Return, 100),
            ("optimal_late", Metric::BestAction, 100),
        ] {
            assert_sampled(&tails(&testbed, 0, metric, 2000, tail), &format!("bandit.{name}.{what}"));
        }
    }
}

#[test]
fn gittins_indices() {
    let table: Vec<f64> =
        (0..100).map(|cell| gittins_index(f64::from(cell % 10), f64::from(cell / 10), 0.9)).collect();
    assert_close(&table, &numbers(&textbook("gittins.gamma_09.rows_losses_columns_wins")["value"]), 1e-4);
    assert_close(&[gittins_index(0.0, 0.0, 0.99), gittins_index(2.0, 0.0, 0.0)], &[0.86986, 0.75], 1e-4);
    // The agent puts off computing some indices, and must still always pull the highest.
    let (mut agent, mut rng, row) = (Gittins::new(4, 0.9), Rng::seed_from_u64(3), Row::new(&[0.0; 4]));
    for _ in 0..300 {
        let (arm, (_, indices)) = (
            agent.choose(0, row, ActionDraw { random_bits: rng.next_u64(), forced_action: None }),
            agent.indices(0, row).unwrap(),
        );
        assert!(indices.iter().all(|&index| index <= indices[arm] + 1e-5));
        pull(&mut agent, arm, f64::from(rng.random::<f64>() < 0.3));
    }
}

#[test]
fn double_q_values_one_tables_favourite_by_the_other() {
    let steps = explained(&experiment("Preset(agents: [(learner: DoubleQ())])", &["gamma=0.9"]), 0, 3000);
    let mut tables = [[[0.0_f64; 4]; 48]; 2];
    for step in &steps {
        let (lived, coin) =
            (step.experience.unwrap(), usize::from(step.updates[0].rule.estimate == "Q₂(s,a)"));
        let favourite = step.sources.first().map(|source| source.action.unwrap());
        assert!(favourite.is_none_or(|favourite| {
            tables[coin][lived.next_state]
                .iter()
                .all(|&value| value <= tables[coin][lived.next_state][favourite])
        }));
        let target = lived.reward
            + 0.9 * favourite.map_or(0.0, |favourite| tables[1 - coin][lived.next_state][favourite]);
        tables[coin][lived.state][lived.action] += 0.5 * (target - tables[coin][lived.state][lived.action]);
        assert_eq!(step.updates[0].new, tables[coin][lived.state][lived.action]);
    }
}

#[test]
fn maximization_bias() {
    for (agent, name, copies) in [(0, "q", 10), (1, "double", 10), (0, "q", 2), (0, "q", 100)] {
        let text = puzzlebox::files::preset_to_text(&preset("maximization-bias", &[]))
            .replace("copies: 10", &format!("copies: {copies}"));
        let left = |episodes, tail| -> Vec<f64> {
            tails(
                &experiment(&text, &[&format!("episodes={episodes}")]),
                agent,
                Metric::BestAction,
                1000,
                tail,
            )
            .iter()
            .map(|right| 1.0 - right)
            .collect()
        };
        [1, 25, 50, 100, 300].into_iter().for_each(|episode| {
            assert_sampled(&left(episode, 1), &format!("maxbias.{name}_{copies}.episode_{episode}"))
        });
        assert_sampled(&left(300, 50), &format!("maxbias.{name}_{copies}.episodes_251_300"));
    }
}

#[test]
fn the_windy_gridworld() {
    let text = format!(
        "Preset(world: {}, agents: [(learner: Sarsa()), (learner: QLearning()), (learner: ExpectedSarsa())])",
        crate::worlds::WINDY
    );
    let windy = experiment(&text, &[]);
    for (agent, name) in ["sarsa", "q_learning", "expected_sarsa"].into_iter().enumerate() {
        assert_sampled(
            &tails(&windy, agent, Metric::Steps, 100, 100),
            &format!("windy.{name}.steps_401_500"),
        );
    }
    let lesson = experiment("windy-gridworld", &[]);
    let runs = each_seed(1000, |seed| {
        let mut run = lesson.run(0, seed);
        advance(&mut *run, Stop::after_steps(8000));
        let route = Route::greedy(&lesson.task().mdp, run.estimates().unwrap(), 30);
        let arrives = route.end == RouteEnd::Arrives;
        [
            run.progress().finished_episodes() as f64,
            f64::from(arrives && route.moves.len() == 15),
            f64::from(!arrives),
        ]
    });
    for (index, what) in ["episodes_in_8000_steps", "greedy_optimal", "greedy_loops"].into_iter().enumerate()
    {
        assert_sampled(
            &runs.iter().map(|run| run[index]).collect::<Vec<_>>(),
            &format!("windy.sarsa.{what}"),
        );
    }
}

#[test]
fn monte_carlo_control_and_boltzmann_converge_to_their_own_truth() {
    let fading = "alpha: 1, alpha_schedule: (shape: Harmonic, clock: Visit, delay: 5)";
    for agent in [
        format!("learner: MonteCarloControl({fading}), explore: EpsilonGreedy(epsilon: 0.4)"),
        format!("learner: Sarsa({fading}), explore: Boltzmann(temperature: 0.5)"),
        format!("learner: NStepSarsa({fading}), explore: EpsilonGreedy(epsilon: 0.4)"),
    ] {
        let text = format!(
            r#"Preset(world: Grid(map: ["...", "S-+"], step_reward: -0.1), gamma: 0.9, episodes: 20000, agents: [({agent})])"#
        );
        assert!(mean(&tails(&experiment(&text, &[]), 0, Metric::RmsError, 10, 1)) < 0.02, "{agent}");
    }
}

#[test]
fn policy_gradient_steps_by_hand() {
    // The first of two equally likely actions pays 2, so the preferences part by α × signal.
    let after = |learner: &str| {
        let text = format!(
            "Preset(world: Bandit(means: [2, 0], noise: 0), moves: [(actions: [0])], agents: [(learner: {learner})])"
        );
        explained(&experiment(&text, &[]), 0, 1)[0].actor().unwrap().new_chance
    };
    let parted_by = |gap: f64| 1.0 / (1.0 + (-gap).exp());
    let found = [
        "Reinforce(alpha: 0.25)",
        "ActorCritic(actor_alpha: 0.5, initial_value: 0.5)",
        "GradientBandit(alpha: 1)",
        "GradientBandit(alpha: 1, baseline: Zero)",
    ];
    assert_close(&found.map(after), &[parted_by(0.5), parted_by(0.75), 0.5, parted_by(2.0)], 1e-12);
}

#[test]
fn the_slope_of_a_floored_policy_matches_finite_differences() {
    let (policy, preferences) =
        (Softmax { floor: Floor(0.1), action_count: 3, forbidden: Default::default() }, [0.3, -1.0, 2.0]);
    let log_chance = |nudged: usize, by: f64| {
        let (mut row, mut chances) = (preferences, [0.0; 3]);
        row[nudged] += by;
        policy.probabilities(0, Row::new(&row), &mut chances);
        chances[1].ln()
    };
    let mut slopes = [0.0; 3];
    Behaviour::<usize>::log_gradient(&policy, Row::new(&preferences), 1, &mut slopes);
    assert_close(
        &slopes,
        &[0, 1, 2].map(|action| (log_chance(action, 1e-6) - log_chance(action, -1e-6)) / 2e-6),
        1e-8,
    );
}

#[test]
fn an_actor_keeps_its_constraints_and_is_measured_by_them() {
    let mut preset = preset("actor-critic", &["floor=0.05"]);
    preset.agents[0].constraints().unwrap().forbid.insert("(1,1)".to_owned(), vec!["up".to_owned()]);
    let constrained = puzzlebox::experiment::Experiment::new(preset).unwrap();
    for step in explained(&constrained, 0, 5000) {
        let is_banned = |action| step.experience.unwrap().state == 8 && action == 0;
        assert!(step.choice.probabilities.iter().enumerate().all(|(action, &chance)| if is_banned(action) {
            chance == 0.0
        } else {
            chance >= 0.05
        }));
    }
    let worth = |aim| constrained.task().solve(&aim, PATIENT).unwrap().start_value();
    assert!(worth(constrained.run(0, 0).estimates().unwrap().aim()) < worth(Aim::BestSoft(0.2)) - 0.01);
}

#[test]
fn the_short_corridor() {
    let corridor = experiment("short-corridor", &[]);
    let best = optimal(&corridor);
    assert_exact(&[best.start_value()], "corridor.best_value");
    assert_exact(&[best.policy_to_follow().row(0)[1]], "corridor.best_p");
    for (agent, name, alpha) in [(0, "2^-12", -12), (0, "2^-13", -13), (0, "2^-14", -14), (1, "baseline", -9)]
    {
        let returns = tails(
            &experiment("short-corridor", &[&format!("alpha={}", 2_f64.powi(alpha))]),
            agent,
            Metric::Return,
            1000,
            100,
        );
        let collapsed: Vec<f64> = returns.iter().map(|&late| f64::from(late < -200.0)).collect();
        assert_sampled(&collapsed, &format!("corridor.reinforce_{name}.collapsed"));
        assert_sampled(
            &returns.into_iter().filter(|&late| late >= -200.0).collect::<Vec<_>>(),
            &format!("corridor.reinforce_{name}.return_901_1000"),
        );
    }
}

//! Features, networks and continuous worlds.

use puzzlebox::agent::Explanation;
use puzzlebox::experiment::{Experiment, FeatureSpec, LearnerSpec};
use puzzlebox::run::rollout::Rollout;
use puzzlebox::run::{Meter, Metric, Run, Stop};
use puzzlebox::solver::PATIENT;
use puzzlebox::value::Function;
use puzzlebox::value::network::{Adam, Hidden, Layers, Network, NetworkSettings, Pass};
use puzzlebox::value::tiles::{TileSettings, Tiles};
use puzzlebox::world::{Physics, Point, Rng, Space};
use rand::{RngExt, SeedableRng};

use crate::lessons::{score, tried};
use crate::support::*;

fn weights(run: &dyn Run) -> Vec<f64> {
    let Some(Function::Linear(linear)) = run.internals().function else { panic!("no features") };
    linear.weights().collect()
}

fn place(json: &serde_json::Value) -> [f64; 4] {
    std::array::from_fn(|axis| json[axis].as_f64().unwrap_or(0.0))
}

#[test]
fn the_physics_match_gymnasiums_trajectories() {
    // The acrobot's four-stage integrator gathers more rounding.
    let worlds = [
        ("mountaincar", Physics::MountainCar, 1e-12),
        ("cartpole", Physics::CartPole, 1e-12),
        ("acrobot", Physics::Acrobot, 1e-10),
    ];
    for (name, physics, tolerance) in worlds {
        for trajectory in json(&format!("gymnasium/{name}.json"))["trajectories"].as_array().unwrap() {
            let mut at = place(&trajectory["start"]);
            for (step, action) in numbers(&trajectory["actions"]).into_iter().enumerate() {
                let (next, reward, ends) = physics.advance(at, action as usize);
                at = place(&trajectory["states"][step]);
                assert_close(&next, &at, tolerance);
                assert_eq!(trajectory["terminated"][step], ends);
                assert_eq!(trajectory["rewards"][step], reward);
            }
        }
    }
}

#[test]
fn the_cars_tiles_are_the_textbooks_even_at_the_corners() {
    let (settings, mut rng) = (TileSettings::default(), Rng::seed_from_u64(0));
    let tiles = Tiles::new(&settings, &[[-1.2, 0.5], [-0.07, 0.07]]);
    let mut places = vec![[-1.2, -0.07], [-1.2, 0.07], [0.5, -0.07], [0.5, 0.07]];
    places.extend((0..2000).map(|_| [rng.random_range(-1.2..0.5), rng.random_range(-0.07..0.07)]));
    let (mut ours, mut theirs) = (std::collections::HashMap::new(), std::collections::HashMap::new());
    for (index, [x, v]) in places.into_iter().enumerate() {
        let mut on = Vec::new();
        tiles.each(&[x, v, 0.0, 0.0], |tile| on.push(tile));
        assert!(on.len() == 8 && on.is_sorted_by(|a, b| a < b) && (on[7] as f64) < settings.count(2));
        // A corner lies on a tile's edge, where rounding may go either way.
        for (k, tile) in (0..).zip(on).filter(|_| index >= 4) {
            let [x, v] = [64.0 * x / 1.7, 64.0 * v / 0.14].map(|units| units.floor() as i32);
            let named = (k, (x + k).div_euclid(8), (v + 3 * k).div_euclid(8));
            assert_eq!(
                (*ours.entry(named).or_insert(tile), *theirs.entry(tile).or_insert(named)),
                (tile, named)
            );
        }
    }
}

#[test]
fn one_tile_coded_update_by_hand() {
    let car = experiment("mountain-car", &[]);
    let first = &explained(&car, 0, 1)[0];
    let update = first.updates[0];
    assert_eq!(
        (update.td_error, update.alpha, update.eligibility, update.new),
        (-1.0, Some(0.0625), 8.0, -0.5)
    );
    assert_eq!(first.weights.len(), 8);
    let mut run = car.run(0, 0);
    advance(&mut *run, Stop::after_steps(1));
    assert_eq!(weights(&*run).into_iter().filter(|&weight| weight != 0.0).collect::<Vec<_>>(), [-0.0625; 8]);
}

#[test]
fn one_hot_features_give_the_tables_values() {
    let world = r#"Preset(world: Grid(map: ["....", "SCCG"], slip: 0.2), gamma: 0.9, episodes: 30, max_episode_steps: 50)"#;
    let is_shared = |learner: &LearnerSpec| {
        learner.can_approximate()
            && learner.acts()
            && !matches!(learner, LearnerSpec::Dqn(_) | LearnerSpec::OffPolicyTd(_))
    };
    for learner in LearnerSpec::all().into_iter().filter(is_shared) {
        let [table, one_hot] = [None, Some(FeatureSpec::OneHot)].map(|features| {
            let mut preset = preset(world, &[]);
            preset.agents[0].set_learner(learner.clone(), &preset.world);
            preset.agents[0].features = features;
            let run = finished(&Experiment::new(preset).unwrap(), 0, 3);
            [state_values(&*run), action_values(&*run)].concat()
        });
        assert!(table.iter().any(|value| value.abs() > 0.0) || matches!(learner, LearnerSpec::Reinforce(_)));
        assert_close(&one_hot, &table, 1e-8);
    }
}

#[test]
fn the_networks_gradient_matches_finite_differences() {
    let (settings, mut rng) =
        (NetworkSettings { hidden: Hidden(20.0), layers: Layers(2.0) }, Rng::seed_from_u64(1));
    let mut network = Network::new(&settings, Space::of_places(vec![("x", [-1.0, 1.0]); 4]), 3, &mut rng);
    let states: Vec<Point> =
        (0..6).map(|id| Point { id, at: std::array::from_fn(|_| rng.random_range(-1.0..1.0)) }).collect();
    let (errors, mut pass, mut gradient) =
        ((0..6).map(|row| (row % 3, row as f32 - 2.5)), Pass::default(), Vec::new());
    network.forward(states.iter().copied(), &mut pass);
    network.backward(&mut pass, errors.clone(), &mut gradient);
    let mut checked = 0;
    for (weight, &slope) in gradient.iter().enumerate() {
        let kept = network.weights[weight];
        let [below, at, above] = [-2e-3, 0.0, 2e-3].map(|nudge| {
            network.weights[weight] = kept + nudge;
            network.forward(states.iter().copied(), &mut pass);
            errors
                .clone()
                .enumerate()
                .map(|(row, (output, error))| f64::from(error * pass.outputs(row)[output]))
                .sum::<f64>()
        });
        network.weights[weight] = kept;
        // Where the nudge switches a unit on or off, there is no one slope to compare with.
        if (above + below - 2.0 * at).abs() < 5e-7 {
            assert_close(&[slope.into()], &[(above - below) / 4e-3], 1e-3);
            checked += usize::from(slope != 0.0);
        }
    }
    assert!(checked > 300, "{checked}");
}

#[test]
fn adams_first_step_is_the_step_size_and_dqn_aims_at_its_target() {
    let mut weights = [1.0, 1.0, 1.0];
    Adam::default().descend(&mut weights, &[3.0, -0.5, 0.0], 0.01);
    assert_close(&weights.map(f64::from), &[0.99, 1.01, 1.0], 1e-6);

    let dqn = experiment(r#"Preset(world: Grid(map: ["S.G"]), gamma: 0.9, agents: [(learner: Dqn())])"#, &[]);
    let (before, step) = (action_values(&*dqn.run(0, 0)), &explained(&dqn, 0, 1)[0]);
    let (moved, update) = (step.experience.unwrap(), step.updates[0]);
    let best_next = before[4 * moved.next_state..][..4].iter().copied().fold(f64::MIN, f64::max);
    assert_eq!((update.old, update.target), (before[moved.action], -1.0 + 0.9 * best_next));
    let mut run = dqn.run(0, 0);
    advance(&mut *run, Stop::after_steps(1));
    assert!(action_values(&*run)[moved.action] < update.old);
}

#[test]
fn dqn_shows_its_own_estimates_and_the_values_of_its_last_copy() {
    let world = r#"world: Grid(map: ["S..", "..G"]), gamma: 0.9"#;
    let dqn = experiment(&format!("Preset({world}, agents: [(learner: Dqn(batch: 5, copy_every: 7))])"), &[]);
    let (mut run, mut shown) = (dqn.watched_run(0, 0), Explanation::default());
    let mut copy = action_values(&*run);
    for step in 0..100 {
        let before = action_values(&*run);
        assert!(run.explain_step(Stop::NEVER, &mut shown));
        for update in &shown.updates {
            assert_close(&[update.old], &[before[4 * update.state + update.action.unwrap()]], 1e-5);
        }
        let best = |state: usize| copy[4 * state..][..4].iter().copied().fold(f64::MIN, f64::max);
        let next_value = shown.sources.first().map_or(0.0, |source| best(source.state));
        assert_close(&[shown.updates[0].next_value], &[next_value], 1e-5);
        if step % 7 == 0 {
            copy = action_values(&*run);
        }
    }
}

#[test]
fn the_solvers_resolution_changes_no_agents_run() {
    for agent in [
        "learner: MonteCarloControl()",
        "learner: Sarsa(), explore: Ucb()",
        "learner: Sarsa(alpha_schedule: (shape: Harmonic, clock: Visit))",
    ] {
        let [coarse, fine] = [8, 40].map(|resolution| {
            let world = format!("world: MountainCar(resolution: {resolution}), max_episode_steps: 300");
            let car = experiment(&format!("Preset({world}, episodes: 5, agents: [({agent})])"), &[]);
            weights(&*finished(&car, 0, 0))
        });
        assert!(coarse == fine && coarse.iter().any(|&weight| weight != 0.0), "{agent}");
    }
}

#[test]
fn the_acrobot_swings_up() {
    let late_return = |acrobot: &Experiment| {
        -mean(&lengths(acrobot, 0, 6).iter().map(|run| mean(&run[run.len() * 4 / 5..])).collect::<Vec<_>>())
    };
    let usual = late_return(&experiment("acrobot", &[]));
    assert!(usual > -150.0, "{usual}");
    for button in [0, 1] {
        let changed = late_return(&tried("acrobot", button));
        assert!(changed < 1.2 * usual, "{changed} {usual}");
    }
}

#[test]
fn the_thousand_state_walk() {
    let walk = |learner: &str, features: &str, episodes: u32| {
        let agent = format!("(learner: {learner}, features: {features})");
        experiment(
            &format!(
                "Preset(world: Walk(states: 1000, jump: 100, left_reward: -1), episodes: {episodes}, agents: [{agent}])"
            ),
            &[],
        )
    };
    let truth = optimal(&experiment("tile-coding", &[]));
    [1, 100, 500, 901]
        .iter()
        .for_each(|&s| assert_exact(&[truth.values[s]], &format!("walk1000.true_value_{s}")));
    for (key, learner, features, episodes, seeds) in [
        ("mc_10_groups", "MonteCarlo(alpha: 2e-5)", "Groups(fields: 10)", 100_000, 10),
        ("td_10_groups", "Td(alpha: 2e-4)", "Groups(fields: 10)", 100_000, 10),
        ("fourier_5", "MonteCarlo(alpha: 5e-5)", "Fourier(order: 5)", 5000, 30),
        ("polynomial_5", "MonteCarlo(alpha: 1e-4)", "Polynomial(order: 5)", 5000, 30),
        ("one_tiling", "MonteCarlo(alpha: 1e-4)", "Tiles(tilings: 1, tiles: 5)", 5000, 30),
        ("fifty_tilings", "MonteCarlo(alpha: 1e-4)", "Tiles(tilings: 50, tiles: 5)", 5000, 30),
    ] {
        let walk = walk(learner, features, episodes);
        let runs = each_seed(seeds, |seed| finished(&walk, 0, seed));
        for (metric, name) in [(Metric::WeightedRmsError, "weighted"), (Metric::RmsError, "unweighted")] {
            let errors =
                runs.iter().map(|run| Meter::new(10_000, false).measure(metric, &**run, PATIENT).unwrap());
            assert_sampled(&errors.collect::<Vec<_>>(), &format!("walk1000.{key}.{name}"));
        }
    }
}

#[test]
fn the_square_wave() {
    let lesson = experiment("coarse-coding", &[]);
    for (agent, width) in ["0.2", "0.4", "1.0"].into_iter().enumerate() {
        for samples in [10, 40, 160, 640, 2560, 10240] {
            let errors = each_seed(100, |seed| {
                let mut run = lesson.run(agent, seed);
                advance(&mut *run, Stop::after_steps(samples));
                let miss = |state: usize| {
                    run.estimates().unwrap().state_value(state) - f64::from((250..750).contains(&state))
                };
                ((2..1000).step_by(5).map(|state| miss(state).powi(2)).sum::<f64>() / 200.0).sqrt()
            });
            assert_sampled(&errors, &format!("square_wave.width_{width}.samples_{samples}"));
        }
        assert!(
            score(&tried("coarse-coding", 0), agent, Metric::RmsError)
                > score(&lesson, agent, Metric::RmsError)
        );
    }
    let [narrow, medium, broad] =
        [0, 1, 2].map(|agent| score(&tried("coarse-coding", 1), agent, Metric::RmsError));
    assert!(narrow > medium && medium > broad, "{narrow} {medium} {broad}");
}

/// Each seed's steps in each episode.
fn lengths(car: &Experiment, agent: usize, seeds: u64) -> Vec<Vec<f64>> {
    each_seed(seeds, |seed| {
        let mut episodes = Vec::new();
        car.run(agent, seed).advance(car.preset().clock().stop(car.preset().end()), u64::MAX, &mut episodes);
        episodes.iter().map(|episode| episode.steps as f64).collect()
    })
}

#[test]
fn the_mountain_car() {
    let mut true_online = preset("mountain-car", &[]);
    true_online.agents[1].set_learner(LearnerSpec::TrueOnlineSarsa(Default::default()), &true_online.world);
    true_online.agents[1].explore = true_online.agents[0].explore.clone();
    for (key, car, agent) in [
        ("sarsa_0.1", tried("mountain-car", 0), 0),
        ("sarsa_0.5", experiment("mountain-car", &[]), 0),
        ("replacing_0.9_0.5", experiment("mountain-car", &[]), 1),
        ("replacing_0.9_1.0", experiment("mountain-car", &["alpha=1"]), 1),
        ("true_online_0.9_0.5", Experiment::new(true_online).unwrap(), 1),
    ] {
        let runs = lengths(&car, agent, 30);
        for (span, name) in [(0..1, "episode_1"), (0..50, "episodes_1_50"), (400..500, "episodes_401_500")] {
            let means: Vec<f64> = runs.iter().map(|run| mean(&run[span.clone()])).collect();
            assert_sampled(&means, &format!("mountain_car.{key}.{name}"));
        }
    }
    let steps = |car: &Experiment, agent, span: std::ops::Range<usize>| {
        mean(&lengths(car, agent, 8).iter().map(|run| mean(&run[span.clone()])).collect::<Vec<_>>())
    };
    assert!(steps(&tried("mountain-car", 1), 0, 80..100) > 300.0);
    let bells = experiment("radial-basis", &[]);
    assert!(steps(&tried("radial-basis", 0), 1, 0..10) > steps(&bells, 1, 0..10));
    assert!(steps(&tried("radial-basis", 1), 0, 80..100) > 1.5 * steps(&bells, 0, 80..100));
}

#[test]
fn the_solved_car_comes_home_in_under_99_steps() {
    let steps = |car: Experiment| {
        let (mesh, solution) = (car.task().mdp.mesh().unwrap(), optimal(&car));
        let mut driver = |at| mesh.best_action(at, |state| solution.values[state]);
        let rollout = |at| Rollout::new(mesh.physics, at, 500, &mut driver);
        let lengths =
            mesh.physics.typical_starts(1000).map(rollout).map(|rollout| rollout.path.len() as f64 - 1.0);
        (mean(&lengths.collect::<Vec<_>>()), mesh.cells.len())
    };
    let (variable, uniform) = (steps(tried("time-to-goal", 0)), steps(tried("time-to-goal", 1)));
    assert!(variable.0 < 99.0 && variable.1 <= 1600 && uniform.0 < 99.0, "{variable:?} {uniform:?}");
    assert!(steps(experiment("time-to-goal", &[])).0 > 100.0);
}

#[test]
fn bairds_weights_grow_and_stop_at_the_last_finite_ones() {
    for sweeps in [1, 100, 1000] {
        let run = finished(&experiment("baird", &[&format!("episodes={sweeps}")]), 1, 0);
        assert_exact(&weights(&*run), &format!("baird.weights_after_sweep_{sweeps}"));
    }
    let baird = experiment("baird", &[]);
    assert_sampled(
        &each_seed(100, |seed| weights(&*finished(&baird, 0, seed))[7]),
        "baird.td.w8_after_1000_steps",
    );
    for agent in [0, 1] {
        let run = finished(&tried("baird", 1), agent, 0);
        assert!(
            run.progress().diverged_at.is_some() && weights(&*run).iter().all(|weight| weight.is_finite())
        );
        let [slow, usual] = [&tried("baird", 0), &baird].map(|lesson| score(lesson, agent, Metric::RmsError));
        assert_between(slow, 20.0, usual);
    }
}

#[test]
fn a_plane_fits_an_open_room_and_no_wall() {
    let [open, walled] = [experiment("linear-features", &[]), tried("linear-features", 0)];
    assert!(score(&open, 0, Metric::RmsError) < 0.01 && score(&open, 1, Metric::RmsError) > 1.0);
    assert!(score(&walled, 0, Metric::RmsError) > score(&walled, 1, Metric::RmsError));
    let mut curved = puzzlebox::experiment::Preset::clone(walled.preset());
    curved.try_this(&curved.lesson.try_this[1].clone(), Default::default()).unwrap();
    assert!(
        score(&Experiment::new(curved).unwrap(), 0, Metric::RmsError) < score(&walled, 0, Metric::RmsError)
    );
}

#[test]
fn dqn_balances_the_pole() {
    let late_return = |dqn: &Experiment| {
        mean(&each_seed(10, |seed| {
            let (mut run, mut episodes) = (dqn.run(0, seed), Vec::new());
            advance(&mut *run, Stop::after_steps(20_000));
            run.advance(Stop::after_steps(30_000), u64::MAX, &mut episodes);
            mean(&episodes.iter().map(|episode| episode.total_reward).collect::<Vec<_>>())
        }))
    };
    let [usual, no_replay, double] =
        [experiment("cart-pole-dqn", &[]), tried("cart-pole-dqn", 0), tried("cart-pole-dqn", 2)]
            .map(|dqn| late_return(&dqn));
    assert!(usual > 200.0 && no_replay < usual, "{usual} {no_replay}");
    assert_between(double / usual, 0.75, 1.33);
    assert!(mean(&tails(&tried("cart-pole-dqn", 1), 0, Metric::StartValue, 4, 10)) > 100.0);
}

#[test]
fn what_does_not_fit_is_refused_with_the_reason() {
    for (world, agent, reason) in [
        ("CartPole", "learner: Sarsa(), features: Tiles(tilings: 1000, tiles: 1000000)", "the limit is"),
        ("CartPole", "learner: Sarsa(), features: Fourier(order: 1000)", "the limit is"),
        ("CartPole", "learner: Dqn(), features: Network(hidden: 1e9)", "hidden"),
        ("CartPole", "learner: Dqn(), features: OneHot", "DQN needs"),
        ("CartPole", "learner: ValueIteration()", "cannot"),
        ("MountainCar()", "learner: DynaQ()", "keeps a table"),
        ("Walk()", r#"learner: Td(), features: Given(states: {"A": [1], "B": [1, 2]})"#, "state `B`"),
        ("Walk()", r#"learner: Td(), features: Given(states: {"Z": [1]})"#, "unknown state"),
    ] {
        let complaint = refusal(&format!("Preset(world: {world}, agents: [({agent})])"));
        assert!(complaint.contains(reason), "{complaint}");
    }
}

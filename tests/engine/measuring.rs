//! Every summary means what it says, and the window and the command say the same.

use std::sync::Arc;

use proptest::prelude::*;
use puzzlebox::experiment::{Experiment, Statistic, Study, Style, Sweep, Varied};
use puzzlebox::run::Metric;
use puzzlebox::worker::Setup;
use puzzlebox::worker::curves::{CurveWorker, Curves, Question};
use puzzlebox::worker::sweeps::SweepWorker;
use serde_json::Value;

use crate::commands::*;
use crate::support::*;
use crate::workers::{ask, spawn};

fn curves(experiment: Experiment, metric: Metric) -> Curves {
    let view = &experiment.preset().view;
    let question = Question {
        metric,
        is_running_total: metric.is_added_up(view.running_total),
        against_optimum: view.against_optimum,
        style: Style::default(),
        smoothing: 1,
        watched: false,
    };
    ask(&mut spawn::<CurveWorker>(), (Setup::compiled(experiment), question)).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

#[test]
fn a_seed_that_is_stuck_is_scored_on_the_episode_that_it_is_stuck_in() {
    let run = answer("run changing-maze");
    let [plain, curious] = [0, 1].map(|agent| &run["agents"][agent]["metrics"]);
    assert_close(
        &[plain, curious].map(|metrics| number(&metrics["return"]["total"]["mean"])),
        &[71.0, 132.0],
        0.5,
    );
    assert_eq!(number(&plain["greedy_return"]["median"]), 0.0);
    let optimum = number(&plain["greedy_return"]["mean"]) + number(&plain["policy_loss"]["mean"]);
    assert_close(&[optimum], &[0.463], 5e-4);
    assert_eq!(run["differences"][0]["metrics"]["return"]["clear"], true);
    assert!(text(&mut command("run changing-maze")).contains("Dyna-Q+ is clearly higher"));
    let every_episode = answer("run changing-maze --metrics greedy_return");
    assert_eq!(number(&every_episode["agents"][0]["metrics"]["greedy_return"]["median"]), 0.0);
}

#[test]
fn on_the_step_clock_every_point_holds_every_seed() {
    let first_episodes = tails(&experiment("cliff-walking", &["episodes=1"]), 0, Metric::Steps, 100, 1);
    assert_close(&[mean(&first_episodes)], &[481.0], 0.5);
    let curve = &curves(experiment("Preset(steps: 10000)", &[]), Metric::Steps).curves[0];
    assert_close(&[curve.centre[0]], &[mean(&first_episodes)], 1e-9);
    assert!(curve.seeds == 100 && curve.centre.iter().all(|point| point.is_finite()));
    // The last episode is cut short by the run's end, which must not look like progress.
    assert_between(curve.centre[999] / mean(&curve.centre[900..990]), 0.85, 1.15);
}

#[test]
fn greedy_policies_that_loop_are_counted_apart() {
    let table = text(&mut command("run cliff-walking"));
    let row = |name: &str| table.lines().find(|line| line.trim_start().starts_with(name)).unwrap();
    assert!(
        row("greedy_return without loops").contains("-17.") && row("policies that loop").contains("16%"),
        "{table}"
    );
    assert!(table.contains("read at 20 points") && !table.contains("-16"), "{table}");

    let window = curves(experiment("cliff-walking", &[]), Metric::GreedyReturn);
    assert_eq!(
        (window.statistic, &*window.coverage),
        (Statistic::WithoutLoops, "episodes 401 to 500, read at 20 points")
    );
    assert_eq!(window.summaries[0].left_out(window.statistic).unwrap(), "16% loop");

    let every_episode = tails(&experiment("cliff-walking", &[]), 0, Metric::GreedyReturn, 100, 100);
    assert_close(&every_episode[..1], &[-1514.6], 0.05);
    assert!(every_episode.iter().all(|&score| score >= every_episode[52]));
}

#[test]
fn a_loop_never_beats_the_optimum() {
    assert_eq!(
        answer_for("run", case("numbers/loop-beats.ron"))["agents"][0]["metrics"]["policy_loss"]["mean"],
        0.0
    );
    for limit in [5, 12, 13, 20] {
        let cliff = experiment("cliff-walking", &["episodes=30", &format!("max_episode_steps={limit}")]);
        let mut report = |_, values: &[f64]| assert!(values[0] >= 0.0);
        Study::new(&cliff, vec![Metric::PolicyLoss]).run_seed(0, 0, Some(&mut report), &mut |_| {});
    }
}

#[test]
fn divergence_is_judged_by_the_rewards_and_stated_in_verdicts() {
    let huge = &answer_for("run", case("numbers/huge-values.ron"))["agents"][0];
    assert!(huge["diverged"] == 1 && huge["metrics"]["start_value"]["mean"].is_null());
    let rich = "Preset(world: Walk(states: 9, right_reward: 1e9), episodes: 200, agents: [(learner: TdLambda(alpha: 0.1))])";
    assert!(finished(&experiment(rich, &[]), 0, 0).progress().diverged_at.is_none());

    let survivors = case("numbers/survivors.ron");
    let run = answer_for("run", &survivors);
    let diverged = run["agents"][1]["diverged"].as_u64().unwrap();
    assert!(diverged >= 27 && run["differences"][0]["metrics"]["rms_error"]["clear"] == false);
    let table = text(command("run").arg(&survivors));
    assert!(
        table.contains(&format!("net diverged in {diverged} of 100 seeds")) && !table.contains("clearly"),
        "{table}"
    );
    let sweep = text(command("sweep --vary net.alpha=0.5,0.01").arg(&survivors));
    assert!(sweep.contains(&format!("{diverged} diverged")), "{sweep}");
}

#[test]
fn a_policy_that_never_ends_is_called_unbounded() {
    let path = case("numbers/never-ending-policy.ron");
    let agent = &answer_for("run", &path)["agents"][0];
    assert!(agent["unbounded"] == true && agent["metrics"]["looping"]["mean"] == 1.0);
    assert!(text(command("run").arg(&path)).contains("its value is unbounded"));
    assert_eq!(answer_for("run --set gamma=0.9", &path)["agents"][0]["unbounded"], false);
}

#[test]
fn a_shorter_step_is_better_only_where_the_world_says_so() {
    let is_longer_better = |name| Metric::Steps.is_higher_better(experiment(name, &[]).problem());
    let worlds =
        ["cliff-walking", "dyna-maze", "mountain-car", "cart-pole-dqn", "frozen-lake", "random-walk"];
    assert_eq!(worlds.map(is_longer_better), [Some(false), Some(false), Some(false), Some(true), None, None]);
    let cliff = experiment("cliff-walking", &[]);
    let higher: Vec<_> = Metric::ALL
        .into_iter()
        .filter(|metric| metric.is_higher_better(cliff.problem()) == Some(true))
        .collect();
    assert_eq!(higher, [Metric::Return, Metric::GreedyReturn, Metric::BestAction, Metric::Strength]);
}

#[test]
fn whichever_limit_ends_the_run_gives_the_tail() {
    let score =
        |flags| answer(&format!("run cliff-walking --seeds 3 {flags}"))["agents"][0]["metrics"].clone();
    assert_eq!(score("--episodes 50 --steps 1000000")["return"], score("--episodes 50")["return"]);
    assert_eq!(score("--episodes 5000 --steps 9000")["return"], score("--steps 9000")["return"]);
    // The last episodes are held where that is enough, and counted beforehand where the agent is read.
    assert_eq!(
        score("--steps 9000 --tail 7 --metrics return")["return"],
        score("--steps 9000 --tail 7")["return"]
    );
}

#[test]
fn progress_moves_within_one_long_episode() {
    let long = Experiment::new(puzzlebox::files::read(case("limits/one-long-episode.ron").as_ref()).unwrap())
        .unwrap();
    let mut sampler = Study::new(&long, vec![Metric::Return]).sampler(long.run(0, 0), false);
    assert_eq!(sampler.advance(&|| false, &mut |_, _| {}), Ok(false));
    assert_close(&[sampler.share()], &[32_768.0 / 3e9], 1e-12);
}

fn random_preset() -> impl Strategy<Value = (String, Metric)> {
    let world = prop::sample::select(vec![
        r#"Grid(map: ["....", "SCCG"], slip: 0.1)"#,
        r#"Grid(map: ["S..", ".#.", "..G"])"#,
        "Walk(states: 7)",
        "Bandit(arms: 3)",
    ]);
    let learner = prop::sample::select(vec![
        "Sarsa()",
        "QLearning(alpha: 0.2)",
        "DynaQ()",
        "SarsaLambda(alpha: 1, lambda: 1, traces: Accumulating)",
    ]);
    let metric = prop::sample::select(Metric::ALL[..10].to_vec());
    (world, learner, any::<[bool; 3]>(), 3..400_u64, metric).prop_map(|(world, learner, [by_steps, discounted, against_optimum], length, metric)| {
        let (clock, gamma) = (if by_steps { "steps" } else { "episodes" }, if discounted { 0.9 } else { 1.0 });
        let text = format!(
            "Preset(world: {world}, gamma: {gamma}, {clock}: {length}, max_episode_steps: 60, seeds: 5, first_seed: 3, \
             agents: [(learner: {learner})], view: (against_optimum: {against_optimum}))"
        );
        (text, metric)
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn curves_seeds_results_sweeps_the_command_and_its_csv_agree((source, metric) in random_preset()) {
        let (path, rows) = (file("ron", &source), file("csv", ""));
        let preset = preset(&source, &[]);
        let (length, tail_start) = (preset.length(), preset.length() - preset.length().div_ceil(5));
        let window = curves(experiment(&source, &[]), metric);
        let (summary, curve) = (&window.summaries[0], &window.curves[0]);
        let scores = summary.scores(0, Statistic::Mean);

        // Results and Seeds against the command.
        let usual = &answer_for("run", &path)["agents"][0];
        prop_assert_eq!(&usual["diverged"], summary.diverged);
        if let Some(shown) = usual["metrics"].get(metric.name()) {
            assert_close(&[number(&shown["mean"]), number(&shown["median"])], &[scores.tally.mean(), scores.middles()[0]], 0.0);
        }

        // A sweep of one setting against Results.
        let sweep = Sweep { vary: vec![Varied::parse("max_episode_steps=60").unwrap()], metric, tail: None };
        let setup = Setup::compiled(experiment(&source, &[]));
        let swept = ask(&mut spawn::<SweepWorker>(), (Arc::clone(&setup), (sweep, preset.view.against_optimum))).unwrap();
        assert_close(&[swept.summaries[0][0].scores(0, Statistic::Mean).tally.mean()], &[scores.tally.mean()], 0.0);

        // The curve's last fifth against Results, where both are made of the same readings.
        let is_same = metric.reads_agent() || preset.steps.is_none() && metric != Metric::Regret;
        if is_same && summary.diverged < 5 && scores.tally.count() == 5 - summary.diverged {
            let tail: Vec<f64> = curve.x.iter().zip(&curve.centre).filter(|(x, _)| **x > tail_start as f64).map(|point| *point.1).collect();
            assert_close(&[mean(&tail)], &[scores.tally.mean()], 1e-9);
            prop_assert_eq!(curve.seeds as u64, scores.tally.count());
        }

        // The CSV against the command that wrote it and, for what an episode alone gives, against Seeds.
        let line = format!("run --metrics {},steps --csv {}", metric.name(), rows.display());
        let every_episode = answer_for(&line, &path);
        let mut reader = csv::Reader::from_path(&rows).unwrap();
        let (mut ticks, mut in_tail) = ([0; 5], [(); 5].map(|()| Vec::new()));
        for row in reader.records().map(Result::unwrap) {
            let seed = row[1].parse::<usize>().unwrap() - 3;
            ticks[seed] += if preset.steps.is_some() { row[row.len() - 1].parse::<f64>().unwrap() as u64 } else { 1 };
            if ticks[seed] > tail_start {
                in_tail[seed].push(row[3].parse().unwrap_or(f64::NAN));
            }
        }
        let by_seed = in_tail.map(|values| values.iter().sum::<f64>() / values.len() as f64);
        if summary.diverged == 0 && by_seed.iter().all(|score| !score.is_nan()) {
            prop_assert_eq!(ticks, [length; 5]);
            assert_close(&[number(&every_episode["agents"][0]["metrics"][metric.name()]["mean"])], &[mean(&by_seed)], 1e-9);
            if window.coverage.ends_with(char::is_numeric) {
                assert_close(&by_seed, &scores.by_seed, 1e-9);
            }
        }
    }
}

//! Sweeps, comparisons, logs and figures, through the binary.

use puzzlebox::experiment::Difference;
use puzzlebox::experiment::statistics::middles;
use serde_json::Value;

use crate::commands::{answer, command, text};
use crate::support::*;

fn means(sweep: &Value, agent: usize, metric: &str) -> Vec<f64> {
    sweep
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["agents"][agent]["metrics"][metric]["mean"].as_f64().unwrap())
        .collect()
}

fn highest(values: &[f64]) -> usize {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap()
}

fn within_tolerance(found: f64, key: &str) {
    assert_close(&[found], &numbers(&textbook(key)["mean"]), textbook(key)["tol"].as_f64().unwrap());
}

#[test]
fn the_cliff_sweep_is_the_textbooks_figure() {
    let sweep = answer("sweep cliff-step-size");
    let curves = [0, 1, 2].map(|agent| means(&sweep, agent, "return"));
    for (curve, name) in curves.iter().zip(["sarsa", "q_learning", "expected_sarsa"]) {
        for (point, &found) in curve.iter().enumerate() {
            within_tolerance(
                found,
                &format!("cliff.{name}.alpha_{:?}.interim", sweep[point]["set"]["alpha"].as_f64().unwrap()),
            );
            assert!(found <= curves[2][point]);
        }
    }
    assert!(curves[2].is_sorted() && highest(&curves[0]) < 9);
    assert!(
        highest(&means(&answer("sweep cliff-step-size --set world.slip=0.2 --seeds 50"), 2, "return")) < 8
    );
    let greedy = answer("sweep cliff-step-size --set epsilon=0 --seeds 50");
    assert_close(&means(&greedy, 0, "return"), &means(&greedy, 1, "return"), 2.0);
    let run = answer("run cliff-step-size --set alpha=0.3 --tail 100 --metrics return,steps");
    assert_eq!(run["agents"], sweep[2]["agents"]);
}

#[test]
fn the_walk_sweep_finds_the_best_look_ahead() {
    let best = |options: &str| {
        let sweep = answer(&format!("sweep n-step-walk {options}"));
        let errors: Vec<f64> = means(&sweep, 0, "rms_error").iter().map(|error| -error).collect();
        let set = &sweep[highest(&errors)]["set"];
        (set["n"].as_f64().unwrap(), set["alpha"].as_f64().unwrap(), -errors[highest(&errors)])
    };
    let (n, _, error) = best("");
    assert_eq!(n, 4.0);
    within_tolerance(error, "walk19.n_step.n_4.alpha_0.4");
    assert!(best("--set episodes=100 --seeds 20").1 <= 0.2 && best("--set world.states=5").0 <= 2.0);
    assert!(best("--vary alpha=0.05,0.4,0.8 --vary n=1").1 > best("--vary alpha=0.05,0.4,0.8 --vary n=32").1);
}

#[test]
fn a_bad_sweep_is_refused_before_it_starts() {
    let many = (1..=200).map(|n| n.to_string()).collect::<Vec<_>>().join(",");
    for (options, expected) in [
        (&format!("--vary episodes={many} --vary initial_value={many}")[..], "40,000 settings"),
        ("--vary alpha=0.1,7", "`alpha` must be"),
        ("--vary alpah=0.1", "did you mean `alpha`"),
        ("--vary alpha=0.1 --vary alpha=0.2", "twice"),
        ("", "--vary"),
    ] {
        let output = command(&format!("sweep cliff-walking {options}")).output().unwrap();
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(expected),
            "{output:?}"
        );
    }
}

#[test]
fn differences_and_middles_by_hand() {
    assert_eq!(
        middles(&[100.0, 1.0, 2.0, f64::NAN, 3.0, 4.0, 8.0, 9.0, -50.0]),
        [3.5, (2.0 + 3.0 + 4.0 + 8.0) / 4.0]
    );
    // Differences of 1, 2, 3, 4 and 5 have a standard error of √0.5, and t is 2.776.
    let clear = Difference::between(&[11.0, 22.0, 33.0, 44.0, 55.0], &[10.0, 20.0, 30.0, 40.0, 50.0]);
    assert_close(&[clear.tally.mean(), clear.tally.margin()], &[3.0, 2.776 * 0.5_f64.sqrt()], 1e-3);
    assert!(clear.verdict("A", "B").ends_with("A is clearly higher."));
    assert!(Difference::between(&[9.0, 9.1], &[0.0, 0.0]).verdict("A", "B").starts_with("Too few seeds"));
    assert!(
        Difference::between(&[1.0, -1.0, 2.0, -2.0, 1.0], &[0.0; 5])
            .verdict("A", "B")
            .contains("Too few seeds to tell")
    );
    assert!(text(&mut command("run cliff-walking --metrics return")).contains("Q-learning is clearly lower"));
}

#[test]
fn fit_writes_a_policy_that_stays_text_and_spares_its_input() {
    let folder = tempfile::tempdir().unwrap();
    let log = "from,a,r,to\n=1+1,@x,1,end\n=1+1,y,-1,=1+1\n";
    std::fs::write(folder.path().join("log.csv"), log).unwrap();
    let fit = |options: &str| {
        command(&format!("fit log.csv --column state=from,next_state=to {options}"))
            .current_dir(&folder)
            .output()
            .unwrap()
    };
    for method in ["model", "fitted-q", "replay"] {
        let answer: Value =
            serde_json::from_slice(&fit(&format!("--json --csv policy.csv --method {method}")).stdout)
                .unwrap();
        assert_close(&numbers(&answer["states"]["=1+1"]["value"]), &[1.0], 1e-6);
        assert!(
            answer["gamma"] == 0.95
                && answer["states"]["=1+1"]["action"] == "@x"
                && answer["states"]["end"]["action"].is_null()
        );
    }
    assert!(std::fs::read_to_string(folder.path().join("policy.csv")).unwrap().contains("'=1+1,'@x,"));
    assert_eq!(fit("--csv ./log.csv").status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(folder.path().join("log.csv")).unwrap(), log);
}

#[cfg(feature = "gui")]
#[test]
fn figures_need_no_display_and_a_failed_one_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let lesson =
        r#"Preset(title: "<b>&", episodes: 4, seeds: 3, agents: [(label: "=1+1", learner: Sarsa())])"#;
    std::fs::write(folder.path().join("a.ron"), lesson).unwrap();
    let figure = |panel: &str, file: &str| {
        let status = command(&format!("figure a.ron --panel {panel} --frames 4 --scale 1 -o {file}"))
            .current_dir(&folder)
            .output()
            .unwrap()
            .status;
        (status.code().unwrap(), std::fs::read(folder.path().join(file)).unwrap_or_default())
    };
    let svg = String::from_utf8(figure("curves", "a.svg").1).unwrap();
    assert!(
        svg.contains(">&lt;b&gt;&amp;<")
            && svg.contains(">=1+1<")
            && svg.contains(">return<")
            && !svg.contains("Curve options")
    );
    let csv = String::from_utf8(figure("curves", "a.csv").1).unwrap();
    let last: f64 = csv
        .lines()
        .last()
        .unwrap()
        .strip_prefix("Learning curves,'=1+1,4,")
        .unwrap()
        .split(',')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert_close(
        &[last],
        &[mean(&tails(&experiment(lesson, &[]), 0, puzzlebox::run::Metric::Return, 3, 1))],
        1e-3,
    );
    for panel in ["world", "values", "window"] {
        let (status, png) = figure(panel, "a.png");
        assert!(
            status == 0
                && png.starts_with(b"\x89PNG")
                && png.len() > 10_000
                && png == figure(panel, "a.png").1,
            "{panel}"
        );
    }
    assert!(figure("world", "a.gif").1.starts_with(b"GIF89a"));
    assert_eq!(figure("model", "a.csv"), (2, csv.into_bytes()));
    assert_eq!(figure("nothing", "b.png"), (2, Vec::new()));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 5);
}

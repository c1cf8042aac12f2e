//! The binary, as a script would use it.

use std::collections::HashMap;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::support::*;

pub fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_puzzlebox"));
    command
        .args(line.split_whitespace())
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET");
    command
}

pub fn text(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// What a command says as it refuses its input.
pub fn complaint(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    assert_eq!(status.code(), Some(2), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stderr).unwrap()
}

/// A file with these contents, which lasts as long as the value.
pub fn file(extension: &str, contents: impl AsRef<[u8]>) -> tempfile::TempPath {
    let path = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile().unwrap().into_temp_path();
    std::fs::write(&path, contents).unwrap();
    path
}

/// The JSON that a command prints for a file.
pub fn answer_for(line: &str, path: impl AsRef<std::ffi::OsStr>) -> Value {
    serde_json::from_str(&text(command(line).arg(path).arg("--json"))).unwrap()
}

pub fn answer(line: &str) -> Value {
    serde_json::from_str(&text(command(line).arg("--json"))).unwrap()
}

#[test]
fn list_names_every_file_in_the_presets_folder() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/presets")).unwrap();
    let mut files: Vec<String> =
        folder.map(|file| file.unwrap().path().file_stem().unwrap().to_string_lossy().into()).collect();
    let mut listed: Vec<String> = answer("list")
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["name"].as_str().unwrap().into())
        .collect();
    files.sort();
    listed.sort();
    assert_eq!(listed, files);
}

#[test]
fn show_applies_settings_in_order() {
    let shown =
        text(&mut command("show cliff-walking --set alpha=0.3 --set SARSA.alpha=0.2 --set world.slip=0.1"));
    assert_eq!(
        preset(&shown, &[]),
        preset("cliff-walking", &["Q-learning.alpha=0.3", "SARSA.alpha=0.2", "world.slip=0.1"])
    );
}

#[test]
fn run_gives_the_librarys_bits_at_any_thread_count() {
    let [one, three] =
        [1, 3].map(|threads| answer(&format!("run cliff-walking --seeds 9 --threads {threads}")));
    assert_eq!(one, three);
    let expected = mean(&tails(&experiment("cliff-walking", &[]), 1, puzzlebox::run::Metric::Return, 9, 100));
    assert_eq!(one["agents"][1]["metrics"]["return"]["mean"], expected);
    assert_eq!(answer("run cliff-walking --seeds 9 --agent Q-learning")["agents"][0], one["agents"][1]);
    let by_steps = answer("run cliff-walking --seeds 1 --steps 5000 --metrics steps");
    assert_eq!(
        (&by_steps["agents"][0]["steps"], &by_steps["agents"][0]["metrics"]["steps"]["sd"]),
        (&5000.into(), &Value::Null)
    );
}

#[test]
fn csv_rows_of_seed_ranges_add_up_and_a_formula_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("a.ron"),
        r#"Preset(episodes: 3, agents: [(label: "=1+1,x", learner: Sarsa())])"#,
    )
    .unwrap();
    let rows = |seeds: &str| {
        text(
            command(&format!("run a.ron --metrics return,rms_error --csv a.csv --seeds {seeds}"))
                .current_dir(&folder),
        );
        std::fs::read_to_string(folder.path().join("a.csv"))
            .unwrap()
            .lines()
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let all = rows("4");
    assert_eq!((all.len(), &all[0][..]), (13, "agent,seed,episode,return,rms_error"));
    assert!(all[1].starts_with("\"'=1+1,x\",0,1,"));
    assert_eq!([&rows("0..1")[..], &rows("1..4")[1..]].concat(), all);
    assert_eq!(
        command("run a.ron --csv a.ron").current_dir(&folder).output().unwrap().status.code(),
        Some(2)
    );
}

#[test]
fn solve_prints_walls_as_null() {
    let solved = answer("solve value-iteration");
    assert_exact(&numbers(&solved["values"]), "aima.utilities_3rd");
    assert_eq!(
        (&solved["values"][5], &solved["optimal_actions"][8]),
        (&Value::Null, &serde_json::json!([0]))
    );
    assert!(text(&mut command("solve value-iteration")).contains("0.7616       #  0.6603  -1.0000"));
}

/// This replay shares no code with the agents.
#[test]
fn a_trace_replayed_independently_gives_the_same_table() {
    for (agent, label) in ["SARSA", "Q-learning"].into_iter().enumerate() {
        let trace = text(&mut command(&format!(
            "trace cliff-walking --agent {label} --seed 4 --steps 4001 --set gamma=0.9 --json"
        )));
        let steps: Vec<Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let mut q: HashMap<(u64, u64), f64> = HashMap::new();
        for (step, following) in steps.iter().zip(&steps[1..]) {
            let [state, action, next] =
                ["state", "action", "next_state"].map(|field| step[field].as_u64().unwrap());
            let read = |action| q.get(&(next, action)).copied().unwrap_or(0.0);
            let next_value = match label {
                _ if step["terminated"] == true => 0.0,
                "SARSA" => read(following["action"].as_u64().unwrap()),
                _ => (0..4).map(read).fold(f64::MIN, f64::max),
            };
            let entry = q.entry((state, action)).or_default();
            *entry += 0.5 * (step["reward"].as_f64().unwrap() + 0.9 * next_value - *entry);
            assert_eq!(step["new"], *entry);
        }
        let mut run = experiment("cliff-walking", &["gamma=0.9"]).run(agent, 4);
        advance(&mut *run, puzzlebox::run::Stop::after_steps(4000));
        assert_eq!(
            action_values(&*run),
            (0..192).map(|i| q.get(&(i / 4, i % 4)).copied().unwrap_or(0.0)).collect::<Vec<_>>()
        );
        let skipped = answer(&format!(
            "trace cliff-walking --agent {label} --seed 4 --from 700 --steps 1 --set gamma=0.9"
        ));
        assert_eq!(skipped, steps[700]);
    }
}

#[test]
fn bad_input_exits_with_2_and_quotes_the_name() {
    for (line, words) in [
        ("run clif-walking", "did you mean `cliff-walking`?"),
        ("run missing.ron", "missing.ron"),
        ("run cliff-walking --set alpah=1", "`alpah`; did you mean `alpha`?"),
        ("run cliff-walking --set slip=1", "did you mean `world.slip`?"),
        ("run cliff-walking --set alpha=-1", "from 0 to 1"),
        ("run cliff-walking --agent sarsa", "did you mean `SARSA`?"),
        ("run cliff-walking --metrics retrun", "`return`"),
        ("run cliff-walking --seeds 5..5", "at least one"),
        ("solve value-iteration --set world.step_reward=0.01", "unbounded"),
        ("missing.ron", "missing.ron"),
    ] {
        let Output { status, stdout, stderr } = command(line).output().unwrap();
        assert_eq!((status.code(), stdout.len()), (Some(2), 0), "{line}");
        assert!(
            String::from_utf8_lossy(&stderr).contains(words),
            "{line}: {}",
            String::from_utf8_lossy(&stderr)
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so_in_one_line() {
    let output = command("").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1));
    assert!(message.contains("display") && message.contains("`puzzlebox run`"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = command("trace cliff-walking --steps 100000000")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

fn with_input(line: &str, input: &str) -> Output {
    let mut child =
        command(line).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn backgammon_answers_each_line_and_names_a_bad_one() {
    let chosen = with_input("backgammon choose --plies 2", "\u{feff}4HPwATDgc/ABMA\t1 3\r\n\n");
    assert_eq!(chosen.stdout, b"4HPwATDgc/ABMA 1 3 sGfwATDgc/ABMA\n");
    let listed = with_input("backgammon moves", "4HPwATDgc/ABMA 6 5\n4HPwATDgc/ABMA 7 1\n");
    assert_eq!(String::from_utf8_lossy(&listed.stdout).split_whitespace().count(), 3 + 7);
    assert!(
        listed.status.code() == Some(2) && String::from_utf8_lossy(&listed.stderr).contains("line 2: a die")
    );
    assert_eq!(answer("run td-gammon --episodes 20 --seeds 2")["agents"][0]["seeds"], 2);
    assert!(text(&mut command("trace td-gammon --episodes 1")).contains("G = (1 - λ)"));
}

#[cfg(unix)]
#[test]
fn interrupted_training_keeps_what_it_learned() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.weights");
    let mut child = command("backgammon train --seconds 1000 -o")
        .arg(&path)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert!(child.wait().unwrap().success());
    assert!(puzzlebox::files::read_weights(&path).unwrap().games > 0);
}

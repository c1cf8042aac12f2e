//! No small file takes the program down, and no signal or label does harm.

use puzzlebox::experiment::{Change, Experiment, Preset};
use puzzlebox::files;
use puzzlebox::param::Value;
use puzzlebox::run::{StageProblem, Stop};

use crate::commands::*;
use crate::support::*;

#[test]
fn a_preset_past_the_memory_budget_is_refused_before_it_is_built() {
    for (name, words) in [
        ("four-changes", "GB of memory"),
        ("many-large-agents", "fewer or smaller agents"),
        ("long-episodes", "lower `max_episode_steps`"),
        ("huge-walk", "outcomes; the limit is"),
    ] {
        let path = case(&format!("limits/{name}.ron"));
        // With so little memory, building any of them would abort.
        let mut show = std::process::Command::new("sh");
        show.args(["-c", r#"ulimit -d 200000; exec "$0" show "$1""#, env!("CARGO_BIN_EXE_puzzlebox"), &path]);
        let mut plain = command("show");
        let said = complaint(if cfg!(target_os = "linux") { &mut show } else { plain.arg(&path) });
        assert!(said.contains(words), "{said}");
    }
    text(command("show").arg(case("limits/long-episodes.ron")).env("PUZZLEBOX_MEMORY_GB", "20"));
}

#[test]
fn worlds_are_compiled_as_they_are_reached_once_they_are_too_many_to_keep() {
    let room = |changes: u64| {
        let mut preset =
            preset("Preset(episodes: 1001, max_episode_steps: 30, agents: [(learner: Sarsa())])", &[]);
        preset.world.grid_mut().unwrap().resize(100, 100);
        let slip = |after| [("world.slip".to_owned(), Value::Number(after as f64 / 1001.0))].into();
        preset.changes = (1001 - changes..=1000)
            .map(|after| Change { after, set: slip(after), ..Change::default() })
            .collect();
        preset
    };
    let mut many = room(1000);
    let plan = Experiment::new(many.clone()).unwrap().plan(0, 0);
    let kept = plan.stages.iter().filter(|stage| matches!(stage.problem, StageProblem::Compiled(_))).count();
    assert!((2..100).contains(&kept), "{kept}");

    // Changes that are never reached use up the room, in a preset that is otherwise the same.
    many.changes.iter_mut().take(990).for_each(|change| change.after = 990);
    let last = Preset { changes: many.changes[989..].to_vec(), ..many.clone() };
    let [on_demand, compiled] =
        [many, last].map(|preset| fingerprint(&*finished(&Experiment::new(preset).unwrap(), 0, 0)));
    assert_eq!(on_demand, compiled);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let source = r#"Preset(title: "a\u{1b}[2J\u{9b}", episodes: 3, seeds: 2, gamma: 0.5,
        world: Mdp(terminal: ["z\u{7}"], transitions: [(from: "s\u{1b}]0;x", action: "go\r\u{7f}", to: "z\u{7}", reward: 1)]),
        agents: [(label: "b\u{1b}[31m\n", learner: Sarsa()), (label: "c\u{85}", learner: QLearning())])"#;
    let path = file("ron", source);
    for line in [
        "run",
        "solve",
        "trace",
        "show",
        "sweep --vary alpha=0.1",
        "run --json",
        "solve --json",
        "run --agent x",
    ] {
        let output = command(line).arg(&path).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            !said.is_empty() && !said.contains(|c: char| c.is_control() && c != '\n'),
            "{line}: {said:?}"
        );
    }
    assert_eq!(answer_for("run", &path)["agents"][1]["label"], "c\u{85}");
}

#[test]
fn a_recorded_log_opens_whatever_its_labels_are() {
    let names = [
        "a",
        "A",
        "7",
        "7.0",
        "7,000",
        " a",
        "",
        "'a",
        "x'",
        "X'",
        "=1",
        "-1",
        "#",
        "state",
        "two\nlines",
        "nul\0",
        "é",
        "e\u{301}",
        "\"q",
        "(1, 2)",
        "(1,2)",
        "end",
    ];
    let step = |pair: &[&str]| {
        format!("(from: {:?}, action: {:?}, to: {:?}, reward: 1.234)", pair[0], pair[0], pair[1])
    };
    let transitions: Vec<String> = names.windows(2).map(step).collect();
    let chain = experiment(
        &format!(r#"Preset(world: Mdp(terminal: ["end"], transitions: [{}]))"#, transitions.join(", ")),
        &[],
    );
    let mut bytes = Vec::new();
    files::record_log(&mut bytes, &mut *chain.watched_run(0, 0), Stop::NEVER.or_after_episodes(2), &|_| {
        false
    })
    .unwrap();
    let log = file("csv", bytes);
    let fit = answer_for("fit --set gamma=1", &log);
    assert_eq!(fit["states"].as_object().unwrap().len(), names.len());
    for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.contains(char::is_control)) {
        assert_close(
            &[fit["states"][name]["value"].as_f64().expect(name)],
            &[1.234 * (names.len() - 1 - index) as f64],
            1e-9,
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_that_is_not_there_yet_is_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link.csv");
    std::os::unix::fs::symlink("target.csv", &link).unwrap();
    text(command("record cliff-walking --steps 3 -o").arg(&link));
    assert!(link.is_symlink() && folder.path().join("target.csv").is_file());
}

#[cfg(target_os = "linux")]
#[test]
fn sigterm_keeps_training_and_leaves_no_hidden_file() {
    let folder = tempfile::tempdir().unwrap();
    let files =
        || std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>();
    let terminate = |line: &str, is_under_way: &dyn Fn(u32) -> bool| {
        let mut child =
            command(line).current_dir(&folder).stdout(std::process::Stdio::null()).spawn().unwrap();
        while !is_under_way(child.id()) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -TERM {}", child.id())])
            .status()
            .unwrap();
        child.wait().unwrap().code()
    };
    assert_eq!(
        terminate("run cliff-walking --seeds 10000000 --csv all.csv", &|_| !files().is_empty()),
        Some(143)
    );
    assert!(files().is_empty());

    let has_begun_its_threads = |id| std::fs::read_dir(format!("/proc/{id}/task")).unwrap().count() >= 4;
    assert_eq!(
        terminate("backgammon train --seconds 600 --threads 1 -o net.weights", &has_begun_its_threads),
        Some(0)
    );
    assert!(files() == ["net.weights"] && files::read_weights(&folder.path().join("net.weights")).is_ok());
}

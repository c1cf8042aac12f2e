//! Files as people really save them, and what is said about bad ones.

use std::io::Write;

use puzzlebox::experiment::{Experiment, Preset};
use puzzlebox::files;
use puzzlebox::run::Metric;

use crate::support::*;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Preset, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let experiment =
        files::read(&path).and_then(|preset| files::compile(preset, &path)).map_err(|error| error.0)?;
    Ok(Preset::clone(experiment.preset()))
}

#[track_caller]
fn assert_says(complaint: &str, words: &[&str]) {
    assert!(words.iter().all(|word| complaint.contains(word)), "{complaint}");
}

const TABLE: &str = r#"{"states": 2, "actions": 1, "start": [1, 0], "P": {
"0": {"0": [[0.5, 0, 1, false], [0.5, 1, 0, true]]},
"1": {"0": [[1, 1, 0, true]]}}}"#;

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let preset = files::preset_to_text(&preset("policy-iteration", &[]));
    for (name, text) in
        [("a.ron", &preset[..]), ("a.txt", "SFF\nFHG\n"), ("a.TXT", "S.#\n.CG"), ("a.json", TABLE)]
    {
        let clean = read(name, text).unwrap();
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variants = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "  \n\n"),
            format!("\n\n{text}\n \n"),
        ];
        for variant in variants.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(read(name, variant).unwrap(), clean);
        }
    }
}

#[test]
fn a_map_may_be_typed_in_many_ways() {
    let parse = |text| files::parse_map(text, &Default::default()).map(|map| map.grid);
    let clean = parse("SFF\nFHG").unwrap();
    for text in [
        "sff\nfhg",
        "S F F\nF H G",
        "S,F,F\nF,H,G",
        "S\tF\tF\nF\tH\tG\n\t\t",
        "  SFF\n  FHG",
        r#"["SFF", "FHG"]"#,
        "desc = [\n    'SFF',  # the start\n    'FHG',\n]",
        "\"4x4\": [\n\"SFF\",\n\"FHG\"\n],",
        "[['S', 'F', 'F'],\n ['F', 'H', 'G']]",
        "[['S', 'F', 'F'], ['F', 'H', 'G']]",
    ] {
        assert_eq!(parse(text).as_ref(), Ok(&clean), "{text}");
    }
    let untidy = experiment(r#"Preset(world: Grid(map: ["s..  ", "", ".cg"]))"#, &[]);
    assert_eq!(untidy.task().mdp, experiment(r#"Preset(world: Grid(map: ["S..", ".CG"]))"#, &[]).task().mdp);
}

#[test]
fn a_bad_map_names_the_line_and_the_column() {
    for (text, words) in [
        ("SFF\n\nFXG", &["a.txt", "line 3, column 2", "`X`"][..]),
        ("SFF\nFG", &["line 2", "2 cells", "has 3"]),
        ("S..G\n.  .", &["line 2, column 2"]),
        ("FFG", &["no start"]),
        ("My lake\nSFG", &["line 1", "title"]),
        ("", &["no map"]),
    ] {
        assert_says(&read("a.txt", text).unwrap_err(), words);
    }
}

#[test]
fn a_bad_preset_says_where_and_what_would_be_right() {
    for (text, words) in [
        (
            "Preset(\nagents: [(learner: Sarsa(alpah: 0.5))])",
            &["line 2", "`alpah`", "did you mean `alpha`?"][..],
        ),
        ("Preset(agents: [(learner: Qlearning())])", &["did you mean `QLearning`?"]),
        ("Preset(agents: [(learner: Sarsa)])", &["brackets"]),
        ("Preset(agents: [(learner: Sarsa(alpha: -1))])", &["line 1", "`alpha`", "from 0 to 1"]),
        ("Preset(gamma: NaN)", &["`gamma`", "NaN"]),
        (r#"Preset(gamma: "high")"#, &["`gamma`", "number"]),
        ("Preset(episodes: 2.5)", &["`episodes`", "whole"]),
        ("Preset(episodes: 5, steps: 5)", &["only one"]),
        (r#"Preset(world: Grid(map: ["S..", ".G"]))"#, &["world: map: row 2", "2 cells"]),
        (r#"Preset(world: Grid(map: ["..G"]))"#, &["no start"]),
        (r#"Preset(world: Grid(cells: {'C': (reward: inf)}))"#, &["reward"]),
        (r#"Preset(title: "Cliff", gamma: 0."#, &["ends too early"]),
        (r#"Preset(title: "Cli"#, &["ends too early"]),
        ("Preset(future: true, version: 2)", &["version 2", "newer"]),
        ("Preset(agents: [(learner: BatchTd())])", &["Batch TD needs a fixed set of episodes"]),
        ("Preset(agents: [(learner: Sarsa(), explore: Thompson)])", &["needs a `Bandit`"]),
        ("Preset(agents: [(learner: Td(), explore: Greedy)])", &["TD(0) cannot use `Greedy`", "`Random`"]),
        ("Preset(world: Trial(), agents: [(learner: PassiveAdp())])", &["hides"]),
        (
            "Preset(world: Bandit(payout: Bernoulli), agents: [(learner: SampleAverage(), explore: Gittins)])",
            &["at most 0.99"],
        ),
        (r#"Preset(world: Episodes(["A, 0, B"]))"#, &["episode 1", "reward"]),
        (r#"Preset(world: Episodes(["A, 0", "B, x"]))"#, &["episode 2", "`x`"]),
        (
            r#"Preset(agents: [(learner: ActorCritic(), explore: Softmax(forbid: {"(0,0)": ["upp"]}))])"#,
            &["forbid", "`up`?"],
        ),
        ("Preset(agents: [])", &["agents"]),
        ("Preset(agents: [(learner: Sarsa()), (learner: Sarsa())])", &["two have the label"]),
        (r#"Preset(changes: [(after: 5, set: {"episodes": 9})])"#, &["after 5", "mid-run"]),
        (r#"Preset(changes: [(after: 5, map: ["SG"])])"#, &["keep its size"]),
        (r#"Preset(agents: [(learner: Sarsa(), explore: Follow("SARSA"))])"#, &["cannot be followed"]),
        (r#"Preset(agents: [(learner: PolicyEvaluation(), explore: Arrows([">>"]))])"#, &["4 rows of 12"]),
        (
            r#"Preset(agents: [(learner: PolicyEvaluation(), explore: Actions({"(12,3)": "up"}))])"#,
            &["`(12,3)`"],
        ),
        (
            r#"Preset(world: Mdp(terminal: ["end"], transitions: [(from: "a", action: "go", to: "emd")]))"#,
            &["action go", "`end`?"],
        ),
        (
            r#"Preset(world: Mdp(transitions: [(from: "a", action: "go", to: "a", probability: 0.9)]))"#,
            &["state a, action go", "0.9"],
        ),
    ] {
        assert_says(&refusal(text), words);
    }
}

#[test]
fn a_bad_table_names_the_state_and_the_action() {
    for (from, to, words) in [
        ("0.5, 0, 1", "0.4, 0, 1", &["state 0, action 0", "sum to 0.9"][..]),
        ("0.5, 1, 0", "0.5, 2, 0", &["state 0, action 0", "next state 2"]),
        ("0.5, 1, 0", "0.5, -1, 0", &["state 0, action 0", "next state -1"]),
        ("[1, 0]", "[1, 1]", &["start", "sum to 2"]),
        (r#""1": {"#, r#""0": {"#, &["state 0 is listed twice"]),
        (r#""states": 2"#, r#""states": 1000000"#, &["each of the 1000000"]),
        (r#""states": 2"#, r#""states": 99999999999"#, &["limit is 1,000,000"]),
        ("true]]}}}", "tr", &["ends too early", "line 3"]),
    ] {
        assert_says(&read("a.json", TABLE.replacen(from, to, 1)).unwrap_err(), words);
    }
}

#[test]
fn a_file_past_the_limit_is_refused_without_being_read() {
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    file.as_file().set_len(files::MAX_FILE_BYTES + 1).unwrap();
    assert_says(&files::read(file.path()).unwrap_err().0, &["256 MB"]);
    assert_says(&read("a.txt", format!("S{}\n", ".".repeat(1000)).repeat(1001)).unwrap_err(), &["1,000,000"]);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ron");
    std::fs::write(&path, "old").unwrap();
    let half_written =
        |file: &mut dyn Write| file.write_all(b"half").and(Err(std::io::Error::other("the disk is full")));
    assert!(files::write_atomically(&path, half_written).is_err());
    assert_eq!(
        (std::fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        ("old".to_owned(), 1)
    );
}

#[test]
fn a_saved_table_reproduces_its_run_bit_for_bit() {
    let mut original = files::read(&data("gymnasium/frozenlake_4x4_slippery.json")).unwrap();
    original.set("alpha", &puzzlebox::param::Value::Number(0.1 + 0.2)).unwrap();
    let reloaded = read("a.ron", files::preset_to_text(&original)).unwrap();
    let [original, reloaded] =
        [original, reloaded].map(|preset| fingerprint(&*finished(&Experiment::new(preset).unwrap(), 0, 1)));
    assert_eq!(original, reloaded);
}

#[test]
fn a_bare_worlds_default_agents_learn_it() {
    let lake = Experiment::new(files::read(&data("gymnasium/frozenlake_4x4.json")).unwrap()).unwrap();
    assert_eq!((lake.preset().gamma.0, lake.preset().length()), (0.99, 2000));
    (0..2).for_each(|agent| assert!(mean(&tails(&lake, agent, Metric::Return, 100, 400)) > 0.8));
}

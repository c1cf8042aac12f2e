//! The logs, models and maps that people have: each is read as it was meant, or is asked about.

use puzzlebox::experiment::Experiment;
use puzzlebox::files;
use puzzlebox::solver::PATIENT;
use serde_json::Value;

use crate::commands::*;
use crate::support::*;

/// A sample's path, or else a file with this text, which follows its extension and a colon.
fn with_input<T>(input: &str, use_it: impl FnOnce(&std::ffi::OsStr) -> T) -> T {
    match input.split_once(':') {
        Some((extension, text)) => use_it(file(extension, text).as_os_str()),
        None => use_it(case(&format!("inputs/{input}")).as_ref()),
    }
}

fn json_of(line: &str, input: &str) -> Value {
    with_input(input, |path| answer_for(line, path))
}

/// What a command says beside its result.
fn notes(line: &str, input: &str) -> String {
    let output = with_input(input, |path| command(line).arg(path).output().unwrap());
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    said
}

fn fitted(flags: &str, input: &str, state: &str) -> f64 {
    let fit = json_of(&format!("fit {flags}"), input);
    fit["states"][state]["value"].as_f64().unwrap_or_else(|| panic!("{input}: {fit}"))
}

fn start_value(flags: &str, input: &str) -> f64 {
    json_of(&format!("solve {flags}"), input)["start_value"].as_f64().unwrap()
}

#[test]
fn logs_are_read_as_they_were_meant() {
    let joined = "--column state=x --column state=y --column next_state=next_x --column next_state=next_y --set gamma=0.5";
    for (input, flags, state, value) in [
        ("end-column-name.csv", "", "A", 0.95),
        ("done-and-truncated.csv", "", "a", 9.5),
        ("csv:s,a,r,sp,terminated,timeouts\nb,go,10,c,1,0\na,go,0,b,1,1", "", "a", 0.0),
        ("csv:s,a,r,sp,done,terminated\nb,go,10,c,1,1\na,go,0,b,1,0", "", "a", 9.5),
        ("csv:s,a,r,sp,not_done\nA,go,0,B,1\nB,go,1,A,0", "", "A", 0.95),
        ("csv:s,a,cost,sp\nA,go,2,B", "", "A", -2.0),
        ("csv:s,a,r,cost,sp\nA,go,5,2,B", "--column cost=cost", "A", 3.0),
        ("probability-column.csv", "", "home", 0.0),
        ("csv:s,a,sp,count,r\nh,bet,w,\"3,000\",4\nh,bet,l,1000,-4\nh,pass,o,0,9", "", "h", 2.0),
        ("csv:s,a,sp,p,r\nh,roll,w,1/3,3\nh,roll,l,2/3,0", "", "h", 1.0),
        ("csv:episode,s,a,sp,prob,r\n1,h,go,w,0.33,3", "", "h", 3.0),
        ("two-column-state.csv", joined, "(0, 0)", 2.0),
        ("two-column-state.csv", "--set gamma=0.5", "(0, 0)", 2.0),
        ("csv:obs_0,obs_1,obs_2,a,r,done\n0,0,0,go,0,0\n0,0,1,go,4,1", "", "(0, 0, 0)", 3.8),
        ("csv:x1 y1 action reward x2 y2\n0  0 up 0 0 1\n0 1 up 4 0 2", "", "(0, 0)", 3.8),
        ("tuple-spellings.csv", "", "(0, 0)", 0.95),
        ("csv:s;a;r;sp\n(0, 0);go;0;[0. 1.]\narray([0, 1], dtype=int32);go;4;end", "", "(0, 0)", 3.8),
        ("csv:s;a;r;sp\n7;go;0;np.int64(3)\n(3, {'prob': 1});go;4;end", "", "7", 3.8),
        ("csv:s;a;r;sp\n7;go;0;([1, 2], [3])\n([1], [2, 3]);go;4;end", "", "7", 0.0),
        ("no-next-state.csv", "", "a", 3.8),
        ("csv:episode,s,a,r,done\n0,a,go,0,0\n1,c,go,0,0\n0,b,go,4,1\n1,d,go,9,1", "", "a", 3.8),
        ("csv:episode,s,a,r\n0,a,go,0\n0,b,go,4\n0,end,,\n1,c,go,1\n1,end,,", "", "a", 3.8),
        ("csv:episode,s,a,r\n0,a,go,0\n0,b,go,4\n1,b,go,4", "--last-row end", "a", 3.8),
        ("csv:s,a,r,done\na,None,0,0\nb,go,4,0\na,,,1", "", "a", 3.8),
        ("plural-headers.csv", "", "a", 3.8),
        ("savetxt-header.csv", "", "0", 4.0),
        ("csv:# state,action,reward,next_state\n1.0e+00 0.0e+00 4.0e+00 2.0e+00", "", "1", 4.0),
        ("r-row-names.csv", "", "a", 4.0),
    ] {
        assert_close(&[fitted(flags, input, state)], &[value], 1e-9);
    }
    assert_eq!(json_of("fit", "tuple-spellings.csv")["states"].as_object().unwrap().len(), 3);
}

#[test]
fn whatever_could_change_the_answer_is_asked_about() {
    for (input, words) in [
        ("cut-row.csv", "line 4, column 5 (`done`): the row is cut short"),
        ("csv:s,a,r,sp,fertig\nA,go,0,B,0\nB,go,1,A,1", "--column done=fertig"),
        ("csv:s,a,r,sp,status\nA,go,0,B,running\nB,go,1,A,done", "where episodes end"),
        ("csv:s,a,r,sp,done,late\nb,go,10,c,1,0\na,go,0,b,1,1", "--column truncated=late"),
        ("csv:s,a,r,sp,odds\nh,bet,10,w,0.1\nh,bet,-5,l,0.9", "--column probability=odds"),
        ("csv:s,a,r,sp,n\nh,bet,10,w,7", "--column count=n"),
        ("csv:s,a,r,sp,penalty\nh,bet,10,w,7", "part of the reward"),
        ("csv:s,fuel,a,r,sp,next_fuel\nh,2,go,1,w,1", "part of the state"),
        ("csv:s,a,r,result\nh,go,1,w", "--column next_state=result"),
        ("csv:episode,s,a,r\n0,a,go,4", "--last-row"),
        ("csv:episode,step,s,a,r,done\n0,0,a,go,0,0\n0,2,b,go,4,1", "line 3: this step does not follow"),
        (
            "csv:s,a,sp,p,r\nh,roll,w,0.33,3\nh,roll,l,0.66,0",
            "state h, action roll: the probabilities in `p` (4) sum to 0.99",
        ),
        (r#"json:{"P": [[[1]]], "R": [[1]], "horizon": 5}"#, "--ignore horizon"),
        ("txt:S 0 0\n1 1 0\n0 1 G", "--wall 1"),
        ("txt:0 0 0 5\n0 # 0 -5\nS 0 0 0", "--floor 0"),
    ] {
        let said = with_input(input, |path| complaint(command("solve").arg(path)));
        assert!(said.contains(words), "{input}: {said}");
    }
    assert!(fitted("--ignore fertig", "csv:s,a,r,sp,fertig\nA,go,0,B,0\nB,go,1,A,1", "A") > 9.0);
}

#[test]
fn a_log_says_what_is_odd_about_it_and_our_own_has_nothing() {
    assert!(notes("fit", "csv:s,a,r,sp\n1,0,0,2\n2,0,0,3").contains("holds no reward"));
    assert!(notes("fit", "csv:s,a,r,sp\n1,0,0,2\n1,0,0,3\n1,0,1,4").contains("do not chain"));
    assert!(notes("fit", "csv:s,a,r,sp,note\n1,0,1,2,x").contains("not used: note"));
    for lesson in ["frozen-lake", "batch-learning"] {
        let log = file("csv", "");
        text(command(&format!("record {lesson} --steps 3000 -o")).arg(&log));
        let said = notes("fit", &format!("csv:{}", std::fs::read_to_string(&log).unwrap()));
        assert!(!said.contains("not used") && !said.contains("chain"), "{said}");
    }
    assert!(
        with_input("plural-headers.csv", |path| text(command("run").arg(path)))
            .contains("says nothing about the real world")
    );
}

#[test]
fn a_log_is_measured_against_the_world_that_it_came_from() {
    // Down, down, right, down, right, right, in Gymnasium's numbers.
    let walk = "csv:s,a,r,sp,done\n0,1,0,4,0\n4,1,0,8,0\n8,2,0,9,0\n9,1,0,13,0\n13,2,0,14,0\n14,2,1,15,1";
    let deterministic = json_of("fit --world frozen-lake --set world.slip=0 --set gamma=0.9", walk);
    assert_close(
        &["greedy_return", "policy_loss", "rms_error"].map(|name| deterministic[name].as_f64().unwrap()),
        &[0.59049, 0.0, 0.0],
        1e-9,
    );
    let slippery = json_of("run --world frozen-lake --set gamma=0.99", walk);
    let metric = |name: &str| slippery["agents"][0]["metrics"][name]["mean"].as_f64().unwrap();
    assert_close(
        &[metric("start_value"), metric("greedy_return") + metric("policy_loss")],
        &[0.99_f64.powi(5), 0.542026],
        1e-6,
    );

    let stored = with_input(walk, |path| text(command("show --world frozen-lake").arg(path)));
    assert_eq!(files::preset_to_text(experiment(&stored, &[]).preset()), stored);
    assert!(notes("fit --world cliff-walking", walk).contains("cannot happen in this world"));
    let said = with_input("csv:s;a;r;sp\n(9, 9);up;0;(0, 0)", |path| {
        complaint(command("fit --world frozen-lake").arg(path))
    });
    assert!(said.contains("4 rows and 4 columns") && said.contains("(row,column)"), "{said}");
}

#[test]
fn a_policy_file_is_in_order_and_whole() {
    let written = |flags: &str, input| {
        let policy = file("csv", "");
        with_input(input, |path| text(command(&format!("fit {flags}")).arg(path).arg("--csv").arg(&policy)));
        let text = std::fs::read_to_string(&policy).unwrap();
        text.lines()
            .skip(1)
            .map(|line| line.split(',').take(2).collect::<Vec<_>>().join(":"))
            .collect::<Vec<_>>()
    };
    assert_eq!(written("", "policy-order.csv"), ["1:2", "3:1", "4:"]);
    assert_eq!(written("--states 5", "policy-order.csv"), ["1:2", "2:", "3:1", "4:", "5:"]);
    assert_eq!(written("", "negative-labels.csv"), ["-1:-1", "0:"]);
    assert_eq!(written("", "csv:s,a,r,sp\n-1+1,=a,0,-1+1"), ["'-1+1:'=a"]);
}

#[test]
fn replay_prints_q_and_its_advice_works() {
    let once = "fit --method replay --sweeps 1 --set alpha=0.5 --set gamma=1";
    let q = |flags: &str| {
        json_of(&format!("{once} {flags}"), "replay-untried.csv")["states"]["A"]["q"]["right"].clone()
    };
    assert_eq!([q(""), q("--set untried=Zero")], [-1.0, 0.0]);
    assert!(with_input("replay-untried.csv", |path| text(command(once).arg(path))).contains("Q(right)"));

    let noisy = "csv:s,a,r,sp,done\nA,go,0,B,1\nA,go,0,B,1\nA,go,9,B,1";
    let said = notes("fit --method replay", noisy);
    let advice = said.split('`').nth(1).unwrap();
    assert!(!said.contains("raise --sweeps") && fitted("--method replay", noisy, "A") > 3.3);
    assert_close(&[fitted(&format!("--method replay {advice}"), noisy, "A")], &[3.0], 0.004);
}

#[test]
fn models_are_read_as_they_were_meant() {
    for (input, flags, value) in [
        ("bare-table.json", "", 4.0),
        ("missing-actions.json", "", 4.0),
        ("probability-column.csv", "", 0.0),
        ("thirds.ron", "", 1.0),
        (r#"json:{"cool": {"fast": [["1/3", "hot", 3], ["2/3", "cold", 0]]}}"#, "", 1.0),
        (
            r#"json:{"(0, 0)": {"go": [[1, [0, 1], 0, false]]}, "(0, 1)": {"go": [[1, [0, 2], 4, true]]}}"#,
            "",
            3.96,
        ),
        (r#"json:{"1": {"0": [[1, 2, 1, false]]}, "2": {"0": [[1, 3, 4, true]]}}"#, "--start 2", 4.0),
        (r#"json:{"P": [[[0, 1], [0, 1]]], "R": [[[0, 7], [0, 0]]], "discount": 0.5}"#, "", 7.0),
        ("forest.npz", "", 26.244),
        ("forest-fortran.npz", "--set gamma=0.9", 26.244),
    ] {
        assert_close(&[start_value(flags, input)], &[value], 1e-5);
    }
    assert_close(
        &numbers(&json_of("solve --set gamma=0.5", "p-and-r-arrays.json")["values"]),
        &[4.0 / 3.0, 2.0 / 3.0],
        1e-9,
    );
    assert_eq!(json_of("solve", "json-without-names.ron")["states"], serde_json::json!(["2", "1", "0"]));
}

#[test]
fn an_exported_lake_or_cliff_is_drawn_as_one_under_its_own_time_limit() {
    let opened = |path: &std::ffi::OsStr| Experiment::new(files::read(path.as_ref()).unwrap()).unwrap();
    for input in ["exported-lake.json", "txt:SFFF\nFHFH\nFFFH\nHFFG"] {
        let lake = with_input(input, opened);
        let limit = lake.preset().max_episode_steps.0 as u64;
        assert_close(&[lake.task().optimal_return_within(limit, PATIENT).unwrap()], &[0.7402], 5e-5);
        assert_eq!(lake.task().mdp.action_name(0), "left");
    }
    let cliff = with_input("exported-cliff.json", opened);
    assert!(
        cliff.task().mdp.outcomes(36, 1)[0].details.fell && !cliff.task().mdp.outcomes(36, 0)[0].details.fell
    );
    assert_close(&[optimal(&cliff).start_value()], &[-12.247898], 1e-6);
    let unnamed = std::fs::read_to_string(case("inputs/exported-lake.json"))
        .unwrap()
        .replace(r#"["left", "down", "right", "up"]"#, "null");
    assert_eq!(
        json_of("solve", &format!("json:{unnamed}"))["actions"],
        serde_json::json!(["left", "down", "right", "up"])
    );
}

#[test]
fn maps_get_sensible_rules_and_say_which() {
    let berkeley = "--set world.slip=0 --set gamma=0.9";
    for input in [
        "number-grid.txt",
        "txt:grid = [[' ', ' ', +5],\n [' ', '#', -5],\n ['S', ' ', ' ']]",
        "txt:\t\t5\n\t#\t-5\nS\t\t",
    ] {
        assert_close(&[start_value(berkeley, input)], &[3.2805], 1e-9);
    }
    assert_close(
        &[start_value(&format!("{berkeley} --floor 0"), "txt:0 0 5\n0 # -5\nS 0 0")],
        &[3.2805],
        1e-9,
    );
    let after = |sweeps: u32| {
        let run = json_of(
            &format!("run {berkeley} --learner ValueIteration --episodes {sweeps} --tail 1"),
            "number-grid.txt",
        );
        run["agents"][0]["metrics"]["start_value"]["mean"].as_f64().unwrap()
    };
    assert_close(&[after(4), after(5)], &[0.0, 3.2805], 1e-9);

    assert_close(&[start_value("--set gamma=1", "hole-near-start.txt")], &[-10.0], 1e-9);
    assert_close(&[start_value("--set gamma=1", "txt:S-......+\n.........")], &[0.64], 1e-9);
    assert_close(&[start_value("--set world.slip=0 --set gamma=1", "lake-with-a-wall.txt")], &[1.0], 1e-9);
    for (maze, steps) in [
        ("0 1 1\n0 0 1\n1 0 0", 4.0),
        ("[[1,0,0],[1,1,1],[0,0,1]]", 4.0),
        ("10111\n10001\n11101", 4.0),
        ("S1G\n000", 4.0),
    ] {
        let flags = if maze.starts_with('S') { "--wall 1" } else { "" };
        assert_close(
            &[start_value(&format!("--set gamma=1 {flags}"), &format!("txt:{maze}"))],
            &[-steps],
            1e-9,
        );
    }
    for (input, words) in [
        ("lake-with-a-wall.txt", "Read as FrozenLake. A move pays 0, and 67% slip sideways."),
        ("hole-near-start.txt", "each hole (paying −100)"),
        ("track-with-finish.txt", "No end can be reached"),
        ("dashes-as-floor.txt", "No goal can be reached"),
    ] {
        assert!(notes("solve", input).contains(words), "{}", notes("solve", input));
    }
}

#[test]
fn a_learner_can_be_named_on_the_command_line() {
    let run = json_of("run --learner PolicyIteration --learner ValueIteration", "exported-lake.json");
    for (agent, label) in run["agents"].as_array().unwrap().iter().zip(["PolicyIteration", "ValueIteration"])
    {
        assert_eq!(agent["label"], label);
        assert_close(&[agent["metrics"]["start_value"]["mean"].as_f64().unwrap()], &[0.542026], 1e-6);
    }
    assert_eq!(
        answer("run value-iteration --learner QLearning --seeds 2")["agents"][0]["label"],
        "QLearning"
    );
    assert!(complaint(&mut command("run cliff-walking --learner Sarsaa")).contains("did you mean `Sarsa`"));
}

#[test]
fn what_cannot_be_opened_is_told_what_can() {
    for (input, words) in [
        ("cassandra.mdp", "Puzzlebox opens"),
        ("transition-lines.txt", "Puzzlebox opens"),
        ("pkl:\u{80}\u{4}\0\0", "not a text file"),
        ("pickled.npz", "never opened"),
        (r#"json:{"0": {"0": [["half", 1, 0, true]]}}"#, "state 0, action 0: the probability `\"half\"`"),
        (r#"json:{"P": [[[1, 0], [1]]], "R": [1, 2]}"#, "P: [0]: [1]: this list's length"),
    ] {
        let said = with_input(input, |path| complaint(command("solve").arg(path)));
        assert!(
            said.contains(words)
                && !said.contains("f64")
                && !said.contains("UTF-8")
                && !said.contains("title"),
            "{said}"
        );
    }
    assert!(complaint(&mut command("solve cliff-walking --wall 1")).contains("for text maps"));
}

#[test]
fn a_maze_saved_as_csv_is_told_how_to_open() {
    let said = |input| {
        let output = with_input(input, |path| command("solve").arg(path).output().unwrap());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(said("csv:0,1,1\n0,0,1\n1,0,0").contains("are a maze, end the file's name in .txt"));
    assert!(!said("csv:x,y,z\n0,0,1\n1,0,0").contains("maze"));
    assert_close(&[start_value("--set gamma=1", "txt:0,1,1\n0,0,1\n1,0,0")], &[-4.0], 1e-9);
}

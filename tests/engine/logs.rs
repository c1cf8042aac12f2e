//! Reading logs as people save them, and learning from them.

use std::sync::Arc;

use proptest::prelude::*;
use puzzlebox::agent::NoProbe;
use puzzlebox::agent::batch::offline::{Method, Offline};
use puzzlebox::agent::step_size::Alpha;
use puzzlebox::experiment::{Experiment, Preset};
use puzzlebox::files::{self, ImportOptions};
use puzzlebox::param::{Clocked, Schedule};
use puzzlebox::run::{Coverage, Metric, Stop};
use puzzlebox::solver::{PATIENT, solve_empirical};
use puzzlebox::world::{Dataset, Log, Transition};

use crate::lessons::{score, tried};
use crate::support::*;

const CLEAN: &str = "state,action,reward,next_state,done\nA,go,1234.5,B,0\nB,go,-0.5,C,1\nB,stay,2,B,0\n";

fn read_as(bytes: impl AsRef<[u8]>, format: &ImportOptions) -> Result<Log, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    files::read_log(file.path(), format).map(|file| file.log).map_err(|problem| problem.0)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Log, String> {
    read_as(bytes, &ImportOptions::default())
}

#[test]
fn a_log_as_people_save_it_reads_like_a_clean_one() {
    let clean = read(CLEAN).unwrap();
    assert_eq!(clean.rows[1], Transition { state: 1, action: 0, reward: -0.5, next: 2, done: true });
    let utf_16: Vec<u8> = [0xfeff]
        .into_iter()
        .chain(CLEAN.replace(',', "\t").encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(utf_16), Ok(clean.clone()));
    for text in [
        &format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace(',', " "),
        &format!("Each state, action, reward and so on\n,,,,\n\n{CLEAN},,,,\n# the end"),
        &format!("sep=;\n{}", CLEAN.replace(',', ";").replace('.', ",")),
        "S;A;R;S';Terminated;note\nA;go;1.234,5;B;FALSE;\"two\nlines\"\n;;;;\nS;A;R;S';Terminated;note\nB;go;−0,5;C;TRUE;\nB ; stay ; 2 ; B ;",
        ",Next State,Reward (points),sp_count,Action,State,done\n0,B,\"1,234.50\",9,go,A,\n1,C,-5e-1,9,go,B,1.0\n2,B,+2,9,stay,B,no\n",
    ] {
        assert_eq!(read(text), Ok(clean.clone()), "{text}");
    }
    let numbered = ImportOptions {
        columns: files::Role::all().zip(1..=5).map(|(role, column)| (role, column.to_string())).collect(),
        ..ImportOptions::default()
    };
    assert_eq!(read_as(CLEAN.split_once('\n').unwrap().1, &numbered), Ok(clean.clone()));
    assert_eq!(read_as(CLEAN.replace("state", "place"), &numbered), Ok(clean));
    assert_eq!(read("s,a,r,sp\n1,0,0,2.0\n2,0,0,1.0\n").unwrap().states, ["1", "2"]);
    let one_case = ImportOptions { ignores_case: Some(true), ..ImportOptions::default() };
    assert_eq!(read_as("s,a,r,sp\nCafé,a,0,cafe\u{301}\n", &one_case).unwrap().states, ["Café"]);
}

#[test]
fn thousands_and_decimals_are_never_confused() {
    let rewards = |separator: &str, cells: &[&str], decimal| {
        let rows: String = cells.iter().map(|cell| format!("x|y|\"{cell}\"|x\n")).collect();
        let log = read_as(
            format!("s|a|r|sp\n{rows}").replace('|', separator),
            &ImportOptions { decimal, ..ImportOptions::default() },
        );
        log.map(|log| log.rows[0].reward)
    };
    assert_eq!(rewards(",", &["1.234"], None), Ok(1.234));
    assert_eq!(rewards(";", &["1,234"], None), Ok(1.234));
    assert_eq!(rewards(";", &["1.234", "0,5"], None), Ok(1234.0));
    assert_eq!(rewards(";", &["1.234", "0.5"], None), Ok(1.234));
    assert_eq!(rewards(",", &["-1,234", "0.5"], None), Ok(-1234.0));
    assert_eq!(rewards(",", &["1,234"], Some('.')), Ok(1234.0));
    assert_eq!(rewards(";", &["1 234,5"], None), Ok(1234.5));
    for (separator, cell) in [(",", "1,234"), (";", "1.234")] {
        assert!(rewards(separator, &[cell], None).unwrap_err().contains("--decimal"));
    }
    for cell in ["1 2", "1,2,3", "1.2,3", "nan", "inf", "5%"] {
        assert!(rewards(";", &[cell], None).is_err(), "{cell}");
    }
}

#[test]
fn a_bad_log_is_refused_with_the_place_and_the_cause() {
    for (text, expected) in [
        ("", "the log is empty"),
        ("s,a,r,sp\n\n", "the log is empty"),
        ("hello\nworld\n", "no line has the columns"),
        ("Title\n\ns,a,r,sp\n1,2,3,4\n\n\n1,2,x,4\n1,2,3,4", "line 7, column 3 (`r`): `x` is not a number"),
        ("s,a,r,sp\r\n\r\n1,2,3", "line 3, column 4 (`sp`): the row is cut short"),
        ("s,a,r,sp\n1,2,0,5,4\n", "line 2, column 5: the row has more cells"),
        ("s,a,r,sp,done\n1,2,0,5,maybe\n", "line 2, column 5 (`done`): `maybe`"),
        ("s,a,r,sp\n1,2,3,\"4\n1,2,3,4\n", "line 2, column 4 (`sp`): the cell runs over"),
        ("s,a,r,sp\nHall,a,0,hall\n", "`Hall` and `hall` differ only in letter case"),
        ("s,state,a,r,sp\n", "`state` could be `s` (1), `state` (2)"),
        ("x,move,pay,y\n1,2,3,4\n", "The columns are `x` (1), `move` (2)"),
    ] {
        let complaint = read(text).unwrap_err();
        assert!(complaint.contains(expected), "{text:?}: {complaint}");
    }
}

fn dataset(rows: &[(u32, u32, f64, u32, bool)], states: usize) -> Arc<Dataset> {
    Arc::new(Dataset::new(Arc::new(rows.iter().map(|&row| row.into()).collect()), states))
}

fn swept(data: &Arc<Dataset>, method: Method, gamma: f64, sweeps: usize) -> Offline {
    let mut learner = Offline::new(data.clone(), method);
    (0..sweeps).for_each(|_| {
        (0..learner.begin_sweep(gamma)).for_each(|update| learner.update(update, &mut NoProbe))
    });
    learner
}

#[test]
fn each_method_by_hand() {
    // State 0 has tried only action 1, which costs. State 2 is never left. A `done` into state 1 ends only that row.
    let data = dataset(&[(1, 0, 4.0, 2, false), (0, 1, -6.0, 1, false), (0, 1, -2.0, 1, true)], 3);
    assert_eq!(swept(&data, Method::Model, 0.5, 1).q, [-4.0 + 0.5 * 0.5 * 4.0, 4.0]);
    assert_eq!(swept(&data, Method::FittedQ, 0.5, 1).q, [-4.0, 4.0]);
    assert_eq!(swept(&data, Method::FittedQ, 0.5, 2).q, [-3.0, 4.0]);
    // 0 → 0.5 × (−6 + 0.5 × 2) = −2.5, and then half way to −2.
    assert_eq!(
        swept(&data, Method::Replay(Clocked::new(Alpha(0.5), Schedule::default())), 0.5, 1).q,
        [-2.25, 2.0]
    );
    assert_eq!(solve_empirical(&data, 0.5, PATIENT).unwrap().values, [-3.0, 4.0, 0.0]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_solved_model_is_what_fitted_q_settles_on(
        rows in prop::collection::vec((0..8_u32, 0..3_u32, -5.0..5.0, 0..9_u32, prop::bool::weighted(0.1)), 1..60),
        gamma in 0.0..0.97,
    ) {
        let data = dataset(&rows, 9);
        let (solved, fitted) = (solve_empirical(&data, gamma, PATIENT).unwrap(), swept(&data, Method::FittedQ, gamma, 1000));
        assert_close(&solved.values, &Vec::from_iter((0..9).map(|state| fitted.value(state))), 1e-8);
        assert_close(&solved.values, &Vec::from_iter(solved.best.iter().map(|best| best.map_or(0.0, |pair| fitted.q[pair as usize]))), 1e-8);
    }

    #[test]
    fn no_text_makes_the_reader_panic(body in "[sarp01,;.\"\n\r #'é-]{0,60}", has_header: bool) {
        if let Ok(log) = read(format!("{}{body}", if has_header { "s,a,r,sp\n" } else { "" })) {
            prop_assert!(Experiment::new(Preset::for_log(String::new(), log)).is_ok());
        }
    }
}

#[test]
fn one_state_with_thousands_of_actions_costs_no_more_than_its_rows() {
    let hub = (0..5000).map(|action| (0, action, 0.0, action + 1, false));
    let spokes = (1..=5000).map(|state| (state, 0, -(f64::from(state) - 4321.0).abs(), 0, state % 2 == 0));
    let data = dataset(&hub.chain(spokes).collect::<Vec<_>>(), 5001);
    let solved = solve_empirical(&data, 0.9, PATIENT).unwrap();
    assert_eq!(data.rows_of(solved.best[0].unwrap() as usize)[0].next, 4321);
}

#[test]
fn a_recorded_random_log_gives_the_reference_values_by_every_method() {
    let cliff = experiment(
        r#"Preset(world: Grid(map: ["............", "............", "............", "SCCCCCCCCCCG"]),
        agents: [(learner: Sarsa(), explore: Random)])"#,
        &[],
    );
    let mut bytes = Vec::new();
    files::record_log(&mut bytes, &mut *cliff.watched_run(0, 0), Stop::after_steps(100_000), &|_| false)
        .unwrap();
    let mut preset = Preset::for_log("log".to_owned(), read(bytes).unwrap());
    (preset.gamma.0, preset.sweeps.as_mut().unwrap().0) = (1.0, 60.0);
    let fitted = Experiment::new(files::parse_preset(&files::preset_to_text(&preset)).unwrap()).unwrap();
    assert_eq!(**fitted.preset(), preset);
    let values =
        each_seed(3, |agent| finished(&fitted, agent as usize, 0).estimates().unwrap().state_value(0));
    assert_close(&values, &[optimal(&cliff).start_value(); 3], 1e-6);
}

#[test]
fn the_batch_lesson() {
    let [usual, more, untried] =
        [experiment("batch-learning", &[]), tried("batch-learning", 0), tried("batch-learning", 1)];
    let scores = |lesson: &Experiment, metric| [0, 1, 2].map(|agent| score(lesson, agent, metric));
    let (best, [random, expert, mixed]) =
        (optimal(&usual).start_value(), scores(&usual, Metric::GreedyReturn));
    assert!(random < 0.2 * best && random < mixed && mixed < 0.8 * best && expert > 0.95 * best);
    assert!(score(&usual, 2, Metric::StartValue) > best);
    let pairs = |agent| {
        mean(&each_seed(20, |seed| Coverage::of(&*finished(&usual, agent, seed)).unwrap().pairs[0] as f64))
    };
    assert!(pairs(1) < pairs(2) / 2.0);

    let [random, expert, mixed] = [0, 1, 2].map(|agent| {
        [Metric::GreedyReturn, Metric::RmsError].map(|metric| mean(&tails(&more, agent, metric, 20, 1)))
    });
    assert!(random[0].min(expert[0]).min(mixed[0]) > 0.7 * best && expert[1] > 2.0 * random[1].max(mixed[1]));
    let [random, expert, mixed] = scores(&untried, Metric::GreedyReturn);
    assert!(
        expert < random.min(mixed)
            && !Coverage::of(&*finished(&untried, 1, 0)).unwrap().blind_spots.is_empty()
    );
}

#[test]
fn thousands_in_labels_are_never_merged_with_units() {
    let log = "s,a,r,sp\n1,go,1,2\n\"1,000\",go,99,2\n";
    assert!(read(log).unwrap_err().contains("`1` and `1,000` may or may not be one"));
    assert_eq!(read(format!("{log}\"1,001\",go,0,2\n")).unwrap().states, ["1", "2", "1,000", "1,001"]);
}

#[test]
fn at_gamma_1_a_way_out_beats_a_loop_that_ties_with_it() {
    let data = Arc::new(read("s,a,r,sp,done\nA,wait,0,A,0\nA,go,1,B,1\n").unwrap().dataset());
    let mut learner = Offline::new(data.clone(), Method::FittedQ);
    for _ in 0..5 {
        (0..learner.begin_sweep(1.0)).for_each(|update| learner.update(update, &mut NoProbe));
    }
    assert_eq!((&learner.q[..], learner.conclusion().best[0]), (&[1.0, 1.0][..], Some(1)));
}

#[test]
fn a_way_out_is_found_behind_many_losing_loops() {
    let row = |state, action, next, done| Transition { state, action, reward: -1.0, next, done };
    let loops = (0..60).map(|action| row(0, action, 0, false)).chain([row(0, 60, 1, false)]);
    let rows = loops.chain((1..100_000).map(|state| row(state, 0, state, true))).collect();
    let solved = solve_empirical(&Dataset::new(Arc::new(rows), 100_000), 1.0, PATIENT).unwrap();
    assert_eq!((solved.values[0], solved.best[0]), (-2.0, Some(60)));
}

#[test]
fn a_row_whose_labels_look_like_a_header_is_not_taken_for_one() {
    let problem = read("pos,move,pay,to\ns0,b,0,s1\ns1,a,1,s2\n").unwrap_err();
    assert!(problem.contains("line 1") && problem.contains("`pos` (1)"), "{problem}");
}

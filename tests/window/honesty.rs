//! The window says only what is true, and loses no work.

use egui::{Key, Modifiers, Role, ViewportCommand, ViewportEvent, ViewportId};
use egui_kittest::kittest::{NodeT, Queryable};
use puzzlebox::experiment::{Panel, Statistic};
use puzzlebox::files;
use puzzlebox::gui::{Command, Picked};
use puzzlebox::run::{Metric, Moment};

use crate::driver::Window;

fn slider(window: &Window, label: &str) -> f64 {
    window.harness.get_by_role_and_label(Role::Slider, label).accesskit_node().numeric_value().unwrap()
}

fn seek(window: &mut Window, tick: u64, step: u64) {
    window.harness.state_mut().perform(Command::Seek(Moment { tick, step }));
    window.settle();
}

fn slip(window: &Window) -> f64 {
    window.app().preset().world.grid().unwrap().slip.0
}

#[test]
fn from_here_acts_at_the_cursors_step_and_the_sliders_follow_the_cursor() {
    let mut window = Window::open("cliff-walking");
    let alpha =
        |window: &Window| window.snapshot().agents[0].explanation.as_ref().unwrap().updates[0].alpha.unwrap();
    seek(&mut window, 0, 13);
    window.key(Key::H);
    window.slide("SARSA Step size α", 0.05);
    assert_eq!(alpha(&window), 0.5);
    window.key(Key::ArrowRight);
    assert!(alpha(&window) == 0.05 && window.shows("After step 13 of episode 1"));

    window.key(Key::H);
    assert_eq!(slider(&window, "SARSA Step size α"), 0.05);
    window.slide("SARSA Step size α", 0.25);
    assert_eq!((slider(&window, "SARSA Step size α"), alpha(&window)), (0.25, 0.25));
    window.press(Modifiers::COMMAND, Key::Z);
    seek(&mut window, 0, 12);
    assert_eq!(slider(&window, "SARSA Step size α"), 0.5);
}

#[test]
fn each_button_starts_from_the_lesson_and_can_be_released() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::open("cliff-walking"));
    let written = window.app().preset().clone();
    let is_down = |window: &Window, label| {
        window.harness.get_by_label(label).accesskit_node().toggled() == Some(true.into())
    };
    window.click("Make the ground slippery");
    assert!(slip(&window) == 0.2 && is_down(&window, "Make the ground slippery"));
    window.click("Stop exploring from here");
    assert!(
        slip(&window) == 0.0 && !is_down(&window, "Make the ground slippery") && window.shows("optimal −13")
    );

    window.next_dialog_gives(Picked::Path(folder.path().join("mine.ron")));
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(files::read(&folder.path().join("mine.ron")).unwrap(), written);
    window.click("Stop exploring from here");
    assert!(*window.app().preset() == written && !window.shows("optimal −13"));

    window.slide("Slip", 0.3);
    window.click("Stop exploring from here");
    assert!(slip(&window) == 0.0 && window.shows("Your own edits come back"));
    window.click("Stop exploring from here");
    assert_eq!(slip(&window), 0.3);
    window.click("Stop exploring from here");
    window.slide("Slip", 0.1);
    assert!(!is_down(&window, "Stop exploring from here") && !window.shows("optimal −13"));
}

#[test]
fn a_sweep_with_two_arrays_shows_the_one_that_it_reads() {
    let mut window = Window::open("value-iteration");
    seek(&mut window, 1, 2);
    let (watched, old) = (&window.snapshot().agents[0], window.run(0).old_values().unwrap());
    assert!(
        watched.explanation.as_ref().unwrap().sources.iter().all(|source| old[source.state] == source.value)
    );
    assert!(window.shows("Old array: sweep 2 reads it"));
}

#[test]
fn a_tied_route_forks() {
    let room = r#"Preset(world: Grid(map: ["S.", ".G"]), sweeps: 5, agents: [(learner: ValueIteration())])"#;
    let mut window =
        Window::open_edited("cliff-walking", |preset| *preset = files::parse_preset(room).unwrap());
    window.key(Key::End);
    let watched = &window.snapshot().agents[0];
    let mut moves: Vec<_> =
        watched.route.moves.iter().chain(&watched.tied_moves).map(|step| (step.0, step.2.next)).collect();
    moves.sort_unstable();
    assert_eq!(moves, [(0, 1), (0, 2), (1, 3), (2, 3)]);
}

#[test]
fn dqn_says_when_its_schedule_ends_and_backs_up_over_every_action() {
    let mut window = Window::open_edited("cart-pole-dqn", |preset| preset.view.panels = vec![Panel::Update]);
    window.key(Key::ArrowRight);
    assert!(window.shows("Schedule: 0.05 after 5,000 steps"));
    let step = window.snapshot().agents[0].explanation.as_ref().unwrap();
    let best = step.sources.iter().map(|source| source.value).fold(f64::MIN, f64::max);
    assert_eq!((step.sources.len(), best), (2, step.updates[0].next_value));
}

#[test]
fn the_median_box_is_ticked_while_the_median_is_drawn() {
    let mut window = Window::open_edited("cliff-walking", |preset| preset.view.curve = Metric::GreedyReturn);
    window.click("Curve options");
    assert_eq!(
        window.harness.get_by_label("Median of the seeds").accesskit_node().toggled(),
        Some(true.into())
    );
}

#[test]
fn the_best_seed_is_the_best_by_each_metric() {
    for (lesson, metric, sign) in [
        ("cliff-walking", Metric::GreedyReturn, 1.0),
        ("cliff-walking", Metric::Steps, -1.0),
        ("cliff-walking", Metric::RmsError, -1.0),
        ("bandits", Metric::BestAction, 1.0),
        ("bandits", Metric::Regret, -1.0),
    ] {
        let mut window = Window::open_edited(lesson, |preset| {
            (preset.view.curve, preset.view.panels, preset.seeds.0) = (metric, vec![Panel::Seeds], 20.0);
        });
        let curves = window.app().curves().unwrap();
        let statistic = if metric == Metric::Regret { Statistic::Total } else { Statistic::Mean };
        let (scores, label) =
            (curves.summaries[0].scores(0, statistic).by_seed.clone(), curves.preset.agents[0].label.clone());
        for (name, sign) in [("best", sign), ("worst", -sign)] {
            window.click(&format!("{name} seed of {label}"));
            let picked = scores[window.app().preset().watch_seed.0 as usize];
            assert!(scores.iter().all(|score| sign * score <= sign * picked), "{name} by {metric:?}");
        }
    }
}

#[test]
fn results_compare_with_the_optimum_when_the_curve_does() {
    let error = |against_optimum| {
        let window = Window::open_edited("cliff-walking", |preset| {
            (preset.view.curve, preset.view.panels, preset.view.against_optimum) =
                (Metric::RmsError, vec![Panel::Results], against_optimum);
        });
        let mean = window.app().curves().unwrap().summaries[0].scores(0, Statistic::Mean).tally.mean();
        assert!(window.shows(&format!("{mean:.4} ±")));
        mean
    };
    assert!(error(true) > error(false) + 1.0);
}

#[test]
fn an_exported_curve_leaves_the_faint_run_out() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::open("cliff-walking"));
    window.click("Make the ground slippery");
    window.next_dialog_gives(Picked::Path(folder.path().join("curve.csv")));
    window.press(Modifiers::COMMAND, Key::E);
    window.click("Data as CSV");
    window.click("Save…");
    let rows = std::fs::read_to_string(folder.path().join("curve.csv")).unwrap();
    assert!(rows.contains("SARSA") && !rows.contains("before"));
}

#[test]
fn every_arm_can_be_driven() {
    let mut window = Window::open_edited("bandits", |preset| {
        preset.seeds.0 = 2.0;
        preset.set("world.arms", &puzzlebox::param::Value::Number(12.0)).unwrap();
    });
    window.key(Key::D);
    window.key(Key::Num0);
    window.click("Take arm 12");
    assert_eq!(window.app().preset().moves[0].actions, [9, 11]);
}

#[test]
fn a_far_opening_says_how_far_it_has_come() {
    let mut window = Window::open("cliff-walking");
    let far = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/cases/limits/far-opening.ron");
    window.harness.state_mut().perform(Command::Open(far.into()));
    window.wait_until_it_shows("Replaying the run");
    window.harness.key_press(Key::Home);
    window.wait_for(|app| app.snapshot().is_some());
}

#[test]
fn closing_keeps_what_was_typed_in_the_lesson_form() {
    let folder = tempfile::tempdir().unwrap();
    let launch = || Window::launch("cliff-walking", |_| {}, Some(folder.path().join("settings.ron")));
    let mut window = launch();
    window.press(Modifiers::COMMAND, Key::T);
    window.type_into("Lesson text", "Half a thought");
    window.type_into("Sets of button 1", "epsil");
    drop(window);

    let mut window = launch();
    window.click("Restore");
    let lesson = &window.app().preset().lesson;
    assert!(lesson.text == "Half a thought" && lesson.try_this[0].set.contains_key("epsil"));

    let mut window = Window::open("cliff-walking");
    window.press(Modifiers::COMMAND, Key::T);
    window.type_into("Lesson text", "A whole thought");
    window
        .harness
        .input_mut()
        .viewports
        .entry(ViewportId::ROOT)
        .or_default()
        .events
        .push(ViewportEvent::Close);
    window.settle();
    assert!(window.shows("Save your changes?") && window.app().preset().lesson.text == "A whole thought");
}

#[test]
fn closing_a_minimised_window_asks_too() {
    let mut window = Window::open("cliff-walking");
    window.slide("Slip", 0.3);
    // While it is hidden, eframe calls `logic` and nothing else.
    let (ctx, mut input) = (egui::Context::default(), egui::RawInput::default());
    input.viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    let mut output = ctx.run_ui(input, |ui| {
        eframe::App::logic(window.harness.state_mut(), ui, &mut eframe::Frame::_new_kittest())
    });
    output.textures_delta.clear();
    assert!(output.viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose));
    window.settle();
    assert!(window.shows("Save your changes?"));
}

#[test]
fn save_asks_before_it_overwrites_somebody_elses_edit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shared.ron");
    std::fs::write(&path, "Preset(seeds: 2)").unwrap();
    let mut window = Window::open(&path);
    window.slide("Slip", 0.1);
    window.press(Modifiers::COMMAND, Key::S);
    assert!(!window.app().is_modified());

    std::fs::write(&path, "Preset(seeds: 3)").unwrap();
    window.slide("Slip", 0.2);
    window.press(Modifiers::COMMAND, Key::S);
    window.click("Cancel");
    assert!(window.app().is_modified() && files::read(&path).unwrap().seeds.0 == 3.0);
    window.press(Modifiers::COMMAND, Key::S);
    window.click("Overwrite it");
    assert!(!window.app().is_modified() && files::read(&path).unwrap().seeds.0 == 2.0);
}

#[test]
fn a_dialog_that_fails_like_a_cancel_still_lets_a_path_be_typed() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::open("cliff-walking"));
    window.slide("Slip", 0.1);
    window.press(Modifiers::COMMAND, Key::S);
    window.click("Type a path…");
    window.type_into("Path", folder.path().join("typed.ron").to_str().unwrap());
    window.click("Save");
    assert!(!window.app().is_modified() && folder.path().join("typed.ron").is_file());
}

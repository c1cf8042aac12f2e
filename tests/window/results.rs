//! Sweeps, the results table, logs and exports.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use puzzlebox::experiment::LearnerSpec;
use puzzlebox::gui::Picked;

use crate::driver::Window;

#[test]
fn a_sweep_is_defined_run_clicked_and_saved() {
    let mut window = Window::open_edited("cliff-walking", |preset| preset.seeds.0 = 6.0);
    window.click("Results");
    assert!(window.shows("Q-learning is clearly lower"));
    window.click("Sweep");
    window.click("Vary: parameter");
    window.click("alpha");
    window.type_into("Vary: values", "0.1, 0.2, 7");
    assert!(window.shows("`alpha` must be"));
    window.type_into("Vary: values", "0.1, 0.2, 0.9");
    window.click("Run the sweep");
    assert!(window.shows("Mean over episodes 401 to 500, 6 seeds"));
    assert_eq!(window.app().preset().sweep.as_ref().unwrap().size(), 3);

    let plot = window.harness.get_by_label("Sweep curves").rect();
    window.drag(plot.right_center() - egui::vec2(20.0, 0.0), plot.right_center() - egui::vec2(20.0, 0.0));
    assert!(
        matches!(&window.app().preset().agents[0].learner, LearnerSpec::Sarsa(settings) if settings.alpha.0 == 0.9)
    );
}

#[test]
fn a_panel_is_exported_and_a_run_is_recorded_and_learned_from() {
    let (mut window, folder) =
        (Window::open_edited("cliff-walking", |preset| preset.seeds.0 = 2.0), tempfile::tempdir().unwrap());
    window.next_dialog_gives(Picked::Path(folder.path().join("slide")));
    window.press(Modifiers::COMMAND, Key::E);
    window.click("Export: Values");
    window.click("SVG");
    window.click("Save…");
    assert!(
        std::fs::read_to_string(folder.path().join("slide.svg")).unwrap().contains(">Q-learning<")
            && window.shows("Wrote slide.svg")
    );

    let log = folder.path().join("log.csv");
    window.next_dialog_gives(Picked::Path(log.clone()));
    window.click("File");
    window.harness.get_by_label_contains("Record a log").click();
    window.settle();
    window.click("of SARSA…");
    std::fs::write(&log, std::fs::read_to_string(&log).unwrap().replacen("reward", "pay", 1)).unwrap();
    window.press(Modifiers::COMMAND, Key::O);
    assert!(window.shows("How is this file to be read?"));
    window.click("Column 4: pay");
    window.click("reward");
    window.click("Open");
    window.key(Key::End);
    assert!(window.shows("drawn on the world of “Cliff walking") && window.shows("blind spots"));
    assert_eq!(window.run(0).estimates().unwrap().state_value(36), -13.0);

    window.click("Read it differently…");
    window.click("Choose: Its world");
    window.click("the log's own model");
    window.click("Open");
    assert!(
        window.shows("says nothing about the real world")
            && window.run(0).problem().task().unwrap().mdp.board().is_none()
    );
}

#[test]
fn a_maze_is_asked_about_and_its_rules_follow_the_sliders() {
    let (mut window, folder) = (Window::open("frozen-lake"), tempfile::tempdir().unwrap());
    let maze = folder.path().join("maze.txt");
    std::fs::write(&maze, "S 0 0\n1 1 0\n0 1 G\n").unwrap();
    window.next_dialog_gives(Picked::Path(maze));
    window.press(Modifiers::COMMAND, Key::O);
    assert!(window.shows("either 0 or 1"));
    window.type_into("Type: The number that is a wall", "1");
    window.click("Open");
    assert!(window.shows("1 is a wall. A move pays −1, and never slips."));
    window.slide("Slip", 0.25);
    assert!(window.shows("25% slip sideways"));
}

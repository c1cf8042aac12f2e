//! Sliders, agents, lesson buttons and the map editor.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::driver::Window;

fn labels(window: &Window) -> Vec<&str> {
    window.app().preset().agents.iter().map(|agent| agent.label.as_str()).collect()
}

#[test]
fn a_slider_replays_the_run_and_redraws_the_curves() {
    let mut window = Window::open("cliff-walking");
    window.slide("Timeline", 200.0);
    let (before, curves) = (window.bits(), window.app().curves().unwrap().curves.clone());
    window.slide("SARSA Step size α", 0.1);
    assert!(window.shows("episode 200 of 500") && window.shows("Unsaved changes"));
    let after = &window.app().curves().unwrap().curves;
    assert!(window.bits()[0] != before[0] && window.bits()[1] == before[1]);
    assert!(after[0] != curves[0] && after[1] == curves[1] && after[0].seeds == 100);

    window.press(Modifiers::COMMAND, Key::Z);
    assert!(window.bits() == before && !window.app().is_modified());
    window.click("Link sliders");
    window.slide("SARSA Explore ε", 0.3);
    assert!(window.bits()[1] != before[1]);
}

#[test]
fn agents_are_added_duplicated_renamed_and_removed() {
    let mut window = Window::open("cliff-walking");
    window.click("Add Expected SARSA");
    window.click("More for SARSA");
    window.click("Duplicate");
    window.click("More for Q-learning");
    window.type_into("Name", "Bold");
    window.key(Key::Escape);
    assert_eq!(labels(&window), ["SARSA", "Bold", "Expected SARSA", "SARSA 2"]);
    window.click("More for SARSA");
    window.click("Remove");
    assert_eq!((labels(&window).len(), window.app().curves().unwrap().curves.len()), (3, 3));
    window.press(Modifiers::COMMAND, Key::Z);
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(labels(&window), ["Bold", "Expected SARSA", "SARSA 2"]);
}

#[test]
fn the_solution_follows_a_stroke_and_a_half_finished_map_gets_a_hint() {
    let mut window = Window::open("cliff-walking");
    window.click("Edit map");
    let cell = |window: &Window, row, column| window.cell("Map to paint", row, column);
    window.drag(cell(&window, 2, 5), cell(&window, 1, 5));
    assert!(window.shows("The start is worth −17 at best"));
    window.drag(cell(&window, 0, 5), cell(&window, 0, 5));
    assert!(window.shows("No goal can be reached"));
    window.drag(cell(&window, 3, 0), cell(&window, 3, 0));
    assert!(window.shows("there is no start") && !window.shows("OK"));
    (0..3).for_each(|_| window.click("Undo"));
    assert!(window.shows("The start is worth −13 at best") && !window.app().is_modified());
}

#[test]
fn a_pasted_lake_brings_its_rules_and_resizing_restarts() {
    let mut window = Window::open("cliff-walking");
    window.key(Key::End);
    window.key(Key::E);
    window.click("Paste a map…");
    window.type_into("Map text", r#"["SFFF", "FHFH", "FFFH", "HFFG"]"#);
    window.click("Use this map");
    assert!(window.shows("The start is worth 0.542 at best"));
    assert_eq!(window.run(0).progress().total_steps, 0);
}

#[test]
fn a_painted_policy_is_followed_by_every_passive_agent() {
    let mut window = Window::open("passive-learning");
    window.key(Key::E);
    window.click("Paint right");
    let start = window.harness.get_by_label("Map to paint").rect().center() + egui::vec2(-200.0, 140.0);
    window.drag(start, start);
    window.key(Key::Escape);
    window.key(Key::ArrowRight);
    assert!(window.snapshot().agents.iter().all(|watched| watched.trail[0].experience.action == 1));
    assert!(window.shows("N = 1"));
}

#[test]
fn editing_the_episodes_changes_both_estimates() {
    let mut window = Window::open("you-are-the-predictor");
    window.key(Key::End);
    window.type_into("Episodes to learn from", "A, 1, B");
    assert!(window.shows("each state needs its reward"));
    window.type_into("Episodes to learn from", "A, 1, B, 2");
    (0..2).for_each(|agent| {
        assert!((window.run(agent).estimates().unwrap().state_value(0) - 3.0).abs() < 1e-4)
    });
}

#[test]
fn a_schedule_is_chosen_in_the_agents_menu_and_previewed() {
    let mut window = Window::open("cliff-walking");
    window.click("More for Q-learning");
    window.click("epsilon_schedule: linear");
    window.key(Key::Escape);
    assert!(window.shows("Schedule: 0 after 100 episodes"));
    assert_eq!(window.app().curves().unwrap().curves[1].centre[499], -13.0);
}

#[test]
fn the_picker_offers_only_what_fits_and_an_action_can_be_forbidden() {
    let mut window = Window::open("actor-critic");
    window.click("+ Add agent");
    assert!(window.shows("Dyna-Q+") && !window.shows("Gradient bandit") && !window.shows("Batch TD"));
    window.key(Key::Escape);
    window.click("Forbid up");
    let mut chances = [0.0; 4];
    window.run(0).estimates().unwrap().behaviour_policy(8, &mut chances);
    assert_eq!(chances, [0.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0]);
}

//! Scrubbing, branching, driving by hand, and following one cell.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use puzzlebox::agent::probe::ChoiceReason;
use puzzlebox::run::Moment;

use crate::driver::Window;

#[test]
fn scrubbing_back_finds_the_same_bits() {
    let mut window = Window::open("cliff-walking");
    window.slide("Timeline", 120.0);
    let first_time = window.bits();
    window.key(Key::End);
    window.slide("Timeline", 120.0);
    assert_eq!(window.bits(), first_time);
    let plot = window.harness.get_by_label("Learning curves").rect();
    window.drag(plot.center(), plot.center());
    assert!((240..280).contains(&window.cursor().tick));
}

#[test]
fn a_branch_changes_only_the_future_and_can_be_removed() {
    let mut window = Window::open("cliff-walking");
    window.slide("Timeline", 200.0);
    let (past, curve) = (window.bits(), window.app().curves().unwrap().curves[1].centre.clone());
    window.click("from here");
    window.slide("Q-learning Explore ε", 0.0);
    let branched = window.app().curves().unwrap().curves[1].centre.clone();
    assert!(window.bits() == past && branched[..200] == curve[..200] && branched[499] == -13.0);
    assert!(window.shows("Go to: After episode 200"));

    window.press(Modifiers::COMMAND, Key::Z);
    assert!(window.app().preset().changes.is_empty());
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    window.click("Remove: After episode 200: Q-learning.epsilon = 0");
    assert_eq!(window.app().curves().unwrap().curves[1].centre, curve);
}

#[test]
fn a_wall_painted_from_here_is_a_change_in_the_preset() {
    let mut window = Window::open("cliff-walking");
    window.slide("Timeline", 100.0);
    window.key(Key::H);
    window.key(Key::E);
    window.drag(window.cell("Map to paint", 2, 5), window.cell("Map to paint", 2, 6));
    let preset = window.app().preset();
    assert_eq!((preset.changes.len(), preset.changes[0].after), (1, 100));
    assert_eq!(
        (&preset.changes[0].map.as_ref().unwrap()[2][..], &preset.world.grid().unwrap().map[2][..]),
        (".....##.....", "............")
    );
    assert!(window.shows("The start is worth −15 at best"));
}

#[test]
fn driving_by_hand_is_learned_from_and_recorded() {
    let mut window = Window::open("cliff-walking");
    window.click("Drive");
    [Key::ArrowUp, Key::ArrowRight, Key::ArrowDown].into_iter().for_each(|key| window.harness.key_press(key));
    window.settle();
    assert_eq!(window.app().preset().moves[0].actions, [0, 1, 2]);
    let last = window.snapshot().agents[1].explanation.as_ref().unwrap();
    assert_eq!(
        (last.choice.reason, last.updates[0].state, last.updates[0].new),
        (ChoiceReason::Driven, 25, -50.0)
    );

    let driven = window.bits();
    window.key(Key::Escape);
    window.key(Key::Home);
    (0..3).for_each(|_| window.key(Key::ArrowRight));
    assert_eq!((window.cursor(), window.bits()), (Moment { tick: 0, step: 3 }, driven));
}

#[test]
fn a_clicked_cell_leads_to_its_updates() {
    let mut window = Window::open("cliff-walking");
    window.slide("Timeline", 5.0);
    let cell = window.cell("Values of Q-learning", 2, 3);
    window.drag(cell, cell);
    assert!(window.shows("Q-learning, (2,3)") && window.shows("Values over time"));
    for button in ["Previous update of this state", "Next update of this state"] {
        let before = window.cursor();
        window.click(button);
        assert!(
            window.cursor() != before
                && window.snapshot().agents[1].explanation.as_ref().unwrap().updates[0].state == 27
        );
    }
}

#[test]
fn the_worst_seed_and_the_next_fall_are_one_click_away() {
    let mut window = Window::open("cliff-walking");
    window.harness.get_by_role_and_label(egui::Role::Button, "Seeds").click();
    window.settle();
    window.click("worst seed of SARSA");
    let scores = &window.app().curves().unwrap().summaries[0]
        .scores(0, puzzlebox::experiment::Statistic::Mean)
        .by_seed;
    assert_eq!(
        scores[window.app().preset().watch_seed.0 as usize],
        scores.iter().copied().fold(0.0, f64::min)
    );
    window.click("Until…");
    window.click("a fall");
    assert_eq!(window.run(0).progress().falls.max(window.run(1).progress().falls), 1);
}

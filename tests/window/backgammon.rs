//! Watching TD-Gammon, and playing against it.

use egui::Key;
use egui_kittest::kittest::Queryable;
use puzzlebox::files;
use puzzlebox::gui::Picked;
use puzzlebox::world::backgammon::{BAR, OFF, Position};

use crate::driver::Window;

fn lesson() -> Window {
    Window::open_edited("td-gammon", |preset| preset.length_setting().store(30.0))
}

fn place(point: usize) -> String {
    match point {
        OFF => "Bear off".to_owned(),
        BAR => "Bar".to_owned(),
        _ => format!("Point {point}"),
    }
}

#[test]
fn a_game_is_watched_and_its_weights_are_saved_and_loaded() {
    let (mut window, folder) = (lesson(), tempfile::tempdir().unwrap());
    window.key(Key::ArrowRight);
    assert!(window.shows("δ = V(s′) − V(s)") && window.shows("Game 1, turn 1"));
    window.key(Key::End);
    assert!(window.shows("and wins") && window.shows("G = (1 − λ)") && window.shows("8/5 6/5"));
    window.click("Hidden units");

    let path = folder.path().join("mine.weights");
    window.next_dialog_gives(Picked::Path(path.clone()));
    window.click("Save weights…");
    assert_eq!(&files::read_weights(&path).unwrap(), window.run(0).self_play().unwrap().player());
    window.click("Load weights…");
    let is_loaded = |window: &Window| window.harness.query_all_by_value("mine.weights").next().is_some();
    assert!(is_loaded(&window));
    std::fs::write(&path, "not weights").unwrap();
    window.click("Load weights…");
    assert!(window.shows("this is not a file of"));
    window.click("OK");
    assert!(is_loaded(&window));
}

#[test]
fn a_person_pastes_a_position_and_plays_it_out() {
    let mut window = lesson();
    window.click("Paste ID…");
    window.type_into("Position ID", "sw0AAG0bAAAAA");
    window.click("Play from here");
    assert!(window.shows("13 characters") && window.app().human_game().is_none());
    window.type_into("Position ID", "dwAAgG0AAAAAAA");
    window.click("Play from here");
    window.click("Hint");
    assert!(window.shows("equity"));

    let journey = |window: &Window| {
        window.app().human_game().unwrap().journeys().first().map(|journey| (journey.from, journey.to))
    };
    let (from, to) = journey(&window).unwrap();
    let rect = window.harness.get_by_label(&place(from)).rect();
    window.click(&place(from));
    let target = window.harness.get_by_label(&place(to)).rect();
    window.drag(rect.center(), target.center());
    assert_eq!(window.app().human_game().unwrap().turn().steps.len(), 1);
    window.click("Take back");
    assert_eq!(
        window.app().human_game().unwrap().turn().position,
        Position::from_id("dwAAgG0AAAAAAA").unwrap()
    );
    while let Some((from, to)) = journey(&window) {
        window.click(&place(from));
        window.click(&place(to));
    }
    assert!(window.shows("You win 1 point") || window.shows("You lose 1 point"));
}

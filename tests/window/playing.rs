//! Playback, and every lesson's panels.

use egui::{Key, Modifiers};
use puzzlebox::experiment::Preset;
use puzzlebox::experiment::{Layer, built_in};
use puzzlebox::run::{Moment, Stop};

use crate::driver::{Window, bits};

#[test]
fn space_plays_to_the_end_with_the_commands_bits() {
    let mut window = Window::open("cliff-walking");
    window.harness.key_press(Key::Space);
    window.wait_for(|app| app.snapshot().unwrap().cursor.tick > 2);
    window.click("Pause");
    assert!(window.cursor() < window.app().preset().end());
    window.key(Key::Space);
    assert!(window.shows("episode 500 of 500"));
    for agent in 0..2 {
        let mut run = window.snapshot().experiment.run(agent, 0);
        run.advance(Stop::NEVER.or_after_episodes(500), u64::MAX, &mut Vec::new());
        assert_eq!(bits(&*run), window.bits()[agent]);
    }
    assert!(window.shows("−13.0") && window.shows("−17.0"));
}

#[test]
fn stepping_forward_and_back() {
    let mut window = Window::open("cliff-walking");
    window.click("Step");
    assert!(window.shows("−0.500 ← 0.000 + 0.5 [ −1 + 1 × 0.000 − 0.000 ]"));
    let after_one = window.bits();
    window.key(Key::ArrowRight);
    window.key(Key::ArrowLeft);
    assert_eq!((window.cursor(), window.bits()), (Moment { tick: 0, step: 1 }, after_one));
    window.click("Next episode");
    window.press(Modifiers::SHIFT, Key::ArrowRight);
    assert_eq!(window.cursor(), Moment { tick: 1, step: Moment::END });
    window.click("Previous episode");
    assert_eq!(window.cursor(), Moment { tick: 0, step: Moment::END });
    window.click("Restart");
    assert_eq!(window.run(0).progress().total_steps, 0);
}

#[test]
fn a_paused_window_asks_for_no_frames() {
    let mut window = Window::open("cliff-walking");
    window.key(Key::End);
    assert!(window.harness.run() < 20);
}

/// Drawing needs no more than a few short runs.
pub fn shorten(preset: &mut Preset) {
    let length = preset.length().min(if preset.steps.is_some() { 300 } else { 20 });
    preset.length_setting().store(length as f64);
    (preset.seeds.0, preset.max_episode_steps.0) = (3.0, preset.max_episode_steps.0.min(300.0));
}

/// The harness fails on a missing glyph, and on a control without an accessible name.
#[test]
fn every_lesson_draws_in_every_layer_and_theme() {
    for (name, _) in built_in::PRESETS {
        let mut window = Window::open_edited(name, shorten);
        window.key(Key::ArrowRight);
        window.key(Key::I);
        window.key(Key::Escape);
        window.key(Key::End);
        Layer::ALL.iter().for_each(|_| window.key(Key::L));
        window.key(Key::T);
        window.harness.set_size([1280.0, 720.0].into());
        window.key(Key::F1);
        assert!(window.shows("Next values layer"), "{name}");
        assert!(
            !window.shows("Something went wrong") && window.cursor() == window.app().preset().end(),
            "{name}"
        );
    }
}

#[test]
fn worlds_that_are_no_grid_draw_too() {
    for name in ["frozenlake_4x4_slippery", "taxi"] {
        let mut window =
            Window::open(format!("{}/tests/data/gymnasium/{name}.json", env!("CARGO_MANIFEST_DIR")));
        window.key(Key::End);
        Layer::ALL.iter().for_each(|_| window.key(Key::L));
        assert!(
            window.shows("Values of SARSA") && window.app().exact().unwrap().ground_truths[0].truth.is_ok()
        );
    }
}

#[test]
fn features_can_be_changed_and_their_weights_inspected() {
    let mut window = Window::open_edited("radial-basis", shorten);
    window.slide("Tiles Tilings", 4.0);
    window.key(Key::ArrowRight);
    assert!(window.shows("4 of 400 on at"));
    window.key(Key::I);
    assert!(window.shows("4 WEIGHTS BEAR ON THIS ESTIMATE"));
}

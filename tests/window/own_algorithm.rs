//! The example's algorithm gets everything that a built-in one has.

use egui::Key;
use puzzlebox::experiment::{AgentSpec, register};

use crate::driver::Window;

#[path = "../../examples/own_algorithm.rs"]
#[expect(dead_code, reason = "its `main` opens a real window")]
mod example;

#[test]
fn an_own_algorithm_has_sliders_curves_rewind_and_an_explanation() {
    let mut window = Window::open_edited("cliff-walking", |cliff| {
        cliff.lesson = Default::default();
        cliff.agents[1] = AgentSpec::new(register::<example::CautiousSettings>());
    });
    window.slide("Timeline", 40.0);
    let (values, curve) = (window.bits(), window.app().curves().unwrap().curves[1].centre.clone());
    let update = window.snapshot().agents[1].explanation.as_ref().unwrap().updates[0];
    assert!(update.rule.next_value.contains("c min"));
    window.key(Key::End);
    window.slide("Timeline", 40.0);
    assert_eq!(window.bits(), values);

    window.slide("Cautious Q Caution c", 0.0);
    assert_ne!(window.app().curves().unwrap().curves[1].centre, curve);
    let mut q_learning = Window::open("cliff-walking");
    q_learning.slide("Timeline", 40.0);
    assert_eq!(window.bits(), q_learning.bits());
}

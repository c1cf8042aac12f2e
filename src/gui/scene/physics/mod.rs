//! The continuous worlds, each as it looks.

mod acrobot;
mod cart_pole;
mod mountain_car;

use egui::{Color32, Painter, Rect};

use crate::gui::theme::Palette;
use crate::world::{Physics, Place};

/// Draws a world at a place. `push` is the last action, from −1 to 1.
pub fn paint(
    physics: Physics,
    painter: &Painter,
    rect: Rect,
    at: Place,
    push: f32,
    colour: Color32,
    palette: &Palette,
) {
    let paint = match physics {
        Physics::MountainCar => mountain_car::paint,
        Physics::CartPole => cart_pole::paint,
        Physics::Acrobot => acrobot::paint,
    };
    paint(painter, rect, at, push, colour, palette);
}

//! The mountain car on its hill.

use egui::{Color32, Painter, Rect, Shape, Stroke, vec2};

use crate::gui::theme::Palette;
use crate::world::Place;

pub fn paint(painter: &Painter, rect: Rect, [x, ..]: Place, push: f32, colour: Color32, palette: &Palette) {
    let size = (rect.width() / 22.0).min(rect.height() / 12.0);
    let (width, height) =
        (rect.width() - 3.0 * size, (rect.height() - 3.0 * size - 10.0).min(rect.width() * 0.5));
    let ground = |x: f64| {
        rect.center()
            + vec2(((x + 0.3) / 1.8) as f32 * width, size + 2.0 - (3.0 * x).sin() as f32 * height / 2.0)
    };
    painter
        .line((0..=90).map(|i| ground(-1.2 + f64::from(i) * 0.02)).collect(), Stroke::new(2.5, palette.wall));
    let top = ground(0.5) - vec2(0.0, 2.4 * size);
    painter.line_segment([ground(0.5), top], Stroke::new(1.5, palette.ink));
    let flag = vec![top, top + vec2(1.3, 0.5) * size, top + vec2(0.0, size)];
    painter.add(Shape::convex_polygon(flag, palette.goal_ink, Stroke::NONE));

    let ahead = (ground(x + 0.01) - ground(x - 0.01)).normalized();
    let on_car = |along: f32, up: f32| ground(x) + (ahead * along + ahead.rot90() * up) * size;
    let body = [(-1.2, 0.45), (-1.1, 1.1), (-0.5, 1.5), (0.4, 1.5), (1.2, 1.0), (1.2, 0.45)];
    painter.add(Shape::convex_polygon(
        body.map(|(along, up)| on_car(along, up)).into(),
        colour,
        Stroke::NONE,
    ));
    for along in [-0.65, 0.65] {
        painter.circle(on_car(along, 0.42), 0.36 * size, palette.ink, Stroke::new(1.0, palette.card));
    }
    if push != 0.0 {
        painter.arrow(on_car(-0.7 * push, 2.1), ahead * push * 1.6 * size, Stroke::new(1.5, colour));
    }
}

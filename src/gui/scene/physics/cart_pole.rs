//! The pole on its cart.

use egui::{Color32, Painter, Rect, Shape, Stroke, Vec2, pos2, vec2};

use crate::gui::theme::Palette;
use crate::world::Place;

pub fn paint(
    painter: &Painter,
    rect: Rect,
    [x, _, angle, _]: Place,
    push: f32,
    colour: Color32,
    palette: &Palette,
) {
    let metre = rect.width() / 5.6;
    // The pole is drawn long, so that twelve degrees can be seen.
    let length = (2.2 * metre).min(rect.height() * 0.65);
    let on_track = |x: f32| pos2(rect.center().x + x * metre, rect.center().y + length * 0.45);
    painter.line_segment([on_track(-2.4), on_track(2.4)], Stroke::new(2.5, palette.wall));
    for end in [-2.4, 2.4] {
        painter.vline(
            on_track(end).x,
            on_track(end).y - 9.0..=on_track(end).y + 9.0,
            Stroke::new(2.5, palette.wrong),
        );
    }
    let hinge = on_track(x as f32);
    let tip = |angle: f32| hinge + Vec2::angled(angle).rot90() * length;
    for limit in [-12.0_f32, 12.0] {
        painter.extend(Shape::dashed_line(
            &[hinge, tip(limit.to_radians())],
            Stroke::new(1.0, palette.wall),
            3.0,
            4.0,
        ));
    }
    painter.rect_filled(Rect::from_center_size(hinge, vec2(0.7, 0.32) * metre), 4.0, colour);
    painter.line_segment([hinge, tip(angle as f32)], Stroke::new((0.07 * metre).max(2.0), palette.ink));
    painter.circle_filled(hinge, 0.06 * metre, palette.card);
    if push != 0.0 {
        painter.arrow(
            hinge + vec2(-0.3 * push, 0.35) * metre,
            vec2(0.6 * push * metre, 0.0),
            Stroke::new(2.0, colour),
        );
    }
}

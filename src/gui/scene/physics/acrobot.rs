//! The acrobot's two links, and the line that its tip must pass.

use egui::{Align2, Color32, Painter, Rect, Shape, Stroke, vec2};

use crate::gui::scene::arrow_head;
use crate::gui::theme::{self, Palette};
use crate::world::Place;

pub fn paint(
    painter: &Painter,
    rect: Rect,
    [upper, lower, ..]: Place,
    push: f32,
    colour: Color32,
    palette: &Palette,
) {
    let length = rect.width().min(rect.height() - 14.0) / 4.3;
    // Angles count from straight down, anticlockwise.
    let toward = |angle: f32| vec2(angle.sin(), angle.cos());
    let bar = rect.center() + vec2(0.0, 7.0);
    let joint = bar + toward(upper as f32) * length;
    let tip = joint + toward((upper + lower) as f32) * length;

    let goal = [-2.1, 2.1].map(|side| bar + vec2(side, -1.0) * length);
    painter.extend(Shape::dashed_line(&goal, Stroke::new(1.5, palette.goal_ink), 5.0, 4.0));
    painter.text(goal[1], Align2::RIGHT_BOTTOM, "goal", theme::regular(theme::SMALL), palette.goal_ink);
    let width = (0.16 * length).max(2.0);
    painter.line_segment([bar, joint], Stroke::new(width, colour));
    painter.line_segment([joint, tip], Stroke::new(width, colour));
    painter.circle_filled(tip, 0.7 * width, if tip.y < goal[0].y { palette.goal_ink } else { colour });
    for hinge in [bar, joint] {
        painter.circle(hinge, 0.7 * width, palette.card, Stroke::new(1.5, palette.ink));
    }
    if push != 0.0 {
        let angle = |part: u8| (upper + lower) as f32 + push * (0.5 + 0.15 * f32::from(part));
        let arc: Vec<_> = (0..=10).map(|part| joint + toward(angle(part)) * 0.38 * length).collect();
        arrow_head(painter, arc[10] + (arc[10] - arc[8]), arc[10] - arc[9], 0.2 * length, palette.muted);
        painter.line(arc, Stroke::new(1.5, palette.muted));
    }
}

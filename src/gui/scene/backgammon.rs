//! A backgammon board. White's home is at the bottom right, and places go by White's numbers.

use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use super::graph::arrow_head;
use crate::gui::theme::{self, TABLE};
use crate::world::backgammon::{BAR, Dice, OFF, Position, Side, Step};

/// In chequers: twelve points, the bar and the tray across, and the frame all round.
const SIZE: Vec2 = vec2(14.9, 12.2);
const FRAME: Vec2 = vec2(0.3, 0.55);
/// A taller stack shows its count on the top chequer.
const TALLEST: u8 = 5;

pub struct BoardGeometry {
    painter: Painter,
    pub rect: Rect,
    /// A chequer's width.
    unit: f32,
}

impl BoardGeometry {
    pub fn fitted(painter: &Painter, room: Rect) -> Self {
        let unit = (room.size() / SIZE).min_elem().max(1.0);
        Self { painter: painter.clone(), rect: Rect::from_center_size(room.center(), SIZE * unit), unit }
    }

    /// The strip for one player's chequers at a place, by that player's own numbers.
    pub fn strip(&self, is_white: bool, place: usize) -> Rect {
        let inner = self.rect.shrink2(FRAME * self.unit);
        let (column, is_low) = match place {
            OFF => (13.3, true),
            // A chequer on the bar waits beside the home board that it must enter.
            BAR => (6.0, false),
            1..=6 => ((13 - place) as f32, true),
            7..=12 => ((12 - place) as f32, true),
            13..=18 => ((place - 13) as f32, false),
            _ => ((place - 12) as f32, false),
        };
        let top = if is_low == is_white { inner.bottom() - 5.0 * self.unit } else { inner.top() };
        Rect::from_min_size(Pos2::new(inner.left() + column * self.unit, top), vec2(1.0, 5.0) * self.unit)
    }

    /// The middle of the chequer that has this many beneath it.
    fn centre(&self, is_white: bool, place: usize, beneath: u8) -> Pos2 {
        let strip = self.strip(is_white, place);
        let (height, is_below) = (
            self.unit * (f32::from(beneath.min(TALLEST - 1)) + 0.5),
            strip.center().y > self.rect.center().y,
        );
        if is_below != (place == BAR) {
            strip.center_bottom() - vec2(0.0, height)
        } else {
            strip.center_top() + vec2(0.0, height)
        }
    }

    /// The empty board. Its points are numbered for one of the players.
    pub fn draw_board(&self, for_white: bool) {
        let painter = &self.painter;
        painter.rect_filled(self.rect, 0.25 * self.unit, TABLE.frame);
        for [a, b] in [[12, 18], [6, 24]] {
            painter.rect_filled(self.strip(true, a).union(self.strip(true, b)), 0.0, TABLE.felt);
        }
        for is_white in [true, false] {
            painter.rect_filled(self.strip(is_white, OFF), 0.1 * self.unit, TABLE.tray);
        }
        for point in 1..BAR {
            let (strip, is_below) = (self.strip(true, point), point <= 12);
            let (base, tip, outward) = if is_below {
                (strip.bottom(), strip.top(), 1.0)
            } else {
                (strip.top(), strip.bottom(), -1.0)
            };
            let corners = [
                (strip.left(), base),
                (strip.right(), base),
                (strip.center().x, tip + outward * 0.3 * self.unit),
            ];
            painter.add(Shape::convex_polygon(
                corners.map(Pos2::from).into(),
                TABLE.points[point % 2],
                Stroke::NONE,
            ));
            let (at, number) = (
                Pos2::new(strip.center().x, base + outward * 0.28 * self.unit),
                if for_white { point } else { BAR - point },
            );
            painter.text(at, Align2::CENTER_CENTER, number, self.font(0.34), TABLE.numbers);
        }
    }

    /// The bare shape of the board, to draw numbers on.
    pub fn draw_outline(&self, fill: Color32, edge: Color32) {
        for [a, b] in [[12, 18], [6, 24]] {
            let half = self.strip(true, a).union(self.strip(true, b)).expand(0.2 * self.unit);
            self.painter.rect(half, 2.0, fill, Stroke::new(1.0, edge), egui::StrokeKind::Outside);
        }
    }

    /// A disc where the chequer that has this many beneath it would be.
    pub fn draw_disc(&self, is_white: bool, point: usize, beneath: u8, colour: Color32) {
        self.painter.circle_filled(self.centre(is_white, point, beneath), 0.48 * self.unit, colour);
    }

    fn font(&self, size: f32) -> egui::FontId {
        theme::bold((size * self.unit).round().max(6.0))
    }

    pub fn draw_chequer(&self, centre: Pos2, is_white: bool) {
        let (face, rim) = TABLE.chequers[usize::from(!is_white)];
        self.painter.circle_filled(
            centre + vec2(0.03, 0.05) * self.unit,
            0.47 * self.unit,
            Color32::from_black_alpha(60),
        );
        self.painter.circle(centre, 0.46 * self.unit, face, Stroke::new(0.03 * self.unit, rim));
        self.painter.circle_stroke(
            centre,
            0.3 * self.unit,
            Stroke::new(0.03 * self.unit, rim.gamma_multiply(0.6)),
        );
    }

    pub fn draw_position(&self, position: &Position, is_white_on_roll: bool) {
        for (side, is_white) in
            [(&position.on_roll, is_white_on_roll), (&position.waiting, !is_white_on_roll)]
        {
            let (face, rim) = TABLE.chequers[usize::from(!is_white)];
            for (place, &count) in side.iter().enumerate().take(BAR + 1).skip(1) {
                (0..count.min(TALLEST))
                    .for_each(|beneath| self.draw_chequer(self.centre(is_white, place, beneath), is_white));
                if count > TALLEST {
                    self.painter.text(
                        self.centre(is_white, place, count),
                        Align2::CENTER_CENTER,
                        count,
                        self.font(0.38),
                        theme::ink_on(face),
                    );
                }
            }
            let (tray, thickness) = (self.strip(is_white, OFF), self.unit / 3.0);
            for index in 0..side[OFF] {
                let depth = thickness * (f32::from(index) + 0.5);
                let y = if is_white { tray.bottom() - depth } else { tray.top() + depth };
                let edge = Rect::from_center_size(
                    Pos2::new(tray.center().x, y),
                    vec2(0.9 * self.unit, 0.85 * thickness),
                );
                self.painter.rect(
                    edge,
                    0.08 * self.unit,
                    face,
                    Stroke::new(0.5, rim),
                    egui::StrokeKind::Inside,
                );
            }
        }
    }

    /// A player's dice, in that player's half. Those that are not in `left` have been played.
    pub fn draw_dice(&self, is_white: bool, Dice(a, b): Dice, left: &[u8]) {
        let middle = Pos2::new(self.strip(true, if is_white { 4 } else { 10 }).right(), self.rect.center().y);
        let face = TABLE.chequers[usize::from(!is_white)].0;
        let dice = if a == b { vec![a; 4] } else { vec![a.max(b), a.min(b)] };
        for (index, &die) in dice.iter().enumerate() {
            let is_left = if a == b { index < left.len() } else { left.contains(&die) };
            let fade = |colour: Color32| if is_left { colour } else { colour.lerp_to_gamma(TABLE.felt, 0.5) };
            let centre = middle + vec2(index as f32 + 0.5 - dice.len() as f32 / 2.0, 0.0) * 1.05 * self.unit;
            self.painter.rect_filled(
                Rect::from_center_size(centre, Vec2::splat(0.9 * self.unit)),
                0.16 * self.unit,
                fade(face),
            );
            let pairs =
                [vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(1.0, 0.0)].into_iter().take(usize::from(die / 2));
            for spot in pairs.flat_map(|spot| [spot, -spot]).chain((die % 2 == 1).then_some(Vec2::ZERO)) {
                self.painter.circle_filled(
                    centre + spot * 0.24 * self.unit,
                    0.085 * self.unit,
                    fade(theme::ink_on(face)),
                );
            }
        }
    }

    /// Arrows for the steps of a player who had these chequers before them.
    pub fn draw_steps(&self, is_white: bool, mut side: Side, steps: &[Step]) {
        for step in steps {
            side[step.from] -= 1;
            let [from, to] = [step.from, step.to]
                .map(|place| self.centre(is_white, place, if place == OFF { 2 } else { side[place] }));
            side[step.to] += 1;
            let head = 0.36 * self.unit;
            self.painter.line_segment(
                [from, to - (to - from).normalized() * head],
                Stroke::new(0.08 * self.unit, TABLE.mark),
            );
            self.painter.circle_filled(from, 0.1 * self.unit, TABLE.mark);
            arrow_head(&self.painter, to, to - from, head, TABLE.mark);
        }
    }

    /// Rings the top one of White's chequers at a place.
    pub fn ring(&self, place: usize, count: u8, is_picked: bool) {
        let width = if is_picked { 0.13 } else { 0.07 } * self.unit;
        self.painter.circle_stroke(
            self.centre(true, place, count - 1),
            0.46 * self.unit,
            Stroke::new(width, TABLE.mark),
        );
    }

    /// Lights a place that one of White's chequers could go to.
    pub fn light(&self, place: usize) {
        let stroke = Stroke::new(0.05 * self.unit, TABLE.mark);
        self.painter.rect(
            self.strip(true, place),
            0.2 * self.unit,
            TABLE.mark.gamma_multiply(0.3),
            stroke,
            egui::StrokeKind::Inside,
        );
    }
}

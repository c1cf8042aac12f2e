//! A small world that is no grid, as circles and arrows.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, pos2, vec2};

use crate::solver::Chain;
use crate::world::{FiniteMdp, Role};

pub struct Graph {
    centres: Vec<Pos2>,
    pub radius: f32,
    middle: Pos2,
}

impl Graph {
    /// States lie left to right by their distance from the start, with the ends last, or in a ring where that would crowd them.
    pub fn new(mdp: &FiniteMdp, rect: Rect) -> Self {
        let count = mdp.state_count();
        let mut depth = vec![None; count];
        mdp.starts().iter().for_each(|&(start, _)| depth[start] = Some(0));
        let successors = |state| {
            mdp.actions(state).flat_map(move |action| mdp.outcomes(state, action)).map(|o| o.next as usize)
        };
        for &state in Chain::from_start(mdp, |_, row| row.fill(1.0)).states() {
            let further = depth[state].map(|depth| depth + 1);
            successors(state).for_each(|next| depth[next] = depth[next].or(further));
        }
        mdp.states().filter(|&state| mdp.role(state) == Role::Exit).for_each(|end| depth[end] = None);
        let deepest = depth.iter().flatten().max().copied().unwrap_or(0);
        let depth: Vec<usize> = depth.iter().map(|depth| depth.unwrap_or(deepest + 1)).collect();
        let ranks = depth.iter().max().map_or(1, |deepest| deepest + 1);
        let in_rank = |rank, before| depth[..before].iter().filter(|&&other| other == rank).count();
        let widest = (0..ranks).map(|rank| in_rank(rank, count)).max().unwrap_or(1);
        let is_chain = (0..count).all(|state| successors(state).all(|next| next.abs_diff(state) <= 1));

        let share = |index: usize, of: usize| (index as f32 + 0.5) / of as f32;
        let (centres, room): (Vec<Pos2>, f32) = if is_chain {
            let place = |state| pos2(egui::lerp(rect.x_range(), share(state, count)), rect.center().y);
            ((0..count).map(place).collect(), (rect.width() / count as f32).min(rect.height() * 0.7))
        } else if widest <= 3 {
            let place = |state: usize| {
                let down = share(in_rank(depth[state], state), in_rank(depth[state], count));
                rect.lerp_inside(vec2(share(depth[state], ranks), down))
            };
            (
                (0..count).map(place).collect(),
                (rect.width() / ranks as f32).min(rect.height() / widest.max(2) as f32 * 1.2),
            )
        } else {
            let room = (rect.height() * 3.2 / count as f32).min(rect.height() / 3.0);
            let radii = rect.size() / 2.0 - Vec2::splat(room * 0.3 + 16.0);
            (
                (0..count)
                    .map(|state| rect.center() - radii * Vec2::angled(TAU * state as f32 / count as f32))
                    .collect(),
                room,
            )
        };
        Self { centres, radius: (room * 0.3).clamp(7.0, 36.0), middle: rect.center() }
    }

    pub fn node(&self, state: usize) -> Rect {
        Rect::from_center_size(self.centres[state], Vec2::splat(2.0 * self.radius))
    }

    /// The curve from one state to another. It bends left, so that the way back does not cover it.
    pub fn path(&self, from: usize, to: usize) -> Vec<Pos2> {
        let (start, end) = (self.centres[from], self.centres[to]);
        let samples = (0..=40).map(|i| i as f32 / 40.0);
        let points: Vec<Pos2> = if from == to {
            let outward = if start.y > self.middle.y + 2.0 * self.radius { Vec2::DOWN } else { Vec2::UP };
            let centre = start + outward * self.radius * 1.15;
            samples.map(|t| centre - Vec2::angled(outward.angle() + TAU * t) * self.radius * 0.55).collect()
        } else {
            let (middle, across) = (start.lerp(end, 0.5), (end - start).rot90());
            let is_blocked = self.centres.iter().any(|centre| centre.distance(middle) < self.radius);
            // One that passes a state goes round the other side, clear of that state's labels.
            let bend = middle
                + if is_blocked { across.normalized() * -(2.0 * self.radius + 40.0) } else { across * 0.18 };
            samples.map(|t| start.lerp(bend, t).lerp(bend.lerp(end, t), t)).collect()
        };
        points
            .into_iter()
            .filter(|point| point.distance(start).min(point.distance(end)) >= self.radius)
            .collect()
    }

    pub fn paint_edge(&self, painter: &Painter, from: usize, to: usize, stroke: Stroke) {
        let path = self.path(from, to);
        if let [.., before, _, tip] = path[..] {
            arrow_head(painter, tip, tip - before, 5.0 + 1.5 * stroke.width, stroke.color);
            painter.line(path, stroke);
        }
    }
}

pub fn arrow_head(painter: &Painter, tip: Pos2, direction: Vec2, size: f32, colour: Color32) {
    let along = direction.normalized() * size;
    let corners = vec![tip, tip - along - along.rot90() * 0.5, tip - along + along.rot90() * 0.5];
    painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
}

//! Numbers on a scene: a colour for each state or each action, arrows, and digits where they fit.

use std::f32::consts::TAU;

use egui::{Color32, Mesh, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use super::graph::arrow_head;
use super::{Geometry, Scale, Scene};
use crate::format::{fixed, significant};
use crate::gui::theme::{self, ON_DARK, ON_LIGHT};
use crate::world::grid::{Board, Direction, Effect};
use crate::world::{FiniteMdp, Role, World};

/// The smallest cells that hold one number, and four.
const ROOM_FOR_A_NUMBER: f32 = 30.0;
const ROOM_FOR_FOUR: f32 = 88.0;

#[derive(Clone, Copy)]
pub struct Arrow {
    pub action: usize,
    pub probability: f64,
    pub is_wrong: bool,
}

/// What to show. The functions append one state's entries; NaN marks one that has never been tried.
pub struct Heat<'a> {
    pub scale: Option<Scale>,
    /// One value for the state, or one for each action.
    pub values: &'a dyn Fn(usize, &mut Vec<f64>),
    pub arrows: &'a dyn Fn(usize, &mut Vec<Arrow>),
    pub is_count: bool,
}

impl Heat<'_> {
    fn values_of<'v>(&self, state: usize, values: &'v mut Vec<f64>) -> &'v [f64] {
        values.clear();
        (self.values)(state, values);
        values
    }

    /// Longest first.
    fn digits(&self, value: f64) -> Vec<String> {
        if self.is_count {
            return vec![
                format!("{value}"),
                format!("{}k", significant(value / 1e3, 2)),
                format!("{}M", significant(value / 1e6, 2)),
            ];
        }
        let most = match value.abs() {
            ..10.0 => 3,
            ..100.0 => 2,
            _ => 1,
        };
        (0..=most).rev().map(|decimals| fixed(value, decimals)).collect()
    }
}

fn unit(direction: Direction) -> Vec2 {
    vec2(direction.right as f32, direction.down as f32).normalized()
}

impl Scene<'_> {
    /// Whether a state has numbers to show. A goal that is worth nothing more has none.
    pub fn is_valued(mdp: &FiniteMdp, state: usize) -> bool {
        match mdp.role(state) {
            Role::Ordinary => !mdp.board().is_some_and(|board| board.is_passed_through(state)),
            Role::Exit => mdp.exit_value(state) != Some(0.0),
            Role::Wall => false,
        }
    }

    fn shade(&self, heat: &Heat, value: f64) -> Color32 {
        match &heat.scale {
            _ if value.is_nan() => self.palette.unvisited,
            Some(scale) => scale.colour(value),
            None => self.palette.floor,
        }
    }

    /// States that are not `is_valued` show their ground.
    pub fn paint_heat(&self, mdp: &FiniteMdp, is_valued: &dyn Fn(usize) -> bool, heat: &Heat) {
        let mut values = Vec::new();
        if let Some(lattice) = self.lattice().filter(|lattice| lattice.is_dense()) {
            let stripes = if matches!(self.geometry, Geometry::Table(..)) { mdp.action_count() } else { 1 };
            let mut read = None;
            lattice.paint_pixels(&self.painter, self.response.id, stripes, |column, row, stripe| {
                let Some(state) = self.state_in(column, row) else { return self.palette.card };
                if !is_valued(state) {
                    return self.ground_colour(state);
                } else if read.replace(state) != Some(state) {
                    heat.values_of(state, &mut values);
                }
                // A cell too small for its actions shows the best of them.
                let value = if values.len() == stripes {
                    values[stripe]
                } else {
                    values.iter().copied().fold(f64::NAN, f64::max)
                };
                self.shade(heat, value)
            });
            for column in
                lattice.visible()[0].clone().skip(1).filter(|_| stripes > 1 && lattice.size.x > 16.0)
            {
                self.painter.vline(
                    lattice.cell(column, 0).left(),
                    self.extent().y_range(),
                    Stroke::new(3.0, self.palette.card),
                );
            }
            return;
        }
        if let Geometry::Graph(_, graph) = &self.geometry {
            self.paint_edges(mdp, graph, |_, _| false);
        }
        let (valued, plain): (Vec<usize>, Vec<usize>) =
            self.visible_states().into_iter().partition(|&state| is_valued(state));
        let mut mesh = Mesh::default();
        for &state in &valued {
            let values = heat.values_of(state, &mut values);
            for (index, &value) in values.iter().enumerate() {
                let colour = if values.len() == 1 || mdp.allows(state, index) {
                    self.shade(heat, value)
                } else {
                    self.palette.card
                };
                add_fan(&mut mesh, &self.piece(state, index, values.len()), colour);
            }
        }
        self.painter.add(mesh);
        match &self.geometry {
            Geometry::Grid { lattice, .. } | Geometry::Table(_, lattice) => {
                self.paint_lines(
                    lattice,
                    if heat.scale.is_some() { self.palette.card } else { self.palette.border },
                );
                self.paint_tiles(|state| !is_valued(state));
            }
            Geometry::Graph(_, graph) => {
                for state in mdp.states() {
                    let fill =
                        if plain.contains(&state) { self.ground_colour(state) } else { Color32::TRANSPARENT };
                    self.painter.circle(
                        graph.node(state).center(),
                        graph.radius,
                        fill,
                        Stroke::new(1.2, self.palette.muted),
                    );
                }
            }
        }
        self.paint_captions(|state| !is_valued(state));
        let mut arrows = Vec::new();
        for &state in &valued {
            arrows.clear();
            if mdp.role(state) == Role::Ordinary {
                (heat.arrows)(state, &mut arrows);
            }
            let values = heat.values_of(state, &mut values);
            match &self.geometry {
                Geometry::Grid { board, .. } => self.annotate_cell(board, state, heat, values, &arrows),
                Geometry::Graph(..) => self.annotate_node(mdp, state, heat, values, &arrows),
                Geometry::Table(..) => self.annotate_strip(mdp, state, heat, values, &arrows),
            }
        }
    }

    /// The outline of one of the `count` pieces of a state, which is convex from its first corner.
    pub fn piece(&self, state: usize, index: usize, count: usize) -> Vec<Pos2> {
        let rect = self.rect_of(state);
        let corners =
            |rect: Rect| vec![rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()];
        let fan = |angles: &mut dyn Iterator<Item = f32>, reach: &dyn Fn(Vec2) -> f32| {
            let rim =
                angles.map(Vec2::angled).map(|way| rect.center() + way * reach(way) * rect.width() / 2.0);
            std::iter::once(rect.center()).chain(rim).collect()
        };
        match &self.geometry {
            Geometry::Graph(..) => {
                let angle = |step| TAU * (0.25 + (index as f32 + step as f32 / 24.0) / count as f32);
                fan(&mut (0..=24).map(angle), &|_| 1.0)
            }
            _ if count == 1 => corners(rect),
            Geometry::Table(..) => {
                let stripe = vec2(rect.width() / count as f32, rect.height());
                corners(Rect::from_min_size(rect.min + vec2(stripe.x * index as f32, 0.0), stripe))
            }
            Geometry::Grid { board, .. } if board.directions[index] == Direction::STAY => {
                corners(rect.shrink(rect.width() * 0.33))
            }
            Geometry::Grid { board, .. } => {
                let (middle, half) = (unit(board.directions[index]).angle(), TAU / count.min(8) as f32 / 2.0);
                fan(&mut [middle - half, middle, middle + half].into_iter(), &|way| {
                    1.0 / way.abs().max_elem()
                })
            }
        }
    }

    fn write_value(&self, rect: Rect, heat: &Heat, value: f64, size: f32) {
        if !value.is_nan() && heat.scale.is_some() {
            self.write_within(
                rect,
                &heat.digits(value),
                theme::regular(size),
                theme::ink_on(self.shade(heat, value)),
            );
        }
    }

    fn annotate_cell(&self, board: &Board, state: usize, heat: &Heat, values: &[f64], arrows: &[Arrow]) {
        let (rect, side) = (self.rect_of(state), self.rect_of(state).width());
        let (mut hub, mut size) = (rect.center(), (side * 0.16).clamp(2.5, 11.0));
        if let ([value], true) = (values, side >= ROOM_FOR_A_NUMBER && heat.scale.is_some()) {
            // The number has the lower half and the arrows the upper, so that neither covers the other.
            let is_alone = board.tile(state).effect == Effect::End || heat.is_count;
            let room = if is_alone { rect } else { rect.with_min_y(rect.center().y - side * 0.06) };
            self.write_value(
                room.shrink2(vec2(side * 0.05, 0.0)),
                heat,
                *value,
                (side * 0.24).clamp(9.0, 18.0),
            );
            (hub, size) = (hub - vec2(0.0, side * 0.19), size * 0.85);
        } else if values.len() == 4 && side >= ROOM_FOR_FOUR {
            for (&value, &direction) in values.iter().zip(&board.directions) {
                let room =
                    Rect::from_center_size(hub + unit(direction) * side * 0.31, vec2(side * 0.37, 12.0));
                self.write_value(room, heat, value, (side * 0.1).max(9.5));
            }
            size = side * 0.075;
        }
        let tile = board.tile(state);
        if tile.effect == Effect::End {
            let ink = theme::ink_on(self.shade(heat, values[0]));
            self.painter.rect_stroke(
                rect.shrink(side * 0.07),
                2.0,
                Stroke::new(1.0, ink),
                egui::StrokeKind::Middle,
            );
            if side < ROOM_FOR_A_NUMBER && heat.scale.is_some() {
                self.write_within(rect, &[significant(values[0], 2)], theme::regular(9.0), ink);
            }
        }
        // The number in an exit already says what `+` and `-` would.
        if side >= ROOM_FOR_A_NUMBER + 8.0 && !".F+-".contains(tile.letter) {
            let ink = theme::ink_on(self.shade(heat, values[0]));
            self.painter.text(
                rect.shrink(if tile.effect == Effect::End { side * 0.07 } else { 0.0 }).left_top()
                    + vec2(3.0, 1.0),
                egui::Align2::LEFT_TOP,
                tile.letter,
                theme::bold(10.0),
                ink,
            );
        }
        for arrow in arrows.iter().filter(|_| side >= 10.0) {
            let way = unit(board.directions[arrow.action]);
            if heat.scale.is_none() {
                let colour = if arrow.is_wrong { self.palette.wrong } else { self.palette.ink };
                let length = side * 0.45 * (arrow.probability as f32).sqrt();
                self.painter.line_segment(
                    [hub, hub + way * length * 0.7],
                    Stroke::new((side / 24.0).clamp(1.0, 3.0), colour),
                );
                arrow_head(&self.painter, hub + way * length, way, (length * 0.5).min(side * 0.2), colour);
            } else if way == Vec2::ZERO {
                self.painter.circle(hub, size * 0.5, ON_DARK, Stroke::new(0.8, ON_LIGHT));
            } else {
                let (centre, size) =
                    if arrows.len() > 1 { (hub + way * size * 0.75, size * 0.6) } else { (hub, size) };
                let (back, across) = (centre - way * size * 0.7, way.rot90() * size * 0.7);
                let (fill, edge) =
                    if arrow.is_wrong { (self.palette.wrong, ON_DARK) } else { (ON_DARK, ON_LIGHT) };
                self.painter.add(Shape::convex_polygon(
                    vec![centre + way * size, back - across, back + across],
                    fill,
                    Stroke::new(0.8, edge),
                ));
            }
        }
    }

    fn annotate_node(&self, mdp: &FiniteMdp, state: usize, heat: &Heat, values: &[f64], arrows: &[Arrow]) {
        let rect = self.rect_of(state);
        for (index, &value) in values
            .iter()
            .enumerate()
            .filter(|&(a, _)| values.len() == 1 || values.len() <= 4 && mdp.allows(state, a))
        {
            let rim = self.piece(state, index, values.len())[13];
            let room = if values.len() == 1 {
                rect
            } else {
                Rect::from_center_size(rect.center().lerp(rim, 0.5), rect.size() / 2.0)
            };
            self.write_value(room, heat, value, if values.len() == 1 { 12.0 } else { 10.0 });
        }
        let shows_chances = heat.scale.is_none();
        let describe = |arrow: &Arrow| match mdp.action_name(arrow.action) {
            name if shows_chances => format!("{name} {:.0}%", 100.0 * arrow.probability),
            name => name,
        };
        let chosen: Vec<String> = arrows.iter().take(3).map(describe).collect();
        let text = match chosen.len() {
            _ if chosen.is_empty() || mdp.action_count() == 1 => mdp.state_name(state),
            _ if shows_chances => chosen.join("\n"),
            _ => format!("{}: {}", mdp.state_name(state), chosen.join(" or ")),
        };
        if shows_chances && !chosen.is_empty() && mdp.action_count() > 1 {
            self.write_within(rect, &[mdp.state_name(state)], theme::regular(theme::SMALL), self.palette.ink);
        }
        let colour =
            if arrows.iter().any(|arrow| arrow.is_wrong) { self.palette.wrong } else { self.palette.ink };
        self.painter.text(
            rect.center_bottom() + vec2(0.0, 2.0),
            egui::Align2::CENTER_TOP,
            text,
            theme::regular(theme::SMALL),
            colour,
        );
    }

    fn annotate_strip(&self, mdp: &FiniteMdp, state: usize, heat: &Heat, values: &[f64], arrows: &[Arrow]) {
        let stripe = |index, count| Rect::from_points(&self.piece(state, index, count));
        let has_digits = self.rect_of(state).height() >= 22.0;
        for (index, &value) in values.iter().enumerate().filter(|_| has_digits) {
            self.write_value(
                stripe(index, values.len())
                    .translate(vec2(0.0, if self.rect_of(state).height() >= 32.0 { -2.0 } else { 3.0 })),
                heat,
                value,
                10.0,
            );
        }
        let strip = self.rect_of(state);
        if strip.height() >= 32.0 {
            let (ink, name) = (
                theme::ink_on(self.shade(heat, values[0])),
                crate::format::shorten(&mdp.state_name(state), (strip.width() / 7.0) as usize),
            );
            self.painter.text(
                strip.left_bottom() + vec2(2.0, -1.0),
                egui::Align2::LEFT_BOTTOM,
                name,
                theme::bold(9.0),
                ink,
            );
        }
        for arrow in arrows {
            let rect = stripe(arrow.action, mdp.action_count());
            let centre = if has_digits { rect.center_top() + vec2(0.0, 4.5) } else { rect.center() };
            self.painter.circle(
                centre,
                2.0,
                if arrow.is_wrong { self.palette.wrong } else { ON_DARK },
                Stroke::new(0.5, ON_LIGHT),
            );
        }
    }
}

fn add_fan(mesh: &mut Mesh, corners: &[Pos2], colour: Color32) {
    let first = mesh.vertices.len() as u32;
    corners.iter().for_each(|&corner| mesh.colored_vertex(corner, colour));
    (2..corners.len() as u32).for_each(|corner| mesh.add_triangle(first, first + corner - 1, first + corner));
}

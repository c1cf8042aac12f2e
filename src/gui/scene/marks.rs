//! An agent on a scene: where it is, where it has been, and where it would go.

use egui::{Align2, Color32, Pos2, Shape, Stroke, Vec2, vec2};

use super::graph::arrow_head;
use super::{Geometry, Scene};
use crate::agent::Explanation;
use crate::agent::probe::ChoiceReason;
use crate::gui::theme;
use crate::run::{RouteEnd, TrailStep};
use crate::worker::snapshot::AgentSnapshot;
use crate::world::MoveDetails;
use crate::world::grid::{Effect, Rewards};

/// Only this many of the latest moves are marked, since a long wander would bury the map.
const MARKED_MOVES: usize = 60;

impl Scene<'_> {
    fn unit(&self) -> f32 {
        self.rect_of(0).height().clamp(10.0, 60.0)
    }

    /// The line of one move. On a grid it ends in the cell that was entered, even if that sent the agent on.
    fn line_of(&self, state: usize, action: usize, next: usize, details: MoveDetails) -> Vec<Pos2> {
        let from = self.rect_of(state).center();
        match &self.geometry {
            Geometry::Graph(_, graph) => graph.path(state, next),
            Geometry::Table(..) => vec![from, self.rect_of(next).center()],
            Geometry::Grid { board, .. } if board.tile(state).effect == Effect::End => Vec::new(),
            Geometry::Grid { board, .. } => {
                let moved = details.slip().unwrap_or(action);
                let landing = board.landing(state, moved, details.gust);
                let is_sent = board.rewards == Rewards::OnLeaving && board.cell(landing) != board.cell(next);
                match self.rect_of(if is_sent { next } else { landing }).center() {
                    to if to == from && !is_sent => {
                        vec![from, from + self.way(moved) * self.rect_of(state).width() * 0.4]
                    }
                    to => vec![from, to],
                }
            }
        }
    }

    /// The direction of an action, on a grid.
    fn way(&self, action: usize) -> Vec2 {
        let Geometry::Grid { board, .. } = &self.geometry else { return Vec2::ZERO };
        vec2(board.directions[action].right as f32, board.directions[action].down as f32)
    }
}

/// The greedy route, dashed, with a branch for every tie. A loop is drawn solid and named.
fn route_marks(scene: &Scene, AgentSnapshot { route, tied_moves, .. }: &AgentSnapshot, colour: Color32) {
    let loop_start = if let RouteEnd::Loops(index) = route.end { index } else { usize::MAX };
    let (painter, warning) = (&scene.painter, scene.palette.warning);
    for (index, &(state, action, outcome)) in route.moves.iter().chain(tied_moves).enumerate() {
        let is_in_loop = (loop_start..route.moves.len()).contains(&index);
        let line = scene.line_of(state, action, outcome.next as usize, outcome.details);
        if !line.iter().any(|&point| painter.clip_rect().expand(80.0).contains(point)) {
            continue;
        } else if let (true, [.., before, tip]) = (is_in_loop, &line[..]) {
            arrow_head(painter, *tip, *tip - *before, scene.unit() * 0.22, warning);
            painter.line(line, Stroke::new(2.2, warning));
        } else if scene.is_dense() {
            painter.line(line, Stroke::new(1.2, colour));
        } else {
            painter.extend(Shape::dashed_line(&line, Stroke::new(1.7, colour), 3.5, 3.5));
        }
    }
    if let Some(&(state, ..)) = route.moves.get(loop_start) {
        let (cell, frame) = (scene.rect_of(state), scene.extent());
        let is_high = cell.top() - 8.0 < frame.top();
        let anchor = if is_high {
            cell.center() + vec2(0.0, scene.unit() * 0.42)
        } else {
            cell.center() - vec2(0.0, scene.unit() * 0.42)
        };
        let galley = painter.layout_no_wrap("loop".to_owned(), theme::bold(10.5), scene.palette.card);
        let tag = Align2::CENTER_CENTER.anchor_size(anchor.max(frame.min + vec2(14.0, 6.0)), galley.size());
        painter.rect_filled(tag.expand2(vec2(3.0, 0.0)), 3.0, warning);
        painter.galley(tag.min, galley, scene.palette.card);
    }
}

/// The trail with its falls, slips and exploratory moves, and the agent at its end.
pub fn agent_marks(scene: &Scene, watched: &AgentSnapshot, colour: Color32) {
    let (painter, palette, unit) = (&scene.painter, scene.palette, scene.unit());
    let line_of = |step: &TrailStep| {
        scene.line_of(step.experience.state, step.experience.action, step.experience.next_state, step.details)
    };
    // Opaque, so that a cell crossed fifty times does not turn dark. Older moves are paler.
    for (index, step) in watched.trail.iter().enumerate() {
        let age = (watched.trail.len() - index) as f32;
        let tint = palette.floor.lerp_to_gamma(colour, 0.1 + 0.24 * (1.0 - age / 120.0).max(0.0));
        let (line, width) = (line_of(step), (unit * 0.16).max(2.0));
        line.first()
            .into_iter()
            .chain(line.last())
            .for_each(|&end| _ = painter.circle_filled(end, width / 2.0, tint));
        painter.line(line, Stroke::new(width, tint));
    }
    // With nothing to choose, or nothing to choose by, there is no route to speak of.
    if watched.world.finite().is_some_and(|mdp| mdp.action_count() > 1 && !mdp.is_aliased()) {
        route_marks(scene, watched, colour);
    }

    let recent = watched.trail.len().saturating_sub(MARKED_MOVES);
    for (index, step) in watched.trail.iter().enumerate() {
        let line = line_of(step);
        let (Some(&from), Some(&to)) = (line.first(), line.last()) else { continue };
        if step.details.fell {
            let mark = if scene.lattice().is_some() { to.lerp(from, 0.33) } else { to };
            painter.text(mark, Align2::CENTER_CENTER, "✖", theme::regular(unit * 0.36), palette.wrong);
        }
        if index >= recent && step.reason == ChoiceReason::Exploratory {
            let middle = if line.len() > 2 { line[line.len() / 2] } else { from.lerp(to, 0.42) };
            painter.circle(middle, (unit * 0.09).max(2.0), palette.card, Stroke::new(1.5, colour));
        }
    }
    let Some(state) = watched.progress.state else { return };
    let (place, radius) = (scene.rect_of(state), (unit * 0.24).max(3.5));
    let is_node = scene.lattice().is_none();
    let centre = if is_node { place.center() + vec2(0.36, -0.36) * place.width() } else { place.center() };
    painter.circle(
        centre,
        if is_node { radius * 0.7 } else { radius },
        colour,
        Stroke::new(1.0, palette.card),
    );

    // A slip shows both moves: the one that was meant, dotted, and the one that happened.
    if let Some(step) = watched.trail.last().filter(|step| step.details.slip().is_some()) {
        let from = scene.rect_of(step.experience.state).center();
        for (action, is_actual) in [(step.experience.action, false), (step.details.slip().unwrap_or(0), true)]
        {
            let (way, ink) = (scene.way(action), if is_actual { palette.ink } else { palette.muted });
            let tip = from + way * scene.rect_of(0).width().max(12.0) * if is_actual { 0.68 } else { 0.48 };
            let (line, stroke) = ([from, tip - way * 4.0], Stroke::new(1.6, ink));
            painter.extend(if is_actual {
                vec![Shape::line_segment(line, stroke)]
            } else {
                Shape::dashed_line(&line, stroke, 2.0, 2.0)
            });
            arrow_head(painter, tip, way, unit * 0.17 + 1.0, ink);
        }
    }
}

/// Eligibility traces, as a glow in each state that fades behind the agent.
pub fn trace_marks(scene: &Scene, watched: &AgentSnapshot, colour: Color32) {
    let mut strongest = std::collections::BTreeMap::<usize, f64>::new();
    for traced in watched.explanation.iter().flat_map(|explanation| &explanation.traced) {
        strongest
            .entry(traced.state)
            .and_modify(|trace| *trace = trace.max(traced.trace))
            .or_insert(traced.trace);
    }
    for (state, trace) in strongest.into_iter().filter(|(_, trace)| *trace > 0.004) {
        let (rect, strength) = (scene.rect_of(state), trace.min(1.0).sqrt() as f32);
        let rounding = if scene.lattice().is_some() { rect.width() * 0.2 } else { rect.width() / 2.0 };
        for inset in [0.0, 0.1, 0.2] {
            scene.painter.rect_filled(
                rect.shrink(rect.width() * inset),
                rounding,
                colour.gamma_multiply(0.26 * strength),
            );
        }
    }
}

/// A ring on each estimate that this step rewrote besides the main one: planning, or a whole return.
pub fn planning_marks(scene: &Scene, explanation: &Explanation) {
    const MOST: usize = 400;
    for update in explanation.updates.iter().skip(1).take(MOST) {
        let rect = scene.rect_of(update.state);
        let way = update
            .action
            .map(|action| scene.way(action))
            .filter(|way| *way != Vec2::ZERO)
            .unwrap_or(vec2(1.0, -1.0));
        let (centre, radius) = (rect.center() + way * rect.size() * 0.36, (scene.unit() * 0.085).max(1.8));
        let fill = if update.new == update.old { Color32::TRANSPARENT } else { scene.palette.next };
        scene.painter.circle(centre, radius, fill, Stroke::new(1.0, theme::ON_DARK));
    }
}

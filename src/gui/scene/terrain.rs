//! The world itself: floor, walls, cliffs and exits, or a graph's nodes and edges.

use std::collections::BTreeMap;

use egui::{Align2, Color32, FontId, Rect, Stroke, StrokeKind, Vec2, vec2};

use super::graph::Graph;
use super::lattice::Lattice;
use super::{Geometry, Scene};
use crate::format::significant;
use crate::gui::theme::{self, Palette};
use crate::world::grid::{Board, Effect, Tile};
use crate::world::{FiniteMdp, Role};

/// With more edges than this, only those of the state under the pointer are labelled.
const MAX_LABELLED_EDGES: usize = 14;

pub fn tile_colour(tile: &Tile, palette: &Palette) -> Color32 {
    match tile.effect {
        Effect::Wall => palette.wall,
        Effect::Door => palette.warning,
        Effect::End if tile.is_fall() && tile.reward.is_some() => palette.hazard,
        _ if tile.is_fall() => palette.cliff,
        Effect::End => palette.goal,
        Effect::Stay if tile.reward.is_none() => palette.floor,
        _ => palette.special,
    }
}

fn signed(reward: f64) -> String {
    format!("{}{}", if reward > 0.0 { "+" } else { "" }, significant(reward, 3))
}

/// What is written on a tile, longest first. The first that fits is used.
fn captions(tile: &Tile, board: &Board) -> Vec<String> {
    let (name, letter, reward) = (tile.name.clone(), tile.letter.to_string(), tile.reward.map(signed));
    let is_landing = board.tiles().iter().any(|other| other.effect == Effect::Jump(tile.letter));
    match (tile.effect, reward) {
        (Effect::Wall, _) => Vec::new(),
        (Effect::Stay, None) if tile.letter != 'S' && !is_landing => Vec::new(),
        (Effect::Restart, Some(reward)) => {
            let name = name.to_lowercase();
            vec![format!("{name}   {reward}, back to the start"), format!("{name}  {reward}"), reward, letter]
        }
        (Effect::Jump(to), reward) => {
            vec![format!("{letter} {} →{to}", reward.unwrap_or_default()), format!("{letter}→{to}"), letter]
        }
        (_, Some(reward)) if tile.letter == 'G' => vec![format!("{name} {reward}"), reward],
        (_, Some(reward)) => vec![reward],
        (_, None) => vec![name, letter],
    }
}

impl Scene<'_> {
    pub(super) fn ground_colour(&self, state: usize) -> Color32 {
        match &self.geometry {
            Geometry::Grid { board, .. }
                if board.tile(state).effect == Effect::Door && !board.is_blocked(state) =>
            {
                self.palette.floor
            }
            Geometry::Grid { board, .. } => tile_colour(board.tile(state), self.palette),
            Geometry::Graph(mdp, _) if mdp.role(state) == Role::Exit => self.palette.goal,
            // A table does not say whether an ending is a goal or a hole.
            Geometry::Table(mdp, _) if mdp.role(state) == Role::Exit => self.palette.border,
            _ => self.palette.floor,
        }
    }

    /// Paints the bare world. `hovered` is the state whose edges are worth labelling.
    pub fn paint_terrain(&self, hovered: Option<usize>) {
        match &self.geometry {
            Geometry::Graph(mdp, graph) => {
                self.paint_edges(mdp, graph, |from, edges| {
                    edges <= MAX_LABELLED_EDGES || hovered == Some(from)
                });
                for state in mdp.states() {
                    let (node, stroke) = (graph.node(state), Stroke::new(1.2, self.palette.muted));
                    self.painter.circle(node.center(), graph.radius, self.ground_colour(state), stroke);
                }
            }
            Geometry::Grid { lattice, .. } | Geometry::Table(_, lattice) if lattice.is_dense() => {
                let colour = |column, row, _| {
                    self.state_in(column, row).map_or(self.palette.card, |state| self.ground_colour(state))
                };
                lattice.paint_pixels(&self.painter, self.response.id, 1, colour);
            }
            Geometry::Grid { lattice, .. } | Geometry::Table(_, lattice) => {
                self.painter.rect_filled(lattice.visible_rect(), 0.0, self.palette.floor);
                self.paint_lines(lattice, self.palette.border);
                self.paint_tiles(|state| self.ground_colour(state) != self.palette.floor);
            }
        }
        if self.lattice().is_some() {
            self.painter.rect_stroke(
                self.extent(),
                0.0,
                Stroke::new(1.0, self.palette.border),
                StrokeKind::Outside,
            );
        }
    }

    pub(super) fn paint_lines(&self, lattice: &Lattice, colour: Color32) {
        let ([columns, rows], rect, stroke) =
            (lattice.visible(), lattice.visible_rect(), Stroke::new(1.0, colour));
        let gap =
            if matches!(self.geometry, Geometry::Table(..)) { Stroke::new(3.0, colour) } else { stroke };
        for column in columns.skip(1) {
            self.painter.vline(lattice.cell(column, 0).left(), rect.y_range(), gap);
        }
        for row in rows.skip(1) {
            self.painter.hline(rect.x_range(), lattice.cell(0, row).top(), stroke);
        }
    }

    /// Fills the chosen states with their ground colour, edge to edge, so that a cliff is one block.
    pub(super) fn paint_tiles(&self, is_chosen: impl Fn(usize) -> bool) {
        let mut mesh = egui::Mesh::default();
        for state in self.visible_states().into_iter().filter(|&state| is_chosen(state)) {
            mesh.add_colored_rect(self.rect_of(state), self.ground_colour(state));
        }
        self.painter.add(mesh);
    }

    /// Writes the names of the chosen states, and a grid's wind.
    pub fn paint_captions(&self, is_chosen: impl Fn(usize) -> bool) {
        if self.is_dense() {
            return;
        }
        let states: Vec<usize> =
            self.visible_states().into_iter().filter(|&state| is_chosen(state)).collect();
        let Geometry::Grid { board, lattice, .. } = &self.geometry else {
            let (Geometry::Graph(mdp, _) | Geometry::Table(mdp, _)) = &self.geometry else { return };
            for state in states {
                let rect = self.rect_of(state);
                let font = theme::regular(rect.height().min(theme::TEXT + 2.0) - 2.0);
                if !self.write_within(rect, &[mdp.state_name(state)], font.clone(), self.palette.ink)
                    && self.lattice().is_none()
                {
                    self.painter.text(
                        rect.center_bottom(),
                        Align2::CENTER_TOP,
                        mdp.state_name(state),
                        font,
                        self.palette.ink,
                    );
                }
            }
            return;
        };
        let font = theme::regular((lattice.size.y * 0.27).clamp(9.5, 15.0));
        // A stretch of cliff gets one caption.
        let is_one_cliff = |a: &usize, b: &usize| {
            a + 1 == *b
                && !b.is_multiple_of(board.columns)
                && board.tile(*a) == board.tile(*b)
                && board.tile(*a).effect == Effect::Restart
        };
        for stretch in states.chunk_by(is_one_cliff).filter(|_| lattice.size.y >= 13.0) {
            let (state, tile) = (stretch[0], board.tile(stretch[0]));
            let mut rect = self.rect_of(state).union(self.rect_of(stretch[stretch.len() - 1]));
            let colour = match self.ground_colour(state) {
                ground if ground == self.palette.goal => self.palette.goal_ink,
                ground if ground == self.palette.floor => self.palette.muted,
                ground => theme::ink_on(ground),
            };
            // Routes pass through the middle of these cells.
            if !board.is_passed_through(state) && rect.height() >= 30.0 {
                rect = rect.with_min_y(rect.bottom() - font.size - 6.0);
            }
            self.write_within(rect, &captions(tile, board), font.clone(), colour);
        }
        for column in lattice.visible()[0]
            .clone()
            .filter(|&column| board.wind_at(column) != 0 && lattice.size.y >= 16.0)
        {
            let (wind, foot) = (board.wind_at(column), lattice.cell(column, board.rows - 1));
            let text = format!("{}{}", if wind > 0 { '↑' } else { '↓' }, wind.abs());
            if is_chosen(board.state(0, board.rows - 1, column)) {
                self.painter.text(
                    foot.right_bottom() - vec2(2.0, 1.0),
                    Align2::RIGHT_BOTTOM,
                    text,
                    font.clone(),
                    self.palette.muted,
                );
                self.painter.rect_filled(
                    foot.union(lattice.cell(column, 0)),
                    0.0,
                    self.palette.agent(5).gamma_multiply(0.07 * wind.abs().min(4) as f32),
                );
            }
        }
    }

    /// Writes the first text that fits. False if none does.
    pub(super) fn write_within(&self, rect: Rect, texts: &[String], font: FontId, colour: Color32) -> bool {
        let mut galleys =
            texts.iter().map(|text| self.painter.layout_no_wrap(text.clone(), font.clone(), colour));
        let fitting = galleys.find(|galley| galley.size().x <= rect.width() - 1.0 && font.size >= 7.0);
        fitting
            .map(|galley| self.painter.galley(rect.center() - galley.size() / 2.0, galley, colour))
            .is_some()
    }

    /// One edge for each pair of states. `is_labelled` gets its source, and the number of edges.
    pub(super) fn paint_edges(
        &self,
        mdp: &FiniteMdp,
        graph: &Graph,
        is_labelled: impl Fn(usize, usize) -> bool,
    ) {
        let mut edges: BTreeMap<(usize, usize), Vec<String>> = BTreeMap::new();
        for state in mdp.states().filter(|&state| mdp.role(state) == Role::Ordinary) {
            for action in mdp.actions(state) {
                for outcome in mdp.outcomes(state, action) {
                    let chance = (outcome.probability < 1.0 || mdp.action_count() == 1)
                        .then(|| format!(" {}%", significant(100.0 * outcome.probability, 3)));
                    let reward = (outcome.reward != 0.0).then(|| format!(", {}", signed(outcome.reward)));
                    let name = if mdp.action_count() > 1 { mdp.action_name(action) } else { String::new() };
                    let label = format!("{name}{}{}", chance.unwrap_or_default(), reward.unwrap_or_default())
                        .trim_start_matches([',', ' '])
                        .to_owned();
                    edges.entry((state, outcome.next as usize)).or_default().push(label);
                }
            }
        }
        let stroke = Stroke::new(1.0, self.palette.wall);
        edges.keys().for_each(|&(from, to)| graph.paint_edge(&self.painter, from, to, stroke));
        for (&(from, to), labels) in edges.iter().filter(|((from, _), _)| is_labelled(*from, edges.len())) {
            let path = graph.path(from, to);
            let Some(&middle) = path.get(path.len() / 2) else { continue };
            let text =
                if labels.len() > 3 { format!("{}\n…", labels[..2].join("\n")) } else { labels.join("\n") };
            let galley = self.painter.layout_no_wrap(text, theme::regular(10.0), self.palette.muted);
            // The label stands clear of the curve, on its outer side.
            let outward =
                (middle - graph.node(from).center().lerp(graph.node(to).center(), 0.5)).normalized();
            let rect = Rect::from_center_size(
                middle + outward * (galley.size() / 2.0 + Vec2::splat(2.0 + graph.radius * 0.16)),
                galley.size(),
            );
            let frame = self.response.rect;
            let corner = rect.min.clamp(frame.min, (frame.max - rect.size()).max(frame.min));
            self.painter.galley(corner, galley, self.palette.muted);
        }
    }
}

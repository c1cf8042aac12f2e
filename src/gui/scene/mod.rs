//! Draws a world's states, however they are laid out. A scene never asks which algorithm it is showing.

mod backgammon;
mod graph;
mod heat;
mod lattice;
mod marks;
pub mod physics;
mod plane;
mod scale;
mod terrain;

use egui::{Painter, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

pub use backgammon::BoardGeometry;
pub use graph::arrow_head;
pub use heat::{Arrow, Heat};
pub use marks::{agent_marks, planning_marks, trace_marks};
pub use plane::Plane;
pub use scale::{Colours, Scale};
pub use terrain::tile_colour;

use super::theme::Palette;
use crate::world::grid::Board;
use crate::world::{Environment, FiniteMdp};
use graph::Graph;
use lattice::Lattice;

/// Worlds with more states than this, and no grid, are drawn as a table.
const MAX_GRAPH_STATES: usize = 24;

/// The part of a map that is in view. All the panels share one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    zoom: f32,
    /// The middle of the view, as a share of the map's width and height.
    centre: Vec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self { zoom: 1.0, centre: Vec2::splat(0.5) }
    }
}

enum Geometry<'a> {
    Grid {
        board: &'a Board,
        layer: usize,
        lattice: Lattice,
    },
    Graph(&'a FiniteMdp, Graph),
    /// Each state is a strip with one stripe for each action. They run down, and then across.
    Table(&'a FiniteMdp, Lattice),
}

pub struct Scene<'a> {
    pub response: Response,
    pub painter: Painter,
    palette: &'static Palette,
    geometry: Geometry<'a>,
}

/// The width over the height that suits a world.
pub fn aspect(world: &Environment) -> f32 {
    match world {
        _ if let Some(board) = world.board() => board.columns as f32 / board.rows as f32,
        // A few states are drawn in a row, with labels between them.
        Environment::Finite(mdp) if (2..=5).contains(&mdp.state_count()) => 3.5,
        Environment::Finite(_) | Environment::Backgammon => 2.0,
        Environment::Continuous(_) => 1.5,
    }
}

/// Whether a world is drawn as a state-by-action table. A log's graph is a tangle sooner than others.
pub fn is_table(mdp: &FiniteMdp) -> bool {
    mdp.board().is_none()
        && mdp.state_count() > if mdp.is_fitted() { MAX_GRAPH_STATES / 3 } else { MAX_GRAPH_STATES }
}

impl<'a> Scene<'a> {
    pub fn new(
        ui: &mut Ui,
        rect: Rect,
        name: &str,
        mdp: &'a FiniteMdp,
        layer: usize,
        camera: &mut Camera,
    ) -> Self {
        if let Some(board) = mdp.board() {
            return Self::of_board(ui, rect, name, board, layer, camera, true);
        }
        let response = interact(ui, rect, name);
        let geometry = if !is_table(mdp) {
            Geometry::Graph(mdp, Graph::new(mdp, rect))
        } else {
            let width = (mdp.action_count() as f32).clamp(3.0, 24.0);
            let columns =
                (mdp.state_count() as f32 * rect.aspect_ratio() / width).sqrt().round().max(1.0) as usize;
            let rows = mdp.state_count().div_ceil(columns);
            let cell = vec2(rect.width() / columns as f32, rect.height() / rows as f32);
            Geometry::Table(mdp, Lattice::new(ui, &response, [columns, rows], cell, camera, true))
        };
        Self { painter: ui.painter_at(rect.expand(2.0)), response, palette: Palette::of(ui), geometry }
    }

    /// With `drag_pans` off, only the other mouse buttons pan, which leaves the first for painting.
    pub fn of_board(
        ui: &mut Ui,
        rect: Rect,
        name: &str,
        board: &'a Board,
        layer: usize,
        camera: &mut Camera,
        drag_pans: bool,
    ) -> Self {
        let response = interact(ui, rect, name);
        let side = (rect.width() / board.columns as f32)
            .min(rect.height() / board.rows as f32)
            .min(lattice::LARGEST_CELL);
        // Whole pixels keep the lines between cells even.
        let side = if side > 8.0 { side.floor() } else { side };
        let lattice =
            Lattice::new(ui, &response, [board.columns, board.rows], Vec2::splat(side), camera, drag_pans);
        let geometry = Geometry::Grid { board, layer: layer.min(board.layers - 1), lattice };
        Self { painter: ui.painter_at(rect.expand(2.0)), response, palette: Palette::of(ui), geometry }
    }

    /// Where a state is drawn. The layers of a grid lie on top of each other.
    pub fn rect_of(&self, state: usize) -> Rect {
        match &self.geometry {
            Geometry::Grid { board, lattice, .. } => {
                let (row, column) = board.row_and_column(state);
                lattice.cell(column, row)
            }
            Geometry::Graph(_, graph) => graph.node(state),
            Geometry::Table(_, lattice) => lattice.cell(state / lattice.rows, state % lattice.rows),
        }
    }

    pub fn ink(&self) -> egui::Color32 {
        self.palette.ink
    }

    /// The part that the world covers.
    pub fn extent(&self) -> Rect {
        self.lattice().map_or(self.response.rect, Lattice::visible_rect)
    }

    fn lattice(&self) -> Option<&Lattice> {
        match &self.geometry {
            Geometry::Grid { lattice, .. } | Geometry::Table(_, lattice) => Some(lattice),
            Geometry::Graph(..) => None,
        }
    }

    fn state_in(&self, column: usize, row: usize) -> Option<usize> {
        match &self.geometry {
            Geometry::Grid { board, layer, .. } => Some(board.state(*layer, row, column)),
            Geometry::Table(mdp, lattice) => {
                Some(column * lattice.rows + row).filter(|&state| state < mdp.state_count())
            }
            Geometry::Graph(..) => None,
        }
    }

    pub fn state_at(&self, position: Pos2) -> Option<usize> {
        if let Geometry::Graph(mdp, graph) = &self.geometry {
            return mdp.states().find(|&state| graph.node(state).contains(position));
        }
        self.lattice()?.cell_at(position).and_then(|(column, row)| self.state_in(column, row))
    }

    pub fn hovered(&self) -> Option<usize> {
        self.state_at(self.response.hover_pos()?)
    }

    fn visible_states(&self) -> Vec<usize> {
        match &self.geometry {
            Geometry::Graph(mdp, _) => mdp.states().collect(),
            Geometry::Grid { lattice, .. } | Geometry::Table(_, lattice) => {
                lattice.visible_cells().filter_map(|(column, row)| self.state_in(column, row)).collect()
            }
        }
    }

    /// Whether states are so small that each is only a few pixels of one picture.
    fn is_dense(&self) -> bool {
        self.lattice().is_some_and(Lattice::is_dense)
    }

    pub fn outline(&self, state: usize, stroke: Stroke, inset: f32) {
        let rect = self.rect_of(state);
        let rect = if rect.height() < 9.0 { rect.expand(3.0) } else { rect.shrink(inset) };
        let radius = if matches!(self.geometry, Geometry::Graph(..)) { rect.width() / 2.0 } else { 3.0 };
        self.painter.rect_stroke(rect, radius, stroke, StrokeKind::Middle);
    }
}

fn interact(ui: &mut Ui, rect: Rect, name: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, name));
    response
}

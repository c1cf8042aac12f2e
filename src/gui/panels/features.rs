//! An agent's features: those that are on in one state, and how far an update there spreads.

use std::sync::Arc;

use egui::{Align2, Color32, Painter, Rect, Stroke, StrokeKind, Ui, pos2, vec2};

use super::column::AgentView;
use crate::format::{count, significant};
use crate::gui::context::PanelContext;
use crate::gui::scene::Plane;
use crate::gui::theme::{self, Palette, SMALL};
use crate::gui::widgets;
use crate::value::Function;
use crate::value::features::Features;
use crate::worker::Same;
use crate::worker::field::Slice;
use crate::world::{Environment, Point};

/// This few weights are shown one by one.
const MOST_BARS: usize = 12;
/// The most fields that are outlined as on, and as off.
const MOST_FIELDS: usize = 64;
const MOST_FAINT: usize = 1200;

/// The features that are on in one state.
struct ActiveFeatures {
    features: Arc<Features>,
    state: Point,
    /// By feature, in order.
    active: Vec<(usize, f64)>,
    /// The slice and its patches, unless the world is a row.
    plane: Option<(Slice, [usize; 2])>,
    /// For each patch, or for some states of the row: the first coordinate, and how far an update in `state` reaches there.
    spread: Vec<(f64, f64)>,
}

impl ActiveFeatures {
    /// None if it was interrupted.
    fn new(
        features: Arc<Features>,
        world: &Environment,
        state: Point,
        slice: Option<Slice>,
        interrupt: crate::solver::Interrupt,
    ) -> Option<Self> {
        let side = if features.is_quick() { 64 } else { 32 };
        let patches =
            world.board().map_or([side; 2], |board| [board.columns.min(side), board.rows.min(side)]);
        let point_at = |at: crate::world::Place| match (world, world.board()) {
            (Environment::Continuous(physics), _) => physics.point(at),
            (_, Some(board)) => world.point(board.state(
                board.layer(state.id),
                board.rows - 1 - at[1] as usize,
                at[0] as usize,
            )),
            _ => state,
        };
        let others: Vec<Point> = match slice {
            Some(slice) => {
                (0..patches[0] * patches[1]).map(|patch| point_at(slice.middle_of(patch, patches))).collect()
            }
            None => (0..world.state_count())
                .step_by(world.state_count().div_ceil(500))
                .map(|other| world.point(other))
                .collect(),
        };
        let mut active = Vec::new();
        features.each(state, |feature, x| active.push((feature, x)));
        let mut lit =
            Self { features, state, active, plane: slice.map(|slice| (slice, patches)), spread: Vec::new() };
        lit.spread = others
            .into_iter()
            .map(|other| (!interrupt()).then(|| (other.at[0], lit.spread_to(other))))
            .collect::<Option<_>>()?;
        Some(lit)
    }
    fn value(&self, feature: usize) -> f64 {
        self.active
            .binary_search_by_key(&feature, |active| active.0)
            .map_or(0.0, |index| self.active[index].1)
    }

    /// How much an update here moves the estimate elsewhere, as a share of how much it moves its own.
    fn spread_to(&self, other: Point) -> f64 {
        let mut overlap = 0.0;
        self.features.each(other, |feature, x| overlap += x * self.value(feature));
        overlap / self.active.iter().map(|(_, x)| x * x).sum::<f64>().max(1e-12)
    }
}

pub fn features_ui(ui: &mut Ui, context: &PanelContext, agent_view: &AgentView, rect: Rect) {
    let (palette, watched, world) = (Palette::of(ui), agent_view.watched, &agent_view.watched.problem.world);
    let linear = match watched.function() {
        Some(Function::Linear(linear)) => linear,
        other => {
            let text = if other.is_some() { "A network learns its own." } else { "A table has none." };
            return widgets::placeholder(&mut widgets::region(ui, rect, "features"), text);
        }
    };
    let updated = agent_view.watched.explanation.as_ref().and_then(|explanation| explanation.updates.first());
    let (state, slice) = match world {
        Environment::Continuous(physics) => {
            (physics.point(watched.progress.place), Some(super::field::slice(context, *physics)))
        }
        Environment::Finite(mdp) => {
            let state =
                updated.map(|update| update.state).or(watched.progress.state).unwrap_or(mdp.starts()[0].0);
            (mdp.point(state), mdp.board().map(|_| Slice::new(&mdp.axes(), [0, 1])))
        }
        Environment::Backgammon => return,
    };
    let state = context
        .ui_state
        .hovered
        .filter(|&state| state < world.state_count())
        .map_or(state, |hovered| world.point(hovered));
    let (features, own_world) = (linear.features.clone(), world.clone());
    let lit = context.session.queries.ask(
        ("features", agent_view.index),
        (Same(features.clone()), slice),
        state,
        move |link| ActiveFeatures::new(features, &own_world, state, slice, &|| link.is_stale()),
    );
    let Some(lit) = lit.filter(|lit| Arc::ptr_eq(&lit.features, &linear.features)) else { return };
    let (features, colour) = (&lit.features, palette.agent(agent_view.index));
    let (painter, (picture, caption)) =
        (ui.painter_at(rect), rect.split_top_bottom_at_y(rect.bottom() - 18.0));
    let shows_weights = linear.weights().len() == features.count
        && features.count <= MOST_BARS
        && features.field(0).is_none();
    let shown = if shows_weights {
        paint_weights(&painter, picture, &lit, &Vec::from_iter(linear.weights()), colour, palette);
        "the weights"
    } else if let Some((slice, patches)) = lit.plane {
        paint_plane(&painter, &Plane::new(slice, picture), patches, &lit, colour, palette);
        "shade is spread"
    } else {
        paint_row(&painter, picture, &lit, colour, palette);
        "the line is an update's spread"
    };
    let text = format!(
        "{} of {} on at {}; {shown}",
        lit.active.len(),
        count(features.count),
        world.state_name(lit.state.id)
    );
    widgets::one_line(
        &mut widgets::region(ui, caption.translate(vec2(0.0, 3.0)), "caption"),
        widgets::muted(text).size(10.5),
    );
}

fn paint_weights(
    painter: &Painter,
    rect: Rect,
    lit: &ActiveFeatures,
    weights: &[f64],
    colour: Color32,
    palette: &Palette,
) {
    let [low, high] = [f64::min, f64::max].map(|end| weights.iter().copied().fold(0.0, end));
    let level = |value: f64| {
        egui::lerp(rect.bottom() - 30.0..=rect.top() + 16.0, ((value - low) / (high - low).max(1e-9)) as f32)
    };
    let width = rect.width() / weights.len() as f32;
    painter.hline(rect.x_range(), level(0.0), Stroke::new(1.0, palette.wall));
    for (feature, &weight) in weights.iter().enumerate() {
        let (middle, half) = (rect.left() + width * (feature as f32 + 0.5), (width * 0.3).min(24.0));
        let bar = Rect::from_two_pos(pos2(middle - half, level(0.0)), pos2(middle + half, level(weight)));
        painter.rect_filled(bar, 2.0, if lit.value(feature) == 0.0 { palette.wall } else { colour });
        painter.text(
            bar.center_top(),
            Align2::CENTER_BOTTOM,
            significant(weight, 3),
            theme::regular(SMALL),
            palette.ink,
        );
        let text = format!("{}\n= {}", lit.features.name(feature), significant(lit.value(feature), 2));
        painter.text(
            pos2(middle, rect.bottom()),
            Align2::CENTER_BOTTOM,
            text,
            theme::regular(10.5),
            palette.muted,
        );
    }
}

fn paint_row(painter: &Painter, rect: Rect, lit: &ActiveFeatures, colour: Color32, palette: &Palette) {
    let [low, high] = lit.features.space.axes[0].1;
    let across = |x: f64| egui::lerp(rect.x_range(), ((x - low) / (high - low)) as f32);
    let (above, below) = rect.split_top_bottom_at_fraction(0.4);
    // Each field goes in the first row that has room for it.
    let (mut ends, mut bars) = (Vec::<f64>::new(), Vec::new());
    for feature in 0..lit.features.count.min(2000) {
        let Some([from, to]) = lit.features.field(feature).map(|field| field[0]) else { break };
        let row = ends.iter().position(|&end| end <= from + 1e-9).unwrap_or(ends.len());
        ends.resize(ends.len().max(row + 1), to);
        ends[row] = to;
        bars.push((feature, row, across(from)..=across(to)));
    }
    let height = (below.height() / ends.len().max(1) as f32).min(18.0);
    for (feature, row, span) in bars {
        let top = below.top() + height * row as f32;
        let colour = palette.unvisited.lerp_to_gamma(colour, lit.value(feature) as f32);
        painter.rect_filled(
            Rect::from_x_y_ranges(span, top..=top + height * 0.8).shrink2(vec2(1.0, 0.0)),
            0.0,
            colour,
        );
    }
    let above = if ends.is_empty() { rect } else { above }.shrink2(vec2(0.0, 6.0));
    let spread = &lit.spread;
    let [least, most] = [(f64::min as fn(f64, f64) -> f64, 0.0), (f64::max, 1.0)]
        .map(|(end, from)| spread.iter().map(|point| point.1).fold(from, end));
    let level =
        |share: f64| egui::lerp(above.bottom()..=above.top(), ((share - least) / (most - least)) as f32);
    painter.line(
        spread.iter().map(|&(x, share)| pos2(across(x), level(share))).collect(),
        Stroke::new(1.8, colour),
    );
    painter.vline(across(lit.state.at[0]), rect.y_range(), Stroke::new(1.0, palette.ink));
}

fn paint_plane(
    painter: &Painter,
    plane: &Plane,
    patches: [usize; 2],
    lit: &ActiveFeatures,
    colour: Color32,
    palette: &Palette,
) {
    plane.fill(painter, patches, |patch| {
        let spread = lit.spread[patch].1 as f32;
        palette.page.lerp_to_gamma(if spread < 0.0 { palette.wrong } else { colour }, spread.abs().min(1.0))
    });
    plane.paint_axes(painter, palette);
    let painter = painter.with_clip_rect(plane.rect);
    let faint = (0..lit.features.layer_size())
        .take(if lit.features.space.axes.len() == 2 { MOST_FAINT } else { 0 })
        .map(|feature| (feature, 0.0));
    for (feature, x) in faint.chain(lit.active.iter().copied().filter(|(_, x)| *x > 0.05).take(MOST_FIELDS)) {
        let Some(field) = lit.features.field(feature).filter(|_| lit.features.space.shows_places()) else {
            break;
        };
        let [from, to] = [0, 1].map(|end| {
            plane.position(std::array::from_fn(|axis| field.get(axis).map_or(0.0, |range| range[end])))
        });
        let (field, stroke) = (
            Rect::from_two_pos(from, to),
            Stroke::new(0.8, palette.ink.gamma_multiply(if x > 0.0 { 0.3 + 0.4 * x as f32 } else { 0.1 })),
        );
        if lit.features.is_round() {
            painter.add(egui::Shape::ellipse_stroke(field.center(), field.size() / 2.0, stroke));
        } else {
            painter.rect_stroke(field, 0.0, stroke, StrokeKind::Middle);
        }
    }
    painter.circle(plane.position(lit.state.at), 3.0, palette.ink, Stroke::new(1.0, palette.card));
}

//! Values over a continuous world: as a heatmap with the agent's path, as regions, and as a surface.

use egui::{Align2, Color32, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};

use super::column::AgentView;
use super::{physical, values};
use crate::experiment::{Layer, Panel};
use crate::format::{fixed, significant};
use crate::gui::context::PanelContext;
use crate::gui::scene::{Plane, Scale};
use crate::gui::theme::{self, ON_DARK, Palette};
use crate::gui::widgets;
use crate::value::{Function, Row};
use crate::world::Physics;
use crate::world::mesh::Mesh;

/// A planner's cells are drawn up to this many.
const MOST_CELLS: usize = 5000;

struct Field<'a> {
    agent_view: &'a AgentView<'a>,
    mesh: &'a Mesh,
}

impl Field<'_> {
    fn read(&self, layer: Layer, at: [f64; 4]) -> f64 {
        let run = &self.agent_view.watched.run;
        match (layer, run.estimates_at_points()) {
            (Layer::Truth, _) => self
                .agent_view
                .truth()
                .map_or(f64::NAN, |truth| self.mesh.interpolate(at, |state| truth.values[state])),
            (Layer::Error, _) => self.read(Layer::V, at) - self.read(Layer::Truth, at),
            (Layer::Visits, _) => {
                self.agent_view.visits(self.mesh.point(at).id).filter(|&n| n > 0.0).unwrap_or(f64::NAN)
            }
            (_, Some(estimates)) => estimates.state_value(self.mesh.point(at)),
            _ => self.mesh.interpolate(at, |state| run.estimates().state_value(state)),
        }
    }

    /// None where all the actions look alike.
    fn greedy_action(&self, at: [f64; 4], row: &mut [f64]) -> Option<usize> {
        let (run, point) = (&self.agent_view.watched.run, self.mesh.point(at));
        match run.estimates_at_points() {
            Some(estimates) => estimates.greedy_policy(point, row),
            None => run.estimates().greedy_policy(point.id, row),
        }
        (Row::new(row).ties() < row.len()).then(|| Row::new(row).best_action(0))
    }

    /// How many samples to take along a side. Tiles and planners are quick to ask.
    fn detail(&self) -> usize {
        match self.agent_view.watched.run.estimates().internals().function {
            Some(Function::Linear(linear)) if linear.features.is_quick() => 64,
            None => 80,
            _ => 32,
        }
    }
}

fn action_colour(mesh: &Mesh, action: usize) -> Color32 {
    match mesh.physics.actions()[action] {
        "left" => Color32::from_rgb(0x99, 0x8e, 0xc3),
        "right" => Color32::from_rgb(0xf1, 0xc0, 0x60),
        _ => Color32::from_rgb(0x9c, 0xcf, 0xbf),
    }
}

/// The actions' colours, for a right-to-left row.
pub fn actions_legend_ui(ui: &mut Ui, mesh: &Mesh) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let letters = if ui.available_width() < 190.0 { 1 } else { usize::MAX };
    for (action, name) in mesh.physics.actions().iter().enumerate().rev() {
        ui.label(widgets::muted(name.chars().take(letters).collect::<String>()).size(10.5))
            .on_hover_text(*name);
        widgets::dot(ui, action_colour(mesh, action));
    }
}

/// Picks which two of the cart-pole's four coordinates the maps show.
pub fn slice_ui(ui: &mut Ui, context: &mut PanelContext, physics: Physics) {
    let axes = physics.axes();
    let slices: Vec<[usize; 2]> =
        (0..axes.len()).flat_map(|x| (x + 1..axes.len()).map(move |y| [x, y])).collect();
    let name = |[x, y]: [usize; 2]| format!("{} and {}", axes[x].0, axes[y].0);
    let options: Vec<_> = slices.iter().map(|&slice| (name(slice), "The other two are held at 0")).collect();
    let current = name(context.ui_state.slice.unwrap_or(physics.plane()));
    if let Some(picked) =
        widgets::picker(ui, "The slice that maps show", ui.available_width(), &current, &options)
    {
        context.ui_state.slice = Some(slices[picked]);
    }
}

pub fn heatmap_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    agent_view: &AgentView,
    mesh: &Mesh,
    rect: Rect,
    panel: Panel,
    scale: Scale,
) {
    let (palette, field, layer) =
        (Palette::of(ui), Field { agent_view, mesh }, values::layer_of(panel, context.view));
    let (plane, mut row) =
        (Plane::new(agent_view.mdp, context.ui_state.slice, rect), vec![0.0; agent_view.mdp.action_count()]);
    let painter = ui.painter_at(plane.rect);
    plane.fill(&painter, [field.detail(); 2], |at| match layer {
        Layer::Policy => {
            field.greedy_action(at, &mut row).map_or(palette.unvisited, |action| action_colour(mesh, action))
        }
        _ => Some(field.read(layer, at))
            .filter(|value| !value.is_nan())
            .map_or(palette.unvisited, |value| scale.colour(value)),
    });
    plane.paint_axes(ui.painter(), palette);
    if !agent_view.spec.learner.acts() && mesh.cells.len() <= MOST_CELLS && layer != Layer::Policy {
        for (_, [low, .., high]) in &mesh.cells {
            let cell =
                Rect::from_two_pos(plane.position(mesh.place(*low)), plane.position(mesh.place(*high)));
            painter.line(
                vec![cell.left_top(), cell.left_bottom(), cell.right_bottom()],
                Stroke::new(0.4, Color32::from_black_alpha(110)),
            );
        }
    }
    let on_plane =
        |places: &mut dyn Iterator<Item = [f64; 4]>| places.map(|at| plane.position(at)).collect::<Vec<_>>();
    let here = physical::place(agent_view, mesh);
    if panel == Panel::Policy || !agent_view.spec.learner.acts() {
        let route = on_plane(&mut physical::greedy_path(agent_view, mesh).0.into_iter());
        painter.extend(Shape::dashed_line(
            &route,
            Stroke::new(1.5, if layer == Layer::Policy { theme::ON_LIGHT } else { ON_DARK }),
            3.5,
            2.5,
        ));
    } else {
        let trail = on_plane(&mut agent_view.watched.trail.iter().map(|step| step.place).chain([here]));
        painter.line(trail.clone(), Stroke::new(2.8, Color32::from_black_alpha(90)));
        painter.line(trail, Stroke::new(1.3, ON_DARK));
    }
    painter.circle(plane.position(here), 4.5, palette.agent(agent_view.index), Stroke::new(1.5, ON_DARK));
    if let Some(Err(why)) = agent_view
        .ground_truth
        .map(|ground_truth| &ground_truth.truth)
        .filter(|_| matches!(layer, Layer::Truth | Layer::Error))
    {
        let galley = painter.layout(
            format!("No exact values: {why}"),
            theme::regular(12.0),
            palette.ink,
            plane.rect.width() - 16.0,
        );
        painter.galley(
            Align2::CENTER_CENTER.align_size_within_rect(galley.size(), plane.rect).min,
            galley,
            palette.ink,
        );
    }

    let name = format!("{} of {}", panel.label(), agent_view.spec.label);
    let response = ui.interact(plane.rect, ui.scope_id().with(&name), Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, &name));
    let Some(at) = response.hover_pos().and_then(|pointer| plane.place_under(pointer)) else { return };
    context.ui_state.hovering = Some(mesh.point(at).id);
    if response.clicked() {
        (context.ui_state.chosen, context.ui_state.side_panel) =
            (Some((agent_view.index, mesh.point(at).id)), Some(Panel::History));
    }
    let place: Vec<String> = mesh
        .physics
        .axes()
        .iter()
        .zip(at)
        .map(|(axis, x)| format!("{} {}", axis.0, significant(x, 3)))
        .collect();
    let action = field.greedy_action(at, &mut row).map_or("any", |action| mesh.physics.actions()[action]);
    let [value, truth] = [Layer::V, Layer::Truth].map(|layer| fixed(field.read(layer, at), 2));
    response.on_hover_text_at_pointer(format!(
        "{}\nestimate {value}, solved on the grid {truth}\ngreedy action: {action}",
        place.join(", ")
    ));
}

/// What the surface's height is. Where every step costs, it is the cost that is still to come.
pub fn surface_title(agent_view: &AgentView) -> (&'static str, f64) {
    if agent_view.mdp.mesh().is_some_and(|mesh| mesh.physics.reward() < 0.0) {
        ("Cost to go", -1.0)
    } else {
        ("Value", 1.0)
    }
}

pub fn surface_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView, rect: Rect) {
    const SIDE: usize = 32;
    let Some(mesh) = agent_view.mdp.mesh() else {
        return widgets::placeholder(
            &mut widgets::region(ui, rect, "surface"),
            "Only a continuous world has a surface.",
        );
    };
    let response =
        ui.interact(rect, ui.scope_id().with("surface"), Sense::DRAG).on_hover_cursor(egui::CursorIcon::Grab);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Image, true, format!("Surface of {}", agent_view.spec.label))
    });
    let turned = &mut context.ui_state.turned;
    *turned += response.drag_delta() * 0.01;
    turned.y = turned.y.clamp(-0.45, 0.9);
    let (turn, tilt) = (egui::emath::Rot2::from_angle(0.6 + turned.x), 0.55 + turned.y);

    let (palette, field, plane) = (
        Palette::of(ui),
        Field { agent_view, mesh },
        Plane::new(agent_view.mdp, context.ui_state.slice, rect),
    );
    let share = |index: usize| vec2((index % (SIDE + 1)) as f32, (index / (SIDE + 1)) as f32) / SIDE as f32;
    let values: Vec<f64> =
        (0..(SIDE + 1).pow(2)).map(|index| field.read(Layer::V, plane.place(share(index)))).collect();
    let sign = surface_title(agent_view).1;
    let [low, high] = [f64::min, f64::max].map(|end| values.iter().map(|value| sign * value).fold(0.0, end));
    let scale = Scale::covering(values.clone(), crate::gui::scene::Colours::Values);
    // Gives a point on the screen, and how far away it is.
    let project = |share: Vec2, height: f64| {
        let (flat, height) =
            (turn * (share - Vec2::splat(0.5)), ((height - low) / (high - low).max(1e-9)) as f32 - 0.45);
        let size = vec2(rect.width().min(rect.height() * 1.7), -rect.height()) * 0.66;
        (rect.center() + vec2(flat.x, flat.y * tilt.sin() + 0.7 * height * tilt.cos()) * size, flat.y)
    };
    let painter = ui.painter_at(rect);
    let floor = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(|corner| project(corner.into(), low).0);
    painter.add(Shape::closed_line(floor.into(), Stroke::new(1.0, palette.wall)));
    let mut patches: Vec<usize> = (0..SIDE * (SIDE + 1)).filter(|index| index % (SIDE + 1) < SIDE).collect();
    patches.sort_by(|&a, &b| project(share(b), 0.0).1.total_cmp(&project(share(a), 0.0).1));
    let mut surface = egui::Mesh::default();
    for patch in patches {
        let (first, corners) =
            (surface.vertices.len() as u32, [patch, patch + 1, patch + SIDE + 2, patch + SIDE + 1]);
        // A chequer of light and shade shows the slopes.
        let shade = Color32::from_gray(if patch % 2 == 0 { 255 } else { 228 });
        for corner in corners {
            surface.colored_vertex(
                project(share(corner), sign * values[corner]).0,
                scale.colour(values[corner]) * shade,
            );
        }
        surface.add_triangle(first, first + 1, first + 2);
        surface.add_triangle(first, first + 2, first + 3);
    }
    painter.add(surface);
    let font = theme::regular(10.0);
    for (name, sides) in
        plane.names().into_iter().zip([[(0.5, -0.2), (0.5, 1.2)], [(-0.25, 0.5), (1.25, 0.5)]])
    {
        let [a, b] = sides.map(|side| project(side.into(), low));
        painter.text(
            if a.1 < b.1 { a.0 } else { b.0 }.max(rect.min + egui::vec2(22.0, 0.0)),
            Align2::CENTER_CENTER,
            name,
            font.clone(),
            palette.muted,
        );
    }
    let text = format!(
        "{} to {}{}",
        significant((low * 100.0).round() / 100.0 + 0.0, 3),
        significant(high, 3),
        widgets::hint(ui, if rect.width() > 160.0 { "; drag to turn" } else { "" })
    );
    painter.text(rect.left_top(), Align2::LEFT_TOP, text, font, palette.muted);
}

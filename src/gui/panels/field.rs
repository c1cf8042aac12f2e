//! Values over a continuous world: as a heatmap with the agent's path, as regions, and as a surface.

use std::sync::Arc;

use egui::{Align2, Color32, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};

use super::column::AgentView;
use super::values;
use crate::experiment::{Layer, Panel};
use crate::format::{fixed, significant};
use crate::gui::context::PanelContext;
use crate::gui::scene::{Plane, Scale};
use crate::gui::sheet;
use crate::gui::theme::{self, ON_DARK, Palette};
use crate::gui::widgets;
use crate::worker::Same;
use crate::worker::field::{Field, Patch, SURFACE_SIDE as SIDE, Slice};
use crate::world::{Environment, Physics, Place};

/// A planner's cells are drawn up to this many.
const MOST_CELLS: usize = 5000;

/// The two coordinates that the maps of a continuous world show.
pub fn slice(context: &PanelContext, physics: Physics) -> Slice {
    let info = physics.info();
    Slice::new(
        info.axes,
        context.ui_state.slice.filter(|slice| slice[1] < info.axes.len()).unwrap_or(info.plane),
    )
}

/// An agent's estimates over that slice, once they have been worked out.
pub fn ask(context: &PanelContext, agent_view: &AgentView) -> Option<Arc<Field>> {
    let Environment::Continuous(physics) = agent_view.watched.problem.world else { return None };
    let (slice, watched) = (slice(context, physics), agent_view.watched.clone());
    let (subject, moment) = ((Same(context.session.setup.clone()), slice), Same(watched.clone()));
    context.session.queries.ask(("field", agent_view.index), subject, moment, move |link| {
        Field::new(&watched, slice, &|| link.is_stale())
    })
}

/// A patch's number in a layer, or NaN.
fn read(agent_view: &AgentView, layer: Layer, patch: &Patch) -> f64 {
    let truth = || agent_view.truth_at(patch.at).unwrap_or(f64::NAN);
    match layer {
        Layer::Truth => truth(),
        Layer::Error => patch.value - truth(),
        Layer::Visits if patch.visits > 0.0 => patch.visits,
        Layer::Visits => f64::NAN,
        Layer::Q | Layer::V | Layer::Policy => patch.value,
    }
}

/// All the numbers of a layer, to fit a colour scale to.
pub fn values_of(context: &PanelContext, agent_view: &AgentView, layer: Layer) -> Vec<f64> {
    ask(context, agent_view)
        .iter()
        .flat_map(|field| &field.patches)
        .map(|patch| read(agent_view, layer, patch))
        .collect()
}

/// Where the agent is. A planner is nowhere, so its greedy policy takes a step with each sweep.
pub fn place(agent_view: &AgentView, field: Option<&Field>) -> Option<Place> {
    let progress = agent_view.watched.progress;
    let on_path = |path: &Vec<Place>| path[progress.episode as usize % path.len()];
    if progress.state.is_some() { Some(progress.place) } else { Some(on_path(&field?.greedy_path.path)) }
}

/// A row for each patch, and then one for each of its actions.
pub fn offer_sheet(ui: &Ui, context: &PanelContext, agent_view: &AgentView) {
    let Some(field) = ask(context, agent_view) else { return };
    let row = |patch: &Patch, action: &str, numbers: [f64; 4]| {
        let names = [&agent_view.spec.label, &field.physics.place_name(patch.at), action].map(sheet::text);
        [&names[..], &numbers.map(sheet::number)].concat()
    };
    sheet::offer(ui, &["agent", "state", "action", "estimate", "exact", "chance", "visits"], || {
        field.patches.iter().flat_map(|patch| {
            let own =
                row(patch, "", [patch.value, read(agent_view, Layer::Truth, patch), f64::NAN, patch.visits]);
            let actions = field.physics.info().actions.iter().zip(&patch.action_values);
            std::iter::once(own).chain(
                actions.map(|(action, &value)| row(patch, action, [value, f64::NAN, f64::NAN, f64::NAN])),
            )
        })
    });
}

fn action_colour(physics: Physics, action: usize) -> Color32 {
    match physics.info().actions[action] {
        "left" => Color32::from_rgb(0x99, 0x8e, 0xc3),
        "right" => Color32::from_rgb(0xf1, 0xc0, 0x60),
        _ => Color32::from_rgb(0x9c, 0xcf, 0xbf),
    }
}

/// The actions' colours, for a right-to-left row.
pub fn actions_legend_ui(ui: &mut Ui, physics: Physics) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let letters = if ui.available_width() < 190.0 { 1 } else { usize::MAX };
    for (action, name) in physics.info().actions.iter().enumerate().rev() {
        ui.label(widgets::muted(name.chars().take(letters).collect::<String>()).size(10.5))
            .on_hover_text(*name);
        widgets::dot(ui, action_colour(physics, action));
    }
}

/// Picks which two of the cart-pole's four coordinates the maps show.
pub fn slice_ui(ui: &mut Ui, context: &mut PanelContext, physics: Physics) {
    let axes = physics.info().axes;
    let slices: Vec<[usize; 2]> =
        (0..axes.len()).flat_map(|x| (x + 1..axes.len()).map(move |y| [x, y])).collect();
    let name = |[x, y]: [usize; 2]| format!("{} and {}", axes[x].0, axes[y].0);
    let options: Vec<_> = slices.iter().map(|&slice| (name(slice), "The other two are held at 0")).collect();
    let current = name(context.ui_state.slice.unwrap_or(physics.info().plane));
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
    rect: Rect,
    panel: Panel,
    scale: Scale,
) {
    let Some(field) = ask(context, agent_view) else { return };
    let (palette, layer, physics) = (Palette::of(ui), values::layer_of(panel, context.view), field.physics);
    let plane = Plane::new(field.slice, rect);
    let painter = ui.painter_at(plane.rect);
    plane.fill(&painter, [field.side; 2], |index| {
        let patch = &field.patches[index];
        let colour = match layer {
            Layer::Policy => patch.greedy_action.map(|action| action_colour(physics, action)),
            _ => Some(read(agent_view, layer, patch))
                .filter(|value| !value.is_nan())
                .map(|value| scale.colour(value)),
        };
        colour.unwrap_or(palette.unvisited)
    });
    plane.paint_axes(ui.painter(), palette);
    let planners_mesh = agent_view.watched.problem.mesh().filter(|_| !agent_view.spec.learner.acts());
    if let Some(mesh) = planners_mesh.filter(|mesh| mesh.cells.len() <= MOST_CELLS && layer != Layer::Policy)
    {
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
        |places: &mut dyn Iterator<Item = Place>| places.map(|at| plane.position(at)).collect::<Vec<_>>();
    let here = place(agent_view, Some(&field)).unwrap_or_default();
    if panel == Panel::Policy || !agent_view.spec.learner.acts() {
        let route = on_plane(&mut field.greedy_path.path.iter().copied());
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
        // Episodes start in the middle, where the agent would cover the words.
        let corner = Align2::CENTER_TOP.align_size_within_rect(galley.size(), plane.rect.shrink(8.0)).min;
        painter.galley(corner, galley, palette.ink);
    }

    let name = format!("{} of {}", panel.label(), agent_view.spec.label);
    let response = ui.interact(plane.rect, ui.scope_id().with(&name), Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, &name));
    let Some(index) = response.hover_pos().and_then(|pointer| plane.patch_under(pointer, field.side)) else {
        return;
    };
    let patch = &field.patches[index];
    context.ui_state.hovering = Some(physics.point(patch.at).id);
    if response.clicked() {
        let state = planners_mesh.map_or(physics.point(patch.at).id, |mesh| mesh.nearest(patch.at));
        context.ui_state.chosen = Some((agent_view.index, state));
        context.ui_state.side_panel = Some(Panel::History);
    }
    let place: Vec<String> = physics
        .info()
        .axes
        .iter()
        .zip(patch.at)
        .map(|(axis, x)| format!("{} {}", axis.0, significant(x, 3)))
        .collect();
    let action = patch.greedy_action.map_or("any", |action| physics.info().actions[action]);
    let truth = agent_view
        .truth_at(patch.at)
        .map_or_else(String::new, |truth| format!(", solved on the grid {}", fixed(truth, 2)));
    response.on_hover_text_at_pointer(format!(
        "{}\nestimate {}{truth}\ngreedy action: {action}",
        place.join(", "),
        fixed(patch.value, 2)
    ));
}

/// What the surface's height is. Where every step costs, it is the cost that is still to come.
pub fn surface_title(agent_view: &AgentView) -> (&'static str, f64) {
    if matches!(agent_view.watched.problem.world, Environment::Continuous(physics) if physics.info().step_reward < 0.0)
    {
        ("Cost to go", -1.0)
    } else {
        ("Value", 1.0)
    }
}

pub fn surface_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView, rect: Rect) {
    if agent_view.watched.problem.finite().is_some() {
        return widgets::placeholder(
            &mut widgets::region(ui, rect, "surface"),
            "Only a continuous world has a surface.",
        );
    }
    let Some(field) = ask(context, agent_view) else { return };
    let response =
        ui.interact(rect, ui.scope_id().with("surface"), Sense::DRAG).on_hover_cursor(egui::CursorIcon::Grab);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Image, true, format!("Surface of {}", agent_view.spec.label))
    });
    let turned = &mut context.ui_state.turned;
    *turned += response.drag_delta() * 0.01;
    turned.y = turned.y.clamp(-0.45, 0.9);
    let (turn, tilt) = (egui::emath::Rot2::from_angle(0.6 + turned.x), 0.55 + turned.y);

    let (palette, values) = (Palette::of(ui), &field.surface);
    let share = |index: usize| vec2((index % (SIDE + 1)) as f32, (index / (SIDE + 1)) as f32) / SIDE as f32;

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
    for (name, sides) in field
        .slice
        .0
        .map(|axis| axis.1)
        .into_iter()
        .zip([[(0.5, -0.2), (0.5, 1.2)], [(-0.25, 0.5), (1.25, 0.5)]])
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

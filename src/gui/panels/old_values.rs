//! The numbers that an update really read, where the map no longer shows them.

use egui::{Align2, Rect, Stroke, Ui, vec2};

use super::column::FiniteView;
use crate::agent::probe::Source;
use crate::format::{count, fixed};
use crate::gui::context::PanelContext;
use crate::gui::scene::{self, Heat, Scale, Scene};
use crate::gui::theme::{self, GAP, Palette};
use crate::gui::widgets;
use crate::run::WorkedUpdate;

const CAPTION_HEIGHT: f32 = 16.0;

/// Draws the array that a sweep reads, in half of `rect`. It gives the other half, for the array that the sweep writes.
pub fn old_array_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    agent_view: &FiniteView,
    old: &[f64],
    rect: Rect,
    scale: Scale,
) -> Rect {
    let (mdp, palette, aspect) = (agent_view.mdp, Palette::of(ui), scene::aspect(agent_view.world));
    let height_within = |size: egui::Vec2| (size.y - CAPTION_HEIGHT).min(size.x / aspect);
    let halves = if height_within(rect.size() * vec2(0.5, 1.0)) >= height_within(rect.size() * vec2(1.0, 0.5))
    {
        let (left, right) = rect.split_left_right_at_fraction(0.5);
        [left.with_max_x(left.right() - GAP / 2.0), right.with_min_x(right.left() + GAP / 2.0)]
    } else {
        rect.split_top_bottom_at_fraction(0.5).into()
    };
    let sweep = count(agent_view.watched.progress.episode + 1);
    let captions =
        [format!("Old array: sweep {sweep} reads it"), format!("New array: sweep {sweep} writes it")];
    let [old_rect, new_rect] = [0, 1].map(|index| {
        let (half, height) = (halves[index], height_within(halves[index].size()));
        let used = Rect::from_center_size(half.center(), vec2(half.width(), height + CAPTION_HEIGHT));
        let used = if mdp.board().is_some() { used } else { half };
        let (caption, map) = used.split_top_bottom_at_y(used.top() + CAPTION_HEIGHT);
        widgets::region(ui, caption, ("array", index))
            .vertical_centered(|ui| widgets::one_line(ui, widgets::muted(&captions[index])));
        map
    });

    let name = format!("Old values of {}", agent_view.spec.label);
    let scene = Scene::new(
        ui,
        old_rect,
        &name,
        mdp,
        context.ui_state.pinned_layer.unwrap_or(0),
        &mut context.ui_state.camera,
    );
    let heat = Heat {
        scale: Some(scale),
        values: &|state, values| values.push(old[state]),
        arrows: &|_, _| {},
        is_count: false,
    };
    scene.paint_heat(mdp, &|state| Scene::is_valued(mdp, state), &heat);
    for source in agent_view
        .watched
        .explanation
        .iter()
        .flat_map(|explanation| &explanation.sources)
        .filter(|source| source.weight > 0.0)
    {
        scene.outline(source.state, Stroke::new(2.2, palette.next), 2.2);
    }
    new_rect
}

/// Writes a source's number on its cell, if the estimate there is not, or is no longer, what the update read.
pub fn tag(scene: &Scene, agent_view: &FiniteView, source: &Source, palette: &Palette) {
    let (estimates, cell) = (agent_view.estimates, scene.rect_of(source.state));
    let shown = source.action.map_or_else(
        || estimates.state_value(source.state),
        |action| {
            let mut row = vec![0.0; agent_view.mdp.action_count()];
            estimates.action_values(source.state, &mut row);
            row[action]
        },
    );
    let update = agent_view.watched.explanation.as_ref().and_then(|explanation| explanation.updates.first());
    let decimals = update.map_or(2, |update| WorkedUpdate::decimals(update, 2));
    if cell.height() >= 24.0 && shown.is_finite() && fixed(shown, decimals) != fixed(source.value, decimals) {
        let text = format!("used {}", fixed(source.value, decimals));
        let galley = scene.painter.layout_no_wrap(text, theme::regular(10.0), palette.card);
        let place = Align2::CENTER_TOP.anchor_size(cell.center_top() + vec2(0.0, 1.0), galley.size());
        scene.painter.rect_filled(place.expand2(vec2(2.0, 0.0)), 2.0, palette.next);
        scene.painter.galley(place.min, galley, palette.card);
    }
}

//! The mountain car on its hill, and the pole on its cart.

use egui::{Align2, Color32, Painter, Rect, Shape, Stroke, Ui, Vec2, pos2, vec2};

use super::column::AgentView;
use crate::gui::theme::{self, Palette};
use crate::run::rollout::{greedy_driver, path};
use crate::world::Physics;
use crate::world::mesh::Mesh;

/// A greedy path is drawn for this many steps at most.
const LONGEST_PATH: u64 = 300;

/// Where the greedy policy goes from the middle of the starts, and whether the episode ends.
pub fn greedy_path(agent_view: &AgentView, mesh: &Mesh) -> (Vec<[f64; 4]>, bool) {
    let start = mesh.physics.typical_starts(1).next().unwrap_or_default();
    path(mesh, start, LONGEST_PATH, &mut greedy_driver(&*agent_view.watched.run, mesh))
}

/// Where the agent is. A planner is nowhere, so its greedy car takes a step with each sweep.
pub fn place(agent_view: &AgentView, mesh: &Mesh) -> [f64; 4] {
    let progress = agent_view.watched.run.progress();
    if progress.state.is_some() {
        return progress.place;
    }
    let (path, _) = greedy_path(agent_view, mesh);
    path[progress.episode as usize % path.len()]
}

pub fn physical_ui(ui: &mut Ui, agent_view: &AgentView, mesh: &Mesh, rect: Rect) {
    let (palette, painter) = (Palette::of(ui), ui.painter_at(rect));
    let (at, colour) = (place(agent_view, mesh), palette.agent(agent_view.index));
    let push = agent_view.watched.trail.last().map_or(0.0, |step| {
        2.0 * step.experience.action as f32 / (mesh.physics.actions().len() - 1) as f32 - 1.0
    });
    if mesh.physics == Physics::CartPole {
        return paint_cart(&painter, rect, at, push, colour, palette);
    }
    paint_car(&painter, rect, at[0], push, colour, palette);
    let (path, arrives) = greedy_path(agent_view, mesh);
    let text = if arrives {
        format!("greedy from −0.5: {} steps", path.len() - 1)
    } else {
        "greedy from −0.5: not home yet".to_owned()
    };
    let font = theme::fitted(&painter, &text, theme::SMALL, rect.width());
    painter.text(rect.left_top(), Align2::LEFT_TOP, text, font, palette.muted);
}

fn paint_car(painter: &Painter, rect: Rect, x: f64, push: f32, colour: Color32, palette: &Palette) {
    let size = (rect.width() / 22.0).min(rect.height() / 12.0);
    let (width, height) =
        (rect.width() - 3.0 * size, (rect.height() - 3.0 * size - 10.0).min(rect.width() * 0.5));
    let ground = |x: f64| {
        rect.center()
            + vec2(((x + 0.3) / 1.8) as f32 * width, size + 2.0 - (3.0 * x).sin() as f32 * height / 2.0)
    };
    painter
        .line((0..=90).map(|i| ground(-1.2 + f64::from(i) * 0.02)).collect(), Stroke::new(2.5, palette.wall));
    let top = ground(0.5) - vec2(0.0, 2.4 * size);
    painter.line_segment([ground(0.5), top], Stroke::new(1.5, palette.ink));
    let flag = vec![top, top + vec2(1.3, 0.5) * size, top + vec2(0.0, size)];
    painter.add(Shape::convex_polygon(flag, palette.goal_ink, Stroke::NONE));

    let ahead = (ground(x + 0.01) - ground(x - 0.01)).normalized();
    let on_car = |along: f32, up: f32| ground(x) + (ahead * along + ahead.rot90() * up) * size;
    let body = [(-1.2, 0.45), (-1.1, 1.1), (-0.5, 1.5), (0.4, 1.5), (1.2, 1.0), (1.2, 0.45)];
    painter.add(Shape::convex_polygon(
        body.map(|(along, up)| on_car(along, up)).into(),
        colour,
        Stroke::NONE,
    ));
    for along in [-0.65, 0.65] {
        painter.circle(on_car(along, 0.42), 0.36 * size, palette.ink, Stroke::new(1.0, palette.card));
    }
    if push != 0.0 {
        painter.arrow(on_car(-0.7 * push, 2.1), ahead * push * 1.6 * size, Stroke::new(1.5, colour));
    }
}

fn paint_cart(
    painter: &Painter,
    rect: Rect,
    [x, _, angle, _]: [f64; 4],
    push: f32,
    colour: Color32,
    palette: &Palette,
) {
    let metre = rect.width() / 5.6;
    // The pole is drawn long, so that twelve degrees can be seen.
    let length = (2.2 * metre).min(rect.height() * 0.65);
    let on_track = |x: f32| pos2(rect.center().x + x * metre, rect.center().y + length * 0.45);
    painter.line_segment([on_track(-2.4), on_track(2.4)], Stroke::new(2.5, palette.wall));
    for end in [-2.4, 2.4] {
        painter.vline(
            on_track(end).x,
            on_track(end).y - 9.0..=on_track(end).y + 9.0,
            Stroke::new(2.5, palette.wrong),
        );
    }
    let hinge = on_track(x as f32);
    let tip = |angle: f32| hinge + Vec2::angled(angle).rot90() * length;
    for limit in [-12.0_f32, 12.0] {
        painter.extend(Shape::dashed_line(
            &[hinge, tip(limit.to_radians())],
            Stroke::new(1.0, palette.wall),
            3.0,
            4.0,
        ));
    }
    painter.rect_filled(Rect::from_center_size(hinge, vec2(0.7, 0.32) * metre), 4.0, colour);
    painter.line_segment([hinge, tip(angle as f32)], Stroke::new((0.07 * metre).max(2.0), palette.ink));
    painter.circle_filled(hinge, 0.06 * metre, palette.card);
    if push != 0.0 {
        painter.arrow(
            hinge + vec2(-0.3 * push, 0.35) * metre,
            vec2(0.6 * push * metre, 0.0),
            Stroke::new(2.0, colour),
        );
    }
}

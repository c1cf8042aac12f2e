//! The agent-environment loop, with what went round it in the last step.

use egui::{Align2, Rect, Sense, Shape, Stroke, StrokeKind, Ui, pos2, vec2};

use super::column::AgentView;
use crate::format::significant;
use crate::gui::scene::arrow_head;
use crate::gui::theme::{self, Palette};

pub fn agent_loop_ui(ui: &mut Ui, agent_view: &AgentView, room: Rect) {
    let (palette, world, painter) = (Palette::of(ui), agent_view.world, ui.painter_at(room));
    let step = agent_view.watched.explanation.as_ref().and_then(|explanation| explanation.experience);
    let [state, action, reward, next] = match step {
        Some(step) => [
            world.state_name(step.state),
            world.action_name(step.action),
            significant(step.reward, 4),
            world.state_name(step.next_state),
        ],
        None => [
            agent_view.watched.progress.state.map_or("?".to_owned(), |state| world.state_name(state)),
            "?".to_owned(),
            "?".to_owned(),
            "?".to_owned(),
        ],
    };
    let ending = if step.is_some_and(|step| step.terminated) { ", the end" } else { "" };
    let words = [
        format!("action a = {action}"),
        format!("reward r = {reward}"),
        format!("next state s′ {} {next}{ending}", world.equals_sign()),
    ];
    let response = ui.interact(room, ui.scope_id().with("loop"), Sense::hover());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(
            egui::Role::Image,
            true,
            format!("Loop of {}: {}", agent_view.spec.label, words.join(", ")),
        )
    });

    let unit = (room.width() / 30.0).min(room.height() / 14.0).clamp(5.0, 19.0).round();
    let boxes = [-9.5, 9.5]
        .map(|side| Rect::from_center_size(room.center() + vec2(side, -0.6) * unit, vec2(10.0, 4.4) * unit));
    let colour = palette.agent(agent_view.index);
    for (rect, name, note, edge) in [
        (boxes[0], "Agent", format!("was in s {} {state}", world.equals_sign()), colour),
        (boxes[1], "Environment", "keeps its rules hidden".to_owned(), palette.muted),
    ] {
        painter.rect(rect, 8.0, palette.page, Stroke::new(2.0, edge), StrokeKind::Inside);
        painter.text(rect.center(), Align2::CENTER_BOTTOM, name, theme::bold(1.1 * unit), palette.ink);
        painter.text(
            rect.center() + vec2(0.0, 0.4 * unit),
            Align2::CENTER_TOP,
            note,
            theme::regular(0.78 * unit),
            palette.muted,
        );
    }
    for (from, to, way, colour) in [
        (boxes[0].center_top(), boxes[1].center_top(), -1.0, colour),
        (boxes[1].center_bottom(), boxes[0].center_bottom(), 1.0, palette.muted),
    ] {
        let bend = vec2(0.0, 2.0 * unit * way);
        painter
            .add(Shape::line(vec![from, from + bend, to + bend, to + bend * 0.2], Stroke::new(2.0, colour)));
        arrow_head(&painter, to, -bend, 0.8 * unit, colour);
    }
    for (text, (y, colour)) in words.iter().zip([
        (boxes[0].top() - 2.9 * unit, colour),
        (boxes[0].bottom() + 2.9 * unit, palette.goal_ink),
        (boxes[0].bottom() + 4.3 * unit, palette.next),
    ]) {
        painter.text(pos2(room.center().x, y), Align2::CENTER_CENTER, text, theme::bold(unit), colour);
    }
}

//! Where each panel goes.

use egui::{CursorIcon, Rect, Sense, Ui, vec2};

use super::context::PanelContext;
use super::theme::GAP;
use super::{panels, widgets};
use crate::experiment::Panel;

pub fn stage_ui(ui: &mut Ui, context: &mut PanelContext, rect: Rect) {
    let mut shown =
        context.ui_state.enlarged.map_or_else(|| context.view.panels.clone(), |panel| vec![panel]);
    shown.retain(|panel| panel.fits(&context.preset.world));
    let is_game = context.preset.world.is_game();
    let in_columns: Vec<Panel> =
        Panel::IN_COLUMNS.into_iter().filter(|panel| shown.contains(panel)).collect();
    let at_the_side = context.front_panel();
    let has_curves = shown.contains(&Panel::Curves) || shown.contains(&Panel::Strength);

    let has_top = context.ui_state.is_editing_map || !in_columns.is_empty();
    let columns = context
        .preset
        .agents
        .iter()
        .enumerate()
        .filter(|(index, agent)| context.ui_state.has_column(*index, &agent.label));
    // A sweep is a main plot, and gets the room of one. Large type leaves no height for plots below the maps.
    let (name, axis, [upper, leftmost]) = match at_the_side {
        Some(Panel::Sweep) => ("sweep", 1, [if is_game { 0.55 } else { 0.42 }, 0.44]),
        _ if context.ui_state.is_presenting && has_top && !is_game && columns.count() <= 2 => {
            ("slide", 0, [0.63, 0.55])
        }
        _ => ("usual", 1, [0.685, if is_game { 0.55 } else { 0.61 }]),
    };
    let (top, bottom) = split(ui, name, rect, axis, upper, [has_top, has_curves || at_the_side.is_some()]);
    let (left, right) = split(ui, name, bottom, 1 - axis, leftmost, [has_curves, at_the_side.is_some()]);
    if context.ui_state.is_editing_map {
        panels::editor::editor_ui(&mut widgets::card(ui, top, "editor"), context);
    } else if has_top && is_game {
        // The user's own game needs its controls, even when the board is enlarged.
        let wanted = [Panel::World, Panel::Update]
            .map(|panel| shown.contains(&panel) || context.ui_state.is_driving && !widgets::is_print(ui));
        let (board, commentary) = split(ui, "board", top, 0, 0.55, wanted);
        if wanted[0] {
            panels::backgammon::board_ui(&mut widgets::card(ui, board, "board"), context);
        }
        if wanted[1] {
            panels::backgammon::commentary_ui(&mut widgets::card(ui, commentary, "commentary"), context);
        }
    } else if has_top {
        panels::column::columns_ui(ui, context, top, &in_columns);
    }
    if has_curves && is_game {
        panels::backgammon::strength::strength_ui(&mut widgets::card(ui, left, "curves"), context);
    } else if has_curves {
        panels::curves::curves_ui(&mut widgets::card(ui, left, "curves"), context);
    }
    if let Some(panel) = at_the_side {
        panels::side_ui(&mut widgets::card(ui, right, "side"), context, panel);
    }
    if !has_top && !has_curves && at_the_side.is_none() {
        widgets::placeholder(ui, "Every panel is hidden. The View menu brings them back.");
    }
}

/// Divides a rectangle across an axis at a line that can be dragged. If only one side is wanted, it gets all.
fn split(
    ui: &mut Ui,
    name: &str,
    rect: Rect,
    axis: usize,
    usual_share: f32,
    wanted: [bool; 2],
) -> (Rect, Rect) {
    if wanted != [true; 2] {
        return (rect, rect);
    }
    let id = egui::Id::unique(("divider", name, axis));
    let share = ui.data(|data| data.get_temp(id)).unwrap_or(usual_share);
    let line = rect.min[axis] + share * rect.size()[axis];
    let (mut first, mut second, mut handle) = (rect, rect, rect);
    (first.max[axis], second.min[axis]) = (line - GAP / 2.0, line + GAP / 2.0);
    (handle.min[axis], handle.max[axis]) = (first.max[axis], second.min[axis]);
    let cursor = [CursorIcon::ResizeHorizontal, CursorIcon::ResizeVertical][axis];
    let response =
        ui.interact(handle.expand2(vec2(1.0, 1.0)), id, Sense::DRAG).on_hover_and_drag_cursor(cursor);
    if let Some(pointer) = response.interact_pointer_pos() {
        let share = (pointer[axis] - rect.min[axis]) / rect.size()[axis];
        ui.data_mut(|data| data.insert_temp(id, share.clamp(0.35, 0.78)));
    }
    (first, second)
}

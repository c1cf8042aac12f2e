//! Where each panel goes.

use egui::{CursorIcon, Frame, Margin, Rect, Sense, Ui, vec2};

use super::context::{PanelContext, UiState};
use super::document::Document;
use super::file_operations::FileOperations;
use super::preferences::Preferences;
use super::theme::{GAP, Palette};
use super::{menu, panels, transport, widgets};
use crate::experiment::{Panel, Preset, View};

/// The panels that each agent has its own of, and the small ones that share the lower right corner.
const IN_COLUMNS: [Panel; 9] = [
    Panel::World,
    Panel::Loop,
    Panel::Values,
    Panel::Surface,
    Panel::Policy,
    Panel::Truth,
    Panel::Profile,
    Panel::Features,
    Panel::Update,
];
pub const AT_THE_SIDE: [Panel; 10] = [
    Panel::SecondCurve,
    Panel::Coverage,
    Panel::Policies,
    Panel::Model,
    Panel::Seeds,
    Panel::History,
    Panel::Openings,
    Panel::Units,
    Panel::Results,
    Panel::Sweep,
];

pub fn window_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    document: &Document,
    preferences: &Preferences,
    file_operations: &FileOperations,
) {
    let palette = Palette::of(ui);
    let bar = |x, y| Frame::new().fill(palette.card).inner_margin(Margin::symmetric(x, y));
    egui::Panel::top("menu")
        .frame(bar(8, 6))
        .show(ui, |ui| menu::menu_ui(ui, context, document, preferences, file_operations));
    egui::Panel::bottom("transport")
        .frame(bar(12, 4))
        .exact_size(50.0)
        .show(ui, |ui| transport::transport_ui(ui, context));
    if !context.ui_state.hides_setup && !context.ui_state.is_presenting {
        let panel = egui::Panel::left("setup").frame(bar(0, 0)).default_size(256.0).size_range(240.0..=420.0);
        panel.show(ui, |ui| panels::setup::setup_ui(ui, context));
    }
    egui::CentralPanel::default().frame(Frame::new().fill(palette.page).inner_margin(GAP)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = GAP;
        panels::lesson::lesson_ui(ui, context);
        ui.spacing_mut().item_spacing.y = 6.0;
        stage_ui(ui, context, ui.available_rect_before_wrap());
    });
}

/// The small panel that is in view, if any.
pub fn front_panel(context: &PanelContext) -> Option<Panel> {
    front_of(context.view, context.ui_state, context.preset)
}

pub fn front_of(view: &View, ui_state: &UiState, preset: &Preset) -> Option<Panel> {
    // A sweep that is wanted at all is the point of its lesson.
    let usual = || {
        [Panel::Sweep]
            .into_iter()
            .chain(AT_THE_SIDE)
            .find(|panel| view.panels.contains(panel) && panel.fits(&preset.world))
    };
    ui_state.enlarged.or(ui_state.side_panel).or_else(usual).filter(|panel| AT_THE_SIDE.contains(panel))
}

pub fn stage_ui(ui: &mut Ui, context: &mut PanelContext, rect: Rect) {
    let mut shown =
        context.ui_state.enlarged.map_or_else(|| context.view.panels.clone(), |panel| vec![panel]);
    shown.retain(|panel| panel.fits(&context.preset.world));
    let is_game = context.preset.world.is_game();
    let in_columns: Vec<Panel> = IN_COLUMNS.into_iter().filter(|panel| shown.contains(panel)).collect();
    let at_the_side = front_panel(context);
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

//! The window's frame: the menu, the set-up and the transport, around the panels.

use egui::{Frame, Margin, Ui};

use super::file_operations::FileOperations;
use super::menu;
use crate::gui::context::PanelContext;
use crate::gui::document::Document;
use crate::gui::layout::stage_ui;
use crate::gui::preferences::Preferences;
use crate::gui::theme::{GAP, Palette};
use crate::gui::{panels, transport};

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

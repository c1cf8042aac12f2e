//! Small controls that the panels share.

use egui::{
    Align, Button, Color32, Layout, Rect, Response, RichText, Sense, Stroke, StrokeKind, Ui, UiBuilder, vec2,
};

use super::theme::{self, PADDING, Palette, ROW, SMALL};
use crate::format::{count, significant};
use crate::param::{Kind, Param, Value};

const LABEL_WIDTH: f32 = 86.0;
const VALUE_WIDTH: f32 = 46.0;

/// Makes a context draw for paper: controls are left out, or become plain words.
pub fn set_print(ctx: &egui::Context) {
    ctx.data_mut(|data| data.insert_temp(egui::Id::unique("print"), ()));
}

pub fn is_print(ctx: &egui::Context) -> bool {
    ctx.data(|data| data.get_temp::<()>(egui::Id::unique("print"))).is_some()
}

/// Words on how to use the pointer, which paper has no use for.
pub fn hint<'a>(ui: &Ui, text: &'a str) -> &'a str {
    if is_print(ui) { "" } else { text }
}

/// A child whose contents stay inside `rect`, and which takes no room from its parent.
pub fn region(ui: &mut Ui, rect: Rect, salt: impl egui::AsIdSalt) -> Ui {
    let mut child =
        ui.new_child(UiBuilder::new().id_salt(salt).max_rect(rect).layout(Layout::top_down(Align::Min)));
    child.shrink_clip_rect(rect.expand(3.0));
    child
}

/// A white card that fills `rect`.
pub fn card(ui: &mut Ui, rect: Rect, salt: impl egui::AsIdSalt) -> Ui {
    let palette = Palette::of(ui);
    ui.painter().rect(rect, 8.0, palette.card, Stroke::new(1.0, palette.border), StrokeKind::Inside);
    region(ui, rect.shrink2(vec2(PADDING, PADDING - 3.0)), salt)
}

pub fn card_frame(ui: &Ui) -> egui::Frame {
    let palette = Palette::of(ui);
    egui::Frame::new()
        .fill(palette.card)
        .stroke(Stroke::new(1.0, palette.border))
        .corner_radius(8)
        .inner_margin(8)
}

/// One row: `right` is laid out from the right edge, and `left` gets the room that remains.
pub fn bar<T>(
    ui: &mut Ui,
    shared: &mut T,
    left: impl FnOnce(&mut Ui, &mut T),
    right: impl FnOnce(&mut Ui, &mut T),
) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
    let mut end = ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::right_to_left(Align::Center)));
    right(&mut end, shared);
    let rest = rect.with_max_x(end.min_rect().left().max(rect.left() + 6.0) - 4.0);
    let mut start =
        ui.new_child(UiBuilder::new().max_rect(rest).layout(Layout::left_to_right(Align::Center)));
    start.shrink_clip_rect(rest.expand(2.0));
    left(&mut start, shared);
}

/// The width of a line of regular text.
pub fn text_width(ui: &Ui, text: &str, size: f32) -> f32 {
    ui.painter().layout_no_wrap(text.to_owned(), super::theme::regular(size), Color32::PLACEHOLDER).size().x
}

pub fn title(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::bold(theme::TEXT))
}

pub fn muted(text: impl Into<String>) -> RichText {
    RichText::new(text).size(SMALL).weak()
}

/// A label that ends in an ellipsis instead of overflowing.
pub fn one_line(ui: &mut Ui, text: impl Into<egui::WidgetText>) -> Response {
    ui.add(egui::Label::new(text).truncate())
}

/// One row of an `egui::Grid` of small text.
pub fn table_row(ui: &mut Ui, is_heading: bool, cells: impl IntoIterator<Item = impl Into<String>>) {
    for cell in cells {
        ui.label(if is_heading { muted(cell) } else { RichText::new(cell).size(12.0) });
    }
    ui.end_row();
}

pub fn section(ui: &mut Ui, name: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(name).font(theme::bold(11.0)).weak());
}

/// A button that is dark while it is on.
pub fn chip(ui: &mut Ui, is_on: bool, text: &str, help: &str) -> Response {
    if is_print(ui) {
        return if is_on { ui.label(title(text)) } else { ui.response() };
    }
    let palette = Palette::of(ui);
    let label = RichText::new(text).size(12.0);
    let button =
        if is_on { Button::new(label.color(palette.card)).fill(palette.ink) } else { Button::new(label) };
    let response = ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).on_hover_text(help);
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, ui.is_enabled(), is_on, text));
    response
}

/// A chip that switches something on and off.
pub fn toggle(ui: &mut Ui, is_on: &mut bool, text: &str, help: &str) {
    *is_on ^= chip(ui, *is_on, text, help).clicked();
}

/// A bare symbol. Its `name` is its tooltip, and what a screen reader says.
pub fn icon(ui: &mut Ui, symbol: &str, name: &str) -> Response {
    if is_print(ui) {
        return ui.response();
    }
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding.x, 4.0);
    let response = ui.add(Button::new(RichText::new(symbol).size(14.0).weak()).frame_when_inactive(false));
    ui.spacing_mut().button_padding.x = padding;
    response.accessible_name(name).on_hover_text(name)
}

/// A menu under a button, which stays open while its sliders and boxes are used.
pub fn popup(button: &Response, contents: impl FnOnce(&mut Ui)) {
    egui::Popup::menu(button).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        egui::ScrollArea::vertical()
            .max_height(ui.content_rect().height() - 40.0)
            .min_scrolled_height(ui.content_rect().height() - 40.0)
            .show(ui, contents);
    });
}

pub fn dot(ui: &mut Ui, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::hover());
    ui.painter().circle_filled(rect.center(), 6.0, colour);
}

/// A quiet line in the middle of a panel that has nothing else to show.
pub fn placeholder(ui: &mut Ui, text: &str) {
    ui.centered_and_justified(|ui| ui.label(RichText::new(text).weak()));
}

/// A drop-down list. It gives the position of the option that was picked.
pub fn picker(
    ui: &mut Ui,
    name: &str,
    width: f32,
    current: &str,
    options: &[(String, &str)],
) -> Option<usize> {
    drop_down(ui, name, width, current, |ui| {
        let mut picked = None;
        for (index, (option, help)) in options.iter().enumerate() {
            let response = ui.selectable_label(option == current, option);
            if if help.is_empty() { response } else { response.on_hover_text(*help) }.clicked() {
                picked = Some(index);
            }
        }
        picked
    })
}

/// A box that shows the current choice, and opens `contents`, which gives the new one.
pub fn drop_down<T>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    current: &str,
    contents: impl FnOnce(&mut Ui) -> Option<T>,
) -> Option<T> {
    if is_print(ui) {
        one_line(ui, title(current));
        return None;
    }
    let scope = ui.scope(|ui| {
        let (palette, widget) = (Palette::of(ui), &mut ui.visuals_mut().widgets.inactive);
        (widget.weak_bg_fill, widget.bg_stroke.color) = (palette.card, palette.border);
        ui.set_max_width(width);
        let arrow = |ui: &Ui, rect: Rect, _: &_, _| {
            ui.painter().text(
                rect.center(),
                egui::Align2::CENTER_CENTER,
                "▾",
                theme::regular(13.0),
                palette.muted,
            );
        };
        let list = egui::ComboBox::from_id_salt(name).width(width).height(560.0).truncate().icon(arrow);
        let shown = list.selected_text(current).show_ui(ui, contents);
        shown.response.accessible_name(name).on_hover_text(name);
        shown.inner.flatten()
    });
    scope.inner
}

/// A thin slider in one colour.
pub fn rail(ui: &mut Ui, name: &str, width: f32, colour: Color32, slider: egui::Slider) -> Response {
    let palette = Palette::of(ui);
    let scope = ui.scope(|ui| {
        (ui.spacing_mut().slider_width, ui.spacing_mut().interact_size.y) = (width, 16.0);
        let visuals = ui.visuals_mut();
        visuals.selection.bg_fill = colour;
        for widget in
            [&mut visuals.widgets.inactive, &mut visuals.widgets.hovered, &mut visuals.widgets.active]
        {
            (widget.fg_stroke, widget.bg_fill) = (Stroke::new(1.8, colour), palette.well_hovered);
        }
        ui.add(slider.show_value(false).trailing_fill(true).clamping(egui::SliderClamping::Edits))
    });
    scope.inner.accessible_name(name)
}

/// One row for a parameter, built from its declaration. It gives the new value when there is one.
pub fn parameter(ui: &mut Ui, owner: &str, param: &Param, value: f64, colour: Color32) -> Option<Value> {
    let (name, mut edited) = (format!("{owner} {}", param.label).trim().to_owned(), value);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let control_width = ui.available_width() - LABEL_WIDTH - 4.0;
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, ROW), Layout::left_to_right(Align::Center), |ui| {
            ui.set_width(LABEL_WIDTH);
            one_line(ui, RichText::new(param.label).size(12.5)).on_hover_text(param.help);
        });
        let (range, [low, high], is_count) = match param.kind {
            Kind::Real { range, slider } => (range, slider, false),
            Kind::Count { range, slider } => (range, slider, true),
            // A list that opened inside a menu would close that menu.
            Kind::Choice(choices) if egui::containers::menu::is_in_menu(ui) => {
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for (index, choice) in choices.iter().enumerate() {
                        ui.radio_value(&mut edited, index as f64, choice.1)
                            .accessible_name(format!("{}: {}", param.name, choice.1))
                            .on_hover_text(param.help);
                    }
                });
                return;
            }
            Kind::Choice(choices) => {
                let options: Vec<_> =
                    choices.iter().map(|choice| (choice.1.to_owned(), param.help)).collect();
                let picked = picker(ui, &name, control_width, choices[value as usize].1, &options);
                edited = picked.map_or(value, |index| index as f64);
                return;
            }
        };
        let mut slid = value;
        let slider = egui::Slider::new(&mut slid, low..=high)
            .logarithmic(low > 0.0 && (is_count || high / low >= 1e3));
        let slider = if is_count { slider.integer() } else { slider };
        if rail(ui, &name, control_width - VALUE_WIDTH - 4.0, colour, slider)
            .on_hover_text(param.help)
            .changed()
        {
            edited = slid;
        }
        let text = move |x: f64| {
            if is_count && x < 1e5 {
                count(x as u64)
            } else if is_count || x != 0.0 && x.abs() < 1e-3 {
                format!("{x:.1e}").replace(".0e", "e")
            } else {
                significant(x, if x.abs() < 0.1 { 2 } else { 3 })
            }
        };
        edited = number_box(ui, &name, edited, range, (high - low) / 500.0, text).unwrap_or(edited);
        edited = if is_count { edited.round() } else { edited };
    });
    (edited != value).then(|| param.value(edited))
}

/// A number that can be typed or dragged. It gives the new value when there is one.
pub fn number_box(
    ui: &mut Ui,
    name: &str,
    value: f64,
    [min, max]: [f64; 2],
    speed: f64,
    text: impl Fn(f64) -> String,
) -> Option<f64> {
    let (mut edited, shown) = (value, text(value));
    // Leaving the box untouched must not round the value to the digits shown.
    let parse = |typed: &str| if typed == shown { Some(value) } else { parse_number(typed) };
    let number = egui::DragValue::new(&mut edited).range(min..=max).speed(speed).update_while_editing(false);
    ui.scope(|ui| {
        (ui.spacing_mut().button_padding.x, ui.spacing_mut().interact_size.x) = (1.0, VALUE_WIDTH);
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        let response = ui.add(number.custom_formatter(|x, _| text(x)).custom_parser(parse));
        response.accessible_name(name).on_hover_text("Click to type a number");
    });
    (edited != value).then_some(edited)
}

/// Reads "−0.04", "10,000" and "0,5".
fn parse_number(typed: &str) -> Option<f64> {
    let typed = typed.trim().replace('−', "-").replace([' ', '_'], "");
    let separates_thousands = !typed.trim_start_matches('-').starts_with('0')
        && typed.split(',').skip(1).all(|group| group.len() == 3);
    typed
        .replace(',', if separates_thousands { "" } else { "." })
        .parse()
        .ok()
        .filter(|x: &f64| x.is_finite())
}

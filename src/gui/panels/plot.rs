//! What the plots share: their look, and names written beside the ends of their lines.

use egui::{Align2, Rect, Ui, pos2};
use egui_plot::{AxisHints, GridMark, LineStyle, Plot, PlotBounds, PlotResponse, VLine};

use super::trace::EndLabel;
pub use super::trace::Trace;
use crate::format::significant;
use crate::gui::command::Command;
use crate::gui::context::PanelContext;
use crate::gui::sheet;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;

const LABEL_HEIGHT: f32 = 13.5;

/// What the x axis covers.
#[derive(Clone, Copy)]
pub enum XAxis<'a> {
    /// Whole numbers from 0.
    UpTo(f64),
    /// Names for x = 1, 2 and so on.
    Named(&'a [String]),
    Span([f64; 2]),
    /// The plot's own coordinate is then the logarithm.
    Log([f64; 2]),
}

impl XAxis<'_> {
    pub fn place(self, x: f64) -> f64 {
        if matches!(self, Self::Log(_)) { x.log10() } else { x }
    }

    fn bounds(self) -> [f64; 2] {
        match self {
            Self::UpTo(end) => [0.0, end.max(1.0)],
            Self::Named(names) => [0.5, names.len() as f64 + 0.5],
            Self::Span(ends) | Self::Log(ends) => {
                let [low, high] = ends.map(|end| self.place(end));
                let air = if high > low { (high - low) * 0.02 } else { 0.5 };
                [low - air, high + air]
            }
        }
    }
}

pub struct Frame<'a> {
    pub name: &'a str,
    pub x_name: &'a str,
    pub y_name: &'a str,
    pub across: XAxis<'a>,
    pub y_range: [f64; 2],
    pub traces: Vec<Trace>,
    pub marks: Vec<VLine>,
}

fn tick(mark: GridMark, _: &std::ops::RangeInclusive<f64>) -> String {
    match mark.value.abs() {
        1e9.. => format!("{:.1e}", mark.value),
        1e6.. => format!("{}M", significant(mark.value / 1e6, 4)),
        1e4.. => format!("{}k", significant(mark.value / 1e3, 4)),
        ..1e-12 => "0".to_owned(),
        _ => significant(mark.value, 5),
    }
}

/// Marks at 1, 2 or 5 times a power of ten, about `count` of them.
fn marks((low, high): (f64, f64), count: f32, smallest: f64) -> Vec<GridMark> {
    let rough = ((high - low) / f64::from(count.max(2.0))).max(smallest);
    let power = 10_f64.powf(rough.log10().floor());
    let step_size = [1.0, 2.0, 5.0, 10.0]
        .map(|m| m * power)
        .into_iter()
        .find(|&step| step >= rough * 0.8)
        .unwrap_or(rough);
    let multiples = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    multiples.take(50).map(|multiple| GridMark { value: multiple as f64 * step_size, step_size }).collect()
}

/// Marks on an axis of logarithms: at powers of ten, and at 2 and 5 times them if about `count` allow.
fn log_marks((low, high): (f64, f64), count: f32) -> Vec<GridMark> {
    if 3.0 * (high - low) > f64::from(count) {
        return marks((low, high), count, 1.0);
    }
    let round = (low.floor() as i32..=high as i32)
        .flat_map(|power| [1.0, 2.0, 5.0_f64].map(|m| f64::from(power) + m.log10()));
    round
        .filter(|value| (low..=high).contains(value))
        .map(|value| GridMark { value, step_size: 0.3 })
        .collect()
}

/// An axis's name, with as many parts of its caption as there is room for.
fn fitted(ui: &Ui, name: &str, room: f32) -> String {
    let mut text = name.to_owned();
    while ui.painter().layout_no_wrap(text.clone(), theme::regular(11.0), egui::Color32::WHITE).size().x
        > room
    {
        match (text.rfind([';', ',']).filter(|&at| text[at + 1..].starts_with(' ')), text.find("   (")) {
            (Some(last), Some(_)) => text.replace_range(last.., ")"),
            (None, Some(caption)) => text.truncate(caption),
            _ => break,
        }
    }
    text
}

/// A range with some air around these values.
pub fn padded(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let (low, high) = values
        .filter(|value| value.is_finite())
        .fold((f64::NAN, f64::NAN), |(low, high), x| (low.min(x), high.max(x)));
    let margin =
        if high - low > 1e-9 * high.abs() { (high - low) * 0.07 } else { (high.abs() * 0.1).max(0.5) };
    if low.is_nan() { [0.0, 1.0] } else { [low - margin, high + margin] }
}

impl Frame<'_> {
    fn offer_sheet(&self, ui: &Ui) {
        // A caption follows the axis's name after a gap. It says whether the numbers are smoothed.
        let (x_name, caption) = self.x_name.split_once("   ").unwrap_or((self.x_name, ""));
        let row = |trace: &Trace, point: usize| {
            let x = match (self.across, trace.x.get(point)) {
                (XAxis::Named(names), Some(&x)) => sheet::text(&names[x as usize - 1]),
                (_, x) => sheet::number(x.copied().unwrap_or(f64::NAN)),
            };
            let numbers = [&trace.y, &trace.band[0], &trace.band[1]]
                .map(|values| sheet::number(values.get(point).copied().unwrap_or(f64::NAN)));
            [[sheet::text(self.name), sheet::text(&trace.name), x], numbers]
                .concat()
                .into_iter()
                .chain([sheet::text(caption.trim_matches([' ', '(', ')', '·']))])
                .collect()
        };
        let header = ["plot", "line", x_name, self.y_name, "low", "high", "note"];
        sheet::offer(ui, &header, || {
            self.traces.iter().flat_map(|trace| (0..trace.y.len()).map(move |point| row(trace, point)))
        });
    }

    /// Draws the plot in the rest of the panel.
    pub fn show(self, ui: &mut Ui) -> PlotResponse<()> {
        let (palette, whole) = (Palette::of(ui), ui.available_rect_before_wrap());
        let mut labels: Vec<EndLabel> =
            self.traces.iter().filter_map(|trace| trace.end_label(self.y_range)).collect();
        self.offer_sheet(ui);
        let font = |label: &EndLabel| if label.is_bold { theme::bold(11.0) } else { theme::regular(11.0) };
        let width = |label: &EndLabel| {
            ui.painter().layout_no_wrap(label.text.clone(), font(label), label.colour).size().x
        };
        // In steps, so that the plot does not shiver as a number in a label changes.
        let margin = ((labels.iter().map(width).fold(0.0, f32::max) + 8.0) / 24.0).ceil() * 24.0;
        let rect = whole.with_max_x(whole.right() - margin.min(whole.width() * 0.4));
        let axis = |hints: AxisHints<'static>, name: &str| {
            let hints = hints.label(widgets::muted(name).size(11.0)).label_spacing(1.0..=2.0);
            vec![hints.tick_label_color(palette.muted).tick_label_font(theme::regular(10.5))]
        };
        let (across, [left, right]) = (self.across, self.across.bounds());
        let (names, spacing) =
            if let XAxis::Named(names) = across { (names.to_vec(), 36.0) } else { (Vec::new(), 90.0) };
        let is_log = matches!(across, XAxis::Log(_));
        let x_tick = move |mark: GridMark, range: &_| match (mark.value as usize).checked_sub(1) {
            _ if is_log => tick(GridMark { value: 10_f64.powf(mark.value), ..mark }, range),
            _ if names.is_empty() => tick(mark, range),
            index => index.and_then(|index| names.get(index)).cloned().unwrap_or_default(),
        };
        let x_marks = move |input: egui_plot::GridInput| match across {
            XAxis::Log(_) => log_marks(input.bounds, rect.width() / 50.0),
            XAxis::Span(_) => marks(input.bounds, rect.width() / spacing, 0.0),
            _ => marks(input.bounds, rect.width() / spacing, 1.0),
        };
        let y_name = crate::format::shorten(self.y_name, ((rect.height() - 30.0) / 5.6).max(6.0) as usize);
        let plot = Plot::new(self.name)
            .custom_x_axes(axis(
                AxisHints::new_x().formatter(x_tick),
                &fitted(ui, self.x_name, rect.width() - 46.0),
            ))
            .custom_y_axes(axis(AxisHints::new_y().formatter(tick).min_thickness(34.0), &y_name))
            .x_grid_spacer(x_marks)
            .y_grid_spacer(move |input| marks(input.bounds, (rect.height() - 36.0) / 30.0, 0.0))
            .show_grid([false, true])
            .grid_color(palette.border)
            .grid_fade(0.0)
            .show_background(false)
            .show_crosshair(false)
            .show_x(false)
            .show_y(false)
            .min_size(egui::Vec2::splat(20.0))
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .allow_double_click_reset(false);
        let air = (right - left) * 16.0 / f64::from(rect.width());
        let shown = plot.show(&mut widgets::region(ui, rect, self.name), |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max(
                [left, self.y_range[0]],
                [right + air, self.y_range[1]],
            ));
            self.traces
                .iter()
                .for_each(|trace| trace.draw(plot, |x| across.place(x), [left, right], self.y_range));
            self.marks.into_iter().for_each(|mark| plot.vline(mark.width(1.2).allow_hover(false)));
        });
        shown.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, self.name));

        // Labels are pushed apart, downward and then back up from the bottom edge.
        let frame = *shown.transform.frame();
        labels.retain(|label| label.level.is_finite());
        labels.sort_by(|a, b| b.level.total_cmp(&a.level));
        let mut heights: Vec<f32> =
            labels.iter().map(|label| shown.transform.position_from_point_y(label.level)).collect();
        let reach = |label: &EndLabel| LABEL_HEIGHT * label.text.lines().count() as f32 / 2.0;
        let mut least = frame.top() - LABEL_HEIGHT / 3.0;
        for (y, label) in heights.iter_mut().zip(&labels) {
            *y = y.max(least + reach(label));
            least = *y + reach(label);
        }
        let mut most = frame.bottom() + 1.5 * LABEL_HEIGHT;
        for (y, label) in heights.iter_mut().zip(&labels).rev() {
            *y = y.min(most - reach(label));
            most = *y - reach(label);
        }
        let painter = ui.painter_at(Rect::from_x_y_ranges(
            frame.right()..=whole.right() + 4.0,
            whole.y_range().expand(5.0),
        ));
        for (label, y) in labels.iter().zip(heights) {
            painter.text(
                pos2(frame.right() + 6.0, y),
                Align2::LEFT_CENTER,
                &label.text,
                font(label),
                label.colour,
            );
        }
        shown
    }
}

/// Lines for the cursor and for the preset's changes, where the x axis is the preset's clock.
pub fn time_marks(ui: &Ui, context: &PanelContext) -> Vec<VLine> {
    let (palette, cursor) = (Palette::of(ui), context.session.cursor.ticks_begun());
    let changes = context.preset.changes.iter().map(|change| {
        VLine::new("", change.after as f64).color(palette.next).style(LineStyle::dotted_dense())
    });
    let is_marked = !widgets::is_print(ui) || (1..context.preset.length()).contains(&cursor);
    changes.chain(is_marked.then(|| VLine::new("", cursor as f64).color(palette.ink))).collect()
}

/// The x value at which the user is clicking or dragging.
pub fn pressed_x(shown: &PlotResponse<()>) -> Option<f64> {
    let position = shown
        .response
        .interact_pointer_pos()
        .filter(|_| shown.response.clicked() || shown.response.dragged())?;
    Some(shown.transform.value_from_position(position).x)
}

pub fn seek_to_tick(context: &mut PanelContext, tick: f64) {
    let moment = context.preset.clock().after(tick.round() as u64).min(context.preset.end());
    if moment != context.session.cursor {
        context.commands.push(Command::Seek(moment));
    }
}

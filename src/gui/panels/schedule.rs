//! A parameter's schedule: a small plot of it, which opens its controls.

use egui::{Align2, Color32, Sense, Stroke, Ui, pos2, vec2};

use crate::experiment::Preset;
use crate::format::{counted, significant};
use crate::gui::theme::{self, Palette};
use crate::param::Setting;
use crate::param::schedule::{Pace, ScheduleCurve, Shape};
use crate::run::{Clock, Progress};

/// A schedule's six parts follow its parameter in a list of settings.
pub const PARTS: usize = 6;

/// The schedule that these settings begin with, if they do.
pub fn course(settings: &[&mut dyn Setting]) -> Option<ScheduleCurve> {
    let parts = settings.get(..PARTS).filter(|parts| parts[0].param().kind == Shape::PARAM.kind)?;
    Some(ScheduleCurve::from_numbers(std::array::from_fn(|index| parts[index].number())))
}

/// Which of the six parts matter to a schedule of this shape.
pub fn relevant_parts(shape: Shape) -> &'static [usize] {
    match shape {
        Shape::Constant => &[0],
        Shape::Linear => &[0, 1, 2, 3],
        Shape::Exponential => &[0, 1, 2, 4],
        Shape::Harmonic => &[0, 1, 2, 5],
    }
}

/// What a schedule has counted so far. Visits have no one count.
pub fn elapsed(course: ScheduleCurve, progress: &Progress) -> Option<f64> {
    match course.pace {
        Pace::Episode => Some(progress.finished_episodes() as f64),
        Pace::Step => Some(progress.total_steps as f64),
        Pace::Visit => None,
    }
}

/// The value through the run, or through a typical count where the run is not measured in that clock.
pub fn preview_ui(
    ui: &mut Ui,
    course: ScheduleCurve,
    start: f64,
    elapsed: Option<f64>,
    preset: &Preset,
    colour: Color32,
) -> egui::Response {
    let palette = Palette::of(ui);
    let (unit, is_run_length) = match course.pace {
        Pace::Episode => ("episode", preset.clock() != Clock::Steps),
        Pace::Step => ("step", preset.clock() == Clock::Steps),
        Pace::Visit => ("visit", false),
    };
    let span = match course.shape {
        _ if is_run_length => preset.length() as f64,
        Shape::Exponential => (4.0 / (1.0 - course.factor)).min(1e6).round(),
        Shape::Harmonic => 20.0 * course.delay,
        _ => (1.25 * course.over).ceil(),
    };
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 42.0), Sense::click());
    let (plot, top) =
        (rect.shrink(5.0).with_max_x(rect.left() + 0.42 * rect.width()), start.max(course.to).max(1e-12));
    let point = |share: f32| {
        pos2(
            egui::lerp(plot.x_range(), share),
            plot.bottom() - plot.height() * (course.at(start, f64::from(share) * span) / top) as f32,
        )
    };
    ui.painter().rect_filled(rect, 4.0, palette.page);
    ui.painter().line((0..=80).map(|step| point(step as f32 / 80.0)).collect(), Stroke::new(1.5, colour));
    let end = if course.shape == Shape::Linear { span.min(course.over) } else { span };
    let (value, count) = (significant(course.at(start, end), 2), counted(end as u64, unit));
    let (text, place) = (format!("{value} after {count}"), plot.right_center() + vec2(8.0, 0.0));
    let mut lines = format!("{value} after\n{count}");
    if let Some(elapsed) = elapsed {
        ui.painter().circle_filled(point((elapsed / span).min(1.0) as f32), 3.0, colour);
        lines = format!("{} now, and\n{lines}", significant(course.at(start, elapsed), 3));
    }
    ui.painter().text(place, Align2::LEFT_CENTER, lines, theme::regular(10.5), palette.muted);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Schedule: {text}")));
    response.on_hover_text("Its schedule. Click to change it")
}

//! A conditioning experiment: the TD error in three test trials, and through every trial of the run.

use egui::{Align2, Color32, Mesh, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::column::AgentView;
use crate::format::{count, fixed};
use crate::gui::command::Command;
use crate::gui::context::PanelContext;
use crate::gui::scene::{Colours, Scale};
use crate::gui::sheet;
use crate::gui::theme::{self, Palette, ROW, SMALL};
use crate::gui::widgets;
use crate::run::Clock;
use crate::worker::{Same, trials};
use crate::world::trial::Trial;

const TESTS: [(&str, bool, bool); 3] = [
    ("Unpredicted reward (no cue)", false, true),
    ("Predicted reward", true, true),
    ("Omitted reward", true, false),
];
const AXIS: f32 = 30.0;

pub fn trial_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView, trial: &Trial, rect: Rect) {
    let (queries, setup, agent) = (&context.session.queries, &context.session.setup, agent_view.index);
    let (finished, preset, own) =
        (agent_view.watched.progress.finished_episodes(), setup.preset.clone(), setup.clone());
    let history = queries.ask(("trials", agent), Same(setup.clone()), (), move |link| {
        trials::history(&own, agent, &|| link.is_stale())
    });
    let tests = queries.ask(("test trials", agent), Same(setup.clone()), finished, move |link| {
        trials::tests(&preset, agent, finished, &|| link.is_stale())
    });
    let Some((tests, history)) = tests.as_deref().zip(history.as_deref()) else { return };
    sheet::offer(ui, &["agent", "trial", "time", "td_error"], || {
        let tests = TESTS.iter().map(|test| test.0.to_owned()).zip(tests);
        let trials = history.iter().map(|(before, errors)| ((before + 1).to_string(), errors)).chain(tests);
        trials.flat_map(|(name, errors)| {
            errors.iter().enumerate().map(move |(time, &error)| {
                vec![
                    sheet::text(&agent_view.spec.label),
                    name.clone(),
                    time.to_string(),
                    sheet::number(error),
                ]
            })
        })
    });
    let errors = history.iter().flat_map(|row| &row.1).chain(tests.iter().flatten());
    let reach = errors.fold(1e-9_f64, |most, error| most.max(error.abs()));
    let (left, right) = rect.split_left_right_at_fraction(0.5);
    tests_ui(ui, agent_view, trial, tests, reach, left.with_max_x(left.right() - 14.0));
    history_ui(ui, context, agent_view, trial, history, reach, right);
}

/// The middle of a moment, across a plot.
fn across(plot: Rect, trial: &Trial, time: f64) -> f32 {
    egui::lerp(plot.x_range(), ((time + 0.5) / trial.length.0) as f32)
}

fn time_axis(ui: &Ui, plot: Rect, trial: &Trial) {
    let (palette, font) = (Palette::of(ui), theme::regular(10.5));
    for time in (0..trial.length.0 as usize).step_by(5 * (trial.length.0 as usize).div_ceil(50)) {
        ui.painter().text(
            pos2(across(plot, trial, time as f64), plot.bottom() + 2.0),
            Align2::CENTER_TOP,
            time,
            font.clone(),
            palette.muted,
        );
    }
    ui.painter().text(
        plot.center_bottom() + vec2(0.0, 15.0),
        Align2::CENTER_TOP,
        "time in the trial",
        font,
        palette.muted,
    );
}

/// A number is wider than its bar, so only a large bar that stands out from its neighbours gets one.
fn is_labelled(errors: &[f64], time: usize, reach: f64) -> bool {
    let beyond = |other: &f64| other * errors[time].signum() > errors[time].abs();
    let is_as_long_as_the_last = time > 0 && errors[time - 1] == errors[time];
    let neighbours = &errors[time.saturating_sub(1)..errors.len().min(time + 2)];
    errors[time].abs() > 0.15 * reach && !neighbours.iter().any(beyond) && !is_as_long_as_the_last
}

fn tests_ui(
    ui: &mut Ui,
    agent_view: &AgentView,
    trial: &Trial,
    tests: &[Vec<f64>; 3],
    reach: f64,
    rect: Rect,
) {
    let (palette, painter) = (Palette::of(ui), ui.painter());
    let heading = format!(
        "TD error δ if tested after {} trials",
        count(agent_view.watched.progress.finished_episodes())
    );
    painter.text(
        rect.left_top() + vec2(0.0, ROW / 2.0),
        Align2::LEFT_CENTER,
        heading,
        theme::bold(12.5),
        palette.ink,
    );
    let rows = Rect::from_min_max(rect.min + vec2(0.0, ROW + 4.0), rect.max - vec2(0.0, AXIS));
    for (index, (errors, (name, has_cue, has_reward))) in tests.iter().zip(TESTS).enumerate() {
        let plot = Rect::from_min_size(
            rows.min + vec2(0.0, rows.height() / 3.0 * index as f32),
            vec2(rows.width(), rows.height() / 3.0 - 5.0),
        );
        painter.rect_filled(plot, 5.0, palette.page);
        // There is room for the title, and for a number beyond the longest bar each way.
        let (zero, unit) = (plot.center().y + 8.0, (plot.height() / 2.0 - 22.0).max(4.0) / reach as f32);
        painter.hline(plot.x_range(), zero, Stroke::new(1.0, palette.wall));
        let events = [
            (trial.cue_time.0, "cue", has_cue),
            (trial.reward_time.0, if has_reward { "reward" } else { "no reward" }, true),
        ];
        for (time, event, _) in
            events.into_iter().filter(|&(time, _, happens)| happens && time < trial.length.0)
        {
            let x = across(plot, trial, time);
            painter.extend(Shape::dashed_line(
                &[pos2(x, plot.top() + 18.0), pos2(x, plot.bottom())],
                Stroke::new(1.0, palette.wall),
                3.0,
                3.0,
            ));
            painter.text(
                pos2(x - if has_reward { 5.0 } else { 20.0 }, plot.bottom() - 2.0),
                Align2::RIGHT_BOTTOM,
                event,
                theme::regular(10.5),
                palette.muted,
            );
        }
        for (time, &error) in errors.iter().enumerate().filter(|(_, error)| error.abs() > reach * 1e-3) {
            let (x, tip, half) = (
                across(plot, trial, time as f64),
                zero - unit * error as f32,
                plot.width() / trial.length.0 as f32 * 0.36,
            );
            painter.rect_filled(
                Rect::from_two_pos(pos2(x - half, zero), pos2(x + half, tip)),
                1.5,
                palette.agent(agent_view.index),
            );
            if is_labelled(errors, time, reach) {
                let align = if error > 0.0 { Align2::CENTER_BOTTOM } else { Align2::CENTER_TOP };
                painter.text(pos2(x, tip), align, fixed(error, 2), theme::regular(SMALL), palette.ink);
            }
        }
        painter.text(
            plot.right_top() + vec2(-7.0, 3.0),
            Align2::RIGHT_TOP,
            name,
            theme::regular(12.0),
            palette.ink,
        );
    }
    time_axis(ui, rows.with_max_y(rows.bottom() - 5.0), trial);
}

fn history_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    agent_view: &AgentView,
    trial: &Trial,
    history: &[(u64, Vec<f64>)],
    reach: f64,
    rect: Rect,
) {
    let (palette, scale) = (Palette::of(ui), Scale::covering(vec![-reach, reach], Colours::Errors));
    let legend = |ui: &mut Ui, _: &mut ()| {
        scale.legend_ui(ui, 80.0, "The TD error at each moment of each trial. The colours follow its square root, so that small errors show")
    };
    widgets::bar(
        &mut widgets::region(ui, rect, "history"),
        &mut (),
        |ui, _| _ = widgets::one_line(ui, widgets::title("δ in every trial").size(12.5)),
        legend,
    );
    let plot = Rect::from_min_max(rect.min + vec2(58.0, ROW + 4.0), rect.max - vec2(0.0, AXIS + 5.0));
    let (cell, mut mesh) = (plot.size() / vec2(trial.length.0 as f32, history.len() as f32), Mesh::default());
    for (row, (_, errors)) in history.iter().enumerate() {
        for (time, &error) in errors.iter().enumerate() {
            // A square root lifts the faint bump that travels back to the cue.
            let colour = scale.colour(error.signum() * (error.abs() * reach).sqrt());
            mesh.add_colored_rect(
                Rect::from_min_size(plot.min + cell * vec2(time as f32, row as f32), cell),
                colour,
            );
        }
    }
    let (painter, all) = (ui.painter(), history.last().map_or(1, |row| row.0 + 1));
    painter.add(mesh);
    for (share, number) in [(0.0, 1), (0.5, all / 2), (1.0, all)] {
        let at = pos2(plot.left() - 4.0, egui::lerp(plot.y_range().shrink(5.0), share));
        painter.text(
            at,
            Align2::RIGHT_CENTER,
            format!("trial {}", count(number)),
            theme::regular(10.5),
            palette.muted,
        );
    }
    time_axis(ui, plot, trial);
    let progress = agent_view.watched.progress;
    let y = egui::lerp(plot.y_range(), ((progress.episode as f32 + 0.5) / all as f32).min(1.0));
    painter.hline(plot.x_range(), y, Stroke::new(1.2, theme::ON_LIGHT));
    painter.circle(
        pos2(across(plot, trial, progress.step as f64), y),
        4.0,
        palette.agent(agent_view.index),
        Stroke::new(1.0, Color32::WHITE),
    );

    let response = ui.interact(plot, ui.scope_id().with("trials"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "TD error in every trial"));
    let Some(at) = response.hover_pos().map(|pointer| (pointer - plot.min) / cell) else { return };
    let Some((before, error)) =
        history.get(at.y as usize).and_then(|row| Some((row.0, *row.1.get(at.x as usize)?)))
    else {
        return;
    };
    if response.is_pointer_button_down_on()
        && context.preset.clock() == Clock::Episodes
        && progress.episode != before
    {
        context.commands.push(Command::Seek(Clock::Episodes.after(before + 1)));
    }
    response.on_hover_text_at_pointer(format!(
        "Trial {}, time {}: δ = {}",
        count(before + 1),
        at.x as usize,
        fixed(error, 4)
    ));
}

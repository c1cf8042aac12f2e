//! The bar along the bottom: playback and the timeline.

use egui::{Align, Align2, Button, Layout, Rect, RichText, Sense, Slider, Ui, vec2};

use super::command::{Action, Command};
use super::context::PanelContext;
use super::playback::Speed;
use super::theme::{self, Palette};
use super::widgets;
use crate::experiment::Change;
use crate::format::{count, percent, significant};
use crate::run::{Clock, Moment};
use crate::worker::Condition;
use crate::worker::player::CursorMove;

pub fn transport_ui(ui: &mut Ui, context: &mut PanelContext) {
    let palette = Palette::of(ui);
    let is_roomy = ui.available_width() > 1350.0;
    let (unit, is_game) = (context.preset.units().0, context.preset.world.is_game());
    let unit = unit[..1].to_uppercase() + &unit[1..];
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        context.button(ui, if is_roomy { "Restart" } else { "⏮" }, Action::Restart);
        context.button(ui, "◀◀", Action::PreviousEpisode);
        context.button(ui, if is_roomy { "◀ Back" } else { "◀" }, Action::StepBack);
        let label = if context.session.is_moving() { "Pause" } else { "Play" };
        let text = format!("{} {label}", if context.session.is_moving() { "❚❚" } else { "▶" });
        let play =
            Button::new(RichText::new(text).font(theme::bold(13.5)).color(palette.card)).fill(palette.ink);
        if ui
            .add_sized([88.0, 30.0], play)
            .accessible_name(label)
            .on_hover_text(Action::Play.tooltip(ui))
            .clicked()
        {
            context.act(Action::Play);
        }
        context.button(ui, "Step ▶", Action::Step);
        context.button(ui, &format!("{unit} ▶▶"), Action::NextEpisode);
        context.button(ui, "End", Action::RunToEnd);
        if !is_game {
            let until = ui.button("Until…").on_hover_text("Run until something happens");
            widgets::popup(&until, |ui| until_ui(ui, context));
        }
        if !is_game
            && context.preset.agents.iter().any(|agent| agent.learner.acts())
            && widgets::chip(ui, context.ui_state.is_driving, "Drive", &Action::Drive.tooltip(ui)).clicked()
        {
            context.act(Action::Drive);
        }
        ui.add_space(8.0);
        speed_ui(ui, context);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            // Sized for the longest text, so that the timeline keeps still.
            let steps = context.session.snapshot.as_ref().map_or(0, |snapshot| snapshot.step);
            let longest =
                position(context, context.preset.end(), 10_u64.pow(steps.max(100).ilog10() + 1) - 1);
            let width =
                ui.painter().layout_no_wrap(longest, theme::regular(theme::TEXT), palette.ink).size().x + 8.0;
            ui.allocate_ui_with_layout(vec2(width, theme::ROW), Layout::right_to_left(Align::Center), |ui| {
                ui.set_width(width);
                let replaying =
                    context.session.replayed_share().map(|share| format!("replaying: {}", percent(share)));
                widgets::one_line(ui, replaying.unwrap_or_else(|| present_position(context)));
            });
            timeline_ui(ui, context);
        });
    });
}

/// Where the cursor is, in words.
pub fn present_position(context: &PanelContext) -> String {
    let snapshot =
        context.session.snapshot.as_ref().filter(|snapshot| snapshot.cursor == context.session.cursor);
    position(
        context,
        context.session.cursor,
        snapshot.map_or(context.session.cursor.step, |snapshot| snapshot.step),
    )
}

fn position(context: &PanelContext, cursor: Moment, step: u64) -> String {
    let (clock, length) = (context.preset.clock(), count(context.preset.length()));
    let (unit, within) = context.preset.units();
    match clock {
        Clock::Steps => format!("{within} {} of {length}", count(cursor.tick)),
        _ if step == Moment::END => format!("{unit} {} of {length}", count(cursor.tick + 1)),
        _ => format!("{unit} {} of {length}, {within} {}", count(cursor.tick + 1), count(step)),
    }
}

fn speed_ui(ui: &mut Ui, context: &mut PanelContext) {
    let (speeds, speed) = (Speed::all(), context.session.playback.speed);
    let mut position = speed.position();
    ui.label(widgets::muted("Speed"));
    let slider = Slider::new(&mut position, 0..=speeds.len() - 1);
    let help = "Automatic starts slowly, finishes in about twenty seconds, and walks the last episode";
    if widgets::rail(ui, "Speed", 72.0, Palette::of(ui).ink, slider).on_hover_text(help).changed() {
        context.commands.push(Command::SetSpeed(speeds[position]));
    }
    ui.allocate_ui_with_layout(vec2(78.0, theme::ROW), Layout::left_to_right(Align::Center), |ui| {
        ui.set_width(78.0);
        ui.label(RichText::new(speed.label()).size(12.0));
    });
}

fn timeline_ui(ui: &mut Ui, context: &mut PanelContext) {
    let (palette, clock, length) = (Palette::of(ui), context.preset.clock(), context.preset.length());
    let mut ticks = context.session.cursor.ticks_begun();
    let slider = Slider::new(&mut ticks, 0..=length).smart_aim(false);
    let response = widgets::rail(ui, "Timeline", (ui.available_width() - 4.0).max(40.0), palette.ink, slider);
    if response.changed() {
        context.commands.push(Command::Seek(clock.after(ticks)));
    }
    let span = response.rect.x_range().shrink(response.rect.height() / 2.5);
    let changes = context
        .preset
        .changes
        .iter()
        .map(|change| (change.moment(clock), "▼", describe_change(change, clock)));
    let moves = context
        .preset
        .moves
        .iter()
        .map(|moves| (moves.moment(clock, 0), "▽", "Moves of your own".to_owned()));
    for (index, (moment, symbol, text)) in changes.chain(moves).enumerate() {
        let x = egui::lerp(span, (moment.ticks_begun() as f32 / length as f32).min(1.0));
        let rect = Rect::from_center_size(egui::pos2(x, response.rect.top() - 6.0), vec2(12.0, 12.0));
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, symbol, theme::regular(12.0), palette.next);
        let marker = ui.interact(rect, response.id.with(index), Sense::click());
        marker.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Go to: {text}")));
        if marker.on_hover_text(text).clicked() {
            context.commands.push(Command::Seek(moment));
        }
    }
}

fn until_ui(ui: &mut Ui, context: &mut PanelContext) {
    let id = egui::Id::unique("until bounds");
    let mut bounds: [f64; 2] = ui.data(|data| data.get_temp(id)).unwrap_or([1.0, 10.0]);
    let world = context.session.world();
    let chosen =
        context.ui_state.chosen.zip(world).filter(|((_, state), world)| *state < world.state_count());
    let visit = chosen.map_or_else(
        || "a visit to a cell (click one first)".to_owned(),
        |((_, state), world)| format!("a visit to {}", world.state_name(state)),
    );
    ui.label(widgets::muted("Run until any agent meets"));
    for (text, condition, bound) in [
        ("a fall", world.is_some_and(|world| world.has_falls()).then_some(Condition::Fall), None),
        ("a reward larger than", Some(Condition::Reward(bounds[0])), Some(0)),
        (&visit, chosen.map(|((_, state), _)| Condition::Visit(state)), None),
        ("a change of its greedy route", Some(Condition::RouteChange), None),
        ("a TD error larger than", Some(Condition::TdError(bounds[1])), Some(1)),
    ] {
        ui.horizontal(|ui| {
            let button = ui
                .add_enabled(condition.is_some(), Button::new(text))
                .on_hover_text("Sizes are compared, whatever the sign");
            if let Some(condition) = condition.filter(|_| button.clicked()) {
                context.commands.push(Command::CursorMove(CursorMove::Until(condition)));
                ui.close();
            }
            if let Some(bound) = bound.map(|index| &mut bounds[index]) {
                let name = format!("Bound for {text}");
                *bound = widgets::number_box(ui, &name, *bound, [0.0, 1e12], 0.1, |x| significant(x, 4))
                    .unwrap_or(*bound);
            }
        });
    }
    ui.data_mut(|data| data.insert_temp(id, bounds));
}

pub fn describe_change(change: &Change, clock: Clock) -> String {
    let settings = change.set.iter().map(|(name, value)| format!("{name} = {value}"));
    let map = (change.map.is_some() || !change.cells.is_empty()).then(|| "the map changes".to_owned());
    let when = match change.step {
        0 => format!("{} {}", clock.unit(), count(change.after)),
        step => format!("step {} of {} {}", count(step), clock.unit(), count(change.after + 1)),
    };
    format!("After {when}: {}", settings.chain(map).collect::<Vec<_>>().join(", "))
}

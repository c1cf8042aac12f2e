//! The panels of a backgammon lesson.

mod course;
pub mod openings;
mod play;
pub mod strength;
pub mod units;

use egui::{RichText, Sense, Ui};

use crate::experiment::Panel;
use crate::format::count;
use crate::gui::command::{Action, Command};
use crate::gui::context::PanelContext;
use crate::gui::gammon::NetworkChoice;
use crate::gui::scene::BoardGeometry;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::run::SelfPlay;
use crate::worker::snapshot::AgentSnapshot;
use crate::world::backgammon::{Game, Position, pips};

/// The watched run of the chosen agent, and the turns that had been played at the moment to show.
fn watched<'a>(context: &PanelContext<'a>) -> Option<(&'a AgentSnapshot, &'a SelfPlay, usize)> {
    let watched = context.session.snapshot.as_ref()?.agents.get(context.ui_state.gammon.agent)?;
    let (run, progress) = (watched.self_play()?, watched.progress);
    let turn = match context.ui_state.gammon.looking_at {
        Some((game, turn)) if game == progress.episode && !context.session.is_moving() => {
            turn.min(run.game.turns())
        }
        // When whole games fly by, their middles say more than their empty last boards.
        _ if progress.ended && context.session.is_moving() && progress.episode > 0 => {
            run.game.turns().div_ceil(3)
        }
        _ => run.game.turns(),
    };
    Some((watched, run, turn))
}

fn colour_name(is_white: bool) -> &'static str {
    if is_white { "White" } else { "Black" }
}

/// What was played to reach the position after this many turns.
fn last_move(game: &Game, turns: usize) -> Option<String> {
    let (turn, after) = (turns.checked_sub(1)?, &game.positions[turns]);
    Some(format!("{}: {}", game.rolls[turn], game.positions[turn].describe(game.rolls[turn], after)))
}

fn draw_last_move(table: &BoardGeometry, game: &Game, turns: usize) {
    let Some(turn) = turns.checked_sub(1) else { return };
    let (before, dice, is_white) = (&game.positions[turn], game.rolls[turn], game.is_whites(turn));
    table.draw_steps(is_white, before.on_roll, &before.steps_to(dice, &game.positions[turns]));
}

pub fn board_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some((watched, run, turn)) = watched(context) else { return };
    let modes = |ui: &mut Ui, context: &mut PanelContext| {
        context.enlarge_button(ui, Panel::World);
        for (is_playing, text, help) in [
            (true, "Play against it", "Take White against a network (D)"),
            (false, "Watch", "See the network play itself"),
        ] {
            if widgets::chip(ui, context.ui_state.is_driving == is_playing, text, help).clicked()
                && context.ui_state.is_driving != is_playing
            {
                context.act(Action::Drive);
            }
        }
    };
    widgets::bar(ui, context, agents_ui, modes);
    let room = ui.available_rect_before_wrap();
    let (room, footer) = room.split_top_bottom_at_y(room.bottom() - theme::ROW);
    let table = BoardGeometry::fitted(ui.painter(), room.with_max_y(room.bottom() - 5.0));
    let board = ui.interact(table.rect, ui.scope_id().with("board"), Sense::hover());
    board.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Backgammon board"));
    let shown = if context.ui_state.is_driving {
        play::table_ui(ui, context, &table)
    } else {
        let (game, mover) = (&run.game, turn.saturating_sub(1));
        table.draw_board(game.is_whites(mover));
        table.draw_position(&game.positions[turn], game.is_whites(turn));
        draw_last_move(&table, game, turn);
        let dice = game.rolls[mover];
        table.draw_dice(game.is_whites(mover), dice, &[dice.0, dice.1, dice.0, dice.1]);
        Some((game.positions[turn], game.is_whites(turn)))
    };
    let Some((position, is_white_on_roll)) = shown else { return };
    let number = (!context.ui_state.is_driving)
        .then(|| format!("Game {}, turn {turn}.  ", count(watched.progress.episode + 1)));
    footer_ui(
        &mut widgets::region(ui, footer, "footer"),
        context,
        &number.unwrap_or_default(),
        &position,
        is_white_on_roll,
    );
}

fn agents_ui(ui: &mut Ui, context: &mut PanelContext) {
    let (agents, chosen) =
        (&context.preset.agents, context.ui_state.gammon.agent.min(context.preset.agents.len() - 1));
    widgets::dot(ui, Palette::of(ui).agent(chosen));
    if agents.len() == 1 {
        widgets::one_line(ui, RichText::new(&agents[0].label).font(theme::bold(14.0)));
    } else {
        let options: Vec<_> = agents.iter().map(|agent| (agent.label.clone(), "")).collect();
        context.ui_state.gammon.agent =
            widgets::picker(ui, "The agent to watch", 170.0, &agents[chosen].label, &options)
                .unwrap_or(chosen);
    }
}

fn footer_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    lead: &str,
    position: &Position,
    is_white_on_roll: bool,
) {
    let seen_by_white = if is_white_on_roll { *position } else { position.swapped() };
    let text =
        format!("{lead}Pips: White {}, Black {}", pips(&seen_by_white.on_roll), pips(&seen_by_white.waiting));
    widgets::bar(
        ui,
        context,
        |ui, _| _ = widgets::one_line(ui, widgets::muted(text)),
        |ui, context| {
            if widgets::chip(ui, false, "Paste ID…", "Play on from a GNU Backgammon Position ID").clicked()
            {
                context.commands.push(Command::PastePosition);
            }
            if widgets::chip(ui, false, "Copy ID", &format!("Copy this Position ID: {}", position.id()))
                .clicked()
            {
                ui.copy_text(position.id());
            }
        },
    );
}

/// Beside the board: how the watched game has gone, or the user's own game.
pub fn commentary_ui(ui: &mut Ui, context: &mut PanelContext) {
    if context.ui_state.is_driving { play::controls_ui(ui, context) } else { course::course_ui(ui, context) }
}

/// Chooses the network to play against, to draw and to save.
pub fn network_picker_ui(ui: &mut Ui, context: &mut PanelContext, width: f32) {
    let (session, ui_state) = (&context.session.gammon, &mut context.ui_state.gammon);
    let name = |which| Some((which, session.network(ui_state, which)?.0));
    let (networks, options): (Vec<_>, Vec<_>) =
        [NetworkChoice::InTraining, NetworkChoice::Shipped, NetworkChoice::Loaded]
            .into_iter()
            .filter_map(name)
            .map(|(which, name)| (which, (name, "")))
            .unzip();
    let current = name(ui_state.network).unwrap_or_default().1;
    if let Some(picked) = widgets::picker(ui, "The network", width, &current, &options) {
        ui_state.network = networks[picked];
    }
}

//! The panels of a backgammon lesson.

mod course;
pub mod openings;
mod play;
pub mod strength;
pub mod units;

use egui::{RichText, Sense, Ui};

use crate::experiment::Panel;
use crate::gui::command::{Action, Command};
use crate::gui::desk::Desk;
use crate::gui::gammon::Network;
use crate::gui::scene::Table;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::run::{SelfPlay, Sight};
use crate::words::count;
use crate::world::backgammon::{Game, Position, pips};

/// The watched run of the chosen agent, and the turns that had been played at the moment to show.
fn watched<'a>(desk: &Desk<'a>) -> Option<(&'a Sight, &'a SelfPlay, usize)> {
    let sight = desk.session.snapshot.as_ref()?.sights.get(desk.focus.gammon.agent)?;
    let (run, progress) = (sight.run.self_play()?, sight.run.progress());
    let turn = match desk.focus.gammon.looking_at {
        Some((game, turn)) if game == progress.episode && !desk.session.is_moving() => {
            turn.min(run.game.turns())
        }
        // When whole games fly by, their middles say more than their empty last boards.
        _ if progress.ended && desk.session.is_moving() && progress.episode > 0 => {
            run.game.turns().div_ceil(3)
        }
        _ => run.game.turns(),
    };
    Some((sight, run, turn))
}

fn colour_name(is_white: bool) -> &'static str {
    if is_white { "White" } else { "Black" }
}

/// What was played to reach the position after this many turns.
fn last_move(game: &Game, turns: usize) -> Option<String> {
    let (turn, after) = (turns.checked_sub(1)?, &game.positions[turns]);
    Some(format!("{}: {}", game.rolls[turn], game.positions[turn].describe(game.rolls[turn], after)))
}

fn draw_last_move(table: &Table, game: &Game, turns: usize) {
    let Some(turn) = turns.checked_sub(1) else { return };
    let (before, dice, is_white) = (&game.positions[turn], game.rolls[turn], game.is_whites(turn));
    table.draw_steps(is_white, before.on_roll, &before.steps_to(dice, &game.positions[turns]));
}

pub fn board_ui(ui: &mut Ui, desk: &mut Desk) {
    let Some((sight, run, turn)) = watched(desk) else { return };
    let modes = |ui: &mut Ui, desk: &mut Desk| {
        desk.enlarge_button(ui, Panel::World);
        for (is_playing, text, help) in [
            (true, "Play against it", "Take White against a network (D)"),
            (false, "Watch", "See the network play itself"),
        ] {
            if widgets::chip(ui, desk.focus.is_driving == is_playing, text, help).clicked()
                && desk.focus.is_driving != is_playing
            {
                desk.act(Action::Drive);
            }
        }
    };
    widgets::bar(ui, desk, agents_ui, modes);
    let room = ui.available_rect_before_wrap();
    let (room, footer) = room.split_top_bottom_at_y(room.bottom() - theme::ROW);
    let table = Table::fitted(ui.painter(), room.with_max_y(room.bottom() - 5.0));
    let board = ui.interact(table.rect, ui.scope_id().with("board"), Sense::hover());
    board.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Backgammon board"));
    let shown = if desk.focus.is_driving {
        play::table_ui(ui, desk, &table)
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
    let number = (!desk.focus.is_driving)
        .then(|| format!("Game {}, turn {turn}.  ", count(sight.run.progress().episode + 1)));
    footer_ui(
        &mut widgets::region(ui, footer, "footer"),
        desk,
        &number.unwrap_or_default(),
        &position,
        is_white_on_roll,
    );
}

fn agents_ui(ui: &mut Ui, desk: &mut Desk) {
    let (agents, chosen) = (&desk.preset.agents, desk.focus.gammon.agent.min(desk.preset.agents.len() - 1));
    widgets::dot(ui, Palette::of(ui).agent(chosen));
    if agents.len() == 1 {
        widgets::one_line(ui, RichText::new(&agents[0].label).font(theme::bold(14.0)));
    } else {
        let options: Vec<_> = agents.iter().map(|agent| (agent.label.clone(), "")).collect();
        desk.focus.gammon.agent =
            widgets::picker(ui, "The agent to watch", 170.0, &agents[chosen].label, &options)
                .unwrap_or(chosen);
    }
}

fn footer_ui(ui: &mut Ui, desk: &mut Desk, lead: &str, position: &Position, is_white_on_roll: bool) {
    let seen_by_white = if is_white_on_roll { *position } else { position.swapped() };
    let text =
        format!("{lead}Pips: White {}, Black {}", pips(&seen_by_white.on_roll), pips(&seen_by_white.waiting));
    widgets::bar(
        ui,
        desk,
        |ui, _| _ = widgets::one_line(ui, widgets::muted(text)),
        |ui, desk| {
            if widgets::chip(ui, false, "Paste ID…", "Play on from a GNU Backgammon Position ID").clicked()
            {
                desk.commands.push(Command::PastePosition);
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
pub fn commentary_ui(ui: &mut Ui, desk: &mut Desk) {
    if desk.focus.is_driving { play::controls_ui(ui, desk) } else { course::course_ui(ui, desk) }
}

/// Chooses the network to play against, to draw and to save.
pub fn network_picker_ui(ui: &mut Ui, desk: &mut Desk, width: f32) {
    let (session, focus) = (&desk.session.gammon, &mut desk.focus.gammon);
    let name = |which| Some((which, session.network(focus, which)?.0));
    let (networks, options): (Vec<_>, Vec<_>) = [Network::InTraining, Network::Shipped, Network::Loaded]
        .into_iter()
        .filter_map(name)
        .map(|(which, name)| (which, (name, "")))
        .unzip();
    let current = name(focus.network).unwrap_or_default().1;
    if let Some(picked) = widgets::picker(ui, "The network", width, &current, &options) {
        focus.network = networks[picked];
    }
}

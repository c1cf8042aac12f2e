//! The user's own game: moving chequers on the board, and the controls beside it.

use egui::{Button, RichText, Sense, Ui};

use super::{draw_last_move, last_move, network_picker_ui};
use crate::agent::deep::td_gammon::MAX_PLIES;
use crate::format::{counted, fixed};
use crate::gui::context::PanelContext;
use crate::gui::gammon::{GammonUiState, fresh_seed};
use crate::gui::scene::BoardGeometry;
use crate::gui::widgets;
use crate::worker::move_search::MoveSuggestion;
use crate::world::backgammon::{BAR, Game, HumanGame, OFF, Position};

/// Draws the game and lets White move. It gives the position that is shown, and whether White is on roll.
pub(super) fn table_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    table: &BoardGeometry,
) -> Option<(Position, bool)> {
    let GammonUiState { human_game, picked, .. } = &mut context.ui_state.gammon;
    let human_game = human_game.as_mut()?;
    let (game, turn) = (human_game.game(), human_game.turn());
    let is_white = game.is_whites(game.turns());
    let can_leave = |place| human_game.journeys().iter().any(|journey| journey.from == place);
    *picked = picked.filter(|&place| can_leave(place)).or(can_leave(BAR).then_some(BAR));
    let held = *picked;
    let can_reach =
        |place| human_game.journeys().iter().any(|journey| (Some(journey.from), journey.to) == (held, place));

    let (mut moved, mut dragged) = (None, None);
    for place in (OFF..=BAR).filter(|&place| can_leave(place) || can_reach(place)) {
        let response =
            ui.interact(table.strip(true, place), ui.scope_id().with(place), Sense::click_and_drag());
        let name = match place {
            OFF => "Bear off".to_owned(),
            BAR => "Bar".to_owned(),
            _ => format!("Point {place}"),
        };
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        let pointer = response.interact_pointer_pos().filter(|_| can_leave(place));
        if response.clicked() && can_reach(place) {
            moved = held.zip(Some(place));
        } else if response.clicked() {
            *picked = (held != Some(place)).then_some(place);
        } else if response.drag_stopped() {
            moved = pointer
                .and_then(|pointer| (OFF..BAR).find(|&to| table.strip(true, to).contains(pointer)))
                .map(|to| (place, to));
        } else if response.dragged() && pointer.is_some() {
            (*picked, dragged) = (Some(place), pointer.zip(Some(place)));
        }
        if response.has_focus() {
            table.light(place);
        }
    }

    table.draw_board(true);
    (OFF..BAR).filter(|&place| can_reach(place)).for_each(|place| table.light(place));
    let mut position = turn.position;
    dragged.iter().for_each(|&(_, place)| position.on_roll[place] -= 1);
    table.draw_position(&position, is_white);
    if turn.steps.is_empty() && held.is_none_or(|place| place == BAR) {
        draw_last_move(table, game, game.turns());
    }
    if let Some(previous) = game.turns().checked_sub(1) {
        table.draw_dice(!is_white, game.rolls[previous], &[]);
    }
    if human_game.is_whites_turn().is_some() {
        table.draw_dice(is_white, game.dice(), &turn.dice_left);
    }
    match dragged {
        Some((pointer, _)) => table.draw_chequer(pointer, true),
        None => (1..=BAR)
            .filter(|&place| can_leave(place))
            .for_each(|place| table.ring(place, position.on_roll[place], held == Some(place))),
    }
    let shown = (turn.position, is_white);
    if let Some((from, to)) = moved {
        human_game.move_chequer(from, to);
        *picked = None;
    }
    if moved.is_some() || *picked != held {
        ui.request_repaint();
    }
    Some(shown)
}

pub(super) fn controls_ui(ui: &mut Ui, context: &mut PanelContext) {
    widgets::bar(
        ui,
        context,
        |ui, _| _ = ui.label(widgets::title("You are White")),
        |ui, context| {
            for plies in (1..=MAX_PLIES).rev() {
                let ui_state = &mut context.ui_state.gammon;
                let help = "How many turns the network looks ahead, for its moves and for hints";
                if widgets::chip(ui, ui_state.extra_plies + 1 == plies, &format!("{plies}-ply"), help)
                    .clicked()
                {
                    ui_state.extra_plies = plies - 1;
                }
            }
        },
    );
    network_picker_ui(ui, context, ui.available_width());
    let ui_state = &mut context.ui_state.gammon;
    let Some(human_game) = &mut ui_state.human_game else { return };
    ui.label(status(human_game));
    let mut starts_again = false;
    ui.horizontal(|ui| {
        if human_game.is_whites_turn() == Some(true)
            && human_game.journeys().is_empty()
            && widgets::chip(ui, true, "Pass", "No move is legal").clicked()
        {
            human_game.play(human_game.game().position().swapped());
        }
        if ui
            .add_enabled(human_game.can_undo(), Button::new("Take back"))
            .on_hover_text("Undo your last move. The dice stay the same")
            .clicked()
        {
            human_game.undo();
        }
        widgets::toggle(
            ui,
            &mut ui_state.shows_hint,
            "Hint",
            "Rank your moves by this network's equity: the points that it expects",
        );
        starts_again = ui.button("New game").on_hover_text("Give this game up, and start another").clicked();
    });
    let advice = context
        .session
        .gammon
        .advice(human_game)
        .filter(|_| ui_state.shows_hint && !human_game.journeys().is_empty());
    if advice.is_none() {
        record_ui(ui, human_game.game());
    }
    if let Some(result) = advice.and_then(|advice| hints_ui(ui, advice)) {
        human_game.play(result);
    }
    if starts_again {
        ui_state.begin(Game::new(fresh_seed(), 0));
    }
}

fn status(human_game: &HumanGame) -> String {
    let game = human_game.game();
    let reply = last_move(game, game.turns()).filter(|_| game.is_whites(game.turns()));
    let reply =
        reply.map_or_else(String::new, |played| format!("It played {played}, counting from its own side.\n"));
    match (game.whites_points(), human_game.is_whites_turn()) {
        (Some(points), _) => format!(
            "{reply}You {} {}.",
            if points > 0.0 { "win" } else { "lose" },
            counted(points.abs() as u64, "point")
        ),
        (_, Some(false)) => "It is thinking…\n".to_owned(),
        _ if human_game.journeys().is_empty() => {
            format!("{reply}You rolled {}, and cannot move.", game.dice())
        }
        _ => format!("{reply}You rolled {}. Click or drag a ringed chequer.", game.dice()),
    }
}

fn record_ui(ui: &mut Ui, game: &Game) {
    ui.separator();
    let height = ui.text_style_height(&egui::TextStyle::Body);
    egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).stick_to_bottom(true).show_rows(
        ui,
        height,
        game.turns(),
        |ui, turns| {
            for turn in turns {
                let who = if game.is_whites(turn) { "You" } else { "Network" };
                let played = last_move(game, turn + 1).unwrap_or_default();
                widgets::one_line(ui, RichText::new(format!("{}. {who}, {played}", turn + 1)).weak());
            }
        },
    );
}

/// It gives the result of the move that was clicked.
fn hints_ui(ui: &mut Ui, advice: &MoveSuggestion) -> Option<Position> {
    let (best, mut chosen) = (advice.moves[0].0.chances.equity(), None);
    egui::ScrollArea::both().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        egui::Grid::new("hints").spacing([14.0, 2.0]).show(ui, |ui| {
            widgets::table_row(
                ui,
                true,
                [
                    &format!("best of {}", counted(advice.legal_moves as u64, "move")),
                    "equity",
                    "behind",
                    "wins",
                    "plies",
                ],
            );
            for (candidate, name) in &advice.moves {
                if ui.button(RichText::new(name).size(12.0)).on_hover_text("Play this move").clicked() {
                    chosen = Some(candidate.result);
                }
                let (equity, wins) = (candidate.chances.equity(), 100.0 * candidate.chances.win());
                widgets::table_row(
                    ui,
                    false,
                    [
                        fixed(equity.into(), 3),
                        fixed((best - equity).into(), 3),
                        format!("{wins:.1}%"),
                        candidate.plies.to_string(),
                    ],
                );
            }
        });
    });
    chosen
}

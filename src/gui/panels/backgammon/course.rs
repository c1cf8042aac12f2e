//! The watched game as the network saw it: White's chance of winning, its errors, and what was learned.

use egui::{RichText, Ui};
use egui_plot::VLine;

use super::{colour_name, last_move, watched};
use crate::agent::deep::td_gammon::{Chances, GameUpdate, Scratch};
use crate::experiment::Panel;
use crate::format::fixed;
use crate::gui::context::PanelContext;
use crate::gui::panels::plot::{self, Frame, Trace, XAxis};
use crate::gui::sheet;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::world::backgammon::Game;

const WORKING_HEIGHT: f32 = 92.0;

pub(super) fn course_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some((watched, run, turn)) = watched(context) else { return };
    let (palette, game) = (Palette::of(ui), &run.game);
    let title =
        |ui: &mut Ui, _: &mut PanelContext| _ = widgets::one_line(ui, widgets::title("Through the game"));
    widgets::bar(ui, context, title, |ui, context| context.enlarge_button(ui, Panel::Update));

    // Once the game is over the weights have moved on, and the updates tell what the estimates were.
    let learned = watched.explanation.as_ref().map_or(&[][..], |explanation| explanation.game_updates());
    let for_white =
        |update: &GameUpdate| if game.is_whites(update.turn) { *update } else { update.for_the_opponent() };
    let updates: Vec<GameUpdate> = learned.iter().rev().map(for_white).collect();
    let scratch = &mut Scratch::default();
    let mut estimate = |turn: usize| match updates.get(turn) {
        Some(update) => update.old,
        None if game.is_whites(turn) => run.player().value(&game.positions[turn], scratch),
        None => run.player().value(&game.positions[turn], scratch).for_the_opponent(),
    };
    let percent = |chances: Chances| 100.0 * f64::from(chances.win());
    let wins: Vec<f64> = (0..=game.turns()).map(|turn| percent(estimate(turn))).collect();
    let errors: Vec<f64> = wins.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let targets: Vec<f64> = updates.iter().map(|update| percent(update.target)).collect();

    let room = ui.available_rect_before_wrap();
    let (plots, working) = room.split_top_bottom_at_y(room.bottom() - WORKING_HEIGHT);
    let (upper, lower) = plots.split_top_bottom_at_fraction(0.54);
    let x: Vec<f64> = (0..wins.len()).map(|turn| turn as f64).collect();
    let (colour, largest) = (
        palette.agent(context.ui_state.gammon.agent),
        errors.iter().fold(10.0, |most: f64, error| most.max(error.abs())),
    );
    let chance = vec![
        Trace::new("target G", &x, &targets, palette.next).dashed().labelled(),
        Trace::new("value V", &x, &wins, colour).labelled(),
    ];
    let error = vec![Trace::new("error δ", &x[1..], &errors, palette.warning).bars().labelled()];
    let turn_name = format!("turn{}", widgets::hint(ui, "   (click to look back)"));
    sheet::offer(ui, &["turn", "white_wins_percent", "td_error", "target"], || {
        let row = |turn: usize| {
            [Some(&x[turn]), wins.get(turn), errors.get(turn), targets.get(turn)]
                .map(|number| sheet::number(number.copied().unwrap_or(f64::NAN)))
                .into()
        };
        (0..wins.len()).map(row)
    });
    for (rect, name, x_name, y_name, y_range, traces) in [
        (upper, "White's chance of winning", "", "White wins, %", [-4.0, 104.0], chance),
        (lower, "TD errors", &turn_name, "δ, % points", [-1.1 * largest, 1.1 * largest], error),
    ] {
        let across = XAxis::UpTo((game.turns().max(1).next_multiple_of(20)) as f64);
        let marks = vec![VLine::new("", turn as f64).color(palette.ink)];
        let shown = Frame { name, x_name, y_name, across, y_range, traces, marks }
            .show(&mut widgets::region(ui, rect, name));
        if let Some(x) = plot::pressed_x(&shown) {
            context.ui_state.gammon.looking_at =
                Some((watched.progress.episode, x.round() as usize)).filter(|at| at.1 < game.turns());
        }
    }
    ui.painter().rect_filled(working, 6.0, palette.page);
    working_ui(
        &mut widgets::region(ui, working.shrink2(egui::vec2(9.0, 6.0)), "working"),
        game,
        turn,
        &wins,
        &updates,
    );
}

fn working_ui(ui: &mut Ui, game: &Game, turn: usize, wins: &[f64], updates: &[GameUpdate]) {
    let Some(played) = last_move(game, turn) else {
        return widgets::placeholder(ui, "Press Space to play, or → for one turn.");
    };
    ui.spacing_mut().item_spacing.y = 4.0;
    let mover = colour_name(game.is_whites(turn - 1));
    let ending = game.positions[turn].points_won().map_or("", |points| {
        [", and wins", ", and wins a gammon", ", and wins a backgammon"][usize::from(points) - 1]
    });
    widgets::one_line(ui, widgets::title(format!("{mover} plays {played}{ending}")));
    let [before, after, error] =
        [wins[turn - 1], wins[turn], wins[turn] - wins[turn - 1]].map(|percent| fixed(percent, 2));
    let line = |ui: &mut Ui, text: String| {
        widgets::one_line(
            ui,
            RichText::new(&text).font(theme::fitted(ui.painter(), &text, theme::TEXT, ui.available_width())),
        )
    };
    line(ui, format!("δ = V(s′) − V(s) = {after}% − {before}% = {error}%"));
    match updates.get(turn - 1) {
        Some(update) => update.worked().into_iter().for_each(|text| _ = line(ui, text)),
        None => {
            _ = ui.label(RichText::new("V is White's chance. The weights change at the game's end.").weak())
        }
    }
}

//! `puzzlebox trace` for backgammon: each turn, and at a game's end, every update.

use std::io::{self, Write};

use serde_json::json;

use super::{Output, print_json};
use crate::agent::Explanation;
use crate::agent::deep::td_gammon::GameUpdate;
use crate::run::Progress;
use crate::world::backgammon::Game;

pub(super) fn print_turn(
    out: &mut impl Write,
    game: &Game,
    progress: &Progress,
    explanation: &Explanation,
    output: &Output,
) -> io::Result<()> {
    let (turn, updates) = (game.turns() - 1, explanation.game_updates());
    let (before, dice, after) = (&game.positions[turn], game.rolls[turn], game.position());
    let played = before.describe(dice, after);
    if output.json {
        let equities = |update: &GameUpdate| {
            [update.old, update.target, update.new].map(|chances| f64::from(chances.equity()))
        };
        let last = updates.first().map(equities);
        let entry = |update: &GameUpdate| {
            let [old, target, new] = equities(update);
            json!({"state": game.positions[update.turn].id(), "old": old, "target": target, "new": new})
        };
        let line = json!({
            "step": progress.total_steps - 1, "episode": progress.episode + 1, "state": before.id(),
            "dice": [dice.0, dice.1], "action": played, "reward": after.points_won().unwrap_or(0),
            "next_state": after.id(), "terminated": after.points_won().is_some(), "truncated": progress.was_cut_off,
            "old": last.map(|last| last[0]), "target": last.map(|last| last[1]),
            "td_error": last.map(|last| last[1] - last[0]), "new": last.map(|last| last[2]),
            "updates": updates.iter().map(entry).collect::<Vec<_>>(),
        });
        return print_json(out, &line);
    }
    if turn == 0 {
        writeln!(out, "\nGame {}", progress.episode + 1)?;
    }
    let mover = if game.is_whites(turn) { "White" } else { "Black" };
    writeln!(out, "Turn {}. In {}, {mover} rolls {dice}: {played}", turn + 1, before.id())?;
    for update in updates {
        let working = update.worked().join("\n    ").replace('−', "-");
        writeln!(out, "  Before turn {}, the mover's chance of winning:\n    {working}", update.turn + 1)?;
    }
    Ok(())
}

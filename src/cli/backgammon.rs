//! `puzzlebox backgammon`: legal moves, a network's choices, and training.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use clap::{Args, Subcommand};
use serde_json::json;

use super::{
    Failure, Output, Progress, Threads, cannot_write, note, positive, print_json, set_among, signals,
};
use crate::agent::deep::td_gammon::{GammonSettings, MAX_PLIES, Player, Scratch};
use crate::error::{Invalid, require};
use crate::experiment::ParallelTrainer;
use crate::files;
use crate::format::{counted, shorten};
use crate::param::Value;
use crate::world::backgammon::{Dice, Position};

const MAX_LINE_BYTES: u64 = 4096;

#[derive(Subcommand)]
pub enum Command {
    /// Read `ID DIE1 DIE2` lines, and print each with all its result IDs
    Moves(Output),
    /// Read `ID DIE1 DIE2` lines, and print each with the result ID that the network chooses
    Choose {
        /// 1 values each result directly
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_PLIES)))]
        plies: u8,
        /// [default: the shipped network]
        #[arg(long, value_name = "FILE")]
        weights: Option<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
    /// Train a network by self-play, from random weights. Ctrl+C or SIGTERM keeps what was learned
    Train(Training),
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("length").required(true))]
pub struct Training {
    /// Train for this long
    #[arg(long, value_name = "S", group = "length", value_parser = seconds)]
    seconds: Option<f64>,
    /// Train for this many games. The same seed then gives the same file
    #[arg(long, value_name = "N", group = "length", visible_alias = "episodes", value_parser = positive)]
    games: Option<u64>,
    /// Where to write the weights
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    path: PathBuf,
    /// Decides the first weights and the dice
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Set hidden=80, inputs=Raw or Expert, alpha=0.06 or lambda=0.5
    #[arg(long, value_name = "NAME=VALUE", value_parser = Value::parse_assignment)]
    set: Vec<(String, Value)>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&seconds| seconds > 0.0 && seconds <= 1e7)
        .ok_or("it must be a number above 0, up to 1e7")
}

pub(super) fn execute(out: &mut impl Write, command: &Command) -> Result<(), Failure> {
    match command {
        Command::Moves(output) => answer_each_line(out, output, |position, dice| {
            let mut results = Vec::new();
            position.results(dice, &mut results);
            let mut ids: Vec<String> = results.iter().map(Position::id).collect();
            ids.sort_unstable();
            let details = json!({"results": ids});
            (ids, details)
        }),
        Command::Choose { plies, weights, output } => {
            let own = weights.as_deref().map(files::read_weights).transpose()?;
            let (player, scratch) =
                (own.as_ref().unwrap_or_else(|| Player::shipped()), &mut Scratch::default());
            answer_each_line(out, output, |position, dice| {
                let best = player.rank(position, dice, *plies, scratch)[0];
                let (id, name) =
                    (best.result.id(), output.json.then(|| position.describe(dice, &best.result)));
                (vec![id.clone()], json!({"result": id, "move": name, "equity": best.chances.equity()}))
            })
        }
        Command::Train(training) => train(out, training),
    }
}

/// Each answer is sent at once, so that another program can hold a conversation.
fn answer_each_line(
    out: &mut impl Write,
    output: &Output,
    mut answer: impl FnMut(&Position, Dice) -> (Vec<String>, serde_json::Value),
) -> Result<(), Failure> {
    let mut bytes = Vec::new();
    for number in 1_u64.. {
        bytes.clear();
        if io::stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let line = encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0;
        let question =
            parse_question(&line).map_err(|error| error.at(format!("standard input, line {number}")))?;
        let Some((position, dice)) = question else { continue };
        let (ids, details) = answer(&position, dice);
        if output.json {
            let mut line = json!({"id": position.id(), "dice": [dice.0, dice.1]});
            details.as_object().into_iter().flatten().for_each(|(name, value)| line[name] = value.clone());
            print_json(out, &line)?;
        } else {
            writeln!(
                out,
                "{}",
                [vec![position.id(), dice.0.to_string(), dice.1.to_string()], ids].concat().join(" ")
            )?;
        }
        out.flush()?;
    }
    Ok(())
}

fn parse_question(line: &str) -> Result<Option<(Position, Dice)>, Invalid> {
    require!(line.len() < MAX_LINE_BYTES as usize, "it is longer than the limit of {MAX_LINE_BYTES} bytes");
    let die = |text: &str| {
        let die = text.parse().ok().filter(|die| (1..=6).contains(die));
        die.ok_or_else(|| Invalid(format!("a die must be from 1 to 6, not `{}`", shorten(text, 20))))
    };
    let words =
        line.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [id, first, second] => Ok(Some((Position::unfinished(id)?, Dice(die(first)?, die(second)?)))),
        _ => Err(Invalid("write a Position ID and two dice, such as `4HPwATDgc/ABMA 3 1`".to_owned())),
    }
}

fn train(out: &mut impl Write, training: &Training) -> Result<(), Failure> {
    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let mut settings = GammonSettings::default();
    // Training lowers α by a schedule of its own, so that is not offered.
    set_among(
        &training.set,
        vec![&mut settings.hidden, &mut settings.inputs, &mut settings.alpha, &mut settings.lambda],
    )?;
    signals::on_interrupt(|_| IS_INTERRUPTED.store(true, Ordering::Relaxed));
    let (pool, mut school) = (training.threads.pool()?, ParallelTrainer::new(&settings, training.seed));
    let (began, bar, end) = (Instant::now(), Progress::begin("Training"), training.games.unwrap_or(u64::MAX));
    let mut teach = || loop {
        let games = school.player().games;
        let done =
            training.seconds.map_or(games as f64 / end as f64, |all| began.elapsed().as_secs_f64() / all);
        if done >= 1.0 || IS_INTERRUPTED.load(Ordering::Relaxed) {
            return school.player().to_bytes();
        }
        bar.set_share(done);
        school.round(end, done);
    };
    files::check_writable(&training.path).map_err(cannot_write(&training.path))?;
    let bytes = pool.install(&mut teach);
    files::write_atomically(&training.path, |file| file.write_all(&bytes))
        .map_err(cannot_write(&training.path))?;
    drop(bar);

    let (games, seconds) = (school.player().games, began.elapsed().as_secs_f64());
    if IS_INTERRUPTED.load(Ordering::Relaxed) {
        note("note: stopped early; what was learned is saved");
    }
    if training.output.json {
        return Ok(print_json(
            out,
            &json!({"games": games, "seconds": seconds, "file": training.path.to_string_lossy()}),
        )?);
    }
    let rate = counted((games as f64 / seconds) as u64, "game");
    Ok(writeln!(
        out,
        "Wrote {} after {} in {seconds:.1} s ({rate} a second).",
        training.path.display(),
        counted(games, "game")
    )?)
}

//! `puzzlebox fit`: a policy from a log of transitions.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use serde::{Serialize, Serializer};

use super::{Failure, Output, Progress, Threads, note, positive, print_json, set_among, table, write_file};
use crate::agent::NoProbe;
use crate::agent::offline::{Method, Offline};
use crate::agent::step_size::Alpha;
use crate::experiment::{Gamma, LOG_GAMMA};
use crate::files::{self, LogFormat, ROLES};
use crate::param::{Clocked, Schedule, Value};
use crate::solver::{Empirical, Unsolved, solve_empirical};
use crate::words::{Invalid, count, counted, fixed, significant};
use crate::world::{Dataset, Log};

/// A longer table is for `--csv` or `--json`.
const LISTED_STATES: usize = 200;
const USUAL_SWEEPS: u64 = 1000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Way {
    /// Solve the maximum-likelihood model
    Model,
    /// Fitted Q-iteration
    FittedQ,
    /// Q-learning on the rows, again and again
    Replay,
}

#[derive(Args)]
pub struct Options {
    /// A CSV file with a column each for the state, the action, the reward and the next state
    log: PathBuf,
    /// gamma=0.95, or for replay, alpha=0.1
    #[arg(long, value_name = "NAME=VALUE", value_parser = Value::parse_assignment)]
    set: Vec<(String, Value)>,
    #[arg(long, value_enum, default_value_t = Way::Model)]
    method: Way,
    /// The most sweeps over the log, for the two methods that sweep
    #[arg(long, value_name = "N", default_value_t = USUAL_SWEEPS, visible_aliases = ["episodes", "steps"], value_parser = positive)]
    sweeps: u64,
    /// Say which column is state, action, reward, next_state or done, by its name or its number. Repeats
    #[arg(long, value_name = "ROLE=COLUMN", value_delimiter = ',', value_parser = column)]
    column: Vec<(usize, String)>,
    /// The decimal mark, where the rewards leave it in doubt
    #[arg(long, value_name = ".|,", value_parser = [".", ","])]
    decimal: Option<String>,
    /// Whether labels that differ only in letter case are one, where the log has such
    #[arg(long, value_parser = ["same", "different"])]
    case: Option<String>,
    /// Write the policy to this file
    #[arg(long, short = 'o', value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    _threads: Threads,
    #[command(flatten)]
    output: Output,
}

fn column(text: &str) -> Result<(usize, String), Invalid> {
    let (role, name) = text
        .split_once('=')
        .ok_or_else(|| Invalid("write ROLE=COLUMN, such as state=position".to_owned()))?;
    let found = ROLES.iter().position(|known| known.eq_ignore_ascii_case(role.trim()));
    Ok((found.ok_or_else(|| Invalid::unknown("role", role, ROLES))?, name.trim().to_owned()))
}

/// What was learned about one state.
#[derive(Serialize)]
struct Entry<'a> {
    value: f64,
    action: Option<&'a str>,
    /// How many rows its action rests on.
    rows: usize,
}

struct Fit {
    log: Log,
    data: Arc<Dataset>,
    solved: Empirical,
}

impl Fit {
    fn entries(&self) -> impl Iterator<Item = (&str, Entry<'_>)> {
        self.log.states.iter().zip(&self.solved.values).zip(&self.solved.best).map(
            |((label, &value), best)| {
                let rows = best.map_or(&[][..], |pair| self.data.rows_of(pair as usize));
                (
                    &label[..],
                    Entry {
                        value,
                        action: rows.first().map(|row| &self.log.actions[row.action as usize][..]),
                        rows: rows.len(),
                    },
                )
            },
        )
    }
}

impl Serialize for Fit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.entries())
    }
}

pub(super) fn execute(out: &mut impl Write, options: &Options) -> Result<(), Failure> {
    let (mut gamma, mut alpha) = (Gamma(LOG_GAMMA), Alpha(0.1));
    set_among(
        &options.set,
        if options.method == Way::Replay { vec![&mut gamma, &mut alpha] } else { vec![&mut gamma] },
    )?;
    let mut format = LogFormat {
        decimal: options.decimal.as_ref().and_then(|mark| mark.chars().next()),
        ignores_case: options.case.as_ref().map(|case| case == "same"),
        ..LogFormat::default()
    };
    options.column.iter().for_each(|(role, name)| format.columns[*role] = Some(name.clone()));
    let reading = Progress::begin("Reading");
    let (log, unused) =
        files::read_log(&options.log, &format).map_err(|error| error.at(options.log.display()))?;
    drop(reading);
    unused.inspect(|remark| note(remark));
    let progress = Progress::begin("Solving");

    let data = Arc::new(log.dataset());
    let solved = match options.method {
        Way::Model => solve_empirical(&data, gamma.0, &progress.counting_rounds()).map_err(|why| {
            let label = |number: String| {
                number.parse().ok().and_then(|state: usize| log.states.get(state)).cloned().unwrap_or(number)
            };
            let why = match why {
                Unsolved::Endless(state) => Unsolved::Endless(label(state)),
                Unsolved::EndlessGain(state) => Unsolved::EndlessGain(label(state)),
                other => other,
            };
            Invalid(why.to_string()).at(options.log.display())
        })?,
        Way::FittedQ => {
            by_sweeps(Offline::new(data.clone(), Method::FittedQ), gamma.0, options.sweeps, &progress)
        }
        Way::Replay => by_sweeps(
            Offline::new(data.clone(), Method::Replay(Clocked::new(alpha, Schedule::default()))),
            gamma.0,
            options.sweeps,
            &progress,
        ),
    };
    drop(progress);
    let fit = Fit { log, data, solved };
    if let Some(path) = &options.csv {
        write_file(path, &options.log, |file| Ok(write_policy(file, &fit)?))?;
    }
    if options.output.json {
        #[derive(Serialize)]
        struct Answer<'a> {
            gamma: f64,
            states: &'a Fit,
        }
        return Ok(print_json(out, &Answer { gamma: gamma.0, states: &fit })?);
    }
    Ok(print_fit(out, &fit, gamma.0)?)
}

fn by_sweeps(mut learner: Offline, gamma: f64, sweeps: u64, progress: &Progress) -> Empirical {
    let has_settled = (0..sweeps).any(|_| {
        progress.count_round();
        (0..learner.begin_sweep(gamma)).for_each(|update| learner.update(update, &mut NoProbe));
        learner.largest_change <= 1e-9 * (1.0 - gamma).max(1e-3)
    });
    if !has_settled {
        note(&format!(
            "note: the values still change by {} in sweep {}; raise --sweeps",
            significant(learner.largest_change, 2),
            count(sweeps)
        ));
    }
    learner.conclusion()
}

fn write_policy(file: &mut dyn Write, fit: &Fit) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
    writer.write_record(["state", "action", "value", "rows"])?;
    for (label, Entry { value, action, rows }) in fit.entries() {
        writer.serialize((files::as_text(label), action.map(files::as_text), value, rows))?;
    }
    writer.flush()
}

fn print_fit(out: &mut impl Write, fit: &Fit, gamma: f64) -> io::Result<()> {
    let (Log { states, actions, rows }, pairs) = (&fit.log, fit.data.pair_count());
    let [rows, all_states, all_actions] =
        [(rows.len(), "row"), (states.len(), "state"), (actions.len(), "action")]
            .map(|(n, noun)| counted(n as u64, noun));
    writeln!(out, "{rows}, {all_states}, {all_actions}; γ = {gamma}.")?;
    let resting_on = |rows| count(fit.entries().filter(|(_, entry)| entry.rows == rows).count());
    writeln!(
        out,
        "Pairs tried: {} of {}. States never left, and so worth 0: {}.",
        count(pairs),
        count(states.len() * actions.len()),
        resting_on(0)
    )?;
    writeln!(out, "States whose action rests on a single row: {}.\n", resting_on(1))?;
    let row = |(label, entry): (&str, Entry)| {
        vec![
            label.to_owned(),
            entry.action.unwrap_or("(no data)").to_owned(),
            fixed(entry.value, 6),
            count(entry.rows),
        ]
    };
    let header = ["state", "action", "value", "rows"].map(String::from).into();
    table::print(
        out,
        &std::iter::once(header).chain(fit.entries().take(LISTED_STATES).map(row)).collect::<Vec<_>>(),
        2,
    )?;
    if states.len() > LISTED_STATES {
        writeln!(out, "… and {} more; --csv and --json give them all.", count(states.len() - LISTED_STATES))?;
    }
    Ok(())
}

//! `puzzlebox fit`: a policy from a log of transitions.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};

use super::fit_report::{Fit, Truth};
use super::reading::{LogFlags, WorldFlags};
use super::{Failure, Output, Progress, Threads, note, positive, print_json, set_among, write_file};
use crate::agent::NoProbe;
use crate::agent::batch::from_log::Untried;
use crate::agent::batch::offline::{Method, Offline};
use crate::agent::step_size::Alpha;
use crate::error::{Invalid, require};
use crate::experiment::{Experiment, Gamma, LOG_GAMMA, Preset};
use crate::files;
use crate::format::{count, significant};
use crate::param::{Clocked, Schedule, Setting, Value};
use crate::solver::{Aim, Empirical, Policy, Unsolved, solve_empirical};
use crate::world::{Dataset, Log, Transition};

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
    /// gamma=0.95, untried=Zero, or for replay, alpha=0.1
    #[arg(long, value_name = "NAME=VALUE", value_parser = Value::parse_assignment)]
    set: Vec<(String, Value)>,
    #[arg(long, value_enum, default_value_t = Way::Model)]
    method: Way,
    /// The most sweeps over the log, for the two methods that sweep
    #[arg(long, value_name = "N", default_value_t = USUAL_SWEEPS, visible_aliases = ["episodes", "steps"], value_parser = positive)]
    sweeps: u64,
    /// List every state from 1 to N, whether or not the log has it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    states: Option<u32>,
    /// Write the policy to this file
    #[arg(long, short = 'o', value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    _threads: Threads,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: LogFlags,
}

pub(super) fn execute(out: &mut impl Write, options: &Options) -> Result<(), Failure> {
    let in_file = |error: Invalid| error.at(options.log.display());
    let import = options.reading.options(&WorldFlags::default())?;
    let mut lesson = import.world.as_deref().cloned();
    let (of_world, own): (Vec<_>, Vec<_>) =
        options.set.iter().cloned().partition(|(name, _)| lesson.is_some() && name.starts_with("world."));
    let (mut gamma, mut alpha, mut untried) =
        (lesson.as_ref().map_or(Gamma(LOG_GAMMA), |lesson| lesson.gamma), Alpha(0.1), Untried::Avoided);
    let for_replay = (options.method == Way::Replay).then_some(&mut alpha as &mut dyn Setting);
    set_among(&own, [&mut gamma as &mut dyn Setting, &mut untried].into_iter().chain(for_replay).collect())?;

    let reading = Progress::begin("Reading");
    let mut file = files::read_log(&options.log, &import).map_err(in_file)?;
    drop(reading);
    note(&file.remarks.join(" "));
    require!(
        file.weights.is_none()
            || options.method == Way::Model && untried == Untried::Avoided && lesson.is_none(),
        "rows with probabilities or counts are a whole model, so `--method`, `untried` and `--world` do not apply"
    );
    if let Some(last) = options.states {
        add_numbered_states(&mut file.log, last).map_err(|error| error.at("--states"))?;
    }

    let progress = Progress::begin("Solving");
    let given = Arc::new(file.dataset());
    let data = if untried == Untried::Zero {
        Arc::new(with_untried_actions(&file.log, &given))
    } else {
        given.clone()
    };
    let exact = || {
        solve_empirical(&data, gamma.0, &progress.counting_rounds())
            .map_err(|why| in_file(with_label(why, &file.log)))
    };
    let (solved, q) = match options.method {
        Way::Model => {
            let solved = exact()?;
            let q = lookahead(&data, &solved, gamma.0);
            (solved, q)
        }
        Way::FittedQ => {
            by_sweeps(Offline::new(data.clone(), Method::FittedQ), gamma.0, options.sweeps, &progress).0
        }
        Way::Replay => {
            let learner =
                Offline::new(data.clone(), Method::Replay(Clocked::new(alpha, Schedule::default())));
            let (answer, has_settled) = by_sweeps(learner, gamma.0, options.sweeps, &progress);
            if has_settled && let Ok(exact) = exact() {
                advise_on_replay(&answer.0, &exact, alpha, options.sweeps);
            }
            answer
        }
    };
    let mut fit = Fit {
        order: files::numerical_order(&file.log.states),
        log: file.log,
        gamma: gamma.0,
        untried,
        given,
        data,
        solved,
        q,
        truth: None,
    };
    if let Some(lesson) = &mut lesson {
        lesson.gamma = gamma;
        of_world
            .iter()
            .try_for_each(|(name, value)| lesson.set(name, value).map(drop))
            .map_err(|error| error.at("--set"))?;
        fit.truth = Some(measure(&fit, lesson, &progress).map_err(|error| error.at("--world"))?);
    }
    drop(progress);
    if let Some(path) = &options.csv {
        write_file(path, &options.log, |file| Ok(fit.write_policy(file)?))?;
    }
    if options.output.json { Ok(print_json(out, &fit.answer())?) } else { Ok(fit.print(out)?) }
}

/// The solver names a state by its number.
fn with_label(why: Unsolved, log: &Log) -> Invalid {
    let label = |number: String| {
        number.parse().ok().and_then(|state: usize| log.states.get(state)).cloned().unwrap_or(number)
    };
    let why = match why {
        Unsolved::Endless(state) => Unsolved::Endless(label(state)),
        Unsolved::EndlessGain(state) => Unsolved::EndlessGain(label(state)),
        other => other,
    };
    Invalid(why.to_string())
}

fn add_numbered_states(log: &mut Log, last: u32) -> Result<(), Invalid> {
    let mut is_listed = vec![false; last as usize + 1];
    for label in &log.states {
        let number = label
            .parse::<f64>()
            .ok()
            .filter(|number| number.fract() == 0.0 && (1.0..=last.into()).contains(number));
        is_listed[number
            .ok_or_else(|| Invalid(format!("the log's state `{label}` is not a number from 1 to {last}")))?
            as usize] = true;
    }
    log.states.extend((1..=last as usize).filter(|&state| !is_listed[state]).map(|state| state.to_string()));
    Ok(())
}

/// An untried action that is worth 0 is like one that was seen to end the episode for nothing. One for each state is enough.
fn with_untried_actions(log: &Log, data: &Dataset) -> Dataset {
    let mut rows = log.rows.to_vec();
    for state in (0..log.states.len()).filter(|&state| !data.pairs(state).is_empty()) {
        let untried = (0..log.actions.len()).find(|&action| data.pair(state, action).is_none());
        rows.extend(
            untried.map(|action| Transition::from((state as u32, action as u32, 0.0, state as u32, true))),
        );
    }
    Dataset::new(Arc::new(rows), log.states.len())
}

/// By tried pair, its value in the log's model.
fn lookahead(data: &Dataset, solved: &Empirical, gamma: f64) -> Vec<f64> {
    let worth = |outcome: crate::world::Outcome| {
        outcome.probability
            * (outcome.reward + outcome.onward().map_or(0.0, |next| gamma * solved.values[next]))
    };
    (0..data.pair_count()).map(|pair| data.outcomes(pair).map(worth).sum()).collect()
}

/// The state and action values, and whether another sweep would leave them as they are.
fn by_sweeps(
    mut learner: Offline,
    gamma: f64,
    sweeps: u64,
    progress: &Progress,
) -> ((Empirical, Vec<f64>), bool) {
    let (mut before, mut change) = (learner.q.clone(), 0.0);
    let has_settled = (0..sweeps).any(|_| {
        progress.count_round();
        (0..learner.begin_sweep(gamma)).for_each(|update| learner.update(update, &mut NoProbe));
        // Replay never rests within a sweep, so only the ends of sweeps are compared.
        change = largest_gap(&learner.q, &before);
        before.clone_from(&learner.q);
        change <= 1e-9 * (1.0 - gamma).max(1e-3)
    });
    if !has_settled {
        note(&format!(
            "note: the values still change by {} in sweep {}; raise --sweeps",
            significant(change, 2),
            count(sweeps)
        ));
    }
    ((learner.conclusion(), learner.q), has_settled)
}

fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn advise_on_replay(replayed: &Empirical, exact: &Empirical, alpha: Alpha, sweeps: u64) {
    let gap = largest_gap(&replayed.values, &exact.values);
    if gap > 1e-3 * exact.values.iter().fold(0.0, |largest, value| value.abs().max(largest)) + 1e-6 {
        note(&format!(
            "note: a constant α trusts the last rows most, so these values are up to {} from those of the whole log. \
             To come closer, use `--set alpha={:.1e} --sweeps {}`, or `--method model`",
            significant(gap, 2),
            alpha.0 / 100.0,
            sweeps.saturating_mul(100)
        ));
    }
}

/// Sets the fit against the world that the log came from. Where the log has no data, the policy acts at random.
fn measure(fit: &Fit, lesson: &Preset, progress: &Progress) -> Result<Truth, Invalid> {
    let mdp = lesson.known_world()?;
    let ([states, actions], rows) = (files::match_labels(&fit.log, &mdp)?, files::rows_in(&fit.log, &mdp)?);
    let experiment = Experiment::new(Preset::for_log_in(lesson, String::new(), rows))?;
    note(&experiment.rules().summary);
    experiment.rules().warning.iter().for_each(|warning| note(&format!("warning: {warning}")));

    let mut chosen = vec![None; mdp.state_count()];
    for (state, &in_world) in states.iter().enumerate() {
        chosen[in_world] = fit
            .action(state)
            .map(|action| actions[action])
            .filter(|&action| !mdp.outcomes(in_world, action).is_empty());
    }
    let solve = |aim| experiment.task().solve(&aim, &progress.counting_rounds());
    let optimal = solve(Aim::Optimal).map_err(|why| Invalid(why.to_string()))?;
    let followed = solve(Aim::Fixed(Arc::new(Policy::choosing(&mdp, |state| chosen[state]))));
    Ok(Truth {
        values: states.iter().map(|&state| optimal.values[state]).collect(),
        optimum: optimal.start_value(),
        greedy_return: followed.map_or(f64::NAN, |solution| solution.start_value()),
    })
}

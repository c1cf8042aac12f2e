//! `puzzlebox trace`: one agent's updates, worked like a homework answer.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use clap::Args;
use serde_json::{Map, Value, json};

use super::{Failure, Length, Output, Progress, Source, note, positive, print_json};
use crate::agent::Explanation;
use crate::agent::probe::{MAX_LISTED, Rule, Update};
use crate::error::require;
use crate::format::{count, fixed, printable, significant};
use crate::run::{Notation, Run, Stop, WorkedUpdate};
use crate::world::Environment;

const DEFAULT_STEPS: u64 = 20;
const DECIMALS: usize = 4;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// The agent to trace [default: the first]
    #[arg(long, value_name = "LABEL")]
    agent: Option<String>,
    /// How many steps to print [default: 20, unless --episodes is given]
    #[arg(long, value_name = "N", value_parser = positive)]
    steps: Option<u64>,
    /// Stop after this many episodes, or sweeps
    #[arg(long, value_name = "N", value_parser = positive)]
    episodes: Option<u64>,
    /// The run to trace
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The same, as a range of one seed
    #[arg(long, value_name = "A..B", value_parser = super::seed_range, conflicts_with = "seed")]
    seeds: Option<Range<u64>>,
    /// Skip this many steps first
    #[arg(long, value_name = "K", default_value_t = 0)]
    from: u64,
    #[command(flatten)]
    output: Output,
}

pub(super) fn execute(out: &mut impl Write, options: &Options) -> Result<(), Failure> {
    let experiment = options.source.load(Length { episodes: options.episodes, steps: options.steps })?;
    let preset = experiment.preset();
    let agent = super::one_agent(&experiment, options.agent.as_deref())?;
    let seeds = options.seeds.as_ref();
    require!(
        seeds.is_none_or(|seeds| seeds.end - seeds.start == 1),
        "--seeds: a trace follows one seed; use --seed"
    );
    let seed = seeds.map_or(options.seed, |seeds| seeds.start);
    if !preset.moves.is_empty() && seed != preset.watch_seed.0 as u64 {
        note(&format!(
            "note: the recorded moves belong to seed {0}; add --seed {0} to see them",
            preset.watch_seed.0
        ));
    }
    let steps = options.steps.unwrap_or(if options.episodes.is_some() { u64::MAX } else { DEFAULT_STEPS });
    let stop = Stop::after_steps(options.from.saturating_add(steps))
        .or_after_episodes(options.episodes.unwrap_or(u64::MAX));

    let (mut run, mut explanation) = (experiment.watched_run(agent, seed), Explanation::default());
    // The last skipped step is explained too, because SARSA chooses the first printed action in it.
    let skipped = Stop { total_steps: options.from.saturating_sub(1), ..stop };
    let (progress, limit) = (Progress::begin("Tracing"), preset.max_episode_steps.0 as u64);
    while !run.advance(skipped, 1 << 18, &mut Vec::new()) {
        progress.set_share(run.progress().share_of(stop, limit));
    }
    // Lines that reach the terminal show the progress themselves.
    let progress = (!io::stdout().is_terminal()).then_some(progress);
    run.explain_step(Stop { total_steps: options.from, ..stop }, &mut explanation);

    if !options.output.json {
        writeln!(out, "{}, seed {seed}", printable(&preset.agents[agent].label))?;
    }
    let mut page = Page { notation: preset.view.notation, episode: None, rule: String::new() };
    while run.explain_step(stop, &mut explanation) {
        progress.as_ref().inspect(|progress| progress.set_share(run.progress().share_of(stop, limit)));
        if let Some(play) = run.self_play() {
            super::game_trace::print_turn(out, &play.game, run.progress(), &explanation, &options.output)?;
        } else if options.output.json {
            print_json(out, &to_json(&*run, &explanation))?;
        } else {
            page.print(out, &*run, &explanation)?;
        }
    }
    drop(progress);
    if let Some(step) = run.progress().diverged_at {
        note(&format!("note: the values diverged at step {step}, and the run stopped there"));
    }
    Ok(())
}

fn to_json(run: &dyn Run, explanation: &Explanation) -> Map<String, Value> {
    let (step, update) = (explanation.experience, explanation.updates.first());
    let numbers = |update: Option<&Update>| {
        let number = |read: fn(&Update) -> f64| update.map(read);
        json!({
            "old": number(|u| u.old), "target": number(|u| u.target), "td_error": number(|u| u.td_error),
            "new": number(|u| u.new), "alpha": update.and_then(|u| u.alpha), "gamma": number(|u| u.gamma),
            "next_value": number(|u| u.next_value),
        })
    };
    let movement = json!({
        "step": run.progress().total_steps - 1,
        "episode": run.progress().episode + 1,
        "state": step.map(|step| step.state).or(update.map(|update| update.state)),
        "action": step.map(|step| step.action),
        "reward": step.map(|step| step.reward).or(update.map(|update| update.reward)),
        "next_state": step.map(|step| step.next_state),
        "terminated": step.is_some_and(|step| step.terminated),
        "truncated": step.is_some_and(|step| step.truncated),
    });
    let fields = |value: Value| if let Value::Object(fields) = value { fields } else { Map::new() };
    let mut line: Map<String, Value> = fields(movement).into_iter().chain(fields(numbers(update))).collect();
    // Where a step writes anything but its own entry, every write is listed, in order.
    let is_own = |update: &Update| step.is_none_or(|step| update.state == step.state);
    let written: Vec<Value> = match &explanation.traced[..] {
        [] if explanation.updates.len() <= 1 && update.is_none_or(is_own) => Vec::new(),
        [] => explanation.updates.iter().map(|u| json!({"state": u.state, "action": u.action, "old": u.old, "target": u.target, "new": u.new})).collect(),
        traced => traced.iter().map(|t| json!({"state": t.state, "action": t.action, "old": t.old, "trace": t.trace, "new": t.new})).collect(),
    };
    if let Environment::Continuous(physics) = run.world() {
        line.insert("place".to_owned(), explanation.place[..physics.info().axes.len()].into());
    }
    line.extend((!written.is_empty()).then(|| ("updates".to_owned(), written.into())));
    line
}

/// Repeats a heading or a rule only when it changes.
struct Page {
    notation: Notation,
    episode: Option<u64>,
    rule: String,
}

impl Page {
    fn print(&mut self, out: &mut impl Write, run: &dyn Run, explanation: &Explanation) -> io::Result<()> {
        let (world, progress) = (&run.world(), run.progress());
        let mut lines = Vec::new();
        if self.episode.replace(progress.episode) != Some(progress.episode) {
            let unit = if explanation.experience.is_some() { "Episode" } else { "Sweep" };
            lines.push(format!("\n{unit} {}", progress.episode + 1));
        }
        if explanation.experience.is_some() {
            lines.push(format!("\nStep {}. {}", progress.total_steps - 1, narrate(world, explanation)));
        }
        for (index, update) in explanation.updates.iter().enumerate() {
            let sources = if index == 0 { &explanation.sources[..] } else { &[] };
            let worked = WorkedUpdate::new(update, sources, self.notation, DECIMALS);
            let rule = WorkedUpdate::text(&worked.symbols);
            if rule != self.rule {
                lines.push(format!("    {rule}"));
                self.rule = rule;
            }
            let name = self.notation.entry(world, update.state, update.action);
            let decimals = WorkedUpdate::decimals(update, DECIMALS);
            let is_target = update.rule.estimate == Rule::TARGET;
            let remark = match update.alpha {
                None if is_target => format!("for {name}, which was {}", fixed(update.old, decimals)),
                Some(_) => format!(
                    "target {}, error δ = {}",
                    fixed(update.target, decimals),
                    fixed(update.td_error, decimals)
                ),
                None => format!("was {}", fixed(update.old, decimals)),
            };
            let (sum, new) = (WorkedUpdate::text(&worked.numbers[2..]), &worked.numbers[0].text);
            let name = if is_target { Rule::TARGET } else { &name };
            lines.push(format!("    {name} ← {sum} = {new}    ({remark})"));
        }
        if explanation.updates.len() == MAX_LISTED {
            lines.push(format!("    Only a step's first {} updates are listed.", count(MAX_LISTED)));
        }
        if let Some(actor) = &explanation.actor() {
            let action = format!("{} | {}", world.action_name(actor.action), world.state_name(actor.state));
            lines.push(format!(
                "    {}",
                WorkedUpdate::text(&WorkedUpdate::actor(actor, &action, self.notation))
            ));
        } else if explanation.updates.is_empty() {
            lines.push(format!("    {}", explanation.remark));
        }
        for traced in explanation
            .traced
            .iter()
            .filter(|traced| traced.new != traced.old && explanation.traced.len() > 1)
        {
            let [trace, old, new] =
                [traced.trace, traced.old, traced.new].map(|number| fixed(number, DECIMALS));
            lines.push(format!(
                "      {}, with trace {trace}: {old} → {new}",
                self.notation.entry(world, traced.state, traced.action)
            ));
        }
        writeln!(out, "{}", lines.join("\n").replace('−', "-"))
    }
}

fn narrate(world: &Environment, explanation: &Explanation) -> String {
    let Some(step) = explanation.experience else { return String::new() };
    let (state, reward) = (world.state_name(step.state), significant(step.reward, 6));
    if world.is_exit(step.state) {
        return format!("In {state}, collect the exit's reward {reward}. The episode ends.");
    }
    let slip = explanation
        .details
        .slip()
        .map_or_else(String::new, |way| format!(", slip {}", world.action_name(way)));
    let fall = if explanation.details.fell { ", fall" } else { "" };
    let end = match (step.terminated, step.truncated) {
        (true, _) => " The episode ends, so nothing follows.",
        (_, true) => " The step limit cuts the episode off; the next state keeps its value.",
        _ => "",
    };
    let (action, next) = (world.action_name(step.action), world.state_name(step.next_state));
    let reason = explanation.choice.reason.label();
    // A continuous state is named after the middle of its bin.
    let [from, to] = if world.finite().is_some() { ["In", "in"] } else { ["Near", "near"] };
    format!("{from} {state}, take {action}: {reason}{slip}{fall}. Reward {reward}, now {to} {next}.{end}")
}

//! `puzzlebox figure`: a panel as a picture, an animation or its data.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use clap::Args;

use super::{Failure, Length, Progress, Source, Threads, positive, seed_range, training, write_file};
use crate::error::{Invalid, require};
use crate::experiment::{Experiment, Figure, Format, Layer, Panel, Preset};
use crate::files;
use crate::format::count;
use crate::gauge::ProgressMeter;
use crate::param::{Setting, Value};
use crate::run::{Clock, Metric};

/// Writes a figure. Only a build with the window has the code to draw one.
pub type Draw = fn(Experiment, &Figure, &mut dyn Write, &ProgressMeter) -> io::Result<()>;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// world, values, curves, window, or any other panel that the preset can show
    #[arg(long, value_name = "NAME", default_value = "curves")]
    panel: String,
    /// A .png, an .svg, an animated .gif, or a .csv of the panel's data
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    path: PathBuf,
    /// Only this agent
    #[arg(long, value_name = "LABEL")]
    agent: Vec<String>,
    /// Seeds 0 to N-1, or A to B-1
    #[arg(long, value_name = "N|A..B", value_parser = seed_range)]
    seeds: Option<Range<u64>>,
    #[command(flatten)]
    length: Length,
    /// What the curve shows
    #[arg(long, visible_alias = "metrics", value_name = "NAME", value_parser = training::metric)]
    metric: Option<Metric>,
    /// Average a curve over this many episodes; 1 gives each episode's own [default: the preset's, and 1 for a CSV]
    #[arg(long, value_name = "N", value_parser = positive)]
    smoothing: Option<u64>,
    /// What the values show: Q, V, Policy, Truth, Error or Visits
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// The moment to draw, in episodes or whatever the preset counts [default: the end]
    #[arg(long, visible_alias = "to", value_name = "N")]
    at: Option<u64>,
    /// Where an animation begins
    #[arg(long, value_name = "N", default_value_t = 0)]
    from: u64,
    /// The most frames in an animation
    #[arg(long, value_name = "N", default_value = "40", value_parser = positive)]
    frames: u64,
    /// In points [default: what suits the panel]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[f32; 2]>,
    /// Pixels to a point [default: 2, and 1 for an animation]
    #[arg(long, value_name = "X")]
    scale: Option<f32>,
    /// Use the dark theme
    #[arg(long)]
    dark: bool,
    #[command(flatten)]
    threads: Threads,
}

fn size(text: &str) -> Result<[f32; 2], &'static str> {
    let parsed = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([width.trim().parse().ok()?, height.trim().parse().ok()?]));
    parsed.ok_or("write a width and a height, such as 900x500")
}

impl Options {
    fn preset(&self, base: &Experiment) -> Result<Preset, Invalid> {
        let mut preset = Preset::clone(base.preset());
        self.agent
            .iter()
            .try_for_each(|label| base.find_agent(label).map(drop).map_err(|error| error.at("--agent")))?;
        let is_wanted =
            |label: &str| self.agent.is_empty() || self.agent.iter().any(|wanted| wanted == label);
        let is_followed = |label: &str| {
            base.preset().agents.iter().any(|agent| is_wanted(&agent.label) && agent.leader() == Some(label))
        };
        preset.agents.retain(|agent| is_wanted(&agent.label) || is_followed(&agent.label));
        preset.drop_loose_ends();
        if let Some(seeds) = &self.seeds {
            preset.set("seeds", &Value::Number((seeds.end - seeds.start) as f64))?;
            preset.set("first_seed", &Value::Number(seeds.start as f64))?;
        }
        require!(
            self.length.episodes.is_none() || self.length.steps.is_none(),
            "give only one of --episodes and --steps"
        );
        for (length, clock) in [(self.length.episodes, Clock::Episodes), (self.length.steps, Clock::Steps)] {
            let Some(length) = length else { continue };
            if preset.clock() != Clock::Sweeps && preset.clock() != clock {
                require!(
                    preset.changes.is_empty(),
                    "this preset times its changes in {}s, so give its length in those",
                    preset.clock().unit()
                );
                preset.set_clock(clock);
            }
            let name = preset.length_setting().param().name;
            preset.set(name, &Value::Number(length as f64))?;
        }
        preset.view.curve = self.metric.unwrap_or(preset.view.curve);
        if let Some(span) = self.smoothing.or(files::has_extension(&self.path, "csv").then_some(1)) {
            preset.view.smoothing.0 = preset.view.smoothing.param().check(&Value::Number(span as f64))?;
        }
        if let Some(layer) = &self.layer {
            preset.view.layer = Layer::ALL[Layer::PARAM.check(&Value::parse(layer))? as usize];
        }
        Ok(preset)
    }
}

pub(super) fn execute(options: &Options, draw: Draw) -> Result<(), Failure> {
    let preset = options.preset(&options.source.load(options.length)?)?;
    let format =
        Format::ALL.into_iter().find(|format| files::has_extension(&options.path, format.extension()));
    let format = format.ok_or_else(|| {
        Invalid(format!("{}: the name must end in .png, .svg, .gif or .csv", options.path.display()))
    })?;
    let usual = Figure::new(&preset, panel(&options.panel, &preset)?, format);
    let (to, length) = (options.at.unwrap_or(preset.length()), preset.length());
    require!(
        options.from <= to && to <= length,
        "--from and --at must be in order, and within the run's {}",
        count(length)
    );
    let figure = Figure {
        from: options.from,
        at: preset.clock().after(to),
        frames: options.frames,
        size: options.size.unwrap_or(usual.size),
        scale: options.scale.unwrap_or(usual.scale),
        is_dark: options.dark,
        ..usual
    };
    figure.check()?;
    options.threads.limit_everything()?;
    let progress = Progress::begin("Drawing");
    let experiment = files::compile(preset, &options.source.preset)?;
    write_file(&options.path, &options.source.preset, |file| {
        draw(experiment, &figure, file, &progress).map_err(super::as_failure)
    })
}

/// None is the whole window.
fn panel(name: &str, preset: &Preset) -> Result<Option<Panel>, Invalid> {
    let wanted = name.to_lowercase().replace('-', "_");
    // In a game, the strength is the learning curve and the hidden units are the values.
    let found = match &wanted[..] {
        "window" => return Ok(None),
        "curves" if preset.world.is_game() => Some(Panel::Strength),
        "values" if preset.world.is_game() => Some(Panel::Units),
        _ => Panel::ALL.iter().copied().find(|panel| panel.name() == wanted && panel.fits(&preset.world)),
    };
    require!(found != Some(Panel::Sweep) || preset.sweep.is_some(), "--panel: this preset has no sweep");
    let names = Panel::ALL.iter().filter(|panel| panel.fits(&preset.world)).map(|panel| panel.name());
    found
        .map(Some)
        .ok_or_else(|| Invalid::unknown("panel", name, names.chain(["window".to_owned()])).at("--panel"))
}

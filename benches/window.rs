//! Times what a user of the window waits for, through the same workers and drawing code.
//!
//! `cargo bench --bench window [-- PRESET...]`. A frame's time is the window's own work, without rasterising.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use puzzlebox::experiment::{Panel, built_in};
use puzzlebox::files;
use puzzlebox::format::fixed;
use puzzlebox::gui::{Absent, Action, App, Command, Launch};
use puzzlebox::param::Value;

/// The exact answers in a huge world are not waited for beyond this.
const PATIENCE: Duration = Duration::from_secs(30);

struct Window {
    harness: Harness<'static, App>,
    frames: Vec<Duration>,
}

impl Window {
    fn open(source: &str, set: &[(&str, f64)]) -> Self {
        let mut preset = files::read(Path::new(source)).expect("a preset");
        set.iter()
            .for_each(|(name, value)| _ = preset.set(name, &Value::Number(*value)).expect("a parameter"));
        if !preset.view.panels.contains(&Panel::Curves) && !preset.world.is_game() {
            preset.view.panels.push(Panel::Curves);
        }
        let experiment = files::compile(preset, Path::new(source)).expect("a preset that runs");
        let launch = Launch {
            import: None,
            experiment,
            source: source.into(),
            is_modified: false,
            dialogs: Arc::new(Absent),
            preferences_file: None,
        };
        let harness = Harness::builder()
            .with_size([1440.0, 900.0])
            .with_wait_for_pending_images(false)
            .with_max_steps(1);
        Self {
            harness: harness.build_eframe(|creation| App::new(&creation.egui_ctx, launch)),
            frames: Vec::new(),
        }
    }

    /// Draws a frame every few milliseconds until something holds, and gives the milliseconds since `since`.
    fn wait(&mut self, since: Instant, holds: impl Fn(&App) -> bool) -> f64 {
        loop {
            let began = Instant::now();
            self.harness.step();
            self.frames.push(began.elapsed());
            if holds(self.harness.state()) {
                return since.elapsed().as_secs_f64() * 1e3;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// The times until the first new curves, and until all the seeds are in.
    fn slide(&mut self, name: &str, value: f64) -> (f64, f64) {
        let began = Instant::now();
        self.harness.state_mut().perform(Command::Set([(name.to_owned(), Value::Number(value))].into()));
        let is_new = |app: &App| app.curves().is_some_and(|curves| *curves.preset == *app.preset());
        (
            self.wait(began, is_new),
            self.wait(began, |app| is_new(app) && app.curves().is_some_and(|curves| curves.is_complete)),
        )
    }

    fn seek(&mut self, share: f64) -> f64 {
        let (began, preset) = (Instant::now(), self.harness.state().preset());
        let moment = preset.clock().after((preset.length() as f64 * share) as u64);
        self.harness.state_mut().perform(Command::Seek(moment));
        self.wait(began, |app| app.snapshot().is_some_and(|snapshot| snapshot.cursor == moment))
    }

    fn run_to_the_end(&mut self) -> f64 {
        let began = Instant::now();
        self.harness.state_mut().perform(Command::Act(Action::RunToEnd));
        self.wait(began, |app| app.snapshot().is_some_and(|snapshot| snapshot.cursor == app.preset().end()))
    }

    /// The median frame and the one at the 99th percentile.
    fn frame_times(&mut self) -> String {
        self.frames.sort();
        let at =
            |share: f64| self.frames[(share * (self.frames.len() - 1) as f64) as usize].as_secs_f64() * 1e3;
        format!("{:.1} / {:.1}", at(0.5), at(0.99))
    }
}

/// In megabytes, since it was last asked for. Only Linux says.
fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    std::fs::write("/proc/self/clear_refs", "5").ok();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
    fixed(kilobytes.unwrap_or(f64::NAN) / 1024.0, 0)
}

/// A table row, and the time until all its results are in.
fn row(source: &str) -> (f64, String) {
    let began = Instant::now();
    let mut window = Window::open(source, &[]);
    let opened = window.wait(began, |app| app.snapshot().is_some());
    let settled = window.wait(began, |app| app.is_settled() || began.elapsed() > PATIENCE);
    let preset = window.harness.state().preset();
    let (gamma, is_game) = (preset.gamma.0, preset.world.is_game());
    let (first, full) = if is_game { (f64::NAN, f64::NAN) } else { window.slide("gamma", gamma * 0.999) };
    window.run_to_the_end();
    let seek = [0.9, 0.3, 0.6].map(|share| window.seek(share)).into_iter().fold(0.0, f64::max);
    let times = [opened, settled, first, full, seek].map(|time| fixed(time, 0)).join(" | ");
    (settled.max(full), format!("| `{source}` | {times} | {} | {} |", window.frame_times(), peak_memory()))
}

fn main() {
    let asked: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if asked.is_empty() {
        let mut window = Window::open("cliff-walking", &[]);
        window.wait(Instant::now(), App::is_settled);
        println!("cliff, alpha to 0.45: first and full curves after {:.0?} ms", window.slide("alpha", 0.45));
        println!("cliff, epsilon to 1: first and full curves after {:.0?} ms", window.slide("epsilon", 1.0));

        let mut window = Window::open("cliff-walking", &[("episodes", 1e7)]);
        let to_the_end = window.run_to_the_end();
        let steps =
            window.harness.state().snapshot().map_or(0, |snapshot| snapshot.agents[0].progress.total_steps);
        let seek = (1..20).map(|i| window.seek((f64::from(i) * 0.618).fract())).fold(0.0, f64::max);
        println!(
            "cliff, ten million episodes ({steps} steps): to the end in {to_the_end:.0} ms, slowest seek {seek:.0} ms"
        );
        println!("  frames {} ms, peak memory {} MB\n", window.frame_times(), peak_memory());
    }
    let sources: Vec<&str> = if asked.is_empty() {
        built_in::PRESETS.iter().map(|preset| preset.0).collect()
    } else {
        asked.iter().map(String::as_str).collect()
    };
    let mut rows: Vec<_> = sources.into_iter().map(row).collect();
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("| Preset | Open | All results | First curves | All seeds | Seek | Frame, median / 99% | MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    rows.iter().for_each(|row| println!("{}", row.1));
}

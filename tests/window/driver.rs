//! A user's hands and eyes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Pos2, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use puzzlebox::experiment::Preset;
use puzzlebox::files;
use puzzlebox::gui::{App, Dialogs, Launch, Picked, Purpose};
use puzzlebox::run::{Moment, Run};
use puzzlebox::worker::player::Snapshot;

/// Gives whatever answer the test has put in it.
pub struct Scripted(pub Mutex<Picked>);

impl Dialogs for Scripted {
    fn ask(&self, _: Purpose, _: &Path) -> Box<dyn FnOnce() -> Picked + Send> {
        let answer = self.0.lock().unwrap().clone();
        Box::new(move || answer)
    }
}

pub struct Window {
    pub harness: Harness<'static, App>,
    dialogs: Arc<Scripted>,
}

impl Window {
    pub fn open(source: impl AsRef<Path>) -> Self {
        Self::open_edited(source, |_| {})
    }

    pub fn open_edited(source: impl AsRef<Path>, edit: impl FnOnce(&mut Preset)) -> Self {
        Self::launch(source, edit, None)
    }

    pub fn launch(
        source: impl AsRef<Path>,
        edit: impl FnOnce(&mut Preset),
        preferences_file: Option<PathBuf>,
    ) -> Self {
        let (source, dialogs) = (source.as_ref(), Arc::new(Scripted(Mutex::new(Picked::Cancelled))));
        let mut preset = files::read(source).unwrap();
        edit(&mut preset);
        let experiment = files::compile(preset, source).unwrap();
        let launch = Launch {
            import: None,
            experiment,
            source: source.to_owned(),
            is_modified: false,
            dialogs: dialogs.clone(),
            preferences_file,
        };
        let harness = Harness::builder()
            .with_size([1440.0, 900.0])
            .with_max_steps(1000)
            .build_eframe(|creation| App::new(&creation.egui_ctx, launch));
        let mut window = Self { harness, dialogs };
        window.settle();
        window
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.app().snapshot().unwrap()
    }

    pub fn cursor(&self) -> Moment {
        self.snapshot().cursor
    }

    pub fn run(&self, agent: usize) -> &dyn Run {
        self.snapshot().agents[agent].run()
    }

    /// Every agent's value of every state, to the last bit.
    pub fn bits(&self) -> Vec<Vec<u64>> {
        self.snapshot().agents.iter().map(|watched| bits(watched.run())).collect()
    }

    /// Draws frames until something holds. The deadline only turns a hang into a failure.
    pub fn wait_for(&mut self, holds: impl Fn(&App) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !holds(self.app()) {
            assert!(Instant::now() < deadline, "the window never got there");
            std::thread::sleep(Duration::from_millis(3));
            self.harness.step();
        }
    }

    pub fn wait_until_it_shows(&mut self, text: &str) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !self.shows(text) {
            assert!(Instant::now() < deadline, "the window never showed {text}");
            self.harness.step();
        }
    }

    pub fn settle(&mut self) {
        for _ in 0..2 {
            self.harness.run_steps(2);
            self.wait_for(App::is_settled);
        }
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn click(&mut self, label: &str) {
        self.harness.get_all_by_label(label).last().unwrap().click();
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub fn slide(&mut self, label: &str, value: f64) {
        self.harness.get_by_role_and_label(Role::Slider, label).set_value_accesskit(value);
        self.settle();
    }

    pub fn type_into(&mut self, label: &str, text: &str) {
        let field = self.harness.get_all_by_label(label).last().unwrap();
        field.focus();
        self.harness.run_steps(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.to_owned()));
        self.settle();
    }

    /// The middle of a cell of the 12 × 4 cliff, in a scene that it fills from side to side or from top to bottom.
    pub fn cell(&self, scene: &str, row: usize, column: usize) -> Pos2 {
        let rect = self.harness.get_by_label(scene).rect();
        let side = (rect.width() / 12.0).min(rect.height() / 4.0);
        rect.center() + side * egui::vec2(column as f32 - 5.5, row as f32 - 1.5)
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        self.harness.run_steps(1);
        self.harness.hover_at(to);
        self.harness.run_steps(1);
        self.harness.drop_at(to);
        self.settle();
    }

    pub fn next_dialog_gives(&self, answer: Picked) {
        *self.dialogs.0.lock().unwrap() = answer;
    }
}

pub fn bits(run: &dyn Run) -> Vec<u64> {
    (0..run.problem().task().unwrap().mdp.state_count())
        .map(|state| run.estimates().unwrap().state_value(state).to_bits())
        .collect()
}

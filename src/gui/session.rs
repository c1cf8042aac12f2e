//! The workers behind one open preset, and their latest answers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::feeds::{CurveFeed, SweepFeed};
use super::gammon::GammonSession;
use super::playback::Playback;
use super::ui_state::UiState;
use crate::error::Invalid;
use crate::experiment::{Experiment, Panel, Preset, Style, View};
use crate::run::{Metric, Moment};
use crate::worker::curves::Question;
use crate::worker::exact::{self, Exact, ExactWorker, GroundTruth};

use crate::worker::player::{CursorMove, PlaybackWorker, Request, Snapshot};
use crate::worker::{Queries, Service, Setup, Wake};
use crate::world::Environment;

pub struct Session {
    pub setup: Arc<Setup>,
    /// The last set-up that changed the many-seed curves. A new watched seed or move does not.
    ensemble_setup: Arc<Setup>,
    /// How things stood before the last branch.
    old_future: Option<Arc<Setup>>,
    pub cursor: Moment,
    pub playback: Playback,
    pub snapshot: Option<Arc<Snapshot>>,
    /// Why the preset cannot run as it stands.
    pub problem: Option<Invalid>,
    pub exact: Option<Exact>,
    pub queries: Queries,
    pub curves: CurveFeed,
    pub second_curves: CurveFeed,
    pub watched_curves: CurveFeed,
    pub old_curves: CurveFeed,
    pub sweep: SweepFeed,

    /// The last set-up that changed the sweep. Moving a parameter that it varies does not.
    sweep_setup: Arc<Setup>,
    pub gammon: GammonSession,
    player: Service<PlaybackWorker>,
    /// Whether the player is on a journey that only the user or the journey's end will stop.
    is_racing: bool,
    seek_began: Instant,
    exact_service: Service<ExactWorker>,
    exact_asked: Option<exact::Request>,
}

impl Session {
    pub fn new(experiment: Experiment, wake: &Wake) -> Self {
        let setup = Setup::compiled(experiment);
        let mut session = Self {
            ensemble_setup: setup.clone(),
            sweep_setup: setup.clone(),
            sweep: SweepFeed::new(wake),

            setup,
            old_future: None,
            cursor: Moment::default(),
            playback: Playback::default(),
            snapshot: None,
            problem: None,
            exact: None,
            queries: Queries::new(wake),
            second_curves: CurveFeed::new(wake),
            curves: CurveFeed::new(wake),
            watched_curves: CurveFeed::new(wake),
            old_curves: CurveFeed::new(wake),
            gammon: GammonSession::new(wake),
            player: Service::new(wake),
            is_racing: false,
            seek_began: Instant::now(),
            exact_service: Service::new(wake),
            exact_asked: None,
        };
        let preset = &session.setup.preset;
        session.go(
            preset.view.opening.as_ref().map_or(Moment::default(), |opening| opening.moment(preset.clock())),
            CursorMove::Stay,
        );
        session
    }

    /// Replays the watched run to the cursor under an edited preset.
    pub fn load(&mut self, preset: &Arc<Preset>) {
        let old = &self.setup.preset;
        let size = |preset: &Preset| preset.world.grid().map(|grid| grid.size());
        if old.clock() != preset.clock() || size(old) != size(preset) {
            (self.cursor, self.old_future) = (Moment::default(), None);
        }
        self.setup = self.setup.edited(preset.clone());
        if !preset.has_same_curves(&self.ensemble_setup.preset) {
            self.ensemble_setup = self.setup.clone();
        }
        let first_setting = |preset: &Preset| preset.sweep.as_ref()?.apply(preset, 0).ok();
        let known = &self.sweep_setup.preset;
        if preset.sweep != known.sweep
            || !first_setting(preset)
                .zip(first_setting(known))
                .is_some_and(|(new, old)| new.has_same_curves(&old))
        {
            self.sweep_setup = self.setup.clone();
        }
        self.go(self.cursor, CursorMove::Stay);
    }

    /// Keeps this preset's curves, faintly, to compare with what an edit is about to make of them.
    pub fn keep_as_old_future(&mut self, preset: &Arc<Preset>) {
        let same = self
            .old_future
            .iter()
            .chain([&self.ensemble_setup])
            .find(|known| known.preset.has_same_curves(preset))
            .cloned();
        self.old_future = same.or_else(|| Some(self.setup.edited(preset.clone())));
    }

    pub fn forget_old_future(&mut self) {
        self.old_future = None;
    }

    pub fn go(&mut self, from: Moment, travel: CursorMove) {
        self.cursor = from.min(self.setup.preset.end());
        self.is_racing = matches!(travel, CursorMove::ToTheEnd | CursorMove::Until(_));
        self.seek_began = Instant::now();
        self.player.send(Request { setup: self.setup.clone(), from, travel });
    }

    pub fn pause(&mut self) {
        self.playback.is_playing = false;
        if self.is_racing() {
            self.go(self.cursor, CursorMove::Stay);
        }
    }

    pub fn is_racing(&self) -> bool {
        self.is_racing && self.player.is_busy()
    }

    pub fn is_moving(&self) -> bool {
        self.playback.is_playing || self.is_racing()
    }

    /// Whether the snapshot has yet to catch up with the cursor.
    pub fn is_seeking(&self) -> bool {
        self.player.is_busy()
    }

    /// How far the run has been replayed toward the cursor, once that has taken a while.
    pub fn replayed_share(&self) -> Option<f64> {
        self.player.share().filter(|_| self.seek_began.elapsed() > Duration::from_millis(400))
    }

    /// The share that is done of the work that is furthest behind.
    pub fn share(&self) -> Option<f64> {
        let curves = [&self.curves, &self.second_curves].map(CurveFeed::share);
        curves.into_iter().chain([self.player.share(), self.sweep.share()]).flatten().reduce(f64::min)
    }

    /// Whether any worker still owes an answer.
    pub fn is_busy(&self) -> bool {
        let feeds = [&self.curves, &self.second_curves, &self.watched_curves, &self.old_curves];
        self.is_seeking()
            || self.exact_service.is_busy()
            || self.queries.is_busy()
            || self.snapshot.iter().flat_map(|snapshot| &snapshot.agents).any(|agent| !agent.is_complete())
                && self.problem.is_none()
            || self.gammon.is_busy()
            || self.sweep.is_busy()
            || feeds.iter().any(|feed| feed.is_busy())
    }

    pub fn is_at_end(&self) -> bool {
        self.cursor >= self.setup.preset.end()
    }

    /// Why this preset cannot run. This waits for it to compile.
    pub fn check(&self, preset: &Arc<Preset>) -> Result<(), Invalid> {
        let setup = if Arc::ptr_eq(preset, &self.setup.preset) {
            self.setup.clone()
        } else {
            self.setup.edited(preset.clone())
        };
        setup.experiment().map(drop)
    }

    /// The world as the run starts, once it has been compiled.
    pub fn world(&self) -> Option<&Environment> {
        Some(&self.snapshot.as_ref()?.experiment.problem().world)
    }

    /// The truth about an agent, if it has been worked out for a world of the snapshot's shape.
    pub fn ground_truth(&self, agent: usize) -> Option<&GroundTruth> {
        self.exact.as_ref()?.ground_truths.get(agent)
    }

    /// Takes in the workers' answers. An error is the message of a panic in one of them.
    pub fn receive(&mut self) -> Result<(), String> {
        match self.player.receive()? {
            Some(Ok(snapshot)) => {
                // While a seek is under way the cursor is its goal, and an older snapshot must not pull it back.
                if !self.player.is_busy() || self.is_racing {
                    self.cursor = snapshot.cursor;
                }
                (self.snapshot, self.problem) = (Some(Arc::new(snapshot)), None);
            }
            Some(Err(problem)) => (self.problem, self.playback.is_playing) = (Some(problem), false),
            None => {}
        }
        let problem = self.snapshot.as_ref().map(|snapshot| &snapshot.agents[0].problem);
        let fits = |exact: &Exact| problem.is_some_and(|problem| problem.has_shape_of(&exact.problem));
        self.exact = self.exact_service.receive()?.or(self.exact.take()).filter(fits);
        self.queries.receive()?;
        self.gammon.receive()?;
        self.sweep.receive()?;

        [&mut self.curves, &mut self.second_curves, &mut self.watched_curves, &mut self.old_curves]
            .into_iter()
            .try_for_each(CurveFeed::receive)
    }

    /// Moves the cursor on, if it is playing and the last move has been shown.
    pub fn play(&mut self, seconds: f64) {
        self.playback.pass_time(seconds);
        if self.playback.is_playing && !self.player.is_busy() {
            let preset = &self.setup.preset;
            if self.is_at_end() {
                self.playback.is_playing = false;
            } else if let Some((from, travel)) =
                self.playback.next_move(self.cursor, preset.clock(), preset.length())
            {
                self.go(from, travel);
            }
        }
    }

    /// Asks the workers for whatever the view shows and they have not been asked yet. True if
    /// that changed what is to be drawn.
    pub fn request(&mut self, view: &View, ui_state: &mut UiState) -> bool {
        let preset = self.setup.preset.clone();
        let front = ui_state.front_panel(view, &preset);
        match preset.sweep.clone() {
            // A sweep that goes out of sight stops, and carries on when it is back.
            Some(_) if ui_state.has_stopped_sweep || front != Some(Panel::Sweep) => self.sweep.stop(),
            sweep => self.sweep.follow(
                sweep.is_some().then_some(&self.sweep_setup),
                (sweep.unwrap_or_default(), view.against_optimum),
            ),
        }

        if !preset.world.is_game() {
            self.request_for_a_world(view, ui_state);
            return false;
        }
        let wants = [
            [Panel::Strength, Panel::Openings]
                .iter()
                .any(|panel| view.panels.contains(panel) || front == Some(*panel)),
            ui_state.is_driving,
        ];
        self.snapshot
            .as_ref()
            .is_some_and(|snapshot| self.gammon.follow(&self.setup, snapshot, &mut ui_state.gammon, wants))
    }

    fn request_for_a_world(&mut self, view: &View, ui_state: &UiState) {
        let View { against_optimum, axis, .. } = *view;
        let ask = |metric: Metric| {
            let is_running_total = metric.is_added_up(view.running_total);
            let style = Style { axis, is_median: view.plots_median(metric) };
            Question {
                metric,
                is_running_total,
                against_optimum,
                style,
                smoothing: view.smoothing.0 as u64,
                watched: false,
            }
        };
        let question = ask(view.curve);
        let shows = |panel| {
            view.panels.contains(&panel) || [ui_state.enlarged, ui_state.side_panel].contains(&Some(panel))
        };
        let wants_curves = [Panel::Curves, Panel::Seeds, Panel::Results].into_iter().any(shows);
        self.curves.follow(wants_curves.then_some(&self.ensemble_setup), question);
        self.second_curves
            .follow(shows(Panel::SecondCurve).then_some(&self.ensemble_setup), ask(view.second_curve));
        self.old_curves.follow(self.old_future.as_ref().filter(|_| wants_curves), question);
        self.watched_curves.follow(
            ui_state.shows_watched_curve.then_some(&self.setup),
            Question { watched: true, ..question },
        );

        if let Some(snapshot) = &self.snapshot {
            let editing_at = ui_state.is_editing_map.then(|| ui_state.edits_at(self.cursor));
            let wanted = exact::Request {
                snapshot: snapshot.clone(),
                against_optimum,
                appraise: shows(Panel::Policies),
                survey: shows(Panel::Coverage)
                    || self.setup.preset.agents.iter().any(|agent| agent.learner.learns_from_a_log()),
                editing_at,
            };
            let is_due = self.exact_asked.as_ref().is_none_or(|asked| {
                // Playback must not keep interrupting a long solve, but an edit should.
                let is_edited = !Arc::ptr_eq(&asked.snapshot.experiment, &snapshot.experiment);
                let has_moved = !Arc::ptr_eq(&asked.snapshot, snapshot) && !self.exact_service.is_busy();
                let options = |request: &exact::Request| {
                    (request.against_optimum, request.appraise, request.survey, request.editing_at.is_some())
                };
                is_edited || has_moved || options(asked) != options(&wanted)
            });
            if is_due {
                self.exact_service.send(self.exact_asked.insert(wanted).clone());
            }
        }
    }
}

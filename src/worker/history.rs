//! Samples one state's estimates through the whole of a watched run.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Setup, Worker, WorkerLink};

const POINTS: u64 = 500;

#[derive(Clone)]
pub struct History {
    pub agent: usize,
    pub state: usize,
    pub ticks: Vec<f64>,
    pub state_values: Vec<f64>,
    /// By action, then by tick.
    pub action_values: Vec<Vec<f64>>,
}

#[derive(Default)]
pub struct HistoryWorker;

impl Worker for HistoryWorker {
    /// The set-up, the agent and the state.
    type Request = (Arc<Setup>, usize, usize);
    type Answer = History;

    fn handle(
        &mut self,
        (setup, agent, state): Self::Request,
        outlet: &WorkerLink<History>,
    ) -> Option<History> {
        let (experiment, preset) = (setup.experiment().ok()?, &setup.preset);
        let mdp = &experiment.task().mdp;
        (agent < preset.agents.len() && state < mdp.state_count()).then_some(())?;
        let mut run = experiment.watched_run(agent, preset.watch_seed.0 as u64);
        let mut row = vec![0.0; mdp.action_count()];
        let action_values = vec![Vec::new(); row.len()];
        let mut history =
            History { agent, state, ticks: Vec::new(), state_values: Vec::new(), action_values };
        let (clock, points, mut shown) = (preset.clock(), POINTS.min(preset.length()), Instant::now());
        for tick in (0..=points).map(|point| (preset.length() * point).div_ceil(points)) {
            while !run.advance(clock.stop(clock.after(tick)), 1 << 16, &mut Vec::new()) {
                (!outlet.is_stale()).then_some(())?;
            }
            run.estimates().action_values(state, &mut row);
            history.ticks.push(tick as f64);
            history.state_values.push(run.estimates().state_value(state));
            history.action_values.iter_mut().zip(&row).for_each(|(values, &value)| values.push(value));
            if shown.elapsed() > Duration::from_millis(100) {
                (!outlet.is_stale()).then_some(())?;
                outlet.send_partial(history.clone());
                shown = Instant::now();
            }
        }
        Some(history)
    }
}

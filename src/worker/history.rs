//! Samples one state's estimates through the whole of a watched run.

use std::time::{Duration, Instant};

use super::{JobLink, Setup};
use crate::agent::Estimates;
use crate::world::{Environment, State};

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

impl History {
    /// None if it was abandoned, or if there is no such agent or state.
    pub fn of(setup: &Setup, agent: usize, state: usize, link: &JobLink<Self>) -> Option<Self> {
        let (experiment, preset) = (setup.experiment().ok()?, &setup.preset);
        let mut run =
            preset.agents.get(agent).map(|_| experiment.watched_run(agent, preset.watch_seed.0 as u64))?;
        let world = Some(run.world()).filter(|world| state < world.state_count())?;
        let action_values = vec![Vec::new(); world.action_count()];
        let mut history = Self { agent, state, ticks: Vec::new(), state_values: Vec::new(), action_values };
        let (clock, points, mut shown) = (preset.clock(), POINTS.min(preset.length()), Instant::now());
        for tick in (0..=points).map(|point| (preset.length() * point).div_ceil(points)) {
            while !run.advance(clock.stop(clock.after(tick)), 1 << 16, &mut Vec::new()) && !link.is_stale() {}
            if link.is_stale() {
                return None;
            }
            match world {
                Environment::Finite(_) => history.add(tick, run.estimates()?, state),
                _ => history.add(tick, run.estimates_at_points()?, world.point(state)),
            }
            if shown.elapsed() > Duration::from_millis(100) {
                link.send_partial(history.clone());
                shown = Instant::now();
            }
        }
        Some(history)
    }

    fn add<S: State>(&mut self, tick: u64, estimates: &dyn Estimates<S>, state: S) {
        let mut row = vec![0.0; self.action_values.len()];
        estimates.action_values(state, &mut row);
        self.ticks.push(tick as f64);
        self.state_values.push(estimates.state_value(state));
        self.action_values.iter_mut().zip(row).for_each(|(values, value)| values.push(value));
    }
}

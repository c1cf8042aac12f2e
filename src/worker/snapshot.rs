//! One agent at one moment, as the window draws it. Nothing that is read from here makes an agent compute.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::agent::model_based::model::Model;
use crate::agent::{Estimates, Explanation};
use crate::run::{Move, Progress, Route, Run, SelfPlay, Timeline, TrailStep, start_value};
use crate::solver::{Aim, Problem};
use crate::value::Function;
use crate::world::Environment;

/// A table with more state-action pairs than this is read as it is, since each read is only a look-up.
const MOST_COPIED_PAIRS: usize = 2000;

/// A run at one moment. It shares nothing that can change.
pub struct AgentSnapshot {
    pub problem: Arc<Problem>,
    /// The world that its states are numbered in.
    pub world: Environment,
    pub progress: Progress,
    /// The last step, unless the episode has only just begun.
    pub explanation: Option<Explanation>,
    pub trail: Vec<TrailStep>,
    pub route: Route,
    /// The greedy moves that are as good as the route's.
    pub tied_moves: Vec<Move>,
    /// The policy whose values its rule converges to.
    pub aim: Aim,
    pub start_value: f64,
    /// What a planner is doing.
    pub activity: Option<String>,
    readings: Option<Readings>,
    run: Box<dyn Run>,
}

impl AgentSnapshot {
    pub(super) fn new(timeline: &Timeline) -> Self {
        let run = timeline.run();
        let (route, world, [aim, eventual_behaviour]) = (Route::of(run), run.world(), run.aims());
        let tied_moves = run
            .problem()
            .finite()
            .zip(run.estimates())
            .map(|(task, estimates)| route.tied_moves(&task.mdp, estimates));
        let is_copied = run.internals().function.is_some() || world.size().pairs() <= MOST_COPIED_PAIRS;
        let readings = world.finite().filter(|_| is_copied).map(|mdp| Readings {
            states: (0..mdp.state_count()).map(|_| OnceLock::new()).collect(),
            read: AtomicUsize::new(0),
            wanted: AtomicUsize::new(run.progress().state.unwrap_or(0)),
            aims: [aim.clone(), eventual_behaviour],
        });
        Self {
            problem: run.problem().clone(),
            progress: *run.progress(),
            explanation: timeline.explanation().cloned(),
            trail: timeline.trail(),
            tied_moves: tied_moves.unwrap_or_default(),
            start_value: start_value(run),
            activity: run.activity(),
            run: dyn_clone::clone_box(run),
            world,
            route,
            aim,
            readings,
        }
    }

    /// Reads the agent's estimates until `deadline`. False once there are none left to read.
    pub(super) fn read_until(&self, deadline: Instant) -> bool {
        let Some((readings, estimates)) = self.readings.as_ref().zip(self.run.estimates()) else {
            return false;
        };
        let (states, actions) = (readings.states.len(), self.world.action_count());
        while !self.is_complete() && Instant::now() < deadline {
            // Reversing the bits spreads the first readings evenly over the world.
            let next = readings.read.load(Ordering::Relaxed);
            let spread = next
                .reverse_bits()
                .checked_shr(usize::BITS - states.next_power_of_two().ilog2())
                .unwrap_or(0);
            for state in
                [readings.wanted.load(Ordering::Relaxed), spread].into_iter().filter(|&state| state < states)
            {
                readings.states[state].get_or_init(|| Reading::new(estimates, state, actions));
            }
            readings.read.store(next + 1, Ordering::Release);
        }
        !self.is_complete()
    }

    /// Whether every state's estimates have been read. With very many features, that takes a while.
    pub fn is_complete(&self) -> bool {
        self.readings.as_ref().is_none_or(|readings| {
            readings.read.load(Ordering::Acquire) >= readings.states.len().next_power_of_two()
        })
    }

    /// Asks for this state's estimates to be read next.
    pub fn hurry(&self, state: usize) {
        self.readings.iter().for_each(|readings| readings.wanted.store(state, Ordering::Relaxed));
    }

    /// Its estimates, if its states can be listed. Those that have not been read yet are NaN.
    pub fn estimates(&self) -> Option<&dyn Estimates> {
        self.world.finite()?;
        self.readings.as_ref().map(|readings| readings as &dyn Estimates).or_else(|| self.run.estimates())
    }

    /// How often it has taken each action in a state, or in a bin.
    pub fn visits(&self, state: usize) -> Option<&[u32]> {
        self.run.visits(state)
    }

    /// A planner's values as its sweep began.
    pub fn old_values(&self) -> Option<&[f64]> {
        self.run.old_values()
    }

    /// The model that it has learned.
    pub fn model(&self) -> Option<&Model> {
        self.run.internals().model
    }

    /// Its features and weights.
    pub fn function(&self) -> Option<&Function> {
        self.run.internals().function
    }

    /// Its game of backgammon.
    pub fn self_play(&self) -> Option<&SelfPlay> {
        self.run.self_play()
    }

    /// The agent itself. Asking it can take any time, so this is for workers and never for the window.
    pub fn run(&self) -> &dyn Run {
        &*self.run
    }
}

/// An agent's estimates, as far as they have been read.
struct Readings {
    states: Vec<OnceLock<Reading>>,
    read: AtomicUsize,
    wanted: AtomicUsize,
    aims: [Aim; 2],
}

struct Reading {
    value: f64,
    /// The action values, the behaviour and the greedy policy, one after another.
    rows: Box<[f64]>,
    indices: Option<Box<(&'static str, Vec<f64>)>>,
}

impl Reading {
    fn new(estimates: &dyn Estimates, state: usize, actions: usize) -> Self {
        let mut rows = vec![0.0; 3 * actions].into_boxed_slice();
        estimates.action_values(state, &mut rows[..actions]);
        estimates.behaviour_policy(state, &mut rows[actions..2 * actions]);
        estimates.greedy_policy(state, &mut rows[2 * actions..]);
        Self { value: estimates.state_value(state), rows, indices: estimates.indices(state).map(Box::new) }
    }
}

impl Readings {
    fn copy_row(&self, state: usize, which: usize, row: &mut [f64]) {
        match self.states[state].get() {
            Some(reading) => row.copy_from_slice(&reading.rows[which * row.len()..][..row.len()]),
            None => row.fill(f64::NAN),
        }
    }
}

impl Estimates for Readings {
    fn action_values(&self, state: usize, row: &mut [f64]) {
        self.copy_row(state, 0, row);
    }

    fn behaviour_policy(&self, state: usize, row: &mut [f64]) {
        self.copy_row(state, 1, row);
    }

    fn greedy_policy(&self, state: usize, row: &mut [f64]) {
        self.copy_row(state, 2, row);
    }

    fn state_value(&self, state: usize) -> f64 {
        self.states[state].get().map_or(f64::NAN, |reading| reading.value)
    }

    fn aim(&self) -> Aim {
        self.aims[0].clone()
    }

    fn eventual_behaviour(&self) -> Aim {
        self.aims[1].clone()
    }

    fn indices(&self, state: usize) -> Option<(&'static str, Vec<f64>)> {
        self.states[state].get()?.indices.as_deref().cloned()
    }
}

//! Moves a watched run to any moment, by restoring a checkpoint and replaying.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Plan, Progress, Run, Stop};
use crate::agent::probe::ChoiceReason;
use crate::agent::{Experience, Explanation};
use crate::solver::Interrupt;
use crate::world::MoveDetails;

/// The most steps that a trail shows. They are replayed with the probe on.
const TRAIL: usize = 400;
/// Effort between looks at the interrupt.
const STRIDE: u64 = 1 << 13;
const FIRST_SPACING: u64 = 1 << 16;
const MAX_CHECKPOINTS: usize = 2048;

/// One move of the current episode.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrailStep {
    pub experience: Experience<usize>,
    pub details: MoveDetails,
    pub reason: ChoiceReason,
    pub place: [f64; 4],
}

/// A watched run, and its past.
#[derive(Clone)]
pub struct Timeline {
    run: Box<dyn Run>,
    explanation: Explanation,
    /// How many of the latest steps were taken with the probe on.
    explained: u64,
    trail: VecDeque<TrailStep>,
    /// In order, from the very start.
    checkpoints: Vec<Arc<dyn Run>>,
    /// Effort between checkpoints. It doubles whenever they outgrow the budget.
    spacing: u64,
    budget_bytes: usize,
    /// A second copy of the run, which goes ahead to lay checkpoints.
    scout: Option<Box<dyn Run>>,
}

impl Timeline {
    /// `run` must be fresh and watched. Its checkpoints will take at most `budget_bytes`, or one copy.
    pub fn new(run: Box<dyn Run>, budget_bytes: usize) -> Self {
        Self {
            checkpoints: vec![dyn_clone::clone_box(&*run).into()],
            // Copying a large table must not cost more than the steps between copies.
            spacing: FIRST_SPACING.max(run.bytes() as u64 / 8),
            run,
            explanation: Explanation::default(),
            explained: 0,
            trail: VecDeque::new(),
            budget_bytes,
            scout: None,
        }
    }

    /// The run at the cursor.
    pub fn run(&self) -> &dyn Run {
        &*self.run
    }

    /// The last step, unless the episode has only just begun.
    pub fn explanation(&self) -> Option<&Explanation> {
        (self.explained > 0 && self.run.progress().step > 0).then_some(&self.explanation)
    }

    /// The latest moves of the current episode.
    pub fn trail(&self) -> Vec<TrailStep> {
        let in_episode = self.trail.len().min(self.run.progress().step as usize);
        self.trail.range(self.trail.len() - in_episode..).copied().collect()
    }

    /// The memory that its checkpoints take.
    pub fn checkpoint_bytes(&self) -> usize {
        self.checkpoints.iter().map(|checkpoint| checkpoint.bytes()).sum()
    }

    /// Goes to `stop`, forward or back. False if it was interrupted on the way.
    pub fn seek(&mut self, stop: Stop, interrupt: Interrupt) -> bool {
        self.seek_reporting(stop, &|_| interrupt())
    }

    /// The same, with an `interrupt` that is shown how far the run has come.
    pub fn seek_reporting(&mut self, stop: Stop, interrupt: &dyn Fn(&Progress) -> bool) -> bool {
        let lead_in = TRAIL as u64 + 1;
        let before = |steps: u64| if steps == u64::MAX { steps } else { steps.saturating_sub(lead_in) };
        // Where an episode's end is asked for, it is explained from its start if it is short.
        let step = if stop.step == u64::MAX { 0 } else { before(stop.step) };
        let quiet_stop = Stop { episode: stop.episode, step, total_steps: before(stop.total_steps) };
        let is_explained = self.explained >= lead_in.min(self.run.progress().step);
        let is_near = !self.run.progress().has_passed(stop) && self.run.progress().has_reached(quiet_stop);
        if !(is_near && is_explained || self.hurry_to(quiet_stop, interrupt)) {
            return false;
        }
        for _ in 0..4 * lead_in {
            if !self.step(stop) {
                break;
            }
        }
        let step = self.run.progress().step;
        if self.run.progress().has_reached(stop) && self.explained >= lead_in.min(step) {
            return true;
        }
        // The episode is long, or it ended before the probe was on. Find its end, and aim for that.
        self.hurry_to(stop, interrupt)
            && self.seek_reporting(Stop::after_steps(self.run.progress().total_steps), interrupt)
    }

    /// Takes one step toward `stop` with the probe on. False if it got there without one.
    pub fn step(&mut self, stop: Stop) -> bool {
        if !self.run.explain_step(stop, &mut self.explanation) {
            return false;
        }
        self.explained += 1;
        if let Some(experience) = self.explanation.experience {
            if self.trail.len() == TRAIL {
                self.trail.pop_front();
            }
            let (details, reason) = (self.explanation.details, self.explanation.choice.reason);
            self.trail.push_back(TrailStep { experience, details, reason, place: self.explanation.place });
        }
        true
    }

    /// Goes to `stop` with the probe off.
    fn hurry_to(&mut self, stop: Stop, interrupt: &dyn Fn(&Progress) -> bool) -> bool {
        let usable = self.checkpoints.partition_point(|checkpoint| !checkpoint.progress().has_passed(stop));
        let checkpoint = &self.checkpoints[usable.max(1) - 1];
        if self.run.progress().has_passed(stop)
            || checkpoint.progress().total_steps > self.run.progress().total_steps
        {
            self.run = dyn_clone::clone_box(&**checkpoint);
        }
        self.explained = 0;
        self.trail.clear();
        let mut episodes = Vec::new();
        while !self.run.advance(stop, STRIDE, &mut episodes) {
            episodes.clear();
            Self::keep(&mut self.checkpoints, &mut self.spacing, self.budget_bytes, &*self.run);
            if interrupt(self.run.progress()) {
                return false;
            }
        }
        true
    }

    /// Lays a few more checkpoints on the way to `end`. False once they reach it.
    pub fn scout(&mut self, end: Stop) -> bool {
        let last = &self.checkpoints[self.checkpoints.len() - 1];
        let is_behind = |scout: &dyn Run| scout.progress().total_steps < last.progress().total_steps;
        let scout = match &mut self.scout {
            Some(scout) if !is_behind(&**scout) => scout,
            slot => slot.insert(dyn_clone::clone_box(&**last)),
        };
        let arrived = scout.advance(end, STRIDE, &mut Vec::new());
        Self::keep(&mut self.checkpoints, &mut self.spacing, self.budget_bytes, &**scout);
        !arrived
    }

    fn keep(checkpoints: &mut Vec<Arc<dyn Run>>, spacing: &mut u64, budget_bytes: usize, run: &dyn Run) {
        let last = checkpoints[checkpoints.len() - 1].effort();
        if run.effort() < last.saturating_add(*spacing) {
            return;
        }
        if run.bytes() > budget_bytes {
            return;
        }
        checkpoints.push(dyn_clone::clone_box(run).into());
        let bytes = |checkpoints: &[Arc<dyn Run>]| checkpoints.iter().map(|c| c.bytes()).sum::<usize>();
        while checkpoints.len() > 1
            && (checkpoints.len() > MAX_CHECKPOINTS || bytes(checkpoints) > budget_bytes)
        {
            *checkpoints = checkpoints.iter().step_by(2).cloned().collect();
            *spacing = spacing.saturating_mul(2);
        }
    }

    /// Switches to a plan under which nothing differs before `agreed`, and keeps the checkpoints up to there.
    pub fn branch(&mut self, plan: &Arc<Plan>, agreed: Stop) {
        let kept = self.checkpoints.partition_point(|checkpoint| !checkpoint.progress().has_reached(agreed));
        self.checkpoints.truncate(kept.max(1));
        for checkpoint in &mut self.checkpoints {
            self.run = dyn_clone::clone_box(&**checkpoint);
            self.run.adopt(plan.clone());
            *checkpoint = dyn_clone::clone_box(&*self.run).into();
        }
        (self.explained, self.scout) = (0, None);
        self.trail.clear();
    }

    /// The total steps at the latest checkpoint before this many.
    pub fn checkpoint_before(&self, total_steps: u64) -> Option<u64> {
        self.checkpoints
            .iter()
            .map(|checkpoint| checkpoint.progress().total_steps)
            .rfind(|&steps| steps < total_steps)
    }
}

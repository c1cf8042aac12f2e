//! Dynamic programming (Sutton & Barto, chapter 4; Russell & Norvig, chapter 17).
//!
//! A planner is given the model. It sweeps over the states and backs each one up:
//!
//! ```text
//! evaluating π:      V(s) ← Σ π(a|s) [ R(s,a) + γ Σ P(s′|s,a) V(s′) ]
//! value iteration:   V(s) ← max over a of the same bracket
//! ```
//!
//! Policy iteration evaluates until the values settle, and then makes π greedy in one sweep. Modified
//! policy iteration evaluates for a fixed number of sweeps. Tied actions share π equally.

use std::sync::Arc;

use smallvec::smallvec;

use crate::agent::algorithm::*;
use crate::agent::exploration::Scratch;
use crate::agent::probe::{Lookahead, Rule, Source, Update};
use crate::agent::step_size::InitialValue;
use crate::agent::{Estimates, Explanation, Probe, Sweeper};
use crate::format::significant;
use crate::param::{Setting, Tunable};
use crate::solver::{Aim, Policy, Task, share_among_best};
use crate::world::{FiniteMdp, Role};
use crate::{choice, number, settings};

/// Action values this close are tied, so that rounding does not pick a winner.
const TIE: f64 = 1e-10;

choice! {
    /// Whether a backup reads the previous sweep's values, as the textbooks' tables do, or the
    /// newest ones, which is faster.
    Arrays("arrays", "Sweep with"), live true { Two: "two arrays", InPlace: "one, in place" }
}
choice! {
    /// Where exits pay on leaving: whether they hold that reward from the start, as in Russell & Norvig, or
    /// start like any other state and get it from the first sweep, as in Berkeley's CS188.
    Exits("exits", "Exits start"), live false { Known: "at their reward", Swept: "like other states" }
}

number! {
    /// Evaluation ends when no value changes by this much in a sweep.
    Tolerance("tolerance", "Tolerance θ") = 0.01, Real [1e-12, 1e9], slider [0.001, 1.0], live true
}
number! {
    /// How many sweeps of evaluation come between improvements.
    EvaluationSweeps("evaluation_sweeps", "Sweeps k") = 3.0, Count [1.0, 1e6], slider [1.0, 100.0], live true
}

/// When policy iteration stops evaluating and improves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Evaluation,
    ValueIteration,
    PolicyIteration(Tolerance),
    Modified(EvaluationSweeps),
}

settings! {
    pub struct SweepSettings { arrays: Arrays, exits: Exits, initial_value: InitialValue }
}
settings! {
    pub struct PolicyIterationSettings { tolerance: Tolerance, arrays: Arrays, exits: Exits, initial_value: InitialValue }
}
settings! {
    pub struct ModifiedSettings { evaluation_sweeps: EvaluationSweeps, arrays: Arrays, exits: Exits, initial_value: InitialValue }
}

/// Dynamic programming on a known world, one backup at a time.
#[derive(Clone)]
pub struct Planner {
    task: Arc<Task>,
    method: Method,
    arrays: Arrays,
    exits: Exits,
    values: Vec<f64>,
    /// The values as the sweep began.
    previous: Vec<f64>,
    policy: Arc<Policy>,
    improving: bool,
    /// Sweeps since the last improvement, counting the one under way.
    evaluations: u64,
    improvements: u64,
    largest_change: f64,
    /// In how many states the latest improvement changed the policy.
    policy_changes: usize,
}

impl Exits {
    /// The value of a state that is never backed up. An exit that pays nothing is always such.
    fn fixed_value(self, mdp: &FiniteMdp, state: usize) -> Option<f64> {
        mdp.exit_value(state).filter(|&value| self == Self::Known || value == 0.0)
    }
}

impl Planner {
    /// Starts from `policy`, and the settings' initial value.
    pub fn new(task: Arc<Task>, method: Method, settings: SweepSettings, policy: Arc<Policy>) -> Self {
        let initial =
            |state| settings.exits.fixed_value(&task.mdp, state).unwrap_or(settings.initial_value.0);
        let values: Vec<f64> = (0..task.mdp.state_count()).map(initial).collect();
        Self {
            previous: values.clone(),
            values,
            task,
            method,
            arrays: settings.arrays,
            exits: settings.exits,
            policy,
            improving: false,
            evaluations: 0,
            improvements: 0,
            largest_change: f64::INFINITY,
            policy_changes: 0,
        }
    }

    fn look_ahead(&self, state: usize, values: &[f64], row: &mut [f64]) {
        for (action, value) in row.iter_mut().enumerate() {
            *value = self.task.mdp.action_value(state, action, self.task.gamma, values);
        }
    }

    /// Sorts the backup's terms by next state, as the textbooks write them.
    fn explain(&self, state: usize, read: &[f64], row: &[f64], new: f64, explanation: &mut Explanation) {
        let (mdp, mut weights) = (&self.task.mdp, std::mem::take(&mut explanation.choice.probabilities));
        self.policy.row(state).clone_into(&mut weights);
        if self.improving || self.method == Method::ValueIteration {
            let best = row.iter().position(|&value| value == new);
            weights
                .iter_mut()
                .enumerate()
                .for_each(|(action, weight)| *weight = f64::from(best == Some(action)));
        }
        let mut reward = 0.0;
        for action in mdp.actions(state).filter(|&action| weights[action] > 0.0) {
            reward += weights[action] * mdp.expected_reward(state, action);
            for outcome in mdp.outcomes(state, action) {
                let (Some(next), weight) = (outcome.onward(), weights[action] * outcome.probability) else {
                    continue;
                };
                explanation.add_source(Source { state: next, action: None, weight, value: read[next] });
            }
        }
        let next_value = explanation.sources.iter().map(|source| source.weight * source.value).sum();
        let target = Lookahead { reward, gamma: self.task.gamma, next_value };
        explanation.updates.push(Update::new(
            self.rule(),
            (state, None),
            self.values[state],
            target,
            None,
            new,
        ));
        explanation.choice.probabilities = weights;
    }

    fn rule(&self) -> &'static Rule {
        match self.method {
            Method::Evaluation => &EVALUATION,
            Method::ValueIteration => &VALUE_ITERATION,
            _ if self.improving => &IMPROVING,
            _ => &EVALUATING,
        }
    }
}

impl Sweeper for Planner {
    fn begin_sweep(&mut self, task: &Arc<Task>, states: &mut Vec<usize>) {
        self.task = task.clone();
        self.improving = match self.method {
            _ if self.improving => false,
            Method::Evaluation | Method::ValueIteration => false,
            Method::PolicyIteration(tolerance) => self.largest_change < tolerance.0,
            Method::Modified(sweeps) => self.evaluations as f64 >= sweeps.0,
        };
        if self.improving {
            self.improvements += 1;
            self.evaluations = 0;
            self.policy_changes = 0;
        } else {
            self.evaluations += 1;
        }
        self.largest_change = 0.0;
        let mdp = &task.mdp;
        for (state, value) in self.values.iter_mut().enumerate() {
            *value = self.exits.fixed_value(mdp, state).unwrap_or(*value);
        }
        self.previous.clone_from(&self.values);
        states.extend((0..mdp.state_count()).filter(|&state| {
            mdp.role(state) != Role::Wall
                && self.exits.fixed_value(mdp, state).is_none()
                && !mdp.board().is_some_and(|board| board.is_passed_through(state))
        }));
    }

    fn back_up(&mut self, state: usize, probe: &mut impl Probe) {
        let row: &mut Scratch = &mut smallvec![0.0; self.task.mdp.action_count()];
        let row = &mut row[..];
        let read = if self.arrays == Arrays::Two { &self.previous } else { &self.values };
        self.look_ahead(state, read, row);
        probe.record(|explanation| row.clone_into(&mut explanation.choice.values));

        let takes_best = self.improving || self.method == Method::ValueIteration;
        let new = if takes_best {
            row.iter().copied().fold(f64::NEG_INFINITY, f64::max)
        } else {
            self.task.mdp.actions(state).map(|action| self.policy.row(state)[action] * row[action]).sum()
        };
        probe.record(|explanation| self.explain(state, read, row, new, explanation));

        if self.improving {
            share_among_best(row, TIE);
            if self.policy.row(state) != row {
                Arc::make_mut(&mut self.policy).row_mut(state).copy_from_slice(row);
                self.policy_changes += 1;
            }
        }
        self.largest_change = self.largest_change.max((new - self.values[state]).abs());
        self.values[state] = new;
    }

    fn activity(&self) -> String {
        let change = significant(self.largest_change, 2);
        match (self.method, self.improving, self.policy_changes) {
            (Method::Evaluation | Method::ValueIteration, ..) => format!("largest change {change}"),
            (_, true, 0) => "improving: no change".to_owned(),
            (_, true, changes) => format!("improving: {changes} changed"),
            (_, false, 0) if self.improvements > 0 => format!("policy stable, change {change}"),
            _ => format!("evaluating policy {}, change {change}", self.improvements + 1),
        }
    }

    fn old_values(&self) -> Option<&[f64]> {
        (self.arrays == Arrays::Two).then_some(&self.previous)
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) * (2 + self.task.mdp.action_count())
    }
}

impl Estimates for Planner {
    fn action_values(&self, state: usize, row: &mut [f64]) {
        self.look_ahead(state, &self.values, row);
    }

    fn state_value(&self, state: usize) -> f64 {
        self.values[state]
    }

    fn behaviour_policy(&self, state: usize, row: &mut [f64]) {
        if self.method == Method::ValueIteration {
            self.greedy_policy(state, row);
        } else {
            row.copy_from_slice(self.policy.row(state));
        }
    }

    fn greedy_policy(&self, state: usize, row: &mut [f64]) {
        if matches!(self.method, Method::Evaluation | Method::ValueIteration) {
            self.action_values(state, row);
            share_among_best(row, TIE);
        } else {
            row.copy_from_slice(self.policy.row(state));
        }
    }

    fn aim(&self) -> Aim {
        if self.method == Method::Evaluation { Aim::Fixed(self.policy.clone()) } else { Aim::Optimal }
    }

    fn eventual_behaviour(&self) -> Aim {
        self.aim()
    }
}

impl Tunable for Planner {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        match &mut self.method {
            Method::PolicyIteration(tolerance) => vec![tolerance, &mut self.arrays],
            Method::Modified(sweeps) => vec![sweeps, &mut self.arrays],
            _ => vec![&mut self.arrays],
        }
    }
}

const fn rule(operator: &'static str, pseudocode: &'static [&'static str], line: usize) -> Rule {
    Rule { operator, ..Rule::expected(pseudocode, line) }
}

const EVALUATION: Rule = rule(
    "Σ π(a|s)",
    &["for each sweep:", "  for each state s:", "    V(s) ← Σ π(a|s) [R(s,a) + γ Σ P(s′|s,a) V(s′)]"],
    2,
);
const VALUE_ITERATION: Rule = rule(
    "max",
    &[
        "for each sweep:",
        "  for each state s:",
        "    V(s) ← max [R(s,a) + γ Σ P(s′|s,a) V(s′)]",
        "π is greedy in V",
    ],
    2,
);
const TAKING_TURNS: &[&str] = &[
    "until π is stable:",
    "  evaluate, for some sweeps; in each state s:",
    "    V(s) ← Σ π(a|s) [R(s,a) + γ Σ P(s′|s,a) V(s′)]",
    "  improve, in one sweep; in each state s:",
    "    π(s) ← the best action, and V(s) ← its value",
];
const EVALUATING: Rule = rule("Σ π(a|s)", TAKING_TURNS, 2);
const IMPROVING: Rule = rule("max", TAKING_TURNS, 4);

/// Sweeps with a given policy.
pub struct PolicyEvaluation;

impl Algorithm for PolicyEvaluation {
    type Settings = SweepSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Policy evaluation",
        Purpose::PlanningWithAPolicy,
        GIVEN_THE_MODEL,
        "Computes one policy's values",
    );
}

impl<P: TableParts> Build<P> for PolicyEvaluation {
    fn build(settings: &SweepSettings, parts: &P) -> P::Run {
        parts.sweeping(Planner::new(parts.task(), Method::Evaluation, *settings, parts.policy()))
    }
}

/// Sweeps with the best action.
pub struct ValueIteration;

impl Algorithm for ValueIteration {
    type Settings = SweepSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Value iteration",
        Purpose::Planning,
        GIVEN_THE_MODEL,
        "Backs up the best action everywhere",
    );
}

impl<P: TableParts> Build<P> for ValueIteration {
    fn build(settings: &SweepSettings, parts: &P) -> P::Run {
        parts.sweeping(Planner::new(parts.task(), Method::ValueIteration, *settings, parts.policy()))
    }
}

impl Algorithm for PolicyIterationSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Policy iteration",
        Purpose::PlanningWithAPolicy,
        GIVEN_THE_MODEL,
        "Evaluates fully, then improves",
    );
}

impl<P: TableParts> Build<P> for PolicyIterationSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        let &Self { tolerance, arrays, exits, initial_value } = settings;
        parts.sweeping(Planner::new(
            parts.task(),
            Method::PolicyIteration(tolerance),
            SweepSettings { arrays, exits, initial_value },
            parts.policy(),
        ))
    }
}

impl Algorithm for ModifiedSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Modified policy iteration",
        Purpose::PlanningWithAPolicy,
        GIVEN_THE_MODEL,
        "Evaluates for k sweeps, then improves",
    );
}

impl<P: TableParts> Build<P> for ModifiedSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        let &Self { evaluation_sweeps, arrays, exits, initial_value } = settings;
        parts.sweeping(Planner::new(
            parts.task(),
            Method::Modified(evaluation_sweeps),
            SweepSettings { arrays, exits, initial_value },
            parts.policy(),
        ))
    }
}

//! Learning a model, and solving it: adaptive dynamic programming (Russell & Norvig, sections 21.2
//! and 21.3) and maximum-likelihood model-based learning (Sunberg's lectures).
//!
//! ```text
//! V(s) ← max over a of [ R(s,a) + γ Σ P(s′|s,a) V(s′) ],   with P and R from the counts
//! ```
//!
//! A passive agent averages over the actions that it took instead. A pair that has been tried too
//! seldom is worth the start value; where rewards are on states, R(s) plus γ times the start value.
//!
//! Solving starts from the last values and sweeps in place. A sweep skips each state whose successors
//! have not changed, so a step costs as much as the news is large, whatever the size of the world.

use std::sync::Arc;

use super::adp_explanation;
use super::model::{Model, Pair};
use crate::agent::algorithm::*;
use crate::agent::probe::{Backup, Lookahead, Rule};
use crate::agent::step_size::InitialValue;
use crate::agent::{Behaviour, Context, EstimateKind, Experience, Internals, Learner, Probe, TargetPolicy};
use crate::param::{Setting, Tunable};
use crate::value::{Table, Values};
use crate::world::grid::Rewards;
use crate::world::{FiniteMdp, Role};
use crate::{number, settings};

/// A smaller change than this is not passed on.
const SETTLED: f64 = 1e-6;
/// At γ = 1, a model that never ends has no values to settle on. After this many full solves in a row
/// have failed, each step gets one sweep until the episode ends.
const HOPELESS: u32 = 20;
const FULL_SOLVE: f64 = 100.0;

number! {
    /// The most sweeps in one solve. A few make it modified policy iteration; 500 solve it fully.
    PlanningSweeps("planning_sweeps", "Sweeps k") = 500.0, Count [1.0, 1e5], slider [1.0, 500.0], live true
}
number! {
    /// Nₑ: an action stays optimistic until it has been tried this often in a state.
    Tries("tries", "Tries Nₑ") = 5.0, Count [1.0, 1e9], slider [1.0, 100.0], live true
}
number! {
    /// R⁺: what is hoped to follow an action that has been tried too seldom.
    Optimism("optimism", "Optimism R⁺") = 2.0, Real [-1e9, 1e9], slider [0.0, 10.0], live false
}

settings! {
    pub struct AdpSettings { planning_sweeps: PlanningSweeps, initial_value: InitialValue }
}
settings! {
    pub struct ExploringSettings { tries: Tries, optimism: Optimism, planning_sweeps: PlanningSweeps }
}

/// Whether ADP values a given policy or seeks the best one, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Evaluates the policy that it follows, after every step.
    Passive,
    /// Finds the model's best policy, after every step.
    Active,
    /// The same, after every episode.
    Episodic,
}

/// Adaptive dynamic programming: it learns a model, and solves it.
#[derive(Clone)]
pub struct Adp {
    mode: Mode,
    sweeps: PlanningSweeps,
    tries: Tries,
    untried: f64,
    rewards_are_on_states: bool,
    is_exit: Arc<[bool]>,
    model: Model,
    q: Table,
    values: Vec<f64>,
    /// Each value as its predecessors last heard it.
    announced: Vec<f64>,
    /// The states that are due a backup in the next sweep, and in the one under way.
    due: Vec<usize>,
    sweeping: Vec<usize>,
    is_due: Vec<bool>,
    /// The γ and the Nₑ that the values are for.
    solved_for: (f64, Tries),
    row: Vec<f64>,
    backups: u64,
    failed_solves: u32,
}

impl Adp {
    /// It is told which states are exits and where rewards are paid, and nothing else about the world.
    pub fn new(mdp: &FiniteMdp, mode: Mode, sweeps: PlanningSweeps, tries: Tries, untried: f64) -> Self {
        let states = 0..mdp.state_count();
        let values: Vec<f64> = states.clone().map(|state| mdp.starting_value(state, untried)).collect();
        Self {
            mode,
            sweeps,
            tries,
            untried,
            rewards_are_on_states: mdp.board().is_some_and(|board| board.rewards == Rewards::OnLeaving),
            is_exit: states.map(|state| mdp.role(state) == Role::Exit).collect(),
            model: Model::new(values.len()),
            q: Table::of_actions(mdp, untried),
            announced: values.clone(),
            due: Vec::new(),
            sweeping: Vec::new(),
            is_due: vec![false; values.len()],
            values,
            solved_for: (f64::NAN, tries),
            row: vec![0.0; mdp.action_count()],
            backups: 0,
            failed_solves: 0,
        }
    }

    fn solve(&mut self, gamma: f64, just_left: usize, probe: &mut impl Probe) {
        if std::mem::replace(&mut self.solved_for, (gamma, self.tries)) != (gamma, self.tries) {
            self.model.sources().iter().for_each(|&state| make_due(state, &mut self.due, &mut self.is_due));
        }
        let mut sweeping = std::mem::take(&mut self.sweeping);
        for _ in 0..if self.failed_solves < HOPELESS { self.sweeps.0 as u64 } else { 1 } {
            std::mem::swap(&mut self.due, &mut sweeping);
            if sweeping.is_empty() {
                break;
            }
            for state in sweeping.drain(..) {
                self.is_due[state] = false;
                self.back_up(state, gamma, just_left, probe);
                if (self.values[state] - self.announced[state]).abs() > SETTLED {
                    self.announced[state] = self.values[state];
                    self.model
                        .entering(state)
                        .for_each(|pair| make_due(pair.state, &mut self.due, &mut self.is_due));
                }
            }
        }
        self.sweeping = sweeping;
        let has_failed = gamma == 1.0 && self.sweeps.0 >= FULL_SOLVE && !self.due.is_empty();
        self.failed_solves = if has_failed { self.failed_solves.saturating_add(1) } else { 0 };
    }

    fn back_up(&mut self, state: usize, gamma: f64, just_left: usize, probe: &mut impl Probe) {
        let (pairs, is_exit) = (self.model.leaving(state), self.is_exit[state]);
        let look_ahead = |pair: &Pair| pair.look_ahead(gamma, |next| self.values[next]);
        let (visits, reward_sum) =
            pairs.clone().fold((0.0, 0.0), |(n, sum), pair| (n + pair.count, sum + pair.reward_sum));
        let hoped = match is_exit {
            true => Lookahead::whole(reward_sum / visits),
            false if self.rewards_are_on_states => {
                Lookahead { reward: reward_sum / visits, gamma, next_value: self.untried }
            }
            false => Lookahead::whole(self.untried),
        };
        let trusted = pairs.filter(|pair| pair.count >= self.tries.0 && !is_exit);

        for (value, &old) in self.row.iter_mut().zip(self.q.row(state).values) {
            *value = if old == f64::NEG_INFINITY { old } else { hoped.value() };
        }
        trusted.clone().for_each(|pair| self.row[pair.action] = look_ahead(pair).value());
        self.q.set_row(state, &self.row);
        let best = self.q.row(state).best_action(0);
        let averages = self.mode == Mode::Passive && !is_exit;
        let share = |pair: &Pair| if averages { pair.count / visits } else { f64::from(pair.action == best) };
        let new = if averages {
            trusted.clone().map(|pair| share(pair) * self.row[pair.action]).sum()
        } else {
            self.row[best]
        };

        probe.record(|explanation| {
            let used: Vec<_> = trusted.map(|pair| (pair, share(pair))).filter(|used| used.1 > 0.0).collect();
            let rule = if used.is_empty() && !is_exit { &UNTRIED } else { &RULES[self.mode as usize] };
            let (is_main, values) = (state == just_left, &self.values[..]);
            adp_explanation::Backup { state, is_main, gamma, values, new, used, hoped, rule }
                .explain(explanation);
        });
        self.values[state] = new;
        self.backups += 1;
    }
}

fn make_due(state: usize, due: &mut Vec<usize>, is_due: &mut [bool]) {
    if !std::mem::replace(&mut is_due[state], true) {
        due.push(state);
    }
}

impl Learner for Adp {
    type State = usize;
    type Values = Table;
    const PLANS: bool = true;

    fn learn(
        &mut self,
        step: &Experience<usize>,
        context: &Context<impl Behaviour<usize> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        self.model.record(step, false);
        if step.terminated {
            self.failed_solves = 0;
        }
        make_due(step.state, &mut self.due, &mut self.is_due);
        if self.mode != Mode::Episodic || step.ends_episode() {
            self.solve(context.gamma, step.state, probe);
        } else {
            probe.record(|explanation| {
                explanation.remark = "It counts the step, and solves its model when the episode ends."
            });
        }
    }

    fn values(&self) -> &Table {
        &self.q
    }

    fn holds(&self) -> EstimateKind {
        if self.mode == Mode::Passive { EstimateKind::StateValues } else { EstimateKind::ActionValues }
    }

    fn state_value(&self, state: usize) -> Option<f64> {
        Some(self.values[state])
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        if self.mode == Mode::Passive { TargetPolicy::Behaviour } else { TargetPolicy::Greedy }
    }

    fn internals(&self) -> Internals<'_> {
        Internals { model: Some(&self.model), ..Internals::default() }
    }

    fn planning_effort(&self) -> u64 {
        4 * self.backups
    }

    fn bytes(&self) -> usize {
        self.q.bytes() + self.model.bytes() + 17 * self.values.len()
    }
}

impl Tunable for Adp {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        vec![&mut self.sweeps, &mut self.tries]
    }
}

const fn rule(operator: &'static str, pseudocode: &'static [&'static str]) -> Rule {
    Rule { operator, ..Rule::expected(pseudocode, 4) }
}

const ACTIVE: &[&str] = &[
    "at each step:",
    "  take the action that the model makes best, and see r and s′",
    "  add 1 to N(s,a,s′), and r to ρ(s,a)",
    "  sweep until the values settle, with P = N(s,a,s′)/N(s,a) and R = ρ/N(s,a):",
    "    V(s) ← max [R(s,a) + γ Σ P(s′|s,a) V(s′)]",
    "    an action that has been tried too seldom is worth what is hoped",
];
static RULES: [Rule; 3] = [
    rule(
        "Σ π(a|s)",
        &[
            "at each step:",
            "  take the policy's action, and see r and s′",
            "  add 1 to N(s,a,s′), and r to ρ(s,a)",
            "  sweep until the values settle, with P, R and π as counted:",
            "    V(s) ← Σ π(a|s) [R(s,a) + γ Σ P(s′|s,a) V(s′)]",
        ],
    ),
    rule("max", ACTIVE),
    rule(
        "max",
        &[
            "for each episode:",
            "  at each step, follow π or explore; add 1 to N(s,a,s′), and r to ρ(s,a)",
            "  at its end, P ← N(s,a,s′)/N(s,a) and R ← ρ/N(s,a)",
            "  sweep until the values settle, and make π greedy:",
            "    V(s) ← max [R(s,a) + γ Σ P(s′|s,a) V(s′)]",
            "    an untried action is worth the start value",
        ],
    ),
];
static UNTRIED: Rule = Rule {
    reward: "R",
    next_value: "what is hoped of an untried action",
    backup: Backup::Hope,
    ..Rule::expected(ACTIVE, 5)
};

/// Evaluates the policy that it is given.
pub struct PassiveAdp;

impl Algorithm for PassiveAdp {
    type Settings = AdpSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Passive ADP",
        Purpose::Prediction,
        (Data::OnPolicy, ModelUse::Learned),
        "Learns a model, and evaluates the policy in it",
    );
}

impl<P: TableParts> Build<P> for PassiveAdp {
    fn build(settings: &AdpSettings, parts: &P) -> P::Run {
        parts.acting(Adp::new(
            &parts.task().mdp,
            Mode::Passive,
            settings.planning_sweeps,
            Tries(1.0),
            settings.initial_value.0,
        ))
    }
}

/// Seeks the best policy, and does not explore.
pub struct ActiveAdp;

impl Algorithm for ActiveAdp {
    type Settings = AdpSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        is_usually_greedy: true,
        ..AlgorithmInfo::new(
            "Greedy ADP",
            Purpose::Control,
            MODEL_BASED,
            "Solves its learned model after every step",
        )
    };
}

impl<P: TableParts> Build<P> for ActiveAdp {
    fn build(settings: &AdpSettings, parts: &P) -> P::Run {
        parts.acting(Adp::new(
            &parts.task().mdp,
            Mode::Active,
            settings.planning_sweeps,
            Tries(1.0),
            settings.initial_value.0,
        ))
    }
}

impl Algorithm for ExploringSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        is_usually_greedy: true,
        ..AlgorithmInfo::new(
            "Exploring ADP",
            Purpose::Control,
            MODEL_BASED,
            "The same, and optimistic about an action until it is tried Nₑ times",
        )
    };
}

impl<P: TableParts> Build<P> for ExploringSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        parts.acting(Adp::new(
            &parts.task().mdp,
            Mode::Active,
            settings.planning_sweeps,
            settings.tries,
            settings.optimism.0,
        ))
    }
}

/// Seeks the best policy between episodes.
pub struct MaximumLikelihood;

impl Algorithm for MaximumLikelihood {
    type Settings = AdpSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Maximum-likelihood model",
        Purpose::Control,
        MODEL_BASED,
        "Solves its learned model after every episode; an untried action is worth the start value",
    );
}

impl<P: TableParts> Build<P> for MaximumLikelihood {
    fn build(settings: &AdpSettings, parts: &P) -> P::Run {
        parts.acting(Adp::new(
            &parts.task().mdp,
            Mode::Episodic,
            settings.planning_sweeps,
            Tries(1.0),
            settings.initial_value.0,
        ))
    }
}

//! Prioritized sweeping (Sutton & Barto, section 8.4): plan where the model says that the estimates are
//! most wrong, and work backwards from there.
//!
//! The book's model holds one outcome for each pair. This one counts them all and takes the
//! expectation, which is the same where moves are sure and stays right where they are not.

use std::collections::BTreeSet;

use super::dyna::PlanningSteps;
use super::model::{Model, Pair};
use crate::agent::algorithm::*;
use crate::agent::probe::{Lookahead, Rule};
use crate::agent::step_size::{Alpha, InitialValue, move_toward};
use crate::agent::{Behaviour, Context, Experience, Internals, Learner, Probe, TargetPolicy};
use crate::param::{Setting, Tunable};
use crate::value::{Table, Values};
use crate::world::FiniteMdp;
use crate::{number, settings};

number! {
    /// θ: an estimate joins the queue only if it is wrong by more than this.
    Threshold("threshold", "Threshold θ") = 0.0001, Real [0.0, 1e9], slider [1e-8, 0.1], live true
}

settings! {
    pub struct PrioritizedSettings { alpha: Alpha, planning_steps: PlanningSteps, threshold: Threshold, initial_value: InitialValue }
}

/// Plans first where a value would change most.
#[derive(Clone)]
pub struct PrioritizedSweeping {
    settings: PrioritizedSettings,
    q: Table,
    model: Model,
    queue: Queue,
    planned: u64,
}

/// State-action pairs, by how wrong they are.
#[derive(Clone)]
struct Queue {
    /// Positive floats sort like their bits.
    sorted: BTreeSet<(u64, usize, usize)>,
    /// By pair; 0 for one that is not queued.
    priorities: Vec<f64>,
    action_count: usize,
}

impl Queue {
    fn raise(&mut self, pair: &Pair, priority: f64) {
        let known = &mut self.priorities[pair.state * self.action_count + pair.action];
        if priority > *known {
            self.sorted.remove(&(known.to_bits(), pair.state, pair.action));
            self.sorted.insert((priority.to_bits(), pair.state, pair.action));
            *known = priority;
        }
    }

    fn pop(&mut self) -> Option<(usize, usize)> {
        let (_, state, action) = self.sorted.pop_last()?;
        self.priorities[state * self.action_count + action] = 0.0;
        Some((state, action))
    }
}

impl PrioritizedSweeping {
    /// Starts with an empty model and queue.
    pub fn new(mdp: &FiniteMdp, settings: PrioritizedSettings) -> Self {
        let (states, action_count) = (mdp.state_count(), mdp.action_count());
        let queue =
            Queue { sorted: BTreeSet::new(), priorities: vec![0.0; states * action_count], action_count };
        Self {
            settings,
            q: Table::of_actions(mdp, settings.initial_value.0),
            model: Model::new(states),
            queue,
            planned: 0,
        }
    }
}

fn target(q: &Table, pair: &Pair, gamma: f64) -> Lookahead {
    pair.look_ahead(gamma, |next| q.row(next).max())
}

impl Learner for PrioritizedSweeping {
    type State = usize;
    type Values = Table;
    const PLANS: bool = true;

    fn learn(
        &mut self,
        step: &Experience<usize>,
        context: &Context<impl Behaviour<usize> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        let (Self { settings, q, model, queue, planned }, gamma) = (self, context.gamma);
        let consider = |pair: &Pair, q: &Table, queue: &mut Queue| {
            let wrong_by = (target(q, pair, gamma).value() - q.get(pair.state, pair.action)).abs();
            if wrong_by > settings.threshold.0 {
                queue.raise(pair, wrong_by);
            }
        };
        consider(model.record(step, false), q, queue);
        probe.record(|explanation| explanation.remark = "No estimate is wrong enough to be queued.");

        // The real step's own update comes from the queue too, so there is one more than n.
        for _ in 0..=settings.planning_steps.0 as u64 {
            let Some(pair) = queue.pop().and_then(|(state, action)| model.pair(state, action)) else { break };
            probe.record(|explanation| {
                if explanation.updates.is_empty() {
                    explanation.sources.extend(pair.terms(1.0, |next| q.row(next).max()));
                }
            });
            let target = target(q, pair, gamma);
            move_toward(q, (pair.state, pair.action), target, settings.alpha.0, &RULE, probe);
            model.entering(pair.state).for_each(|earlier| consider(earlier, q, queue));
            *planned += 1;
        }
    }

    fn values(&self) -> &Table {
        &self.q
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        TargetPolicy::Greedy
    }

    fn internals(&self) -> Internals<'_> {
        Internals { model: Some(&self.model), ..Internals::default() }
    }

    fn planning_effort(&self) -> u64 {
        16 * self.planned
    }

    fn bytes(&self) -> usize {
        self.q.bytes() + self.model.bytes() + 8 * self.queue.priorities.len() + 32 * self.queue.sorted.len()
    }
}

impl Tunable for PrioritizedSweeping {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.settings.settings()
    }
}

static RULE: Rule = Rule {
    estimate: "Q(s,a)",
    next_value: "Σ P max Q(s′,·)",
    ..Rule::expected(
        &[
            "at each step:",
            "  count it in the model, and queue the pair by how wrong its estimate is",
            "  n + 1 times, take the most wrong pair from the queue:",
            "    Q(s,a) ← Q(s,a) + α [R(s,a) + γ Σ P(s′|s,a) max Q(s′,·) − Q(s,a)]",
            "    queue each pair that has led to s, by how wrong it now is",
        ],
        3,
    )
};

impl Algorithm for PrioritizedSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Prioritized sweeping",
        Purpose::Control,
        MODEL_BASED,
        "Plans backwards from where its estimates are most wrong",
    );
}

impl<P: TableParts> Build<P> for PrioritizedSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        parts.acting(PrioritizedSweeping::new(&parts.task().mdp, *settings))
    }
}

//! Batch learning: action values from a log alone, with no acting (Ernst, Geurts & Wehenkel, 2005; Lin, 1992).
//!
//! ```text
//! maximum likelihood:   Q(s,a) ← R(s,a) + γ Σ P(s′|s,a) V*(s′), with V* solved in the counted model
//! fitted Q-iteration:   Q(s,a) ← the mean of r + γ max Q(s′,·) over its rows, from the last sweep's Q
//! replayed Q-learning:  Q(s,a) ← Q(s,a) + α [ r + γ max Q(s′,·) − Q(s,a) ], for each row in turn
//! ```
//!
//! A table's best fit is the mean, so the second settles on the first. The third does too if α fades.
//! Only pairs that the log has tried have a value, and a state that it never leaves is worth 0.

use std::sync::Arc;

use crate::agent::Probe;
use crate::agent::probe::{Lookahead, Rule, Source, Update};
use crate::agent::step_size::{Alpha, StepSize};
use crate::param::{Clocked, Setting, Tunable};
use crate::solver::{Empirical, PATIENT, solve_empirical};
use crate::world::{Dataset, Transition};

/// Which of the three rules is used.
#[derive(Clone, Debug)]
pub enum Method {
    Model,
    FittedQ,
    Replay(Clocked<Alpha>),
}

/// Action values for the pairs that a log has tried.
#[derive(Clone)]
pub struct Offline {
    pub data: Arc<Dataset>,
    method: Method,
    gamma: f64,
    /// By tried pair.
    pub q: Vec<f64>,
    /// The state values that this sweep's targets read.
    targets: Arc<Vec<f64>>,
    pub largest_change: f64,
    /// Whether the model has no finite solution, as can happen at γ = 1.
    pub is_unbounded: bool,
}

impl Offline {
    /// Every value starts at 0.
    pub fn new(data: Arc<Dataset>, method: Method) -> Self {
        let q = vec![0.0; data.pair_count()];
        Self {
            data,
            method,
            gamma: f64::NAN,
            q,
            targets: Arc::default(),
            largest_change: 0.0,
            is_unbounded: false,
        }
    }

    /// The highest value among the actions that were tried.
    #[inline]
    pub fn value(&self, state: usize) -> f64 {
        self.q[self.data.pairs(state)].iter().copied().reduce(f64::max).unwrap_or(0.0)
    }

    /// The state values that this sweep's targets read, unless they read the newest.
    pub fn old_values(&self) -> Option<&[f64]> {
        (!matches!(self.method, Method::Replay(_))).then_some(&self.targets)
    }

    /// Its values as they stand, and a best tried pair in each state.
    pub fn conclusion(&self) -> Empirical {
        let (data, states) = (&self.data, 0..self.data.state_count());
        let tied = |state| {
            let value = self.value(state);
            data.pairs(state).filter(move |&pair| self.q[pair] == value)
        };
        let mut best: Vec<_> =
            states.clone().map(|state| tied(state).next().map(|pair| pair as u32)).collect();
        // At γ = 1 waiting for ever can tie with a way out, and only the rows can tell them apart.
        if self.gamma == 1.0 {
            let rows = states.clone().flat_map(tied).flat_map(|pair| data.rows_of(pair)).copied().collect();
            let ties = Dataset::new(Arc::new(rows), states.len());
            let decided = solve_empirical(&ties, 1.0, PATIENT).into_iter().flat_map(|solved| solved.best);
            for row in decided.flatten().map(|pair| ties.rows_of(pair as usize)[0]) {
                let state = row.state as usize;
                best[state] = data.pair(state, row.action as usize).map(|pair| pair as u32);
            }
        }
        Empirical { values: states.map(|state| self.value(state)).collect(), best }
    }

    /// Prepares a sweep, and says how many updates it has.
    pub fn begin_sweep(&mut self, gamma: f64) -> usize {
        let is_new_discount = std::mem::replace(&mut self.gamma, gamma) != gamma;
        self.largest_change = 0.0;
        match self.method {
            Method::Model if is_new_discount => {
                let solved = solve_empirical(&self.data, gamma, PATIENT);
                self.is_unbounded = solved.is_err();
                self.targets = Arc::new(
                    solved.map_or_else(|_| vec![0.0; self.data.state_count()], |solved| solved.values),
                );
            }
            Method::Model => {}
            Method::FittedQ => {
                self.targets = Arc::new((0..self.data.state_count()).map(|state| self.value(state)).collect())
            }
            Method::Replay(_) => return self.data.rows.len(),
        }
        self.data.pair_count()
    }

    /// Makes one of the sweep's updates.
    #[inline]
    pub fn update(&mut self, index: usize, probe: &mut impl Probe) {
        match self.method {
            Method::Model => self.fit(index, &MODEL, probe),
            Method::FittedQ => self.fit(index, &FITTED, probe),
            Method::Replay(_) => self.replay(index, probe),
        }
    }

    #[inline]
    fn fit(&mut self, pair: usize, rule: &'static Rule, probe: &mut impl Probe) {
        let rows = self.data.rows_of(pair);
        let mean = |part: &dyn Fn(&Transition) -> f64| rows.iter().map(part).sum::<f64>() / rows.len() as f64;
        let next_value = mean(&|row| if row.done { 0.0 } else { self.targets[row.next as usize] });
        let target = Lookahead { reward: mean(&|row| row.reward), gamma: self.gamma, next_value };
        let old = std::mem::replace(&mut self.q[pair], target.value());
        self.largest_change = self.largest_change.max((target.value() - old).abs());
        probe.record(|explanation| {
            for outcome in self.data.outcomes(pair).filter(|outcome| !outcome.terminated) {
                let state = outcome.next as usize;
                explanation.sources.push(Source {
                    state,
                    action: None,
                    weight: outcome.probability,
                    value: self.targets[state],
                });
            }
            let entry = (rows[0].state as usize, Some(rows[0].action as usize));
            explanation.updates.push(Update::new(rule, entry, old, target, None, self.q[pair]));
        });
    }

    #[inline]
    fn replay(&mut self, index: usize, probe: &mut impl Probe) {
        let Transition { state, action, reward, next, done } = self.data.rows[index];
        let (state, action, next) = (state as usize, action as usize, next as usize);
        let target =
            Lookahead { reward, gamma: self.gamma, next_value: if done { 0.0 } else { self.value(next) } };
        let (Some(pair), Method::Replay(step_size)) = (self.data.pair(state, action), &mut self.method)
        else {
            return;
        };
        let (old, alpha) = (self.q[pair], step_size.take(pair));
        self.q[pair] += alpha * (target.value() - old);
        step_size.end_step(index + 1 == self.data.rows.len());
        self.largest_change = self.largest_change.max((self.q[pair] - old).abs());
        probe.record(|explanation| {
            explanation.sources.extend((!done).then_some(Source {
                state: next,
                action: None,
                weight: 1.0,
                value: target.next_value,
            }));
            explanation.updates.push(Update::new(
                &REPLAY,
                (state, Some(action)),
                old,
                target,
                Some(alpha),
                self.q[pair],
            ));
        });
    }
}

impl Tunable for Offline {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        if let Method::Replay(alpha) = &mut self.method { alpha.settings() } else { Vec::new() }
    }
}

static MODEL: Rule = Rule {
    estimate: "Q(s,a)",
    next_value: "Σ P(s′|s,a) V*(s′)",
    ..Rule::expected(
        &[
            "count the log, for P(s′|s,a) and R(s,a)",
            "solve that model, for V*",
            "for each pair that was tried:",
            "  Q(s,a) ← R(s,a) + γ Σ P(s′|s,a) V*(s′)",
        ],
        3,
    )
};
static FITTED: Rule = Rule {
    estimate: "Q(s,a)",
    reward: "mean r",
    next_value: "mean max Q(s′,·)",
    ..Rule::expected(
        &[
            "for each sweep:",
            "  for each row, y ← r + γ max Q(s′,·)",
            "  for each pair that was tried:",
            "    Q(s,a) ← the mean y of its rows",
        ],
        3,
    )
};
static REPLAY: Rule = Rule {
    next_value: "max Q(s′,·)",
    ..Rule::sampled(
        &[
            "for each sweep:",
            "  for each row (s, a, r, s′) of the log:",
            "    Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]",
        ],
        2,
    )
};

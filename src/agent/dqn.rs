//! Deep Q-learning (Mnih et al., 2015): Q-learning on a network, steadied in two ways.
//!
//! ```text
//! y = r + γ max Q⁻(s′,·),   and one step of Adam on the mean of ½ (y − Q(s,a))²
//! ```
//!
//! *Replay* draws the batch from a memory of past steps, so that it is not all from one place. The
//! *target network* Q⁻ is an old copy, so that the target does not run from the estimate that chases it.
//! Double DQN (van Hasselt et al., 2016) lets the new network pick the next action and the copy value it.

use std::collections::VecDeque;

use rand::RngExt;

use super::probe::{Lookahead, Rule, Source, Update};
use super::{Behaviour, Context, Experience, Learner, Probe};
use crate::param::{Setting, Tunable};
use crate::value::network::{Adam, Network, Pass};
use crate::value::{Approximator, Function, Row, Values};
use crate::world::Point;
use crate::{choice, number, settings};

number! {
    /// The step size of Adam.
    Rate("alpha", "Step size α") = 0.0005, Real [0.0, 1.0], slider [1e-5, 0.1], live true
}
number! {
    /// How many of the latest steps the batch is drawn from. At 1 there is no replay.
    Memory("memory", "Replay size") = 50000.0, Count [1.0, 1e6], slider [1.0, 1e5], live true
}
number! {
    /// How many steps each update learns from.
    BatchSize("batch", "Batch") = 64.0, Count [1.0, 4096.0], slider [1.0, 256.0], live true
}
number! {
    /// The steps between copies of the target network. At 1 there is no target network.
    CopyEvery("copy_every", "Copy every") = 500.0, Count [1.0, 1e9], slider [1.0, 5000.0], live true
}
choice! {
    /// Which network picks the next action: the copy that values it, or the new one, as in Double DQN.
    Picker("target", "Target"), live true { Plain: "DQN", Double: "Double DQN" }
}
settings! {
    pub struct DqnSettings { alpha: Rate, memory: Memory, batch: BatchSize, copy_every: CopyEvery, target: Picker }
}

/// Q-learning on a network, with replay and a target network.
#[derive(Clone)]
pub struct Dqn {
    settings: DqnSettings,
    q: Approximator<true>,
    copy: Network,
    /// How many copies have been made.
    copies: u64,
    memory: VecDeque<StoredStep>,
    adam: Adam,
    steps: u64,
    effort: u64,
    /// The mean over about the last hundred updates.
    loss: f64,
    /// Room to work in.
    batch: Vec<usize>,
    stale: Vec<usize>,
    passes: [Pass; 2],
    errors: Vec<(usize, f32)>,
    gradient: Vec<f32>,
}

/// A step, with the next action and its value by one of the copies. They hold until the next copy is made.
#[derive(Clone, Copy)]
struct StoredStep {
    step: Experience<Point>,
    next_action: usize,
    next_value: f32,
    by_copy: u64,
}

impl StoredStep {
    fn target(&self, gamma: f64) -> Lookahead {
        Lookahead { reward: self.step.reward, gamma, next_value: self.next_value.into() }
    }
}

fn network(q: &mut Approximator<true>) -> &mut Network {
    let Function::Network(network) = &mut q.function else {
        unreachable!("DQN is only ever given a network")
    };
    network
}

impl Dqn {
    /// Starts from this network, with an empty memory.
    pub fn new(mut q: Approximator<true>, settings: DqnSettings) -> Self {
        let (copy, (memory, adam, batch, stale, passes, errors, gradient)) =
            (network(&mut q).clone(), Default::default());
        Self {
            settings,
            q,
            copy,
            copies: 1,
            stale,
            memory,
            adam,
            steps: 0,
            effort: 0,
            loss: f64::NAN,
            batch,
            passes,
            errors,
            gradient,
        }
    }

    /// Gives each step of the batch its next action and its target.
    fn set_targets(&mut self) {
        let ([new, old], is_double) = (&mut self.passes, self.settings.target == Picker::Double);
        self.stale.clear();
        self.stale.extend(
            self.batch.iter().filter(|&&index| is_double || self.memory[index].by_copy != self.copies),
        );
        let next_states = || self.stale.iter().map(|&index| self.memory[index].step.next_state);
        self.copy.forward(next_states(), old);
        if is_double {
            network(&mut self.q).forward(next_states(), new);
        }
        let (mut row, picker) = (self.q.blank_row(), if is_double { &*new } else { &*old });
        for (position, &index) in self.stale.iter().enumerate() {
            let step = self.memory[index].step;
            row.iter_mut().zip(picker.outputs(position)).for_each(|(value, &out)| *value = out.into());
            self.q.finish(step.next_state, &mut row);
            let next_action = Row::new(&row).best_action(0);
            let next_value = if step.terminated { 0.0 } else { old.outputs(position)[next_action] };
            self.memory[index] = StoredStep {
                step,
                next_action,
                next_value,
                by_copy: if is_double { 0 } else { self.copies },
            };
        }
    }
}

impl Learner for Dqn {
    type State = Point;
    type Values = Approximator<true>;
    const PLANS: bool = true;

    fn learn(
        &mut self,
        step: &Experience<Point>,
        context: &Context<impl Behaviour<Point> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        self.memory.push_back(StoredStep { step: *step, next_action: 0, next_value: 0.0, by_copy: 0 });
        self.memory.drain(..self.memory.len().saturating_sub(self.settings.memory.0 as usize));
        let (mut rng, size) = (context.rng(), self.settings.batch.0.min(self.settings.memory.0) as usize);
        self.batch.clear();
        self.batch.extend((0..size).map(|_| rng.random_range(0..self.memory.len())));
        self.set_targets();

        let pass = &mut self.passes[0];
        network(&mut self.q).forward(self.batch.iter().map(|&index| self.memory[index].step.state), pass);
        self.errors.clear();
        let mut loss = 0.0;
        for (position, &index) in self.batch.iter().enumerate() {
            let (step, target) = (&self.memory[index].step, self.memory[index].target(context.gamma));
            let estimate = f64::from(pass.outputs(position)[step.action]);
            let error = estimate - target.value();
            self.q.note_estimate(estimate);
            loss += 0.5 * error * error / size as f64;
            self.errors.push((step.action, (error / size as f64) as f32));
        }

        probe.record(|explanation| {
            let shown @ StoredStep { step, next_action, .. } = self.memory[self.batch[0]];
            let target = shown.target(context.gamma);
            let (rule, entry) = (&RULES[self.settings.target as usize], (step.state.id, Some(step.action)));
            let old = pass.outputs(0)[step.action].into();
            explanation.updates.push(Update::new(rule, entry, old, target, None, target.value()));
            if !step.terminated {
                let mut pass = Pass::default();
                self.copy.forward([step.next_state].into_iter(), &mut pass);
                let mut row = self.q.blank_row();
                row.iter_mut().zip(pass.outputs(0)).for_each(|(value, &output)| *value = output.into());
                self.q.finish(step.next_state, &mut row);
                let is_picked = |action| f64::from(action == next_action);
                explanation.sources.extend(Source::of_row(step.next_state, Row::new(&row), is_picked));
            }
        });
        let network = network(&mut self.q);
        network.backward(pass, self.errors.iter().copied(), &mut self.gradient);
        self.adam.descend(&mut network.weights, &self.gradient, self.settings.alpha.0);
        if self.steps.is_multiple_of(self.settings.copy_every.0 as u64) {
            self.copy.weights.clone_from(&network.weights);
            self.copies += 1;
        }
        self.loss = if self.steps == 0 { loss } else { self.loss + 0.01 * (loss - self.loss) };
        self.steps += 1;
        self.effort += ((size + 16) * network.weights.len() / 400) as u64;
    }

    fn values(&self) -> &Approximator<true> {
        &self.q
    }

    fn is_on_policy(&self) -> bool {
        false
    }

    fn loss(&self) -> f64 {
        self.loss
    }

    fn planning_effort(&self) -> u64 {
        self.effort
    }

    fn bytes(&self) -> usize {
        5 * self.q.bytes() + self.memory.len() * size_of::<StoredStep>() + 2000 * self.batch.len()
    }
}

impl Tunable for Dqn {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.settings.settings()
    }
}

const fn rule(next_value: &'static str) -> Rule {
    let pseudocode = &[
        "at each step:",
        "  choose a, see r and s′, and remember the step",
        "  draw a batch of remembered steps; the first is shown",
        "  for each, y ← r + γ × the value of the best next action in Q⁻",
        "  take one step of Adam on the mean of ½ (y − Q(s,a))²",
        "  now and then, copy Q to Q⁻",
    ];
    Rule { estimate: Rule::TARGET, next_value, ..Rule::sampled(pseudocode, 3) }
}

static RULES: [Rule; 2] = [rule("max Q⁻(s′,·)"), rule("Q⁻(s′, argmax Q(s′,·))")];

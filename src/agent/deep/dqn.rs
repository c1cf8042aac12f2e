//! Deep Q-learning (Mnih et al., 2015): Q-learning on a network, steadied in two ways.
//!
//! ```text
//! y = r + γ max Q⁻(s′,·),   and one step of Adam on the mean of ½ (y − Q(s,a))²
//! ```
//!
//! *Replay* draws the batch from a memory of past steps, so that it is not all from one place. The
//! *target network* Q⁻ is an old copy, so that the target does not run from the estimate that chases it.
//! Double DQN (van Hasselt et al., 2016) lets the new network pick the next action and the copy value it.

use crate::agent::algorithm::*;
use crate::agent::probe::{Lookahead, Rule, Source, Update};
use crate::agent::step_size::InitialValue;
use crate::agent::{
    Behaviour, Context, Experience, Explanation, Internals, LOSS, Learner, Probe, TargetPolicy,
};
use crate::param::{Setting, Tunable};
use crate::value::network::{Adam, Network, Pass};
use crate::value::{Approximator, Function, ReplayMemory, Row, TargetNetwork, Values};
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

/// The reported loss follows about the last hundred updates.
const LOSS_SMOOTHING: f64 = 0.01;
/// A state going through this many weights takes about as long as a step in a table.
const WEIGHTS_IN_A_STEP: usize = 400;
/// Adam and the choice of action cost about as much as this many more states in the batch.
const STATES_OF_OVERHEAD: usize = 16;
/// The network is held as itself, its copy, its gradient, and Adam's two averages.
const COPIES_HELD: usize = 5;
const BYTES_FOR_A_STATE_IN_A_BATCH: usize = 2000;

/// Q-learning on a network, with replay and a target network.
#[derive(Clone)]
pub struct Dqn {
    settings: DqnSettings,
    q: Approximator<true>,
    target_network: TargetNetwork,
    memory: ReplayMemory<StoredStep>,
    adam: Adam,
    steps: u64,
    effort: u64,
    loss: f64,
    scratch: Scratch,
}

/// Room to work in, so that a step allocates nothing.
#[derive(Clone, Default)]
struct Scratch {
    stale: Vec<usize>,
    pass: Pass,
    target_pass: Pass,
    errors: Vec<(usize, f32)>,
    gradient: Vec<f32>,
}

/// A step, with the next action and its value by one version of the target network.
#[derive(Clone, Copy)]
struct StoredStep {
    step: Experience<Point>,
    next_action: usize,
    next_value: f32,
    version: u64,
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
        let DqnSettings { memory, batch, copy_every, .. } = self.settings;
        self.memory
            .push(StoredStep { step: *step, next_action: 0, next_value: 0.0, version: 0 }, memory.0 as usize);
        self.memory.draw(batch.0.min(memory.0) as usize, context.rng());
        self.set_targets();
        let loss = self.measure_errors(context.gamma);
        probe.record(|explanation| self.explain(context.gamma, explanation));
        self.descend();
        if self.steps.is_multiple_of(copy_every.0 as u64) {
            self.target_network.copy(network(&mut self.q));
        }
        self.loss = if self.steps == 0 { loss } else { self.loss + LOSS_SMOOTHING * (loss - self.loss) };
        self.steps += 1;
    }

    fn values(&self) -> &Approximator<true> {
        &self.q
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        TargetPolicy::Greedy
    }

    fn internals(&self) -> Internals<'_> {
        Internals { scalars: vec![(LOSS, self.loss)], ..Internals::default() }
    }

    fn planning_effort(&self) -> u64 {
        self.effort
    }

    fn bytes(&self) -> usize {
        let memory = self.memory.steps.len() * size_of::<StoredStep>();
        COPIES_HELD * self.q.bytes() + memory + BYTES_FOR_A_STATE_IN_A_BATCH * self.memory.batch.len()
    }
}

impl Dqn {
    /// Starts from this network, with an empty memory.
    pub fn new(mut q: Approximator<true>, settings: DqnSettings) -> Self {
        let target_network = TargetNetwork::of(network(&mut q));
        let (memory, adam, scratch) = Default::default();
        Self { settings, q, target_network, memory, adam, steps: 0, effort: 0, loss: f64::NAN, scratch }
    }

    /// Gives each step of the batch its next action and that action's value, unless it has them from this copy.
    fn set_targets(&mut self) {
        let Scratch { stale, pass, target_pass, .. } = &mut self.scratch;
        let (steps, is_double) = (&mut self.memory.steps, self.settings.target == Picker::Double);
        // Double DQN asks the network itself, which changes at every step.
        let version = if is_double { 0 } else { self.target_network.version };
        stale.clear();
        stale.extend(self.memory.batch.iter().filter(|&&index| is_double || steps[index].version != version));
        let next_states = || stale.iter().map(|&index| steps[index].step.next_state);
        self.target_network.forward(next_states(), target_pass);
        if is_double {
            network(&mut self.q).forward(next_states(), pass);
        }
        let picker = if is_double { &*pass } else { &*target_pass };
        for (position, &index) in stale.iter().enumerate() {
            let step = steps[index].step;
            let next_action =
                Row::new(&self.q.row_from(step.next_state, picker.outputs(position))).best_action(0);
            let next_value = if step.terminated { 0.0 } else { target_pass.outputs(position)[next_action] };
            steps[index] = StoredStep { step, next_action, next_value, version };
        }
    }

    /// Finds Q(s,a) − y for each step of the batch, and returns the mean of ½ its square.
    fn measure_errors(&mut self, gamma: f64) -> f64 {
        let (Scratch { pass, errors, .. }, size) = (&mut self.scratch, self.memory.batch.len() as f64);
        network(&mut self.q).forward(self.memory.drawn().map(|stored| stored.step.state), pass);
        errors.clear();
        let mut loss = 0.0;
        for (position, stored) in self.memory.drawn().enumerate() {
            let estimate = f64::from(pass.outputs(position)[stored.step.action]);
            let error = estimate - stored.target(gamma).value();
            self.q.note_estimate(estimate);
            loss += 0.5 * error * error / size;
            errors.push((stored.step.action, (error / size) as f32));
        }
        loss
    }

    /// Takes one step of Adam against those errors.
    fn descend(&mut self) {
        let (Scratch { pass, errors, gradient, .. }, network) = (&mut self.scratch, network(&mut self.q));
        network.backward(pass, errors.iter().copied(), gradient);
        self.adam.descend(&mut network.weights, gradient, self.settings.alpha.0);
        self.effort +=
            ((errors.len() + STATES_OF_OVERHEAD) * network.weights.len() / WEIGHTS_IN_A_STEP) as u64;
    }

    /// Shows the first step of the batch.
    fn explain(&self, gamma: f64, explanation: &mut Explanation) {
        let shown @ StoredStep { step, next_action, .. } = self.memory.steps[self.memory.batch[0]];
        let (target, old) = (shown.target(gamma), self.scratch.pass.outputs(0)[step.action].into());
        let (rule, entry) = (&RULES[self.settings.target as usize], (step.state.id, Some(step.action)));
        explanation.updates.push(Update::new(rule, entry, old, target, None, target.value()));
        if !step.terminated {
            let mut pass = Pass::default();
            self.target_network.forward([step.next_state].into_iter(), &mut pass);
            let row = self.q.row_from(step.next_state, pass.outputs(0));
            explanation.sources.extend(Source::of_row(step.next_state, Row::new(&row), |action| {
                f64::from(action == next_action)
            }));
        }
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

impl Algorithm for DqnSettings {
    type Settings = Self;
    type Keeps = OnlyNetwork;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        copies: 3,
        scalars: &[LOSS],
        ..AlgorithmInfo::new(
            "DQN",
            Purpose::Control,
            OFF_POLICY,
            "Q-learning on a network, with replay and a target network",
        )
    };
}

impl<P: FeatureParts> Build<P> for DqnSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        parts.acting(Dqn::new(parts.action_values(InitialValue(0.0)), *settings))
    }
}

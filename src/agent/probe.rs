//! How an update reports the numbers that it really used. Nothing is recomputed for display.

use super::Experience;
use super::deep::td_gammon::GameUpdate;
use crate::value::{Active, Function, Row, Values, Weights};
use crate::world::{MoveDetails, State};

/// The most updates that one step's explanation lists. The end of a very long episode can make more.
pub const MAX_LISTED: usize = 100_000;

/// Somewhere to write an explanation, or nowhere.
pub trait Probe {
    /// Calls `write` if anybody is listening.
    fn record(&mut self, write: impl FnOnce(&mut Explanation));
}

/// Records nothing, and costs nothing.
pub struct NoProbe;

impl Probe for NoProbe {
    #[inline(always)]
    fn record(&mut self, _: impl FnOnce(&mut Explanation)) {}
}

impl Probe for Explanation {
    #[inline(always)]
    fn record(&mut self, write: impl FnOnce(&mut Explanation)) {
        write(self);
    }
}

/// An update to something other than a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum OtherUpdate {
    #[default]
    None,
    Actor(ActorUpdate),
    Game(Vec<GameUpdate>),
}

/// Everything that happened in one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    /// The move, unless the step was planning alone.
    pub experience: Option<Experience<usize>>,
    pub details: MoveDetails,
    /// How this step's action was chosen.
    pub choice: Choice,
    /// How the next one was, if the update needed it.
    pub(super) next_choice: Choice,
    /// The estimates that were written, the main one first.
    pub updates: Vec<Update>,
    /// The estimates that the main update's target was made from.
    pub sources: Vec<Source>,
    /// The real rewards in the main update's target, if there are several.
    pub rewards: Vec<f64>,
    /// Every estimate that had a trace, and so shared in the main update's error.
    pub traced: Vec<Traced>,
    pub(super) other: OtherUpdate,
    /// The shared weights behind the main update's estimate, as they were before it.
    pub weights: Vec<Active>,
    /// ‖∇‖² of the estimate that is being updated.
    pub(super) gradient_length: f64,
    /// Where the move began, in a continuous world.
    pub place: [f64; 4],
    /// Why there was no update, if there was none.
    pub remark: &'static str,
}

impl Explanation {
    /// Forgets the last step, and keeps the memory.
    pub fn begin_step(&mut self) {
        self.experience = None;
        self.other = OtherUpdate::None;
        self.remark = "";
        self.updates.clear();
        self.sources.clear();
        self.rewards.clear();
        self.traced.clear();
        self.weights.clear();
    }

    /// The first change to an actor's preferences, if there was one.
    pub fn actor(&self) -> Option<ActorUpdate> {
        if let OtherUpdate::Actor(update) = self.other { Some(update) } else { None }
    }

    /// What was learned from a game of backgammon, from its last position back.
    pub fn game_updates(&self) -> &[GameUpdate] {
        if let OtherUpdate::Game(updates) = &self.other { updates } else { &[] }
    }

    pub(super) fn push_game_update(&mut self, update: GameUpdate) {
        match &mut self.other {
            OtherUpdate::Game(updates) => updates.push(update),
            other => *other = OtherUpdate::Game(vec![update]),
        }
    }

    /// Looks at the weights behind an estimate that is about to be updated.
    pub(super) fn note_weights<V: Values>(&mut self, values: &V, state: V::State, action: usize) {
        let weights = values.active(state, action);
        self.gradient_length = weights.iter().map(|active| active.slope * active.slope).sum();
        if self.updates.is_empty() {
            self.weights = weights;
        }
    }

    /// Adds an update that followed a gradient. A network curves, so its gradient tells only most of the change.
    pub(super) fn push_step(&mut self, values: &impl Values, mut update: Update) {
        if let (Some(Function::Network(_)), Some(alpha)) = (values.function(), update.alpha) {
            update.correction = update.new - update.old - alpha * update.eligibility * update.td_error;
        }
        let was_refused = values.has_diverged(f64::MAX);
        if !was_refused && self.updates.len() < MAX_LISTED {
            self.updates.push(Update { is_shared: values.function().is_some(), ..update });
        }
    }

    /// Adds a term to the main target. Terms for one state are joined, as the textbooks write them.
    pub(super) fn add_source(&mut self, source: Source) {
        match self.sources.iter_mut().find(|known| known.state == source.state) {
            Some(known) => known.weight += source.weight,
            None => self.sources.push(source),
        }
    }

    /// The rule that the step followed.
    pub fn rule(&self) -> Option<&'static Rule> {
        self.updates.first().map(|update| update.rule).or(self.actor().map(|actor| actor.rule))
    }
}

/// The grounds on which an action was chosen, as they stood at that time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub reason: ChoiceReason,
    pub values: Vec<f64>,
    pub probabilities: Vec<f64>,
}

/// Why an action was chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChoiceReason {
    #[default]
    Greedy,
    /// Greedy, but other actions looked as good.
    Tied,
    /// Some other action looked better.
    Exploratory,
    /// A fixed policy or another agent chose it.
    Followed,
    /// The user chose it.
    Driven,
}

impl ChoiceReason {
    /// In words.
    pub fn label(self) -> &'static str {
        match self {
            Self::Greedy => "greedy move",
            Self::Tied => "greedy move (tied)",
            Self::Exploratory => "exploratory move",
            Self::Followed => "given move",
            Self::Driven => "your move",
        }
    }
}

/// One estimate, rewritten. Always `target = reward + gamma × next_value`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Update {
    pub rule: &'static Rule,
    pub state: usize,
    /// None for a state value.
    pub action: Option<usize>,
    pub old: f64,
    pub reward: f64,
    pub gamma: f64,
    pub next_value: f64,
    pub target: f64,
    pub td_error: f64,
    /// The share of the error that was applied. None if the target simply replaced the estimate.
    pub alpha: Option<f64>,
    /// How much of that share reached this estimate through its trace, and anything added besides.
    pub eligibility: f64,
    pub correction: f64,
    /// Whether the estimate is made of weights that others share.
    pub is_shared: bool,
    pub new: f64,
}

impl Update {
    /// An update of one entry, from its old value to its new one.
    pub fn new(
        rule: &'static Rule,
        (state, action): (usize, Option<usize>),
        old: f64,
        lookahead: Lookahead,
        alpha: Option<f64>,
        new: f64,
    ) -> Self {
        let (Lookahead { reward, gamma, next_value }, target) = (lookahead, lookahead.value());
        Self {
            rule,
            state,
            action,
            old,
            reward,
            gamma,
            next_value,
            target,
            td_error: target - old,
            alpha,
            eligibility: 1.0,
            correction: 0.0,
            is_shared: false,
            new,
        }
    }
}

/// A target, in its parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookahead {
    pub reward: f64,
    pub gamma: f64,
    pub next_value: f64,
}

impl Lookahead {
    /// A target that relies on no estimate.
    #[inline]
    pub fn whole(reward: f64) -> Self {
        Self { reward, gamma: 1.0, next_value: 0.0 }
    }

    /// The reward plus the discounted next value.
    #[inline(always)]
    pub fn value(self) -> f64 {
        self.reward + self.gamma * self.next_value
    }
}

/// One estimate that an error reached through its trace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traced {
    pub state: usize,
    pub action: Option<usize>,
    pub trace: f64,
    pub old: f64,
    pub new: f64,
}

/// An update that reaches every estimate which has a trace.
pub(super) struct TracedUpdate<'a, S> {
    pub rule: &'static Rule,
    pub step: &'a Experience<S>,
    pub next_action: usize,
    pub old: f64,
    pub target: Lookahead,
    pub alpha: f64,
    /// The true online methods add this to the error, and take it back from the estimate itself.
    pub drift: f64,
}

impl<S: State> TracedUpdate<'_, S> {
    /// Makes the change, and tells the probe what that did.
    #[inline(always)]
    pub fn make<V: Weights<State = S>>(self, q: &mut V, probe: &mut impl Probe, change: impl FnOnce(&mut V)) {
        let &Experience { state, action, next_state, terminated, .. } = self.step;
        probe.record(|explanation| {
            let source =
                Source { value: self.target.next_value, ..Source::of(q, next_state, self.next_action) };
            explanation.sources.extend((!terminated).then_some(source));
            explanation.note_weights(q, state, action);
            for (weight, trace) in q.traces().live().filter(|_| V::IS_TABLE) {
                let (state, action, old) = q.describe(weight);
                explanation.traced.push(Traced { state, action, trace, old, new: old });
            }
        });
        change(q);
        probe.record(|explanation| {
            for (traced, (weight, _)) in explanation.traced.iter_mut().zip(q.traces().live()) {
                traced.new = q.describe(weight).2;
            }
            let entry = (state.id(), V::BY_ACTION.then_some(action));
            let update =
                Update::new(self.rule, entry, self.old, self.target, Some(self.alpha), q.get(state, action));
            let (eligibility, mut length) = (q.eligibility(state, action), 0.0);
            q.gradient(state, action, |_, slope| length += slope * slope);
            let correction = self.alpha * self.drift * (eligibility - length);
            explanation.push_step(q, Update { eligibility, correction, ..update });
        });
    }
}

/// A change to a policy: the preferences moved by `alpha × signal` along the gradient of ln π.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActorUpdate {
    pub rule: &'static Rule,
    /// The signal in symbols, such as `δ`.
    pub signal_name: &'static str,
    pub state: usize,
    pub action: usize,
    pub alpha: f64,
    pub signal: f64,
    /// The chance of that action in that state, before and after.
    pub old_chance: f64,
    pub new_chance: f64,
}

impl ActorUpdate {
    #[inline]
    pub(super) fn new(
        rule: &'static Rule,
        signal_name: &'static str,
        (state, action): (usize, usize),
        alpha: f64,
        signal: f64,
    ) -> Self {
        Self { rule, signal_name, state, action, alpha, signal, old_chance: f64::NAN, new_chance: f64::NAN }
    }
}

/// One term of `next_value`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    pub state: usize,
    pub action: Option<usize>,
    /// Its share. An alternative that was looked at and passed over has 0.
    pub weight: f64,
    pub value: f64,
}

impl Source {
    /// Every allowed action of a state, each with its share.
    pub fn of_row(state: impl State, row: Row, weight: impl Fn(usize) -> f64) -> impl Iterator<Item = Self> {
        row.allowed().map(move |(action, value)| Self {
            state: state.id(),
            action: Some(action),
            weight: weight(action),
            value,
        })
    }

    /// One estimate, with all the weight.
    pub fn of<V: Values>(values: &V, state: V::State, action: usize) -> Self {
        Self {
            state: state.id(),
            action: V::BY_ACTION.then_some(action),
            weight: 1.0,
            value: values.get(state, action),
        }
    }
}

/// An update rule in symbols. A display rewrites Q(s,a) as V(s) for an update of a state's value, and may
/// show V as U.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// The estimate that is updated, such as `Q(s,a)`.
    pub estimate: &'static str,
    pub step_size: &'static str,
    /// What comes before the target's bracket, such as `max`. Often nothing.
    pub operator: &'static str,
    pub reward: &'static str,
    pub discount: &'static str,
    /// What the discount multiplies, such as `Q(s′,a′)`. Nothing for a whole return.
    pub next_value: &'static str,
    pub uses_traces: bool,
    pub backup: Backup,
    pub pseudocode: &'static [&'static str],
    /// The line of the pseudocode that makes this update.
    pub line: usize,
}

impl Rule {
    /// As an `estimate`: the line works out a target to fit, and sets no estimate.
    pub const TARGET: &str = "y";

    /// SARSA's symbols, for other sampled rules to differ from.
    pub const fn sampled(pseudocode: &'static [&'static str], line: usize) -> Self {
        let (estimate, next_value, backup) = ("Q(s,a)", "Q(s′,a′)", Backup::Sample);
        Self {
            estimate,
            step_size: "α",
            operator: "",
            reward: "r",
            discount: "γ",
            next_value,
            uses_traces: false,
            backup,
            pseudocode,
            line,
        }
    }

    /// The symbols of a rule with traces, whose fourth line makes the update.
    pub const fn traced(next_value: &'static str, pseudocode: &'static [&'static str]) -> Self {
        Self { next_value, uses_traces: true, ..Self::sampled(pseudocode, 3) }
    }

    /// The symbols of a backup over a model.
    pub const fn expected(pseudocode: &'static [&'static str], line: usize) -> Self {
        Self {
            estimate: "V(s)",
            reward: "R(s,a)",
            next_value: "Σ P(s′|s,a) V(s′)",
            backup: Backup::Expectation,
            ..Self::sampled(pseudocode, line)
        }
    }
}

/// What a target looks ahead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backup {
    /// One sampled step.
    Sample,
    /// Several sampled steps, or all of them to the episode's end.
    Return,
    /// Every outcome, weighted by a model.
    Expectation,
    /// Nothing that was seen: the value assumed for an untried action.
    Hope,
}

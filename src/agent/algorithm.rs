//! What an algorithm declares about itself, at the end of its own file.
//!
//! It implements [`Algorithm`] and [`Build`] on its settings, or on a unit struct where several algorithms share
//! theirs. Its badges, the worlds that it fits, its safe defaults and its memory all follow from that.

use std::sync::Arc;

use super::deep::td_gammon::TdGammon;
use super::step_size::InitialValue;
use super::{Learner, Sweeper};
use crate::param::Tunable;
use crate::solver::{Policy, Task};
use crate::value::{Approximator, StateTable, Table, Values, Weights};
use crate::world::{FixedEpisodes, Point, State, Transition};

/// An algorithm's facts.
pub trait Algorithm: 'static {
    /// Its parameters.
    type Settings: Tunable + Default + Clone + Send + Sync;
    /// What it can keep its estimates in. It must implement [`Build`] for each.
    type Keeps;
    /// Its name and its class.
    const INFO: AlgorithmInfo;
}

/// Puts an algorithm together.
pub trait Build<P: Parts>: Algorithm {
    /// Makes its learner from the parts, and hands that back to them.
    fn build(settings: &Self::Settings, parts: &P) -> P::Run;
}

/// It builds from [`TableParts`].
pub struct OnlyTable;
/// It builds from [`FeatureParts`].
pub struct OnlyFeatures;
/// It builds from [`FeatureParts`], and those are always a network.
pub struct OnlyNetwork;
/// It builds from any [`Parts`].
pub struct TableOrFeatures;
/// It builds from [`GameParts`], and brings its own network.
pub struct OwnNetwork;

/// What an algorithm is for, which settles how it may act.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// Learns action values, and acts in any way.
    Control,
    /// Learns the state values of a fixed policy.
    Prediction,
    /// Learns a policy, and acts by it.
    Actor,
    /// Sweeps over a given model.
    Planning,
    /// The same, with a policy to evaluate or to start from.
    PlanningWithAPolicy,
    /// Learns state values from a fixed set of episodes.
    BatchPrediction,
    /// Learns action values from a log.
    BatchControl,
    /// Plays a game against itself.
    SelfPlay,
}

/// Where an algorithm's experience comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Data {
    OnPolicy,
    OffPolicy,
    Batch,
    None,
}

/// What it knows of the world's rules.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelUse {
    Free,
    Learned,
    Given,
}

/// Model-free, and about the policy that it acts by.
pub const ON_POLICY: (Data, ModelUse) = (Data::OnPolicy, ModelUse::Free);
/// Model-free, and about another policy.
pub const OFF_POLICY: (Data, ModelUse) = (Data::OffPolicy, ModelUse::Free);
/// Model-free, from experience that already exists.
pub const BATCH: (Data, ModelUse) = (Data::Batch, ModelUse::Free);
/// It learns a model, and seeks that model's best policy.
pub const MODEL_BASED: (Data, ModelUse) = (Data::OffPolicy, ModelUse::Learned);
/// It needs no experience.
pub const GIVEN_THE_MODEL: (Data, ModelUse) = (Data::None, ModelUse::Given);

/// What a world must be or have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    Nothing,
    ExactModel,
    Bandit,
    FixedEpisodes,
    Game,
}

/// The largest default for α at which its rule still learns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SafeAlpha {
    AtMost(f64),
    /// This over the number of actions, which is how large an importance ratio can be.
    OverActions(f64),
    /// One over the most visits to a state, since a sweep adds up their increments.
    OverVisits,
    /// Its α moves preferences, so it must shrink as the rewards grow.
    ForAnActor,
}

/// An algorithm's name, class and needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlgorithmInfo {
    pub name: &'static str,
    /// A sentence on what it does.
    pub help: &'static str,
    pub purpose: Purpose,
    pub data: Data,
    pub model: ModelUse,
    pub needs: Needs,
    pub safe_alpha: SafeAlpha,
    /// Whether it explores only if it is told to.
    pub is_usually_greedy: bool,
    /// Whether it evaluates a given policy other than the one that it acts by.
    pub takes_a_target: bool,
    /// Whether it holds every step of an episode until that ends.
    pub waits_for_the_end: bool,
    pub has_traces: bool,
    /// How many times over it keeps its estimates.
    pub copies: u8,
    /// The names of the numbers that it reports, such as its loss.
    pub scalars: &'static [&'static str],
}

impl AlgorithmInfo {
    /// One that needs nothing special.
    pub const fn new(
        name: &'static str,
        purpose: Purpose,
        (data, model): (Data, ModelUse),
        help: &'static str,
    ) -> Self {
        Self {
            name,
            help,
            purpose,
            data,
            model,
            needs: Needs::Nothing,
            safe_alpha: SafeAlpha::AtMost(1.0),
            is_usually_greedy: false,
            takes_a_target: false,
            waits_for_the_end: false,
            has_traces: false,
            copies: 1,
            scalars: &[],
        }
    }
}

/// What an algorithm is built from: estimates of the kind that the preset chose, and a way of acting.
pub trait Parts {
    /// What the algorithm becomes.
    type Run;
    /// How it sees the world.
    type State: State;
    /// One estimate for each state and action.
    type ActionValues: Weights<State = Self::State>;
    /// One estimate for each state.
    type StateValues: Weights<State = Self::State>;

    /// Fresh action values.
    fn action_values(&self, initial: InitialValue) -> Self::ActionValues;
    /// Fresh state values.
    fn state_values(&self, initial: InitialValue) -> Self::StateValues;
    /// An actor's preferences, with any constraints that the preset puts on them.
    fn preferences(&self) -> Self::ActionValues;
    /// Joins a learner to the preset's way of acting.
    fn acting(&self, learner: impl Learner<State = Self::State>) -> Self::Run;

    /// The same run with everything compiled into one loop, where the way of acting is simple enough. It only saves time.
    fn acting_fast(&self, _initial: InitialValue, _learner: impl OverActionValues) -> Option<Self::Run> {
        None
    }
}

/// A learner that is yet to be given its action values.
pub trait OverActionValues {
    /// The learner.
    fn over<V: Values>(self, q: V) -> impl Learner<State = V::State>;
}

/// The parts for an algorithm that needs an exact model of the world.
pub trait ModelParts: Parts {
    /// The model and the discount.
    fn task(&self) -> Arc<Task>;
    /// The fixed policy that it is given, or else the random one.
    fn policy(&self) -> Arc<Policy>;
    /// The policy that it evaluates while it acts by another.
    fn target_policy(&self) -> Arc<Policy>;
    /// Makes a run of a learner that sweeps instead of acting.
    fn sweeping(&self, sweeper: impl Sweeper) -> Self::Run;
}

/// Parts whose estimates are tables.
pub trait TableParts: ModelParts<State = usize, ActionValues = Table, StateValues = StateTable> {
    /// The rows that a batch learner is given.
    fn log(&self) -> Arc<Vec<Transition>>;
    /// The episodes of an `Episodes` world.
    fn fixed_episodes(&self) -> FixedEpisodes;
}

/// Parts whose estimates share weights.
pub trait FeatureParts:
    ModelParts<State = Point, ActionValues = Approximator<true>, StateValues = Approximator<false>>
{
}

/// The parts for a player of backgammon.
pub trait GameParts: Parts {
    /// The run's seed.
    fn seed(&self) -> u64;
    /// Makes a run in which it plays itself.
    fn playing(&self, learner: TdGammon) -> Self::Run;
}

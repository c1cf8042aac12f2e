//! One budget for all the memory that a preset can come to take. It is checked before that is allocated.

use super::{AgentSpec, ExploreSpec, FeatureSpec, Preset};
use crate::agent::algorithm::{ModelUse, Purpose};
use crate::agent::model_free::monte_carlo::Visit;
use crate::error::{Invalid, require};
use crate::format::significant;
use crate::param::Tunable;
use crate::run::Settings;
use crate::value::features::Features;
use crate::world::{Point, Size, Transition, WorldSpec};

const GB: f64 = 1e9;
const USUAL_GB: f64 = 3.2;
/// The environment variable that sets another budget.
const VARIABLE: &str = "PUZZLEBOX_MEMORY_GB";

/// What the checkpoints of all the agents may take together.
pub const CHECKPOINT_BYTES: usize = 256 << 20;
/// What the compiled worlds after the first may take together. Later ones are compiled as they are reached.
pub(super) const LATER_WORLDS_BYTES: usize = 256 << 20;
/// The window has each agent at the start, at the cursor, ahead of it, on screen and on the way there.
const COPIES_OF_AN_AGENT: f64 = 5.0;
/// It also runs seeds for at least this many curves at once, and can for twice as many.
const ENSEMBLES: f64 = 2.0;

/// The memory that has been promised so far, in bytes.
#[derive(Clone)]
pub(super) struct Budget {
    limit: f64,
    worlds: f64,
    agents: f64,
    /// The most that a run takes.
    largest_run: f64,
    /// A run that is in a world of its own keeps that too.
    own_world: f64,
}

impl Budget {
    pub fn new() -> Self {
        let given = std::env::var(VARIABLE).ok().and_then(|text| text.trim().parse::<f64>().ok());
        Self {
            limit: GB * given.unwrap_or(USUAL_GB),
            worlds: 0.0,
            agents: 0.0,
            largest_run: 0.0,
            own_world: 0.0,
        }
    }

    fn needed(&self) -> f64 {
        let worlds_in_use = self.own_world * (COPIES_OF_AN_AGENT + ENSEMBLES);
        self.worlds + worlds_in_use + self.agents + ENSEMBLES * self.largest_run + CHECKPOINT_BYTES as f64
    }

    fn check(&self, advice: &str) -> Result<(), Invalid> {
        require!(
            self.needed() <= self.limit,
            "this could take {} GB of memory, and a preset's limit is {} GB; {advice}, or set {VARIABLE} higher",
            significant(self.needed() / GB, 3),
            significant(self.limit / GB, 3)
        );
        Ok(())
    }

    /// Makes room for the first world, and for solving it.
    pub fn add_first_world(&mut self, size: Size) -> Result<(), Invalid> {
        self.worlds = (size.bytes() + 40 * size.outcomes + 160 * size.states) as f64;
        self.check("use a smaller world")
    }

    /// Makes room for a world that a change leads to, and which is `kept` or else compiled as it is reached.
    pub fn add_later_world(&mut self, bytes: usize, is_kept: bool) -> Result<(), Invalid> {
        if is_kept {
            self.worlds += bytes as f64;
        } else {
            self.own_world = self.own_world.max(bytes as f64);
        }
        self.check("use a smaller world, or do not change it")
    }

    /// Makes room for one agent.
    pub fn add_agent(
        &mut self,
        preset: &Preset,
        agent: &AgentSpec,
        size: Size,
        features: Option<&Features>,
    ) -> Result<(), Invalid> {
        let most_steps =
            preset.steps.map_or(preset.length() as f64 * preset.max_episode_steps.0, |steps| steps.0);
        let estimates = estimate_bytes(agent, size, features, most_steps);
        let step_bytes =
            if agent.features.is_some() { size_of::<Visit<Point>>() } else { size_of::<Visit<usize>>() };
        let held_steps = if agent.learner.info().waits_for_the_end {
            preset.max_episode_steps.0.min(most_steps)
        } else {
            0.0
        };
        let episode = held_steps * (step_bytes + size_of::<f64>()) as f64;

        let log_rows = match (&agent.explore, &preset.world) {
            (Some(ExploreSpec::Logged(log)), _) => 2.0 * log.log_rows.0,
            (Some(ExploreSpec::GivenLog), _) => preset.log.as_ref().map_or(0, |rows| rows.len()) as f64,
            (_, WorldSpec::Log(log)) if agent.learner.learns_from_a_log() => log.rows.len() as f64,
            _ => 0.0,
        };
        let policies =
            [&agent.explore, &agent.target].into_iter().flatten().filter(|way| way.is_fixed()).count();
        let shared = log_rows * size_of::<Transition>() as f64
            + (policies * size.pairs() * size_of::<f64>() + features.map_or(0, Features::bytes)) as f64;

        self.agents += COPIES_OF_AN_AGENT * (estimates + episode) + shared;
        self.largest_run = self.largest_run.max(estimates + episode);
        self.check(if episode > estimates {
            "it holds a whole episode, so lower `max_episode_steps`"
        } else {
            "use fewer or smaller agents"
        })
    }

    /// How many runs one ensemble may have under way.
    pub fn runs_at_once(&self) -> usize {
        let each = 2.0 * ENSEMBLES * (self.largest_run + self.own_world);
        1 + ((self.limit - self.needed()) / each).min(1e6) as usize
    }
}

/// About the most that an agent's estimates, counts and model can take.
fn estimate_bytes(agent: &AgentSpec, size: Size, features: Option<&Features>, most_steps: f64) -> f64 {
    let info = agent.learner.info();
    let [states, pairs, outcomes] = [size.states, size.pairs(), size.outcomes].map(|count| count as f64);
    let weights = match (&agent.features, features) {
        (_, Some(features)) => (features.count * size.actions) as f64,
        (Some(FeatureSpec::Network(network)), _) => {
            network.hidden.0 * (network.hidden.0 * network.layers.0 + size.actions as f64)
        }
        _ => pairs + 4.0 * states,
    };
    let for_a_weight = 8.0 * f64::from(info.copies) + if info.has_traces { 13.0 } else { 0.0 };
    let critic = if info.purpose == Purpose::Actor { weights / size.actions as f64 } else { 0.0 };
    let learns_a_model = info.model == ModelUse::Learned && agent.learner.acts();
    let model =
        if learns_a_model { 170.0 * pairs.min(most_steps) + 24.0 * outcomes.min(most_steps) } else { 0.0 };
    let replayed =
        Settings::read(agent.learner.clone().settings()).get("memory").unwrap_or(0.0).min(most_steps);
    4.0 * pairs + for_a_weight * (weights + critic) + model + replayed * (2 * size_of::<Point>() + 48) as f64
}

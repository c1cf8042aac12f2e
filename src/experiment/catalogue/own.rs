//! Algorithms that a program adds to the catalogue.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::LearnerSpec;
use super::assembly::{Built, Dispatch, Representation, RunParts};
use crate::agent::algorithm::{Algorithm, AlgorithmInfo};
use crate::error::Invalid;
use crate::param::{Setting, Tunable, Value};

static REGISTERED: Mutex<Vec<OwnLearner>> = Mutex::new(Vec::new());

/// Adds an algorithm to this program's pickers and presets, and gives it with its defaults.
pub fn register<A: Algorithm<Keeps: Dispatch<A>>>() -> LearnerSpec {
    let learner = OwnLearner(Box::new(SettingsOf::<A>(Default::default())));
    let mut registered = REGISTERED.lock().unwrap_or_else(PoisonError::into_inner);
    registered.retain(|known| known.facts().0.name != A::INFO.name);
    registered.push(learner.clone());
    LearnerSpec::Own(learner)
}

/// An algorithm of any type, with its settings.
trait AnyAlgorithm: Send + Sync {
    fn facts(&self) -> (&'static AlgorithmInfo, Representation);
    fn build(&self, parts: RunParts) -> Built;
    fn settings(&mut self) -> Vec<&mut dyn Setting>;
    fn copy(&self) -> Box<dyn AnyAlgorithm>;
}

struct SettingsOf<A: Algorithm>(A::Settings);

impl<A: Algorithm<Keeps: Dispatch<A>>> AnyAlgorithm for SettingsOf<A> {
    fn facts(&self) -> (&'static AlgorithmInfo, Representation) {
        (&A::INFO, A::Keeps::KEEPS)
    }

    fn build(&self, parts: RunParts) -> Built {
        A::Keeps::build(&self.0, parts)
    }

    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.0.settings()
    }

    fn copy(&self) -> Box<dyn AnyAlgorithm> {
        Box::new(Self(self.0.clone()))
    }
}

/// A registered algorithm, with its settings.
#[derive(Serialize, Deserialize)]
#[serde(into = "Written", try_from = "Written")]
pub struct OwnLearner(Box<dyn AnyAlgorithm>);

/// As a preset has it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    #[serde(default)]
    set: BTreeMap<String, Value>,
}

impl OwnLearner {
    pub(super) fn all() -> Vec<Self> {
        REGISTERED.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn facts(&self) -> (&'static AlgorithmInfo, Representation) {
        self.0.facts()
    }

    pub(super) fn build(&self, parts: RunParts) -> Built {
        self.0.build(parts)
    }

    pub(super) fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.0.settings()
    }
}

impl From<OwnLearner> for Written {
    fn from(mut learner: OwnLearner) -> Self {
        let value = |setting: &&mut dyn Setting| {
            (setting.param().name.to_owned(), setting.param().value(setting.number()))
        };
        Self { name: learner.facts().0.name.to_owned(), set: learner.settings().iter().map(value).collect() }
    }
}

impl TryFrom<Written> for OwnLearner {
    type Error = Invalid;

    fn try_from(Written { name, set }: Written) -> Result<Self, Invalid> {
        let found = Self::all().into_iter().find(|known| known.facts().0.name == name);
        let mut learner = found.ok_or_else(|| {
            Invalid(format!("`{name}` is another program's own algorithm; open the preset with that program"))
        })?;
        crate::param::assign(&Vec::from_iter(set), learner.settings())?;
        Ok(learner)
    }
}

impl Clone for OwnLearner {
    fn clone(&self) -> Self {
        Self(self.0.copy())
    }
}

impl PartialEq for OwnLearner {
    fn eq(&self, other: &Self) -> bool {
        Written::from(self.clone()) == Written::from(other.clone())
    }
}

impl fmt::Debug for OwnLearner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Written::from(self.clone()).fmt(f)
    }
}

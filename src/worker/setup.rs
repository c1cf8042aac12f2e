//! A preset on its way to the workers.

use std::sync::{Arc, Mutex, OnceLock};

use crate::error::Invalid;
use crate::experiment::{Experiment, Preset};

/// The first worker that needs the experiment compiles it, so that the window never does.
pub struct Setup {
    pub preset: Arc<Preset>,
    compiled: OnceLock<Result<Arc<Experiment>, Invalid>>,
    /// An earlier experiment whose worlds may be reused. It is let go once this one has compiled.
    donor: Mutex<Option<Arc<Experiment>>>,
}

impl Setup {
    pub fn compiled(experiment: Experiment) -> Arc<Self> {
        let preset = experiment.preset().clone();
        Arc::new(Self { preset, compiled: Ok(Arc::new(experiment)).into(), donor: Mutex::default() })
    }

    /// The set-up that an edit makes of this one.
    pub fn edited(&self, preset: Arc<Preset>) -> Arc<Self> {
        let donor = self.compiled.get().cloned().and_then(Result::ok).or_else(|| self.donor());
        Arc::new(Self { preset, compiled: OnceLock::new(), donor: Mutex::new(donor) })
    }

    fn donor(&self) -> Option<Arc<Experiment>> {
        self.donor.lock().ok()?.clone()
    }

    pub fn experiment(&self) -> Result<Arc<Experiment>, Invalid> {
        let compile = || {
            let experiment = Experiment::reusing(self.preset.clone(), self.donor().as_deref())?;
            if let Ok(mut donor) = self.donor.lock() {
                *donor = None;
            }
            Ok(Arc::new(experiment))
        };
        self.compiled.get_or_init(compile).clone()
    }
}

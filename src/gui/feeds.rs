//! Results over many seeds, each kept in step with a set-up.

use std::sync::Arc;

use crate::worker::curves::{CurveWorker, Question};
use crate::worker::sweeps::{self, SweepWorker};
use crate::worker::{Service, Setup, Wake, Worker};

pub type CurveFeed = Feed<CurveWorker, Question>;
pub type SweepFeed = Feed<SweepWorker, sweeps::Question>;

/// A worker, the question that it was last asked, and its latest answer.
pub struct Feed<W: Worker, Q> {
    service: Service<W>,
    asked: Option<(Arc<Setup>, Q)>,
    pub latest: Option<W::Answer>,
}

impl<Q: Clone + PartialEq, W: Worker<Request = (Arc<Setup>, Q)>> Feed<W, Q> {
    pub fn new(wake: &Wake) -> Self {
        Self { service: Service::new(wake), asked: None, latest: None }
    }

    /// With no set-up, the answer is not wanted.
    pub fn follow(&mut self, setup: Option<&Arc<Setup>>, question: Q) {
        let Some(setup) = setup else {
            self.stop();
            self.latest = None;
            return;
        };
        if !self.asked.as_ref().is_some_and(|(known, asked)| Arc::ptr_eq(known, setup) && *asked == question)
        {
            self.service.send(self.asked.insert((setup.clone(), question)).clone());
        }
    }

    /// Abandons the work, and keeps what has come in.
    pub fn stop(&mut self) {
        self.service.cancel();
        self.asked = None;
    }

    pub fn receive(&mut self) -> Result<(), String> {
        self.latest = self.service.receive()?.filter(|_| self.asked.is_some()).or(self.latest.take());
        Ok(())
    }

    pub fn share(&self) -> Option<f64> {
        self.service.share()
    }

    pub fn is_busy(&self) -> bool {
        self.service.is_busy()
    }
}

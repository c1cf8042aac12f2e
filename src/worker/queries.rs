//! One cache of the answers that panels ask for. Each question has a thread, which starts when it is first asked.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Service, Wake, Worker, WorkerLink};

type Answer = Arc<dyn Any + Send + Sync>;

/// Runs whatever it is sent.
#[derive(Default)]
struct JobWorker;

impl Worker for JobWorker {
    type Request = Box<dyn FnOnce(&WorkerLink<Answer>) -> Option<Answer> + Send>;
    type Answer = Answer;

    fn handle(&mut self, job: Self::Request, link: &WorkerLink<Answer>) -> Option<Answer> {
        job(link)
    }
}

/// A job's link to the window.
pub struct JobLink<'a, T>(&'a WorkerLink<'a, Answer>, PhantomData<T>);

impl<T: Send + Sync + 'static> JobLink<'_, T> {
    /// Whether the work should be abandoned.
    pub fn is_stale(&self) -> bool {
        self.0.is_stale()
    }

    /// Sends an answer so far.
    pub fn send_partial(&self, answer: T) {
        self.0.send_partial(Arc::new(answer));
    }
}

/// Compares what it holds by address.
pub struct Same<T>(pub Arc<T>);

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

struct Query {
    service: Service<JobWorker>,
    /// The subject and the moment that it was last asked about.
    asked: Option<Box<dyn Any>>,
    latest: Option<Answer>,
    is_wanted: bool,
}

/// The questions, by their names and their agents.
pub struct Queries {
    wake: Wake,
    all: RefCell<HashMap<(&'static str, usize), Query>>,
}

impl Queries {
    pub fn new(wake: &Wake) -> Self {
        Self { wake: wake.clone(), all: RefCell::default() }
    }

    /// The latest answer to a question, which may be an old one. The job runs again if anything has changed.
    ///
    /// A new `subject` abandons the work in hand. A new `moment` waits for it, so that playback never starves a slow job.
    pub fn ask<S: PartialEq + 'static, M: PartialEq + 'static, T: Send + Sync + 'static>(
        &self,
        name: (&'static str, usize),
        subject: S,
        moment: M,
        job: impl FnOnce(&JobLink<T>) -> Option<T> + Send + 'static,
    ) -> Option<Arc<T>> {
        let mut all = self.all.borrow_mut();
        let fresh =
            || Query { service: Service::new(&self.wake), asked: None, latest: None, is_wanted: false };
        let query = all.entry(name).or_insert_with(fresh);
        query.is_wanted = true;
        let asked = query.asked.as_ref().and_then(|asked| asked.downcast_ref::<(S, M)>());
        if asked.is_none_or(|asked| asked.0 != subject || asked.1 != moment && !query.service.is_busy()) {
            query.asked = Some(Box::new((subject, moment)));
            query.service.send(Box::new(|link| Some(Arc::new(job(&JobLink(link, PhantomData))?))));
        }
        query.latest.clone()?.downcast().ok()
    }

    /// Takes in the answers. An error is the message of a panic in a job.
    pub fn receive(&mut self) -> Result<(), String> {
        for query in self.all.get_mut().values_mut() {
            query.latest = query.service.receive()?.or(query.latest.take());
        }
        Ok(())
    }

    /// Drops the questions that nobody has asked since the last call.
    pub fn forget_unwanted(&mut self) {
        self.all.get_mut().retain(|_, query| std::mem::take(&mut query.is_wanted));
    }

    pub fn is_busy(&self) -> bool {
        self.all.borrow().values().any(|query| query.service.is_busy())
    }
}

//! A thread that works on the newest request and abandons older ones.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};

use crate::gauge::ProgressMeter;

/// Work goes on this long after it is superseded. Otherwise a dragged slider would never see an answer.
const GRACE: Duration = Duration::from_millis(30);

/// Tells the window that an answer is waiting.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// What a service's thread does. It keeps its state between requests.
pub trait Worker: Default + 'static {
    type Request: Send + 'static;
    type Answer: Send + 'static;

    /// The final answer, or None if the work was abandoned.
    fn handle(&mut self, request: Self::Request, outlet: &WorkerLink<Self::Answer>) -> Option<Self::Answer>;

    /// Does a little work that can wait. False when there is none left.
    fn idle(&mut self) -> bool {
        false
    }
}

struct Reply<A> {
    /// The request that this settles, if it is final.
    settles: Option<u64>,
    /// An error is the message of a panic.
    answer: Result<Option<A>, String>,
}

/// A worker's link to the window while it handles one request.
pub struct WorkerLink<'a, A> {
    id: u64,
    newest: &'a AtomicU64,
    started: Instant,
    replies: &'a SyncSender<Reply<A>>,
    wake: &'a Wake,
    /// How far the work has come.
    pub gauge: &'a ProgressMeter,
}

impl<A> WorkerLink<'_, A> {
    /// Whether the work should be abandoned.
    pub fn is_stale(&self) -> bool {
        self.newest.load(Ordering::Relaxed) != self.id && self.started.elapsed() > GRACE
    }

    /// Sends an answer so far. It is dropped if the window has not taken the earlier ones.
    pub fn send_partial(&self, answer: A) {
        self.replies.try_send(Reply { settles: None, answer: Ok(Some(answer)) }).ok();
        (self.wake)();
    }
}

/// The window's end of a worker.
pub struct Service<W: Worker> {
    requests: Sender<(u64, W::Request)>,
    replies: Receiver<Reply<W::Answer>>,
    newest: Arc<AtomicU64>,
    settled: u64,
    gauge: Arc<ProgressMeter>,
    /// Starts the thread, which waits until there is something to do.
    start: Option<Box<dyn FnOnce() + Send>>,
}

impl<W: Worker> Service<W> {
    pub fn new(wake: &Wake) -> Self {
        let ((requests, inbox), (outbox, replies)) = (channel(), sync_channel(2));
        let newest = Arc::new(AtomicU64::new(0));
        let gauge = Arc::new(ProgressMeter::default());
        let (wake, shared, shared_gauge) = (wake.clone(), newest.clone(), gauge.clone());
        let serve = move || serve::<W>(&inbox, &outbox, &shared, &wake, &shared_gauge);
        Self { requests, replies, newest, settled: 0, gauge, start: Some(Box::new(serve)) }
    }

    pub fn send(&mut self, request: W::Request) {
        let id = self.newest.fetch_add(1, Ordering::Relaxed) + 1;
        self.requests.send((id, request)).ok();
        if let Some(serve) = self.start.take() {
            std::thread::spawn(serve);
        }
    }

    /// Abandons the work in hand.
    pub fn cancel(&mut self) {
        self.settled = self.newest.fetch_add(1, Ordering::Relaxed) + 1;
    }

    /// Whether the newest request still awaits its final answer.
    pub fn is_busy(&self) -> bool {
        self.settled < self.newest.load(Ordering::Relaxed)
    }

    /// The share of the work in hand that is done, if the worker can tell.
    pub fn share(&self) -> Option<f64> {
        self.gauge.share().filter(|_| self.is_busy())
    }

    /// The latest answer that has come in. An error is the message of a panic in the worker.
    pub fn receive(&mut self) -> Result<Option<W::Answer>, String> {
        let mut latest = None;
        for reply in self.replies.try_iter() {
            self.settled = self.settled.max(reply.settles.unwrap_or(0));
            latest = reply.answer?.or(latest);
        }
        Ok(latest)
    }
}

impl<W: Worker> Drop for Service<W> {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn serve<W: Worker>(
    inbox: &Receiver<(u64, W::Request)>,
    replies: &SyncSender<Reply<W::Answer>>,
    newest: &AtomicU64,
    wake: &Wake,
    gauge: &ProgressMeter,
) {
    let mut worker = W::default();
    while let Ok(first) = inbox.recv() {
        let (id, request) = inbox.try_iter().last().unwrap_or(first);
        let send = |answer| {
            replies.send(Reply { settles: Some(id), answer }).ok();
            wake();
        };
        gauge.begin("");
        let outlet = WorkerLink { id, newest, started: Instant::now(), replies, wake, gauge };
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            send(Ok(worker.handle(request, &outlet)));
            while newest.load(Ordering::Relaxed) == id && worker.idle() {}
        }));
        if let Err(panic) = outcome {
            worker = W::default();
            let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
            send(Err(text.or_else(|| panic.downcast_ref::<String>().cloned()).unwrap_or_default()));
        }
    }
}

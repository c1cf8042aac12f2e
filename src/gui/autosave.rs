//! Keeps a copy of the unsaved set-up on disk, off the UI thread.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use crate::experiment::{Preset, View};
use crate::files::Recovery;

enum Order {
    /// None once there is nothing to lose.
    Keep(Option<(Arc<Preset>, View)>),
    /// Carries on in a copy that an earlier window left.
    Reuse(Recovery),
}

pub struct Autosave {
    link: Option<(Sender<Order>, JoinHandle<()>)>,
    kept: Option<Arc<Preset>>,
}

impl Autosave {
    /// With no folder, nothing is kept.
    pub fn new(folder: Option<PathBuf>) -> Self {
        let spawn = |folder: PathBuf| {
            let (orders, inbox) = channel();
            let thread = std::thread::spawn(move || {
                let mut copy: Option<Recovery> = None;
                while let Ok(first) = inbox.recv() {
                    let mut latest = None;
                    for order in std::iter::once(first).chain(inbox.try_iter()) {
                        match order {
                            Order::Keep(wanted) => latest = Some(wanted),
                            Order::Reuse(orphan) => {
                                copy.replace(orphan).into_iter().for_each(Recovery::discard)
                            }
                        }
                    }
                    // A copy that cannot be written is no reason to interrupt the user, whose work is still open.
                    match latest {
                        Some(Some((preset, view))) => {
                            copy = copy.or_else(|| Recovery::create(&folder).ok());
                            copy.as_ref().map(|copy| copy.write(&Preset { view, ..Preset::clone(&preset) }));
                        }
                        Some(None) => copy.take().into_iter().for_each(Recovery::discard),
                        None => {}
                    }
                }
            });
            (orders, thread)
        };
        Self { link: folder.map(spawn), kept: None }
    }

    fn send(&self, order: Order) {
        self.link.as_ref().map(|(orders, _)| orders.send(order).is_ok());
    }

    /// Brings the copy up to date, or removes it if nothing is unsaved.
    pub fn follow(&mut self, unsaved: Option<&Arc<Preset>>, view: &View) {
        if self.kept.as_ref().map(Arc::as_ptr) != unsaved.map(Arc::as_ptr) {
            self.kept = unsaved.cloned();
            self.send(Order::Keep(unsaved.map(|preset| (preset.clone(), view.clone()))));
        }
    }

    pub fn reuse(&mut self, orphan: Recovery) {
        self.send(Order::Reuse(orphan));
    }
}

/// The last order is carried out before the program ends.
impl Drop for Autosave {
    fn drop(&mut self) {
        if let Some((orders, thread)) = self.link.take() {
            drop(orders);
            thread.join().ok();
        }
    }
}

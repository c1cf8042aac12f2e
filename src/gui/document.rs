//! The preset being edited, with its file, its undo history and the lesson's button that is pressed.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use crate::error::Invalid;
use crate::experiment::Preset;
use crate::files::{Import, Stamp};
use crate::run::Moment;

const UNDO_STEPS: usize = 200;

/// A lesson's button that is down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pressed {
    pub button: usize,
    /// Whether the user has edits of their own, which wait until it is released.
    pub sets_edits_aside: bool,
}

pub struct Document {
    /// The user's own set-up, which is what Save writes.
    own: Arc<Preset>,
    /// The lesson as it was opened, saved or last rewritten. Every button starts from this.
    written: Arc<Preset>,
    /// The button that is down, and what it made of the lesson.
    pressed: Option<(Pressed, Arc<Preset>)>,
    /// What was opened.
    pub source: PathBuf,
    /// How that was read, if it was no preset.
    pub import: Option<Import>,
    /// Where Save writes, and what that file held when it was last read or written. None for a built-in preset or a bare world.
    pub file: Option<(PathBuf, Option<Stamp>)>,
    /// The built-in preset that it began as.
    pub built_in: Option<String>,
    saved: Option<Arc<Preset>>,
    is_modified: bool,
    undo: VecDeque<Arc<Preset>>,
    redo: Vec<Arc<Preset>>,
    /// The edits of one drag are undone together.
    is_mid_gesture: bool,
}

impl Document {
    /// One that has no file yet.
    pub fn new(preset: Arc<Preset>, is_modified: bool) -> Self {
        Self {
            saved: (!is_modified).then(|| preset.clone()),
            written: preset.clone(),
            own: preset,
            pressed: None,
            source: PathBuf::new(),
            import: None,
            file: None,
            built_in: None,
            is_modified,
            undo: VecDeque::new(),
            redo: Vec::new(),
            is_mid_gesture: false,
        }
    }

    /// What is on screen.
    pub fn preset(&self) -> &Arc<Preset> {
        self.pressed.as_ref().map_or(&self.own, |(_, tried)| tried)
    }

    pub fn own(&self) -> &Arc<Preset> {
        &self.own
    }

    pub fn written(&self) -> &Arc<Preset> {
        &self.written
    }

    pub fn pressed(&self) -> Option<Pressed> {
        self.pressed.as_ref().map(|(pressed, _)| *pressed)
    }

    pub fn is_modified(&self) -> bool {
        self.is_modified
    }

    pub fn is_mid_gesture(&self) -> bool {
        self.is_mid_gesture
    }

    pub fn end_gesture(&mut self) {
        self.is_mid_gesture = false;
    }

    /// Presses one of the lesson's buttons, in place of any other.
    pub fn press(&mut self, button: usize, cursor: Moment) -> Result<(), Invalid> {
        let Some(try_this) = self.written.lesson.try_this.get(button) else { return Ok(()) };
        self.written.check_button(try_this)?;
        let mut tried = Preset::clone(&self.written);
        tried.try_this(try_this, cursor)?;
        let pressed = Pressed { button, sets_edits_aside: !self.own.has_same_curves(&self.written) };
        self.pressed = Some((pressed, Arc::new(tried)));
        Ok(())
    }

    /// False if no button was down.
    pub fn release(&mut self) -> bool {
        self.pressed.take().is_some()
    }

    /// Takes an edit of what is on screen. False if nothing differs.
    ///
    /// While a button is down, an edit that leaves the runs alone keeps it down. Any other makes what is on screen the user's own.
    pub fn commit(&mut self, edited: Preset) -> bool {
        if edited == **self.preset() {
            return false;
        }
        let own = match &mut self.pressed {
            Some((_, tried)) if edited.has_same_curves(tried) && edited.lesson == tried.lesson => {
                let Preset { watch_seed, moves, sweep, view, .. } = edited.clone();
                *tried = Arc::new(edited);
                Preset { watch_seed, moves, sweep, view, ..Preset::clone(&self.own) }
            }
            _ => {
                self.pressed = None;
                edited
            }
        };
        let before = self.replace(Arc::new(own));
        if !std::mem::replace(&mut self.is_mid_gesture, true) {
            self.undo.push_front(before);
            self.undo.truncate(UNDO_STEPS);
        }
        self.redo.clear();
        true
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty() || self.pressed.is_some()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        if !self.release()
            && let Some(earlier) = self.undo.pop_front()
        {
            let later = self.replace(earlier);
            self.redo.push(later);
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.redo.pop() {
            self.release();
            let earlier = self.replace(later);
            self.undo.push_front(earlier);
        }
    }

    pub fn mark_saved(&mut self, path: PathBuf) {
        self.file = Some((path.clone(), Stamp::of(&path)));
        self.saved = Some(self.own.clone());
        self.written = self.own.clone();
        self.is_modified = false;
    }

    fn replace(&mut self, preset: Arc<Preset>) -> Arc<Preset> {
        self.is_modified = self.saved.as_ref() != Some(&preset);
        if preset.lesson != self.written.lesson {
            self.written = preset.clone();
        }
        std::mem::replace(&mut self.own, preset)
    }
}

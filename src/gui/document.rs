//! The preset being edited, with its file and its undo history.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use crate::experiment::Preset;

const UNDO_STEPS: usize = 200;

pub struct Document {
    preset: Arc<Preset>,
    /// What was opened.
    pub source: PathBuf,
    /// Where Save writes. None for a built-in preset or a bare world.
    pub path: Option<PathBuf>,
    /// The built-in preset that it began as.
    pub built_in: Option<String>,
    saved: Option<Arc<Preset>>,
    is_modified: bool,
    /// Whether the lesson's own buttons made all the changes, so that none is worth asking about.
    pub is_only_tried: bool,
    undo: VecDeque<Arc<Preset>>,
    redo: Vec<Arc<Preset>>,
    /// The edits of one drag are undone together.
    is_mid_gesture: bool,
}

impl Document {
    pub fn new(
        preset: Arc<Preset>,
        source: PathBuf,
        path: Option<PathBuf>,
        built_in: Option<String>,
        is_modified: bool,
    ) -> Self {
        let saved = (!is_modified).then(|| preset.clone());
        Self {
            preset,
            source,
            path,
            built_in,
            saved,
            is_modified,
            is_only_tried: false,
            undo: VecDeque::new(),
            redo: Vec::new(),
            is_mid_gesture: false,
        }
    }

    pub fn preset(&self) -> &Arc<Preset> {
        &self.preset
    }

    pub fn is_modified(&self) -> bool {
        self.is_modified
    }

    pub fn has_work_to_lose(&self) -> bool {
        self.is_modified && !self.is_only_tried
    }

    pub fn is_mid_gesture(&self) -> bool {
        self.is_mid_gesture
    }

    pub fn end_gesture(&mut self) {
        self.is_mid_gesture = false;
    }

    /// Takes an edited preset. False if nothing differs.
    pub fn commit(&mut self, edited: Preset) -> bool {
        if edited == *self.preset {
            return false;
        }
        let before = self.replace(Arc::new(edited));
        if !std::mem::replace(&mut self.is_mid_gesture, true) {
            self.undo.push_front(before);
            self.undo.truncate(UNDO_STEPS);
        }
        self.redo.clear();
        true
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(earlier) = self.undo.pop_front() {
            let later = self.replace(earlier);
            self.redo.push(later);
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.redo.pop() {
            let earlier = self.replace(later);
            self.undo.push_front(earlier);
        }
    }

    pub fn mark_saved(&mut self, path: PathBuf) {
        (self.path, self.saved, self.is_modified) = (Some(path), Some(self.preset.clone()), false);
    }

    fn replace(&mut self, preset: Arc<Preset>) -> Arc<Preset> {
        self.is_only_tried = false;
        self.is_modified = self.saved.as_ref() != Some(&preset);
        std::mem::replace(&mut self.preset, preset)
    }
}

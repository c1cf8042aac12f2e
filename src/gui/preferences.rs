//! What is remembered between launches. Losing it must never matter, so its errors are ignored.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;

const RECENT_FILES: usize = 8;
pub const SMALLEST_WINDOW: [f32; 2] = [1000.0, 640.0];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// None follows the system.
    pub dark: Option<bool>,
    pub recent: Vec<PathBuf>,
    pub size: Option<[f32; 2]>,
    #[serde(skip)]
    file: Option<PathBuf>,
}

pub fn usual_file() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "Puzzlebox")?.config_dir().join("settings.ron"))
}

impl Preferences {
    pub fn load(file: Option<PathBuf>) -> Self {
        let text = file.as_deref().and_then(|file| files::read_text(file).ok());
        Self { file, ..text.and_then(|text| ron::from_str(&text).ok()).unwrap_or_default() }
    }

    pub fn window_size(&self) -> [f32; 2] {
        let is_sane = |size: &[f32; 2]| {
            size.iter().zip(SMALLEST_WINDOW).all(|(side, least)| (least..=8000.0).contains(side))
        };
        self.size.filter(is_sane).unwrap_or([1440.0, 900.0])
    }

    /// Where the copies of unsaved set-ups go.
    pub fn recovery_folder(&self) -> Option<PathBuf> {
        Some(self.file.as_ref()?.with_file_name("unsaved"))
    }

    /// Changes one thing. The file is read afresh, so that another window's changes are kept.
    pub fn update(&mut self, change: impl Fn(&mut Self)) {
        change(self);
        let Some(file) = &self.file else { return };
        let mut stored = Self::load(Some(file.clone()));
        change(&mut stored);
        if let (Some(folder), Ok(text)) = (file.parent(), ron::to_string(&stored)) {
            std::fs::create_dir_all(folder)
                .and_then(|()| files::write_atomically(file, |out| out.write_all(text.as_bytes())))
                .ok();
        }
    }

    pub fn remember(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.update(|preferences| {
            preferences.recent.retain(|known| *known != path);
            preferences.recent.insert(0, path.clone());
            preferences.recent.truncate(RECENT_FILES);
        });
    }
}

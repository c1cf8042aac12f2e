//! The source keeps the shape that `docs/architecture.md` describes.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 14] = [
    "format",
    "error",
    "gauge",
    "param",
    "world",
    "value",
    "solver",
    "agent",
    "run",
    "experiment",
    "files",
    "worker",
    "cli",
    "gui",
];

/// The same inside `gui`. The last three use each other, since a figure or a thumbnail is the app with no window.
const GUI_LAYERS: [&[&str]; 11] = [
    &["theme"],
    &["widgets"],
    &["scene"],
    &[
        "autosave",
        "dialogs",
        "document",
        "feeds",
        "gammon",
        "import_form",
        "lesson_form",
        "playback",
        "preferences",
        "sheet",
    ],
    &["exporting", "ui_state"],
    &["command", "session"],
    &["context"],
    &["transport"],
    &["panels"],
    &["layout"],
    &["app", "figure", "gallery"],
];

/// The files of a module, with their code but not their comments.
fn sources(module: &Path) -> Vec<(PathBuf, String)> {
    if module.is_dir() {
        return fs::read_dir(module).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect();
    }
    let file = module.with_extension("rs");
    let text = fs::read_to_string(&file).unwrap();
    vec![(file, text.lines().filter(|line| !line.trim_start().starts_with("//")).collect())]
}

fn layer(name: &str) -> Vec<(PathBuf, String)> {
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name))
}

#[test]
fn each_layer_uses_only_those_below_it() {
    for (height, name) in LAYERS.into_iter().enumerate() {
        for (file, code) in layer(name) {
            for above in &LAYERS[height + 1..] {
                assert!(!code.contains(&format!("crate::{above}::")), "{} uses {above}", file.display());
            }
            let mut lists = code.split("use crate::{").skip(1).map(|rest| rest.split(';').next().unwrap());
            assert!(lists.all(|list| !list.contains("::")), "{} hides its layers in a list", file.display());
            assert!(name == "gui" || !code.contains("egui"), "{} uses egui", file.display());
        }
    }
}

#[test]
fn imports_inside_the_window_run_one_way() {
    for (height, names) in GUI_LAYERS.into_iter().enumerate() {
        for (file, code) in names.iter().flat_map(|name| layer(&format!("gui/{name}"))) {
            // In a folder, `super` means that folder.
            let is_on_top = file.parent().unwrap().ends_with("gui") || file.ends_with("mod.rs");
            let imports = code
                .split(';')
                .filter(|line| line.contains("use crate::gui") || is_on_top && line.contains("use super::"));
            for import in imports {
                let path = import.rsplit_once("gui::").or(import.rsplit_once("super::")).unwrap().1;
                let used = path.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                let above = GUI_LAYERS[height + 1..].concat();
                assert!(used.into_iter().all(|name| !above.contains(&name)), "{}: {import}", file.display());
            }
        }
    }
}

#[test]
fn the_window_never_reaches_for_a_snapshots_run() {
    for (file, code) in layer("gui") {
        assert!(!code.contains(".run()") && !code.contains("dyn Run"), "{} reads a run", file.display());
    }
}

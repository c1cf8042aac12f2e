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
            assert!(!code.contains("use crate::{"), "{} hides its layers in a list", file.display());
            assert!(name == "gui" || !code.contains("egui"), "{} uses egui", file.display());
        }
    }
}

#[test]
fn the_window_never_reaches_for_a_snapshots_run() {
    for (file, code) in layer("gui") {
        assert!(!code.contains(".run()") && !code.contains("dyn Run"), "{} reads a run", file.display());
    }
}

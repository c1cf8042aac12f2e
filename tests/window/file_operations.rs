//! Saving, opening, and never losing an edit.

use egui::{Key, Modifiers};
use puzzlebox::gui::Picked;

use crate::driver::Window;

#[test]
fn edit_save_and_reload_gives_the_same_run() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::open("cliff-walking"));
    window.click("Stop exploring from here");
    window.slide("Slip", 0.07);
    window.key(Key::End);
    let expected = window.bits();
    window.next_dialog_gives(Picked::Path(folder.path().join("mine")));
    window.press(Modifiers::COMMAND, Key::S);
    assert!(!window.app().is_modified() && window.shows("mine.ron"));

    window.key(Key::PageDown);
    assert!(!window.app().preset().title.contains("Cliff walking"));
    window.next_dialog_gives(Picked::Path(folder.path().join("mine.ron")));
    window.press(Modifiers::COMMAND, Key::O);
    window.key(Key::End);
    assert_eq!(window.bits(), expected);
}

#[test]
fn unsaved_changes_are_never_dropped_without_asking() {
    let mut window = Window::open("cliff-walking");
    window.slide("Discount γ", 0.5);
    for answer in ["Cancel", "Save"] {
        window.key(Key::PageDown);
        assert!(window.shows("Save your changes?"));
        // The save dialog is cancelled, so the lesson must stay too.
        window.click(answer);
        assert!(window.app().is_modified() && window.app().preset().gamma.0 == 0.5);
    }
    window.key(Key::PageDown);
    window.click("Discard");
    assert!(!window.app().is_modified() && !window.app().preset().title.contains("Cliff walking"));
}

#[test]
fn a_bad_file_or_a_failed_save_changes_nothing() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::open("cliff-walking"));
    let bad = folder.path().join("bad.ron");
    std::fs::write(&bad, "Preset(gama: 1)").unwrap();
    window.slide("Discount γ", 0.5);
    window.next_dialog_gives(Picked::Path(bad));
    window.press(Modifiers::COMMAND, Key::O);
    window.click("Discard");
    assert!(window.shows("did you mean `gamma`?"));
    window.click("OK");
    window.next_dialog_gives(Picked::Path(folder.path().join("no such folder/a.ron")));
    window.press(Modifiers::COMMAND, Key::S);
    assert!(window.shows("Not saved") && window.app().is_modified() && window.app().preset().gamma.0 == 0.5);
}

#[test]
fn without_dialogs_the_path_is_typed_and_replacing_is_confirmed() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::open("cliff-walking"));
    let path = folder.path().join("typed.ron");
    std::fs::write(&path, "old").unwrap();
    window.next_dialog_gives(Picked::Unavailable);
    window.press(Modifiers::COMMAND, Key::S);
    window.type_into("Path", path.to_str().unwrap());
    window.key(Key::Enter);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    window.click("Replace");
    assert_eq!(&puzzlebox::files::read(&path).unwrap(), window.app().preset());
}

//! The gallery, presenting, writing a lesson, surviving a crash, and surviving anything else.

use egui::{Key, Modifiers};
use puzzlebox::experiment::built_in;
use puzzlebox::gui::{Action, Command, Picked};
use puzzlebox::param::Kind;
use puzzlebox::run::Moment;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::driver::Window;
use crate::playing::shorten;

#[test]
fn a_lesson_is_found_by_a_word_or_by_its_algorithm() {
    let mut window = Window::open("puzzle-box");
    window.press(Modifiers::COMMAND, Key::L);
    window.type_into("Search the lessons", "crosswind sarsa nowhere");
    assert!(window.shows("No lesson mentions that."));
    window.type_into("Search the lessons", "WINDY");
    window.key(Key::Enter);
    assert!(window.app().preset().title.contains("windy"));
    window.click("Lessons");
    window.key(Key::Escape);
    window.click("All lessons");
    window.click("Map of the algorithms");
    window.click("Double Q-learning");
    assert!(window.app().preset().title.contains("Maximization"));
}

#[test]
fn a_lesson_is_written_and_opens_on_its_picture() {
    let (mut window, folder) = (Window::open_edited("cliff-walking", shorten), tempfile::tempdir().unwrap());
    window.press(Modifiers::SHIFT, Key::ArrowRight);
    (0..3).for_each(|_| window.key(Key::ArrowRight));
    window.key(Key::N);
    window.press(Modifiers::COMMAND, Key::P);
    let bits = window.bits();

    window.press(Modifiers::COMMAND, Key::T);
    window.type_into("Lesson text", "Watch the edge.");
    (0..2).for_each(|_| window.key(Key::Escape));
    window.type_into("Sets of button 1", "epsilno = 0.5");
    assert!(window.shows("did you mean `epsilon`?"));
    window.type_into("Sets of button 1", "epsilon = 0.5");
    window.next_dialog_gives(Picked::Path(folder.path().join("mine.ron")));
    window.click("Apply and save as…");

    let mut window = Window::open(folder.path().join("mine.ron"));
    assert_eq!((window.cursor(), window.bits()), (Moment { tick: 1, step: 2 }, bits));
    assert!(window.shows("Watch the edge.") && window.shows("Put back: World"));
    window.key(Key::F5);
    assert!(!window.shows("AGENTS") && window.harness.ctx.zoom_factor() > 1.3);
    window.key(Key::Num1);
    assert_eq!(window.app().preset().changes[0].set["epsilon"].to_string(), "0.5");
    (0..2).for_each(|_| window.key(Key::Escape));
    assert!(window.shows("AGENTS") && window.harness.ctx.zoom_factor() == 1.0);
}

#[test]
fn unsaved_work_outlives_its_window_and_no_other_window_takes_it() {
    let folder = tempfile::tempdir().unwrap();
    let settings = folder.path().join("settings.ron");
    std::fs::write(&settings, b"(dark: Some(\xff").unwrap();
    let launch = || Window::launch("cliff-walking", shorten, Some(settings.clone()));
    let copies = || {
        std::fs::read_dir(folder.path().join("unsaved"))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| puzzlebox::files::has_extension(&file.path(), "ron"))
            .count()
    };

    let mut first = launch();
    first.slide("Discount γ", 0.5);
    first.wait_for(|_| copies() == 1);
    let mut second = launch();
    assert!(!second.shows("Restore unsaved work?"));
    second.key(Key::T);
    drop((first, second));

    let mut third = launch();
    third.click("Not now");
    drop(third);
    let mut fourth = launch();
    assert!(std::fs::read_to_string(&settings).unwrap().contains("dark:Some("));
    fourth.click("Restore");
    assert!(fourth.app().is_modified() && fourth.snapshot().experiment.preset().gamma.0 == 0.5);
    fourth.next_dialog_gives(Picked::Path(folder.path().join("mine.ron")));
    fourth.press(Modifiers::COMMAND, Key::S);
    drop(fourth);
    assert!(copies() == 0 && !launch().shows("Restore unsaved work?"));
}

/// Commands come without waiting for the last to finish, so that panels meet answers that are out of date.
#[test]
fn random_commands_crash_no_lesson() {
    let rounds = std::env::var("PUZZLEBOX_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let skipped = [
        Action::Quit,
        Action::NextLesson,
        Action::PreviousLesson,
        Action::Open,
        Action::Gallery,
        Action::Play,
    ];
    let actions: Vec<Action> =
        Action::ALL.iter().copied().filter(|action| !skipped.contains(action)).collect();
    let lessons = || built_in::PRESETS.iter().map(|preset| preset.0);
    for (seed, name) in (0..).zip(lessons().cycle().take(rounds * built_in::PRESETS.len())) {
        let (mut window, mut rng) =
            (Window::open_edited(name, shorten), puzzlebox::world::Rng::seed_from_u64(seed));
        for _ in 0..40 {
            let preset = window.app().preset().clone();
            let command = match rng.random_range(0..20) {
                0..8 => Command::Act(*actions.choose(&mut rng).unwrap()),
                8..11 => Command::Seek(Moment {
                    tick: rng.random_range(0..=preset.length()),
                    step: rng.random_range(0..9),
                }),
                11..15 => {
                    let (name, param, _) = preset.parameters().choose(&mut rng).unwrap().clone();
                    let number = match param.kind {
                        Kind::Real { slider, .. } => slider[rng.random_range(0..2)],
                        Kind::Count { range, .. } => {
                            (range[0] + f64::from(rng.random_range(0..4))).min(range[1])
                        }
                        Kind::Choice(choices) => rng.random_range(0..choices.len()) as f64,
                    };
                    Command::Set([(name, param.value(number))].into())
                }
                15 | 16 => Command::Try(rng.random_range(0..4)),
                17 => Command::Drive(0),
                _ => {
                    let mut other = puzzlebox::files::built_in(
                        lessons().nth(rng.random_range(0..built_in::PRESETS.len())).unwrap(),
                    )
                    .unwrap();
                    shorten(&mut other);
                    Command::edit(|preset| *preset = other)
                }
            };
            window.harness.state_mut().perform(command);
            let place = egui::pos2(rng.random_range(270.0..1430.0), rng.random_range(170.0..840.0));
            window.harness.hover_at(place);
            if rng.random_bool(0.2) {
                window.harness.drag_at(place);
                window.harness.drop_at(place);
            }
            window.harness.step();
            assert!(!window.shows("Something went wrong"), "{name}, seed {seed}");
            if rng.random_bool(0.3) {
                window.harness.key_press(Key::Escape);
            }
        }
    }
}

#[test]
fn a_lessons_own_button_is_not_unsaved_work_but_an_edit_is() {
    let mut window = Window::launch("cliff-walking", shorten, None);
    window.key(Key::Num1);
    assert!(!window.app().is_modified());
    window.press(Modifiers::COMMAND, Key::N);
    assert!(!window.shows("Save your changes?") && window.app().preset().title == "Untitled");
    window.slide("Discount γ", 0.5);
    window.press(Modifiers::COMMAND, Key::N);
    assert!(window.shows("Save your changes?"));
}

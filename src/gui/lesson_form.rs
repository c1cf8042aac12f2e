//! The form in which a lesson's title, text and buttons are written.

use egui::{TextEdit, Ui};

use super::theme::Palette;
use super::widgets;
use crate::error::{Invalid, require};
use crate::experiment::{Lesson, Preset, TryThis};
use crate::format::counted;
use crate::param::Value;

#[derive(PartialEq)]
pub struct LessonForm {
    title: String,
    text: String,
    /// Each button, with its settings as they are typed.
    buttons: Vec<(TryThis, String)>,
}

impl LessonForm {
    pub(super) fn of(preset: &Preset) -> Self {
        let typed = |button: &TryThis| {
            button.set.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join("; ")
        };
        let buttons = preset.lesson.try_this.iter().map(|button| (button.clone(), typed(button))).collect();
        Self { title: preset.title.clone(), text: preset.lesson.text.clone(), buttons }
    }

    /// Whether anything has been typed since it was opened on this preset.
    pub(super) fn differs_from(&self, preset: &Preset) -> bool {
        *self != Self::of(preset)
    }

    /// The lesson as far as it is written. A setting that is half typed is kept, with a question mark for its value.
    fn draft(&self) -> Lesson {
        let setting = |part: &str| {
            Value::parse_assignment(part)
                .unwrap_or_else(|_| (part.trim_matches([' ', '=']).to_owned(), Value::parse("?")))
        };
        let button = |(button, typed): &(TryThis, String)| TryThis {
            set: parts(typed).map(setting).collect(),
            ..button.clone()
        };
        Lesson { text: self.text.clone(), try_this: self.buttons.iter().map(button).collect() }
    }

    /// The preset with all that is typed, whether or not it would work.
    pub(super) fn drafted_into(&self, preset: &Preset) -> Preset {
        Preset { title: self.title.clone(), lesson: self.draft(), ..preset.clone() }
    }

    pub(super) fn is_drafted_in(&self, preset: &Preset) -> bool {
        preset.title == self.title && preset.lesson == self.draft()
    }

    /// The preset with this lesson, if all its buttons would work.
    pub(super) fn applied_to(&self, preset: &Preset) -> Result<Preset, Invalid> {
        let mut edited = Preset { title: self.title.trim().to_owned(), ..preset.clone() };
        require!(!edited.title.is_empty(), "the lesson needs a title");
        (edited.lesson.text, edited.lesson.try_this) = (self.text.trim().to_owned(), Vec::new());
        for (number, (button, typed)) in (1..).zip(&self.buttons) {
            let at = |error: Invalid| error.at(format!("button {number}"));
            let set = parts(typed).map(Value::parse_assignment);
            let button = TryThis { set: set.collect::<Result<_, _>>().map_err(at)?, ..button.clone() };
            require!(!button.text.trim().is_empty(), "button {number} needs a label");
            preset.check_button(&button).map_err(at)?;
            edited.lesson.try_this.push(button);
        }
        Ok(edited)
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, preset: &Preset) {
        ui.heading("Edit the lesson");
        egui::ScrollArea::vertical()
            .max_height(ui.content_rect().height() - 190.0)
            .min_scrolled_height(ui.content_rect().height() - 190.0)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 5.0;
                ui.add(TextEdit::singleline(&mut self.title).hint_text("Title").desired_width(f32::INFINITY))
                    .accessible_name("Title");
                let text = TextEdit::multiline(&mut self.text)
                    .hint_text("A few sentences on what to watch")
                    .desired_rows(4);
                ui.add(text.desired_width(f32::INFINITY)).accessible_name("Lesson text");
                let mut removed = None;
                for (index, (button, typed)) in self.buttons.iter_mut().enumerate() {
                    widgets::card_frame(ui).show(ui, |ui| {
                        removed = removed.or(button_ui(ui, index + 1, button, typed).then_some(index))
                    });
                }
                removed.map(|index| self.buttons.remove(index));
                if ui
                    .button("+ Add a button")
                    .on_hover_text("A “try this” button sets some parameters")
                    .clicked()
                {
                    self.buttons.push(Default::default());
                }
            });
        if let Err(problem) = self.applied_to(preset) {
            ui.colored_label(Palette::of(ui).warning, problem.0);
        }
    }
}

fn parts(typed: &str) -> impl Iterator<Item = &str> {
    typed.split(';').filter(|part| !part.trim().is_empty())
}

/// True if it is to be removed.
fn button_ui(ui: &mut Ui, number: usize, button: &mut TryThis, typed: &mut String) -> bool {
    for (text, name, hint) in [
        (&mut button.text, "Label", "What the button says"),
        (typed, "Sets", "Parameters, such as: epsilon = 0.3; world.slip = 0.1"),
        (&mut button.expect, "Expect", "What to look for once it is pressed"),
    ] {
        ui.horizontal(|ui| {
            ui.add_sized([48.0, 20.0], egui::Label::new(widgets::muted(name)));
            ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY))
                .accessible_name(format!("{name} of button {number}"));
        });
    }
    let row = ui.horizontal(|ui| {
        ui.checkbox(&mut button.from_here, "From the cursor on")
            .on_hover_text("Otherwise it replays the whole run");
        if !button.add.is_empty() {
            ui.label(widgets::muted(format!("It also adds {}.", counted(button.add.len() as u64, "agent"))));
        }
        ui.button("Remove").accessible_name(format!("Remove button {number}")).clicked()
    });
    row.inner
}

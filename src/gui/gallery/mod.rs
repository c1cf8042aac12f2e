//! All the lessons, with thumbnails and a search, and a map of the algorithms.

mod algorithms;
mod thumbnails;

use std::sync::LazyLock;

use egui::{Color32, Key, Rect, RichText, Sense, Stroke, StrokeKind, TextEdit, Ui, vec2};

pub use thumbnails::Thumbnails;

use super::theme::{self, GAP, Palette};
use super::widgets;
use crate::experiment::{AgentSpec, Preset, built_in};
use crate::files;

const CARD_WIDTH: f32 = 215.0;
const CAPTION: f32 = 42.0;

/// The built-in lessons with their names, in teaching order.
pub static LESSONS: LazyLock<Vec<(&str, Preset)>> = LazyLock::new(|| {
    built_in::PRESETS.iter().filter_map(|&(name, _)| Some((name, files::built_in(name)?))).collect()
});

/// The agents that a lesson has, and then those that its buttons add.
fn cast(lesson: &Preset) -> impl Iterator<Item = &AgentSpec> {
    lesson.agents.iter().chain(lesson.lesson.try_this.iter().flat_map(|button| &button.add))
}

#[derive(Default)]
pub struct Gallery {
    search: String,
    shows_algorithms: bool,
    has_been_seen: bool,
}

/// What the user decided.
pub enum Choice {
    Open(&'static str),
    Close,
}

impl Gallery {
    fn matches(&self, (name, lesson): &(&str, Preset)) -> bool {
        let algorithms: Vec<&str> = cast(lesson).map(|agent| agent.learner.info().name).collect();
        let text = format!(
            "{name} {} {} {} {}",
            lesson.title,
            lesson.topic,
            lesson.lesson.text,
            algorithms.join(" ")
        )
        .to_lowercase();
        self.search.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, thumbnails: &Thumbnails, open: Option<&str>) -> Option<Choice> {
        let mut choice = None;
        ui.horizontal(|ui| {
            for (shows_algorithms, text) in [(false, "All lessons"), (true, "Map of the algorithms")] {
                if widgets::chip(ui, self.shows_algorithms == shows_algorithms, text, text).clicked() {
                    self.shows_algorithms = shows_algorithms;
                }
            }
            if !self.shows_algorithms {
                let field = ui.add(
                    TextEdit::singleline(&mut self.search)
                        .hint_text("Search; Enter opens the first")
                        .desired_width(260.0),
                );
                if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                    choice = LESSONS
                        .iter()
                        .find(|lesson| self.matches(lesson))
                        .map(|lesson| Choice::Open(lesson.0));
                }
                if !std::mem::replace(&mut self.has_been_seen, true) {
                    field.request_focus();
                }
                field.accessible_name("Search the lessons");
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if widgets::icon(ui, "✕", "Close").clicked() {
                    choice = Some(Choice::Close);
                }
            });
        });
        let height = ui.content_rect().height() - 130.0;
        let area = egui::ScrollArea::vertical()
            .id_salt(self.shows_algorithms)
            .auto_shrink(false)
            .max_height(height)
            .min_scrolled_height(height);
        let picked = area.show(ui, |ui| {
            if self.shows_algorithms { algorithms::map_ui(ui) } else { self.lessons_ui(ui, thumbnails, open) }
        });
        choice.or(picked.inner.map(Choice::Open))
    }

    fn lessons_ui(&self, ui: &mut Ui, thumbnails: &Thumbnails, open: Option<&str>) -> Option<&'static str> {
        let found: Vec<&'static (&str, Preset)> =
            LESSONS.iter().filter(|lesson| self.matches(lesson)).collect();
        if found.is_empty() {
            widgets::placeholder(ui, "No lesson mentions that.");
        }
        let columns = ((ui.available_width() + GAP) / (CARD_WIDTH + GAP)).floor().max(1.0);
        let (width, mut picked) = ((ui.available_width() - 12.0 + GAP) / columns - GAP, None);
        ui.spacing_mut().item_spacing = vec2(GAP, GAP - 3.0);
        for topic in found.chunk_by(|a, b| a.1.topic == b.1.topic) {
            widgets::section(ui, &topic[0].1.topic.to_uppercase());
            for row in topic.chunks(columns as usize) {
                ui.horizontal(|ui| {
                    for (name, lesson) in row {
                        picked =
                            picked.or(card_ui(ui, lesson, width, thumbnails.of(name), open == Some(name))
                                .then_some(*name));
                    }
                });
            }
        }
        picked
    }
}

/// True if it was clicked.
fn card_ui(
    ui: &mut Ui,
    lesson: &Preset,
    width: f32,
    thumbnail: Option<egui::TextureId>,
    is_open: bool,
) -> bool {
    let (rect, response) =
        ui.allocate_exact_size(vec2(width, width * thumbnails::SHAPE + CAPTION), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &lesson.title));
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let (palette, (picture, caption)) =
        (Palette::of(ui), rect.split_top_bottom_at_y(rect.bottom() - CAPTION));
    let edge = match () {
        _ if response.hovered() || response.has_focus() => Stroke::new(2.0, palette.ink),
        _ if is_open => Stroke::new(2.0, palette.agent(0)),
        _ => Stroke::new(1.0, palette.border),
    };
    ui.painter().rect(rect, 8.0, palette.card, edge, StrokeKind::Inside);
    match thumbnail {
        Some(texture) => {
            _ = ui.painter().image(
                texture,
                picture.shrink(4.0),
                Rect::from_min_size(egui::Pos2::ZERO, vec2(1.0, 1.0)),
                Color32::WHITE,
            )
        }
        None => _ = ui.painter().rect_filled(picture.shrink(8.0), 4.0, palette.page),
    }
    let title = ui.painter().layout(lesson.title.clone(), theme::bold(11.5), palette.ink, width - 18.0);
    ui.painter_at(caption).galley(
        caption.left_center() + vec2(9.0, -title.size().y / 2.0 - 2.0),
        title,
        palette.ink,
    );
    response.on_hover_text(RichText::new(&lesson.lesson.text)).clicked()
}

//! A small picture of each lesson, drawn from a real run the first time that the gallery is open.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, sync_channel};

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};

use super::LESSONS;
use crate::experiment::{Experiment, Figure, Format, Panel, Preset};
use crate::gui::figure;
use crate::run::Moment;

/// A thumbnail's height over its width.
pub(super) const SHAPE: f32 = 0.56;
const WIDTH: f32 = 520.0;
const SCALE: f32 = 0.75;
/// A figure's title, which the card has already, and its margin.
const TITLE: f32 = 36.0;

#[derive(Default)]
pub struct Thumbnails {
    textures: HashMap<&'static str, TextureHandle>,
    /// The theme that they are drawn in, and the thread that draws them. It waits while nobody looks.
    drawing: Option<(bool, Receiver<(&'static str, ColorImage)>)>,
}

fn thumbnail(lesson: &Preset, is_dark: bool) -> Option<ColorImage> {
    let mut preset = Preset { agents: lesson.agents.clone(), ..lesson.clone() };
    let telling = [Panel::Sweep, Panel::Loop, Panel::Surface, Panel::Profile, Panel::Values, Panel::World];
    let telling = telling.into_iter().skip(if preset.is_slow_to_replay() { 5 } else { 0 });
    let panel = telling.into_iter().find(|panel| preset.view.panels.contains(panel)).unwrap_or(Panel::Curves);
    if panel.is_in_columns() && preset.agents.iter().all(|agent| agent.leader().is_none()) {
        preset.agents.drain(..preset.agents.len().min(2) - 1);
        preset.agents.truncate(1);
        preset.drop_loose_ends();
    }
    preset.seeds.0 = preset.seeds.0.min(20.0);
    let at = if preset.is_slow_to_replay() { Moment { tick: 300, step: 20 } } else { preset.end() };
    let size = [WIDTH, WIDTH * SHAPE + TITLE];
    let figure = Figure { size, scale: SCALE, is_dark, at, ..Figure::new(&preset, Some(panel), Format::Png) };
    let image = figure::still(Experiment::new(preset).ok()?, &figure, &Default::default()).ok()?.image();
    let top = (TITLE * SCALE) as usize;
    Some(image.region_by_pixels([0, top], [image.width(), image.height() - top]))
}

impl Thumbnails {
    pub(super) fn of(&self, name: &str) -> Option<TextureId> {
        self.textures.get(name).map(TextureHandle::id)
    }

    /// Takes in those that are ready. Call it in every frame that shows them.
    pub fn receive(&mut self, ctx: &Context) {
        let is_dark = ctx.theme() == egui::Theme::Dark;
        self.drawing.take_if(|drawing| drawing.0 != is_dark);
        let (_, ready) = self.drawing.get_or_insert_with(|| {
            let ((outbox, ready), ctx) = (sync_channel(1), ctx.clone());
            let mut drawn =
                LESSONS.iter().filter_map(move |(name, lesson)| Some((*name, thumbnail(lesson, is_dark)?)));
            std::thread::spawn(move || {
                drawn.try_for_each(|one| outbox.send(one).map(|()| ctx.request_repaint())).is_ok()
            });
            (is_dark, ready)
        });
        for (name, image) in ready.try_iter() {
            self.textures.insert(name, ctx.load_texture(name, image, TextureOptions::LINEAR));
        }
    }
}

//! Figures. The window's own drawing code runs in a context that has no screen, and its shapes become a file.

mod headless;
mod raster;
mod svg;

use std::collections::HashMap;
use std::io::{self, Write};

use egui::epaint::{ClippedPrimitive, ClippedShape, ImageData};
use egui::{Color32, ColorImage, Context, Pos2, RawInput, Rect, RichText, TextureId, Theme, Ui, ViewportId};

pub use headless::{animate, draw_figure, still};

use super::app::{App, window};
use super::context::PanelContext;
use super::theme::{self, GAP, Palette};
use super::{layout, sheet, transport, widgets};
use crate::error::Invalid;
use crate::experiment::{Figure, Format, Panel};
use crate::gui::ui_state::UiState;

/// Layouts settle only after they have seen their contents.
const PASSES: usize = 3;

/// A figure that has been drawn, and can be written from any thread.
pub struct Picture {
    figure: Figure,
    background: Color32,
    shapes: Vec<ClippedShape>,
    triangles: Vec<ClippedPrimitive>,
    textures: HashMap<TextureId, ColorImage>,
    sheet: sheet::Sheet,
}

impl App {
    /// Draws a figure of things as they now stand.
    pub(super) fn picture(&self, figure: &Figure) -> Picture {
        let ctx = Context::default();
        theme::install(&ctx);
        ctx.set_theme(if figure.is_dark { Theme::Dark } else { Theme::Light });
        ctx.all_styles_mut(|style| style.animation_time = 0.0);
        if figure.panel.is_some() {
            widgets::set_print(&ctx);
        }
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, figure.size.into())),
            ..RawInput::default()
        };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(figure.scale);
        let (mut view, mut ui_state) =
            (self.view.clone(), UiState { hovered: None, ..self.ui_state.clone() });
        if figure.panel.is_some() {
            ui_state.enlarged = figure.panel;
            ui_state.is_editing_map = false;
            ui_state.is_editing_sweep = false;
        }
        let (mut shapes, mut textures, mut background) =
            (Vec::new(), HashMap::<_, ColorImage>::new(), Color32::WHITE);
        for pass in 1..=PASSES {
            if pass == PASSES && figure.format == Format::Csv {
                sheet::begin(&ctx);
            }
            let mut output = ctx.run_ui(input.clone(), |ui| {
                let mut context = PanelContext {
                    import: None,
                    preset: self.preset(),
                    pressed: self.document.pressed(),
                    session: &self.session,
                    view: &mut view,
                    ui_state: &mut ui_state,
                    commands: Vec::new(),
                };
                background = Palette::of(ui).card;
                match figure.panel {
                    Some(panel) => sheet_of_paper_ui(ui, &mut context, panel),
                    None => window::window_ui(
                        ui,
                        &mut context,
                        &self.document,
                        &self.preferences,
                        &self.file_operations,
                    ),
                }
            });
            for (id, deltas) in output.textures_delta.set.drain() {
                for delta in deltas {
                    let ImageData::Color(image) = delta.image;
                    match (delta.pos, textures.get_mut(&id)) {
                        (Some([left, top]), Some(texture)) => {
                            let width = texture.width();
                            for (y, row) in image.pixels().chunks(image.width().max(1)).enumerate() {
                                texture.pixels_mut()[(top + y) * width + left..][..row.len()]
                                    .copy_from_slice(row);
                            }
                        }
                        _ => _ = textures.insert(id, ColorImage::clone(&image)),
                    }
                }
            }
            output.textures_delta.clear();
            shapes = std::mem::take(&mut output.shapes);
        }
        let triangles = ctx.tessellate(shapes.clone(), figure.scale);
        Picture { figure: *figure, background, shapes, triangles, textures, sheet: sheet::finish(&ctx) }
    }
}

/// One panel, under the lesson's title and the moment that it shows.
fn sheet_of_paper_ui(ui: &mut Ui, context: &mut PanelContext, panel: Panel) {
    let ui = &mut widgets::region(ui, ui.max_rect().shrink(GAP), "figure");
    let title = |ui: &mut Ui, context: &mut PanelContext| {
        _ = widgets::one_line(ui, RichText::new(&context.preset.title).font(theme::bold(15.0)))
    };
    widgets::bar(ui, context, title, |ui, context| {
        if panel.is_in_columns()
            || matches!(panel, Panel::Policies | Panel::Model | Panel::Coverage | Panel::Units)
        {
            ui.label(widgets::muted(transport::present_position(context)));
        }
    });
    let mut stage = ui.available_rect_before_wrap();
    if panel == Panel::World
        && context.preset.world.grid().is_some()
        && context.preset.agents.iter().any(|agent| agent.learner.acts())
    {
        let key = stage.with_min_y(stage.bottom() - 14.0);
        stage.max.y = key.top() - 4.0;
        let text = "Broad line: this episode's path.   Dashed: the greedy route, which forks at ties.   Ring: an exploratory move.   Dot: the agent.";
        widgets::one_line(&mut widgets::region(ui, key, "key"), widgets::muted(text));
    }
    layout::stage_ui(ui, context, stage);
}

impl Picture {
    pub fn image(&self) -> ColorImage {
        raster::rasterize(self)
    }

    /// Writes a still picture, or its data.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.figure.format {
            Format::Svg => svg::write(self, out),
            Format::Csv if self.sheet.is_empty() => {
                Err(io::Error::other(Invalid("this panel has no table of numbers behind it".to_owned())))
            }
            Format::Csv => self.sheet.write(out),
            _ => write_png(&self.image(), out),
        }
    }
}

fn write_png(image: &ColorImage, out: &mut dyn Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, image.width() as u32, image.height() as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.as_raw())?;
    Ok(writer.finish()?)
}

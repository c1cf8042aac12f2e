//! What a figure is to show, and in what form.

use super::{Panel, Preset};
use crate::error::{Invalid, require};
use crate::run::Moment;

const MAX_PIXELS: f32 = 64e6;
const MAX_FRAMES: u64 = 1000;

/// The kinds of file that a figure can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Svg,
    Gif,
    /// The numbers behind the picture.
    Csv,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 4] = [Self::Png, Self::Svg, Self::Gif, Self::Csv];

    /// Its file extension, without the dot.
    pub fn extension(self) -> &'static str {
        ["png", "svg", "gif", "csv"][self as usize]
    }
}

/// What to draw, at which moment, and how large.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    /// None is the whole window.
    pub panel: Option<Panel>,
    pub format: Format,
    /// In points, and the pixels to a point.
    pub size: [f32; 2],
    pub scale: f32,
    pub is_dark: bool,
    /// The moment to draw. An animation runs up to it, from the end of this many ticks.
    pub at: Moment,
    pub from: u64,
    pub frames: u64,
}

impl Figure {
    /// At the run's end, in a size that suits the panel.
    pub fn new(preset: &Preset, panel: Option<Panel>, format: Format) -> Self {
        let columns = preset.agents.len().min(3) as f32;
        let size = match panel {
            None => [1440.0, 900.0],
            Some(Panel::World | Panel::Update) if preset.world.is_game() => [640.0, 600.0],
            Some(Panel::Update) => [560.0 * columns, 640.0],
            Some(panel) if panel.is_in_columns() => {
                let width = [760.0, 540.0, 420.0][columns as usize - 1];
                let shape =
                    preset.world.grid().map_or(0.62, |grid| grid.size().0 as f32 / grid.size().1 as f32);
                [width * columns, 140.0 + (width * shape).clamp(150.0, 520.0)]
            }
            Some(Panel::Policies | Panel::Results | Panel::Coverage) => [760.0, 300.0],
            Some(_) => [820.0, 440.0],
        };
        let scale = if format == Format::Gif { 1.0 } else { 2.0 };
        Self { panel, format, size, scale, is_dark: false, at: preset.end(), from: 0, frames: 40 }
    }

    /// Refuses one that is past the limits.
    pub fn check(&self) -> Result<(), Invalid> {
        require!(
            self.size.iter().all(|side| (200.0..=8000.0).contains(side)),
            "a figure's sides must be from 200 to 8000 points"
        );
        require!((0.25..=8.0).contains(&self.scale), "a figure's scale must be from 0.25 to 8");
        let pixels = self.size[0] * self.size[1] * self.scale * self.scale;
        require!(
            pixels <= MAX_PIXELS,
            "the figure would have {:.0} million pixels; the limit is 64 million",
            pixels / 1e6
        );
        require!(self.frames <= MAX_FRAMES, "an animation may have at most {MAX_FRAMES} frames");
        Ok(())
    }
}

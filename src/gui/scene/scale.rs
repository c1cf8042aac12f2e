//! Turns numbers into colours, and shows how.

use std::sync::LazyLock;

use egui::{Color32, Rect, Sense, Ui, vec2};

use crate::experiment::statistics::quantile;
use crate::format::significant;
use crate::gui::widgets;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colours {
    Values,
    /// Even about zero.
    Errors,
    /// Logarithmic.
    Counts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    colours: Colours,
    low: f64,
    high: f64,
    /// Whether some values lie beyond each end.
    clipped: [bool; 2],
}

static GRADIENTS: LazyLock<[[Color32; 256]; 3]> = LazyLock::new(|| {
    [(colorous::VIRIDIS, false), (colorous::PURPLE_ORANGE, true), (colorous::MAGMA, true)].map(
        |(gradient, is_reversed)| {
            std::array::from_fn(|index| {
                let colour = gradient.eval_rational(if is_reversed { 255 - index } else { index }, 256);
                Color32::from_rgb(colour.r, colour.g, colour.b)
            })
        },
    )
});

/// Rounds up to two significant digits of `span`, so that the scale does not flicker as values creep.
fn round_up(value: f64, span: f64) -> f64 {
    let step = 10_f64.powf((span / 2.0).log10().floor());
    (value / step - 1e-6).ceil() * step
}

impl Scale {
    /// Covers the values, apart from far outliers (beyond Tukey's fences), which would wash out the rest.
    pub fn covering(mut values: Vec<f64>, colours: Colours) -> Self {
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        let at = |share| if values.is_empty() { 0.0 } else { quantile(&values, share) };
        let (least, most, reach) = (at(0.0), at(1.0), 1.5 * (at(0.75) - at(0.25)));
        let (mut low, mut high) =
            ((at(0.25) - reach).min(at(0.15)).max(least), (at(0.75) + reach).max(at(0.85)).min(most));
        // Clipping is worth it only if it gains much.
        if high - low <= 0.0 || high - low > 0.5 * (most - least) {
            (low, high) = (least, most);
        }
        (low, high) = match colours {
            Colours::Counts => (1.0, most.max(10.0)),
            Colours::Errors => (-low.abs().max(high.abs()).max(0.01), low.abs().max(high.abs()).max(0.01)),
            Colours::Values if high - low > 1e-12 * high.abs() => (low, high),
            Colours::Values if low == 0.0 => (0.0, 1.0),
            Colours::Values => (low.min(0.0), high.max(0.0)),
        };
        if colours != Colours::Counts {
            (low, high) = (-round_up(-low, high - low), round_up(high, high - low));
        }
        Self {
            colours,
            low,
            high,
            clipped: [least < low - 1e-6 && colours != Colours::Counts, most > high + 1e-6],
        }
    }

    /// The same scale, with its ends marked where these values lie beyond them.
    pub fn clipping(mut self, values: &[f64]) -> Self {
        self.clipped[0] |= values.iter().any(|&value| value < self.low - 1e-6);
        self.clipped[1] |= values.iter().any(|&value| value > self.high + 1e-6);
        self
    }

    pub fn colour(&self, value: f64) -> Color32 {
        let share = match self.colours {
            Colours::Counts => 0.05 + 0.85 * value.ln() / self.high.ln(),
            _ => (value - self.low) / (self.high - self.low),
        };
        GRADIENTS[self.colours as usize][((share * 255.0) as usize).min(255)]
    }

    /// A colour bar with its two ends, for a right-to-left row.
    pub fn legend_ui(&self, ui: &mut Ui, width: f32, help: &str) {
        let end = |value, sign: &str, is_clipped| {
            format!("{}{}", if is_clipped { sign } else { "" }, significant(value, 3))
        };
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.label(widgets::muted(end(self.high, "≥", self.clipped[1])).size(10.5));
        let (bar, response) = ui.allocate_exact_size(vec2(width, 9.0), Sense::hover());
        let mut mesh = egui::Mesh::default();
        for step in 0..32 {
            let share = f64::from(step) / 31.0;
            let value = if self.colours == Colours::Counts {
                self.high.powf(share)
            } else {
                egui::lerp(self.low..=self.high, share)
            };
            let left = bar.left() + bar.width() * step as f32 / 32.0;
            mesh.add_colored_rect(
                Rect::from_x_y_ranges(left..=left + bar.width() / 32.0, bar.y_range()),
                self.colour(value),
            );
        }
        ui.painter().add(mesh);
        response.on_hover_text(help);
        ui.label(widgets::muted(end(self.low, "≤", self.clipped[0])).size(10.5));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_does_not_wash_out_the_rest() {
        let scale =
            Scale::covering((0..30).map(|i| -f64::from(i) / 2.0).chain([-1000.0]).collect(), Colours::Values);
        assert!(scale.low > -40.0 && scale.clipped == [true, false], "{scale:?}");
    }
}

//! One named line of a plot. It is plain data, so it can be drawn or written out.

use egui::Color32;
use egui_plot::{Bar, BarChart, FilledArea, Line, LineStyle, PlotUi, Points};

use crate::experiment::statistics::Tally;

/// A name for whatever lies at this height.
pub(super) struct EndLabel {
    pub level: f64,
    pub text: String,
    pub colour: Color32,
    pub is_bold: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Look {
    Solid,
    Dashed,
    Dotted,
    Bars,
}

#[derive(Clone)]
pub struct Trace {
    pub name: String,
    /// Empty for a level, which runs right across.
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// The low and the high edge of its band. Empty if it has none.
    pub band: [Vec<f64>; 2],
    colour: Color32,
    width: f32,
    look: Look,
    label: Option<String>,
}

impl Trace {
    pub fn new(name: impl Into<String>, x: &[f64], y: &[f64], colour: Color32) -> Self {
        Self {
            name: name.into(),
            x: x.to_vec(),
            y: y.to_vec(),
            band: Default::default(),
            colour,
            width: 1.7,
            look: Look::Solid,
            label: None,
        }
    }

    /// Means, with their 95% intervals.
    pub fn of_tallies(name: impl Into<String>, x: &[f64], tallies: &[Tally], colour: Color32) -> Self {
        let edge = |side: f64| tallies.iter().map(|tally| tally.mean() + side * tally.margin()).collect();
        Self {
            y: tallies.iter().map(Tally::mean).collect(),
            band: [edge(-1.0), edge(1.0)],
            ..Self::new(name, x, &[], colour)
        }
    }

    pub fn level(name: impl Into<String>, y: f64, colour: Color32) -> Self {
        Self::new(name, &[], &[y], colour).dashed()
    }

    pub fn with_band(self, low: &[f64], high: &[f64]) -> Self {
        Self { band: [low.to_vec(), high.to_vec()], ..self }
    }

    pub fn dashed(self) -> Self {
        Self { look: Look::Dashed, width: 1.1, ..self }
    }

    /// With a dot at each point, unless they are too many.
    pub fn dotted(self) -> Self {
        Self { look: if self.x.len() <= 60 { Look::Dotted } else { Look::Solid }, ..self }
    }

    pub fn bars(self) -> Self {
        Self { look: Look::Bars, ..self }
    }

    pub fn faint(self) -> Self {
        Self { colour: self.colour.gamma_multiply(0.4), width: 1.1, band: Default::default(), ..self }
    }

    /// With its name beside its end.
    pub fn labelled(self) -> Self {
        Self { label: Some(self.name.clone()), ..self }
    }

    pub fn labelled_as(self, label: Option<String>) -> Self {
        Self { label, ..self }
    }

    pub(super) fn end_label(&self, [bottom, _]: [f64; 2]) -> Option<EndLabel> {
        let level = self.y.iter().copied().rfind(|y| y.is_finite());
        // A line whose seeds all diverged still has something to say.
        let level = level.or((self.label.as_ref() != Some(&self.name)).then_some(bottom))?;
        Some(EndLabel {
            level,
            text: self.label.clone()?,
            colour: self.colour,
            is_bold: self.look != Look::Dashed,
        })
    }

    /// `place` turns its x into the plot's.
    pub(super) fn draw(
        &self,
        plot: &mut PlotUi,
        place: impl Fn(f64) -> f64,
        ends: [f64; 2],
        [low, high]: [f64; 2],
    ) {
        let x: Vec<f64> = self.x.iter().map(|&x| place(x)).collect();
        let banded: Vec<usize> = (0..self.band[0].len())
            .filter(|&point| self.band[0][point].is_finite() && x[point].is_finite())
            .collect();
        if banded.len() > 1 {
            let pick = |values: &[f64], [low, high]: [f64; 2]| {
                banded.iter().map(|&point| values[point].clamp(low, high)).collect::<Vec<_>>()
            };
            let band = FilledArea::new(
                "",
                &pick(&x, ends),
                &pick(&self.band[0], [low, high]),
                &pick(&self.band[1], [low, high]),
            );
            plot.add(band.fill_color(self.colour.gamma_multiply(0.2)).allow_hover(false));
        }
        let points: Vec<[f64; 2]> = match self.y[..] {
            [level] if x.is_empty() => ends.map(|end| [end, level]).into(),
            _ => x.iter().zip(&self.y).map(|(&x, &y)| [x, y]).collect(),
        };
        // Points are held near the plot, so that a huge value cannot break the drawing.
        let held = |[x, y]: [f64; 2]| [x, y.clamp(low - 20.0 * (high - low), high + 20.0 * (high - low))];
        let points: Vec<[f64; 2]> =
            points.into_iter().filter(|[x, y]| x.is_finite() && y.is_finite()).map(held).collect();
        if self.look == Look::Bars {
            let bars = points
                .iter()
                .map(|&[x, y]| Bar::new(x, y).width(0.7).fill(self.colour).stroke((0.5, self.colour)));
            return plot.bar_chart(BarChart::new("", bars.collect()).allow_hover(false));
        }
        if self.look == Look::Dotted {
            plot.points(Points::new("", points.clone()).color(self.colour).radius(3.0).allow_hover(false));
        }
        let style =
            if self.look == Look::Dashed { LineStyle::Dashed { length: 5.0 } } else { LineStyle::Solid };
        plot.line(Line::new("", points).color(self.colour).width(self.width).style(style).allow_hover(false));
    }
}

//! Two coordinates of a world, laid on a rectangle.

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Vec2, pos2, vec2};

use crate::format::significant;
use crate::gui::theme::{self, Palette};
use crate::world::FiniteMdp;

pub struct Plane {
    pub rect: Rect,
    /// For each: its index, its name and its range.
    axes: [(usize, &'static str, [f64; 2]); 2],
}

impl Plane {
    /// It leaves room in `rect` for the axes' labels.
    pub fn new(mdp: &FiniteMdp, slice: Option<[usize; 2]>, rect: Rect) -> Self {
        let axes = mdp.axes();
        let usual = mdp.mesh().map_or([0, 1], |mesh| mesh.physics.plane());
        let chosen = slice.filter(|slice| slice[1] < axes.len()).unwrap_or(usual);
        let rect = Rect::from_min_max(rect.min + vec2(14.0, 0.0), rect.max - vec2(2.0, 14.0));
        Self { rect, axes: chosen.map(|axis| (axis, axes[axis].0, axes[axis].1)) }
    }

    pub fn names(&self) -> [&'static str; 2] {
        self.axes.map(|axis| axis.1)
    }

    /// The place that is this share of the way along each axis. Its other coordinates are 0.
    pub fn place(&self, shares: Vec2) -> [f64; 4] {
        let mut at = [0.0; 4];
        for ((axis, _, [low, high]), share) in self.axes.into_iter().zip([shares.x, shares.y]) {
            at[axis] = egui::lerp(low..=high, f64::from(share));
        }
        at
    }

    pub fn place_under(&self, pointer: Pos2) -> Option<[f64; 4]> {
        let shares = (pointer - self.rect.min) / self.rect.size();
        self.rect.contains(pointer).then(|| self.place(vec2(shares.x, 1.0 - shares.y)))
    }

    pub fn position(&self, at: [f64; 4]) -> Pos2 {
        let [x, y] = self.axes.map(|(axis, _, [low, high])| ((at[axis] - low) / (high - low)) as f32);
        self.rect.lerp_inside(vec2(x, 1.0 - y))
    }

    /// Fills it with patches, each in the colour of its middle.
    pub fn fill(
        &self,
        painter: &Painter,
        [columns, rows]: [usize; 2],
        mut colour: impl FnMut([f64; 4]) -> Color32,
    ) {
        let (mut mesh, share) = (Mesh::default(), vec2(1.0 / columns as f32, 1.0 / rows as f32));
        for index in 0..columns * rows {
            let middle =
                self.place(vec2((index % columns) as f32 + 0.5, (index / columns) as f32 + 0.5) * share);
            mesh.add_colored_rect(
                Rect::from_center_size(self.position(middle), self.rect.size() * share),
                colour(middle),
            );
        }
        painter.add(mesh);
    }

    pub fn paint_axes(&self, painter: &Painter, palette: &Palette) {
        let (rect, font) = (self.rect, theme::regular(10.0));
        let [(_, across, [left, right]), (_, up, [bottom, top])] = self.axes;
        painter.text(rect.left_bottom(), Align2::LEFT_TOP, significant(left, 2), font.clone(), palette.muted);
        painter.text(rect.center_bottom(), Align2::CENTER_TOP, across, font.clone(), palette.muted);
        painter.text(
            rect.right_bottom(),
            Align2::RIGHT_TOP,
            significant(right, 2),
            font.clone(),
            palette.muted,
        );
        let text = format!("{up}, {} to {}", significant(bottom, 2), significant(top, 2));
        let galley = painter.layout_no_wrap(
            if rect.height() > 125.0 { text } else { up.to_owned() },
            font,
            palette.muted,
        );
        let corner = pos2(rect.left() - 13.0, rect.center().y + galley.size().x / 2.0);
        painter.add(
            egui::epaint::TextShape::new(corner, galley, palette.muted)
                .with_angle(-std::f32::consts::FRAC_PI_2),
        );
    }
}

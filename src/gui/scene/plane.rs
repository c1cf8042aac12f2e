//! Two coordinates of a world, laid on a rectangle.

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, pos2, vec2};

use crate::format::significant;
use crate::gui::theme::{self, Palette};
use crate::worker::field::Slice;
use crate::world::Place;

pub struct Plane {
    pub rect: Rect,
    slice: Slice,
}

impl Plane {
    /// It leaves room in `rect` for the axes' labels.
    pub fn new(slice: Slice, rect: Rect) -> Self {
        Self { rect: Rect::from_min_max(rect.min + vec2(14.0, 0.0), rect.max - vec2(2.0, 14.0)), slice }
    }

    /// Which of `side` × `side` patches is under the pointer, counting along the rows from the bottom left.
    pub fn patch_under(&self, pointer: Pos2, side: usize) -> Option<usize> {
        let shares = (pointer - self.rect.min) / self.rect.size();
        let [column, row] =
            [shares.x, 1.0 - shares.y].map(|share| ((share * side as f32) as usize).min(side - 1));
        self.rect.contains(pointer).then_some(row * side + column)
    }

    pub fn position(&self, at: Place) -> Pos2 {
        let [x, y] = self.slice.0.map(|(axis, _, [low, high])| ((at[axis] - low) / (high - low)) as f32);
        self.rect.lerp_inside(vec2(x, 1.0 - y))
    }

    /// Fills it with patches, which count along the rows from the bottom left.
    pub fn fill(
        &self,
        painter: &Painter,
        [columns, rows]: [usize; 2],
        mut colour: impl FnMut(usize) -> Color32,
    ) {
        let (mut mesh, share) = (Mesh::default(), vec2(1.0 / columns as f32, 1.0 / rows as f32));
        for index in 0..columns * rows {
            let middle = self.slice.middle_of(index, [columns, rows]);
            mesh.add_colored_rect(
                Rect::from_center_size(self.position(middle), self.rect.size() * share),
                colour(index),
            );
        }
        painter.add(mesh);
    }

    pub fn paint_axes(&self, painter: &Painter, palette: &Palette) {
        let (rect, font) = (self.rect, theme::regular(10.0));
        let [(_, across, [left, right]), (_, up, [bottom, top])] = self.slice.0;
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

//! Equal cells in rows and columns, which can be zoomed and panned.

use std::ops::Range;

use egui::{
    Color32, ColorImage, Painter, PointerButton, Pos2, Rect, Response, TextureHandle, TextureOptions, Ui,
    Vec2, pos2, vec2,
};

use super::Camera;

pub const LARGEST_CELL: f32 = 150.0;
/// Below this size, or above this many in view, cells are drawn as one texture instead of as shapes.
const SMALLEST_DRAWN_CELL: f32 = 7.0;
const MOST_DRAWN_CELLS: usize = 2500;

pub struct Lattice {
    pub columns: usize,
    pub rows: usize,
    pub size: Vec2,
    origin: Pos2,
    frame: Rect,
}

impl Lattice {
    /// `fitted` is the size of a cell when all are in view. The pointer's input moves the camera.
    pub fn new(
        ui: &Ui,
        response: &Response,
        [columns, rows]: [usize; 2],
        fitted: Vec2,
        camera: &mut Camera,
        drag_pans: bool,
    ) -> Self {
        let (frame, whole) =
            (response.rect, (fitted * vec2(columns as f32, rows as f32)).max(Vec2::splat(1.0)));
        if let Some(pointer) = response.hover_pos() {
            let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
            if factor != 1.0 {
                let zoom = (camera.zoom * factor).clamp(1.0, (LARGEST_CELL / fitted.y).max(1.0));
                camera.centre += (pointer - frame.center()) / whole * (1.0 / camera.zoom - 1.0 / zoom);
                camera.zoom = zoom;
                ui.request_repaint();
            }
        }
        let is_panning = response.dragged() && (drag_pans || !response.dragged_by(PointerButton::Primary));
        if is_panning {
            camera.centre -= response.drag_delta() / (whole * camera.zoom);
        }
        if response.double_clicked() && drag_pans {
            *camera = Camera::default();
        }
        let half_view = (frame.size() / (2.0 * whole * camera.zoom)).min(Vec2::splat(0.5));
        let centre = camera.centre.clamp(half_view, Vec2::splat(1.0) - half_view);
        if response.hovered() || is_panning {
            camera.centre = centre;
        }
        let origin = (frame.center() - centre * whole * camera.zoom).round();
        Self { columns, rows, size: (fitted * camera.zoom).max(Vec2::splat(1e-4)), origin, frame }
    }

    pub fn cell(&self, column: usize, row: usize) -> Rect {
        Rect::from_min_size(self.origin + self.size * vec2(column as f32, row as f32), self.size)
    }

    pub fn cell_at(&self, position: Pos2) -> Option<(usize, usize)> {
        let at = (position - self.origin) / self.size;
        let (column, row) = (at.x as usize, at.y as usize);
        (at.min_elem() >= 0.0 && column < self.columns && row < self.rows).then_some((column, row))
    }

    pub fn visible_rect(&self) -> Rect {
        self.cell(0, 0).union(self.cell(self.columns - 1, self.rows - 1)).intersect(self.frame)
    }

    /// The columns and the rows in view.
    pub fn visible(&self) -> [Range<usize>; 2] {
        let (first, last) =
            ((self.frame.min - self.origin) / self.size, (self.frame.max - self.origin) / self.size);
        [(0, self.columns), (1, self.rows)]
            .map(|(axis, count)| first[axis] as usize..count.min(last[axis].ceil() as usize))
    }

    pub fn visible_cells(&self) -> impl Iterator<Item = (usize, usize)> {
        let [columns, rows] = self.visible();
        rows.flat_map(move |row| columns.clone().map(move |column| (column, row)))
    }

    pub fn is_dense(&self) -> bool {
        let [columns, rows] = self.visible();
        self.size.min_elem() < SMALLEST_DRAWN_CELL || columns.len() * rows.len() > MOST_DRAWN_CELLS
    }

    /// Paints the cells in view as one texture, with `stripes` side by side in each. It never has
    /// more pixels than the screen gives it, so its cost does not grow with the world.
    pub fn paint_pixels(
        &self,
        painter: &Painter,
        id: egui::Id,
        stripes: usize,
        mut colour: impl FnMut(usize, usize, usize) -> Color32,
    ) {
        const MOST_PIXELS: f32 = 360.0;
        let [columns, rows] = self.visible();
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let rect = self.cell(columns.start, rows.start).union(self.cell(columns.end - 1, rows.end - 1));
        let wide = columns.len() * stripes;
        let width = wide.min(rect.width().ceil().min(2.0 * MOST_PIXELS) as usize).max(1);
        let height = rows.len().min(rect.height().ceil().min(MOST_PIXELS) as usize).max(1);
        let mut pixels = Vec::with_capacity(width * height);
        for row in (0..height).map(|y| rows.start + y * rows.len() / height) {
            pixels.extend(
                (0..width)
                    .map(|x| x * wide / width)
                    .map(|x| colour(columns.start + x / stripes, row, x % stripes)),
            );
        }
        let (image, ctx) = (ColorImage::new([width, height], pixels), painter.ctx());
        let texture = match ctx.data(|data| data.get_temp::<TextureHandle>(id)) {
            Some(mut texture) => {
                texture.set(image, TextureOptions::NEAREST);
                texture
            }
            None => ctx.load_texture("map", image, TextureOptions::NEAREST),
        };
        painter.image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        ctx.data_mut(|data| data.insert_temp(id, texture));
    }
}

//! Fills a picture's triangles, as a graphics card would.

use egui::epaint::{Primitive, Vertex};
use egui::{Color32, ColorImage, Pos2, Rect, Vec2, pos2};

use super::Picture;

pub(super) fn rasterize(picture: &Picture) -> ColorImage {
    let scale = picture.figure.scale;
    let mut image = ColorImage::filled(
        picture.figure.size.map(|side| (side * scale).round() as usize),
        picture.background,
    );
    let whole = Rect::from_min_size(Pos2::ZERO, Vec2::new(image.width() as f32, image.height() as f32));
    for clipped in &picture.triangles {
        let Primitive::Mesh(mesh) = &clipped.primitive else { continue };
        let Some(texture) = picture.textures.get(&mesh.texture_id) else { continue };
        let clip = (clipped.clip_rect * scale).intersect(whole);
        for corners in mesh.indices.as_chunks::<3>().0 {
            let corners = corners
                .map(|index| mesh.vertices[index as usize])
                .map(|corner| Vertex { pos: corner.pos * scale, ..corner });
            fill(&mut image, clip, corners, texture);
        }
    }
    image
}

/// A pixel belongs to the triangle that holds its middle, so neighbours neither overlap nor leave a gap.
fn fill(image: &mut ColorImage, clip: Rect, mut corners: [Vertex; 3], texture: &ColorImage) {
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [top, middle, bottom] = corners.map(|corner| corner.pos);
    let cross = |a: Vec2, b: Vec2| a.x * b.y - a.y * b.x;
    let area = cross(middle - top, bottom - top);
    if area == 0.0 {
        return;
    }
    let shade = |at: Pos2| {
        let (second, third) = (cross(at - top, bottom - top) / area, cross(middle - top, at - top) / area);
        let mix = |part: &dyn Fn(&Vertex) -> f32| {
            part(&corners[0])
                + second * (part(&corners[1]) - part(&corners[0]))
                + third * (part(&corners[2]) - part(&corners[0]))
        };
        let texel = |share: f32, size: usize| ((share * size as f32) as usize).min(size - 1);
        let texel = texture[(
            texel(mix(&|corner| corner.uv.x), texture.width()),
            texel(mix(&|corner| corner.uv.y), texture.height()),
        )];
        let [r, g, b, a] = std::array::from_fn(|channel| {
            (mix(&|corner| corner.color[channel].into()) * f32::from(texel[channel]) / 255.0).round() as u8
        });
        Color32::from_rgba_premultiplied(r, g, b, a)
    };
    let is_flat = corners.iter().all(|corner| (corner.color, corner.uv) == (corners[0].color, corners[0].uv));
    let (flat, width) = (is_flat.then(|| shade(top)), image.width());
    let pixels = |from: f32, to: f32, within: egui::Rangef| {
        (from.max(within.min) - 0.5).ceil() as usize..(to.min(within.max) - 0.5).ceil() as usize
    };
    for row in pixels(top.y, bottom.y, clip.y_range()) {
        let y = row as f32 + 0.5;
        let along = |from: Pos2, to: Pos2| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
        let (long, short) =
            (along(top, bottom), if y < middle.y { along(top, middle) } else { along(middle, bottom) });
        let line = &mut image.pixels_mut()[row * width..];
        for column in pixels(long.min(short), long.max(short), clip.x_range()) {
            let colour = flat.unwrap_or_else(|| shade(pos2(column as f32 + 0.5, y)));
            line[column] = if colour.is_opaque() { colour } else { line[column].blend(colour).to_opaque() };
        }
    }
}

//! Writes a picture's shapes as SVG. Text stays text.

use std::io::{self, BufWriter, Write};

use base64::Engine;
use egui::epaint::text::Glyph;
use egui::epaint::{ColorMode, Mesh, TextShape};
use egui::{Color32, FontFamily, Pos2, Rect, Shape, Stroke, StrokeKind, TextureId};

use super::{Picture, write_png};

pub(super) fn write(picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
    let ([width, height], out) = (picture.figure.size, &mut BufWriter::new(out));
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif" stroke-linejoin="round">"#
    )?;
    let page = Rect::from_min_size(Pos2::ZERO, [width, height].into());
    writeln!(out, "<rect {} {}/>", place(page), paint("fill", picture.background))?;
    for (index, group) in picture.shapes.chunk_by(|a, b| a.clip_rect == b.clip_rect).enumerate() {
        let clip = group[0].clip_rect.intersect(page);
        let mut shown = group
            .iter()
            .filter(|clipped| clip.is_positive() && clip.intersects(clipped.shape.visual_bounding_rect()))
            .peekable();
        if shown.peek().is_some() {
            writeln!(
                out,
                r#"<clipPath id="c{index}"><rect {}/></clipPath><g clip-path="url(#c{index})">"#,
                place(clip)
            )?;
            shown.try_for_each(|clipped| shape(out, &clipped.shape, picture))?;
            writeln!(out, "</g>")?;
        }
    }
    writeln!(out, "</svg>")?;
    out.flush()
}

fn place(rect: Rect) -> String {
    format!(
        r#"x="{:.2}" y="{:.2}" width="{:.2}" height="{:.2}""#,
        rect.left(),
        rect.top(),
        rect.width().max(0.0),
        rect.height().max(0.0)
    )
}

fn paint(part: &str, colour: Color32) -> String {
    match colour.to_srgba_unmultiplied() {
        [.., 0] => format!(r#"{part}="none""#),
        [r, g, b, 255] => format!(r##"{part}="#{r:02x}{g:02x}{b:02x}""##),
        [r, g, b, a] => {
            format!(r##"{part}="#{r:02x}{g:02x}{b:02x}" {part}-opacity="{:.2}""##, f32::from(a) / 255.0)
        }
    }
}

fn style(fill: Color32, stroke: Stroke) -> String {
    let edge = (!stroke.is_empty())
        .then(|| format!(r#" {} stroke-width="{:.2}""#, paint("stroke", stroke.color), stroke.width));
    paint("fill", fill) + &edge.unwrap_or_default()
}

fn outline(points: impl IntoIterator<Item = Pos2>, is_closed: bool) -> String {
    let points: Vec<String> =
        points.into_iter().map(|point| format!("{:.2},{:.2}", point.x, point.y)).collect();
    format!("M{}{}", points.join(" "), if is_closed { "Z" } else { "" })
}

fn shape(out: &mut impl Write, drawn: &Shape, picture: &Picture) -> io::Result<()> {
    let solid = |stroke: &egui::epaint::PathStroke| {
        if let ColorMode::Solid(colour) = stroke.color {
            Stroke::new(stroke.width, colour)
        } else {
            Stroke::NONE
        }
    };
    let mut path =
        |outline: String, fill, stroke| writeln!(out, r#"<path d="{outline}" {}/>"#, style(fill, stroke));
    match drawn {
        Shape::LineSegment { points, stroke } => path(outline(*points, false), Color32::TRANSPARENT, *stroke),
        Shape::Path(line) => {
            path(outline(line.points.iter().copied(), line.closed), line.fill, solid(&line.stroke))
        }
        Shape::QuadraticBezier(curve) => {
            path(outline(curve.flatten(Some(0.05)), curve.closed), curve.fill, solid(&curve.stroke))
        }
        Shape::CubicBezier(curve) => {
            path(outline(curve.flatten(Some(0.05)), curve.closed), curve.fill, solid(&curve.stroke))
        }
        Shape::Band(band) => {
            let (upper, lower) = (
                band.points.iter().map(|at| Pos2::new(at.x, at.y.min)),
                band.points.iter().rev().map(|at| Pos2::new(at.x, at.y.max)),
            );
            path(outline(upper.chain(lower), true), band.fill, band.stroke)
        }
        Shape::Circle(circle) => {
            // egui draws a circle's edge outside its radius.
            let (Pos2 { x, y }, radius) = (circle.center, circle.radius + circle.stroke.width / 2.0);
            writeln!(
                out,
                r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" {}/>"#,
                style(circle.fill, circle.stroke)
            )
        }
        Shape::Ellipse(ellipse) => {
            let (Pos2 { x, y }, radius) = (ellipse.center, ellipse.radius);
            writeln!(
                out,
                r#"<ellipse cx="{x:.2}" cy="{y:.2}" rx="{:.2}" ry="{:.2}" {}/>"#,
                radius.x,
                radius.y,
                style(ellipse.fill, ellipse.stroke)
            )
        }
        Shape::Rect(rect) => {
            let outward = match rect.stroke_kind {
                StrokeKind::Inside => -0.5,
                StrokeKind::Middle => 0.0,
                StrokeKind::Outside => 0.5,
            };
            let edge = rect.rect.expand(outward * rect.stroke.width);
            let radius = rect.corner_radius.average().min(edge.size().min_elem() / 2.0).max(0.0);
            writeln!(out, r#"<rect {} rx="{radius:.1}" {}/>"#, place(edge), style(rect.fill, rect.stroke))
        }
        Shape::Text(shape) => text(out, shape),
        Shape::Mesh(shape) => mesh(out, shape, picture),
        Shape::Vec(shapes) => shapes.iter().try_for_each(|inner| shape(out, inner, picture)),
        Shape::Noop | Shape::Callback(_) | Shape::Clear(_) => Ok(()),
    }
}

fn mesh(out: &mut impl Write, mesh: &Mesh, picture: &Picture) -> io::Result<()> {
    if let Some(texture) =
        picture.textures.get(&mesh.texture_id).filter(|_| mesh.texture_id != TextureId::default())
    {
        let mut png = Vec::new();
        write_png(texture, &mut png)?;
        let (at, data) = (place(mesh.calc_bounds()), base64::engine::general_purpose::STANDARD.encode(png));
        return writeln!(
            out,
            r#"<image {at} preserveAspectRatio="none" style="image-rendering:pixelated" href="data:image/png;base64,{data}"/>"#
        );
    }
    // Triangles of one colour share a path, and smoothing is off, so that no seams show between them.
    let colour = |corners: &[u32; 3]| mesh.vertices[corners[0] as usize].color;
    for alike in mesh.indices.as_chunks::<3>().0.chunk_by(|a, b| colour(a) == colour(b)) {
        let outlines: String = alike
            .iter()
            .map(|corners| outline(corners.map(|index| mesh.vertices[index as usize].pos), true))
            .collect();
        writeln!(
            out,
            r#"<path d="{outlines}" {} shape-rendering="crispEdges"/>"#,
            paint("fill", colour(&alike[0]))
        )?;
    }
    Ok(())
}

/// Each stretch of one style is given its width, so that it fits whatever font the viewer has.
fn text(out: &mut impl Write, shape: &TextShape) -> io::Result<()> {
    let job = &shape.galley.job;
    let mut formats = job.sections.iter().flat_map(|section| {
        let letters = job.text[section.byte_range.start.0..section.byte_range.end.0]
            .chars()
            .filter(|&letter| letter != '\n');
        letters.map(|_| &section.format)
    });
    let turn = format!(
        r#" transform="rotate({:.1} {:.2} {:.2})""#,
        shape.angle.to_degrees(),
        shape.pos.x,
        shape.pos.y
    );
    for row in &shape.galley.rows {
        let glyphs: Vec<(&Glyph, _)> = row.glyphs.iter().zip(&mut formats).collect();
        for stretch in glyphs.chunk_by(|a, b| std::ptr::eq(a.1, b.1)) {
            let ((first, format), last) = (stretch[0], stretch[stretch.len() - 1].0);
            let own = if format.color == Color32::PLACEHOLDER { shape.fallback_color } else { format.color };
            let colour = shape.override_text_color.unwrap_or(own).gamma_multiply(shape.opacity_factor);
            let face = match format.font_id.family {
                FontFamily::Name(_) => r#" font-weight="bold""#,
                FontFamily::Monospace => r#" font-family="DejaVu Sans Mono, monospace""#,
                FontFamily::Proportional => "",
            };
            let Pos2 { x, y } = shape.pos + row.pos.to_vec2() + first.pos.to_vec2();
            let words: String = stretch.iter().map(|(glyph, _)| escaped(glyph.chr)).collect();
            writeln!(
                out,
                r#"<text xml:space="preserve" x="{x:.2}" y="{y:.2}" font-size="{}" textLength="{:.2}" lengthAdjust="spacingAndGlyphs" {}{face}{}>{words}</text>"#,
                format.font_id.size,
                (last.pos.x + last.advance_width - first.pos.x).max(0.0),
                paint("fill", colour),
                if shape.angle == 0.0 { "" } else { &turn },
            )?;
        }
    }
    Ok(())
}

fn escaped(letter: char) -> String {
    match letter {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        // XML has no way to write these.
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => " ".to_owned(),
        _ => letter.to_string(),
    }
}

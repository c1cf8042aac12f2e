//! A sweep of two parameters: a heatmap for each agent that has a column.

use egui::epaint::TextShape;
use egui::{Align2, Rect, Sense, Stroke, StrokeKind, Ui, vec2};

use super::{mark, present, tally, tooltip_ui};
use crate::format::{shorten, significant};
use crate::gui::context::PanelContext;
use crate::gui::scene::{Colours, Scale};
use crate::gui::theme::{self, GAP, Palette};
use crate::gui::widgets;
use crate::worker::sweeps::Swept;

/// Room for the names and the values along the left and the bottom.
const MARGIN: egui::Vec2 = vec2(52.0, 30.0);

/// It gives the setting that was clicked.
pub(super) fn heatmaps_ui(ui: &mut Ui, context: &PanelContext, swept: &Swept) -> Option<usize> {
    let agents: Vec<usize> = (0..swept.preset.agents.len())
        .filter(|&agent| context.ui_state.has_column(agent, &swept.preset.agents[agent].label))
        .collect();
    let means = agents.iter().flat_map(|&agent| {
        (0..swept.summaries.len()).map(move |setting| tally(swept, setting, agent).mean())
    });
    let (scale, room) = (Scale::covering(means.collect(), Colours::Values), ui.available_rect_before_wrap());
    let (width, mut picked) = ((room.width() + GAP) / agents.len() as f32, None);
    for (position, &agent) in agents.iter().enumerate() {
        let rect = Rect::from_min_size(
            room.min + vec2(width * position as f32, -4.0),
            vec2(width - GAP, room.height() + 4.0),
        );
        let ui = &mut widgets::region(ui, rect, agent);
        let title =
            widgets::title(&swept.preset.agents[agent].label).size(12.0).color(Palette::of(ui).agent(agent));
        widgets::bar(
            ui,
            &mut (),
            |ui, ()| _ = widgets::one_line(ui, title),
            |ui, ()| {
                if position + 1 == agents.len() {
                    scale.legend_ui(ui, 56.0, swept.sweep.metric.help());
                    ui.label(widgets::muted(swept.sweep.metric.label().to_lowercase()));
                }
            },
        );
        picked = picked.or(heatmap_ui(ui, context, swept, agent, scale));
    }
    picked
}

fn heatmap_ui(
    ui: &mut Ui,
    context: &PanelContext,
    swept: &Swept,
    agent: usize,
    scale: Scale,
) -> Option<usize> {
    let (palette, room, [across, down]) =
        (Palette::of(ui), ui.available_rect_before_wrap(), [0, 1].map(|axis| &swept.sweep.vary[axis]));
    let map = Rect::from_min_max(room.min + vec2(MARGIN.x, -4.0), room.max - vec2(0.0, MARGIN.y));
    let (columns, rows) = (across.values.len(), down.values.len());
    let size = map.size() / vec2(columns as f32, rows as f32);
    let cell = |setting: usize| {
        Rect::from_min_size(
            map.min + size * vec2((setting / rows) as f32, (rows - 1 - setting % rows) as f32),
            size,
        )
    };
    let response = ui.interact(map, ui.scope_id().with("cells"), Sense::CLICK);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(
            egui::Role::Image,
            true,
            format!("Sweep of {}", swept.preset.agents[agent].label),
        )
    });

    let (painter, font, mut mesh) = (ui.painter(), theme::regular(10.5), egui::Mesh::default());
    let mean = |setting| tally(swept, setting, agent).mean();
    let colour =
        |setting| if mean(setting).is_nan() { palette.unvisited } else { scale.colour(mean(setting)) };
    (0..columns * rows).for_each(|setting| mesh.add_colored_rect(cell(setting), colour(setting)));
    painter.add(mesh);
    for setting in (0..swept.summaries.len()).filter(|_| size.y >= 8.0) {
        let mark = mark(swept, setting, agent);
        let number = if mean(setting).is_nan() { String::new() } else { significant(mean(setting), 3) };
        let text =
            match (size.x >= 38.0 && size.y >= 12.0, size.x >= 80.0 || size.y >= 26.0 || mark.is_empty()) {
                (true, true) => {
                    [number, mark].join(if size.x >= 80.0 { " " } else { "\n" }).trim().to_owned()
                }
                (true, false) => format!("{number}{}", &mark[..mark.ceil_char_boundary(1)]),
                (false, _) => mark.chars().take(1).collect(),
            };
        painter.text(
            cell(setting).center(),
            Align2::CENTER_CENTER,
            text,
            font.clone(),
            theme::ink_on(colour(setting)),
        );
    }
    for (column, value) in across.values.iter().enumerate().step_by((34.0 / size.x).ceil().max(1.0) as usize)
    {
        painter.text(
            cell(column * rows).center_bottom() + vec2(0.0, 2.0),
            Align2::CENTER_TOP,
            value,
            font.clone(),
            palette.muted,
        );
    }
    for (row, value) in down.values.iter().enumerate().step_by((12.0 / size.y).ceil().max(1.0) as usize) {
        painter.text(
            cell(row).left_center() - vec2(3.0, 0.0),
            Align2::RIGHT_CENTER,
            shorten(&value.to_string(), 5),
            font.clone(),
            palette.muted,
        );
    }
    let x_name = format!("{}{}", across.name, widgets::hint(ui, "   (click a cell to run it)"));
    painter.text(
        map.center_bottom() + vec2(0.0, 16.0),
        Align2::CENTER_TOP,
        x_name,
        theme::regular(11.0),
        palette.muted,
    );
    let y_name = painter.layout_no_wrap(down.name.clone(), theme::regular(11.0), palette.muted);
    let foot = egui::pos2(room.left(), map.center().y + y_name.size().x / 2.0);
    painter.add(TextShape::new(foot, y_name, palette.muted).with_angle(-std::f32::consts::FRAC_PI_2));
    if let Some((column, row)) =
        present(context, across).zip(present(context, down)).filter(|_| !widgets::is_print(ui))
    {
        painter.rect_stroke(
            cell(column * rows + row),
            0.0,
            Stroke::new(2.0, palette.wrong),
            StrokeKind::Inside,
        );
    }

    let pointer = response.hover_pos().or(response.interact_pointer_pos())?;
    let setting = (0..columns * rows).find(|&setting| cell(setting).contains(pointer))?;
    response.on_hover_ui_at_pointer(|ui| tooltip_ui(ui, swept, setting)).clicked().then_some(setting)
}

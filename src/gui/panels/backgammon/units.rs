//! What each hidden unit looks for: its weights from the raw inputs, drawn where the chequers would be.

use egui::{Align2, Rect, Sense, Ui, vec2};

use crate::agent::deep::td_gammon::{Player, inputs};
use crate::format::fixed;
use crate::gui::context::PanelContext;
use crate::gui::scene::{BoardGeometry, Colours, Scale};
use crate::gui::sheet;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::world::backgammon::BAR;

/// The least room for one unit's two boards.
const TILE: egui::Vec2 = vec2(330.0, 170.0);
const CAPTION: f32 = 15.0;

pub fn units_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some((_, player)) =
        context.session.gammon.network(&context.ui_state.gammon, context.ui_state.gammon.network)
    else {
        return;
    };
    let network = &player.network;
    let mut units: Vec<usize> = (0..network.units()).collect();
    units.sort_by(|&a, &b| network.output_weight(b, 0).abs().total_cmp(&network.output_weight(a, 0).abs()));
    sheet::offer(ui, &["unit", "side", "point", "chequer", "weight"], || {
        let row = |unit: usize, (side, point, height): (usize, usize, usize)| {
            let weight = network.input_weight(inputs::on_point(side, point, height), unit);
            vec![
                (unit + 1).to_string(),
                ["own", "opponent"][side].to_owned(),
                point.to_string(),
                (height + 1).to_string(),
                weight.to_string(),
            ]
        };
        (0..network.units()).flat_map(move |unit| places().map(move |place| row(unit, place)))
    });
    let grid = ((ui.available_size() - vec2(0.0, theme::ROW + 6.0)) / TILE).floor().max(vec2(1.0, 1.0));
    let (page, first) = ((grid.x * grid.y) as usize, context.ui_state.gammon.first_unit.min(units.len() - 1));
    let shown = &units[first..units.len().min(first + page)];
    let weights = shown.iter().flat_map(|&unit| {
        places().map(move |(side, point, height)| (inputs::on_point(side, point, height), unit))
    });
    let scale = Scale::covering(
        weights.map(|(input, unit)| network.input_weight(input, unit).into()).collect(),
        Colours::Errors,
    );

    widgets::bar(
        ui,
        context,
        |ui, context| super::network_picker_ui(ui, context, ui.available_width().min(270.0)),
        |ui, context| {
            for (symbol, name, to) in
                [("›", "Next units", first + page), ("‹", "Previous units", first.saturating_sub(page))]
            {
                if widgets::icon(ui, symbol, name).clicked() && to < units.len() {
                    context.ui_state.gammon.first_unit = to;
                }
            }
            scale.legend_ui(ui, 50.0, "The weight from a point's first, second, third and further chequers. Orange turns the unit on");
        },
    );
    let (room, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Hidden units' weights"));
    for (index, &unit) in shown.iter().enumerate() {
        let cell = vec2((index % grid.x as usize) as f32, (index / grid.x as usize) as f32);
        unit_ui(
            ui,
            Rect::from_min_size(room.min + cell * room.size() / grid, room.size() / grid).shrink(3.0),
            &player,
            unit,
            scale,
        );
    }
}

fn places() -> impl Iterator<Item = (usize, usize, usize)> {
    (0..2).flat_map(|side| (1..BAR).flat_map(move |point| (0..4).map(move |height| (side, point, height))))
}

fn unit_ui(ui: &Ui, rect: Rect, player: &Player, unit: usize, scale: Scale) {
    let (palette, painter) = (Palette::of(ui), ui.painter());
    let title = format!(
        "Unit {}: weight {} on winning",
        unit + 1,
        fixed(player.network.output_weight(unit, 0).into(), 2)
    );
    painter.text(rect.center_top(), Align2::CENTER_TOP, title, theme::bold(11.0), palette.ink);
    let halves = rect.shrink2(vec2(0.0, CAPTION)).split_left_right_at_fraction(0.5);
    let tables =
        [halves.0, halves.1].map(|half| BoardGeometry::fitted(painter, half.shrink2(vec2(3.0, 0.0))));
    for (table, whose) in tables.iter().zip(["own chequers", "opponent's chequers"]) {
        table.draw_outline(palette.page, palette.border);
        painter.text(
            table.rect.center_bottom(),
            Align2::CENTER_TOP,
            whose,
            theme::regular(10.5),
            palette.muted,
        );
    }
    for (side, point, height) in places() {
        let weight = player.network.input_weight(inputs::on_point(side, point, height), unit);
        tables[side].draw_disc(side == 0, point, height as u8, scale.colour(weight.into()));
    }
}

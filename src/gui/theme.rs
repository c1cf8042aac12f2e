//! Every colour, font and spacing of the window.

use std::sync::Arc;

use egui::{Color32, CornerRadius, FontData, FontFamily, FontId, Stroke, TextStyle, Theme, Ui, vec2};

/// Between cards, and inside them.
pub const GAP: f32 = 9.0;
pub const PADDING: f32 = 11.0;
pub const ROW: f32 = 22.0;
pub const TEXT: f32 = 13.0;
pub const SMALL: f32 = 11.5;

pub struct Palette {
    pub page: Color32,
    pub card: Color32,
    pub border: Color32,
    /// Buttons, rails and the inspector's box.
    pub well: Color32,
    pub well_hovered: Color32,
    pub ink: Color32,
    pub muted: Color32,
    pub suggestion: Color32,
    pub floor: Color32,
    pub wall: Color32,
    pub cliff: Color32,
    pub goal: Color32,
    pub goal_ink: Color32,
    pub hazard: Color32,
    pub special: Color32,
    pub unvisited: Color32,
    /// The estimate that a target read, wherever it is shown.
    pub next: Color32,
    pub warning: Color32,
    pub wrong: Color32,
    /// Okabe and Ito's colour-blind-safe set.
    agents: [Color32; 7],
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

const LIGHT: Palette = Palette {
    page: hex(0xf3f4f7),
    card: hex(0xffffff),
    border: hex(0xdfe2e9),
    well: hex(0xeceef3),
    well_hovered: hex(0xdde1ea),
    ink: hex(0x1d2330),
    muted: hex(0x646d82),
    suggestion: hex(0xe2eff9),
    floor: hex(0xfafbfc),
    wall: hex(0x9aa1b1),
    cliff: hex(0x3a4051),
    goal: hex(0xd3efdf),
    goal_ink: hex(0x17703f),
    hazard: hex(0xf9dcd9),
    special: hex(0xfbf0c9),
    unvisited: hex(0xe9ebef),
    next: hex(0xb5188f),
    warning: hex(0x9a5b00),
    wrong: hex(0xe0202a),
    agents: [
        hex(0x0072b2),
        hex(0xd55e00),
        hex(0x009e73),
        hex(0xcc79a7),
        hex(0xe69f00),
        hex(0x56b4e9),
        hex(0x555555),
    ],
};

const DARK: Palette = Palette {
    page: hex(0x12151c),
    card: hex(0x1c202a),
    border: hex(0x313746),
    well: hex(0x2a303d),
    well_hovered: hex(0x394152),
    ink: hex(0xe8eaf0),
    muted: hex(0x9aa3b7),
    suggestion: hex(0x203a50),
    floor: hex(0x232834),
    wall: hex(0x596176),
    cliff: hex(0x090b10),
    goal: hex(0x1f4a35),
    goal_ink: hex(0x8fe0b0),
    hazard: hex(0x552a2a),
    special: hex(0x4d4320),
    unvisited: hex(0x2e3340),
    next: hex(0xff7ad9),
    warning: hex(0xf0b955),
    wrong: hex(0xff4d55),
    agents: [
        hex(0x56b4e9),
        hex(0xf08a3c),
        hex(0x2cc79a),
        hex(0xe39ac2),
        hex(0xf0e442),
        hex(0x8f9dff),
        hex(0xc4c4c4),
    ],
};

/// A backgammon board, which is the same in both themes.
pub struct TableColours {
    pub frame: Color32,
    pub felt: Color32,
    pub tray: Color32,
    pub points: [Color32; 2],
    pub numbers: Color32,
    /// The face and the rim of White's, and of Black's.
    pub chequers: [(Color32, Color32); 2],
    pub mark: Color32,
}

pub const TABLE: TableColours = TableColours {
    frame: hex(0x5c3d28),
    felt: hex(0x2f6652),
    tray: hex(0x3f2919),
    points: [hex(0xcdb98d), hex(0xa04a38)],
    numbers: hex(0xe3d2ae),
    chequers: [(hex(0xfaf6ec), hex(0x8d8672)), (hex(0x23262d), hex(0x858b99))],
    mark: hex(0xffb81f),
};

/// Marks that lie on a heatmap, which is the same in both themes.
pub const ON_LIGHT: Color32 = LIGHT.ink;
pub const ON_DARK: Color32 = Color32::WHITE;

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    pub fn agent(&self, index: usize) -> Color32 {
        self.agents[index % self.agents.len()]
    }
}

/// Text that can be read on this colour.
pub fn ink_on(background: Color32) -> Color32 {
    if background.intensity() > 0.52 { ON_LIGHT } else { ON_DARK }
}

pub fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

/// The regular font, made smaller if the text would not fit in this width.
pub fn fitted(painter: &egui::Painter, text: &str, size: f32, width: f32) -> FontId {
    let natural = painter.layout_no_wrap(text.to_owned(), regular(size), Color32::WHITE).size().x;
    regular((2.0 * size * (width - 4.0) / natural).floor().clamp(16.0, 2.0 * size) / 2.0)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub fn install(ctx: &egui::Context) {
    // DejaVu has the arrows and primes that the default fonts lack.
    let mut fonts = egui::FontDefinitions::default();
    fonts.font_data.insert("dejavu".to_owned(), Arc::new(FontData::from_static(dejavu::sans::regular())));
    fonts.font_data.insert("dejavu-bold".to_owned(), Arc::new(FontData::from_static(dejavu::sans::bold())));
    fonts.families.entry(FontFamily::Monospace).or_default().push("dejavu".to_owned());
    let proportional = fonts.families.entry(FontFamily::Proportional).or_default();
    proportional.insert(0, "dejavu".to_owned());
    let with_bold = [vec!["dejavu-bold".to_owned()], proportional.clone()].concat();
    fonts.families.insert(bold(TEXT).family, with_bold);
    ctx.set_fonts(fonts);
    ctx.style_mut_of(Theme::Light, |style| apply(&LIGHT, style));
    ctx.style_mut_of(Theme::Dark, |style| apply(&DARK, style));
}

fn apply(palette: &Palette, style: &mut egui::Style) {
    style.text_styles.extend([
        (TextStyle::Body, regular(TEXT)),
        (TextStyle::Button, regular(12.5)),
        (TextStyle::Small, regular(SMALL)),
        (TextStyle::Heading, bold(15.0)),
    ]);
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 6.0), vec2(9.0, 3.0));
    (spacing.interact_size, spacing.slider_rail_height) = (vec2(24.0, ROW), 4.0);
    spacing.tooltip_width = 340.0;

    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.card;
    visuals.window_fill = palette.card;
    visuals.extreme_bg_color = palette.floor;
    visuals.text_edit_bg_color = Some(palette.page);
    (visuals.window_stroke, visuals.weak_text_color) =
        (Stroke::new(1.0, palette.border), Some(palette.muted));
    (visuals.selection.bg_fill, visuals.selection.stroke) =
        (palette.suggestion, Stroke::new(1.0, palette.ink));
    visuals.handle_shape = egui::style::HandleShape::Circle;
    let widgets = &mut visuals.widgets;
    for (widget, fill) in [
        (&mut widgets.noninteractive, palette.card),
        (&mut widgets.inactive, palette.well),
        (&mut widgets.hovered, palette.well_hovered),
        (&mut widgets.active, palette.well_hovered),
        (&mut widgets.open, palette.well),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.expansion = 0.0;
        (widget.fg_stroke, widget.bg_stroke) =
            (Stroke::new(1.2, palette.ink), Stroke::new(1.0, Color32::TRANSPARENT));
        widget.corner_radius = CornerRadius::same(5);
    }
    widgets.noninteractive.bg_stroke.color = palette.border;
    widgets.active.bg_stroke.color = palette.muted;
}

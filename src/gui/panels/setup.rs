//! The panel on the left: the world, the agents and the run.

use egui::Ui;

use super::agents;
use crate::experiment::Preset;
use crate::format::counted;
use crate::gui::command::{Action, Command};
use crate::gui::context::PanelContext;
use crate::gui::dialogs::FileKind;
use crate::gui::exporting::Export;
use crate::gui::theme::Palette;
use crate::gui::transport::describe_change;
use crate::gui::widgets;
use crate::param::{Setting, Tunable};

use crate::world::WorldSpec;

/// This many of a grid's parameters are always in view.
const MAIN_GRID_SETTINGS: usize = 2;

pub fn setup_ui(ui: &mut Ui, context: &mut PanelContext) {
    let mut shown = context.shown_preset();
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        egui::Frame::new().inner_margin(egui::Margin::symmetric(11, 8)).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            world_ui(ui, context, &mut shown);
            ui.add_space(6.0);
            agents::agents_ui(ui, context, &mut shown);
            ui.add_space(6.0);
            run_ui(ui, context, &mut shown);
        });
    });
}

/// A row for one of the preset's or the world's settings. `prefix` leads its name.
fn setting_ui(ui: &mut Ui, context: &mut PanelContext, prefix: &str, setting: &dyn Setting) {
    let param = setting.param();
    if let Some(value) = widgets::parameter(ui, "", param, setting.number(), Palette::of(ui).ink) {
        context.commands.push(Command::Set([(format!("{prefix}{}", param.name), value)].into()));
    }
}

/// A chip that shows or hides rarely used controls.
pub fn more_ui(ui: &mut Ui, name: &str) -> bool {
    let id = egui::Id::unique(("more", name));
    let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    is_open ^= widgets::chip(ui, is_open, "More", name).accessible_name(name).clicked();
    ui.data_mut(|data| data.insert_temp(id, is_open));
    is_open
}

fn world_ui(ui: &mut Ui, context: &mut PanelContext, shown: &mut Preset) {
    widgets::section(ui, "WORLD");
    if shown.world.is_game() {
        return weights_ui(ui, context);
    }
    let name = match (&shown.world, context.session.world()) {
        (world, _) if let Some(physics) = world.physics() => physics.info().name.to_owned(),
        (WorldSpec::Grid(grid), _) => format!("Grid {} × {}", grid.size().1, grid.size().0),
        (WorldSpec::Bandit(_), _) => "Bandit".to_owned(),
        (WorldSpec::Walk(_), _) => "Random walk".to_owned(),
        (WorldSpec::Trial(_), _) => "Conditioning trial".to_owned(),
        (WorldSpec::Episodes(_), _) => "Fixed episodes".to_owned(),
        (WorldSpec::SquareWave, _) => "Square wave".to_owned(),

        (WorldSpec::Log(log), _) => format!("Log of {}", counted(log.rows.len() as u64, "row")),

        (_, Some(mdp)) => format!(
            "{}, {}",
            counted(mdp.state_count() as u64, "state"),
            counted(mdp.action_count() as u64, "action")
        ),
        _ => String::new(),
    };
    let options = [
        ("Paste a map…".to_owned(), "Rows of letters, or a Python list of strings"),
        ("Open a map, a table or a log…".to_owned(), "A .txt map, a .json or .npz model, or a .csv log"),
    ];
    let is_grid = shown.world.grid().is_some();
    match widgets::picker(ui, "The world", ui.available_width(), &name, &options[usize::from(!is_grid)..]) {
        Some(0) if is_grid => context.commands.push(Command::PasteMap),
        Some(_) => context.act(Action::Open),
        None => {}
    }
    let (gamma, has_wind) = (shown.gamma, shown.world.grid().is_some_and(|grid| !grid.wind.is_empty()));
    if let WorldSpec::Episodes(lines) = &shown.world {
        episodes_ui(ui, context, lines);
    }
    if let Some(physics) = shown.world.physics().filter(|physics| physics.info().axes.len() > 2) {
        super::field::slice_ui(ui, context, physics);
    }
    let settings = shown.world.settings();
    let (main, rest) = settings.split_at(if is_grid { MAIN_GRID_SETTINGS } else { settings.len() });
    main.iter().for_each(|setting| setting_ui(ui, context, "world.", &**setting));
    setting_ui(ui, context, "", &gamma);
    if is_grid {
        let buttons = ui.horizontal(|ui| {
            if widgets::chip(ui, context.ui_state.is_editing_map, "Edit map", &Action::EditMap.tooltip(ui))
                .clicked()
            {
                context.act(Action::EditMap);
            }
            more_ui(ui, "More about the world")
        });
        for setting in
            rest.iter().filter(|setting| buttons.inner && (has_wind || setting.param().name != "gusts"))
        {
            setting_ui(ui, context, "world.", &**setting);
        }
    }
}

fn weights_ui(ui: &mut Ui, context: &mut PanelContext) {
    ui.label("Backgammon, without the cube");
    super::backgammon::network_picker_ui(ui, context, ui.available_width());
    ui.horizontal(|ui| {
        let network =
            context.session.gammon.network(&context.ui_state.gammon, context.ui_state.gammon.network);
        let save = widgets::chip(ui, false, "Save weights…", "Write the network chosen above to a file");
        if let Some((_, player)) = network.filter(|_| save.clicked()) {
            let suffix = format!("{}-games", player.games);
            context.commands.push(Command::Export(Export::new(
                FileKind::Weights,
                &suffix,
                move |file, _| file.write_all(&player.to_bytes()),
            )));
        }
        if widgets::chip(
            ui,
            false,
            "Load weights…",
            "Open a network, to play against it and to see its units",
        )
        .clicked()
        {
            context.commands.push(Command::Import(FileKind::Weights));
        }
    });
}

fn episodes_ui(ui: &mut Ui, context: &mut PanelContext, lines: &[String]) {
    let mut text = lines.join("\n");
    let editor =
        egui::TextEdit::multiline(&mut text).code_editor().lock_focus(false).desired_width(f32::INFINITY);
    let help = "One episode to a line: each state, and then the reward for leaving it";
    if ui.add(editor).accessible_name("Episodes to learn from").on_hover_text(help).changed() {
        context.edit(move |preset| {
            preset.world = WorldSpec::Episodes(text.split('\n').map(String::from).collect())
        });
    }
}

fn run_ui(ui: &mut Ui, context: &mut PanelContext, shown: &mut Preset) {
    widgets::section(ui, "RUN");
    setting_ui(ui, context, "", shown.length_setting());
    if shown.world.is_game() {
        setting_ui(ui, context, "", &shown.watch_seed);
    } else if shown.agents.iter().any(|agent| agent.draws_at_random()) {
        for setting in [&shown.seeds as &dyn Setting, &shown.watch_seed, &shown.max_episode_steps] {
            setting_ui(ui, context, "", setting);
        }
    } else if context.import.is_some() && !matches!(shown.world, WorldSpec::Log(_)) {
        setting_ui(ui, context, "", &shown.max_episode_steps);
    }
    ui.label(egui::RichText::new("Changes apply").size(12.5));
    ui.horizontal(|ui| {
        for (from_here, text, help) in [
            (false, "from the start", "An edit replays the whole run, and shows what would have happened"),
            (
                true,
                "from here",
                "An edit takes effect at the cursor, in every seed, and is marked on the timeline",
            ),
        ] {
            if widgets::chip(ui, context.ui_state.from_here == from_here, text, help).clicked() {
                context.ui_state.from_here = from_here;
            }
        }
    });
    for (index, change) in context.preset.changes.iter().enumerate() {
        removable_ui(ui, context, &describe_change(change, shown.clock()), move |preset| {
            _ = preset.changes.remove(index)
        });
    }
    let moves: usize = context.preset.moves.iter().map(|moves| moves.actions.len()).sum();
    if moves > 0 {
        removable_ui(ui, context, &format!("{} of your own", counted(moves as u64, "move")), |preset| {
            preset.moves.clear()
        });
    }
}

fn removable_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    text: &str,
    remove: impl FnOnce(&mut Preset) + 'static,
) {
    ui.horizontal_top(|ui| {
        if widgets::icon(ui, "✕", &format!("Remove: {text}")).clicked() {
            context.edit(remove);
        }
        ui.add(egui::Label::new(widgets::muted(text).color(Palette::of(ui).next)).wrap());
    });
}

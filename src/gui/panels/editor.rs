//! The map editor. It draws straight from the preset, so a map that cannot run yet can still be painted.

use std::sync::Arc;

use egui::{Button, PointerButton, Pos2, RichText, Stroke, Ui, vec2};

use super::policy_paint::{has_fixed_policy, paint_policy, painted_policy};
use crate::experiment::ExploreSpec;
use crate::format::significant;
use crate::gui::command::{Action, Command};
use crate::gui::context::PanelContext;
use crate::gui::scene::{self, Arrow, Colours, Heat, Scale, Scene};
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::solver::{Aim, Solution, Task};
use crate::world::grid::{Board, Effect, Tile};
use crate::world::{Grid, MAX_STATES};

const TOOLS_WIDTH: f32 = 232.0;
const LONGEST_SIDE: f64 = 5000.0;

#[derive(Clone, Copy, PartialEq)]
enum Brush {
    Letter(char),
    /// Sets the wind of a whole column.
    Wind(i8),
    /// Sets a cell of the agents' fixed policy.
    Arrow(char),
}

#[derive(Clone)]
struct Editor {
    brush: Brush,
    shows_solution: bool,
    /// Where the stroke was in the last frame, so that a fast drag leaves no gaps.
    last_point: Option<Pos2>,
    /// Reading a large map takes too long to do in every frame.
    board: Option<Arc<(Grid, Board)>>,
}

pub fn editor_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some(grid) = context.edited_preset().world.grid().cloned() else { return context.act(Action::Leave) };
    let id = egui::Id::unique("map editor");
    let fresh = Editor { brush: Brush::Letter('#'), shows_solution: true, last_point: None, board: None };
    let mut editor: Editor = ui.data(|data| data.get_temp(id)).unwrap_or(fresh);
    let mut edited = grid.clone();
    if std::mem::take(&mut context.ui_state.is_painting_policy) {
        editor.brush = Brush::Arrow('→');
    }

    let painted = policy_hint(context).filter(|_| matches!(editor.brush, Brush::Arrow(_)));
    let hint = painted.unwrap_or_else(|| hint(context));
    widgets::bar(
        ui,
        context,
        |ui, _| {
            ui.label(widgets::title("Edit map"));
            match hint {
                Ok(text) => widgets::one_line(ui, RichText::new(text).weak()),
                Err(text) => widgets::one_line(ui, RichText::new(text).color(Palette::of(ui).warning)),
            };
        },
        |ui, context| {
            if widgets::chip(ui, true, "Done", &Action::Leave.tooltip(ui)).clicked() {
                context.act(Action::Leave);
            }
            context.button(ui, "Redo", Action::Redo);
            context.button(ui, "Undo", Action::Undo);
        },
    );
    let whole = ui.available_rect_before_wrap();
    let (tools, canvas) = whole.split_left_right_at_x(whole.left() + TOOLS_WIDTH);
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .show(&mut widgets::region(ui, tools, "tools"), |ui| tools_ui(ui, context, &mut editor, &mut edited));

    editor.board = editor
        .board
        .filter(|known| known.0 == grid)
        .or_else(|| Some(Arc::new((grid.clone(), Board::new(&grid).ok()?))));
    if let Some(known) = editor.board.clone() {
        let (board, rect) = (&known.1, canvas.with_min_x(canvas.left() + theme::PADDING));
        let scene = Scene::of_board(ui, rect, "Map to paint", board, 0, &mut context.ui_state.camera, false);
        let exact = context
            .session
            .exact
            .as_ref()
            .filter(|_| editor.shows_solution && context.session.problem.is_none());
        let solved = exact
            .and_then(|exact| exact.edited.as_ref())
            .and_then(|(task, optimal)| Some((&**task, optimal.as_deref().ok()?)));
        let is_alike = |task: &Task| {
            task.mdp.board().is_some_and(|old| {
                (old.rows, old.columns, &old.directions) == (board.rows, board.columns, &board.directions)
            })
        };
        let arrows =
            matches!(editor.brush, Brush::Arrow(_)).then(|| painted_policy(context, board)).flatten();
        match solved.filter(|(task, _)| is_alike(task) && arrows.is_none()) {
            Some((task, solution)) => solution_ui(&scene, board, task, solution),
            None => {
                scene.paint_terrain(None);
                scene.paint_captions(|_| true);
            }
        }
        let cells = stroke(&scene, board, &mut editor, Palette::of(ui));
        match (editor.brush, arrows) {
            (Brush::Letter(letter), _) if !cells.is_empty() && grid.tile(letter).is_some() => {
                edited.paint(cells, letter)
            }
            (Brush::Wind(strength), _) if !cells.is_empty() => {
                edited.wind.resize(board.columns, 0);
                cells.iter().for_each(|&(_, column)| edited.wind[column] = strength);
            }
            (Brush::Arrow(arrow), Some(arrows)) => paint_policy(context, &scene, board, arrows, cells, arrow),
            _ => {}
        }
    }
    ui.data_mut(|data| data.insert_temp(id, editor));
    if edited != grid {
        context.commands.push(Command::EditGrid(Box::new(edited)));
    }
}

/// What the map is worth or, as an error, what it still needs.
fn hint(context: &PanelContext) -> Result<String, String> {
    if let Some(problem) = &context.session.problem {
        return Err(format!("Not finished: {}", problem.0.rsplit("map: ").next().unwrap_or_default()));
    }
    let Some((task, optimal)) = context.session.exact.as_ref().and_then(|exact| exact.edited.as_ref()) else {
        return Ok("Solving…".to_owned());
    };
    let has_an_end =
        task.mdp.board().is_some_and(|board| board.tiles().iter().any(|tile| tile.effect == Effect::End));
    match optimal {
        _ if has_an_end && !task.can_end() => {
            Err("No goal can be reached from the start. Open a way to it.".to_owned())
        }
        Ok(solution) if solution.start_value().is_finite() => {
            Ok(format!("The start is worth {} at best.", significant(solution.start_value(), 4)))
        }
        Ok(_) => Err("An episode may never end. Paint a goal that can be reached, or lower γ.".to_owned()),
        Err(why) => Err(format!("No exact solution: {why}")),
    }
}

/// What the painted policy is worth, once that is known.
fn policy_hint(context: &PanelContext) -> Option<Result<String, String>> {
    let agent = context
        .preset
        .agents
        .iter()
        .position(|agent| matches!(agent.explore, Some(ExploreSpec::Arrows(_))))?;
    let ground_truth = context
        .session
        .ground_truth(agent)
        .filter(|ground_truth| matches!(ground_truth.aim, Aim::Fixed(_)))?;
    Some(match ground_truth.truth.as_ref().map(|truth| truth.start_value()) {
        Ok(value) if value.is_finite() => {
            Ok(format!("Under this policy the start is worth {}.", significant(value, 4)))
        }
        _ => Err("This policy may never end, so its episodes are cut off. Point it to an exit.".to_owned()),
    })
}

/// The last solution, with the map as it now is on top, so that a stroke shows before it is solved.
fn solution_ui(scene: &Scene, board: &Board, task: &Task, solution: &Solution) {
    let stride = solution.values.len().div_ceil(4000);
    let valued =
        (0..solution.values.len()).step_by(stride).filter(|&state| Scene::is_valued(&task.mdp, state));
    let finite = |state: usize| Some(solution.values[state]).filter(|value| value.is_finite());
    let heat = Heat {
        scale: Some(Scale::covering(valued.filter_map(finite).collect(), Colours::Values)),
        values: &|state, values| values.push(finite(state).unwrap_or(f64::NAN)),
        arrows: &|state, arrows| {
            let actions = finite(state).into_iter().flat_map(|_| solution.shown_actions(state));
            arrows.extend(actions.map(|action| Arrow { action, probability: 1.0, is_wrong: false }));
        },
        is_count: false,
    };
    let is_open = |state| {
        !board.is_blocked(state) && !board.is_passed_through(state) && board.tile(state).effect != Effect::End
    };
    scene.paint_heat(&task.mdp, &|state| is_open(state) && Scene::is_valued(&task.mdp, state), &heat);
}

/// The cells that the brush has passed over since the last frame.
fn stroke(scene: &Scene, board: &Board, editor: &mut Editor, palette: &Palette) -> Vec<(usize, usize)> {
    if let Some(state) = scene.hovered() {
        scene.outline(state, Stroke::new(2.0, palette.next), 0.0);
    }
    let is_down = scene.response.is_pointer_button_down_on()
        && scene.response.ctx.input(|input| input.pointer.button_down(PointerButton::Primary));
    let point = scene.response.interact_pointer_pos().filter(|_| is_down || scene.response.clicked());
    let last_point = std::mem::replace(&mut editor.last_point, point.filter(|_| is_down));
    let Some(point) = point else { return Vec::new() };
    let from = last_point.unwrap_or(point);
    let samples = (3.0 * from.distance(point) / scene.rect_of(0).width()).ceil().max(1.0) as usize;
    let along = (0..=samples).map(|sample| from.lerp(point, sample as f32 / samples as f32));
    let mut cells: Vec<_> = along
        .filter(|&at| scene.response.rect.contains(at))
        .filter_map(|at| scene.state_at(at))
        .map(|state| board.row_and_column(state))
        .collect();
    cells.dedup();
    cells
}

fn tools_ui(ui: &mut Ui, context: &mut PanelContext, editor: &mut Editor, grid: &mut Grid) {
    let palette = Palette::of(ui);
    ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
    ui.horizontal_wrapped(|ui| {
        for tile in grid.palette() {
            let (fill, is_chosen) =
                (scene::tile_colour(&tile, palette), editor.brush == Brush::Letter(tile.letter));
            let text = RichText::new(
                format!("{} {}", tile.letter, tile.name).trim_end_matches(&format!(" {}", tile.letter)),
            )
            .size(12.0);
            let stroke =
                if is_chosen { Stroke::new(2.0, palette.next) } else { Stroke::new(1.0, palette.border) };
            let button = Button::new(text.color(theme::ink_on(fill)))
                .fill(fill)
                .stroke(stroke)
                .min_size(vec2(70.0, 24.0));
            if ui.add(button).on_hover_text(describe(&tile)).clicked() {
                editor.brush = Brush::Letter(tile.letter);
            }
        }
        if widgets::chip(
            ui,
            matches!(editor.brush, Brush::Wind(_)),
            "↑ Wind",
            "Set how far a column blows the agent upward",
        )
        .clicked()
        {
            editor.brush = Brush::Wind(1);
        }
        egui::Popup::menu(&widgets::chip(ui, false, "+ New", "Define a new kind of cell")).show(|ui| {
            let kinds: [(_, _, fn(_) -> _); 3] = [
                ("Reward", 1.0, |_| Effect::Stay),
                ("Exit", 10.0, |_| Effect::End),
                ("Teleport", 0.0, Effect::Jump),
            ];
            for (name, reward, effect) in kinds {
                if ui.button(name).clicked() {
                    editor.brush = grid.add_letter(reward, effect).map_or(editor.brush, Brush::Letter);
                }
            }
        });
    });
    if context.preset.agents.iter().any(has_fixed_policy) {
        ui.horizontal_wrapped(|ui| {
            ui.label("Policy");
            let ways = grid.moves.directions().into_iter().map(|way| (way.arrow(), way.name()));
            for (arrow, name) in ways.chain([('.', "at random")]) {
                let text = if arrow == '.' { "any".to_owned() } else { arrow.to_string() };
                let chip = widgets::chip(
                    ui,
                    editor.brush == Brush::Arrow(arrow),
                    &text,
                    &format!("The policy goes {name} here"),
                );
                if chip.accessible_name(format!("Paint {name}")).clicked() {
                    editor.brush = Brush::Arrow(arrow);
                }
            }
        });
    }
    let number = |ui: &mut Ui, name: &str, value: f64, range: [f64; 2]| {
        ui.label(name);
        widgets::number_box(ui, name, value, range, 0.1, |x| significant(x, 5))
    };
    ui.horizontal(|ui| match editor.brush {
        Brush::Wind(strength) => {
            editor.brush = Brush::Wind(
                number(ui, "Strength", strength.into(), [-9.0, 9.0]).map_or(strength, |x| x.round() as i8),
            )
        }
        Brush::Arrow(_) => _ = ui.label(widgets::muted("Paints every agent's fixed policy.")),
        Brush::Letter(letter) => {
            let Some(tile) = grid.tile(letter).filter(|tile| tile.effect != Effect::Wall) else { return };
            if let Some(reward) = number(
                ui,
                &format!("Reward of {letter}"),
                tile.reward.unwrap_or(grid.step_reward.0),
                [-1e9, 1e9],
            ) {
                grid.cells.entry(tile.letter).or_default().reward = Some(reward);
            }
        }
    });
    ui.horizontal(|ui| {
        let (rows, columns) = grid.size();
        let most = |other: usize| [1.0, LONGEST_SIDE.min((MAX_STATES / other.max(1)) as f64)];
        let new_columns =
            number(ui, "Columns", columns as f64, most(rows)).map_or(columns, |x| x.round() as usize);
        let new_rows = number(ui, "Rows", rows as f64, most(columns)).map_or(rows, |x| x.round() as usize);
        if (new_rows, new_columns) != (rows, columns) {
            grid.resize(new_rows, new_columns);
        }
    });
    ui.horizontal(|ui| {
        if ui.button("Paste a map…").on_hover_text("Rows of letters, or a Python list of strings").clicked()
        {
            context.commands.push(Command::PasteMap);
        }
        if ui.button("Copy").on_hover_text("Copy the map as text").clicked() {
            ui.copy_text(grid.map.join("\n"));
        }
    });
    ui.checkbox(&mut editor.shows_solution, "Show the exact solution").on_hover_text(
        "The optimal values and arrows follow each stroke. A policy brush shows the painted arrows instead",
    );
    ui.label(widgets::muted("Drag to paint. Scroll to zoom, and drag with the right button to pan."));
}

fn describe(tile: &Tile) -> String {
    let effect = match tile.effect {
        Effect::Stay if tile.letter == 'S' => "Episodes begin here".to_owned(),
        Effect::Stay => "Ordinary ground".to_owned(),
        Effect::End => "Ends the episode".to_owned(),
        Effect::Restart => "Sends the agent back to the start".to_owned(),
        Effect::Jump(letter) => format!("Sends the agent to the cell marked {letter}"),
        Effect::Wall => "Cannot be entered".to_owned(),
        Effect::Lever => "Opens the doors".to_owned(),
        Effect::Door => "A wall until the lever is pressed".to_owned(),
    };
    tile.reward.map_or(effect.clone(), |reward| format!("{effect}; reward {}", significant(reward, 5)))
}

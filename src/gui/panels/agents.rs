//! A card of controls for each agent. Every row comes from a parameter's declaration.

use egui::Ui;

use super::schedule;
use crate::experiment::{AgentSpec, Assignments, ExploreSpec, FeatureSpec, LearnerSpec, MAX_AGENTS, Preset};
use crate::format::shorten;
use crate::gui::command::Command;
use crate::gui::context::PanelContext;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::param::schedule::Shape;
use crate::param::{Param, Setting, Tunable};
use crate::run::Clock;
use crate::world::WorldSpec;

pub fn agents_ui(ui: &mut Ui, context: &mut PanelContext, shown: &mut Preset) {
    widgets::section(ui, "AGENTS");
    for index in 0..shown.agents.len() {
        ui.push_id(index, |ui| widgets::card_frame(ui).show(ui, |ui| card_ui(ui, context, shown, index)));
        ui.add_space(2.0);
    }
    ui.horizontal(|ui| {
        let add = ui.add_enabled_ui(shown.agents.len() < MAX_AGENTS, |ui| {
            widgets::chip(ui, false, "+ Add agent", "Add another algorithm to compare")
        });
        egui::Popup::menu(&add.inner).show(|ui| {
            if let Some(learner) = learners_ui(ui, &shown.world, "") {
                edit_agents(context, |preset| preset.add_agent(AgentSpec::for_world(learner, &preset.world)));
            }
        });
        widgets::toggle(
            ui,
            &mut context.ui_state.links_sliders,
            "Link sliders",
            "Move a slider for all the agents at once",
        );
    });
}

/// The algorithms that fit a world, in columns by kind. It gives the one that was picked.
fn learners_ui(ui: &mut Ui, world: &WorldSpec, current: &str) -> Option<LearnerSpec> {
    let mut learners = LearnerSpec::all();
    learners.retain(|learner| learner.check_fit(world).is_ok());
    let groups: Vec<_> = learners.chunk_by(|a, b| a.group() == b.group()).collect();
    let mut picked = None;
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.horizontal_top(|ui| {
        for column in groups.chunks(groups.len().div_ceil(3).max(1)) {
            ui.vertical(|ui| {
                for group in column {
                    widgets::section(ui, &group[0].group().to_uppercase());
                    for learner in *group {
                        if ui
                            .selectable_label(learner.info().name == current, learner.info().name)
                            .on_hover_text(learner.info().help)
                            .clicked()
                        {
                            picked = Some(learner.clone());
                        }
                    }
                }
            });
        }
    });
    picked
}

/// Edits the agents, and keeps the clock in step: planners count sweeps, and learners episodes.
fn edit_agents(context: &mut PanelContext, edit: impl FnOnce(&mut Preset) + 'static) {
    context.edit(|preset| {
        edit(preset);
        match (preset.clock(), preset.agents.iter().any(|agent| agent.learner.acts())) {
            (Clock::Sweeps, true) => preset.set_clock(Clock::Episodes),
            (_, false) => preset.set_clock(Clock::Sweeps),
            _ => {}
        }
    });
}

fn card_ui(ui: &mut Ui, context: &mut PanelContext, shown: &mut Preset, index: usize) {
    let (colour, choices) =
        (Palette::of(ui).agent(index), shown.agents[index].explore_choices(&shown.world, &shown.agents));
    let mut whole = shown.agents[index].clone();
    let keeps = whole.feature_choices(&shown.world, &shown.agents);
    let AgentSpec { label, learner, explore, features, .. } = &mut shown.agents[index];
    let heading = |ui: &mut Ui, _: &mut PanelContext| {
        widgets::dot(ui, colour);
        widgets::one_line(ui, widgets::title(shorten(label, 60)));
    };
    widgets::bar(ui, context, heading, |ui, context| {
        let button = widgets::icon(ui, "⋯", &format!("More for {label}"));
        widgets::popup(&button, |ui| {
            // A table's card has no row for this, so that the first lessons stay plain.
            if whole.features.take().is_none() && keeps.len() > 1 {
                keeps_ui(ui, context, index, label, None, &keeps);
            }
            menu_ui(ui, context, index, label, whole.settings());
        });
    });

    let (name, current) = (format!("Algorithm of {label}"), learner.info().name);
    if let Some(learner) = widgets::drop_down(ui, &name, ui.available_width(), current, |ui| {
        learners_ui(ui, &context.preset.world, current)
    }) {
        edit_agents(context, move |preset| {
            // A label that only named the algorithm would now mislead.
            if preset.agents[index].label == preset.agents[index].learner.info().name {
                preset.rename_agent(index, learner.info().name);
            }
            preset.agents[index].set_learner(learner, &preset.world);
            preset.fill_in();
        });
    }
    settings_ui(ui, context, index, label, &learner.settings(), Place::Card);
    if let Some(explore) = explore {
        let options: Vec<_> = choices.iter().map(|choice| (choice.name(), choice.help())).collect();
        let picked = widgets::picker(
            ui,
            &format!("How {label} acts"),
            ui.available_width(),
            &explore.name(),
            &options,
        );
        if let Some(choice) =
            picked.map(|picked| choices[picked].clone()).filter(|choice| choice.name() != explore.name())
        {
            let is_painted = matches!(choice, ExploreSpec::Arrows(_));
            (context.ui_state.is_editing_map, context.ui_state.is_painting_policy) =
                (context.ui_state.is_editing_map || is_painted, is_painted);
            context.edit(move |preset| preset.agents[index].explore = Some(choice));
        }
        settings_ui(ui, context, index, label, &explore.settings(), Place::Card);
    }
    if let Some(features) = features {
        keeps_ui(ui, context, index, label, Some(features), &keeps);
        features.settings().iter().for_each(|setting| setting_ui(ui, context, index, label, &**setting));
    }
}

/// Picks what an agent keeps its estimates in.
fn keeps_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    index: usize,
    label: &str,
    current: Option<&FeatureSpec>,
    choices: &[Option<FeatureSpec>],
) {
    let words = |features: Option<&FeatureSpec>| {
        features.map_or(("a table", "A separate number for every state"), FeatureSpec::words)
    };
    let options: Vec<_> = choices
        .iter()
        .map(|choice| words(choice.as_ref()))
        .map(|(name, help)| (name.to_owned(), help))
        .collect();
    let width = ui.available_width().min(250.0);
    let picked = widgets::picker(ui, &format!("What {label} keeps"), width, words(current).0, &options);
    if let Some(choice) =
        picked.map(|picked| choices[picked].clone()).filter(|choice| words(choice.as_ref()) != words(current))
    {
        context.edit(move |preset| preset.agents[index].set_features(choice, &preset.world));
    }
}

/// What can only be set before a run stays in the card's menu, unless the preset makes a point of it.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Card,
    Menu,
}

fn settings_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    index: usize,
    label: &str,
    mut settings: &[&mut dyn Setting],
    place: Place,
) {
    while let [setting, rest @ ..] = settings {
        let (param, course) = (setting.param(), schedule::course(rest));
        let is_shown = match place {
            Place::Card => {
                param.live
                    || context.preset.agents[index].learner.learns_from_a_log()
                    || context.preset.world.is_game()
                    || setting.number() != param.default
            }
            Place::Menu => !param.live,
        };
        let progress =
            context.session.snapshot.as_ref().and_then(|snapshot| Some(snapshot.agents.get(index)?.progress));
        let elapsed =
            course.zip(progress.as_ref()).and_then(|(course, progress)| schedule::elapsed(course, progress));
        if is_shown {
            // From the start, the slider sets where a schedule begins. From here, it takes over from it.
            let now = course
                .zip(elapsed)
                .filter(|_| context.ui_state.from_here)
                .map(|(course, count)| course.at(setting.number(), count));
            parameter_ui(ui, context, index, label, param, now.unwrap_or(setting.number()));
        }
        settings = &rest[if course.is_some() { schedule::PARTS } else { 0 }..];
        let Some(course) = course else { continue };
        let parts_ui = |ui: &mut Ui, context: &mut PanelContext| {
            ui.set_width(250.0);
            widgets::section(ui, &format!("{} over time", param.label));
            schedule::relevant_parts(course.shape)
                .iter()
                .for_each(|&part| setting_ui(ui, context, index, label, &*rest[part]));
        };
        if place == Place::Menu {
            parts_ui(ui, context);
        } else if course.shape != Shape::Constant {
            let preview = schedule::preview_ui(
                ui,
                course,
                setting.number(),
                elapsed,
                context.preset,
                Palette::of(ui).agent(index),
            );
            widgets::popup(&preview, |ui| parts_ui(ui, context));
        }
    }
}

fn setting_ui(ui: &mut Ui, context: &mut PanelContext, index: usize, label: &str, setting: &dyn Setting) {
    parameter_ui(ui, context, index, label, setting.param(), setting.number());
}

fn parameter_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    index: usize,
    label: &str,
    param: &Param,
    value: f64,
) {
    let row = |ui: &mut Ui| widgets::parameter(ui, label, param, value, Palette::of(ui).agent(index));
    let Some(value) = ui.push_id(param.name, row).inner else { return };
    let mut agents = context.preset.agents.clone();
    agents.retain_mut(|agent| {
        (context.ui_state.links_sliders || agent.label == label)
            && agent.settings().iter().any(|other| other.param() == param)
    });
    let set: Assignments =
        agents.iter().map(|agent| (format!("{}.{}", agent.label, param.name), value.clone())).collect();
    context.commands.push(Command::Set(set));
}

fn menu_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    index: usize,
    label: &str,
    settings: Vec<&mut dyn Setting>,
) {
    ui.set_width(250.0);
    let id = ui.scope_id().with("name");
    let mut name = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| label.to_owned());
    let field = ui.horizontal(|ui| {
        ui.label("Name");
        ui.add(egui::TextEdit::singleline(&mut name).char_limit(60))
            .accessible_name("Name")
            .on_hover_text("Rename this agent")
    });
    // Renaming follows each key, because a click outside closes the menu before the box loses focus.
    if field.inner.changed() {
        let name = name.clone();
        context.edit(move |preset| preset.rename_agent(index, &name));
    }
    let is_typing = field.inner.has_focus();
    ui.data_mut(|data| if is_typing { _ = data.insert_temp(id, name) } else { data.remove::<String>(id) });
    settings_ui(ui, context, index, label, &settings, Place::Menu);
    ui.separator();

    let mut has_column = context.ui_state.has_column(index, label);
    if ui
        .checkbox(&mut has_column, "Show in a column")
        .on_hover_text("Every agent has a curve in any case")
        .changed()
        && !context.ui_state.column_exceptions.remove(label)
    {
        context.ui_state.column_exceptions.insert(label.to_owned());
    }
    let count = context.preset.agents.len();
    if ui
        .add_enabled(count < MAX_AGENTS, egui::Button::new("Duplicate"))
        .on_hover_text("Add a copy of this agent")
        .clicked()
    {
        context.edit(move |preset| preset.add_agent(preset.agents[index].clone()));
        ui.close();
    }
    if ui.add_enabled(count > 1, egui::Button::new("Remove")).on_hover_text("Undo brings it back").clicked() {
        edit_agents(context, move |preset| _ = preset.agents.remove(index));
        context.ui_state.chosen = None;
        ui.close();
    }
}

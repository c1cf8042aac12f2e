//! A card of controls for each agent. Every row comes from a parameter's declaration.

use egui::Ui;

use crate::experiment::{AgentSpec, Assignments, LearnerSpec, MAX_AGENTS, Preset};
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::param::{Setting, Tunable};
use crate::run::Clock;
use crate::words::shorten;

pub fn agents_ui(ui: &mut Ui, desk: &mut Desk, shown: &mut Preset) {
    widgets::section(ui, "AGENTS");
    for index in 0..shown.agents.len() {
        ui.push_id(index, |ui| widgets::card_frame(ui).show(ui, |ui| card_ui(ui, desk, shown, index)));
        ui.add_space(2.0);
    }
    ui.horizontal(|ui| {
        let add = ui.add_enabled_ui(shown.agents.len() < MAX_AGENTS, |ui| {
            widgets::chip(ui, false, "+ Add agent", "Add another algorithm to compare")
        });
        egui::Popup::menu(&add.inner).show(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for learner in LearnerSpec::all() {
                if ui.button(learner.name()).on_hover_text(learner.help()).clicked() {
                    edit_agents(desk, |preset| preset.add_agent(AgentSpec::new(learner)));
                }
            }
        });
        widgets::toggle(
            ui,
            &mut desk.focus.links_sliders,
            "Link sliders",
            "Move a slider for all the agents at once",
        );
    });
}

/// Edits the agents, and keeps the clock in step: planners count sweeps, and learners episodes.
fn edit_agents(desk: &mut Desk, edit: impl FnOnce(&mut Preset) + 'static) {
    desk.edit(|preset| {
        edit(preset);
        match (preset.clock(), preset.agents.iter().any(|agent| agent.learner.acts())) {
            (Clock::Sweeps, true) => preset.set_clock(Clock::Episodes),
            (_, false) => preset.set_clock(Clock::Sweeps),
            _ => {}
        }
    });
}

fn card_ui(ui: &mut Ui, desk: &mut Desk, shown: &mut Preset, index: usize) {
    let (colour, choices) =
        (Palette::of(ui).agent(index), shown.agents[index].explore_choices(&shown.agents));
    let AgentSpec { label, learner, explore } = &mut shown.agents[index];
    let heading = |ui: &mut Ui, _: &mut Desk| {
        widgets::dot(ui, colour);
        widgets::one_line(ui, widgets::title(shorten(label, 60)));
    };
    let mut rare = learner.clone();
    widgets::bar(ui, desk, heading, |ui, desk| {
        let button = widgets::icon(ui, "⋯", &format!("More for {label}"));
        widgets::popup(&button, |ui| menu_ui(ui, desk, index, label, rare.settings()));
    });

    let learners = LearnerSpec::all();
    let options: Vec<_> =
        learners.iter().map(|learner| (learner.name().to_owned(), learner.help())).collect();
    if let Some(picked) =
        widgets::picker(ui, &format!("Algorithm of {label}"), ui.available_width(), learner.name(), &options)
    {
        let learner = learners[picked].clone();
        edit_agents(desk, move |preset| {
            // A label that only named the algorithm would now mislead.
            if preset.agents[index].label == preset.agents[index].learner.name() {
                preset.rename_agent(index, learner.name());
            }
            preset.agents[index].set_learner(learner);
        });
    }
    settings_ui(
        ui,
        desk,
        index,
        label,
        learner.settings().into_iter().filter(|setting| is_in_view(&**setting)),
    );
    if let Some(explore) = explore {
        let options: Vec<_> = choices.iter().map(|choice| (choice.name(), "")).collect();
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
            desk.edit(move |preset| preset.agents[index].explore = Some(choice));
        }
        settings_ui(ui, desk, index, label, explore.settings().into_iter());
    }
}

/// What can only be set before a run stays in the card's menu, unless the preset makes a point of it.
fn is_in_view(setting: &dyn Setting) -> bool {
    setting.param().live || setting.number() != setting.param().default
}

fn settings_ui<'a>(
    ui: &mut Ui,
    desk: &mut Desk,
    index: usize,
    label: &str,
    settings: impl Iterator<Item = &'a mut dyn Setting>,
) {
    for setting in settings {
        let param = setting.param();
        let Some(value) =
            widgets::parameter(ui, label, param, setting.number(), Palette::of(ui).agent(index))
        else {
            continue;
        };
        let mut agents = desk.preset.agents.clone();
        agents.retain_mut(|agent| {
            (desk.focus.links_sliders || agent.label == label)
                && agent.settings().iter().any(|other| other.param() == param)
        });
        let set: Assignments =
            agents.iter().map(|agent| (format!("{}.{}", agent.label, param.name), value.clone())).collect();
        desk.commands.push(Command::Set(set));
    }
}

fn menu_ui(ui: &mut Ui, desk: &mut Desk, index: usize, label: &str, settings: Vec<&mut dyn Setting>) {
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
        desk.edit(move |preset| preset.rename_agent(index, &name));
    }
    let is_typing = field.inner.has_focus();
    ui.data_mut(|data| if is_typing { _ = data.insert_temp(id, name) } else { data.remove::<String>(id) });
    settings_ui(ui, desk, index, label, settings.into_iter().filter(|setting| !setting.param().live));

    let mut has_column = desk.focus.has_column(index, label);
    if ui
        .checkbox(&mut has_column, "Show in a column")
        .on_hover_text("Every agent has a curve in any case")
        .changed()
        && !desk.focus.column_exceptions.remove(label)
    {
        desk.focus.column_exceptions.insert(label.to_owned());
    }
    let count = desk.preset.agents.len();
    if ui
        .add_enabled(count < MAX_AGENTS, egui::Button::new("Duplicate"))
        .on_hover_text("Add a copy of this agent")
        .clicked()
    {
        desk.edit(move |preset| preset.add_agent(preset.agents[index].clone()));
        ui.close();
    }
    if ui.add_enabled(count > 1, egui::Button::new("Remove")).on_hover_text("Undo brings it back").clicked() {
        edit_agents(desk, move |preset| _ = preset.agents.remove(index));
        desk.focus.chosen = None;
        ui.close();
    }
}

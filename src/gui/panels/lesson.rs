//! The lesson's text, its "try this" buttons, and one line of news.

use egui::{Button, RichText, Ui};

use crate::gui::command::Command;
use crate::gui::context::PanelContext;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::world::Environment;

pub fn lesson_ui(ui: &mut Ui, context: &mut PanelContext) {
    let (palette, lesson) = (Palette::of(ui), &context.preset.lesson);
    let is_driving = context.ui_state.is_driving && !context.preset.world.is_game();
    let driven = context.session.world().filter(|_| is_driving);
    let (warning, news) = (warning(context), news(context).filter(|_| !is_driving));
    if lesson.text.is_empty()
        && lesson.try_this.is_empty()
        && warning.is_none()
        && news.is_none()
        && !is_driving
        && context.import.is_none()
    {
        return;
    }
    widgets::card_frame(ui).inner_margin(egui::Margin::symmetric(theme::PADDING as i8, 7)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 5.0;
        if !lesson.text.is_empty() {
            egui::ScrollArea::vertical()
                .max_height(110.0)
                .min_scrolled_height(0.0)
                .show(ui, |ui| ui.label(&lesson.text));
        }
        if !lesson.try_this.is_empty() {
            ui.horizontal_wrapped(|ui| buttons_ui(ui, context));
        }
        import_ui(ui, context);
        if let Some(world) = driven {
            driving_ui(ui, context, world);
        }
        if let Some(text) = warning {
            ui.label(RichText::new(text).size(12.5).color(palette.warning));
        } else if let Some(text) = news {
            ui.label(RichText::new(text).size(12.5).color(palette.agent(0)));
        }
    });
}

/// How the open file was read. The rules follow every edit.
fn import_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some((import, snapshot)) = context.import.zip(context.session.snapshot.as_ref()) else { return };
    ui.horizontal_top(|ui| {
        if widgets::chip(ui, false, "Read it differently…", "Choose the file's rules, columns or start")
            .clicked()
        {
            context.commands.push(Command::AskHowToRead);
        }
        ui.add(egui::Label::new(RichText::new(import.describe(&snapshot.experiment)).size(12.5)).wrap());
    });
}

fn buttons_ui(ui: &mut Ui, context: &mut PanelContext) {
    let palette = Palette::of(ui);
    ui.label(RichText::new("Try this").font(theme::bold(theme::SMALL)).weak());
    for (index, button) in context.preset.lesson.try_this.iter().enumerate() {
        let is_down = context.pressed.is_some_and(|pressed| pressed.button == index);
        let key = if context.ui_state.is_presenting && index < 4 {
            format!("{}  ", index + 1)
        } else {
            String::new()
        };
        let label = format!("{key}{}", button.text);
        let (fill, ink) =
            if is_down { (palette.ink, palette.card) } else { (palette.suggestion, palette.ink) };
        let help =
            if is_down || button.expect.is_empty() { "Press it again to release it" } else { &button.expect };
        let response =
            ui.add(Button::new(RichText::new(&label).size(12.0).color(ink)).fill(fill)).on_hover_text(help);
        response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_down, &label));
        if response.clicked() {
            context.commands.push(Command::Try(index));
        }
    }
}

/// A button for every action, since there may be more of them than there are number keys.
fn driving_ui(ui: &mut Ui, context: &mut PanelContext, world: &Environment) {
    let arrows = if world.board().is_some() { "the arrow keys, " } else { "" };
    let text = format!("You are driving, with {arrows}the number keys or these buttons. Esc lets go.");
    egui::ScrollArea::vertical().id_salt("actions").max_height(76.0).min_scrolled_height(0.0).show(
        ui,
        |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new(text).size(12.5).color(Palette::of(ui).agent(0)));
                for action in 0..world.action_count() {
                    let name = world.action_name(action);
                    let label =
                        if action < 10 { format!("{}: {name}", (action + 1) % 10) } else { name.clone() };
                    let response = widgets::chip(ui, false, &label, "Take this action")
                        .accessible_name(format!("Take {name}"));
                    if response.clicked() {
                        context.commands.push(Command::Drive(action));
                    }
                }
            });
        },
    );
}

/// Why the set-up cannot run, or does not do what it says.
fn warning(context: &PanelContext) -> Option<String> {
    // The editor gives its own hints, where they do not shift the map under the brush.
    if let Some(problem) = context.session.problem.as_ref().filter(|_| !context.ui_state.is_editing_map) {
        return Some(format!("This cannot run yet: {problem}"));
    }
    let experiment = &context.session.snapshot.as_ref()?.experiment;
    if let Some(warning) = experiment
        .rules()
        .warning
        .as_ref()
        .filter(|_| context.import.is_some() || context.preset.log.is_some())
    {
        return Some(format!("⚠ {warning}"));
    }
    let uncovered = experiment.uncovered_target().cloned();
    let problem = uncovered.or_else(|| context.preset.check_changes_happen(context.preset.length()).err())?;
    Some(format!("⚠ {problem}."))
}

/// What has just happened, or what to look for.
fn news(context: &PanelContext) -> Option<String> {
    let expectation = context.pressed.and_then(|pressed| {
        let aside = if pressed.sets_edits_aside {
            " Your own edits come back when you release the button."
        } else {
            ""
        };
        Some(format!("{}{aside}", context.preset.lesson.try_this.get(pressed.button)?.expect))
    });
    let remark = context.session.snapshot.as_ref()?.remark.clone();
    [remark, Some(context.ui_state.notice.clone()), expectation]
        .into_iter()
        .flatten()
        .find(|text| !text.is_empty())
}

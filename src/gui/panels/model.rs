//! One state and action in an agent's learned model, beside the world's own numbers.

use std::collections::BTreeMap;

use egui::Ui;

use super::column::AgentView;
use crate::format::{counted, fixed, shorten, significant};
use crate::gui::context::PanelContext;
use crate::gui::theme::Palette;
use crate::gui::widgets;

const MAX_CHIPS: usize = 5;

pub fn model_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some(snapshot) = &context.session.snapshot else { return };
    let has_model =
        |agent: &usize| snapshot.agents.get(*agent).is_some_and(|watched| watched.model().is_some());
    let chosen = context.ui_state.chosen.map(|(agent, _)| agent);
    let Some(agent) = chosen.into_iter().chain(0..snapshot.agents.len()).find(has_model) else {
        return widgets::placeholder(ui, "None of these agents learns a model.");
    };
    let (agent_view, palette) = (AgentView::new(context, snapshot, agent), Palette::of(ui));
    let (Some(mdp), Some(model)) = (agent_view.world.finite(), agent_view.watched.model()) else {
        return;
    };
    let state = context
        .ui_state
        .chosen
        .map(|(_, state)| state)
        .filter(|&state| state < mdp.state_count())
        .unwrap_or(mdp.starts()[0].0);
    let most_tried = model.leaving(state).max_by_key(|pair| pair.tries).map(|pair| pair.action);
    let actions: Vec<usize> = mdp.actions(state).collect();
    let action = context
        .ui_state
        .chosen_action
        .filter(|action| actions.contains(action))
        .or(most_tried)
        .unwrap_or(actions[0]);

    let place = format!("{}, {}", shorten(&agent_view.spec.label, 24), mdp.state_name(state));
    let heading = |ui: &mut Ui, _: &mut PanelContext| {
        _ = widgets::one_line(ui, widgets::title(place).size(12.0).color(palette.agent(agent)))
            .on_hover_text("Click a cell to choose another state")
    };
    widgets::bar(ui, context, heading, |ui, context| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 6.0);
        if actions.len() > MAX_CHIPS {
            let options: Vec<_> = actions.iter().map(|&action| (mdp.action_name(action), "")).collect();
            let picked = widgets::picker(ui, "Action", 110.0, &mdp.action_name(action), &options);
            context.ui_state.chosen_action =
                picked.map(|picked| actions[picked]).or(context.ui_state.chosen_action);
        }
        for &option in actions.iter().rev().filter(|_| actions.len() <= MAX_CHIPS) {
            if widgets::chip(ui, option == action, &mdp.action_name(option), "Show this action").clicked() {
                context.ui_state.chosen_action = Some(option);
            }
        }
    });

    // By next state and whether it ends: the count, and the true probability.
    let mut outcomes: BTreeMap<(u32, bool), (f64, f64)> = BTreeMap::new();
    let pair = model.pair(state, action).filter(|pair| pair.tries > 0);
    mdp.outcomes(state, action)
        .iter()
        .for_each(|real| outcomes.entry((real.next, real.terminated)).or_default().1 += real.probability);
    pair.iter()
        .flat_map(|pair| &pair.outcomes)
        .for_each(|seen| outcomes.entry((seen.next, seen.terminated)).or_default().0 += seen.count);
    let per_try = |total: f64| fixed(pair.map_or(f64::NAN, |pair| total / pair.count), 3);
    let width = ui.available_width() / 4.0 - 10.0;
    egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        egui::Grid::new("model").spacing([8.0, 1.0]).min_row_height(16.0).min_col_width(width).show(
            ui,
            |ui| {
                let tries = pair.map_or_else(|| "untried".to_owned(), |pair| counted(pair.tries, "step"));
                widgets::table_row(ui, true, [&tries, "count", "learned", "true"]);
                let reward_sum = pair.map_or(0.0, |pair| pair.reward_sum);
                let reward = [
                    "reward".to_owned(),
                    format!("ρ = {}", significant(reward_sum, 4)),
                    per_try(reward_sum),
                    fixed(mdp.expected_reward(state, action), 3),
                ];
                let rows = outcomes.iter().map(|(&(next, ends), &(count, probability))| {
                    let name =
                        format!("to {}{}", mdp.state_name(next as usize), if ends { ", end" } else { "" });
                    [name, format!("N = {count}"), per_try(count), fixed(probability, 3)]
                });
                rows.chain([reward]).for_each(|row| widgets::table_row(ui, false, row));
            },
        );
        if pair.is_some_and(|pair| pair.count < pair.tries as f64) {
            ui.label(widgets::muted("This agent remembers only the latest outcome."));
        }
    });
}

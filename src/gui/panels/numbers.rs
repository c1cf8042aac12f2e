//! An agent's estimates as numbers beside the exact ones: under the pointer, and as a CSV.

use egui::Ui;

use super::column::FiniteView;
use crate::format::{count, fixed};
use crate::gui::scene::Scene;
use crate::gui::sheet;
use crate::gui::widgets;
use crate::run::Notation;
use crate::world::Role;

const LISTED_ACTIONS: usize = 12;

/// Every layer's numbers: a row for each state, and then one for each of its actions.
pub fn offer_sheet(ui: &Ui, agent_view: &FiniteView) {
    let (mdp, estimates, truth) = (agent_view.mdp, agent_view.estimates, agent_view.truth());
    let rows = |state: usize| {
        let [mut values, mut chances] = [(); 2].map(|()| vec![0.0; mdp.action_count()]);
        estimates.action_values(state, &mut values);
        estimates.behaviour_policy(state, &mut chances);
        let row = move |action: String, numbers: [Option<f64>; 4]| {
            let names =
                [&agent_view.spec.label, &mdp.state_name(state), &action].map(|name| sheet::text(name));
            [&names[..], &numbers.map(|number| sheet::number(number.unwrap_or(f64::NAN)))].concat()
        };
        let of_action = move |action: usize| {
            let visits = agent_view.watched.visits(state).map(|visits| visits[action].into());
            row(
                mdp.action_name(action),
                [
                    Some(values[action]),
                    truth.map(|truth| truth.action_value(state, action)),
                    Some(chances[action]),
                    visits,
                ],
            )
        };
        let own = row(
            String::new(),
            [
                Some(estimates.state_value(state)),
                truth.map(|truth| truth.values[state]),
                None,
                agent_view.visits(state),
            ],
        );
        std::iter::once(own)
            .chain(mdp.actions(state).filter(move |_| mdp.role(state) == Role::Ordinary).map(of_action))
    };
    let header = ["agent", "state", "action", "estimate", "exact", "chance", "visits"];
    sheet::offer(ui, &header, || mdp.states().filter(|&state| Scene::is_valued(mdp, state)).flat_map(rows));
}

/// All that is known about one state, for its tooltip.
pub fn numbers_ui(ui: &mut Ui, agent_view: &FiniteView, state: usize, notation: Notation) {
    let (mdp, estimates, truth) = (agent_view.mdp, agent_view.estimates, agent_view.truth());
    agent_view.watched.hurry(state);
    let tile = mdp.board().map(|board| board.tile(state)).filter(|tile| tile.letter != '.');
    let place = format!("{} {}", mdp.state_name(state), tile.map_or("", |tile| &tile.name));
    ui.label(widgets::title(format!("{}, state {}", agent_view.spec.label, place.trim())));
    if !Scene::is_valued(mdp, state) {
        ui.label(widgets::muted("No action is taken here."));
        return;
    }
    let [mut values, mut chances] = [(); 2].map(|()| vec![0.0; mdp.action_count()]);
    estimates.action_values(state, &mut values);
    estimates.behaviour_policy(state, &mut chances);
    let visits = agent_view.watched.visits(state);
    egui::Grid::new("numbers").spacing([14.0, 1.0]).min_row_height(16.0).show(ui, |ui| {
        let mut row = |cells: [String; 5], is_heading| widgets::table_row(ui, is_heading, cells);
        row(
            ["", "estimate", "exact", "chance", if visits.is_some() { "tried" } else { "" }]
                .map(String::from),
            true,
        );
        let exact = |value: Option<f64>| fixed(value.unwrap_or(f64::NAN), 4);
        let total = agent_view.visits(state).map_or_else(String::new, |visits| count(visits as u64));
        row(
            [
                notation.letter().to_owned(),
                fixed(estimates.state_value(state), 4),
                exact(truth.map(|truth| truth.values[state])),
                String::new(),
                total,
            ],
            false,
        );
        for action in mdp.actions(state).take(LISTED_ACTIONS).filter(|_| mdp.role(state) == Role::Ordinary) {
            let (name, chance) =
                (format!("Q {}", mdp.action_name(action)), format!("{:.1}%", 100.0 * chances[action]));
            let tried = visits.map_or_else(String::new, |visits| count(visits[action]));
            row(
                [
                    name,
                    fixed(values[action], 4),
                    exact(truth.map(|truth| truth.action_value(state, action))),
                    chance,
                    tried,
                ],
                false,
            );
        }
    });
    let aim = agent_view
        .ground_truth
        .map_or_else(String::new, |ground_truth| format!("Exact: {}. ", ground_truth.aim.label()));
    ui.label(widgets::muted(format!("{aim}Click to follow it over time.")));
}

//! One state's estimates through the whole run, against the truth.

use std::sync::Arc;

use egui::Ui;

use super::column::AgentView;
use super::plot::{self, Frame, Trace, XAxis};
use crate::experiment::Layer;
use crate::format::shorten;
use crate::gui::command::Command;
use crate::gui::context::PanelContext;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::worker::history::History;
use crate::worker::player::{CursorMove, Snapshot};
use crate::worker::{Condition, Same};
use crate::world::Environment;

const MAX_LINES: usize = 9;

pub fn history_ui(ui: &mut Ui, context: &mut PanelContext) {
    let (palette, session) = (Palette::of(ui), context.session);
    let Some((snapshot, history)) =
        session.snapshot.as_ref().and_then(|snapshot| Some((snapshot, ask(context, snapshot)?)))
    else {
        return widgets::placeholder(ui, "Click a cell to see its values over time.");
    };
    let (agent, state, agent_view) =
        (history.agent, history.state, AgentView::new(context, snapshot, history.agent));
    let place = format!("{}, {}", shorten(&agent_view.spec.label, 24), agent_view.world.state_name(state));
    widgets::bar(
        ui,
        context,
        |ui, _| _ = widgets::one_line(ui, widgets::title(place).size(12.0).color(palette.agent(agent))),
        |ui, context| {
            for (text, name, travel) in [
                ("▶", "Next update of this state", CursorMove::Until(Condition::Change { agent, state })),
                ("◀", "Previous update of this state", CursorMove::BackToChange { agent, state }),
            ] {
                if widgets::chip(ui, false, text, name).accessible_name(name).clicked() {
                    context.commands.push(Command::CursorMove(travel));
                }
            }
            ui.label(widgets::muted(widgets::hint(ui, "its updates")));
        },
    );

    if agent_view.spec.has_actor() && agent_view.spec.features.is_none() {
        forbid_ui(ui, context, &agent_view, state);
    }

    // Each line has its name, its values and its exact value.
    let truth = agent_view.truth().filter(|_| agent_view.world.finite().is_some());
    let has_action_values =
        history.action_values.iter().any(|values| values.first().is_some_and(|value| value.is_finite()));
    let lines: Vec<(String, &Vec<f64>, Option<f64>)> = if context.view.layer == Layer::Q && has_action_values
    {
        let line = |action| {
            (
                format!("Q {}", agent_view.world.action_name(action)),
                &history.action_values[action],
                truth.map(|truth| truth.action_value(state, action)),
            )
        };
        agent_view.world.actions(state).take(MAX_LINES).map(line).collect()
    } else {
        vec![(
            context.view.notation.letter().to_owned(),
            &history.state_values,
            truth
                .map(|truth| truth.values[state])
                .or_else(|| agent_view.truth_at(agent_view.world.point(state).at)),
        )]
    };
    let colour = |line: usize| palette.agent(if lines.len() == 1 { agent } else { line + 2 });
    let range =
        plot::padded(lines.iter().flat_map(|(_, values, exact)| values.iter().copied().chain(*exact)));
    let mut traces = Vec::new();
    for (line, (name, values, exact)) in lines.iter().enumerate() {
        traces.extend(exact.map(|exact| Trace::level(format!("{name}, exact"), exact, colour(line))));
        traces.push(Trace::new(name, &history.ticks, values, colour(line)).labelled());
    }
    let shown = Frame {
        name: "Values over time",
        x_name: &format!(
            "{}   (dashed: exact{})",
            context.preset.clock().unit(),
            widgets::hint(ui, "; click any cell")
        ),
        y_name: "value",
        across: XAxis::UpTo(context.preset.length() as f64),
        y_range: range,
        traces,
        marks: plot::time_marks(ui, context),
    }
    .show(ui);
    plot::pressed_x(&shown).into_iter().for_each(|tick| plot::seek_to_tick(context, tick));
}

/// The history of the chosen state, or else of the first agent's start.
fn ask(context: &PanelContext, snapshot: &Snapshot) -> Option<Arc<History>> {
    let exists = |&(agent, state): &(usize, usize)| {
        snapshot.agents.get(agent).is_some_and(|watched| state < watched.world.state_count())
    };
    let start = match &snapshot.agents[0].world {
        Environment::Finite(mdp) => mdp.starts()[0].0,
        Environment::Continuous(physics) => physics.point(physics.info().start).id,
        Environment::Backgammon => return None,
    };
    let ((agent, state), setup) =
        (context.ui_state.chosen.filter(exists).unwrap_or((0, start)), context.session.setup.clone());
    let subject = (Same(setup.clone()), agent, state);
    let history = context
        .session
        .queries
        .ask(("history", 0), subject, (), move |link| History::of(&setup, agent, state, link))?;
    let fits = exists(&(history.agent, history.state))
        && history.action_values.len() == snapshot.agents[0].world.action_count();
    fits.then_some(history)
}

/// Constraints on an actor's policy: a chip for each action, which is dark while that is forbidden here.
fn forbid_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView, state: usize) {
    let (agent, place) = (agent_view.index, agent_view.world.state_name(state));
    let banned = agent_view
        .spec
        .clone()
        .constraints()
        .and_then(|constraints| constraints.forbid.remove(&place))
        .unwrap_or_default();
    ui.horizontal(|ui| {
        ui.label(widgets::muted("Forbid here"));
        for action in
            agent_view.world.actions(state).take(MAX_LINES).map(|action| agent_view.world.action_name(action))
        {
            let is_banned = banned.contains(&action);
            let may_change = is_banned || banned.len() + 1 < agent_view.world.actions(state).count();
            let chip = ui
                .add_enabled_ui(may_change, |ui| {
                    widgets::chip(
                        ui,
                        is_banned,
                        &action,
                        "The actor may never take a forbidden action in this state",
                    )
                })
                .inner;
            if chip.accessible_name(format!("Forbid {action}")).clicked() {
                let (place, others) =
                    (place.clone(), banned.iter().filter(|other| **other != action).cloned());
                let now: Vec<String> = others.chain((!is_banned).then(|| action.clone())).collect();
                context.edit(move |preset| {
                    if let Some(constraints) =
                        preset.agents.get_mut(agent).and_then(|agent| agent.constraints())
                    {
                        constraints.forbid.insert(place, now);
                        constraints.forbid.retain(|_, actions| !actions.is_empty());
                    }
                });
            }
        }
    });
}

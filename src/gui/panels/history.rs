//! One state's estimates through the whole run, against the truth.

use egui::Ui;

use super::column::AgentView;
use super::plot::{self, Frame, Trace, XAxis};
use crate::experiment::Layer;
use crate::format::shorten;
use crate::gui::command::Command;
use crate::gui::context::PanelContext;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::worker::Condition;
use crate::worker::player::CursorMove;

const MAX_LINES: usize = 9;

pub fn history_ui(ui: &mut Ui, context: &mut PanelContext) {
    let (palette, session) = (Palette::of(ui), context.session);
    let Some((snapshot, history)) =
        session.snapshot.as_ref().zip(session.history.as_ref()).filter(|(snapshot, history)| {
            let mdp = &snapshot.experiment.task().mdp;
            let fits = history.state < mdp.state_count() && history.action_values.len() == mdp.action_count();
            fits && history.agent < snapshot.agents.len()
        })
    else {
        return widgets::placeholder(ui, "Click a cell to see its values over time.");
    };
    let (agent, state, agent_view) =
        (history.agent, history.state, AgentView::new(context, snapshot, history.agent));
    let place = format!("{}, {}", shorten(&agent_view.spec.label, 24), agent_view.mdp.state_name(state));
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

    if agent_view.spec.has_actor() {
        forbid_ui(ui, context, &agent_view, state);
    }

    // Each line has its name, its values and its exact value.
    let truth = agent_view.truth();
    let has_action_values =
        history.action_values.iter().any(|values| values.first().is_some_and(|value| value.is_finite()));
    let lines: Vec<(String, &Vec<f64>, Option<f64>)> = if context.view.layer == Layer::Q && has_action_values
    {
        let line = |action| {
            (
                format!("Q {}", agent_view.mdp.action_name(action)),
                &history.action_values[action],
                truth.map(|truth| truth.action_value(state, action)),
            )
        };
        agent_view.mdp.actions(state).take(MAX_LINES).map(line).collect()
    } else {
        vec![(
            context.view.notation.letter().to_owned(),
            &history.state_values,
            truth.map(|truth| truth.values[state]),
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

/// Constraints on an actor's policy: a chip for each action, which is dark while that is forbidden here.
fn forbid_ui(ui: &mut Ui, context: &mut PanelContext, agent_view: &AgentView, state: usize) {
    let (agent, place) = (agent_view.index, agent_view.mdp.state_name(state));
    let banned = agent_view
        .spec
        .clone()
        .constraints()
        .and_then(|constraints| constraints.forbid.remove(&place))
        .unwrap_or_default();
    ui.horizontal(|ui| {
        ui.label(widgets::muted("Forbid here"));
        for action in
            agent_view.mdp.actions(state).take(MAX_LINES).map(|action| agent_view.mdp.action_name(action))
        {
            let is_banned = banned.contains(&action);
            let may_change = is_banned || banned.len() + 1 < agent_view.mdp.actions(state).count();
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

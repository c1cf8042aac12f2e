//! An agent's estimates as a heatmap, beside the truth.

use egui::{Align2, Rect, Shape, Stroke, Ui};

use super::column::{AgentView, FiniteView};
use super::old_values;
use crate::experiment::{Layer, Panel, View};
use crate::gui::context::PanelContext;
use crate::gui::scene::{self, Arrow, Colours, Heat, Scale, Scene};
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::world::{Environment, Role};

/// A colour scale is fitted to at most this many of a large world's states.
const SAMPLED_STATES: usize = 2000;

fn help(layer: Layer) -> &'static str {
    match layer {
        Layer::Q => "The value of each action, and the greedy arrow. Grey has never been tried",
        Layer::V => {
            "The value of each state, under the policy that the agent learns about. A red arrow is not a best action"
        }
        Layer::Policy => {
            "How likely the agent is to take each action. Red marks a greedy action that is not a best one"
        }
        Layer::Truth => "The exact values that the agent's rule converges to, and their best actions",
        Layer::Error => "The estimate minus the truth. A red arrow is not a best action",
        Layer::Visits => "How often the agent has acted in each state, on a logarithmic scale",
    }
}

impl AgentView<'_> {
    pub fn visits(&self, state: usize) -> Option<f64> {
        Some(self.watched.visits(state)?.iter().map(|&visits| f64::from(visits)).sum())
    }
}

impl FiniteView<'_> {
    fn is_unvisited(&self, state: usize) -> bool {
        self.spec.features.is_none()
            && self.visits(state) == Some(0.0)
            && self.mdp.role(state) == Role::Ordinary
    }

    /// Appends a state's numbers in a layer. NaN stands for one that is untried, or not known yet.
    fn read(&self, layer: Layer, state: usize, values: &mut Vec<f64>) {
        let (estimates, truth) =
            (self.estimates, || self.truth().map_or(f64::NAN, |truth| truth.values[state]));
        match layer {
            Layer::Truth if self.is_by_action && self.mdp.role(state) == Role::Ordinary => {
                let exact = |action| self.truth().map_or(f64::NAN, |truth| truth.action_value(state, action));
                values.extend((0..self.mdp.action_count()).map(exact));
            }
            Layer::Truth => values.push(truth()),
            Layer::Error => values.push(estimates.state_value(state) - truth()),
            Layer::Visits => {
                values.push(self.visits(state).filter(|&visits| visits > 0.0).unwrap_or(f64::NAN))
            }
            Layer::Policy => values.push(0.0),
            _ if self.is_unvisited(state) => values.push(f64::NAN),
            Layer::Q if self.mdp.role(state) == Role::Ordinary => {
                let first = values.len();
                values.resize(first + self.mdp.action_count(), 0.0);
                estimates.action_values(state, &mut values[first..]);
                // An agent that keeps no action values shows its state values.
                if values[first..].iter().all(|value| !value.is_finite()) {
                    values.truncate(first);
                    return values.push(estimates.state_value(state));
                }
                let visits =
                    self.watched.visits(state).filter(|_| self.spec.features.is_none()).into_iter().flatten();
                values[first..]
                    .iter_mut()
                    .zip(visits)
                    .filter(|(_, visits)| **visits == 0)
                    .for_each(|(value, _)| *value = f64::NAN);
            }
            Layer::Q | Layer::V => values.push(estimates.state_value(state)),
        }
    }

    fn arrows(&self, layer: Layer, state: usize, arrows: &mut Vec<Arrow>) {
        let (estimates, actions) = (self.estimates, self.mdp.action_count());
        if layer == Layer::Truth {
            let action = self
                .truth()
                .filter(|truth| truth.values[state].is_finite())
                .map(|truth| truth.shown_actions(state));
            return arrows.extend(action.into_iter().flatten().map(|action| Arrow {
                action,
                probability: 1.0,
                is_wrong: false,
            }));
        }
        let (mut greedy, mut chances) = (vec![0.0; actions], vec![0.0; actions]);
        estimates.greedy_policy(state, &mut greedy);
        let is_undecided =
            self.mdp.actions(state).count() > 1 && self.mdp.actions(state).all(|action| greedy[action] > 0.0);
        if layer == Layer::Policy {
            estimates.behaviour_policy(state, &mut chances);
        } else if layer == Layer::Visits || is_undecided {
            return;
        } else {
            chances.clone_from(&greedy);
        }
        let best = self
            .truth()
            .filter(|_| layer != Layer::Q && !is_undecided && !self.mdp.is_aliased())
            .map(|truth| truth.best_actions(state));
        for (action, &probability) in chances.iter().enumerate().filter(|(_, chance)| **chance > 0.0) {
            let is_wrong = greedy[action] > 0.0 && best.as_ref().is_some_and(|best| !best.contains(&action));
            arrows.push(Arrow { action, probability, is_wrong });
        }
    }
}

/// For each agent, the scales of its values panel and of its true values. Where the two are side by
/// side and hold the same kind of number, they have one scale.
pub fn scales(subjects: &[AgentView], context: &PanelContext, shows_truth: bool) -> Vec<[Scale; 2]> {
    let view = &*context.view;
    let colours = match view.layer {
        Layer::Error => Colours::Errors,
        Layer::Visits => Colours::Counts,
        _ => Colours::Values,
    };
    let sample = |agent_view: &AgentView, layer, role| {
        let Some(agent_view) = agent_view.finite() else {
            return if role == Role::Ordinary {
                super::field::values_of(context, agent_view, layer)
            } else {
                Vec::new()
            };
        };
        let (states, mut values) = (agent_view.mdp.state_count(), Vec::new());
        let most = if agent_view.spec.features.is_some() { SAMPLED_STATES / 8 } else { SAMPLED_STATES };
        // A prime stride does not fall in step with the rows of a grid.
        let stride = if states <= most { 1 } else { 1_000_003 };
        let sampled = (0..states.min(most) as u64).map(|index| (index * stride % states as u64) as usize);
        let near_agent =
            agent_view.watched.trail.iter().map(|step| step.experience.state).filter(|_| stride > 1);
        sampled
            .chain(near_agent)
            .filter(|&state| agent_view.mdp.role(state) == role && Scene::is_valued(agent_view.mdp, state))
            .for_each(|state| agent_view.read(layer, state, &mut values));
        values
    };
    let fit = |subjects: &[AgentView]| {
        let scale = |layers: &[Layer], colours| {
            let gather = |role| -> Vec<f64> {
                let sample_all =
                    |&layer| subjects.iter().flat_map(move |agent_view| sample(agent_view, layer, role));
                layers.iter().flat_map(sample_all).collect()
            };
            // An exit is far from its neighbours in value, and would wash them out.
            Scale::covering(gather(Role::Ordinary), colours).clipping(&gather(Role::Exit))
        };
        let truth: &[Layer] = if shows_truth { &[Layer::Truth] } else { &[] };
        if colours == Colours::Values && view.layer != Layer::Policy {
            [scale(&[&[view.layer], truth].concat(), colours); 2]
        } else {
            [scale(&[view.layer], colours), scale(truth, Colours::Values)]
        }
    };
    if view.shared_scale {
        vec![fit(subjects); subjects.len()]
    } else {
        subjects.chunks(1).map(fit).collect()
    }
}

/// What a panel that draws a heatmap shows.
pub fn layer_of(panel: Panel, view: &View) -> Layer {
    match panel {
        Panel::Truth => Layer::Truth,
        Panel::Policy => Layer::Policy,
        _ => view.layer,
    }
}

pub fn toolbar_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    agent_view: &AgentView,
    panel: Panel,
    scale: Scale,
) {
    let (layer, width) = (layer_of(panel, context.view), ui.available_width());
    let aim = agent_view.ground_truth.map_or_else(String::new, |ground_truth| ground_truth.aim.label());
    let has_layers = agent_view.world.board().is_some_and(|board| board.layers > 1);
    let physics = if let Environment::Continuous(physics) = agent_view.watched.problem.world {
        Some(physics)
    } else {
        None
    };
    let legend = |ui: &mut Ui, context: &mut PanelContext| {
        context.enlarge_button(ui, panel);
        if layer != Layer::Policy {
            scale.legend_ui(ui, (width * 0.14).clamp(36.0, 120.0), help(layer));
        } else if let Some(physics) = physics {
            super::field::actions_legend_ui(ui, physics);
        }
    };
    let controls = |ui: &mut Ui, context: &mut PanelContext| {
        if panel != Panel::Values {
            widgets::one_line(
                ui,
                widgets::title(if panel == Panel::Truth {
                    format!("{}: {aim}", if physics.is_some() { "Solved" } else { "Exact" })
                } else if physics.is_some() {
                    "Policy".to_owned()
                } else {
                    panel.label().to_owned()
                }),
            );
            return;
        }
        let notation = context.view.notation;
        let name = |layer: Layer| if layer == Layer::V { notation.letter() } else { layer.label() };
        let layers: Vec<Layer> = Layer::ALL
            .iter()
            .copied()
            .filter(|&layer| layer != Layer::Q || physics.is_none())
            .filter(|&layer| layer != Layer::Visits || agent_view.visits(0).is_some())
            .collect();
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 7.0);
        if ui.available_width() > if has_layers { 350.0 } else { 262.0 } {
            for &option in &layers {
                if widgets::chip(ui, option == layer, name(option), help(option)).clicked() {
                    context.view.layer = option;
                }
            }
        } else {
            let options: Vec<_> = layers.iter().map(|&layer| (name(layer).to_owned(), help(layer))).collect();
            context.view.layer = widgets::picker(ui, "What the map shows", 76.0, name(layer), &options)
                .map_or(layer, |picked| layers[picked]);
        }
        if has_layers {
            let (text, next) = match context.ui_state.pinned_layer {
                None => ("door: as is", Some(0)),
                Some(0) => ("door: shut", Some(1)),
                Some(_) => ("door: open", None),
            };
            if widgets::chip(
                ui,
                context.ui_state.pinned_layer.is_some(),
                text,
                "Every cell is two states: with the door shut, and open",
            )
            .clicked()
            {
                context.ui_state.pinned_layer = next;
            }
        }
    };
    widgets::bar(ui, context, controls, legend);
}

pub fn heatmap_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    agent_view: &FiniteView,
    mut rect: Rect,
    panel: Panel,
    layer: Layer,
    scale: Scale,
) {
    if scene::is_table(agent_view.mdp) && rect.height() > 80.0 {
        rect.max.y -= 17.0;
        let key =
            Rect::from_min_size(rect.left_bottom() + egui::vec2(0.0, 3.0), egui::vec2(rect.width(), 15.0));
        let text = "States run down. Each stripe is an action.";
        widgets::one_line(&mut widgets::region(ui, key, (panel.label(), "key")), widgets::muted(text));
    }
    let old_array = agent_view.watched.old_values().filter(|_| panel == Panel::Values && layer == Layer::V);
    if let Some(old) = old_array {
        rect = old_values::old_array_ui(ui, context, agent_view, old, rect, scale);
    }
    let (palette, scene) = (Palette::of(ui), agent_view.scene(ui, context, rect, panel));
    let is_valued = |state| {
        Scene::is_valued(agent_view.mdp, state)
            && (layer != Layer::Policy || agent_view.mdp.role(state) == Role::Ordinary)
    };
    let heat = Heat {
        scale: (layer != Layer::Policy).then_some(scale),
        values: &|state, values| agent_view.read(layer, state, values),
        arrows: &|state, arrows| agent_view.arrows(layer, state, arrows),
        is_count: layer == Layer::Visits,
    };
    scene.paint_heat(agent_view.mdp, &is_valued, &heat);
    if let Some(explanation) = agent_view.watched.explanation.as_ref().filter(|_| panel == Panel::Values) {
        let mark = |state: usize, action: Option<usize>, colour, inset| {
            scene.outline(state, Stroke::new(2.2, colour), inset);
            let has_wedges = layer == Layer::Q && agent_view.mdp.role(state) == Role::Ordinary;
            if let Some(action) = action.filter(|_| has_wedges && scene.rect_of(state).height() > 24.0) {
                scene.painter.add(Shape::closed_line(
                    scene.piece(state, action, agent_view.mdp.action_count()),
                    Stroke::new(1.2, colour),
                ));
            }
        };
        scene::planning_marks(&scene, explanation);
        let used: Vec<_> =
            explanation.sources.iter().filter(|source| source.weight > 0.0 && old_array.is_none()).collect();
        explanation
            .updates
            .iter()
            .take(1)
            .for_each(|update| mark(update.state, update.action, palette.ink, 0.0));
        for source in &used {
            mark(source.state, source.action.filter(|_| used.len() == 1), palette.next, 2.2);
            if matches!(layer, Layer::Q | Layer::V) && (source.action.is_none() || used.len() == 1) {
                old_values::tag(&scene, agent_view, source, palette);
            }
        }
    }
    for &state in agent_view
        .ground_truth
        .and_then(|ground_truth| ground_truth.coverage.as_ref())
        .iter()
        .flat_map(|coverage| &coverage.blind_spots)
        .take(SAMPLED_STATES)
    {
        scene.outline(state, Stroke::new(1.8, palette.wrong), 2.0);
    }
    if matches!(layer, Layer::Truth | Layer::Error) {
        let (name, failure) =
            match agent_view.ground_truth.map(|ground_truth| (&ground_truth.aim, &ground_truth.truth)) {
                None => (String::new(), Some("Solving…".to_owned())),
                Some((aim, truth)) => {
                    (aim.label(), truth.as_ref().err().map(|why| format!("No exact values: {why}")))
                }
            };
        if let Some(failure) = failure {
            note(&scene, Align2::CENTER_CENTER, failure, palette);
        } else if panel == Panel::Values {
            note(
                &scene,
                Align2::CENTER_BOTTOM,
                format!("{}: {name}", if layer == Layer::Truth { "exact" } else { "against" }),
                palette,
            );
        }
    }
    agent_view.respond(context, scene, palette);
}

fn note(scene: &Scene, align: Align2, text: String, palette: &Palette) {
    let frame = if align == Align2::CENTER_CENTER {
        scene.response.rect
    } else {
        scene.extent().expand2(egui::vec2(0.0, 2.0))
    };
    let size = if align == Align2::CENTER_CENTER { 12.0 } else { 10.0 };
    let galley = scene.painter.layout(text, theme::regular(size), palette.ink, frame.width() - 24.0);
    let rect = align.align_size_within_rect(galley.size(), frame);
    scene.painter.rect_filled(
        rect.expand2(egui::vec2(6.0, size - 10.0)),
        3.0,
        palette.card.gamma_multiply(0.92),
    );
    scene.painter.galley(rect.min, galley, palette.ink);
}

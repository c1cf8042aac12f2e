//! One column for each agent: its world, its values and its last update.

use std::ops::Deref;
use std::sync::Arc;

use egui::{Button, Rect, RichText, Sense, Stroke, Ui, vec2};

use super::{agent_loop, features, field, inspector, numbers, profile, update_detail, values, world};
use crate::agent::Estimates;
use crate::experiment::{AgentSpec, Layer, Panel};
use crate::format::{shorten, significant};
use crate::gui::context::PanelContext;
use crate::gui::scene::{self, Scale, Scene};
use crate::gui::theme::{self, GAP, Palette, ROW};
use crate::gui::widgets;
use crate::solver::Solution;
use crate::worker::exact::GroundTruth;
use crate::worker::player::Snapshot;
use crate::worker::snapshot::AgentSnapshot;
use crate::world::{Environment, FiniteMdp, Layout, Place};

/// Below this width, the badges get a row of their own.
const NARROW: f32 = 450.0;

/// One agent at the cursor.
#[derive(Clone, Copy)]
pub struct AgentView<'a> {
    pub index: usize,
    pub spec: &'a AgentSpec,
    pub watched: &'a Arc<AgentSnapshot>,
    /// The world that its states are numbered in.
    pub world: &'a Environment,
    pub ground_truth: Option<&'a GroundTruth>,
    /// Whether the maps show a value for each action.
    pub is_by_action: bool,
}

impl<'a> AgentView<'a> {
    pub fn new(context: &PanelContext<'a>, snapshot: &'a Snapshot, index: usize) -> Self {
        let (spec, watched) = (&snapshot.experiment.preset().agents[index], &snapshot.agents[index]);
        let (ground_truth, is_by_action) =
            (context.session.ground_truth(index), context.view.layer == Layer::Q);
        Self { index, spec, watched, world: &watched.world, ground_truth, is_by_action }
    }

    /// The exact values that it is measured against, once they are known.
    pub fn truth(&self) -> Option<&'a Solution> {
        self.ground_truth?.truth.as_deref().ok()
    }

    /// The exact value of a place in a continuous world.
    pub fn truth_at(&self, at: Place) -> Option<f64> {
        let truth = self.truth()?;
        Some(self.watched.problem.mesh()?.interpolate(at, |corner| truth.values[corner]))
    }

    /// The same agent with its table, if its states can be listed.
    pub fn finite(&self) -> Option<FiniteView<'a>> {
        Some(FiniteView { agent: *self, mdp: self.world.finite()?, estimates: self.watched.estimates()? })
    }
}

/// An agent whose states can be listed.
pub struct FiniteView<'a> {
    agent: AgentView<'a>,
    pub mdp: &'a FiniteMdp,
    pub estimates: &'a dyn Estimates,
}

impl<'a> Deref for FiniteView<'a> {
    type Target = AgentView<'a>;

    fn deref(&self) -> &AgentView<'a> {
        &self.agent
    }
}

impl<'a> FiniteView<'a> {
    /// A scene of its world, in the layer that it is in unless another is pinned.
    pub fn scene(&self, ui: &mut Ui, context: &mut PanelContext, rect: Rect, panel: Panel) -> Scene<'a> {
        let here =
            self.watched.progress.state.zip(self.mdp.board()).map_or(0, |(state, board)| board.layer(state));
        let name = format!("{} of {}", panel.label(), self.spec.label);
        Scene::new(
            ui,
            rect,
            &name,
            self.mdp,
            context.ui_state.pinned_layer.unwrap_or(here),
            &mut context.ui_state.camera,
        )
    }

    /// Hovering lights a state in every panel and shows its numbers; a click follows it over time.
    pub fn respond(&self, context: &mut PanelContext, scene: Scene, palette: &Palette) {
        let exists = |state: &usize| *state < self.mdp.state_count();
        if let Some((_, state)) =
            context.ui_state.chosen.filter(|(agent, state)| *agent == self.index && exists(state))
        {
            scene.outline(state, Stroke::new(2.5, palette.warning), -1.0);
        }
        if let Some(state) = context.ui_state.hovered.filter(exists) {
            scene.outline(state, Stroke::new(3.5, palette.card), 0.0);
            scene.outline(state, Stroke::new(1.5, palette.muted), 0.0);
        }
        let Some(state) = scene.hovered().filter(|_| !scene.response.dragged()) else { return };
        context.ui_state.hovering = Some(state);
        if scene.response.clicked() && Scene::is_valued(self.mdp, state) {
            let shows_model = context.front_panel() == Some(Panel::Model);
            (context.ui_state.chosen, context.ui_state.side_panel) =
                (Some((self.index, state)), Some(if shows_model { Panel::Model } else { Panel::History }));
        }
        let tooltip = egui::Tooltip::always_open(
            scene.response.ctx.clone(),
            scene.response.layer_id,
            scene.response.id,
            egui::PopupAnchor::Pointer,
        );
        tooltip.gap(18.0).show(|ui| numbers::numbers_ui(ui, self, state, context.view.notation));
    }
}

pub fn columns_ui(ui: &mut Ui, context: &mut PanelContext, rect: Rect, panels: &[Panel]) {
    let Some(snapshot) = &context.session.snapshot else {
        if let Some(share) = context.session.replayed_share() {
            let text = format!(
                "Replaying the run to the moment that it opens on: {}%. Home starts from the beginning instead.",
                significant(100.0 * share, 2)
            );
            widgets::placeholder(&mut widgets::card(ui, rect, "none"), &text);
        }
        return;
    };
    let subjects = (0..snapshot.agents.len()).map(|index| AgentView::new(context, snapshot, index));
    let subjects: Vec<AgentView> = subjects
        .filter(|agent_view| context.ui_state.has_column(agent_view.index, &agent_view.spec.label))
        .collect();
    if subjects.is_empty() {
        return widgets::placeholder(
            &mut widgets::card(ui, rect, "none"),
            "No agent has a column. Each agent's ⋯ menu can give it one.",
        );
    }
    let scales = values::scales(&subjects, context, panels.contains(&Panel::Truth));
    let width = (rect.width() + GAP) / subjects.len() as f32;
    for (position, (agent_view, scales)) in subjects.iter().zip(scales).enumerate() {
        let rect = Rect::from_min_size(
            rect.min + vec2(width * position as f32, 0.0),
            vec2(width - GAP, rect.height()),
        );
        let ui = &mut widgets::card(ui, rect, agent_view.index);
        header_ui(ui, context, snapshot, agent_view, panels);
        if context.ui_state.enlarged == Some(Panel::Update) {
            update_detail::update_detail_ui(ui, context, agent_view);
        } else {
            body_ui(ui, context, agent_view, panels, scales);
        }
        match agent_view.finite() {
            Some(finite) => numbers::offer_sheet(ui, &finite),
            None => field::offer_sheet(ui, context, agent_view),
        }
    }
}

fn header_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    snapshot: &Snapshot,
    agent_view: &AgentView,
    panels: &[Panel],
) {
    let (palette, progress) = (Palette::of(ui), agent_view.watched.progress);
    let is_narrow = ui.available_width() < NARROW;
    let status = |ui: &mut Ui, context: &mut PanelContext| {
        if panels.contains(&Panel::World) {
            context.enlarge_button(ui, Panel::World);
        }
        if !agent_view.watched.is_complete() {
            ui.label(widgets::muted("still reading its estimates…").size(12.0));
            return;
        }
        let diagnoses = &snapshot.diagnoses[agent_view.index];
        if let Some(diagnosis) = diagnoses.first() {
            let remedies: Vec<String> =
                diagnoses.iter().map(|found| format!("{}. {}", found.symptom, found.remedy)).collect();
            let room = (ui.available_width() * 0.68 / 6.3) as usize;
            let text = widgets::muted(format!("⚠ {}", shorten(&diagnosis.symptom, room.max(4) - 2)))
                .color(palette.warning);
            ui.label(text).on_hover_text(remedies.join("\n\n"));
            return;
        }
        let state = if progress.was_cut_off {
            "cut off, return"
        } else if progress.ended {
            "return"
        } else {
            "return so far"
        };
        let is_bandit = matches!(agent_view.world.finite().map(|mdp| mdp.layout()), Some(Layout::Bandit(_)));
        let state = if is_bandit { "reward" } else { state };
        let text = agent_view
            .watched
            .activity
            .clone()
            .unwrap_or_else(|| format!("{state} {}", significant(progress.total_reward, 4)));
        ui.label(widgets::muted(text).size(12.0));
    };
    let name = |ui: &mut Ui, _: &mut PanelContext| {
        widgets::dot(ui, palette.agent(agent_view.index));
        widgets::one_line(ui, RichText::new(&agent_view.spec.label).font(theme::bold(14.0)));
        let needed: f32 =
            agent_view.spec.badges().map(|badge| widgets::text_width(ui, badge.0, 10.5) + 18.0).sum();
        if !is_narrow && ui.available_width() >= needed {
            badges_ui(ui, agent_view);
        }
    };
    widgets::bar(ui, context, name, status);
    if is_narrow {
        ui.add_space(-4.0);
        ui.allocate_ui_with_layout(
            vec2(ui.available_width(), 17.0),
            egui::Layout::left_to_right(egui::Align::Min),
            |ui| badges_ui(ui, agent_view),
        );
    }
}

fn badges_ui(ui: &mut Ui, agent_view: &AgentView) {
    (ui.spacing_mut().button_padding, ui.spacing_mut().interact_size.y) = (vec2(6.0, 1.0), 17.0);
    for badge in agent_view.spec.badges() {
        ui.add(Button::new(RichText::new(badge.0).size(10.5)).sense(Sense::hover())).on_hover_text(badge.1);
    }
}

fn body_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    agent_view: &AgentView,
    panels: &[Panel],
    scales: [Scale; 2],
) {
    let mut rect = ui.available_rect_before_wrap();
    if panels.contains(&Panel::Update) {
        let (rest, inspector) =
            rect.split_top_bottom_at_y(rect.bottom() - inspector::height(agent_view, rect.width()));
        inspector::inspector_ui(&mut widgets::region(ui, inspector, "inspector"), context, agent_view);
        rect = rest.with_max_y(rest.bottom() - 6.0);
    }
    // A table of states is no place to walk in, so its heatmap gets the room.
    let world = &agent_view.watched.problem.world;
    let is_table =
        world.finite().is_some_and(|mdp| scene::is_table(mdp) && !matches!(mdp.layout(), Layout::Trial(_)));
    let hides_world = is_table && panels.contains(&Panel::Values);
    let is_scene = |panel: &Panel| *panel != Panel::Update && !(*panel == Panel::World && hides_world);
    let scenes: Vec<Panel> = panels.iter().copied().filter(is_scene).collect();
    let (count, aspect, bar) = (scenes.len() as f32, scene::aspect(world), ROW + 5.0);
    let has_toolbar = |panel: Panel| !matches!(panel, Panel::World | Panel::Profile | Panel::Loop);
    let bars = scenes.iter().filter(|&&panel| has_toolbar(panel)).count() as f32;

    // The scenes go one above another, side by side or in pairs, whichever draws them larger.
    let stacked = ((rect.height() - bars * bar - 4.0 * (count - 1.0)) / count).min(rect.width() / aspect);
    let beside = (rect.height() - bar).min((rect.width() - GAP * (count - 1.0)) / count / aspect);
    let in_pairs = (rect.height() / (count / 2.0).ceil() - bar).min(rect.width() / 2.0 / aspect);
    let spare = (rect.height() - count * stacked - bars * bar - 4.0 * (count - 1.0)).max(0.0) / count;
    let mut top = rect.top();
    for (position, &panel) in scenes.iter().enumerate() {
        let (mut toolbar, picture);
        if count >= 3.0 && in_pairs > stacked.max(beside) {
            let size = (rect.size() + vec2(GAP, 4.0)) / vec2(2.0, (count / 2.0).ceil());
            let corner = rect.min + size * vec2((position % 2) as f32, (position / 2) as f32);
            let cell = Rect::from_min_size(corner, size - vec2(GAP, 4.0));
            (toolbar, picture) = (cell.with_max_y(cell.top() + ROW), cell.with_min_y(cell.top() + bar));
            if position == 1 && scenes[0] == Panel::World {
                toolbar.min.x = rect.left();
            }
        } else if stacked >= beside || count == 1.0 {
            toolbar = Rect::from_x_y_ranges(rect.x_range(), top..=top + ROW);
            top += if has_toolbar(panel) { bar } else { 0.0 };
            picture = Rect::from_x_y_ranges(rect.x_range(), top..=top + (stacked + spare).max(1.0));
            top = picture.bottom() + 4.0;
        } else {
            let width = (rect.width() + GAP) / count;
            let across =
                rect.left() + width * position as f32..=rect.left() + width * (position + 1) as f32 - GAP;
            picture =
                Rect::from_x_y_ranges(across, rect.top() + bar..=rect.bottom().max(rect.top() + bar + 1.0));
            toolbar = Rect::from_x_y_ranges(picture.x_range(), rect.top()..=rect.top() + ROW);
            if panel == Panel::Values && scenes[0] == Panel::World {
                toolbar.min.x = rect.left();
            }
        }
        if panel == Panel::World {
            world::world_ui(ui, context, agent_view, picture);
        } else if panel == Panel::Loop {
            agent_loop::agent_loop_ui(ui, agent_view, picture);
        } else if panel == Panel::Profile {
            match agent_view.finite() {
                Some(finite) => profile::profile_ui(ui, &finite, picture),
                None => widgets::placeholder(
                    &mut widgets::region(ui, picture, "profile"),
                    "These states cannot be put in a row.",
                ),
            }
        } else if matches!(panel, Panel::Surface | Panel::Features) {
            let title =
                if panel == Panel::Surface { field::surface_title(agent_view).0 } else { panel.label() };
            widgets::bar(
                &mut widgets::region(ui, toolbar, panel.label()),
                context,
                |ui, _| _ = widgets::one_line(ui, widgets::title(title)),
                |ui, context| context.enlarge_button(ui, panel),
            );
            if panel == Panel::Surface {
                field::surface_ui(ui, context, agent_view, picture)
            } else {
                features::features_ui(ui, context, agent_view, picture)
            }
        } else {
            let (layer, scale) =
                (values::layer_of(panel, context.view), scales[usize::from(panel == Panel::Truth)]);
            values::toolbar_ui(
                &mut widgets::region(ui, toolbar, panel.label()),
                context,
                agent_view,
                panel,
                scale,
            );
            match (world, agent_view.finite()) {
                (Environment::Finite(_), Some(finite)) => {
                    values::heatmap_ui(ui, context, &finite, picture, panel, layer, scale)
                }
                _ => field::heatmap_ui(ui, context, agent_view, picture, panel, scale),
            }
        }
    }
}

//! On-policy and off-policy: what each agent acts by, what it learns about, and what each is worth.

use egui::{Align, Layout, Rect, RichText, Stroke, Ui, UiBuilder, vec2};

use super::column::AgentView;
use crate::format::{count, fixed};
use crate::gui::context::PanelContext;
use crate::gui::sheet;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::run::PolicyValue;
use crate::solver::Aim;
use crate::worker::exact::PolicyValues;

type Cell = fn(&AgentView) -> String;

const ROWS: [(&str, &str, &str, Cell); 6] = [
    ("Acts by (behaviour)", "Acts by", "The policy that chooses its moves", acts_by),
    (
        "Learns about (target)",
        "Learns about",
        "The policy whose values its updates converge to",
        learns_about,
    ),
    (
        "Its own estimate at the start",
        "Own estimate",
        "What it now believes the start is worth, under the policy that it learns about",
        estimate,
    ),
    (
        "Exact value while exploring",
        "Exact, exploring",
        "What the start is really worth under its present behaviour",
        exploring,
    ),
    (
        "Exact value if greedy",
        "Exact, greedy",
        "What the start would really be worth if it always took its best-looking action",
        greedy,
    ),
    ("Falls so far", "Falls", "In the watched run, up to the cursor", falls),
];

fn acts_by(agent_view: &AgentView) -> String {
    agent_view
        .spec
        .explore
        .as_ref()
        .filter(|_| agent_view.spec.learner.acts())
        .map_or_else(|| "–".to_owned(), |explore| explore.name())
}

fn learns_about(agent_view: &AgentView) -> String {
    match (&agent_view.watched.aim, &agent_view.spec.explore) {
        (_, None)
            if !matches!(agent_view.watched.aim, Aim::Optimal) || agent_view.world.action_count() == 1 =>
        {
            "–".to_owned()
        }
        (_, Some(_)) if agent_view.spec.target.is_some() => "its target".to_owned(),
        (Aim::Optimal, _) if !agent_view.spec.has_actor() => "greedy".to_owned(),
        (_, None) => "greedy".to_owned(),
        (_, Some(explore)) => {
            agent_view.spec.leader().map_or_else(|| explore.name(), |leader| format!("{leader}'s"))
        }
    }
}

fn value(value: f64) -> String {
    fixed(value, if value.abs() < 10.0 { 3 } else { 1 })
}

fn estimate(agent_view: &AgentView) -> String {
    value(agent_view.watched.start_value)
}

fn exploring(agent_view: &AgentView) -> String {
    appraised(agent_view, |policy_values| policy_values.exploring.filter(|_| agent_view.spec.learner.acts()))
}

fn greedy(agent_view: &AgentView) -> String {
    appraised(agent_view, |policy_values| policy_values.greedy)
}

fn appraised(agent_view: &AgentView, pick: impl Fn(PolicyValues) -> Option<PolicyValue>) -> String {
    let task = &agent_view.watched.problem;
    match agent_view.ground_truth.and_then(|ground_truth| ground_truth.policy_values).map(pick) {
        None => "…".to_owned(),
        Some(None) => "–".to_owned(),
        Some(Some(policy)) if !(policy.may_never_end && task.is_meant_to_end()) => value(policy.value),
        Some(Some(_)) if task.gamma == 1.0 => "loops".to_owned(),
        Some(Some(policy)) => format!("loops: {}", value(policy.value)),
    }
}

fn falls(agent_view: &AgentView) -> String {
    if agent_view.spec.learner.acts() { count(agent_view.watched.progress.falls) } else { "–".to_owned() }
}

pub fn policies_ui(ui: &mut Ui, context: &mut PanelContext) {
    let Some(snapshot) = &context.session.snapshot else { return };
    let (palette, is_enlarged) = (Palette::of(ui), context.ui_state.enlarged.is_some());
    let subjects = (0..snapshot.agents.len()).map(|index| AgentView::new(context, snapshot, index));
    let subjects: Vec<AgentView> = subjects
        .filter(|agent_view| {
            is_enlarged || context.ui_state.has_column(agent_view.index, &agent_view.spec.label)
        })
        .collect();
    let rows = &ROWS[..ROWS.len() - usize::from(!snapshot.experiment.problem().world.has_falls())];
    sheet::offer(ui, &["agent", "row", "value"], || {
        let cell =
            |text: String| text.replace('−', "-").parse().map_or_else(|_| sheet::text(&text), sheet::number);
        subjects.iter().flat_map(move |agent_view| {
            rows.iter().map(move |row| {
                vec![sheet::text(&agent_view.spec.label), row.0.to_owned(), cell(row.3(agent_view))]
            })
        })
    });
    let rect = ui.available_rect_before_wrap().translate(vec2(0.0, -3.0));
    let height = ((rect.height() + 5.0) / (rows.len() + 1) as f32).min(44.0);
    let size = (height * 0.58).clamp(10.5, if is_enlarged { 17.0 } else { 12.5 }).round();
    let is_roomy = rect.width() > size * (15.5 + 7.0 * subjects.len() as f32);
    let names = size * if is_roomy { 15.5 } else { 8.8 };
    let width = (rect.width() - names) / subjects.len().max(1) as f32;
    let mut cell = |row: usize, column: Option<usize>, text: RichText| {
        let (left, width, layout) = match column {
            None => (0.0, names, Layout::left_to_right(Align::Center)),
            Some(column) => {
                (names + width * column as f32 + 4.0, width - 4.0, Layout::right_to_left(Align::Center))
            }
        };
        let place =
            Rect::from_min_size(rect.min + vec2(left, height * row as f32), vec2(width.max(1.0), height));
        if column.is_none() && row > 1 {
            ui.painter().hline(rect.x_range(), place.top(), Stroke::new(1.0, palette.well));
        }
        widgets::one_line(&mut ui.new_child(UiBuilder::new().max_rect(place).layout(layout)), text)
    };
    for (column, agent_view) in subjects.iter().enumerate() {
        cell(
            0,
            Some(column),
            RichText::new(&agent_view.spec.label)
                .font(theme::bold(size - 0.5))
                .color(palette.agent(agent_view.index)),
        );
    }
    for (row, (name, short_name, help, read)) in (1..).zip(rows) {
        // A continuous world's policies are tried out instead of solved.
        let how = if snapshot.experiment.problem().finite().is_none() { "Sampled" } else { "Exact" };
        cell(
            row,
            None,
            RichText::new(if is_roomy { name } else { short_name }.replace("Exact", how)).size(size),
        )
        .on_hover_text(*help);
        subjects.iter().enumerate().for_each(|(column, agent_view)| {
            _ = cell(row, Some(column), RichText::new(read(agent_view)).size(size))
        });
    }
}

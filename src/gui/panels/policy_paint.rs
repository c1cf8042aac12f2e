//! Painting the fixed policy that passive agents follow, in the map editor.

use egui::Align2;

use crate::experiment::{AgentSpec, ExploreSpec};
use crate::gui::context::PanelContext;
use crate::gui::scene::Scene;
use crate::gui::theme;
use crate::world::Grid;
use crate::world::grid::{Board, Direction, Effect};

pub fn has_fixed_policy(agent: &AgentSpec) -> bool {
    agent.explore.as_ref().is_some_and(ExploreSpec::is_fixed)
}

/// The first fixed policy as a map of arrows. One that is not painted yet is read from its agent.
pub fn painted_policy(context: &PanelContext, board: &Board) -> Option<Grid> {
    let agent = context.preset.agents.iter().position(has_fixed_policy)?;
    let painted = context.preset.agents.iter().find_map(|agent| match &agent.explore {
        Some(ExploreSpec::Arrows(rows)) => Some(rows.clone()),
        _ => None,
    });
    let rows = painted.or_else(|| {
        let watched = context.session.snapshot.as_ref()?.agents.get(agent)?;
        let estimates = watched.estimates()?;
        let known = watched.world.board().filter(|known| known.cell_count() == board.cell_count())?;
        let mut chances = vec![0.0; known.directions.len()];
        let mut arrow = |state| {
            estimates.behaviour_policy(state, &mut chances);
            chances
                .iter()
                .position(|&chance| chance == 1.0)
                .map_or('.', |action| known.directions[action].arrow())
        };
        Some(
            (0..board.rows)
                .map(|row| (0..board.columns).map(|column| arrow(board.state(0, row, column))).collect())
                .collect(),
        )
    })?;
    Some(Grid::with_map(rows))
}

/// Draws the arrows, and gives every agent with a fixed policy the stroke's result.
pub fn paint_policy(
    context: &mut PanelContext,
    scene: &Scene,
    board: &Board,
    mut arrows: Grid,
    cells: Vec<(usize, usize)>,
    arrow: char,
) {
    let side = scene.rect_of(0).width();
    let letters = arrows.rows().flat_map(str::chars).take(if side >= 9.0 { board.cell_count() } else { 0 });
    for (cell, way) in
        letters.enumerate().filter_map(|(cell, letter)| Some((cell, Direction::from_arrow(letter)?)))
    {
        let rect = scene.rect_of(cell);
        if !board.is_blocked(cell)
            && board.tile(cell).effect != Effect::End
            && scene.extent().intersects(rect)
        {
            scene.painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                way.arrow(),
                theme::regular((side * 0.45).round()),
                scene.ink(),
            );
        }
    }
    if !cells.is_empty() {
        arrows.paint(cells, arrow);
        context.edit(move |preset| {
            for agent in preset.agents.iter_mut().filter(|agent| has_fixed_policy(agent)) {
                agent.explore = Some(ExploreSpec::Arrows(arrows.map.clone()));
            }
        });
    }
}

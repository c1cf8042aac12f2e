//! Variable resolution: solve on a coarse mesh, split the cells that matter most, and solve again.

use std::sync::Arc;

use super::{Aim, Chain, PATIENT, Task};
use crate::error::Invalid;
use crate::world::mesh::{Cells, Mesh};
use crate::world::{FiniteMdp, Physics, WorldSpec};

/// The first cells along a side, and how many times smaller the last may be.
const FIRST: u32 = 8;
const FINEST: u32 = 128;
/// The share of the cells that each round splits.
const SPLIT: f64 = 0.25;

/// Compiles a world's exact model if it has one, refining its mesh if it asks for that.
pub fn compile_refined(world: &WorldSpec) -> Result<Option<Arc<FiniteMdp>>, Invalid> {
    match world {
        WorldSpec::MountainCar(car) if car.cells == Cells::Variable => {
            refined(car.resolution.0.powi(2) as usize).map(Some)
        }
        _ => world.has_a_model().then(|| world.compile().map(Arc::new)).transpose(),
    }
}

fn refined(most_cells: usize) -> Result<Arc<FiniteMdp>, Invalid> {
    let mut mdp = Arc::new(
        Mesh::uniform(Physics::MountainCar, FIRST.min(most_cells.isqrt() as u32), FINEST).compile()?,
    );
    while let Some(mesh) = mdp.mesh().filter(|mesh| mesh.cells.len() + 3 <= most_cells) {
        let failed = |why: super::Unsolved| Invalid(why.to_string());
        let solution = Task::new(mdp.clone(), 1.0).solve(&Aim::Optimal, PATIENT).map_err(failed)?;
        let chain = Chain::from_start(&mdp, |state, row| solution.greedy(state, row));
        let mut visits = vec![0.0; mdp.state_count()];
        for (&state, count) in chain.states().iter().zip(chain.visits_within(300, PATIENT).map_err(failed)?) {
            visits[state] = count;
        }
        // A change across a cell counts for more where the car goes, and where the best action turns.
        let need = |corners: &[usize; 4]| {
            let values = corners.map(|corner| solution.values[corner]);
            let change =
                values.into_iter().fold(f64::MIN, f64::max) - values.into_iter().fold(f64::MAX, f64::min);
            let action = |corner| mesh.best_action(mesh.place(corner), |state| solution.values[state]);
            let turns = corners.iter().any(|&corner| action(corner) != action(corners[0]));
            change
                * (0.01 + corners.iter().map(|&corner| visits[corner]).sum::<f64>())
                * if turns { 2.0 } else { 1.0 }
        };
        let cells = mesh.cells.iter().enumerate().filter(|(_, (square, _))| square.side > 1);
        let mut ranked: Vec<(usize, f64)> =
            cells.map(|(index, (_, corners))| (index, need(corners))).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
            .truncate(((SPLIT * mesh.cells.len() as f64) as usize).min((most_cells - mesh.cells.len()) / 3));
        let chosen: std::collections::HashSet<usize> = ranked.iter().map(|cell| cell.0).collect();
        mdp = Arc::new(mesh.split(|index| chosen.contains(&index)).compile()?);
    }
    Ok(mdp)
}

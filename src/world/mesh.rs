//! A continuous world laid on a grid of cells (Munos & Moore, 2002).
//!
//! A move from a corner lands inside some cell. Sharing it among that cell's corners, by how near it is
//! to each, makes a finite world that dynamic programming can solve.

use std::collections::HashMap;
use std::sync::Arc;

use super::{FiniteMdp, Layout, Outcome, Physics, Place, Role, World};
use crate::error::Invalid;

use crate::{choice, number, settings};

number! {
    /// The grid behind the solved values has this many cells along each side, or as many in all.
    Resolution("resolution", "Resolution") = 100.0, Count [4.0, 700.0], slider [8.0, 200.0], live false
}
choice! {
    /// Whether the cells are all one size, or split where the value or the policy changes most.
    Cells("cells", "Cells"), live false { Uniform: "uniform", Variable: "variable" }
}
settings! {
    pub struct MountainCar { resolution: Resolution, cells: Cells }
}

/// A square, measured in the smallest cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Square {
    pub low: [u32; 2],
    pub side: u32,
}

impl Square {
    fn corners(self, side: u32) -> [[u32; 2]; 4] {
        [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| [self.low[0] + x * side, self.low[1] + y * side])
    }

    /// The four cells that it splits into.
    pub fn quarters(self) -> [Self; 4] {
        self.corners(self.side / 2).map(|low| Self { low, side: self.side / 2 })
    }
}

/// A grid over a continuous world, on whose corners it is solved.
#[derive(Debug)]
pub struct Mesh {
    pub physics: Physics,
    /// How many of the smallest cells fit along a side.
    span: u32,
    /// Each cell, with the states at its corners.
    pub cells: Vec<(Square, [usize; 4])>,
    corners: Vec<[u32; 2]>,
    /// The cell that covers each of the smallest ones, row by row.
    covering: Vec<u32>,

    /// For each of the plane's coordinates: its index, its lowest value, and the smallest cells in a unit.
    rulers: [(usize, f64, f64); 2],
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        (self.physics, self.span, &self.cells) == (other.physics, other.span, &other.cells)
    }
}

impl Mesh {
    /// `count` cells along each side, each of which can be split down to `side` smaller ones.
    pub fn uniform(physics: Physics, count: u32, side: u32) -> Self {
        let squares = (0..count * count).map(|i| Square { low: [i % count * side, i / count * side], side });
        Self::new(physics, count * side, squares)
    }

    /// The same mesh with these cells cut in four.
    pub fn split(&self, is_split: impl Fn(usize) -> bool) -> Self {
        let parts = |(index, (square, _)): (usize, &(Square, _))| {
            if is_split(index) { square.quarters().to_vec() } else { vec![*square] }
        };
        Self::new(self.physics, self.span, self.cells.iter().enumerate().flat_map(parts))
    }

    fn new(physics: Physics, span: u32, squares: impl Iterator<Item = Square>) -> Self {
        let (mut cells, mut corners, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        let mut covering = vec![0; (span * span) as usize];
        for square @ Square { low: [x, y], side } in squares {
            for row in y..y + side {
                covering[(row * span + x) as usize..][..side as usize].fill(cells.len() as u32);
            }
            let number = |corner| {
                *numbers.entry(corner).or_insert_with(|| {
                    corners.push(corner);
                    corners.len() - 1
                })
            };
            cells.push((square, square.corners(side).map(number)));
        }
        let rulers = physics.info().plane.map(|axis| {
            let [low, high] = physics.info().axes[axis].1;
            (axis, low, f64::from(span) / (high - low))
        });
        Self { physics, span, cells, corners, covering, rulers }
    }

    /// The corners of the cell that a place is in, and how far across the cell it is each way.
    #[inline(always)]
    fn locate(&self, at: Place) -> ([usize; 4], [f64; 2]) {
        let place =
            self.rulers.map(|(axis, low, scale)| ((at[axis] - low) * scale).clamp(0.0, self.span.into()));
        let [x, y] = place.map(|along| (along as u32).min(self.span - 1));
        let (square, corners) = self.cells[self.covering[(y * self.span + x) as usize] as usize];
        (corners, [0, 1].map(|axis| (place[axis] - f64::from(square.low[axis])) / f64::from(square.side)))
    }

    /// The corners around a place, each with its share.
    pub fn shares(&self, at: Place) -> impl Iterator<Item = (usize, f64)> + use<> {
        let (corners, [x, y]) = self.locate(at);
        corners.into_iter().zip([(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y])
    }

    /// The value at a point, from those at the corners around it.
    pub fn interpolate(&self, at: Place, value: impl Fn(usize) -> f64) -> f64 {
        self.shares(at).map(|(corner, share)| share * value(corner)).sum()
    }

    /// The corner that is nearest to a place.
    pub fn nearest(&self, at: Place) -> usize {
        let (corners, [x, y]) = self.locate(at);
        corners[usize::from(x >= 0.5) + 2 * usize::from(y >= 0.5)]
    }

    /// Where a corner is.
    pub fn place(&self, state: usize) -> Place {
        let mut at = [0.0; 4];
        for (&(axis, low, scale), along) in self.rulers.iter().zip(self.corners[state]) {
            at[axis] = low + f64::from(along) / scale;
        }
        at
    }

    /// The action that looks best one real step ahead, by values at the corners.
    pub fn best_action(&self, at: Place, value: impl Fn(usize) -> f64) -> usize {
        let worth = |action| match self.physics.advance(at, action) {
            (.., true) => 0.0,
            (next, ..) => self.interpolate(next, &value),
        };
        let worths = (0..self.physics.action_count()).map(|action| (action, worth(action)));
        worths.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
    }

    /// The finite world whose states are the corners.
    pub fn compile(self) -> Result<FiniteMdp, Invalid> {
        const STARTS: usize = 20;
        let (physics, mesh) = (self.physics, Arc::new(self));
        let mut starts = std::collections::BTreeMap::new();
        for (corner, share) in physics.typical_starts(STARTS).flat_map(|at| mesh.shares(at)) {
            *starts.entry(corner).or_insert(0.0) += share / STARTS as f64;
        }
        let (roles, layout) = (vec![Role::Ordinary; mesh.corners.len()], Layout::Mesh(mesh.clone()));
        let starts = starts.into_iter().collect();
        FiniteMdp::build(roles, physics.action_count(), starts, layout, |state, action, outcomes| {
            let (next, reward, ends) = physics.advance(mesh.place(state), action);
            outcomes.extend(mesh.shares(next).map(|(to, share)| Outcome::new(share, to, reward, ends)));
        })
    }
}

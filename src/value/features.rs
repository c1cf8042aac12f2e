//! Ways to describe a state by numbers x(s), for a linear value w · x(s) (Sutton & Barto, section 9.5).

use std::borrow::Cow;
use std::f64::consts::PI;

use super::tiles::Tiles;
use crate::world::{Point, Space};

/// For each coordinate, which of its numbers a feature takes.
type Term = smallvec::SmallVec<[u16; 8]>;

/// How one coordinate, scaled to run from 0 to 1, becomes several numbers.
#[derive(Clone, Copy, Debug)]
pub enum Basis {
    /// 1 inside an interval of this width. The intervals are spread evenly from end to end.
    Intervals(f64),
    /// A bell curve whose standard deviation is this many times the gap between centres.
    Gaussians(f64),
    /// cos(i π u)
    Cosines,
    /// uⁱ
    Powers,
}

/// How a point becomes features.
#[derive(Debug)]
pub enum Encoding {
    Tiles(Tiles),
    /// A feature multiplies one of `along` numbers from each coordinate. `terms` says which.
    Products {
        basis: Basis,
        along: usize,
        terms: Vec<Term>,
    },
    OneHot,
    /// By state, the features that are not 0.
    Listed(Vec<Vec<(u32, f64)>>),
}

/// A set of features over some axes.
#[derive(Debug)]
pub struct Features {
    pub count: usize,
    pub space: Space,
    pub encoding: Encoding,
    /// In a small finite world, each state's features are worked out once.
    known: Vec<Vec<(u32, f64)>>,
}

impl Basis {
    /// The middle and the half-width of the `i`th of `along` local features.
    fn extent(self, i: usize, along: usize) -> Option<(f64, f64)> {
        let (gap, i) = (1.0 / (along.max(2) - 1) as f64, if along == 1 { 0.5 } else { i as f64 });
        match self {
            Self::Intervals(width) => Some((width / 2.0 + i * gap * (1.0 - width), width / 2.0)),
            Self::Gaussians(width) => Some((i * gap, width * gap)),
            _ => None,
        }
    }

    fn value(self, i: usize, along: usize, u: f64) -> f64 {
        match (self, self.extent(i, along)) {
            (Self::Intervals(_), Some((middle, half))) => f64::from((u - middle).abs() <= half + 1e-12),
            (_, Some((middle, half))) => libm::exp(-0.5 * ((u - middle) / half).powi(2)),
            (Self::Cosines, _) => libm::cos(i as f64 * PI * u),
            _ => u.powi(i as i32),
        }
    }

    /// Every combination of one number from each coordinate; for powers, those up to the order in all.
    pub fn terms(self, along: usize, axes: usize) -> Vec<Term> {
        let term =
            |index: usize| (0..axes).map(|axis| (index / along.pow(axis as u32) % along) as u16).collect();
        let fits = |term: &Term| {
            !matches!(self, Self::Powers) || term.iter().map(|&i| usize::from(i)).sum::<usize>() < along
        };
        (0..along.pow(axes as u32)).map(term).filter(fits).collect()
    }
}

impl Features {
    /// `count` features of a space.
    pub fn new(count: usize, space: Space, encoding: Encoding) -> Self {
        Self { count, space, encoding, known: Vec::new() }
    }

    /// Works out the features of all of a finite world's states ahead of time.
    pub fn remember(&mut self, states: impl Iterator<Item = Point>) {
        self.known = states.map(|state| self.of(state).into_owned()).collect();
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.known.iter().map(|active| size_of_val(active) + size_of_val(&active[..])).sum()
    }

    /// Gives each feature that is not 0 in a state, with its value.
    #[inline]
    pub fn each(&self, state: Point, mut each: impl FnMut(usize, f64)) {
        let listed = match &self.encoding {
            Encoding::Tiles(tiles) if self.known.is_empty() => {
                return self.space.with_coordinates(&state, |at| tiles.each(at, |tile| each(tile, 1.0)));
            }
            Encoding::OneHot => return each(state.id, 1.0),
            Encoding::Products { basis, along, terms } if self.known.is_empty() => {
                return self
                    .space
                    .with_coordinates(&state, |at| self.products(*basis, *along, terms, at, &mut each));
            }
            Encoding::Tiles(_) | Encoding::Products { .. } => &self.known,
            Encoding::Listed(listed) => listed,
        };
        listed[state.id].iter().for_each(|&(feature, x)| each(feature as usize, x));
    }

    fn products(
        &self,
        basis: Basis,
        along: usize,
        terms: &[Term],
        at: &[f64],
        each: &mut impl FnMut(usize, f64),
    ) {
        /// A bell curve's tail below this counts as 0.
        const FAINTEST: f64 = 1e-4;
        let mut factors = smallvec::SmallVec::<[f64; 64]>::new();
        for (&(_, [low, high]), x) in self.space.axes.iter().zip(at) {
            factors.extend(
                (0..along).map(|i| basis.value(i, along, ((x - low) / (high - low)).clamp(0.0, 1.0))),
            );
        }
        let faintest = if matches!(basis, Basis::Gaussians(_)) { FAINTEST } else { 0.0 };
        for (feature, term) in terms.iter().enumerate() {
            let x: f64 =
                term.iter().enumerate().map(|(axis, &i)| factors[axis * along + usize::from(i)]).product();
            if x.abs() > faintest {
                each(feature, x);
            }
        }
    }

    /// The same, written into a list.
    #[inline(always)]
    pub(super) fn list(&self, state: Point, active: &mut Vec<(u32, f64)>) {
        if let Encoding::Tiles(tiles) = &self.encoding {
            // There are always as many, so only their numbers are written.
            active.resize(tiles.tilings, (0, 1.0));
            let mut slots = active.iter_mut();
            return self.space.with_coordinates(
                &state,
                #[inline(always)]
                |at| tiles.each(at, |tile| slots.next().into_iter().for_each(|slot| slot.0 = tile as u32)),
            );
        }
        active.clear();
        self.each(state, |feature, x| active.push((feature as u32, x)));
    }

    /// Whether every state's features are already in a list.
    #[inline(always)]
    pub(super) fn are_listed(&self) -> bool {
        matches!(self.encoding, Encoding::Listed(_)) || !self.known.is_empty()
    }

    #[inline]
    pub(super) fn of(&self, state: Point) -> Cow<'_, [(u32, f64)]> {
        match &self.encoding {
            Encoding::Listed(listed) => listed[state.id][..].into(),
            _ if self.are_listed() => self.known[state.id][..].into(),
            _ => self.work_out(state).into(),
        }
    }

    #[inline(never)]
    fn work_out(&self, state: Point) -> Vec<(u32, f64)> {
        let mut active = Vec::new();
        self.list(state, &mut active);
        active
    }

    /// What the step size is multiplied by, unless that depends on how strongly a state's features are on.
    #[inline]
    pub(super) fn fixed_step_scale(&self) -> Option<f64> {
        match &self.encoding {
            Encoding::Tiles(tiles) => Some(1.0 / tiles.tilings as f64),
            Encoding::Products { basis: Basis::Intervals(_) | Basis::Gaussians(_), .. } => None,
            _ => Some(1.0),
        }
    }

    /// For coarse coding, the most features that are on at once.
    #[inline]
    pub(super) fn most_boxes(&self) -> Option<f64> {
        let Encoding::Products { basis: Basis::Intervals(width), along, .. } = self.encoding else {
            return None;
        };
        let gaps_covered = width * (along.max(2) - 1) as f64 / (1.0 - width);
        Some((gaps_covered.floor() + 1.0).min(along as f64).powi(self.space.axes.len() as i32))
    }

    /// The box in which a local feature is on. For a bell curve, one standard deviation each way.
    pub fn field(&self, feature: usize) -> Option<Vec<[f64; 2]>> {
        let mut ranges: Vec<[f64; 2]> = self.space.axes.iter().map(|axis| axis.1).collect();
        match &self.encoding {
            Encoding::Tiles(tiles) => tiles.field(feature, &mut ranges),
            Encoding::Products { basis, along, terms } => {
                for (range, &i) in ranges.iter_mut().zip(&terms[feature]) {
                    let (middle, half) = basis.extent(i.into(), *along)?;
                    *range = [middle - half, middle + half].map(|u| range[0] + u * (range[1] - range[0]));
                }
            }
            _ => return None,
        }
        Some(ranges)
    }

    /// Whether a state's features take next to no time to find.
    pub fn is_quick(&self) -> bool {
        !matches!(self.encoding, Encoding::Products { .. })
    }

    /// How many of the first features cover the world once: one tiling, or else all of them.
    pub fn layer_size(&self) -> usize {
        if let Encoding::Tiles(tiles) = &self.encoding { self.count / tiles.tilings } else { self.count }
    }

    /// Whether its fields are ellipses instead of boxes.
    pub fn is_round(&self) -> bool {
        matches!(self.encoding, Encoding::Products { basis: Basis::Gaussians(_), .. })
    }

    /// A feature's name in the window.
    pub fn name(&self, feature: usize) -> String {
        let Encoding::Products { basis: Basis::Powers, terms, .. } = &self.encoding else {
            return format!("x{}", feature + 1);
        };
        let powers =
            self.space.axes.iter().zip(terms[feature].iter().copied()).filter(|(_, power)| *power > 0);
        let parts: Vec<String> = powers
            .map(|((name, _), power)| if power == 1 { name.to_string() } else { format!("{name}^{power}") })
            .collect();
        if parts.is_empty() { "1".to_owned() } else { parts.join("·") }
    }
}

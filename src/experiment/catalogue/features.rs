//! The ways to approximate values that a preset can name.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::format::count;
use crate::param::{Setting, Tunable};
use crate::value::features::{Basis, Encoding, Features};
use crate::value::network::NetworkSettings;
use crate::value::tiles::{TileSettings, Tiles};
use crate::world::{Environment, FiniteMdp};
use crate::{number, settings};

/// 128 MB of weights.
const MAX_WEIGHTS: f64 = 16e6;
/// Unlike tiles, these are all worked out at every step.
const MAX_PRODUCTS: f64 = 65_000.0;
const MAX_REMEMBERED: usize = 4_000_000;

number! {
    /// How many features lie along each coordinate.
    Fields("fields", "Fields") = 10.0, Count [1.0, 65000.0], slider [1.0, 50.0], live false
}
number! {
    /// The share of a coordinate's range in which one feature is on. Fewer than five are wider by default, to leave no gaps.
    FieldWidth("width", "Width") = 0.2, Real [0.001, 1.0], slider [0.01, 1.0], live false
}
number! {
    /// A bell curve's standard deviation, in gaps between the centres.
    BellWidth("width", "Width") = 0.7, Real [0.01, 100.0], slider [0.1, 3.0], live false
}
number! {
    /// The highest frequency, or the highest power.
    Order("order", "Order") = 5.0, Count [0.0, 1000.0], slider [0.0, 20.0], live false
}
settings! { pub struct GroupSettings { fields: Fields } }
settings! {
    pub struct CoarseSettings {
        fields: Fields,
        #[serde(default = "crate::param::left_out")]
        width: FieldWidth,
    }
}
settings! { pub struct RadialSettings { fields: Fields, width: BellWidth } }
settings! { pub struct OrderSettings { order: Order } }

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Given {
    /// By state name. A state that is left out has all zeros.
    pub states: BTreeMap<String, Vec<f64>>,
    /// Where the weights start. If empty, at 0.
    pub weights: Vec<f64>,
}

/// What an agent keeps in place of a table, as a preset names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FeatureSpec {
    Groups(GroupSettings),
    Coarse(CoarseSettings),
    Tiles(TileSettings),
    RadialBasis(RadialSettings),
    Fourier(OrderSettings),
    Polynomial(OrderSettings),
    OneHot,
    Given(Given),
    Network(NetworkSettings),
}

impl FeatureSpec {
    /// Those that need no numbers from the user, with their defaults.
    pub fn all() -> Vec<Self> {
        vec![
            Self::Groups(Default::default()),
            Self::Coarse(Default::default()),
            Self::Tiles(Default::default()),
            Self::RadialBasis(Default::default()),
            Self::Fourier(Default::default()),
            Self::Polynomial(Default::default()),
            Self::OneHot,
            Self::Network(Default::default()),
        ]
    }

    /// Its name, and what it does.
    pub fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::Groups(_) => ("groups", "Neighbouring states share one value"),
            Self::Coarse(_) => ("coarse coding", "Overlapping boxes, each on or off"),
            Self::Tiles(_) => ("tile coding", "Several shifted grids, with one tile on in each"),
            Self::RadialBasis(_) => ("radial basis", "Overlapping bell curves"),
            Self::Fourier(_) => ("Fourier basis", "Products of cosines"),
            Self::Polynomial(_) => ("polynomials", "Powers of the coordinates"),
            Self::OneHot => ("one-hot", "A feature for each state, which is a table again"),
            Self::Given(_) => ("given features", "Listed state by state in the preset"),
            Self::Network(_) => ("network", "Hidden layers learn their own features"),
        }
    }

    /// The features in a world, or None for a network. Too many are refused before any is allocated.
    pub(super) fn build(&self, world: &Environment) -> Result<Option<Arc<Features>>, Invalid> {
        let space = world.space();
        let axes = &space.axes;
        let ranges: Vec<[f64; 2]> = axes.iter().map(|axis| axis.1).collect();
        let check = |features: f64, limit: f64| {
            let limit = limit.min((MAX_WEIGHTS / world.action_count() as f64).floor());
            require!(
                features <= limit,
                "that makes {features:e} features; in this world the limit is {}",
                count(limit as u64)
            );
            Ok(features as usize)
        };
        let tiles = |settings: TileSettings| {
            Ok((
                check(settings.count(axes.len()), MAX_WEIGHTS)?,
                Encoding::Tiles(Tiles::new(&settings, &ranges)),
            ))
        };
        let products = |basis: Basis, along: f64| {
            check(along.powi(axes.len() as i32), MAX_PRODUCTS)?;
            let terms = basis.terms(along as usize, axes.len());
            Ok((terms.len(), Encoding::Products { basis, along: along as usize, terms }))
        };
        let built: Result<(usize, Encoding), Invalid> = match self {
            Self::Network(_) => return Ok(None),
            Self::Groups(s) => {
                let count = check(s.fields.0.powi(axes.len() as i32), MAX_WEIGHTS)?;
                Ok((count, Encoding::Tiles(Tiles::groups(s.fields.0 as usize, &ranges))))
            }
            Self::Tiles(s) => tiles(*s),
            Self::Coarse(s) => products(Basis::Intervals(s.width.0), s.fields.0),
            Self::RadialBasis(s) => products(Basis::Gaussians(s.width.0), s.fields.0),
            Self::Fourier(s) => products(Basis::Cosines, s.order.0 + 1.0),
            Self::Polynomial(s) => products(Basis::Powers, s.order.0 + 1.0),
            Self::OneHot => Ok((world.state_count(), Encoding::OneHot)),
            Self::Given(given) => {
                let mdp = world
                    .finite()
                    .ok_or_else(|| Invalid("`Given` needs a world whose states can be listed".to_owned()))?;
                given.listed(mdp).and_then(|(n, listed)| Ok((check(n as f64, MAX_WEIGHTS)?, listed)))
            }
        };
        let (count, encoding) = built?;
        let most_active = match &encoding {
            Encoding::Tiles(tiles) => Some(tiles.tilings),
            Encoding::Products { .. } => Some(count),
            _ => None,
        };
        let mut features = Features::new(count, space, encoding);
        if let Some(mdp) = world.finite()
            && most_active.is_some_and(|active| active * mdp.state_count() <= MAX_REMEMBERED)
        {
            features.remember((0..mdp.state_count()).map(|state| mdp.point(state)));
        }
        Ok(Some(Arc::new(features)))
    }
}

impl Given {
    fn listed(&self, mdp: &FiniteMdp) -> Result<(usize, Encoding), Invalid> {
        let count = self.states.values().next().map_or(0, Vec::len);
        require!(count > 0, "give each state a list of numbers, as in `states: {{\"A\": [1, 0]}}`");
        let is_sound = |numbers: &[f64]| numbers.len() == count && numbers.iter().all(|x| x.abs() <= 1e9);
        require!(
            self.weights.is_empty() || is_sound(&self.weights),
            "weights: give {count} numbers within ±1e9"
        );
        let (numbers, mut listed) =
            (super::fixed_policy::state_numbers(mdp), vec![Vec::new(); mdp.state_count()]);
        for (name, features) in &self.states {
            require!(
                is_sound(features),
                "state `{name}`: give {count} numbers within ±1e9, as for the first"
            );
            listed[numbers(name)?] = (0..).zip(features.iter().copied()).filter(|(_, x)| *x != 0.0).collect();
        }
        Ok((count, Encoding::Listed(listed)))
    }
}

impl Tunable for FeatureSpec {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        match self {
            Self::Groups(settings) => settings.settings(),
            Self::Coarse(settings) => settings.settings(),
            Self::Tiles(settings) => settings.settings(),
            Self::RadialBasis(settings) => settings.settings(),
            Self::Fourier(settings) | Self::Polynomial(settings) => settings.settings(),
            Self::Network(settings) => settings.settings(),
            Self::OneHot | Self::Given(_) => Vec::new(),
        }
    }
}

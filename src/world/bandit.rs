//! A row of slot machines (Sutton & Barto, chapter 2). There is one state, and each pull is an episode.

use rand::{RngExt, SeedableRng};

use serde::{Deserialize, Serialize};

use super::{FiniteMdp, Layout, Outcome, Rng, Role, standard_normal};
use crate::error::{Invalid, require};
use crate::param::{Setting, Tunable};
use crate::{choice, number};

number! {
    /// How many arms there are.
    Arms("arms", "Arms") = 10.0, Count [2.0, 1000.0], slider [2.0, 30.0], live false
}
choice! {
    /// What an arm pays: its mean plus normal noise, or 1 with its mean as the chance and else 0.
    Payout("payout", "Arms pay"), live false { Normal: "normally", Bernoulli: "1 or 0" }
}
number! {
    /// The means of normal arms are drawn around this, with a standard deviation of 1.
    Centre("centre", "Centre") = 0.0, Real [-1e9, 1e9], slider [-4.0, 4.0], live false
}
number! {
    /// The standard deviation of a normal arm's rewards.
    Noise("noise", "Noise") = 1.0, Real [0.0, 1e9], slider [0.0, 4.0], live false
}

/// Arms that each pay a random reward.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Bandit {
    pub arms: Arms,
    pub payout: Payout,
    pub centre: Centre,
    pub noise: Noise,
    /// Each arm's mean. If there are none, every seed draws its own: normal, or uniform for 1 or 0.
    pub means: Vec<f64>,
}

/// A bandit as a preset writes it, with only the fields that apply.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Bandit")]
struct Written {
    #[serde(skip_serializing_if = "Option::is_none")]
    arms: Option<Arms>,
    payout: Payout,
    #[serde(skip_serializing_if = "Option::is_none")]
    centre: Option<Centre>,
    #[serde(skip_serializing_if = "Option::is_none")]
    noise: Option<Noise>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    means: Vec<f64>,
}

impl From<Bandit> for Written {
    fn from(Bandit { arms, payout, centre, noise, means }: Bandit) -> Self {
        let (is_drawn, is_normal) = (means.is_empty(), payout == Payout::Normal);
        Self {
            arms: is_drawn.then_some(arms),
            payout,
            centre: (is_drawn && is_normal).then_some(centre),
            noise: is_normal.then_some(noise),
            means,
        }
    }
}

impl TryFrom<Written> for Bandit {
    type Error = Invalid;

    fn try_from(Written { arms, payout, centre, noise, means }: Written) -> Result<Self, Invalid> {
        let (is_drawn, is_normal) = (means.is_empty(), payout == Payout::Normal);
        // Version 0.2.0 saved every field, whether or not it applied.
        if arms.is_none() || centre.is_none() || noise.is_none() {
            if let Some(Arms(arms)) = arms {
                require!(
                    is_drawn || arms as usize == means.len(),
                    "`arms` is {arms}, but `means` lists {}; leave `arms` out",
                    means.len()
                );
            }
            require!(
                centre.is_none() || is_drawn && is_normal,
                "`centre` is only for normal arms whose `means` are left out"
            );
            require!(noise.is_none() || is_normal, "`noise` is only for normal arms");
        }
        let arms = if is_drawn { arms.unwrap_or_default() } else { Arms(means.len() as f64) };
        let centre = centre.filter(|_| is_drawn && is_normal).unwrap_or_default();
        Ok(Self { arms, payout, centre, noise: noise.filter(|_| is_normal).unwrap_or_default(), means })
    }
}

impl Bandit {
    pub(super) fn drawn_for(&self, seed: u64) -> Self {
        // The complement keeps this stream apart from the run's own.
        let mut rng = Rng::seed_from_u64(!seed);
        let mut draw = |_| match self.payout {
            Payout::Normal => self.centre.0 + standard_normal(&mut rng),
            Payout::Bernoulli => rng.random(),
        };
        Self { means: (0..self.arms.0 as usize).map(&mut draw).collect(), ..*self }
    }

    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let is_normal = self.payout == Payout::Normal;
        require!(
            is_normal || self.means.iter().all(|mean| (0.0..=1.0).contains(mean)),
            "means: the chance of a 1 must lie from 0 to 1"
        );
        let layout = Layout::Bandit(self.clone());
        let mdp = FiniteMdp::build(
            vec![Role::Ordinary],
            self.means.len(),
            vec![(0, 1.0)],
            layout,
            |_, arm, outcomes| {
                let mean = self.means[arm];
                let payouts = if is_normal { &[(1.0, mean)][..] } else { &[(mean, 1.0), (1.0 - mean, 0.0)] };
                outcomes
                    .extend(payouts.iter().map(|&(chance, reward)| Outcome::new(chance, 0, reward, true)));
            },
        )?;
        Ok(mdp.with_reward_noise(|_, _| if is_normal { self.noise.0 } else { 0.0 }))
    }
}

impl Tunable for Bandit {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        let (is_drawn, is_normal) = (self.means.is_empty(), self.payout == Payout::Normal);
        let all: [(&mut dyn Setting, bool); 4] = [
            (&mut self.arms, is_drawn),
            (&mut self.noise, is_normal),
            (&mut self.centre, is_drawn && is_normal),
            (&mut self.payout, true),
        ];
        all.into_iter().filter_map(|(setting, applies)| applies.then_some(setting)).collect()
    }
}

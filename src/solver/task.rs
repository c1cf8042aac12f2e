//! A world with its discount, which remembers the exact answers that were asked of it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use super::optimal::best_values;
use super::stochastic::{
    best_blind_greedy_policy, best_blind_policy, boltzmann, boltzmann_fixed_point, evaluate,
};
use super::{Chain, Interrupt, Policy, Solution, Unsolved};
use crate::format::significant;
use crate::world::{FiniteMdp, Role};

/// Dragging the ε slider asks for one answer after another; only the latest are kept.
const REMEMBERED: usize = 8;

/// A policy whose exact values can be asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    Optimal,
    /// The best ε-greedy policy.
    BestSoft(f64),
    /// The optimal policy, disturbed by a random action with probability ε.
    SoftOptimal(f64),
    /// The Boltzmann policy of its own values, or else of the optimal ones.
    Boltzmann {
        temperature: f64,
        of_own_values: bool,
    },
    /// The best ε-soft policy that never takes these state-action pairs.
    Constrained {
        epsilon: f64,
        forbidden: Arc<Vec<(usize, usize)>>,
    },
    Fixed(Arc<Policy>),
    /// No policy's values, but the mean returns in a fixed set of episodes.
    MeanReturns(Arc<Vec<f64>>),
}

impl Aim {
    /// A few words for a legend.
    pub fn label(&self) -> String {
        match self {
            Self::Optimal => "optimal".to_owned(),
            Self::BestSoft(epsilon) => format!("best with ε {}", significant(*epsilon, 3)),
            Self::SoftOptimal(epsilon) => format!("optimal with ε {}", significant(*epsilon, 3)),
            Self::Boltzmann { temperature, of_own_values: true } => {
                format!("own values, τ {}", significant(*temperature, 3))
            }
            Self::Boltzmann { temperature, .. } => format!("optimal with τ {}", significant(*temperature, 3)),
            Self::Constrained { .. } => "best allowed".to_owned(),
            Self::Fixed(_) => "fixed policy".to_owned(),
            Self::MeanReturns(_) => "mean returns".to_owned(),
        }
    }

    /// With no randomness and no constraint, each of the soft policies is the optimal one.
    pub fn simplified(self) -> Self {
        match &self {
            Self::BestSoft(0.0) | Self::SoftOptimal(0.0) | Self::Boltzmann { temperature: 0.0, .. } => {
                Self::Optimal
            }
            Self::Constrained { epsilon: 0.0, forbidden } if forbidden.is_empty() => Self::Optimal,
            _ => self,
        }
    }
}

type Answer = Result<Arc<Solution>, Unsolved>;
type Slot = Arc<Mutex<Option<Answer>>>;

/// A problem to solve or to learn.
#[derive(Debug)]
pub struct Task {
    pub mdp: Arc<FiniteMdp>,
    pub gamma: f64,
    /// Each answer has its own lock, so that threads wait for one solve instead of repeating it.
    answers: Mutex<Vec<(Aim, Slot)>>,
    can_end: OnceLock<bool>,
    reachable: OnceLock<Vec<usize>>,
    /// The last that were asked for. Every seed of a passive agent asks for the same.
    visits: Mutex<Option<Arc<Visits>>>,
    /// The last step limit that was asked about, and what the optimal policy earns within it.
    optimal_within: Mutex<Option<(u64, f64)>>,
    /// For each given policy, whether its value is unbounded.
    unbounded: Mutex<Vec<(Weak<Policy>, bool)>>,
}

/// The states that a policy can reach, and its expected visits to each in an episode.
#[derive(Debug)]
pub struct Visits {
    policy: Policy,
    limit: u64,
    pub states: Vec<usize>,
    pub counts: Vec<f64>,
}

impl Task {
    /// A world with a discount. Nothing is solved until it is asked for.
    pub fn new(mdp: Arc<FiniteMdp>, gamma: f64) -> Self {
        Self {
            mdp,
            gamma,
            answers: Mutex::default(),
            can_end: OnceLock::new(),
            reachable: OnceLock::new(),
            visits: Mutex::default(),
            optimal_within: Mutex::default(),
            unbounded: Mutex::default(),
        }
    }

    /// The exact values of a policy.
    pub fn solve(&self, aim: &Aim, interrupt: Interrupt) -> Answer {
        let aim = aim.clone().simplified();
        let slot = {
            let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
            let known = answers.iter().position(|(known, _)| *known == aim);
            let entry = known.map_or_else(|| (aim.clone(), Arc::default()), |index| answers.remove(index));
            answers.truncate(REMEMBERED);
            answers.insert(0, entry.clone());
            entry.1
        };
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = slot.clone().unwrap_or_else(|| self.work_out(aim, interrupt).map(Arc::new));
        if !matches!(answer, Err(Unsolved::Interrupted)) {
            *slot = Some(answer.clone());
        }
        answer
    }

    fn work_out(&self, aim: Aim, interrupt: Interrupt) -> Result<Solution, Unsolved> {
        let (mdp, gamma) = (&self.mdp, self.gamma);
        let solution = |values, aim| Solution::new(mdp.clone(), gamma, values, aim);
        let optimal = || self.solve(&Aim::Optimal, interrupt);
        let policy = match aim {
            Aim::Optimal if mdp.is_aliased() => best_blind_policy(mdp, gamma, 0.0, interrupt)?.into(),
            Aim::BestSoft(epsilon) | Aim::SoftOptimal(epsilon) if mdp.is_aliased() => {
                best_blind_greedy_policy(mdp, gamma, epsilon, interrupt)?.into()
            }
            Aim::Optimal => return Ok(solution(best_values(mdp, gamma, 0.0, interrupt)?, aim)),
            Aim::BestSoft(epsilon) => return Ok(solution(best_values(mdp, gamma, epsilon, interrupt)?, aim)),
            Aim::MeanReturns(values) => return Ok(solution(values.to_vec(), Aim::Optimal)),
            Aim::Constrained { epsilon, forbidden } => {
                let allowed = mdp.without(&forbidden).map_or_else(|_| mdp.clone(), Arc::new);
                if !mdp.is_aliased() {
                    return Self::new(allowed, gamma)
                        .work_out(Aim::BestSoft(epsilon).simplified(), interrupt);
                }
                best_blind_policy(&allowed, gamma, epsilon, interrupt)?.into()
            }
            Aim::Fixed(policy) => policy,
            Aim::SoftOptimal(epsilon) => {
                let optimal = optimal()?;
                Arc::new(Policy::from_fn(mdp, |state, row| {
                    optimal.policy(state, row);
                    Policy::soften(mdp, state, epsilon, row);
                }))
            }
            Aim::Boltzmann { temperature, of_own_values: false } => {
                boltzmann(mdp, gamma, &optimal()?.values, temperature).into()
            }
            Aim::Boltzmann { temperature, .. } => {
                boltzmann_fixed_point(mdp, gamma, &optimal()?.values, temperature, interrupt)?.into()
            }
        };
        Ok(solution(evaluate(mdp, gamma, &policy, interrupt)?, Aim::Fixed(policy)))
    }

    /// A policy's visits within a step limit.
    pub fn visits(
        &self,
        policy: impl FnMut(usize, &mut [f64]),
        limit: u64,
        interrupt: Interrupt,
    ) -> Result<Arc<Visits>, Unsolved> {
        let (policy, last) = (Policy::from_fn(&self.mdp, policy), || {
            self.visits.lock().unwrap_or_else(PoisonError::into_inner)
        });
        if let Some(known) = last().clone().filter(|known| known.limit == limit && known.policy == policy) {
            return Ok(known);
        }
        let chain = Chain::from_start(&self.mdp, |state, row| row.copy_from_slice(policy.row(state)));
        let (states, counts) = (chain.states().to_vec(), chain.visits_within(limit, interrupt)?);
        Ok(last().insert(Arc::new(Visits { policy, limit, states, counts })).clone())
    }

    /// The optimal policy's undiscounted return, in an episode that is cut off after `limit` steps.
    pub fn optimal_return_within(&self, limit: u64, interrupt: Interrupt) -> Result<f64, Unsolved> {
        let mut known = self.optimal_within.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known_limit, total)) = *known
            && known_limit == limit
        {
            return Ok(total);
        }
        let policy = self.solve(&Aim::Optimal, interrupt)?.policy_to_follow();
        let chain = Chain::from_start(&self.mdp, |state, row| row.copy_from_slice(policy.row(state)));
        let total = chain.return_within(limit, interrupt)?;
        *known = Some((limit, total));
        Ok(total)
    }

    /// Whether this policy may go on for ever from the start, with undiscounted rewards that never stop.
    pub fn is_unbounded_under(&self, policy: &Arc<Policy>) -> bool {
        if self.gamma < 1.0 {
            return false;
        }
        let mut known = self.unbounded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, answer)) = known.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(policy)) {
            return *answer;
        }
        let answer =
            Chain::from_start(&self.mdp, |state, row| row.copy_from_slice(policy.row(state))).pays_for_ever();
        known.retain(|(known, _)| known.strong_count() > 0);
        known.push((Arc::downgrade(policy), answer));
        answer
    }

    /// Whether a short episode is a good one. None where that depends on how it ends, as on a lake with holes.
    pub fn prefers_short_episodes(&self) -> Option<bool> {
        let mdp = &self.mdp;
        let ordinary = mdp.states().filter(|&state| mdp.role(state) == Role::Ordinary);
        let outcomes =
            ordinary.flat_map(|state| mdp.actions(state).flat_map(move |action| mdp.outcomes(state, action)));
        let mut on_the_way =
            outcomes.clone().filter(|outcome| !outcome.terminated).map(|outcome| outcome.reward);
        let mut endings = outcomes.filter_map(|outcome| match outcome.onward() {
            None => Some(outcome.reward),
            Some(next) => mdp.exit_value(next),
        });
        let first_ending = endings.next()?;
        if endings.any(|reward| reward != first_ending) {
            None
        } else if on_the_way.clone().all(|reward| reward > 0.0) {
            Some(false)
        } else {
            on_the_way.all(|reward| reward < 0.0 || reward == 0.0 && first_ending > 0.0).then_some(true)
        }
    }

    /// The states in which some policy has a decision to make, the nearest to the start first.
    pub fn reachable(&self) -> &[usize] {
        self.reachable.get_or_init(|| {
            let (mdp, mut is_found) = (&self.mdp, vec![false; self.mdp.state_count()]);
            let mut is_new = |state: &usize| !std::mem::replace(&mut is_found[*state], true);
            let mut found: Vec<usize> =
                mdp.starts().iter().map(|start| start.0).filter(&mut is_new).collect();
            let mut searched = 0;
            while let Some(&state) = found.get(searched) {
                for action in mdp.actions(state) {
                    let onward = mdp.outcomes(state, action).iter().filter_map(|outcome| outcome.onward());
                    found.extend(onward.filter(&mut is_new));
                }
                searched += 1;
            }
            found.retain(|&state| mdp.role(state) == Role::Ordinary);
            found
        })
    }

    /// Whether an episode can end at all.
    pub fn can_end(&self) -> bool {
        let mdp = &self.mdp;
        let ends = |outcome: &crate::world::Outcome| {
            outcome.onward().is_none_or(|next| mdp.role(next) == Role::Exit)
        };
        let has_an_end =
            |&state: &usize| mdp.actions(state).any(|action| mdp.outcomes(state, action).iter().any(ends));
        // An end is usually far from the start.
        *self
            .can_end
            .get_or_init(|| self.reachable().is_empty() || self.reachable().iter().rev().any(has_an_end))
    }
}

//! A world with its discount, which remembers the exact answers that were asked of it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::optimal::best_values;
use super::reach::Reach;
use super::{Chain, Interrupt, Policy, Unsolved, largest, share_among_best};
use crate::words::significant;
use crate::world::{FiniteMdp, Role, World};

/// Dragging the ε slider asks for one answer after another; only the latest are kept.
const REMEMBERED: usize = 8;

/// A policy whose exact values can be asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    Optimal,
    /// The best of the policies that take a random action with probability ε.
    BestSoft(f64),
    /// The optimal policy, disturbed by a random action with probability ε.
    SoftOptimal(f64),
    Fixed(Arc<Policy>),
}

impl Aim {
    /// A few words for a legend.
    pub fn label(&self) -> String {
        match self {
            Self::Optimal => "optimal".to_owned(),
            Self::BestSoft(epsilon) => format!("best with ε {}", significant(*epsilon, 3)),
            Self::SoftOptimal(epsilon) => format!("optimal with ε {}", significant(*epsilon, 3)),
            Self::Fixed(_) => "fixed policy".to_owned(),
        }
    }

    /// With ε = 0, the soft policies are the optimal one.
    pub fn simplified(self) -> Self {
        if matches!(self, Self::BestSoft(0.0) | Self::SoftOptimal(0.0)) { Self::Optimal } else { self }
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
    reachable: OnceLock<Vec<usize>>,
}

impl Task {
    pub fn new(mdp: Arc<FiniteMdp>, gamma: f64) -> Self {
        Self { mdp, gamma, answers: Mutex::default(), reachable: OnceLock::new() }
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
        let solution = |values: Vec<f64>, aim| {
            let slack = 1e-9_f64.max(4e-12 * largest(&values));
            Solution { mdp: mdp.clone(), gamma, values, aim, slack, decisive: OnceLock::new() }
        };
        let policy = match aim {
            Aim::Optimal => return Ok(solution(best_values(mdp, gamma, 0.0, interrupt)?, aim)),
            Aim::BestSoft(epsilon) => return Ok(solution(best_values(mdp, gamma, epsilon, interrupt)?, aim)),
            Aim::Fixed(policy) => policy,
            Aim::SoftOptimal(epsilon) => {
                let optimal = self.solve(&Aim::Optimal, interrupt)?;
                Arc::new(Policy::from_fn(mdp, |state, row| {
                    optimal.greedy(state, row);
                    Policy::soften(mdp, state, epsilon, row);
                }))
            }
        };
        let everywhere = mdp.states().map(|state| (state, 0.0));
        let chain = Chain::new(mdp, everywhere, |state, row| row.copy_from_slice(policy.row(state)));
        let mut values = vec![f64::NAN; mdp.state_count()];
        chain
            .states()
            .iter()
            .zip(chain.values(gamma, interrupt)?)
            .for_each(|(&state, value)| values[state] = value);
        Ok(solution(values, Aim::Fixed(policy)))
    }

    /// The states in which some policy has a decision to make.
    pub fn reachable(&self) -> &[usize] {
        self.reachable.get_or_init(|| {
            let chain = Chain::from_start(&self.mdp, |_, row| row.fill(1.0));
            chain.states().iter().copied().filter(|&state| self.mdp.role(state) == Role::Ordinary).collect()
        })
    }

    /// Whether an episode can end at all.
    pub fn can_end(&self) -> bool {
        let mdp = &self.mdp;
        let ends = |outcome: &crate::world::Outcome| {
            outcome.onward().is_none_or(|next| mdp.role(next) == Role::Exit)
        };
        self.reachable().is_empty()
            || self
                .reachable()
                .iter()
                .any(|&s| mdp.actions(s).any(|action| mdp.outcomes(s, action).iter().any(ends)))
    }
}

/// The exact values of one policy.
#[derive(Debug)]
pub struct Solution {
    mdp: Arc<FiniteMdp>,
    gamma: f64,
    /// By state. NaN for a wall; infinite where an episode may never end at γ = 1.
    pub values: Vec<f64>,
    aim: Aim,
    /// Action values this close count as tied.
    slack: f64,
    decisive: OnceLock<Vec<usize>>,
}

impl Solution {
    pub fn start_value(&self) -> f64 {
        self.mdp.at_start(|state| self.values[state])
    }

    pub fn action_value(&self, state: usize, action: usize) -> f64 {
        self.mdp.action_value(state, action, self.gamma, &self.values)
    }

    /// Fails if some state has no finite value.
    pub fn check_bounded(&self) -> Result<(), Unsolved> {
        let starts = self.mdp.starts().iter().map(|start| start.0);
        match starts.chain(self.mdp.states()).find(|&state| !self.values[state].is_finite()) {
            Some(state) => Err(Unsolved::Endless(self.mdp.state_name(state))),
            None => Ok(()),
        }
    }

    /// Writes equal probabilities for the actions that are best by these values.
    pub fn greedy(&self, state: usize, row: &mut [f64]) {
        // The floor keeps an allowed action of value −∞ above those that are not allowed.
        row.fill(f64::NEG_INFINITY);
        self.mdp
            .actions(state)
            .for_each(|action| row[action] = self.action_value(state, action).max(f64::MIN));
        share_among_best(row, self.slack);
    }

    /// The actions that are best by these values.
    pub fn best_actions(&self, state: usize) -> Vec<usize> {
        let mut row = vec![0.0; self.mdp.action_count()];
        self.greedy(state, &mut row);
        (0..row.len()).filter(|&action| row[action] > 0.0).collect()
    }

    /// Writes the action probabilities of the policy that has these values, with ties split evenly.
    pub fn policy(&self, state: usize, row: &mut [f64]) {
        match &self.aim {
            Aim::Fixed(policy) => row.copy_from_slice(policy.row(state)),
            Aim::Optimal => self.greedy(state, row),
            Aim::BestSoft(epsilon) | Aim::SoftOptimal(epsilon) => {
                self.greedy(state, row);
                Policy::soften(&self.mdp, state, *epsilon, row);
            }
        }
    }

    /// One best action for each state. At γ = 1 bumping a wall for ever can tie with walking to the
    /// goal, so among the best actions this takes one that gets nearer to the end.
    pub fn decisive_actions(&self) -> &[usize] {
        self.decisive.get_or_init(|| self.choose_decisively())
    }

    /// The arrows to draw: all the best actions, unless at γ = 1 some of them might lead nowhere.
    pub fn shown_actions(&self, state: usize) -> Vec<usize> {
        let best = self.best_actions(state);
        let is_free = |&action: &usize| self.mdp.expected_reward(state, action) >= 0.0;
        if self.gamma == 1.0 && best.len() > 1 && best.iter().any(is_free) {
            vec![self.decisive_actions()[state]]
        } else {
            best
        }
    }

    fn choose_decisively(&self) -> Vec<usize> {
        let mdp = &*self.mdp;
        let best = Policy::from_fn(mdp, |state, row| self.greedy(state, row));
        let is_best = |state: usize, action: usize| best.row(state)[action] > 0.0;
        let reach = Reach::new(mdp);
        let to_the_end = reach.approach(&[], is_best);
        // Where ending is not best, the aim is a state from which going on is worth nothing more.
        let at_rest = |&state: &usize| to_the_end.found(state) || self.values[state].abs() <= self.slack;
        let to_rest = reach.approach(&mdp.states().filter(at_rest).collect::<Vec<_>>(), is_best);
        let choose = |state| {
            let candidates = || mdp.actions(state).filter(|&action| is_best(state, action));
            let nearer = to_the_end.best_action(mdp, state, candidates());
            nearer.or_else(|| to_rest.best_action(mdp, state, candidates())).or_else(|| candidates().next())
        };
        (0..mdp.state_count()).map(|state| choose(state).unwrap_or(0)).collect()
    }
}

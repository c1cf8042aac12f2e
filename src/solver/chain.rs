//! The Markov chain that a policy makes of a world, and what can be computed from it.

use super::components::components;
use super::linear::Equations;
use super::{Interrupt, Links, Unsolved, carry_on, largest};
use crate::world::FiniteMdp;

/// Only the states that the policy can reach are held. They are numbered in the order found.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    states: Vec<usize>,
    /// The first states are the roots, and these are their weights.
    starts: Vec<f64>,
    links: Links,
    reward: Vec<f64>,
    /// The chance that the next step ends the episode.
    ending: Vec<f64>,
}

impl Chain {
    /// What `policy` does from the world's start. It writes a state's action probabilities.
    pub fn from_start(mdp: &FiniteMdp, policy: impl FnMut(usize, &mut [f64])) -> Self {
        Self::new(mdp, mdp.starts().iter().copied(), policy)
    }

    /// What `policy` does from each of these states, which have a weight each.
    pub(super) fn new(
        mdp: &FiniteMdp,
        roots: impl Iterator<Item = (usize, f64)>,
        mut policy: impl FnMut(usize, &mut [f64]),
    ) -> Self {
        let mut number_of = vec![u32::MAX; mdp.state_count()];
        let mut number = |state: usize, states: &mut Vec<usize>| {
            if number_of[state] == u32::MAX {
                number_of[state] = states.len() as u32;
                states.push(state);
            }
            number_of[state]
        };
        let (mut states, mut starts) = (Vec::new(), Vec::new());
        for (state, weight) in roots {
            let index = number(state, &mut states) as usize;
            starts.resize(states.len(), 0.0);
            starts[index] += weight;
        }
        let (mut links, mut reward, mut ending) = (Links::new(), Vec::new(), Vec::new());
        let mut probabilities = vec![0.0; mdp.action_count()];
        // Where each state was last linked to, so that repeated outcomes add up to one link.
        let mut last_link: Vec<usize> = Vec::new();
        while let Some(&state) = states.get(links.len()) {
            policy(state, &mut probabilities);
            let (mut expected, mut at_stake, mut ends, first_link) = (0.0, 0.0, 0.0, links.items.len());
            for (action, &chance) in probabilities.iter().enumerate().filter(|(_, chance)| **chance > 0.0) {
                for outcome in mdp.outcomes(state, action) {
                    let probability = chance * outcome.probability;
                    expected += probability * outcome.reward;
                    at_stake += probability * outcome.reward.abs();
                    let Some(next) = outcome.onward() else {
                        ends += probability;
                        continue;
                    };
                    let next = number(next, &mut states);
                    last_link.resize(states.len(), usize::MAX);
                    let link = &mut last_link[next as usize];
                    if !(first_link..links.items.len()).contains(link) {
                        *link = links.items.len();
                        links.items.push((next, 0.0));
                    }
                    links.items[*link].1 += probability;
                }
            }
            links.end_row();
            // A fair bet must not turn into an endless gain through rounding.
            reward.push(if expected.abs() <= 1e-15 * at_stake { 0.0 } else { expected });
            ending.push(ends);
        }
        Self { states, starts, links, reward, ending }
    }

    /// The world's number for each of the chain's states.
    pub fn states(&self) -> &[usize] {
        &self.states
    }

    /// Whether some reachable state has no way to an end.
    pub fn may_never_end(&self) -> bool {
        self.has_endless_group(|_| true)
    }

    /// Whether it may go on for ever through states that pay or cost.
    pub fn pays_for_ever(&self) -> bool {
        self.has_endless_group(|group| group.iter().any(|&i| self.reward[i as usize] != 0.0))
    }

    /// Whether some group of states that is never left passes the test.
    fn has_endless_group(&self, test: impl Fn(&[u32]) -> bool) -> bool {
        let groups = components(&self.links);
        (0..groups.len()).map(|group| groups.row(group)).any(|group| {
            let stays = |link: &(u32, f64)| group.binary_search(&link.0).is_ok();
            let is_closed =
                |&i: &u32| self.ending[i as usize] == 0.0 && self.links.row(i as usize).iter().all(stays);
            group.iter().all(is_closed) && test(group)
        })
    }

    /// The expected discounted return from the start.
    pub fn start_value(&self, gamma: f64, interrupt: Interrupt) -> Result<f64, Unsolved> {
        Ok(self.starts.iter().zip(self.values(gamma, interrupt)?).map(|(weight, value)| weight * value).sum())
    }

    /// The expected undiscounted return of an episode that is cut off after `limit` steps.
    pub fn return_within(&self, limit: u64, interrupt: Interrupt) -> Result<f64, Unsolved> {
        Ok(self.total_reward(&self.visits_within(limit, interrupt)?))
    }

    /// The expected sum of rewards, given the expected visits to each state.
    pub fn total_reward(&self, visits: &[f64]) -> f64 {
        visits.iter().zip(&self.reward).map(|(visits, reward)| visits * reward).sum()
    }

    /// The expected number of steps taken from each state, in an episode cut off after `limit` steps.
    pub fn visits_within(&self, limit: u64, interrupt: Interrupt) -> Result<Vec<f64>, Unsolved> {
        const NEGLIGIBLE: f64 = 1e-30;
        // States are numbered outward from the start, so these grow only as far as the walk has spread.
        let (mut now, mut next, mut visits) = (self.starts.clone(), Vec::new(), vec![0.0; self.starts.len()]);
        // Once the distribution repeats, whole rounds of it are added at a stroke (Brent's method).
        let (mut marked, mut marked_visits, mut marked_step) = (now.clone(), visits.clone(), 0);
        let mut step = 0;
        while step < limit && now.iter().sum::<f64>() > 1e-16 {
            if step % 64 == 63 {
                carry_on(interrupt)?;
            }
            next.clear();
            next.resize(now.len(), 0.0);
            for (i, &chance) in now.iter().enumerate().filter(|(_, chance)| **chance > NEGLIGIBLE) {
                visits[i] += chance;
                for &(j, probability) in self.links.row(i) {
                    if j as usize >= next.len() {
                        next.resize(j as usize + 1, 0.0);
                    }
                    next[j as usize] += chance * probability;
                }
            }
            for entries in [&mut now, &mut visits, &mut marked, &mut marked_visits] {
                entries.resize(next.len(), 0.0);
            }
            std::mem::swap(&mut now, &mut next);
            step += 1;
            // Once it only shrinks, and keeps its shape, the rest is a geometric series.
            let kept = now.iter().sum::<f64>() / next.iter().sum::<f64>();
            if kept < 1.0 - 1e-4
                && now
                    .iter()
                    .zip(&next)
                    .all(|(now, before)| (now - kept * before).abs() <= 1e-14 * now + 1e-25)
            {
                let series = (1.0 - libm::pow(kept, (limit - step) as f64)) / (1.0 - kept);
                visits.iter_mut().zip(&now).for_each(|(visits, chance)| *visits += series * chance);
                break;
            }
            if now.iter().zip(&marked).all(|(now, then)| (now - then).abs() <= 1e-14 * now + 1e-20) {
                let rounds = (limit - step) / (step - marked_step);
                visits.iter_mut().zip(&marked_visits).for_each(|(v, then)| *v += rounds as f64 * (*v - then));
                step += rounds * (step - marked_step);
            } else if step < 2 * marked_step {
                continue;
            }
            marked.clone_from(&now);
            marked_visits.clone_from(&visits);
            marked_step = step;
        }
        visits.resize(self.states.len(), 0.0);
        Ok(visits)
    }

    /// Each state's expected discounted return. At γ = 1, a loop that never ends is worth 0 if it
    /// pays nothing, ±∞ if it pays on average, and NaN if its total swings for ever.
    pub(super) fn values(&self, gamma: f64, interrupt: Interrupt) -> Result<Vec<f64>, Unsolved> {
        let groups = components(&self.links);
        let mut values = vec![0.0; self.states.len()];
        let mut equations = Equations { links: Links::new(), leak: Vec::new(), reward: Vec::new() };
        for group in (0..groups.len()).map(|group| groups.row(group)) {
            self.write_equations(group, gamma, &values, &mut equations);
            let unbounded: f64 = equations.reward.iter().filter(|reward| !reward.is_finite()).sum();
            let shared_value = if unbounded != 0.0 {
                unbounded
            } else if equations.leak.iter().all(|&leak| leak == 0.0) {
                endless_value(&mut equations, interrupt)?
            } else if group.len() == 1 {
                equations.reward[0] / equations.leak[0]
            } else {
                group
                    .iter()
                    .zip(equations.solve(interrupt)?)
                    .for_each(|(&i, value)| values[i as usize] = value);
                continue;
            };
            group.iter().for_each(|&i| values[i as usize] = shared_value);
        }
        Ok(values)
    }

    /// The equations of one group, given the `values` of the groups that it leads to.
    fn write_equations(&self, group: &[u32], gamma: f64, values: &[f64], equations: &mut Equations) {
        equations.links.first.truncate(1);
        equations.links.items.clear();
        equations.leak.clear();
        equations.reward.clear();
        for &i in group {
            let (mut leak, mut reward) =
                (1.0 - gamma + gamma * self.ending[i as usize], self.reward[i as usize]);
            for &(j, probability) in self.links.row(i as usize).iter().filter(|link| link.0 != i) {
                match group.binary_search(&j) {
                    Ok(position) => equations.links.items.push((position as u32, gamma * probability)),
                    Err(_) => {
                        leak += gamma * probability;
                        reward += gamma * probability * values[j as usize];
                    }
                }
            }
            equations.links.end_row();
            equations.leak.push(leak);
            equations.reward.push(reward);
        }
    }
}

/// The value of a group that is never left.
fn endless_value(equations: &mut Equations, interrupt: Interrupt) -> Result<f64, Unsolved> {
    let gains = equations.reward.iter().any(|&reward| reward > 0.0);
    let loses = equations.reward.iter().any(|&reward| reward < 0.0);
    if !(gains && loses) {
        return Ok(if gains {
            f64::INFINITY
        } else if loses {
            f64::NEG_INFINITY
        } else {
            0.0
        });
    }
    // With a leak at the first state alone, its value is the reward of a round trip, scaled.
    equations.leak[0] = 1.0;
    let values = equations.solve(interrupt)?;
    let is_fair = values[0].abs() <= 1e-12 * largest(&values).max(largest(&equations.reward));
    Ok(if is_fair { f64::NAN } else { values[0] * f64::INFINITY })
}

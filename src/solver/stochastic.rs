//! Best policies that must be found by search, because they are random on purpose.

use super::{Chain, Interrupt, Policy, Unsolved, softmax};
use crate::world::FiniteMdp;

/// Each state's value under a policy: NaN for a wall.
pub(super) fn evaluate(
    mdp: &FiniteMdp,
    gamma: f64,
    policy: &Policy,
    interrupt: Interrupt,
) -> Result<Vec<f64>, Unsolved> {
    let chain = Chain::new(mdp, mdp.states().map(|state| (state, 0.0)), |state, row| {
        row.copy_from_slice(policy.row(state))
    });
    let mut values = vec![f64::NAN; mdp.state_count()];
    chain
        .states()
        .iter()
        .zip(chain.values(gamma, interrupt)?)
        .for_each(|(&state, value)| values[state] = value);
    Ok(values)
}

/// The Boltzmann policy of the action values that follow from these state values.
pub(super) fn boltzmann(mdp: &FiniteMdp, gamma: f64, values: &[f64], temperature: f64) -> Policy {
    Policy::from_fn(mdp, |state, row| {
        row.fill(f64::NEG_INFINITY);
        mdp.actions(state)
            .for_each(|action| row[action] = mdp.action_value(state, action, gamma, values).max(f64::MIN));
        softmax(row, temperature);
    })
}

/// A policy that is the Boltzmann policy of its own values, found by going half way again and again.
/// There can be several, or the search may not settle.
pub(super) fn boltzmann_fixed_point(
    mdp: &FiniteMdp,
    gamma: f64,
    optimal: &[f64],
    temperature: f64,
    interrupt: Interrupt,
) -> Result<Policy, Unsolved> {
    let mut values = optimal.to_vec();
    for _ in 0..300 {
        super::carry_on(interrupt)?;
        let policy = boltzmann(mdp, gamma, &values, temperature);
        let own = evaluate(mdp, gamma, &policy, interrupt)?;
        if !own.iter().zip(&values).any(|(own, assumed)| (own - assumed).abs() > 1e-8 * (1.0 + own.abs())) {
            return Ok(policy);
        }
        values.iter_mut().zip(own).for_each(|(assumed, own)| *assumed = (*assumed + own) / 2.0);
    }
    Err(Unsolved::Unsettled)
}

/// The best ε-greedy policy for an agent that cannot tell states apart. All that it can choose is its one favourite action.
pub(super) fn best_blind_greedy_policy(
    mdp: &FiniteMdp,
    gamma: f64,
    epsilon: f64,
    interrupt: Interrupt,
) -> Result<Policy, Unsolved> {
    let favouring = |action: usize| {
        Policy::from_fn(mdp, |state, row| {
            row[action] = 1.0;
            Policy::soften(mdp, state, epsilon, row);
        })
    };
    let mut best = (0, f64::NEG_INFINITY);
    for action in 0..mdp.action_count() {
        let policy = favouring(action);
        let value = Chain::from_start(mdp, |state, row| row.copy_from_slice(policy.row(state)))
            .start_value(gamma, interrupt)?;
        if value > best.1 {
            best = (action, value);
        }
    }
    Ok(favouring(best.0))
}

/// The best policy for an agent that cannot tell states apart, and so has one set of probabilities,
/// of which a share `epsilon` is spread evenly. Probability is traded between each pair of actions in
/// turn, by a scan and then by thirds. With more than two actions, the best may be only a local one.
pub(super) fn best_blind_policy(
    mdp: &FiniteMdp,
    gamma: f64,
    epsilon: f64,
    interrupt: Interrupt,
) -> Result<Policy, Unsolved> {
    const SCAN: f64 = 32.0;
    let actions = mdp.action_count();
    let policy = |shares: &[f64]| {
        Policy::from_fn(mdp, |state, row| {
            row.copy_from_slice(shares);
            Policy::soften(mdp, state, epsilon, row);
        })
    };
    let allowed = mdp.actions(mdp.starts()[0].0);
    let mut shares = vec![0.0; actions];
    allowed.clone().for_each(|action| shares[action] = 1.0 / allowed.clone().count() as f64);
    let pairs =
        allowed.clone().flat_map(|a| allowed.clone().take_while(move |&b| b < a).map(move |b| (a, b)));
    for (a, b) in std::iter::repeat_n(pairs, if actions > 2 { 8 } else { 1 }).flatten() {
        let both = shares[a] + shares[b];
        let mut worth = |split: f64| {
            super::carry_on(interrupt)?;
            (shares[a], shares[b]) = (both * split, both * (1.0 - split));
            let policy = policy(&shares);
            Chain::from_start(mdp, |state, row| row.copy_from_slice(policy.row(state)))
                .start_value(gamma, interrupt)
        };
        let mut best = (0.5, worth(0.5)?);
        for split in (0..=SCAN as u32).map(|step| f64::from(step) / SCAN) {
            best = Some((split, worth(split)?)).filter(|tried| tried.1 > best.1).unwrap_or(best);
        }
        let (mut low, mut high) = ((best.0 - 1.0 / SCAN).max(0.0), (best.0 + 1.0 / SCAN).min(1.0));
        while high - low > 1e-9 {
            let third = (high - low) / 3.0;
            if worth(low + third)? < worth(high - third)? { low += third } else { high -= third }
        }
        worth((low + high) / 2.0)?;
    }
    Ok(policy(&shares))
}

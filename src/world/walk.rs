//! The random walk of Sutton & Barto, Examples 6.2 and 7.1: a row of states, and no choice to make.

use super::{FiniteMdp, Layout, Outcome, Role, Size};
use crate::error::Invalid;
use crate::{number, settings};

number! {
    /// How many states lie between the two ends. The walk starts in the middle one.
    WalkStates("states", "States") = 5.0, Count [1.0, 999998.0], slider [1.0, 21.0], live false
}
number! {
    /// The reward for leaving on the left.
    LeftReward("left_reward", "Left reward") = 0.0, Real [-1e9, 1e9], slider [-1.0, 1.0], live true
}
number! {
    /// The reward for leaving on the right.
    RightReward("right_reward", "Right reward") = 1.0, Real [-1e9, 1e9], slider [-1.0, 1.0], live true
}

number! {
    /// A step goes from 1 to this many states either way, all equally likely.
    Jump("jump", "Longest jump") = 1.0, Count [1.0, 1000.0], slider [1.0, 100.0], live false
}

settings! {
    /// State 0 and the last state are the two ends.
    pub struct RandomWalk { states: WalkStates, jump: Jump, left_reward: LeftReward, right_reward: RightReward }
}

impl RandomWalk {
    pub(super) fn expected_size(&self) -> Size {
        let inner = self.states.0 as usize;
        Size { states: inner + 2, actions: 1, outcomes: inner * 2 * self.jump.0 as usize + 2 }
    }
    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let last = self.states.0 as usize + 1;
        let is_end = |state| state == 0 || state == last;
        let name = |state: usize| match state {
            _ if is_end(state) => if state == 0 { "left" } else { "right" }.to_owned(),
            _ if last <= 11 => char::from(b'A' + state as u8 - 1).to_string(),
            _ => state.to_string(),
        };
        let roles = (0..=last).map(|state| if is_end(state) { Role::Exit } else { Role::Ordinary }).collect();
        let layout =
            Layout::Named { states: (0..=last).map(name).collect(), actions: vec!["step".to_owned()] };
        FiniteMdp::build(roles, 1, vec![(last / 2, 1.0)], layout, |state, _, outcomes| {
            if is_end(state) {
                return outcomes.push(Outcome::new(1.0, state, 0.0, true));
            }
            let jump = self.jump.0 as usize;
            for length in 1..=jump {
                let ways = [
                    (state.saturating_sub(length), self.left_reward.0),
                    (last.min(state + length), self.right_reward.0),
                ];
                for (next, reward) in ways {
                    outcomes.push(Outcome::new(
                        0.5 / jump as f64,
                        next,
                        if is_end(next) { reward } else { 0.0 },
                        is_end(next),
                    ));
                }
            }
        })
    }
}

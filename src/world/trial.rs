//! A conditioning trial: a cue, and some steps later a reward (Sutton & Barto, section 15.6).
//!
//! Each step since the cue is a state of its own (the complete serial compound). The steps before it
//! give the agent nothing to see, so they are worth 0 and cannot learn. If they could, they would come
//! to predict a cue at a fixed time, and the response to it would fade.

use super::{FiniteMdp, Layout, Outcome, Role};
use crate::error::{Invalid, require};
use crate::{number, settings};

number! {
    /// The step at which the cue comes on. At the trial's length or later, there is no cue.
    CueTime("cue_time", "Cue at") = 5.0, Count [1.0, 1000.0], slider [1.0, 25.0], live true
}
number! {
    /// The step at which the reward comes.
    RewardTime("reward_time", "Reward at") = 15.0, Count [1.0, 999.0], slider [1.0, 24.0], live true
}
number! {
    /// How large the reward is. 0 omits it.
    RewardSize("reward", "Reward") = 1.0, Real [-1e9, 1e9], slider [0.0, 2.0], live true
}
number! {
    /// How many moments a trial has, counting from 0.
    TrialLength("length", "Length") = 25.0, Count [2.0, 1000.0], slider [2.0, 60.0], live false
}

settings! {
    /// States count the time before the cue, and then, from `length` on, the time since it.
    pub struct Trial { cue_time: CueTime, reward_time: RewardTime, reward: RewardSize, length: TrialLength }
}

impl Trial {
    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let [length, cue, reward_time] =
            [self.length.0, self.cue_time.0, self.reward_time.0].map(|time| time as usize);
        require!(reward_time < length, "reward_time: it must come before the trial's length, {length}");
        let roles = vec![Role::Ordinary; 2 * length];
        let mdp = FiniteMdp::build(roles, 1, vec![(0, 1.0)], Layout::Trial(*self), |state, _, outcomes| {
            let next_time = if state < length { state } else { state - length + cue } + 1;
            let next =
                if next_time == cue && state < length { length } else { (state + 1).min(2 * length - 1) };
            let reward = if next_time == reward_time { self.reward.0 } else { 0.0 };
            outcomes.push(Outcome::new(1.0, next, reward, next_time >= length - 1));
        })?;
        Ok(mdp.with_observations(|state| (state >= length).then_some(state)))
    }

    pub(super) fn state_name(&self, state: usize) -> String {
        state
            .checked_sub(self.length.0 as usize)
            .map_or_else(|| format!("t{state}"), |since| format!("cue+{since}"))
    }
}

//! An agent of your own: a cautious rule that expects the worst next action a little. It walks the cliff from 200 seeds.
//!
//! `cargo run --release --example own_agent`

use std::error::Error;

use puzzlebox::agent::behaviour::{Epsilon, EpsilonGreedy};
use puzzlebox::agent::{Agent, Behaviour, Context, Experience, Learner, Probe};
use puzzlebox::experiment::Experiment;
use puzzlebox::experiment::statistics::Tally;
use puzzlebox::param::Tunable;
use puzzlebox::run::{Run, Stop, Training};
use puzzlebox::value::{Table, Values};

#[derive(Clone)]
struct Cautious {
    q: Table,
    /// The weight of the worst next action. At 0 this is Q-learning.
    caution: f64,
}

impl Tunable for Cautious {}

impl Learner for Cautious {
    type State = usize;
    type Values = Table;

    fn learn(
        &mut self,
        step: &Experience<usize>,
        context: &Context<impl Behaviour<usize> + ?Sized>,
        _: &mut impl Probe,
    ) {
        let next = self.q.row(step.next_state);
        let worst = next.allowed().map(|(_, value)| value).fold(f64::INFINITY, f64::min);
        let outlook = if step.terminated { 0.0 } else { next.max() + self.caution * (worst - next.max()) };
        let td_error = step.reward + context.gamma * outlook - self.q.get(step.state, step.action);
        self.q.add(step.state, step.action, 0.5 * td_error);
    }

    fn values(&self) -> &Table {
        &self.q
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let cliff = Experiment::new(puzzlebox::files::read("cliff-walking".as_ref())?)?;
    for caution in [0.0, 0.02, 0.1] {
        let late_return = |seed| {
            let learner = Cautious { q: Table::of_actions(&cliff.task().mdp, 0.0), caution };
            let agent = Agent::new(learner, Box::new(EpsilonGreedy { epsilon: Epsilon(0.1) }));
            let (mut run, mut episodes) = (Training::new(agent, cliff.plan(0, seed), seed), Vec::new());
            run.advance(Stop::NEVER.or_after_episodes(500), u64::MAX, &mut episodes);
            episodes[400..].iter().map(|episode| episode.total_reward).sum::<f64>() / 100.0
        };
        let scores: Tally = (0..200).map(late_return).collect();
        println!("With caution {caution}, it earns {:.1} ± {:.1}.", scores.mean(), scores.margin());
    }
    Ok(())
}

//! A world of your own: a shop that restocks. It is solved exactly, and then learned from 200 seeds.
//!
//! `cargo run --release --example own_world`

use std::error::Error;

use puzzlebox::experiment::statistics::Tally;
use puzzlebox::experiment::{Experiment, Gamma, Preset, Study};
use puzzlebox::run::Metric;
use puzzlebox::solver::{Aim, PATIENT};
use puzzlebox::world::{NamedMdp, NamedTransition, WorldSpec};

const SHELF: u32 = 5;
/// How many customers come in a day, and the chance of it.
const DEMAND: [(u32, f64); 4] = [(0, 0.2), (1, 0.3), (2, 0.3), (3, 0.2)];

/// Each morning the shop orders. A delivery costs 2, an item costs 1 and sells for 3, and keeping it costs 0.2.
fn shop() -> WorldSpec {
    let mut transitions = Vec::new();
    for stock in 0..=SHELF {
        for order in 0..=SHELF - stock {
            for (wanted, probability) in DEMAND {
                let (sold, left) = (wanted.min(stock + order), (stock + order).saturating_sub(wanted));
                let cost = f64::from(2 * order.min(1) + order) + 0.2 * f64::from(left);
                let (from, action, to) =
                    (format!("{stock} left"), format!("order {order}"), format!("{left} left"));
                let reward = 3.0 * f64::from(sold) - cost;
                transitions.push(NamedTransition {
                    from,
                    action,
                    to,
                    probability,
                    reward,
                    noise: None,
                    copies: None,
                });
            }
        }
    }
    WorldSpec::Mdp(NamedMdp { start: vec!["0 left".to_owned()], transitions, ..Default::default() })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut preset = Preset { world: shop(), gamma: Gamma(0.9), ..Preset::default() };
    preset.max_episode_steps.0 = 50.0;
    preset.set("alpha", &puzzlebox::param::Value::Number(0.05))?;
    let experiment = Experiment::new(preset)?;

    let best = experiment.task().solve(&Aim::Optimal, PATIENT)?;
    println!("The best policy is worth {:.2}.", best.start_value());

    let study = Study { tail: Some(1), ..Study::new(&experiment, vec![Metric::GreedyReturn]) };
    for (agent, spec) in experiment.preset().agents.iter().enumerate() {
        let scores: Tally =
            (0..200).map(|seed| study.run_seed(agent, seed, None, &mut |_| {}).means[0]).collect();
        println!("{}'s is worth {:.2} ± {:.2}.", spec.label, scores.mean(), scores.margin());
    }
    Ok(())
}

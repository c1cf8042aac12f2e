//! Plain words for a run that is not going well.

use super::{Route, RouteEnd, Run};
use crate::solver::Aim;
use crate::words::count;

/// Until this share of the run is over, only what is never normal is reported.
const LATE: f64 = 0.75;

/// Something that looks wrong in a run, and what to do about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub symptom: String,
    pub remedy: &'static str,
}

/// What is wrong, the gravest first. `elapsed` is the share of the run that is over.
pub fn diagnose(run: &dyn Run, route: &Route, elapsed: f64) -> Vec<Diagnosis> {
    let (progress, task) = (run.progress(), run.task());
    let (is_late, episodes) = (elapsed >= LATE, progress.finished_episodes());
    let mut found = Vec::new();
    let mut report = |symptom: &str, remedy| found.push(Diagnosis { symptom: symptom.to_owned(), remedy });

    if let Some(step) = progress.diverged_at {
        let is_off_policy =
            run.beliefs().aim() != run.beliefs().eventual_behaviour() || progress.state.is_none();
        let remedy = if is_off_policy && run.beliefs().function().is_some() {
            "Try a smaller step size α. Off-policy learning with shared weights can diverge at any step size, though."
        } else {
            "Try a smaller step size α."
        };
        report(&format!("The values diverged at step {}", count(step)), remedy);
    }
    let acts = progress.state.is_some();
    let is_given = |aim| matches!(aim, Aim::Fixed(_));
    if acts && !progress.has_seen_reward && episodes > 0 && !is_given(run.beliefs().aim()) {
        report(
            "No reward seen yet",
            "Until one turns up there is nothing to learn. Wait, or raise the start value.",
        );
    }
    // Where nothing can end an episode, or going on pays, loops and cut-offs are the nature of the task.
    let loop_reward = match route.end {
        RouteEnd::Loops(first) => Some(route.moves[first..].iter().map(|step| step.2.reward).sum::<f64>()),
        _ => None,
    };

    let lasting_pays = task.mdp.mesh().is_some_and(|mesh| mesh.physics.reward() > 0.0);
    if !lasting_pays && task.can_end() && loop_reward.is_none_or(|reward| reward <= 0.0) {
        if progress.cut_offs * 2 > episodes && (is_late || episodes >= 10 && elapsed >= LATE / 3.0) {
            report(
                "Most episodes hit the step limit",
                "Raise the limit, or check that the policy can reach an end.",
            );
        }
        if is_late && loop_reward.is_some() && !is_given(run.beliefs().aim()) && !task.mdp.is_blind() {
            report(
                "The greedy route loops",
                "Its estimates have not settled. Try a smaller step size α, or a longer run.",
            );
        }
    }
    // Features are there so that most states need no visit.
    let keeps_a_table = run.beliefs().function().is_none();
    if acts
        && is_late
        && keeps_a_table
        && task.mdp.action_count() > 1
        && !is_given(run.beliefs().eventual_behaviour())
    {
        let is_unvisited =
            |state: &&usize| run.visits(**state).is_some_and(|visits| visits.iter().all(|&n| n == 0));
        let (unvisited, all) = (task.reachable().iter().filter(is_unvisited).count(), task.reachable().len());
        if unvisited * 3 > all {
            let symptom = format!("{}% of the world is unvisited", 100 * unvisited / all);
            report(&symptom, "Explore more: raise ε or the start value, or run for longer.");
        }
    }
    found
}

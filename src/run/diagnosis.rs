//! Plain words for a run that is not going well.

use super::{Route, RouteEnd, Run};
use crate::format::count;
use crate::solver::Aim;

/// Until this share of the run is over, only what is never normal is reported.
const LATE: f64 = 0.75;
/// Above this step size, random targets can keep the greedy policy changing for ever.
const NOISY_ALPHA: f64 = 0.2;

/// Something that looks wrong in a run, and what to do about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub symptom: String,
    pub remedy: &'static str,
}

/// Whether it evaluates a given policy that may never end, and whose rewards then have no finite sum.
pub fn evaluates_an_unbounded_policy(run: &dyn Run) -> bool {
    matches!((run.aims(), run.problem().finite()), ([Aim::Fixed(policy), _], Some(task)) if task.is_unbounded_under(&policy))
}

/// What is wrong, the gravest first. `elapsed` is the share of the run that is over.
pub fn diagnose(run: &dyn Run, route: &Route, elapsed: f64) -> Vec<Diagnosis> {
    let (progress, problem, internals, [aim, eventual_behaviour]) =
        (run.progress(), run.problem(), run.internals(), run.aims());
    let (is_late, episodes) = (elapsed >= LATE, progress.finished_episodes());
    let mut found = Vec::new();
    let mut report = |symptom: &str, remedy| found.push(Diagnosis { symptom: symptom.to_owned(), remedy });

    let plan = run.plan();
    let settings = &plan.stages[plan.stage_at(plan.clock.moment(progress))].settings;
    let is_on_policy = aim == eventual_behaviour && progress.state.is_some();
    // A start value steers an agent only if it acts by its values, which an actor does not.
    let has_start_value = settings.get("initial_value").is_some() && settings.get("floor").is_none();
    if let Some(step) = progress.diverged_at {
        let remedy = if internals.log.is_some() {
            "The log's own model has no finite values. Use a γ below 1."
        } else if !is_on_policy && internals.function.is_some() {
            "Try a smaller step size α. Off-policy learning with shared weights can diverge at any step size, though."
        } else {
            "Try a smaller step size α."
        };
        report(&format!("The values diverged at step {}", count(step)), remedy);
    }
    if evaluates_an_unbounded_policy(run) {
        report(
            "Its policy never ends, so its value is unbounded",
            "Use a γ below 1, or a policy that reaches an end.",
        );
    }
    let acts = progress.state.is_some();
    let is_given = |aim: &Aim| matches!(aim, Aim::Fixed(_));
    if acts && !progress.has_seen_reward && episodes > 0 && !is_given(&aim) {
        let remedy = if has_start_value {
            "Until one turns up there is nothing to learn. Wait, or raise the start value."
        } else {
            "Until one turns up there is nothing to learn. Wait for it."
        };
        report("No reward seen yet", remedy);
    }
    // Where nothing can end an episode, or going on pays, loops and cut-offs are the nature of the task.
    let loop_reward = match route.end {
        RouteEnd::Loops(first) => Some(route.moves[first..].iter().map(|step| step.2.reward).sum::<f64>()),
        _ => None,
    };

    if problem.is_meant_to_end() && loop_reward.is_none_or(|reward| reward <= 0.0) {
        if progress.cut_offs * 2 > episodes && (is_late || episodes >= 10 && elapsed >= LATE / 3.0) {
            report(
                "Most episodes hit the step limit",
                "Raise the limit, or check that the policy can reach an end.",
            );
        }
        if is_late
            && loop_reward.is_some()
            && !is_given(&aim)
            && !problem.model().is_some_and(|mdp| mdp.is_aliased())
        {
            let has_random_targets = is_on_policy || problem.size().outcomes > problem.size().pairs();
            let remedy = if has_random_targets
                && settings.get("alpha").is_some_and(|alpha| alpha > NOISY_ALPHA)
            {
                "A large step size keeps its estimates noisy, however long it runs. Try α = 0.1, with a run four times as long."
            } else if internals.log.is_some() {
                "Its log says too little, or it has not read it often enough. Give it more rows and more sweeps."
            } else {
                "Its estimates have not settled yet. Try a longer run."
            };
            report("The greedy route loops", remedy);
        }
    }
    // Features are there so that most states need no visit.
    let keeps_a_table = internals.function.is_none();
    if acts
        && is_late
        && keeps_a_table
        && !is_given(&eventual_behaviour)
        && let Some(task) = problem.finite().filter(|task| task.mdp.action_count() > 1)
    {
        let is_unvisited =
            |state: &&usize| run.visits(**state).is_some_and(|visits| visits.iter().all(|&n| n == 0));
        let (unvisited, all) = (task.reachable().iter().filter(is_unvisited).count(), task.reachable().len());
        if unvisited * 3 > all {
            let symptom = format!("{}% of the world is unvisited", 100 * unvisited / all);
            let remedy = if has_start_value {
                "Explore more: raise the start value, or act at random more often."
            } else {
                "Explore more: act at random more often."
            };
            report(&symptom, remedy);
        }
    }
    found
}

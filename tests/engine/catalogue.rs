//! The checks that every agent in the catalogue gets, on several kinds of world.

use std::collections::BTreeMap;

use puzzlebox::agent::Explanation;
use puzzlebox::agent::probe::{Backup, Rule};
use puzzlebox::experiment::{AgentSpec, Experiment, FeatureSpec, LearnerSpec, Preset, built_in};
use puzzlebox::files;
use puzzlebox::param::{Kind, Tunable, Value};
use puzzlebox::run::{Meter, Metric, Moment, Stop, Timeline};
use puzzlebox::solver::PATIENT;
use puzzlebox::value::network::{Hidden, Layers, NetworkSettings};

use crate::support::*;
use crate::worlds::RACE_CAR;

/// Each learner with each way of acting that it takes, in each kind of world that it fits.
fn entries() -> Vec<Experiment> {
    let worlds = [
        r#"Preset(world: Grid(map: ["....", "SCCG"], slip: 0.1), gamma: 0.9, max_episode_steps: 700, episodes: 20,
            changes: [(after: 7, set: {"gamma": 0.8}, map: [".#..", "S..G"])], moves: [(after: 1, step: 1, actions: [0, 1])])"#
            .to_owned(),
        format!("Preset(world: {RACE_CAR}, gamma: 0.8, max_episode_steps: 30, steps: 1000)"),
 "Preset(world: Bandit(arms: 3, payout: Bernoulli), gamma: 0.7, steps: 100)".to_owned(),
 r#"Preset(world: Episodes(["A 1 B 0 A 2", "B -1"]), gamma: 0.9, sweeps: 20)"#.to_owned(),
 "Preset(world: MountainCar(resolution: 8), gamma: 0.9, max_episode_steps: 30, episodes: 10)".to_owned(),
 "Preset(world: CartPole, gamma: 0.9, max_episode_steps: 30, episodes: 10)".to_owned(),
 "Preset(world: Acrobot, gamma: 0.9, max_episode_steps: 10, episodes: 10)".to_owned(),
 "Preset(world: Backgammon, episodes: 10, agents: [(learner: TdGammon(hidden: 8))])".to_owned(),
    ];
    let mut entries = Vec::new();
    for (world, learner) in
        worlds.iter().flat_map(|world| LearnerSpec::all().into_iter().map(move |learner| (world, learner)))
    {
        let (mut agent, base) = (AgentSpec::new(learner), preset(world, &[]));
        let network = FeatureSpec::Network(NetworkSettings { hidden: Hidden(8.0), layers: Layers(1.0) });
        if let LearnerSpec::Dqn(settings) = &mut agent.learner {
            (settings.batch.0, agent.features) = (5.0, Some(network.clone()));
        }
        if agent.learner.check_fit(&base.world).is_err() {
            continue;
        }
        let leader = AgentSpec { label: "Leader".to_owned(), ..base.agents[0].clone() };
        let mut settled = Preset { agents: vec![agent], ..base.clone() };
        settled.fill_in();
        let agent = settled.agents[0].clone();
        for features in [FeatureSpec::RadialBasis(Default::default()), network] {
            if agent.learner.can_approximate() && base.world.grid().is_some() && agent.features.is_none() {
                settled.agents[0].features = Some(features);
                settled.set("alpha", &Value::Number(0.0001)).unwrap();
                entries.push(Experiment::new(settled.clone()).unwrap());
            }
        }
        let choices = agent.explore_choices(&base.world, std::slice::from_ref(&leader));
        for explore in choices.iter().cloned().map(Some).chain(choices.is_empty().then_some(None)) {
            let agents = vec![AgentSpec { explore, ..agent.clone() }, leader.clone()];
            entries.push(Experiment::new(Preset { agents, ..base.clone() }).unwrap());
        }
    }
    entries
}

fn end(experiment: &Experiment) -> Stop {
    experiment.preset().clock().stop(experiment.preset().end())
}

#[test]
fn batching_watching_and_measuring_change_nothing() {
    for experiment in entries() {
        let (expected, end) = (fingerprint(&*finished(&experiment, 0, 5)), end(&experiment));
        let (mut run, mut meter) = (experiment.run(0, 5), Meter::new(100, false));
        while !run.advance(end, 97, &mut Vec::new()) {
            Metric::ALL.into_iter().for_each(|metric| _ = meter.measure(metric, &*run, PATIENT).unwrap());
        }
        assert_eq!(fingerprint(&*run), expected, "{:?}", experiment.preset().agents[0]);
        let (mut run, mut explanation) = (experiment.watched_run(0, 5), Explanation::default());
        while run.explain_step(end, &mut explanation) {}
        assert_eq!(fingerprint(&*run), expected, "{:?}", experiment.preset().agents[0]);
    }
}

#[test]
fn seeking_gives_the_same_bits_and_the_same_explanation_as_running_there() {
    for experiment in entries() {
        let (clock, length) = (experiment.preset().clock(), experiment.preset().length());
        let mut timeline = Timeline::new(experiment.watched_run(0, 0), 1 << 20);
        let moments = [length, 0, length / 2, 8, 7, length - 1].map(|ticks| clock.after(ticks));
        for moment in moments
            .into_iter()
            .chain([(1, 2), (9, 0), (9, 1), (3, 650), (2, 1)].map(|(tick, step)| Moment { tick, step }))
        {
            assert!(timeline.seek(clock.stop(moment), PATIENT));
            let (mut run, mut explanation) = (experiment.watched_run(0, 0), Explanation::default());
            while run.explain_step(clock.stop(moment), &mut explanation) {}
            assert_eq!(
                fingerprint(timeline.run()),
                fingerprint(&*run),
                "{moment:?} of {:?}",
                experiment.preset().agents[0]
            );
            let shown = |explanation: &Explanation| {
                format!("{:?}", (explanation.experience, &explanation.choice, &explanation.updates))
            };
            assert_eq!(
                timeline.explanation().map(shown),
                (run.progress().step > 0).then(|| shown(&explanation))
            );
        }
    }
}

#[test]
fn the_numbers_shown_reproduce_the_stored_value() {
    for experiment in entries() {
        let (mut run, mut explanation, mut updates) =
            (experiment.watched_run(0, 0), Explanation::default(), 0);
        let agent = &experiment.preset().agents[0];
        let is_network = matches!(agent.features, Some(FeatureSpec::Network(_)));
        let is_true_online =
            matches!(agent.learner, LearnerSpec::TrueOnlineTd(_) | LearnerSpec::TrueOnlineSarsa(_));
        let (mut by_gradient, mut left_over) = (0.0, 0.0);
        while run.explain_step(end(&experiment), &mut explanation) {
            updates += explanation.updates.len()
                + explanation.game_updates().len()
                + usize::from(explanation.actor().is_some());
            for update in &explanation.updates {
                by_gradient += (update.alpha.unwrap_or(0.0) * update.eligibility * update.td_error).abs();
                left_over += update.correction.abs();
                let step =
                    |alpha| update.old + alpha * update.eligibility * update.td_error + update.correction;
                let found = [
                    update.reward + update.gamma * update.next_value,
                    update.target - update.old,
                    update.alpha.map_or(update.target, step),
                ];
                assert_close(
                    &found,
                    &[update.target, update.td_error, update.new],
                    1e-9 * (1.0 + update.new.abs()),
                );
            }
            let Some(main) = explanation.updates.first() else { continue };
            let weighted: f64 = explanation.sources.iter().map(|source| source.weight * source.value).sum();
            assert!(
                main.rule.backup == Backup::Hope
                    || (weighted - main.next_value).abs() <= 1e-9 * (1.0 + weighted.abs()),
                "{main:?}"
            );

            // The last write to each entry is what the agent now holds. Double Q-learning shows the mean of two.
            // Where weights are shared, each write undoes those before, and a bin's middle is not quite the place.
            let world = run.world();
            let Some(mdp) = world.finite() else { continue };
            let actions = mdp.action_count();
            let written = explanation
                .updates
                .iter()
                .skip(if main.is_shared { explanation.updates.len() - 1 } else { 0 })
                .filter(|update| {
                    !update.rule.estimate.contains(['₁', '₂']) && update.rule.estimate != Rule::TARGET
                })
                .map(|u| ((u.state, u.action), u.new));
            let last: BTreeMap<_, _> =
                written.chain(explanation.traced.iter().map(|t| ((t.state, t.action), t.new))).collect();
            let q = action_values(&*run);
            for ((state, action), new) in last {
                let stored = action.map_or_else(
                    || run.estimates().unwrap().state_value(state),
                    |action| q[state * actions + action],
                );
                assert_eq!(stored, new, "{:?}", experiment.preset().agents[0]);
            }
        }
        assert!(updates > 0);
        // A network's correction is whatever its gradient leaves over, which is little when α is small.
        // The true online rules have a correction of their own, which is checked with linear features.
        if is_network && !is_true_online {
            assert!(left_over <= 0.02 * by_gradient, "{left_over} {by_gradient} {agent:?}");
        }
    }
}

#[test]
fn every_entry_and_lesson_survives_saving_and_loading() {
    let lessons = built_in::PRESETS.iter().map(|(name, _)| experiment(name, &[]));
    for experiment in entries().into_iter().chain(lessons) {
        assert_eq!(
            files::parse_preset(&files::preset_to_text(experiment.preset())).unwrap(),
            **experiment.preset()
        );
    }
}

#[test]
fn a_bad_value_is_refused_with_its_name_and_range() {
    for learner in LearnerSpec::all() {
        let mut preset = Preset { agents: vec![AgentSpec::new(learner)], ..Preset::default() };
        for param in preset.agents[0].settings().iter().map(|setting| setting.param()).collect::<Vec<_>>() {
            for bad in [f64::NAN, f64::INFINITY, -1e300] {
                let complaint = preset.set(param.name, &Value::Number(bad)).unwrap_err().0;
                let names_range = matches!(param.kind, Kind::Choice(_)) || complaint.contains("from");
                assert!(complaint.contains(param.name) && names_range, "{complaint}");
            }
        }
    }
}

#[test]
fn checkpoints_stay_within_their_budget_however_long_the_run() {
    let cliff = experiment("cliff-walking", &[]);
    let mut timeline = Timeline::new(cliff.watched_run(0, 0), 20_000);
    while timeline.scout(Stop::after_steps(3_000_000)) {
        assert!(timeline.checkpoint_bytes() <= 20_000);
    }
    assert!(timeline.checkpoint_before(2_500_000) > Some(0));
    let mut straight = cliff.run(0, 0);
    advance(&mut *straight, Stop::after_steps(2_500_000));
    assert!(timeline.seek(Stop::after_steps(2_500_000), PATIENT));
    assert_eq!(fingerprint(timeline.run()), fingerprint(&*straight));
}

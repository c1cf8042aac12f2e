//! The threads behind the window, without a window.

use std::sync::Arc;

use puzzlebox::experiment::{Preset, Style};
use puzzlebox::run::{Metric, Moment, Route};
use puzzlebox::worker::curves::{CurveWorker, Question};
use puzzlebox::worker::player::{CursorMove, PlaybackWorker, Request, Snapshot};
use puzzlebox::worker::{Condition, Service, Setup, Wake, Worker, WorkerLink};

use crate::support::*;

pub fn spawn<W: Worker>() -> Service<W> {
    Service::new(&(Arc::new(|| {}) as Wake))
}

pub fn ask<W: Worker>(service: &mut Service<W>, request: W::Request) -> Result<W::Answer, String> {
    service.send(request);
    loop {
        if let Some(answer) = service.receive()?.filter(|_| !service.is_busy()) {
            return Ok(answer);
        }
        std::thread::yield_now();
    }
}

fn go(
    player: &mut Service<PlaybackWorker>,
    setup: &Arc<Setup>,
    from: Moment,
    travel: CursorMove,
) -> Snapshot {
    ask(player, Request { setup: setup.clone(), from, travel }).unwrap().unwrap()
}

#[test]
fn any_speed_ends_with_the_commands_bits() {
    let (setup, player) = (Setup::compiled(experiment("cliff-walking", &["episodes=40"])), &mut spawn());
    for travel in [CursorMove::ToTheEnd, CursorMove::Steps(37), CursorMove::NextEpisode] {
        let mut snapshot = go(player, &setup, Moment::default(), travel);
        while snapshot.cursor < setup.preset.end() {
            snapshot = go(player, &setup, snapshot.cursor, travel);
        }
        (0..2).for_each(|agent| {
            assert_eq!(
                fingerprint(snapshot.agents[agent].run()),
                fingerprint(&*finished(&snapshot.experiment, agent, 0))
            )
        });
    }
}

#[test]
fn a_branch_that_keeps_its_checkpoints_equals_a_fresh_run() {
    let (setup, player) = (Setup::compiled(experiment("cliff-walking", &["episodes=20000"])), &mut spawn());
    go(player, &setup, Moment::default(), CursorMove::ToTheEnd);
    let mut branched = Preset::clone(&setup.preset);
    branched
        .change_at(Moment { tick: 12_000, step: 5 })
        .set
        .insert("epsilon".to_owned(), puzzlebox::param::Value::Number(0.3));
    for edited in [setup.edited(Arc::new(branched)), setup.edited(setup.preset.clone())] {
        let snapshot = go(player, &edited, setup.preset.end(), CursorMove::Stay);
        assert_eq!(
            fingerprint(snapshot.agents[0].run()),
            fingerprint(&*finished(&snapshot.experiment, 0, 0))
        );
    }
}

#[test]
fn run_until_stops_at_the_first_step_that_meets_the_condition() {
    let (setup, player) = (Setup::compiled(experiment("cliff-walking", &[])), &mut spawn());
    let from = Moment { tick: 60, step: 0 };
    let routes = |snapshot: &Snapshot| {
        snapshot.agents.iter().map(|watched| watched.route.clone()).collect::<Vec<Route>>()
    };
    let first_routes = routes(&go(player, &setup, from, CursorMove::Stay));
    for condition in [
        Condition::Fall,
        Condition::Reward(50.0),
        Condition::Visit(5),
        Condition::TdError(3.0),
        Condition::RouteChange,
    ] {
        let is_met = |snapshot: &Snapshot| {
            let mut latest = snapshot.agents.iter().filter_map(|watched| watched.explanation.as_ref());
            match condition {
                Condition::Visit(state) => latest.any(|step| step.experience.unwrap().next_state == state),
                Condition::TdError(bound) => latest.any(|step| step.updates[0].td_error.abs() > bound),
                Condition::RouteChange => routes(snapshot) != first_routes,
                _ => latest.any(|step| step.experience.unwrap().reward == -100.0),
            }
        };
        let mut stepped = go(player, &setup, from, CursorMove::Stay);
        while !is_met(&stepped) {
            stepped = go(player, &setup, stepped.cursor, CursorMove::Steps(1));
        }
        assert_eq!(
            go(player, &setup, from, CursorMove::Until(condition)).cursor,
            stepped.cursor,
            "{condition:?}"
        );
    }
    let never = go(player, &setup, from, CursorMove::Until(Condition::Reward(500.0)));
    assert!(never.cursor == from && never.remark.unwrap().contains("does not happen"));
}

#[test]
fn the_previous_and_next_update_of_a_state_undo_each_other() {
    let (setup, player) = (Setup::compiled(experiment("cliff-walking", &[])), &mut spawn());
    let next = CursorMove::Until(Condition::Change { agent: 0, state: 14 });
    let first = go(player, &setup, Moment { tick: 30, step: 0 }, next);
    let second = go(player, &setup, first.cursor, next);
    assert!(
        second.cursor > first.cursor && second.agents[0].explanation.as_ref().unwrap().updates[0].state == 14
    );
    assert_eq!(
        go(player, &setup, second.cursor, CursorMove::BackToChange { agent: 0, state: 14 }).cursor,
        first.cursor
    );
}

#[test]
fn diagnoses_wait_until_they_mean_something() {
    let symptoms = |source: &str, set: &[&str], ticks: u64| {
        let setup = Setup::compiled(experiment(source, set));
        let snapshot = go(&mut spawn(), &setup, setup.preset.clock().after(ticks), CursorMove::Stay);
        snapshot.diagnoses[0].iter().map(|diagnosis| diagnosis.symptom.clone()).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(symptoms("frozen-lake", &[], 2), "No reward seen yet");
    assert_eq!(symptoms("cliff-walking", &[], 500), "");
    assert_eq!(symptoms("cliff-walking", &["max_episode_steps=3"], 5), "");
    let late = symptoms("cliff-walking", &["max_episode_steps=3"], 500);
    assert!(late.contains("step limit") && late.contains("unvisited"), "{late}");
    let looping = tails(&experiment("cliff-walking", &[]), 0, Metric::Looping, 60, 1)
        .iter()
        .position(|&looping| looping == 1.0)
        .unwrap();
    assert_eq!(symptoms("cliff-walking", &[&format!("watch_seed={looping}")], 500), "The greedy route loops");
}

#[test]
fn the_curves_agree_with_the_command() {
    let (cliff, service) = (experiment("cliff-walking", &["seeds=20"]), &mut spawn::<CurveWorker>());
    let expected = tails(&cliff, 0, Metric::Return, 20, 100);
    let question = Question {
        metric: Metric::Return,
        against_optimum: false,
        style: Style::default(),
        is_running_total: false,
        smoothing: 100,
        watched: false,
    };
    let curves = ask(service, (Setup::compiled(cliff), question)).unwrap();
    assert_close(&curves.summaries[0].scores(0, curves.statistic).by_seed, &expected, 1e-9);
    assert_close(&[curves.curves[0].centre[499]], &[mean(&expected)], 1e-9);
}

#[test]
fn a_panic_becomes_a_message_and_the_worker_goes_on() {
    #[derive(Default)]
    struct Halver;
    impl Worker for Halver {
        type Request = u32;
        type Answer = u32;
        fn handle(&mut self, number: u32, _: &WorkerLink<u32>) -> Option<u32> {
            assert!(number.is_multiple_of(2), "{number} is odd");
            Some(number / 2)
        }
    }
    let service = &mut spawn::<Halver>();
    assert_eq!((ask(service, 3), ask(service, 8)), (Err("3 is odd".to_owned()), Ok(4)));
}

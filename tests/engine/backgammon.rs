//! The rules, the learner and the search, against GNU Backgammon and by hand.

use std::sync::LazyLock;

use proptest::prelude::*;
use puzzlebox::agent::Explanation;
use puzzlebox::agent::deep::td_gammon::{Chances, GammonSettings, Inputs, Player, Scratch, TdGammon, Units};
use puzzlebox::experiment::ParallelTrainer;
use puzzlebox::files;
use puzzlebox::run::contest::pair_of_games;
use puzzlebox::run::{Moment, Stop, Timeline};
use puzzlebox::solver::PATIENT;
use puzzlebox::world::backgammon::{Dice, Game, HumanGame, OFF, Position};
use serde_json::Value as Json;

use crate::support::*;

fn cases(name: &str) -> Vec<(Position, Dice, Json)> {
    let case = |line: &str| {
        let json: Json = serde_json::from_str(line).unwrap();
        let dice = numbers(&json["dice"]);
        (Position::from_id(json["id"].as_str().unwrap()).unwrap(), Dice(dice[0] as u8, dice[1] as u8), json)
    };
    std::fs::read_to_string(data(name)).unwrap().lines().map(case).collect()
}

fn results(position: &Position, dice: Dice) -> Vec<Position> {
    let mut results = Vec::new();
    position.results(dice, &mut results);
    results
}

/// The equity that a player's moves lose on average, by GNU Backgammon's judgement.
fn mean_loss(player: &Player, plies: u8) -> f64 {
    static CHOICES: LazyLock<Vec<(Position, Dice, Json)>> =
        LazyLock::new(|| cases("backgammon/choices.jsonl"));
    mean(&each_seed(CHOICES.len() as u64, |index| {
        let (position, dice, json) = &CHOICES[index as usize];
        let chosen = player.rank(position, *dice, plies, &mut Scratch::default())[0].result.id();
        let best =
            json["equity"].as_object().unwrap().values().filter_map(Json::as_f64).fold(f64::MIN, f64::max);
        best - json["equity"][chosen].as_f64().unwrap()
    }))
}

/// Each side's chequers as points and counts. The rest are borne off.
fn position(on_roll: &[(usize, u8)], waiting: &[(usize, u8)]) -> Position {
    let [on_roll, waiting] = [on_roll, waiting].map(|points| {
        let mut side = [0; 32];
        points.iter().for_each(|&(point, count)| side[point] = count);
        side[OFF] = 15 - side.iter().sum::<u8>();
        side
    });
    Position { on_roll, waiting }
}

#[test]
fn every_legal_result_is_found_and_can_be_played_by_hand() {
    for (index, (position, dice, json)) in cases("backgammon/moves.jsonl").into_iter().enumerate() {
        let mut ids: Vec<String> = results(&position, dice).iter().map(Position::id).collect();
        ids.sort();
        assert_eq!(Json::from(ids), json["results"], "{json}");
        assert_eq!(position.id(), json["id"]);

        // Whatever chequers a person picks, the turn ends in a legal result.
        let game =
            (0..).map(|seed| Game::from_position(position, seed)).find(|game| game.dice() == dice).unwrap();
        let mut human_game = HumanGame::new(game);
        assert_eq!(human_game.journeys().is_empty(), results(&position, dice).is_empty());
        while let Some(journey) = human_game.journeys().get(index % human_game.journeys().len().max(1)) {
            human_game.move_chequer(journey.from, journey.to);
        }
        assert!(
            !human_game.can_undo() || results(&position, dice).contains(human_game.game().position()),
            "{json}"
        );
    }
}

#[test]
fn moves_have_their_usual_names() {
    let names = |position: Position, dice| -> Vec<String> {
        results(&position, dice).iter().map(|result| position.describe(dice, result)).collect()
    };
    assert!(names(Position::START, Dice(6, 5)).contains(&"24/13".to_owned()));
    assert!(names(Position::START, Dice(6, 6)).contains(&"24/18(2) 13/7(2)".to_owned()));
    assert_eq!(names(position(&[(25, 1)], &[(3, 1), (6, 2)]), Dice(6, 3)), ["bar/22* 22/16"]);
}

#[test]
fn wins_gammons_and_backgammons_are_scored() {
    let points = |loser: &[(usize, u8)]| position(loser, &[]).points_won();
    assert_eq!(
        [points(&[(19, 14)]), points(&[(18, 15)]), points(&[(19, 1), (6, 14)]), points(&[(25, 1), (1, 14)])],
        [1, 2, 3, 3].map(Some)
    );
    assert_eq!(Position::START.points_won(), None);
}

#[test]
fn bad_ids_are_refused_with_the_cause() {
    for (id, cause) in [
        ("4HPwATDgc/ABM", "13 characters"),
        ("4HPwATDgc?ABMA", "only letters"),
        ("/////////////w", "80 chequers"),
        ("AAAAAAAAAAAAAA", "empty"),
        (&position(&[(3, 1)], &[(22, 1)]).id(), "both players have chequers on point 3"),
        (&position(&[(3, 1)], &[]).id(), "over"),
    ] {
        let complaint = Position::unfinished(id).unwrap_err().0;
        assert!(complaint.contains(cause) && complaint.contains(id), "{complaint}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn chequers_are_conserved_and_ids_round_trip(seed: u64, picks in prop::collection::vec(any::<usize>(), 400)) {
        let mut game = Game::new(seed, 0);
        for pick in picks.into_iter() {
            let options = results(game.position(), game.dice());
            let next = options.get(pick % options.len().max(1)).copied().unwrap_or(game.position().swapped());
            prop_assert_eq!([next.on_roll, next.waiting].map(|side| side.iter().sum::<u8>()), [15, 15]);
            prop_assert_eq!(Position::from_id(&next.id()), Ok(next));
            game.play(next);
            if game.whites_points().is_some() {
                break;
            }
        }
    }

    #[test]
    fn any_id_that_is_accepted_can_be_played(ids in prop::collection::vec("[AAAAAABCEIQg4c/+]{13}A|.{0,16}", 100)) {
        for position in ids.iter().filter_map(|id| Position::unfinished(id).ok()) {
            prop_assert_eq!(Position::from_id(&position.id()), Ok(position));
            let best = Player::shipped().rank(&position, Dice(3, 3), 1, &mut Scratch::default())[0];
            prop_assert!(best.chances.equity().abs() <= 3.0);
        }
    }

    #[test]
    fn damaged_weights_are_refused(place: usize, flip in 1_u8.., is_cut: bool) {
        let mut bytes = Player::untrained(Inputs::Raw, 1, 0).to_bytes();
        // The header is small, and matters most.
        let place = place % if place % 3 == 0 { bytes.len() } else { 64 };
        if is_cut { bytes.truncate(place) } else { bytes[place] ^= flip }
        prop_assert!(Player::from_bytes(&bytes).is_err());
    }
}

#[test]
fn the_raw_inputs_are_tesauros() {
    let mut inputs = Vec::new();
    Inputs::raw(&position(&[(1, 5), (25, 1)], &[(2, 2)]), &mut inputs);
    inputs.sort_by_key(|input| input.0);
    let on_roll = [(0, 1.0), (1, 1.0), (2, 1.0), (3, 1.0), (96, 0.5), (97, 9.0 / 15.0), (98, 1.0)];
    assert_eq!(inputs, [&on_roll[..], &[(103, 1.0), (104, 1.0), (196, 13.0 / 15.0)]].concat());
    assert_eq!(Inputs::Raw.count(), 198);
}

/// One hidden unit, with every weight zero but one, learns from the last two turns of a game.
#[test]
fn one_game_by_hand() {
    let mut learner = TdGammon::new(&GammonSettings { hidden: Units(1.0), ..GammonSettings::default() }, 0);
    let (weights, to_win) = (&mut learner.player.network.weights, 199 * 16);
    weights.fill(0.0);
    weights[to_win] = 2.0;
    let game = [position(&[(6, 2)], &[(1, 1)]), position(&[(1, 1)], &[(2, 1)]), position(&[(2, 1)], &[])];
    let mut explanation = Explanation::default();
    learner.learn(&game, &mut Scratch::default(), &mut explanation);
    let [last, first] = explanation.game_updates()[..] else { panic!("there are two updates") };

    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    // The unit is at 1/2, so V = σ(1). The winner's target is 1.
    let (old, step) = (sigmoid(1.0), 0.06 * (1.0 - sigmoid(1.0)));
    // The unit's sum moves by its blame times the squares of its inputs: two points, two trays, the turn and the bias.
    let unit = sigmoid(step * 2.0 * 0.25 * (4.0 + 2.0 * (14.0_f64 / 15.0).powi(2)));
    let new = sigmoid((2.0 + step * 0.5) * unit + step);
    let wins = [last.old, last.target, last.new, first.target].map(|chances| f64::from(chances.win()));
    // The loser's target blends the other side of that estimate with the loss.
    assert_close(&wins, &[old, 1.0, new, 0.5 * (1.0 - old) + 0.5 * 0.0], 1e-5);
}

#[test]
fn the_search_averages_the_best_replies() {
    // Two chequers on the 6 point come off in one turn only with 6-6, 5-5, 4-4 or 3-3.
    let race = position(&[(3, 1), (1, 2)], &[(6, 2)]);
    let best = Player::untrained(Inputs::Raw, 8, 0).rank(&race, Dice(6, 5), 3, &mut Scratch::default())[0];
    assert_close(&[best.chances.win().into()], &[32.0 / 36.0], 1e-6);
    assert_eq!(Chances([0.6, 0.2, 0.0, 0.1, 0.0]).for_the_opponent().0[1..], [0.1, 0.0, 0.2, 0.0]);
}

#[test]
fn candidates_are_valued_as_they_would_be_alone() {
    let (player, scratch) = (Player::shipped(), &mut Scratch::default());
    for (position, dice, _) in cases("backgammon/moves.jsonl").into_iter().step_by(10) {
        for candidate in player.rank(&position, dice, 1, scratch) {
            assert!(
                (candidate.chances.equity() + player.value(&candidate.result, scratch).equity()).abs() < 1e-4
            );
        }
    }
}

#[test]
fn the_shipped_network_is_as_strong_as_the_docs_say() {
    assert!(mean_loss(Player::shipped(), 1) <= 0.009);
    assert!(mean_loss(Player::shipped(), 2) <= 0.005);
}

/// The reference network loses 0.039 after 10,000 games, with 20% between samples.
#[test]
fn training_matches_the_reference_on_any_number_of_threads() {
    let trained = |seed, games: u64| {
        let mut school = ParallelTrainer::new(&GammonSettings::default(), seed);
        while school.player().games < games {
            school.round(games, school.player().games as f64 / games as f64);
        }
        school.player().clone()
    };
    assert_between(mean(&each_seed(2, |seed| mean_loss(&trained(seed, 10_000), 1))), 0.0, 0.039 * 1.2);
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| trained(1, 50));
    assert!(alone == trained(1, 50) && alone.games == 50);
    assert_eq!(Player::from_bytes(&alone.to_bytes()), Ok(alone));
}

/// The lesson at a twentieth of its length.
#[test]
fn the_lesson_and_its_buttons() {
    let players = each_seed(4, |button| {
        let mut lesson = preset("td-gammon", &["episodes=5000", "alpha_over=10000"]);
        if let Some(button) = lesson.lesson.try_this.get(button as usize).cloned() {
            lesson.try_this(&button, Default::default()).unwrap();
        }
        let run = finished(&puzzlebox::experiment::Experiment::new(lesson).unwrap(), 0, 0);
        run.self_play().unwrap().player().clone()
    });
    let [expert, tiny, outcomes, usual] = [0, 1, 2, 3].map(|index| mean_loss(&players[index], 1));
    assert!(expert < usual && usual < outcomes.min(tiny), "{expert} {usual} {outcomes} {tiny}");
    for player in [&players[1], &players[3]] {
        assert!(
            mean(&each_seed(100, |pair| pair_of_games(player, None, pair, &mut Scratch::default()))) > 2.0
        );
    }
}

#[test]
fn time_runs_backwards_through_games_and_changes() {
    let text = r#"Preset(world: Backgammon, episodes: 60, agents: [(learner: TdGammon(hidden: 10))],
        changes: [(after: 30, set: {"alpha": 0})])"#;
    let lesson = experiment(text, &[]);
    let mut timeline = Timeline::new(lesson.watched_run(0, 0), 1 << 20);
    let mut weights = Vec::new();
    for (tick, step) in [(59, Moment::END), (40, 3), (20, Moment::END), (29, Moment::END)] {
        let (stop, mut straight) = (Stop { episode: tick, step, ..Stop::NEVER }, lesson.run(0, 0));
        advance(&mut *straight, stop);
        assert!(timeline.seek(stop, PATIENT));
        let [sought, straight] = [timeline.run(), &*straight].map(|run| run.self_play().unwrap());
        assert!(sought.player() == straight.player() && sought.game.positions == straight.game.positions);
        assert_eq!(
            timeline.explanation().unwrap().game_updates().len(),
            if step == 3 { 0 } else { sought.game.turns() }
        );
        weights.push(sought.player().network.weights.clone());
    }
    assert!(weights[0] == weights[3] && weights[0] != weights[2]);
}

#[test]
fn version_1_weights_still_open_and_play_the_same() {
    let player = files::read_weights(&data("frozen/version-1.weights")).unwrap();
    let best = player.rank(&Position::START, Dice(3, 1), 1, &mut Scratch::default())[0];
    assert_eq!((player.games, &best.result.id()[..]), (200, "wnPwATDgc/ABMA"));
    assert_close(&[best.chances.equity().into()], &[-0.013617], 1e-5);
    assert!(files::read_weights(&data("README.md")).unwrap_err().0.contains("README.md: this is not"));
}

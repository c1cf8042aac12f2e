//! What the curves' bands and smoothing mean.

use puzzlebox::experiment::{Axis, Curve, Series, Style};
use puzzlebox::run::{Clock, Metric};

use crate::support::*;

fn series(values: &[f64], steps: &[f32]) -> Series {
    Series {
        values: values.to_vec(),
        steps: steps.to_vec(),
        looping: vec![false; values.len()],
        diverged: false,
    }
}

fn curve(all: &[Series], metric: Metric, axis: Axis) -> Curve {
    Curve::of(
        &all.iter().collect::<Vec<_>>(),
        &[1, 2],
        Clock::Episodes,
        metric,
        Style { axis, is_median: metric.is_about_greedy_policy() },
        1,
    )
}

#[test]
fn the_band_is_a_t_interval_and_one_seed_has_none() {
    let seeds = [1.0, 2.0, 3.0].map(|score| series(&[score], &[1.0]));
    let three = curve(&seeds, Metric::Return, Axis::Clock);
    assert_close(&[three.low[0], three.centre[0], three.high[0]], &[2.0 - 2.484, 2.0, 2.0 + 2.484], 1e-3);
    assert!(curve(&seeds[..1], Metric::Return, Axis::Clock).low[0].is_nan());
}

#[test]
fn greedy_return_plots_the_median_so_that_one_loop_does_not_swamp_it() {
    let seeds = [-17.0, -10_000.0, -15.0].map(|score| series(&[score], &[1.0]));
    assert_eq!(curve(&seeds, Metric::GreedyReturn, Axis::Clock).centre, [-17.0]);
}

#[test]
fn a_diverged_seed_is_counted_and_left_out() {
    let seeds = [series(&[1.0], &[1.0]), Series { diverged: true, ..series(&[1e30], &[1.0]) }];
    let curve = curve(&seeds, Metric::Return, Axis::Clock);
    assert_eq!((curve.centre[0], curve.seeds, curve.diverged), (1.0, 1, 1));
}

#[test]
fn smoothing_keeps_a_constant_and_never_moves_earlier_points() {
    assert_eq!(series(&[3.0; 20], &[]).smoothed(7), [3.0; 20]);
    let longer = series(&[1.0, 2.0, 6.0, -50.0, 9.0], &[]).smoothed(2);
    assert_eq!(series(&[1.0, 2.0, 6.0], &[]).smoothed(2), longer[..3]);
    assert_eq!(longer, [1.0, 1.5, 4.0, -22.0, -20.5]);
}

#[test]
fn by_steps_each_seed_counts_the_episode_that_it_is_in() {
    let seeds = [series(&[-2.0, -8.0], &[2.0, 10.0]), series(&[-20.0, -4.0], &[20.0, 24.0])];
    let curve = curve(&seeds, Metric::Return, Axis::Steps);
    assert_eq!((curve.x, curve.centre), (vec![5.0, 10.0], vec![-14.0, -14.0]));
}

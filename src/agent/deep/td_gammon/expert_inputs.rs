//! Hand-made inputs: what a player counts at a glance, and a small network is slow to work out.
//!
//! Sets of points are bits. The shots are a close count, not an exact one: they ignore forced moves.

use crate::world::backgammon::{BAR, HOME, Position, Side, from_the_other_side, pips, points_with};

const PER_SIDE: usize = 9;
pub(super) const COUNT: usize = 2 * PER_SIDE + 3;

pub(super) fn of(position: &Position) -> [f32; COUNT] {
    let Position { on_roll, waiting } = position;
    let mut inputs = [0.0; COUNT];
    let (mine, theirs) = (pips(on_roll) as f32, pips(waiting) as f32);
    // The roll is worth about four pips, and a lead means more when less of the race is left.
    let lead = ((theirs - mine + 4.0) / (mine + theirs + 8.0).sqrt() / 3.0).clamp(-2.0, 2.0);
    let (sides, rest) = inputs.split_at_mut(2 * PER_SIDE);
    if rearmost(on_roll) + rearmost(waiting) > BAR as u32 {
        sides[..PER_SIDE].copy_from_slice(&in_contact(on_roll, waiting));
        sides[PER_SIDE..].copy_from_slice(&in_contact(waiting, on_roll));
        rest[0] = lead / 2.0;
    } else {
        (rest[1], rest[2]) = (1.0, lead);
    }
    inputs
}

fn rearmost(side: &Side) -> u32 {
    points_with(side, 1).checked_ilog2().unwrap_or(0)
}

/// One side's prospects against the other's blots and blocks.
fn in_contact(side: &Side, other: &Side) -> [f32; PER_SIDE] {
    let (own, last) = (points_with(side, 1), rearmost(side));
    let blocked = from_the_other_side(points_with(other, 2));
    let blots = from_the_other_side(points_with(other, 1)) & !blocked;
    let onward = |points: u32, die: u32| points >> die & !blocked;
    let on_bar = u32::from(side[BAR]);

    // Each of these adds up over the 36 rolls.
    let (mut shots, mut double_shots, mut pips_lost, mut escapes, mut entries) = (0, 0, 0, 0, 0);
    let mut count = |ways: u32, reached: u32, run: &dyn Fn(u32) -> u32| {
        let hit = reached & blots;
        shots += ways * u32::from(hit != 0);
        double_shots += ways * u32::from(hit & hit.wrapping_sub(1) != 0);
        pips_lost += ways * (hit | 1).ilog2();
        escapes += ways * u32::from(run(1 << last) != 0);
        entries += ways * u32::from(run(1 << BAR) != 0);
    };
    for high in 1..=6 {
        for low in 1..high {
            let reach = |first, second| match (on_bar, onward(1 << BAR, first)) {
                (0, _) => onward(own | onward(own, first), second),
                (1, entered @ 1..) => entered | onward(own | entered, second),
                (_, entered) => entered,
            };
            let run = |from| onward(onward(from, high), low) | onward(onward(from, low), high);
            count(2, reach(high, low) | reach(low, high), &run);
        }
        let entered = if on_bar > 0 { onward(1 << BAR, high) } else { 0 };
        let free_moves = if on_bar > 0 && entered == 0 { 0 } else { 4_u32.saturating_sub(on_bar) };
        let reached = (0..free_moves).fold(entered, |reached, _| reached | onward(own | reached, high));
        count(1, reached, &|from| onward(onward(from, high), high));
    }

    let closed = (blocked >> (BAR - HOME)).count_ones();
    let ahead = blocked & ((1 << last) - 1);
    let longest_prime =
        std::iter::successors(Some(ahead), |run| Some(run & run >> 1)).take_while(|&run| run != 0).count();
    let of_36 = |ways: u32| ways as f32 / 36.0;
    [
        of_36(shots),
        of_36(double_shots),
        of_36(pips_lost) / 12.0,
        1.0 - of_36(escapes),
        1.0 - of_36(entries),
        of_36(closed * closed),
        of_36(closed * closed) * on_bar.min(2) as f32,
        of_36((longest_prime.min(6) as u32).pow(2)),
        last as f32 / 25.0 - 0.5,
    ]
}

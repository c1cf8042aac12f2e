//! The rules of movement.

use smallvec::SmallVec;

use super::{BAR, Dice, HOME, OFF, Position, from_the_other_side, points_with};

/// One chequer moved by one die.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub from: usize,
    pub to: usize,
    pub hits: bool,
}

/// The points in a set, from the highest down.
#[inline]
fn descending(mut points: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let point = points.checked_ilog2()?;
        points ^= 1 << point;
        Some(point as usize)
    })
}

impl Position {
    /// The points from which the player on roll may move by this die.
    #[inline]
    fn sources(&self, die: u8) -> u32 {
        let own = points_with(&self.on_roll, 1);
        let open = !from_the_other_side(points_with(&self.waiting, 2)) & !(1 << OFF);
        let movable = if self.on_roll[BAR] > 0 { 1 << BAR } else { own };
        let bearing_off = match own.checked_ilog2() {
            // A die that is larger than needed bears off only from the highest point.
            Some(highest) if highest as usize <= HOME => own & 1 << highest.min(die.into()),
            _ => 0,
        };
        movable & open << die | bearing_off
    }

    #[inline]
    fn step(&self, from: usize, die: u8) -> (Step, Self) {
        let (to, mut next) = (from.saturating_sub(die.into()), *self);
        let hits = to != OFF && self.waiting[BAR - to] == 1;
        next.on_roll[from] -= 1;
        next.on_roll[to] += 1;
        next.waiting[BAR - to] -= u8::from(hits);
        next.waiting[BAR] += u8::from(hits);
        (Step { from, to, hits }, next)
    }

    /// Lists every distinct position that a whole turn can leave, with the opponent on roll.
    /// There are none if nothing can be played.
    pub fn results(&self, dice: Dice, results: &mut Vec<Self>) {
        let (high, low) = (dice.0.max(dice.1), dice.0.min(dice.1));
        results.clear();
        // As many dice as possible must be played, and if only one of two can be, the larger.
        let ways: &[&[&[u8]]] = if high == low {
            &[&[&[high; 4]], &[&[high; 3]], &[&[high; 2]], &[&[high]]]
        } else {
            &[&[&[high, low], &[low, high]], &[&[high]], &[&[low]]]
        };
        for orders in ways {
            for order in *orders {
                // One order of two dice can repeat the other's results, or bear off by either die.
                self.play_all(order, BAR, high != low, results);
            }
            if !results.is_empty() {
                break;
            }
        }
    }

    /// Any turn can be played from its highest source down, so no other order is tried.
    fn play_all(&self, dice: &[u8], highest: usize, may_repeat: bool, results: &mut Vec<Self>) {
        let [die, rest @ ..] = dice else { return };
        for from in descending(self.sources(*die) & ((2 << highest) - 1)) {
            let next = self.step(from, *die).1;
            if !rest.is_empty() {
                next.play_all(rest, from, may_repeat, results);
            } else if !(may_repeat && results.contains(&next.swapped())) {
                results.push(next.swapped());
            }
        }
    }
}

/// A turn that is being played one chequer at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct PartTurn {
    /// The mover is still on roll.
    pub position: Position,
    pub dice_left: SmallVec<[u8; 4]>,
    pub steps: SmallVec<[Step; 4]>,
}

impl PartTurn {
    /// A turn in which no chequer has moved yet.
    pub fn new(position: Position, Dice(a, b): Dice) -> Self {
        let dice_left =
            if a == b { SmallVec::from([a; 4]) } else { SmallVec::from_slice(&[a.max(b), a.min(b)]) };
        Self { position, dice_left, steps: SmallVec::new() }
    }

    /// Each way to move one more chequer, whether or not it leads to a legal turn.
    fn onward(&self) -> impl Iterator<Item = Self> {
        let is_new = |index: &usize| *index == 0 || self.dice_left[*index] != self.dice_left[0];
        (0..self.dice_left.len()).filter(is_new).flat_map(move |index| {
            descending(self.position.sources(self.dice_left[index])).map(move |from| {
                let mut next = self.clone();
                let (step, position) = self.position.step(from, next.dice_left.remove(index));
                next.steps.push(step);
                Self { position, ..next }
            })
        })
    }

    /// A way to finish the turn in one of these results.
    pub fn finished_in(&self, results: &[Position]) -> Option<Self> {
        match self.onward().next() {
            None => results.contains(&self.position.swapped()).then(|| self.clone()),
            Some(_) => self.onward().find_map(|next| next.finished_in(results)),
        }
    }

    /// Each way to move one more chequer from which the turn can still end in one of these results.
    pub fn choices(&self, results: &[Position]) -> Vec<Self> {
        self.onward().filter(|next| next.finished_in(results).is_some()).collect()
    }
}

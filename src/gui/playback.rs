//! Turns the passing of time into moves of the cursor.

use crate::run::{Clock, Moment};
use crate::worker::player::CursorMove;

/// How long the middle of a run takes at the automatic speed, in seconds.
const MIDDLE_SECONDS: f64 = 13.0;
/// A longer pause between frames is not made up for.
const LONGEST_FRAME: f64 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Speed {
    /// Starts slowly, speeds up to finish in about twenty seconds, and walks the last episode.
    #[default]
    Auto,
    StepsPerSecond(u32),
    FlatOut,
}

impl Speed {
    /// The slider's stops, in order.
    pub fn all() -> Vec<Self> {
        let rates = [1, 2, 4, 8, 15, 30, 60, 200, 1000, 10_000, 100_000].map(Self::StepsPerSecond);
        [&[Self::Auto][..], &rates, &[Self::FlatOut]].concat()
    }

    pub fn position(self) -> usize {
        Self::all().iter().position(|&speed| speed == self).unwrap_or(0)
    }

    pub fn label(self) -> String {
        match self {
            Self::Auto => "auto".to_owned(),
            Self::StepsPerSecond(rate) if rate >= 1000 => format!("{}k steps/s", rate / 1000),
            Self::StepsPerSecond(rate) => format!("{}/s", crate::format::counted(rate.into(), "step")),
            Self::FlatOut => "flat out".to_owned(),
        }
    }
}

#[derive(Default)]
pub struct Playback {
    pub speed: Speed,
    pub is_playing: bool,
    /// Seconds that have passed and not yet been turned into steps.
    credit: f64,
}

impl Playback {
    pub fn pass_time(&mut self, seconds: f64) {
        self.credit = if self.is_playing { self.credit + seconds.min(LONGEST_FRAME) } else { 0.0 };
    }

    /// The move that is due, if any: where to go, and how to travel on from there.
    pub fn next_move(&mut self, cursor: Moment, clock: Clock, length: u64) -> Option<(Moment, CursorMove)> {
        let (tick, all) = (cursor.tick as f64, length as f64);
        let is_over = cursor.step == Moment::END;
        let step = if is_over { 0.0 } else { cursor.step as f64 };
        let is_last = cursor.tick + u64::from(is_over) + 1 >= length;
        // Each rate grows with the distance covered, so a run of any length takes about as long.
        let steps_per_second = match self.speed {
            Speed::FlatOut => return Some((cursor, CursorMove::ToTheEnd)),
            Speed::StepsPerSecond(rate) => rate.into(),
            Speed::Auto if clock == Clock::Steps => 5.0 + tick * (all / 10.0).ln().max(1.0) / 18.0,
            Speed::Auto if cursor.tick == 0 && !is_over => 5.0 + 1.3 * step,
            Speed::Auto if is_last => 4.0 + 0.1 * step + (step - 30.0).max(0.0),
            Speed::Auto => {
                let head_start = (all / 50.0).max(3.0);
                let ticks =
                    self.spend((tick + head_start) * (1.0 + all / head_start).ln() / MIDDLE_SECONDS)?;
                let finished = cursor.tick + u64::from(is_over) + ticks;
                return Some((clock.after(finished.min(length - 1)), CursorMove::Stay));
            }
        };
        Some((cursor, CursorMove::Steps(self.spend(steps_per_second)?)))
    }

    /// How many whole units are due at this rate.
    fn spend(&mut self, per_second: f64) -> Option<u64> {
        let due = (self.credit.min(LONGEST_FRAME + 1.0 / per_second) * per_second).floor();
        (due >= 1.0).then(|| {
            self.credit = (self.credit - due / per_second).min(1.0 / per_second);
            due as u64
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_automatic_speed_finishes_in_about_twenty_seconds() {
        for length in [40, 500, 100_000] {
            let mut playback = Playback { is_playing: true, ..Playback::default() };
            let (mut cursor, mut frames) = (Moment::default(), 0);
            while cursor < Clock::Episodes.after(length) {
                frames += 1;
                playback.pass_time(1.0 / 60.0);
                let Some((from, travel)) = playback.next_move(cursor, Clock::Episodes, length) else {
                    continue;
                };
                cursor = match travel {
                    CursorMove::Steps(_) if from.step == Moment::END => {
                        Moment { tick: from.tick + 1, step: 0 }
                    }
                    CursorMove::Steps(count) => Moment { step: from.step + count, ..from },
                    _ => from,
                };
                // The first episode takes 800 steps, and the last 17.
                if cursor.step >= if cursor.tick == 0 { 800 } else { 17 } {
                    cursor.step = Moment::END;
                }
            }
            assert!((15..26).contains(&(frames / 60)), "{length} episodes took {} s", frames / 60);
        }
    }
}

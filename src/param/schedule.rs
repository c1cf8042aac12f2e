//! Parameters that change by rule as a run goes on.

use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::{Param, Setting, Tunable};
use crate::{choice, number};

choice! {
    /// How the parameter moves from its value toward a final one as the count n grows from 0: not at
    /// all, in a straight line, by a factor each time, or as delay / (delay + n).
    Shape("schedule", "Schedule"), live false {
        Constant: "constant", Linear: "linear", Exponential: "exponential", Harmonic: "like 1/n",
    }
}
choice! {
    /// What the schedule counts: episodes, steps, or visits. Visits are counted for each state, and
    /// for a step size, for each estimate.
    Pace("clock", "Counting"), live false { Episode: "episodes", Step: "steps", Visit: "visits" }
}
number! {
    /// The value that the schedule ends at.
    To("to", "Ends at") = 0.0, Real [f64::MIN, f64::MAX], slider [0.0, 1.0], live false
}
number! {
    /// The count at which a linear schedule reaches its end.
    Over("over", "Over") = 100.0, Count [1.0, 1e12], slider [1.0, 1e5], live false
}
number! {
    /// An exponential schedule multiplies the distance to its end by this at each count.
    Factor("factor", "Factor") = 0.995, Real [0.0, 1.0], slider [0.9, 1.0], live false
}
number! {
    /// The count at which a 1/n schedule is half way. 1 gives 1, 1/2, 1/3…, and 60 gives 60/(59 + n).
    Delay("delay", "Delay") = 1.0, Count [1.0, 1e12], slider [1.0, 1e3], live false
}

impl Shape {
    /// Whether it makes use of the part of a schedule with this name.
    pub fn uses(self, part: &str) -> bool {
        match part {
            "clock" | "to" => self != Self::Constant,
            "over" => self == Self::Linear,
            "factor" => self == Self::Exponential,
            "delay" => self == Self::Harmonic,
            _ => true,
        }
    }
}

/// A parameter that can follow a schedule. [`scheduled!`](crate::scheduled) declares one.
pub trait Scheduled: Setting + Copy + Default + Send + Sync + 'static {
    /// The declarations of the schedule's parts, named after this parameter.
    const PARTS: &'static [Param; 6];
}

/// Lets a parameter follow a schedule, whose parts are then set as `NAME_schedule`, `NAME_clock` and so on.
#[macro_export]
macro_rules! scheduled {
    ($type:ident, $name:literal) => {
        impl $crate::param::Scheduled for $type {
            const PARTS: &'static [$crate::param::Param; 6] = {
                use $crate::param::Param;
                use $crate::param::schedule::{Delay, Factor, Over, Pace, Shape, To};
                &[
                    Param { name: concat!($name, "_schedule"), ..*Shape::PARAM },
                    Param { name: concat!($name, "_clock"), ..*Pace::PARAM },
                    Param { name: concat!($name, "_to"), kind: $type::PARAM.kind, ..*To::PARAM },
                    Param { name: concat!($name, "_over"), ..*Over::PARAM },
                    Param { name: concat!($name, "_factor"), ..*Factor::PARAM },
                    Param { name: concat!($name, "_delay"), ..*Delay::PARAM },
                ]
            };
        }
    };
}

/// One part of `P`'s schedule, which answers to its own name and range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(transparent, bound = "T: Serialize")]
struct Part<T, P, const INDEX: usize>(T, #[serde(skip)] PhantomData<P>);

impl<T: Setting, P: Scheduled, const INDEX: usize> Setting for Part<T, P, INDEX> {
    fn param(&self) -> &'static Param {
        &P::PARTS[INDEX]
    }

    fn number(&self) -> f64 {
        self.0.number()
    }

    fn store(&mut self, number: f64) {
        self.0.store(number);
    }
}

impl<'de, T: Setting + Deserialize<'de>, P: Scheduled, const INDEX: usize> Deserialize<'de>
    for Part<T, P, INDEX>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (part, param) = (T::deserialize(deserializer)?, &P::PARTS[INDEX]);
        param.check(&param.value(part.number())).map(|_| Self(part, PhantomData)).map_err(de::Error::custom)
    }
}

/// How the parameter `P` changes. Both its ends lie in `P`'s range, so it never leaves it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound = "P: Scheduled")]
pub struct Schedule<P> {
    /// It has no default, since a schedule without a shape would do nothing.
    shape: Part<Shape, P, 0>,
    #[serde(default)]
    clock: Part<Pace, P, 1>,
    #[serde(default)]
    to: Part<To, P, 2>,
    #[serde(default)]
    over: Part<Over, P, 3>,
    #[serde(default)]
    factor: Part<Factor, P, 4>,
    #[serde(default)]
    delay: Part<Delay, P, 5>,
}

impl<P: Scheduled> Schedule<P> {
    /// 1, 1/2, 1/3… of the starting value, by visits. From a step size of 1, that takes plain averages.
    pub fn one_over_visits() -> Self {
        Self {
            shape: Part(Shape::Harmonic, PhantomData),
            clock: Part(Pace::Visit, PhantomData),
            ..Self::default()
        }
    }

    /// Whether the value never changes.
    pub fn is_constant(&self) -> bool {
        self.shape.0 == Shape::Constant
    }

    #[inline(always)]
    fn course(&self) -> ScheduleCurve {
        ScheduleCurve {
            shape: self.shape.0,
            pace: self.clock.0,
            to: self.to.0.0,
            over: self.over.0.0,
            factor: self.factor.0.0,
            delay: self.delay.0.0,
        }
    }
}

impl<P: Scheduled> Tunable for Schedule<P> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        vec![
            &mut self.shape,
            &mut self.clock,
            &mut self.to,
            &mut self.over,
            &mut self.factor,
            &mut self.delay,
        ]
    }
}

/// A schedule's numbers, whichever parameter it belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScheduleCurve {
    pub shape: Shape,
    pub pace: Pace,
    pub to: f64,
    pub over: f64,
    pub factor: f64,
    pub delay: f64,
}

impl ScheduleCurve {
    /// From the values of a schedule's settings, in their order.
    pub fn from_numbers([shape, pace, to, over, factor, delay]: [f64; 6]) -> Self {
        Self { shape: Shape::ALL[shape as usize], pace: Pace::ALL[pace as usize], to, over, factor, delay }
    }

    /// The value once `count` have gone by.
    #[inline]
    pub fn at(&self, start: f64, count: f64) -> f64 {
        let remaining = match self.shape {
            Shape::Constant => return start,
            Shape::Linear => (1.0 - count / self.over).max(0.0),
            Shape::Exponential => libm::pow(self.factor, count),
            Shape::Harmonic => self.delay / (self.delay + count),
        };
        self.to + (start - self.to) * remaining
    }
}

/// A parameter, its schedule, and the counts that the schedule goes by.
#[derive(Clone, Debug)]
pub struct Clocked<P> {
    start: P,
    schedule: Schedule<P>,
    /// Steps or episodes.
    count: u64,
    /// By entry, as far as any has been visited.
    visits: Vec<u32>,
}

impl<P: Scheduled> Clocked<P> {
    /// A value at the start of its schedule.
    pub fn new(start: P, schedule: Schedule<P>) -> Self {
        Self { start, schedule, count: 0, visits: Vec::new() }
    }

    /// Its present value for an entry, such as a state.
    #[inline]
    pub fn now(&self, entry: usize) -> f64 {
        let count = if self.schedule.clock.0 == Pace::Visit {
            self.visits.get(entry).map_or(0, |&visits| visits.into())
        } else {
            self.count
        };
        self.schedule.course().at(self.start.number(), count as f64)
    }

    /// The value that it tends to.
    pub fn limit(&self) -> f64 {
        self.schedule.course().at(self.start.number(), f64::INFINITY)
    }

    /// Counts a visit, for a schedule that goes by them.
    #[inline]
    pub fn visit(&mut self, entry: usize) {
        if self.schedule.clock.0 == Pace::Visit {
            if entry >= self.visits.len() {
                self.visits.resize(entry + 1, 0);
            }
            self.visits[entry] = self.visits[entry].saturating_add(1);
        }
    }

    /// Counts a step, and perhaps an episode.
    #[inline]
    pub fn end_step(&mut self, ends_episode: bool) {
        self.count += u64::from(ends_episode || self.schedule.clock.0 == Pace::Step);
    }

    /// Its size, for the timeline's budget.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.visits[..])
    }
}

impl<P: Scheduled> Tunable for Clocked<P> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        // A change in mid-run ends the schedule, by making its shape constant.
        vec![&mut self.start, &mut self.schedule.shape]
    }
}

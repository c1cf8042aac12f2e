//! Moves as players write them, such as `24/18 13/11*`.

use super::{BAR, Dice, OFF, PartTurn, Position, Step};

impl Position {
    /// The steps that lead to one of a roll's results. None are needed if nothing could be played.
    pub fn steps_to(&self, dice: Dice, result: &Self) -> Vec<Step> {
        PartTurn::new(*self, dice).finished_in(&[*result]).map_or_else(Vec::new, |turn| turn.steps.to_vec())
    }

    /// Names the play that leads to a result. A star marks a hit.
    pub fn describe(&self, dice: Dice, result: &Self) -> String {
        let mut steps = self.steps_to(dice, result);
        steps.sort_by_key(|step| std::cmp::Reverse((step.from, step.to, step.hits)));
        let mut journeys: Vec<Step> = Vec::new();
        for step in steps {
            match journeys.iter_mut().find(|journey| journey.to == step.from && !journey.hits) {
                Some(journey) => *journey = Step { from: journey.from, ..step },
                None => journeys.push(step),
            }
        }
        let place = |point: usize| match point {
            BAR => "bar".to_owned(),
            OFF => "off".to_owned(),
            _ => point.to_string(),
        };
        let name = |same: &[Step]| {
            let star = if same.iter().any(|journey| journey.hits) { "*" } else { "" };
            let times = if same.len() > 1 { format!("({})", same.len()) } else { String::new() };
            format!("{}/{}{star}{times}", place(same[0].from), place(same[0].to))
        };
        let names: Vec<String> =
            journeys.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to)).map(name).collect();
        if names.is_empty() { "no move".to_owned() } else { names.join(" ") }
    }
}

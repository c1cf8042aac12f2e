//! Writes an update out as a worked line: once in symbols, and once with its numbers.

use crate::agent::probe::{ActorUpdate, Backup, Source, Update};
use crate::choice;
use crate::format::{fixed, significant};
use crate::world::Environment;

choice! {
    /// The letter for a state's value: V as in Sutton & Barto, or U as in Russell & Norvig.
    Notation("notation", "Notation"), live true { V: "V, value", U: "U, utility" }
}

impl Notation {
    /// The letter for a state's value.
    pub fn letter(self) -> &'static str {
        if self == Self::U { "U" } else { "V" }
    }

    /// The name of one estimate, such as `Q((3,0), up)`.
    pub fn entry(self, world: &Environment, state: usize, action: Option<usize>) -> String {
        match action {
            Some(action) => format!("Q({}, {})", world.state_name(state), world.action_name(action)),
            None => format!("{}({})", self.letter(), world.state_name(state)),
        }
    }

    /// Rewrites a rule's text for an update of an action's value, or else of a state's.
    pub fn apply(self, text: &str, is_by_action: bool) -> String {
        let by_state =
            || text.replace("Q(s,a)", "V(s)").replace("Q(s′,a′)", "V(s′)").replace("e(s,a)", "e(s)");
        let text = if is_by_action { text.to_owned() } else { by_state() };
        if self == Self::U {
            text.replace("V(", "U(").replace(" V ", " U ").replace(" in V", " in U")
        } else {
            text
        }
    }
}

/// Where a term's number came from, so that it can be coloured like that place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermKind {
    Plain,
    /// The estimate being updated, before and after.
    Old,
    New,
    Reward,
    /// What the target read from other estimates.
    Next,
}

/// A piece of a written update.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub text: String,
    pub kind: TermKind,
}

/// An update, in symbols and in numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkedUpdate {
    pub symbols: Vec<Term>,
    pub numbers: Vec<Term>,
}

/// A sum of more terms than this is shown as its total.
const MAX_TERMS: usize = 4;

impl WorkedUpdate {
    /// Estimates are shown with `decimals` decimals, or more where they would all round to nothing.
    pub fn new(update: &Update, sources: &[Source], notation: Notation, decimals: usize) -> Self {
        use TermKind::{New, Next, Old, Plain, Reward};
        let rule = update.rule;
        let decimals = Self::decimals(update, decimals);
        let (estimate, given) = (|x| fixed(x, decimals), |x| significant(x, 4));
        let mut worked = Self::default();
        let mut write = |symbol: &str, number: &str, kind| {
            worked.symbols.push(Term { text: notation.apply(symbol, update.action.is_some()), kind });
            worked.numbers.push(Term { text: number.to_owned(), kind });
        };

        write(rule.estimate, &estimate(update.new), New);
        write(" ← ", " ← ", Plain);
        if let Some(alpha) = update.alpha {
            write(rule.estimate, &estimate(update.old), Old);
            let (symbol, trace) = if rule.uses_traces {
                (if update.is_shared { " e·∇" } else { " e" }, format!(" × {}", given(update.eligibility)))
            } else if update.is_shared {
                (" ‖∇‖²", format!(" × {}", given(update.eligibility)))
            } else {
                ("", String::new())
            };
            write(
                &format!(" + {}{symbol} [ ", rule.step_size),
                &format!(" + {}{trace} [ ", given(alpha)),
                Plain,
            );
        } else if !rule.operator.is_empty() {
            write(&format!("{} [ ", rule.operator), "", Plain);
        }
        write(rule.reward, &given(update.reward), Reward);
        let next_value = match rule.backup {
            Backup::Expectation if (2..=MAX_TERMS).contains(&sources.len()) => {
                let term =
                    |source: &Source| format!("{}×{}", significant(source.weight, 3), estimate(source.value));
                format!("({})", sources.iter().map(term).collect::<Vec<_>>().join(" + "))
            }
            _ => estimate(update.next_value),
        };
        if !rule.next_value.is_empty() {
            write(&format!(" + {} ", rule.discount), &format!(" + {} × ", given(update.gamma)), Plain);
            write(rule.next_value, &next_value, Next);
        }
        if update.alpha.is_some() {
            write(" − ", if update.old < 0.0 { " + " } else { " − " }, Plain);
            write(rule.estimate, &estimate(update.old.abs()), Old);
            write(" ]", " ]", Plain);
            if update.correction != 0.0 {
                write(
                    if update.is_shared { " + the rest" } else { " + α d (e − 1)" },
                    &format!(" + {}", given(update.correction)),
                    Plain,
                );
            }
        } else if !rule.operator.is_empty() {
            write(" ]", "", Plain);
        }
        worked
    }

    /// An actor's update as one line, with its numbers. `action` is the name of the action taken.
    pub fn actor(update: &ActorUpdate, action: &str, notation: Notation) -> Vec<Term> {
        let percent = |chance: f64| format!("{}%", fixed(100.0 * chance, 2));
        let terms = [
            (
                notation.apply(&format!("actor: h += α {} ∇ln π = ", update.signal_name), false),
                TermKind::Plain,
            ),
            (format!("{} × ", significant(update.alpha, 3)), TermKind::Plain),
            (significant(update.signal, 3), TermKind::Old),
            (format!(" × ∇ln π;  π({action}) {} → ", percent(update.old_chance)), TermKind::Plain),
            (percent(update.new_chance), TermKind::New),
        ];
        terms.map(|(text, kind)| Term { text, kind }).into()
    }

    /// How many decimals show this update: at least `decimals`.
    pub fn decimals(update: &Update, decimals: usize) -> usize {
        let largest = update.old.abs().max(update.new.abs()).max(update.next_value.abs());
        let needed = if largest.is_normal() { 2.0 - largest.log10().floor() } else { 0.0 };
        (needed.clamp(0.0, 6.0) as usize).max(decimals)
    }

    /// The terms as plain text.
    pub fn text(terms: &[Term]) -> String {
        terms.iter().map(|term| term.text.as_str()).collect()
    }
}

//! Writes an update out as a worked line: once in symbols, and once with its numbers.

use crate::agent::probe::{Backup, Source, Update};
use crate::choice;
use crate::words::{fixed, significant};

choice! {
    /// The letter for a state's value: V as in Sutton & Barto, or U as in Russell & Norvig.
    Notation("notation", "Notation"), live true { V: "V, value", U: "U, utility" }
}

impl Notation {
    pub fn letter(self) -> &'static str {
        if self == Self::U { "U" } else { "V" }
    }

    /// Rewrites text that uses V.
    pub fn apply(self, text: &str) -> String {
        if self == Self::U { text.replace("V(", "U(").replace(" in V", " in U") } else { text.to_owned() }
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

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub text: String,
    pub kind: TermKind,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Worked {
    pub symbols: Vec<Term>,
    pub numbers: Vec<Term>,
}

/// A sum of more terms than this is shown as its total.
const MAX_TERMS: usize = 4;

impl Worked {
    /// Estimates are shown with `decimals` decimals, or more where they would all round to nothing.
    pub fn new(update: &Update, sources: &[Source], notation: Notation, decimals: usize) -> Self {
        use TermKind::{New, Next, Old, Plain, Reward};
        let rule = update.rule;
        let decimals = Self::decimals(update, decimals);
        let (estimate, given) = (|x| fixed(x, decimals), |x| significant(x, 4));
        let mut worked = Self::default();
        let mut write = |symbol: &str, number: &str, kind| {
            worked.symbols.push(Term { text: notation.apply(symbol), kind });
            worked.numbers.push(Term { text: number.to_owned(), kind });
        };

        write(rule.estimate, &estimate(update.new), New);
        write(" ← ", " ← ", Plain);
        if let Some(alpha) = update.alpha {
            write(rule.estimate, &estimate(update.old), Old);
            write(" + α [ ", &format!(" + {} [ ", given(alpha)), Plain);
        } else if !rule.operator.is_empty() {
            write(&format!("{} [ ", rule.operator), "", Plain);
        }
        write(rule.reward, &given(update.reward), Reward);
        write(" + γ ", &format!(" + {} × ", given(update.gamma)), Plain);
        let next_value = match rule.backup {
            Backup::Expectation if (2..=MAX_TERMS).contains(&sources.len()) => {
                let term =
                    |source: &Source| format!("{}×{}", significant(source.weight, 3), estimate(source.value));
                format!("({})", sources.iter().map(term).collect::<Vec<_>>().join(" + "))
            }
            _ => estimate(update.next_value),
        };
        write(rule.next_value, &next_value, Next);
        if update.alpha.is_some() {
            write(" − ", if update.old < 0.0 { " + " } else { " − " }, Plain);
            write(rule.estimate, &estimate(update.old.abs()), Old);
            write(" ]", " ]", Plain);
        } else if !rule.operator.is_empty() {
            write(" ]", "", Plain);
        }
        worked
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

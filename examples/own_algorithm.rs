//! An algorithm of your own, in the window beside SARSA: a cautious rule that expects the worst next action a little.
//!
//! `cargo run --release --example own_algorithm`

use puzzlebox::agent::algorithm::*;
use puzzlebox::agent::probe::{Lookahead, Rule, Source};
use puzzlebox::agent::step_size::{Alpha, InitialValue, move_toward};
use puzzlebox::agent::{Behaviour, Context, Experience, Learner, Probe, TargetPolicy};
use puzzlebox::experiment::{AgentSpec, Preset, register};
use puzzlebox::param::{Setting, Tunable};
use puzzlebox::value::Table;

puzzlebox::number! {
    /// The weight of the worst next action. At 0 this is Q-learning.
    Caution("caution", "Caution c") = 0.05, Real [0.0, 1.0], slider [0.0, 0.3], live true
}
puzzlebox::settings! {
    pub struct CautiousSettings { alpha: Alpha, caution: Caution }
}

const RULE: Rule = Rule {
    next_value: "((1 − c) max Q(s′,·) + c min Q(s′,·))",
    ..Rule::sampled(&["at each step:", "  Q(s,a) ← Q(s,a) + α [r + γ ((1 − c) max + c min) − Q(s,a)]"], 1)
};

#[derive(Clone)]
struct Cautious {
    q: Table,
    settings: CautiousSettings,
}

impl Learner for Cautious {
    type State = usize;
    type Values = Table;

    fn learn(
        &mut self,
        step: &Experience<usize>,
        context: &Context<impl Behaviour<usize> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        let (next, caution) = (self.q.row(step.next_state), self.settings.caution.0);
        let best = next.best_action(0);
        let worst = next.allowed().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(best, |worst| worst.0);
        let share =
            |action| (1.0 - caution) * f64::from(action == best) + caution * f64::from(action == worst);
        let terms = || Source::of_row(step.next_state, next, share).filter(|_| !step.terminated);
        probe.record(|explanation| explanation.sources.extend(terms()));
        let next_value = terms().map(|term| term.weight * term.value).sum();
        let target = Lookahead { reward: step.reward, gamma: context.gamma, next_value };
        move_toward(&mut self.q, (step.state, step.action), target, self.settings.alpha.0, &RULE, probe);
    }

    fn values(&self) -> &Table {
        &self.q
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        TargetPolicy::Greedy
    }
}

impl Tunable for Cautious {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.settings.settings()
    }
}

impl Algorithm for CautiousSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo =
        AlgorithmInfo::new("Cautious Q", Purpose::Control, OFF_POLICY, "Expects the worst a little");
}

impl<P: TableParts> Build<P> for CautiousSettings {
    fn build(&settings: &Self, parts: &P) -> P::Run {
        parts.acting(Cautious { q: parts.action_values(InitialValue(0.0)), settings })
    }
}

fn main() -> Result<(), String> {
    let mut cliff = Preset { title: "A cautious rule on the cliff".to_owned(), ..Preset::default() };
    cliff.agents[1] = AgentSpec::new(register::<CautiousSettings>());
    puzzlebox::gui::show(cliff)
}

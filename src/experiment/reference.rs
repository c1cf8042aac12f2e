//! The manual's page of parameters, written from their declarations.

use super::{ExploreSpec, FeatureSpec, LearnerSpec, Preset};
use crate::param::{Kind, Param, Setting, Tunable};
use crate::run::Clock;
use crate::world::WorldSpec;

/// The parts of a schedule, which have a page of their own.
const SCHEDULE_PARTS: [&str; 6] = ["_schedule", "_clock", "_to", "_over", "_factor", "_delay"];

fn number(value: f64) -> String {
    if value.abs() >= 1e6 || value != 0.0 && value.abs() < 1e-4 {
        format!("{value:e}")
    } else {
        value.to_string()
    }
}

fn row(param: &Param) -> String {
    let (default, values) = match param.kind {
        Kind::Choice(choices) => (
            format!("`{}`", choices[0].0),
            choices.iter().map(|choice| format!("`{}`", choice.0)).collect::<Vec<_>>().join(", "),
        ),
        Kind::Real { range: [low, high], .. } => {
            (number(param.default), format!("{} to {}", number(low), number(high)))
        }
        Kind::Count { range: [low, high], .. } => {
            (number(param.default), format!("whole, {} to {}", number(low), number(high)))
        }
    };
    let help = param.help.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    format!(
        "| `{}` | {default} | {values} | {} | {help} |\n",
        param.name,
        if param.live { "yes" } else { "" }
    )
}

fn params(settings: Vec<&mut dyn Setting>) -> Vec<&'static Param> {
    settings.iter().map(|setting| setting.param()).collect()
}

/// A list of the choices with the names of their parameters, and then a table of those.
fn section(title: &str, choices: Vec<(String, &str, Vec<&'static Param>)>) -> String {
    let (mut list, mut declared) = (String::new(), Vec::new());
    for (name, help, params) in choices {
        let is_scheduled =
            |param: &Param| params.iter().any(|other| other.name == format!("{}_schedule", param.name));
        let own = params.iter().filter(|param| {
            !params.iter().any(|base| {
                param.name.strip_prefix(base.name).is_some_and(|part| SCHEDULE_PARTS.contains(&part))
            })
        });
        let names: Vec<String> = own
            .clone()
            .map(|param| format!("`{}`{}", param.name, if is_scheduled(param) { "†" } else { "" }))
            .collect();
        list += &format!("| `{name}` | {} | {help} |\n", names.join(", "));
        own.for_each(|&param| declared.extend((!declared.contains(&param)).then_some(param)));
    }
    let rows: String = declared.into_iter().map(row).collect();
    format!("\n## {title}\n\n| Name | Parameters | What it is |\n|---|---|---|\n{list}\n{TABLE}{rows}")
}

const TABLE: &str = "| Parameter | Default | Values | Mid-run | Meaning |\n|---|--:|---|---|---|\n";

/// The text of `docs/parameters.md`.
pub fn parameters_page() -> String {
    let mut preset = Preset::default();
    let mut own = params(preset.settings());
    for clock in [Clock::Steps, Clock::Sweeps] {
        preset.set_clock(clock);
        own.insert(2, preset.length_setting().param());
    }
    let key = |choice: &dyn std::fmt::Debug| {
        format!("{choice:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>()
    };
    let worlds = [
        (WorldSpec::default(), "A map of letters"),
        (WorldSpec::Walk(Default::default()), "A random walk along a row"),
        (WorldSpec::Bandit(Default::default()), "One state with many arms"),
        (WorldSpec::Trial(Default::default()), "A cue, and later a reward"),
        (WorldSpec::MountainCar(Default::default()), "A weak car in a valley"),
    ];
    let worlds = worlds.map(|(mut world, help)| (key(&world), help, params(world.settings())));
    let learners = LearnerSpec::all()
        .into_iter()
        .map(|mut learner| (learner.key().to_owned(), learner.info().help, params(learner.settings())));
    let ways = ExploreSpec::all(&WorldSpec::SquareWave)
        .into_iter()
        .map(|mut way| (key(&way), way.help(), params(way.settings())));
    let features = FeatureSpec::all()
        .into_iter()
        .map(|mut features| (key(&features), features.words().1, params(features.settings())));
    [
        "# Parameters\n\n`cargo run --example parameters > docs/parameters.md` writes this page from the declarations.\n\n\
         A parameter marked † can follow a [schedule](presets.md#schedules). One that is marked *mid-run* can change while a\n\
         run is under way. Where a name is listed twice, the later row belongs to the later learner that has it.\n\n## The preset\n\n"
            .to_owned(),
        TABLE.to_owned() + &own.into_iter().map(row).collect::<String>(),
        section("Worlds", worlds.into()),
        section("Learners", learners.collect()),
        section("Ways of acting", ways.collect()),
        section("Features", features.collect()),
    ]
    .concat()
}

//! Choosing what a sweep varies.

use egui::{Button, RichText, TextEdit, Ui};

use crate::error::Invalid;
use crate::experiment::{Sweep, Varied};
use crate::format::{count, counted, significant};
use crate::gui::context::PanelContext;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::param::{Kind, Param};
use crate::run::Metric;

/// The form as it is being filled in.
#[derive(Clone, Default)]
struct Draft {
    /// Each parameter's name and values, as typed. One with no name is not varied.
    rows: [(String, String); 2],
    metric: Metric,
    /// 0 is the last fifth.
    tail: u64,
}

/// A spread of values over what the parameter's slider covers.
fn suggestion(param: &Param) -> String {
    let mut values: Vec<String> = match param.kind {
        Kind::Choice(choices) => choices.iter().map(|choice| choice.0.to_owned()).collect(),
        Kind::Real { slider: [low, high], .. } | Kind::Count { slider: [low, high], .. } => {
            let is_count = matches!(param.kind, Kind::Count { .. });
            let at = |share: f64| {
                if low > 0.0 && (is_count || high / low >= 1e3) {
                    low * (high / low).powf(share)
                } else {
                    low + (high - low) * share
                }
            };
            let text =
                |value: f64| significant(if is_count { value.round() } else { value }, 2).replace('−', "-");
            [0.1, 0.3, 0.5, 0.7, 0.9].map(at).map(text).into()
        }
    };
    values.dedup();
    values.join(", ")
}

impl Draft {
    fn of(context: &PanelContext) -> Self {
        let sweep =
            context.preset.sweep.clone().unwrap_or(Sweep { metric: context.view.curve, ..Sweep::default() });
        let typed = |varied: &Varied| {
            (
                varied.name.clone(),
                varied.values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
            )
        };
        Self {
            rows: [0, 1].map(|row| sweep.vary.get(row).map(typed).unwrap_or_default()),
            metric: sweep.metric,
            tail: sweep.tail.unwrap_or(0),
        }
    }

    fn sweep(&self, context: &PanelContext) -> Result<Sweep, Invalid> {
        let rows = self.rows.iter().filter(|row| !row.0.is_empty());
        let vary = rows.map(|(name, values)| {
            Varied::parse(&format!("{name}={values}"))
                .map_err(|_| Invalid(format!("give `{name}` some values")))
        });
        let sweep = Sweep {
            vary: vary.collect::<Result<_, _>>()?,
            metric: self.metric,
            tail: (self.tail > 0).then_some(self.tail),
        };
        sweep
            .check(context.preset, context.preset.agents.len() as u64 * context.preset.seeds.0 as u64)
            .map(|()| sweep)
    }
}

pub(super) fn form_ui(ui: &mut Ui, context: &mut PanelContext) {
    let id = egui::Id::unique(("sweep draft", &context.preset.title));
    let mut draft = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| Draft::of(context));
    let mut parameters = context.preset.parameters();
    parameters.retain(|(name, ..)| !["seeds", "first_seed", "watch_seed"].contains(&&name[..]));
    let options: Vec<_> = [("nothing".to_owned(), "")]
        .into_iter()
        .chain(parameters.iter().map(|(name, param, _)| (name.clone(), param.help)))
        .collect();
    let mut is_answered = false;
    egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        for (label, (name, values)) in ["Vary", "and"].into_iter().zip(&mut draft.rows) {
            ui.horizontal(|ui| {
                ui.add_sized([36.0, 20.0], egui::Label::new(label));
                if let Some(picked) = widgets::picker(
                    ui,
                    &format!("{label}: parameter"),
                    130.0,
                    if name.is_empty() { "nothing" } else { name },
                    &options,
                ) {
                    (*name, *values) = picked
                        .checked_sub(1)
                        .map(|index| (parameters[index].0.clone(), suggestion(parameters[index].1)))
                        .unwrap_or_default();
                }
                let field = TextEdit::singleline(values)
                    .hint_text("values, with commas between")
                    .desired_width(f32::INFINITY);
                ui.add_enabled(!name.is_empty(), field).accessible_name(format!("{label}: values"));
            });
        }
        ui.horizontal(|ui| {
            ui.add_sized([36.0, 20.0], egui::Label::new("Score"));
            let metrics = Metric::ALL.map(|metric| (metric.label().to_owned(), metric.help()));
            draft.metric = widgets::picker(ui, "Score", 130.0, draft.metric.label(), &metrics)
                .map_or(draft.metric, |picked| Metric::ALL[picked]);
            ui.label("over the last");
            let text = |tail: f64| if tail < 1.0 { "fifth".to_owned() } else { count(tail as u64) };
            draft.tail =
                widgets::number_box(ui, "Episodes scored", draft.tail as f64, [0.0, 1e12], 1.0, text)
                    .map_or(draft.tail, |tail| tail as u64);
        });
        ui.horizontal_wrapped(|ui| {
            let sweep = draft.sweep(context);
            let wanted = sweep.clone().ok().map(|sweep| Some(sweep).filter(|sweep| !sweep.vary.is_empty()));
            let text = if wanted == Some(None) && context.preset.sweep.is_some() {
                "Remove the sweep"
            } else {
                "Run the sweep"
            };
            let can_act =
                wanted.as_ref().is_some_and(|wanted| wanted.is_some() || context.preset.sweep.is_some());
            if ui
                .add_enabled(can_act, Button::new(text))
                .on_hover_text("It is saved with the preset")
                .clicked()
            {
                context.edit(|preset| preset.sweep = wanted.flatten());
                if !context.view.panels.contains(&crate::experiment::Panel::Sweep) {
                    context.view.panels.push(crate::experiment::Panel::Sweep);
                }
                is_answered = true;
            }
            is_answered |= context.preset.sweep.is_some() && ui.button("Cancel").clicked();
            match sweep {
                Ok(sweep) if sweep.vary.is_empty() => {
                    ui.label(widgets::muted("One parameter gives curves, and two a heatmap."))
                }
                Ok(sweep) => ui.label(widgets::muted(counted(sweep.size(), "setting"))),
                Err(problem) => ui.label(RichText::new(problem.0).color(Palette::of(ui).warning)),
            };
        });
    });
    if is_answered {
        (context.ui_state.is_editing_sweep, context.ui_state.has_stopped_sweep) = (false, false);
    }
    ui.data_mut(|data| if is_answered { data.remove::<Draft>(id) } else { _ = data.insert_temp(id, draft) });
}

//! The form that asks what to export, and in what form.

use egui::Ui;

use super::App;
use crate::experiment::{Experiment, Figure, Format, Panel, Preset};
use crate::files;
use crate::format::count;
use crate::gauge::ProgressMeter;
use crate::gui::dialogs::FileKind;
use crate::gui::exporting::Export;
use crate::gui::{figure, widgets};

impl App {
    /// The panels that are on screen, and so have their results.
    fn exportable(&self) -> Vec<Option<Panel>> {
        let front = self.ui_state.front_panel(&self.view, self.preset());
        let is_shown = |panel: &Panel| match self.ui_state.enlarged {
            Some(enlarged) => enlarged == *panel,
            None if Panel::AT_THE_SIDE.contains(panel) => front == Some(*panel),
            None => self.view.panels.contains(panel) && panel.fits(&self.preset().world),
        };
        Panel::ALL.iter().copied().filter(is_shown).map(Some).chain([None]).collect()
    }

    /// The form as it opens. An animation runs up to the cursor, unless that is at the start.
    pub(super) fn first_figure(&self) -> Figure {
        let panels = self.exportable();
        let panel = [Panel::Sweep, Panel::Curves]
            .map(Some)
            .into_iter()
            .find(|panel| panels.contains(panel))
            .unwrap_or(panels[0]);
        let figure = Figure::new(self.preset(), panel, Format::Png);
        if self.session.cursor.ticks_begun() > 0 {
            Figure { at: self.session.cursor, ..figure }
        } else {
            figure
        }
    }

    /// True once it is answered.
    pub(super) fn export_ui(&mut self, ui: &mut Ui, figure: &mut Figure) -> bool {
        ui.heading("Export");
        let (mut panel, mut format) = (figure.panel, figure.format);
        ui.horizontal_wrapped(|ui| {
            for option in self.exportable() {
                let name = option.map_or("Whole window", Panel::label);
                if widgets::chip(
                    ui,
                    panel == option,
                    name,
                    "Other panels can be exported once they are on screen",
                )
                .accessible_name(format!("Export: {name}"))
                .clicked()
                {
                    panel = option;
                }
            }
        });
        ui.horizontal(|ui| {
            for (option, name) in Format::ALL.into_iter().zip(["PNG", "SVG", "Animated GIF", "Data as CSV"]) {
                ui.radio_value(&mut format, option, name);
            }
        });
        if (panel, format) != (figure.panel, figure.format) {
            let usual = Figure::new(self.preset(), panel, format);
            *figure = Figure {
                panel,
                format,
                scale: usual.scale,
                size: if panel == figure.panel { figure.size } else { usual.size },
                ..*figure
            };
        }
        ui.add_enabled_ui(format != Format::Csv, |ui| ui.horizontal(|ui| size_ui(ui, figure)));
        if format == Format::Gif {
            ui.horizontal(|ui| span_ui(ui, figure, self.preset()));
        }
        let problem = figure
            .check()
            .err()
            .map(|problem| problem.0)
            .or_else(|| self.session.problem.clone().map(|problem| problem.0));
        if let Some(problem) = &problem {
            ui.label(widgets::muted(problem));
        } else if self.session.is_busy() && format != Format::Gif {
            ui.label(widgets::muted(
                "Some results are still coming in. The figure shows them as they stand.",
            ));
        }
        let buttons = ui.horizontal(|ui| {
            let save = ui
                .add_enabled_ui(problem.is_none(), |ui| {
                    widgets::chip(ui, true, "Save…", "Choose where to write it")
                })
                .inner;
            let copy = ui.add_enabled(
                problem.is_none() && matches!(format, Format::Png | Format::Svg),
                egui::Button::new("Copy to the clipboard"),
            );
            [save.clicked(), copy.clicked(), ui.button("Cancel").clicked()]
        });
        match buttons.inner {
            [true, ..] => self.export(self.figure_export(*figure)),
            [_, true, _] => self.ctx.copy_image(self.picture(figure).image()),
            _ => {}
        }
        buttons.inner.contains(&true)
    }

    fn figure_export(&self, figure: Figure) -> Export {
        let (kind, name) =
            (FileKind::Figure(figure.format), figure.panel.map_or("window".to_owned(), Panel::name));
        if figure.format != Format::Gif {
            let picture = self.picture(&figure);
            return Export::new(kind, &name, move |file, _| picture.write(file));
        }
        let (preset, ui_state) =
            (Preset { view: self.view.clone(), ..self.preset().clone() }, self.ui_state.clone());
        Export::new(kind, &name, move |file, interrupt| {
            figure::animate(
                Experiment::new(preset).map_err(std::io::Error::other)?,
                Some(ui_state),
                &figure,
                file,
                interrupt,
                &ProgressMeter::default(),
            )
        })
    }

    /// Offers to save an agent's watched run, up to the cursor or else whole.
    pub(super) fn export_log(&mut self, agent: usize) {
        let Some(snapshot) = self.snapshot().filter(|snapshot| agent < snapshot.agents.len()) else { return };
        let (experiment, preset) = (snapshot.experiment.clone(), snapshot.experiment.preset());
        let stop = preset.clock().stop(if snapshot.cursor.ticks_begun() > 0 {
            snapshot.cursor
        } else {
            preset.end()
        });
        let seed = preset.watch_seed.0 as u64;
        self.export(Export::new(FileKind::Figure(Format::Csv), "log", move |file, interrupt| {
            files::record_log(file, &mut *experiment.watched_run(agent, seed), stop, &|_| interrupt())
        }));
    }
}

fn whole_ui(ui: &mut Ui, label: &str, name: &str, value: u64, range: [u64; 2]) -> u64 {
    ui.label(label);
    widgets::number_box(ui, name, value as f64, range.map(|end| end as f64), 1.0, |x| count(x as u64))
        .map_or(value, |edited| edited as u64)
}

fn size_ui(ui: &mut Ui, figure: &mut Figure) {
    for (side, (label, name)) in figure.size.iter_mut().zip([("Size", "Width"), ("×", "Height")]) {
        *side = whole_ui(ui, label, name, *side as u64, [200, 8000]) as f32;
    }
    figure.scale = whole_ui(ui, "Pixels to a point", "Scale", figure.scale as u64, [1, 8]) as f32;
    ui.checkbox(&mut figure.is_dark, "Dark");
}

fn span_ui(ui: &mut Ui, figure: &mut Figure, preset: &Preset) {
    let to = figure.at.ticks_begun();
    figure.from =
        whole_ui(ui, &format!("After {}", preset.clock().unit()), "From", figure.from, [0, to.max(1) - 1]);
    figure.at = preset.clock().after(whole_ui(ui, "up to", "To", to, [1, preset.length()]));
    figure.frames = whole_ui(ui, "Frames", "Frames", figure.frames, [2, 1000]);
}

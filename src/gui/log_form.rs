//! The form that asks how to read a log, where the file leaves that in doubt.

use std::path::PathBuf;

use egui::Ui;

use super::widgets;
use crate::files::{ASKS, Header, LogFormat, ROLES};

pub struct LogForm {
    pub path: PathBuf,
    pub header: Header,
    pub format: LogFormat,
    pub problem: String,
}

impl LogForm {
    pub(super) fn ui(&mut self, ui: &mut Ui) {
        ui.heading("How is this log to be read?");
        // The advice after the semicolon is for the command line.
        ui.label(self.problem.split(ASKS).next().unwrap_or_default());
        let name = |column: usize| {
            format!("{}: {}", column + 1, crate::words::shorten(&self.header.names[column], 30))
        };
        let options: Vec<_> = (0..self.header.names.len()).map(|column| (name(column), "")).collect();
        egui::Grid::new("roles").show(ui, |ui| {
            for (role, label) in ROLES.into_iter().enumerate() {
                let current =
                    self.header.guess(role, &self.format.columns).map_or("not chosen".to_owned(), name);
                ui.label(label.replace('_', " "));
                if let Some(column) =
                    widgets::picker(ui, &format!("Column of {label}"), 260.0, &current, &options)
                {
                    self.format.columns[role] = Some((column + 1).to_string());
                }
                ui.end_row();
            }
            ui.label("decimals");
            ui.horizontal(|ui| {
                for (mark, text) in [(None, "as the file shows"), (Some('.'), "1.5"), (Some(','), "1,5")] {
                    ui.radio_value(&mut self.format.decimal, mark, text);
                }
            });
            ui.end_row();
            ui.label("“Up” and “up”");
            ui.horizontal(|ui| {
                for (ignores, text) in [(true, "are one label"), (false, "are two")] {
                    ui.radio_value(&mut self.format.ignores_case, Some(ignores), text);
                }
            });
        });
    }
}

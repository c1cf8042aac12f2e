//! The form that asks how to read a map, a model or a log.

use std::path::PathBuf;
use std::sync::Arc;

use egui::Ui;

use super::theme::Palette;
use super::widgets;
use crate::experiment::Preset;
use crate::files::{self, ASKS, Columns, Header, ImportOptions, Kind, MapRules, Role};
use crate::format::shorten;

pub struct ImportForm {
    pub path: PathBuf,
    kind: Kind,
    options: ImportOptions,
    problem: Option<String>,
    header: Header,
    /// The world that a log could be drawn on.
    world: Option<Arc<Preset>>,
    /// As they are typed.
    wall: String,
    floor: String,
    start: String,
    ignored: String,
}

impl ImportForm {
    pub fn new(path: PathBuf, kind: Kind, options: ImportOptions, problem: Option<String>) -> Self {
        let header = if kind == Kind::Rows {
            files::read_log_header(&path, &options).unwrap_or_default()
        } else {
            Header::default()
        };
        let typed = |number: Option<f64>| number.map(|number| number.to_string());
        Self {
            path,
            kind,
            problem,
            header,
            world: options.world.clone(),
            wall: typed(options.wall).unwrap_or_default(),
            floor: options.floor.map(|floor| typed(floor).unwrap_or("none".to_owned())).unwrap_or_default(),
            start: options.start.clone().unwrap_or_default(),
            ignored: options.ignored.join(", "),
            options,
        }
    }

    /// What the user has chosen.
    pub fn options(&self) -> ImportOptions {
        let number = |text: &str| text.trim().parse().ok();
        let mut options = self.options.clone();
        options.wall = number(&self.wall);
        options.floor = (!self.floor.trim().is_empty()).then(|| number(&self.floor));
        options.start = Some(self.start.trim().to_owned()).filter(|start| !start.is_empty());
        if self.kind == Kind::Model {
            options.ignored = self
                .ignored
                .split(',')
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty())
                .collect();
        }
        options
    }

    pub(super) fn ui(&mut self, ui: &mut Ui) {
        ui.heading("How is this file to be read?");
        if let Some(problem) = &self.problem {
            // The advice after the semicolon is for the command line.
            let cause = problem.split(ASKS).next().unwrap_or_default();
            let name = self.path.file_name().unwrap_or_default().to_string_lossy();
            ui.colored_label(
                Palette::of(ui).warning,
                format!("{}.", cause.replace(&self.path.display().to_string(), &name)),
            );
        }
        let height = ui.content_rect().height() - 220.0;
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            egui::Grid::new("import").spacing([14.0, 5.0]).show(ui, |ui| match self.kind {
                Kind::Rows => {
                    self.columns_ui(ui);
                    self.rows_ui(ui);
                }
                Kind::Map => {
                    let rules = MapRules::ALL.iter().map(|&rules| (Some(rules), rules.label()));
                    choice_ui(
                        ui,
                        "Rules",
                        &mut self.options.rules,
                        &[&[(None, "as its cells suggest")][..], &rules.collect::<Vec<_>>()].concat(),
                    );
                    text_ui(ui, "The number that is a wall", &mut self.wall, "such as 1");
                    text_ui(ui, "The number that is the floor", &mut self.floor, "such as 0, or none");
                }
                Kind::Model => {
                    text_ui(ui, "Start state", &mut self.start, "as the file says");
                    text_ui(ui, "Fields to leave out", &mut self.ignored, "names, with commas between");
                }
            });
        });
        ui.label(widgets::muted(
            "The slip, the rewards, the step limit and γ are on the left once it is open.",
        ));
    }

    fn columns_ui(&mut self, ui: &mut Ui) {
        const UNUSED: &str = "left out";
        let names = &self.header.names;
        let columns = Columns::guess(names, &self.options).unwrap_or_default();
        let roles: Vec<Option<Role>> = Role::all().map(Some).chain([None]).collect();
        let name = |role: Option<Role>| role.map_or(UNUSED.to_owned(), |role| role.name().replace('_', " "));
        let choices: Vec<_> =
            roles.iter().map(|&role| (name(role), role.map_or("It does not matter", Role::help))).collect();
        for (column, header) in names.iter().enumerate() {
            let (label, role) = (format!("{}: {}", column + 1, shorten(header, 24)), columns.role_of(column));
            let current = if role.is_some() || columns.ignored.contains(&column) {
                name(role)
            } else {
                "not chosen".to_owned()
            };
            ui.label(&label);
            if let Some(choice) = widgets::picker(ui, &format!("Column {label}"), 220.0, &current, &choices) {
                // From here on every column is spelled out, so that one choice never undoes another.
                let chosen = |at: usize| if at == column { roles[choice] } else { columns.role_of(at) };
                let number = |at: usize| (at + 1).to_string();
                let is_left_out =
                    |&at: &usize| chosen(at).is_none() && (at == column || columns.ignored.contains(&at));
                self.options.columns =
                    (0..names.len()).filter_map(|at| Some((chosen(at)?, number(at)))).collect();
                self.options.ignored = (0..names.len()).filter(is_left_out).map(number).collect();
            }
            ui.end_row();
        }
    }

    fn rows_ui(&mut self, ui: &mut Ui) {
        let ImportOptions { decimal, ignores_case, .. } = &mut self.options;
        choice_ui(
            ui,
            "Decimals",
            decimal,
            &[(None, "as the file shows"), (Some('.'), "1.5"), (Some(','), "1,5")],
        );
        choice_ui(
            ui,
            "“Up” and “up”",
            ignores_case,
            &[(None, "ask if both occur"), (Some(true), "are one label"), (Some(false), "are two labels")],
        );
        let columns = Columns::guess(&self.header.names, &self.options).unwrap_or_default();
        if columns[Role::NextState].is_empty() {
            let choices =
                [(None, "as the file shows"), (Some(true), "is an end"), (Some(false), "is a cut-off")];
            choice_ui(ui, "An episode's last row", &mut self.options.last_rows_end, &choices);
        } else if !columns[Role::Probability].is_empty() || !columns[Role::Count].is_empty() {
            text_ui(ui, "Start state", &mut self.start, "the first row's");
        }
        if let Some(world) = &self.world {
            let mut is_drawn = self.options.world.is_some();
            let title = format!("that of “{}”", shorten(&world.title, 18));
            choice_ui(ui, "Its world", &mut is_drawn, &[(true, &title), (false, "the log's own model")]);
            self.options.world = is_drawn.then(|| world.clone());
        }
    }
}

fn choice_ui<T: Copy + PartialEq>(ui: &mut Ui, name: &str, value: &mut T, choices: &[(T, &str)]) {
    ui.label(name);
    let current = choices.iter().find(|choice| choice.0 == *value).map_or("", |choice| choice.1);
    let labels: Vec<_> = choices.iter().map(|choice| (choice.1.to_owned(), "")).collect();
    if let Some(choice) = widgets::picker(ui, &format!("Choose: {name}"), 220.0, current, &labels) {
        *value = choices[choice].0;
    }
    ui.end_row();
}

fn text_ui(ui: &mut Ui, name: &str, text: &mut String, hint: &str) {
    ui.label(name);
    ui.add(egui::TextEdit::singleline(text).hint_text(hint).desired_width(210.0))
        .accessible_name(format!("Type: {name}"));
    ui.end_row();
}

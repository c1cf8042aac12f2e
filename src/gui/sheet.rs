//! The numbers behind a figure. A panel offers them as it draws, and they are kept only when a CSV is wanted.

use std::io::{self, Write};

use egui::{Context, Id};

use crate::files;

#[derive(Clone, Default)]
pub struct Sheet(Vec<Vec<String>>);

fn id() -> Id {
    Id::unique("sheet")
}

pub fn begin(ctx: &Context) {
    ctx.data_mut(|data| data.insert_temp(id(), Sheet::default()));
}

pub fn finish(ctx: &Context) -> Sheet {
    ctx.data_mut(|data| data.remove_temp(id())).unwrap_or_default()
}

/// Offers some rows. Those with the same header as the first are joined into one table.
pub fn offer<I: IntoIterator<Item = Vec<String>>>(ctx: &Context, header: &[&str], rows: impl FnOnce() -> I) {
    let Some(Sheet(mut known)) = ctx.data_mut(|data| data.remove_temp(id())) else { return };
    let header: Vec<String> = header.iter().map(|name| text(name)).collect();
    if known.first().is_none_or(|first| *first == header) {
        known.extend(known.is_empty().then_some(header));
        known.extend(rows());
    }
    ctx.data_mut(|data| data.insert_temp(id(), Sheet(known)));
}

pub fn text(label: &str) -> String {
    files::as_text(label).into_owned()
}

/// Every digit, or nothing for a number that does not exist.
pub fn number(value: f64) -> String {
    if value.is_finite() { value.to_string() } else { String::new() }
}

impl Sheet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        self.0.iter().try_for_each(|row| writer.write_record(row))?;
        writer.flush()
    }
}

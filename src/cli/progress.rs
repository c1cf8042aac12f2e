//! A progress bar on standard error. A short job never shows one, and nor does any off a terminal.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub(super) struct Progress(ProgressBar);

pub(super) fn progress_bar(length: u64) -> Progress {
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left {msg}");
    let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.set_length(length);
    Progress(bar)
}

impl Progress {
    pub fn advance_by(&self, parts: u64) {
        let is_due = self.0.is_hidden() && self.0.elapsed() > Duration::from_millis(500);
        if is_due && std::io::stderr().is_terminal() {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(parts);
    }

    pub fn advance_to(&self, position: u64, message: impl FnOnce() -> String) {
        if position > self.0.position() {
            self.0.set_message(message());
            self.advance_by(position - self.0.position());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

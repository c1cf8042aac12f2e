//! A progress bar on standard error. A short command never shows one, and nor does any off a terminal.

use std::io::IsTerminal;
use std::ops::Deref;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::format::{counted, significant};
use crate::gauge::ProgressMeter;

const DELAY: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const LENGTH: f64 = 1000.0;

/// A gauge that is drawn until it is dropped.
pub(super) struct Progress {
    gauge: Arc<ProgressMeter>,
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn begin(activity: &'static str) -> Self {
        static COMMAND_BEGAN: LazyLock<Instant> = LazyLock::new(Instant::now);
        let (gauge, shown_from) = (Arc::new(ProgressMeter::default()), *COMMAND_BEGAN + DELAY);
        gauge.begin(activity);
        let painter = std::io::stderr().is_terminal().then(|| {
            let ((alive, dropped), gauge) = (channel(), gauge.clone());
            let paint = move || {
                let (began, mut bar) = (Instant::now(), None);
                while dropped.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                    if Instant::now() >= shown_from {
                        draw(
                            bar.get_or_insert_with(|| ProgressBar::new(LENGTH as u64)),
                            &gauge,
                            began.elapsed(),
                        );
                    }
                }
                bar.inspect(ProgressBar::finish_and_clear);
            };
            (alive, std::thread::spawn(paint))
        });
        Self { gauge, painter }
    }

    /// An interrupt that never stops the solver, and counts its rounds.
    pub fn counting_rounds(&self) -> impl Fn() -> bool + Sync {
        || {
            self.gauge.count_round();
            false
        }
    }
}

fn draw(bar: &ProgressBar, gauge: &ProgressMeter, elapsed: Duration) {
    let template = if gauge.share().is_some() { "{wide_bar} {msg}" } else { "{spinner} {wide_msg}" };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.set_position((LENGTH * gauge.share().unwrap_or(0.0)) as u64);
    bar.set_message(describe(gauge, elapsed));
    bar.tick();
}

fn describe(gauge: &ProgressMeter, elapsed: Duration) -> String {
    let (activity, seconds) = (gauge.activity(), elapsed.as_secs());
    match gauge.share() {
        Some(share) if share > 0.0 => {
            let left =
                Duration::from_secs_f64((elapsed.as_secs_f64() * (1.0 - share) / share).clamp(1.0, 1e12));
            format!("{activity}: {}%, about {} left", significant(100.0 * share, 2), HumanDuration(left))
        }
        _ if gauge.rounds() > 0 => format!("{activity}: {} in {seconds} s", counted(gauge.rounds(), "round")),
        _ => format!("{activity}: {seconds} s so far"),
    }
}

impl Deref for Progress {
    type Target = ProgressMeter;

    fn deref(&self) -> &ProgressMeter {
        &self.gauge
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.painter.take() {
            drop(alive);
            thread.join().ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_left_is_given_only_once_it_can_be_told() {
        let (gauge, elapsed) = (ProgressMeter::default(), Duration::from_secs(3));
        gauge.begin("Training");
        gauge.set_share(0.0);
        assert_eq!(describe(&gauge, elapsed), "Training: 3 s so far");
        gauge.set_share(0.0025);
        assert_eq!(describe(&gauge, elapsed), "Training: 0.25%, about 20 minutes left");
    }
}

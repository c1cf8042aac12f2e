//! An app with no window, which is moved through time to be drawn.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use egui::ColorImage;

use super::Picture;
use crate::experiment::{Experiment, Figure, Format};
use crate::gauge::ProgressMeter;
use crate::gui::app::{App, Launch};
use crate::gui::dialogs::Absent;
use crate::gui::ui_state::UiState;
use crate::run::{Clock, Moment};
use crate::solver::{Interrupt, PATIENT};
use crate::worker::player::CursorMove;

/// In hundredths of a second. The last frame stays, so that the outcome can be seen.
const FRAME_DELAY: u16 = 14;
const LAST_DELAY: u16 = 200;

/// Trains as much as the figure needs, and writes it.
pub fn draw_figure(
    experiment: Experiment,
    figure: &Figure,
    out: &mut dyn Write,
    gauge: &ProgressMeter,
) -> io::Result<()> {
    if figure.format == Format::Gif {
        return animate(experiment, None, figure, out, PATIENT, gauge);
    }
    let picture = still(experiment, figure, gauge)?;
    gauge.begin("Writing");
    picture.write(out)
}

pub fn still(experiment: Experiment, figure: &Figure, gauge: &ProgressMeter) -> io::Result<Picture> {
    let mut app = headless(experiment, None, figure);
    picture_at(&mut app, figure.at, figure, PATIENT, gauge)
}

/// Panels ask for what they need as they are drawn, so a picture is drawn again until they ask for no more.
fn picture_at(
    app: &mut App,
    moment: Moment,
    figure: &Figure,
    interrupt: Interrupt,
    gauge: &ProgressMeter,
) -> io::Result<Picture> {
    app.session.go(moment, CursorMove::Stay);
    loop {
        settle(app, interrupt, gauge)?;
        let picture = app.picture(figure);
        if !app.session.is_busy() {
            return Ok(picture);
        }
    }
}

fn headless(experiment: Experiment, ui_state: Option<UiState>, figure: &Figure) -> App {
    let source = crate::experiment::built_in::DEFAULT.into();
    let launch = Launch {
        experiment,
        source,
        import: None,
        is_modified: false,
        dialogs: Arc::new(Absent),
        preferences_file: None,
    };
    let mut app = App::new(&egui::Context::default(), launch);
    app.ui_state = ui_state.unwrap_or(app.ui_state);
    // Nothing is computed for a panel that will not be drawn.
    if let Some(panel) = figure.panel {
        app.view.panels = vec![panel];
        app.ui_state.enlarged = None;
        app.ui_state.side_panel = None;
    }
    app
}

fn settle_at(app: &mut App, moment: Moment, interrupt: Interrupt, gauge: &ProgressMeter) -> io::Result<()> {
    app.session.go(moment, CursorMove::Stay);
    settle(app, interrupt, gauge)
}

fn settle(app: &mut App, interrupt: Interrupt, gauge: &ProgressMeter) -> io::Result<()> {
    loop {
        app.session.receive().map_err(io::Error::other)?;
        if !app.session.request(&app.view, &mut app.ui_state) && !app.session.is_busy() {
            let problem =
                app.session.problem.clone().or_else(|| app.session.sweep.latest.as_ref()?.problem.clone());
            return problem.map_or(Ok(()), |problem| Err(io::Error::other(problem)));
        } else if interrupt() {
            return Err(io::Error::other("it was cancelled"));
        }
        gauge.set_share(app.session.share().unwrap_or(f64::NAN));
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// The ends of evenly spread episodes or, if they are few, evenly spread steps within them.
fn moments(app: &mut App, figure: &Figure, interrupt: Interrupt) -> io::Result<Vec<Moment>> {
    let (clock, to, frames) = (app.preset().clock(), figure.at.ticks_begun(), figure.frames);
    let spread = |from: u64, to: u64, frames: u64| {
        (1..=frames)
            .map(move |frame| from + (u128::from(to - from) * u128::from(frame) / u128::from(frames)) as u64)
    };
    let from = figure.from.min(to);
    let mut moments = vec![clock.after(from)];
    if clock == Clock::Steps || 2 * (to - from) > frames {
        moments.extend(spread(from, to, frames - 1).map(|ticks| clock.after(ticks)));
    } else {
        for tick in from..to {
            settle_at(app, clock.after(tick + 1), interrupt, &ProgressMeter::default())?;
            let steps = app.snapshot().map_or(0, |snapshot| snapshot.step);
            moments.extend(
                spread(0, steps, ((frames - 1) / (to - from)).max(1)).map(|step| Moment { tick, step }),
            );
        }
    }
    moments.dedup();
    Ok(moments)
}

/// Writes a span of the run as a GIF.
pub fn animate(
    experiment: Experiment,
    ui_state: Option<UiState>,
    figure: &Figure,
    out: &mut dyn Write,
    interrupt: Interrupt,
    gauge: &ProgressMeter,
) -> io::Result<()> {
    let mut app = headless(experiment, ui_state, figure);
    gauge.begin("Training");
    settle_at(&mut app, figure.at, interrupt, gauge)?;
    gauge.begin("Drawing frames");
    let [width, height] = figure.size.map(|side| (side * figure.scale).round() as u16);
    let mut encoder = gif::Encoder::new(out, width, height, &[]).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    let (moments, mut before) = (moments(&mut app, figure, interrupt)?, None::<ColorImage>);
    for (index, &moment) in moments.iter().enumerate() {
        gauge.set_share(index as f64 / moments.len() as f64);
        let image = picture_at(&mut app, moment, figure, interrupt, &ProgressMeter::default())?.image();
        // What has not changed is left clear, which makes the file several times smaller.
        let mut changed = image.clone();
        for (pixel, old) in changed.pixels_mut().iter_mut().zip(before.iter().flat_map(ColorImage::pixels)) {
            *pixel = if pixel == old { egui::Color32::TRANSPARENT } else { *pixel };
        }
        let mut frame = gif::Frame::from_rgba_speed(width, height, changed.as_raw_mut(), 10);
        (frame.delay, frame.dispose) =
            (if index + 1 == moments.len() { LAST_DELAY } else { FRAME_DELAY }, gif::DisposalMethod::Keep);
        encoder.write_frame(&frame).map_err(io::Error::other)?;
        before = Some(image);
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}

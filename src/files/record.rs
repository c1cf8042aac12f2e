//! Writes a run's transitions as a log. Whatever it writes can be read again.

use std::io::{self, Write};

use super::labels::spell_apart;
use super::log_csv::MAX_ROWS;
use super::log_lines::MAX_BYTES;
use crate::agent::Explanation;
use crate::error::{Invalid, require};
use crate::format::count;
use crate::run::{Run, Stop};
use crate::world::MAX_REWARD;

/// Writes the transitions of a watched run up to `stop`. For a batch learner, those are the ones that it was given.
/// `report` is told the share that is done, and answers whether to give up.
pub fn record_log(
    out: &mut dyn Write,
    run: &mut dyn Run,
    stop: Stop,
    report: &dyn Fn(f64) -> bool,
) -> io::Result<()> {
    let world = run.world();
    let states = spell_apart((0..world.state_count()).map(|state| world.state_name(state)).collect());
    let actions = spell_apart((0..world.action_count()).map(|action| world.action_name(action)).collect());
    let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(Counting { out, bytes: 0 });
    out.write_record(["episode", "state", "action", "reward", "next_state", "terminated", "truncated"])?;

    let mut rows = 0;
    let mut write = |share: f64,
                     episode: Option<u64>,
                     [state, action, next]: [usize; 3],
                     reward: f64,
                     ends: [bool; 2]| {
        if report(share) {
            return Err(io::Error::other("it was cancelled"));
        }
        rows += 1;
        check_row(rows, out.get_ref().bytes, reward).map_err(io::Error::other)?;
        Ok(out.serialize((episode, &states[state], &actions[action], reward, &states[next], ends))?)
    };
    if let Some(given) = run.internals().log {
        for (index, row) in given.iter().enumerate() {
            let numbers = [row.state, row.action, row.next].map(|number| number as usize);
            write(index as f64 / given.len() as f64, None, numbers, row.reward, [row.done, false])?;
        }
    } else {
        let (mut explanation, limit) = (Explanation::default(), run.plan().max_episode_steps);
        while run.explain_step(stop, &mut explanation) {
            let (Some(step), progress) = (explanation.experience, run.progress()) else { continue };
            let (numbers, ends) =
                ([step.state, step.action, step.next_state], [step.terminated, step.truncated]);
            write(progress.share_of(stop, limit), Some(progress.episode + 1), numbers, step.reward, ends)?;
        }
    }
    out.flush()
}

fn check_row(rows: usize, bytes: u64, reward: f64) -> Result<(), Invalid> {
    /// What the CSV writer may still hold, and a long row.
    const UNCOUNTED: u64 = 1 << 20;
    require!(
        rows <= MAX_ROWS && bytes + UNCOUNTED <= MAX_BYTES,
        "the log would have more than {} rows or 2 GB, and could not be opened again; record a shorter run",
        count(MAX_ROWS)
    );
    require!(
        reward.abs() <= MAX_REWARD,
        "the reward {reward:e} is beyond ±{MAX_REWARD:e}, so the log could not be opened again"
    );
    Ok(())
}

struct Counting<'a> {
    out: &'a mut dyn Write,
    bytes: u64,
}

impl Write for Counting<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&written| self.bytes += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

//! Ctrl+C and a polite kill, which mean the same.

use crate::files;

/// Calls `handle` on a thread of its own for each, with the exit status that a shell would report.
pub(super) fn on_interrupt(handle: impl Fn(i32) + Clone + Send + 'static) {
    // ctrlc's own way to catch SIGTERM also catches SIGHUP, which would undo `nohup`.
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        let handle = handle.clone();
        std::thread::spawn(move || signals.forever().for_each(|signal| handle(128 + signal)));
    }
    ctrlc::set_handler(move || handle(130)).ok();
}

/// Makes either of them end the program, and leave no unfinished file.
pub fn exit_cleanly_on_interrupt() {
    on_interrupt(|status| files::abandon_writes_and(|| std::process::exit(status)));
}

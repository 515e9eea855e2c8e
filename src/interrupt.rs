//! Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The shell's code for a program ended by Ctrl-C.
pub const INTERRUPTED: u8 = 130;

/// Gives a flag that Ctrl-C and `SIGTERM` set. They end the program at once instead if `exit_now` says so; it is told
/// whether the flag was set before.
///
/// After an error, signals act as they do by default.
pub fn flag(exit_now: impl Fn(bool) -> bool + Send + 'static) -> Result<Arc<AtomicBool>, ctrlc::Error> {
    let flag = Arc::new(AtomicBool::new(false));
    let own = flag.clone();
    ctrlc::set_handler(move || {
        if exit_now(own.swap(true, SeqCst)) {
            std::process::exit(INTERRUPTED.into());
        }
    })?;
    Ok(flag)
}

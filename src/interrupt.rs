//! Ctrl-C, and the other signals that ask a program to stop. One that began ignored stays ignored.

use crate::failure::Failure;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The shell's code for a program ended by Ctrl-C.
pub const INTERRUPTED: u8 = 130;

fn on_each_signal<T>(register: impl Fn(i32) -> std::io::Result<T>) -> Result<(), Failure> {
    for signal in kauri_system::stop_signals() {
        register(signal).map_err(|error| Failure::Resource(format!("cannot catch signal {signal}: {error}")))?;
    }
    Ok(())
}

/// Has a signal end the program at once while `condition` is set.
pub fn exit_while(condition: &Arc<AtomicBool>) -> Result<(), Failure> {
    on_each_signal(|signal| {
        signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED.into(), condition.clone())
    })
}

/// Has a signal set `flag`.
pub fn set_on_signal(flag: &Arc<AtomicBool>) -> Result<(), Failure> {
    on_each_signal(|signal| signal_hook::flag::register(signal, flag.clone()))
}

/// A flag that the first signal sets. The second ends the program at once.
pub fn stop_flag() -> Result<Arc<AtomicBool>, Failure> {
    let flag = Arc::default();
    exit_while(&flag)?;
    set_on_signal(&flag)?;
    Ok(flag)
}

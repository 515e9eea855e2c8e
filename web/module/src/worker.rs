//! What the worker does for the module.

use std::time::Duration;

mod imports {
    #[link(wasm_import_module = "worker")]
    unsafe extern "C" {
        pub safe fn milliseconds() -> f64;
        pub safe fn is_stopped() -> bool;
        /// The length of the next input.
        pub safe fn input_length() -> usize;
        /// Copies that input out, and drops it.
        pub fn take_input(to: *mut u8);
        /// Makes a file of the site the next input, if it can be had.
        pub fn fetch(path: *const u8, length: usize) -> bool;
        pub fn send(kind: u32, text: *const u8, length: usize);
    }
}

/// What a message to the page is. `KINDS` in `worker.js` has the same order.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A line of progress.
    Progress,
    /// The reply, or its last line.
    Reply,
    /// Why there is no reply.
    Refusal,
    /// The call takes a search, which this worker may not run.
    NeedsSearch,
    /// A piece of a table is damaged, and must not be kept.
    Damage,
}

pub fn now() -> Duration {
    Duration::from_secs_f64(imports::milliseconds() / 1000.0)
}

/// Whether the page has given up the call, or its time is spent.
pub fn is_stopped() -> bool {
    imports::is_stopped()
}

/// The next bytes that the worker holds for the module.
pub fn input() -> Vec<u8> {
    let mut bytes = vec![0; imports::input_length()];
    // SAFETY: the worker writes as many bytes as it has just announced.
    unsafe { imports::take_input(bytes.as_mut_ptr()) };
    bytes
}

/// A file of the site.
pub fn fetch(path: &str) -> Option<Vec<u8>> {
    // SAFETY: the worker only reads these bytes.
    unsafe { imports::fetch(path.as_ptr(), path.len()) }.then(input)
}

pub fn send(kind: Kind, text: &[u8]) {
    // SAFETY: the worker only reads these bytes.
    unsafe { imports::send(kind as u32, text.as_ptr(), text.len()) }
}

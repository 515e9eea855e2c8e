//! Telling want of memory from a bug, since both end a Rust program in the same ways.

use crate::platform;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::OnceLock;

/// How zstd's bindings panic when C's `malloc` fails.
const ZSTD_WITHOUT_MEMORY: &str = "zstd returned null pointer";

thread_local! {
    /// Whether this thread was refused an allocation, and has not panicked since.
    static WAS_REFUSED: Cell<bool> = const { Cell::new(false) };
}

struct Exit {
    message: &'static str,
    code: u8,
}

static EXIT: OnceLock<Exit> = OnceLock::new();

/// The system's allocator, which also notes a refusal for [`exit_on_refused_memory`].
pub struct Allocator;

fn noted(pointer: *mut u8) -> *mut u8 {
    if pointer.is_null() {
        WAS_REFUSED.set(true);
    }
    pointer
}

// SAFETY: each call goes to the system's allocator as it is, and `noted` neither allocates nor unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller has promised.
        noted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller has promised.
        noted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as the caller has promised.
        noted(unsafe { System.realloc(pointer, layout, size) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as the caller has promised.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn exit() {
    if let Some(Exit { message, code }) = EXIT.get() {
        platform::exit_at_once(message, *code);
    }
}

/// Runs in the handler of an abort, so it allocates nothing and takes no lock.
extern "C" fn exit_if_refused(_signal: std::ffi::c_int) {
    if WAS_REFUSED.get() {
        exit();
    }
}

/// Ends the process with this message and exit code where refused memory would abort it or make it panic.
/// Any other panic or abort is left as it is. The global allocator must be [`Allocator`].
pub fn exit_on_refused_memory(message: &'static str, code: u8) {
    EXIT.get_or_init(|| Exit { message, code });
    platform::on_abort(exit_if_refused);
    let no_memory = platform::no_memory().to_string();
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        WAS_REFUSED.set(false);
        let cause = panic.payload_as_str().unwrap_or_default();
        if cause.ends_with(&no_memory) || cause.starts_with(ZSTD_WITHOUT_MEMORY) {
            exit();
        }
        report(panic);
    }));
}

//! Long calls: they release the GIL, and Ctrl-C stops them.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const SIGNALS_EVERY: Duration = Duration::from_millis(50);
const STACK_BYTES: usize = 8 << 20;

fn no_thread(error: impl std::fmt::Display) -> PyErr {
    PyRuntimeError::new_err(format!("cannot start a thread: {error}"))
}

/// Does `work` on another thread while this one runs Python's signal handlers. If one raises, `stop` is set.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    stop: &Arc<AtomicBool>,
    work: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
            worker.spawn_scoped(scope, move || drop(sender.send(work()))).map_err(no_thread)?;
            loop {
                match receiver.recv_timeout(SIGNALS_EVERY) {
                    Ok(result) => return result,
                    // The scope passes the worker's panic on.
                    Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("the call failed")),
                    Err(RecvTimeoutError::Timeout) => match Python::try_attach(|py| py.check_signals()) {
                        Some(checked) => checked.inspect_err(|_| stop.store(true, Relaxed))?,
                        // The interpreter is exiting under a daemon thread.
                        None => stop.store(true, Relaxed),
                    },
                }
            }
        })
    })
}

/// Threads for one call. A pool that outlived the call would hang in a forked process, such as a data loader's.
pub fn pool(threads: usize) -> PyResult<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().map_err(no_thread)
}

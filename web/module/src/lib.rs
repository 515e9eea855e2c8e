//! The routes of `kauri-api` in WebAssembly. `web/site/worker.js` is the other side of every call.
#![cfg(target_arch = "wasm32")]

mod browser;
mod solver;
mod tables;
mod worker;

use solver::{Call, Settings, Solver};
use std::cell::RefCell;

thread_local! {
    static SOLVER: RefCell<Option<Solver>> = const { RefCell::new(None) };
}

/// Takes the settings, as JSON.
#[unsafe(no_mangle)]
pub extern "C" fn start() {
    let settings: Settings = serde_json::from_slice(&worker::input()).expect("the site's own settings");
    SOLVER.set(Some(Solver::new(settings)));
}

/// Takes a call as JSON and then its body, and sends the reply.
#[unsafe(no_mangle)]
pub extern "C" fn answer() {
    let call: Call = serde_json::from_slice(&worker::input()).expect("the page's own call");
    let body = worker::input();
    SOLVER.with_borrow_mut(|solver| solver.as_mut().expect("the worker has started it").answer(&call, &body));
}

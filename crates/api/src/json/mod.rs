//! The JSON objects. The page's types are generated from them; see `typescript.rs`.

mod audit;
mod bounds;
mod check;
mod names;
mod position;
mod query;
mod record;
mod server;
mod tree;
#[cfg(test)]
mod typescript;

pub use audit::Audit;
pub use check::Check;
pub(crate) use check::{GradedLine, OfGame};
pub(crate) use position::{Forecast, Probe, Replay, Step};
pub use query::Query;
pub use record::{Record, Unread};
pub use server::{Limits, Longest, Table, ValueCount};
pub(crate) use tree::GameTree;

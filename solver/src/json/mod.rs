//! The JSON forms of answers, as the `kauri` program prints them. Serialize them with `serde`.
//!
//! The manual lists the fields. Later releases may add some, and keep those that exist.

mod audit;
mod check;
mod query;
mod record;

pub use audit::Audit;
pub use check::Check;
pub use query::Query;
pub use record::Record;

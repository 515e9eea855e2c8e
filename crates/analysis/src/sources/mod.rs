//! The sources of evidence. Each has a type with private fields, so only that source can state an outcome.
//! The tables' type is `kauri_tablebase::Probe`.

pub mod forced;
pub mod rules;
pub mod search;
pub mod stored;

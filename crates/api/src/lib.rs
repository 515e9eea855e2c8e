#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub mod json;
mod parameters;
mod reply;
mod routes;

pub use parameters::{Parameters, seconds};
pub use reply::{Body, Format, Job, Refusal, Search, Step};
pub use routes::{Api, MAX_CERTIFICATE, MAX_GAMES, MAX_PLIES, MAX_RECORD, MAX_TREE, Request, Route};

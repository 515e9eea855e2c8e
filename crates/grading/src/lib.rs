#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod annotate;
mod cost;
mod grader;
mod grading;

pub use annotate::{alternatives, annotate_unread};
pub use cost::{Costs, MoveCost};
pub use grader::{Earlier, Grader, cost_limits, is_inaccurate};
pub use grading::{Grade, Grading, HiddenBlunder, Verdict};

#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod annotate;
mod grader;
mod grading;

pub use annotate::{alternatives, annotate_unread};
pub use grader::{Earlier, Grader, is_inaccurate};
pub use grading::{Grade, Grading, HiddenBlunder, Verdict};

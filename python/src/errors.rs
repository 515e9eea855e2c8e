//! Exceptions, and the checks of arguments that raise them.

use kauri_solver::Side;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

const MAX_SECONDS: f64 = 366.0 * 86_400.0;

pyo3::create_exception!(
    kauri_solver,
    TableError,
    PyOSError,
    "A table is damaged, missing or cannot be read or written."
);

pub fn bad(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}

pub fn table(error: kauri_solver::TableError) -> PyErr {
    match error.is_want_of_memory() {
        true => PyMemoryError::new_err(error.to_string()),
        false => TableError::new_err(error.to_string()),
    }
}

/// A whole number within `range`. Arguments come as `i128`, so that a negative one is a `ValueError` like any other.
pub fn whole<T: TryFrom<i128> + PartialOrd + Display>(
    name: &str,
    given: i128,
    range: RangeInclusive<T>,
) -> PyResult<T> {
    let number = T::try_from(given).ok().filter(|number| range.contains(number));
    number.ok_or_else(|| bad(format!("{name} must be from {} to {}, not {given}", range.start(), range.end())))
}

pub fn threads(given: Option<i128>) -> PyResult<usize> {
    given.map_or(Ok(std::thread::available_parallelism().map_or(1, usize::from)), |n| whole("threads", n, 1..=1024))
}

pub fn seconds(given: f64) -> PyResult<Duration> {
    let time = (0.0..=MAX_SECONDS).contains(&given).then(|| Duration::from_secs_f64(given.abs()));
    time.ok_or_else(|| bad(format!("time must be from 0 to {MAX_SECONDS} seconds, or None, not {given}")))
}

/// What a word stands for.
pub fn one_of<T: Copy>(name: &str, given: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let words = || choices.iter().map(|(word, _)| format!("{word:?}")).collect::<Vec<_>>().join(" or ");
    let found = choices.iter().find(|(word, _)| *word == given).map(|&(_, meaning)| meaning);
    found.ok_or_else(|| bad(format!("{name} must be {}, not \"{}\"", words(), kauri_solver::printable(given, 40))))
}

pub fn side(given: &str) -> PyResult<Side> {
    one_of("a side", given, &[("south", Side::South), ("north", Side::North)])
}

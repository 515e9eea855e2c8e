//! `Opponent`.

use crate::errors::{bad, whole};
use crate::position::Given;
use kauri_solver::Level;
use pyo3::prelude::*;
use std::sync::{Mutex, PoisonError};

/// A player that can be beaten, at a `level` from 1 to 6. Calling it with a position gives its move, so it is a policy.
///
/// It counts seeds a few plies ahead. The same `seed` and the same positions, in the same order, give the same moves.
/// A pickled one starts again from its seed.
#[pyclass(frozen, module = "kauri_solver")]
pub struct Opponent {
    /// Its level.
    #[pyo3(get)]
    level: u8,
    seed: u64,
    player: Mutex<kauri_solver::Opponent>,
}

#[pymethods]
impl Opponent {
    #[new]
    #[pyo3(signature = (level, seed=1))]
    fn new(level: i128, seed: i128) -> PyResult<Opponent> {
        let level = whole("level", level, Level::NUMBERS)?;
        let seed = whole("seed", seed, 0..=u64::MAX)?;
        let player = kauri_solver::Opponent::new(Level::new(level).expect("it is one of the numbers"), seed);
        Ok(Opponent { level, seed, player: player.into() })
    }

    fn __call__(&self, py: Python<'_>, position: Given) -> PyResult<char> {
        let chosen = py.detach(|| self.player.lock().unwrap_or_else(PoisonError::into_inner).choose(&position.0));
        chosen.map(|chosen| chosen.letter()).ok_or_else(|| bad(format!("there is no legal move in {}", position.0)))
    }

    fn __repr__(&self) -> String {
        format!("Opponent({}, seed={})", self.level, self.seed)
    }

    fn __getnewargs__(&self) -> (u8, u64) {
        (self.level, self.seed)
    }
}

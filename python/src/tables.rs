//! `Tables` and `build`.

use crate::arrays::{Array, Covered, array, covered, map_boards};
use crate::errors::{self, TableError, bad, whole};
use crate::position::Given;
use crate::results;
use crate::running::{interruptibly, pool};
use kauri_solver::Outcome;
use kauri_tablebase::{MAX_TABLE_SEEDS, TableId};
use kauri_tablegen::{Alone, BuildError, BuildOptions};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::path::PathBuf;
use std::sync::Arc;

fn directory(given: Option<PathBuf>) -> PyResult<PathBuf> {
    given.or_else(kauri_solver::Tables::default_dir).ok_or_else(|| bad("no data directory is known here; name one"))
}

fn table_id(seeds: i128, cowries: i128) -> PyResult<TableId> {
    let seeds = whole("seeds", seeds, 0..=MAX_TABLE_SEEDS)?;
    let cowries = whole("cowries", cowries, 1..=12)?;
    TableId::new(cowries, seeds).ok_or_else(|| bad("there is no such table"))
}

/// The endgame tables in a directory: by default KAURI_TABLES, else the `kauri` program's own.
///
/// A directory that is named must exist. One `Tables` may be shared between threads, and pickled.
#[pyclass(frozen, module = "kauri_solver")]
pub struct Tables(pub Arc<kauri_solver::Tables>);

#[pymethods]
impl Tables {
    #[new]
    #[pyo3(signature = (directory=None))]
    pub fn new(directory: Option<PathBuf>) -> PyResult<Tables> {
        let tables = directory.map_or_else(kauri_solver::Tables::open_default, kauri_solver::Tables::open);
        Ok(Tables(tables.map_err(errors::table)?.into()))
    }

    /// No tables at all, whatever is built.
    #[staticmethod]
    fn none() -> Tables {
        Tables(kauri_solver::Tables::none().into())
    }

    /// Where the tables are.
    #[getter]
    fn directory(&self) -> PathBuf {
        self.0.dir().to_owned()
    }

    /// The seeds of the largest table, or None if there is none.
    #[pyo3(signature = (cowries=12))]
    fn largest(&self, cowries: i128) -> PyResult<Option<u8>> {
        Ok(self.0.largest(whole("cowries", cowries, 1..=12)?))
    }

    /// What the tables say of a position for the player to move, or None if none covers it.
    fn probe<'py>(&self, py: Python<'py>, position: Given) -> PyResult<Option<Bound<'py, PyAny>>> {
        let found = py.detach(|| self.0.probe(&position.0)).map_err(errors::table)?;
        found.map(|probe| results::probe(py, probe)).transpose()
    }

    /// A move that keeps the value and the distance, or None if the tables name none.
    fn best_move(&self, py: Python<'_>, position: Given) -> PyResult<Option<char>> {
        Ok(py.detach(|| self.0.best_move(&position.0)).map_err(errors::table)?.map(|best| best.letter()))
    }

    /// For boards of shape (n, 12, 2), the mover's pits first: `(net, tiebreak, covered)` as int8, bool and bool.
    ///
    /// `tiebreak` says that the mover wins it. Where a board is not `covered`, the other two are zero and mean nothing.
    /// A board of zeros, which `successors` gives for an illegal move, is not covered.
    #[pyo3(signature = (boards, *, threads=None))]
    fn values<'py>(
        &self,
        boards: &Bound<'py, PyAny>,
        threads: Option<i128>,
    ) -> PyResult<(Array<'py, i8>, Array<'py, bool>, Array<'py, bool>)> {
        let values = map_boards(boards, threads, |boards| boards.values(&self.0).map_err(errors::table))?;
        let py = boards.py();
        let shape = [values.len()];
        Ok((
            array(py, &shape, values.iter().map(|value| value.map_or(0, |value| value.net)))?,
            array(py, &shape, values.iter().map(|value| value.is_some_and(|value| value.tiebreak == Outcome::Win)))?,
            array(py, &shape, values.iter().map(Option::is_some))?,
        ))
    }

    /// For boards as in `values`: `(distance, covered)` as int16 and bool. The distance is the plies to the next capture.
    #[pyo3(signature = (boards, *, threads=None))]
    fn distances<'py>(&self, boards: &Bound<'py, PyAny>, threads: Option<i128>) -> PyResult<Covered<'py, i16>> {
        let found = map_boards(boards, threads, |boards| boards.distances(&self.0).map_err(errors::table))?;
        covered(boards.py(), &found, u16::cast_signed)
    }

    /// For boards as in `values`: `(pit, covered)` as int8 and bool. The pit is that of `best_move`, from 0 to 5.
    #[pyo3(signature = (boards, *, threads=None))]
    fn best_moves<'py>(&self, boards: &Bound<'py, PyAny>, threads: Option<i128>) -> PyResult<Covered<'py, i8>> {
        let found = map_boards(boards, threads, |boards| boards.best_pits(&self.0).map_err(errors::table))?;
        covered(boards.py(), &found, |pit| pit as i8)
    }

    /// Holds the values up to `seeds` seeds in memory, at 0.3 bytes a board: 0.2 GB for 3 seeds, and 0.7 GB for 4.
    ///
    /// By default that is all there are. Ctrl-C is answered between tables.
    #[pyo3(signature = (seeds=None, cowries=12))]
    fn unpack(&self, py: Python<'_>, seeds: Option<i128>, cowries: i128) -> PyResult<()> {
        let top = table_id(seeds.unwrap_or(self.largest(cowries)?.unwrap_or(0).into()), cowries)?;
        let pool = pool(errors::threads(None)?)?;
        (0..=top.seeds()).try_for_each(|seeds| {
            py.detach(|| pool.install(|| self.0.unpack(top.cowries(), seeds))).map_err(errors::table)?;
            py.check_signals()
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let class = py.get_type::<Tables>().into_any();
        let dir = self.0.dir();
        if dir.as_os_str().is_empty() {
            return Ok((class.getattr("none")?, PyTuple::empty(py)));
        }
        // The default directory need not be there yet, as long as it is not named.
        let is_unbuilt_default = !dir.exists() && kauri_solver::Tables::default_dir().as_deref() == Some(dir);
        Ok((class, PyTuple::new(py, (!is_unbuilt_default).then_some(dir))?))
    }

    fn __repr__(&self) -> String {
        let dir = self.0.dir();
        if dir.as_os_str().is_empty() { "Tables.none()".into() } else { format!("Tables({dir:?})") }
    }
}

/// Builds the missing tables up to `seeds` seeds in the directory `tables`, and opens it.
///
/// `memory` is the most bytes to use; by default what is free. After Ctrl-C, the same call goes on from the finished tables.
#[pyfunction]
#[pyo3(signature = (seeds=3, tables=None, *, cowries=12, memory=None, threads=None))]
pub fn build(
    py: Python<'_>,
    seeds: i128,
    tables: Option<PathBuf>,
    cowries: i128,
    memory: Option<i128>,
    threads: Option<i128>,
) -> PyResult<Tables> {
    let mut options = BuildOptions::new(directory(tables)?, table_id(seeds, cowries)?);
    options.memory = memory.map(|bytes| whole("memory", bytes, 0..=u64::MAX)).transpose()?;
    let pool = pool(errors::threads(threads)?)?;
    interruptibly(py, &options.stop, || {
        kauri_tablegen::build(&options, &pool, &Alone, &mut |_| {}).map_err(|error| match error {
            BuildError::Memory { .. } | BuildError::Allocation { .. } => PyMemoryError::new_err(error.to_string()),
            _ => TableError::new_err(error.to_string()),
        })
    })?;
    Tables::new(Some(options.dir))
}

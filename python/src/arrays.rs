//! Batch calls on NumPy arrays.

use crate::errors::{self, bad};
use crate::running::{interruptibly, pool};
use kauri_solver::batch::{Boards, Pits};
use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const MAX_BOARDS: usize = 100_000_000;
/// The boards between two looks at Ctrl-C.
const PART: usize = 1 << 21;
/// Fewer boards than this do not repay a second thread.
const FEW: usize = 64;

pub type Array<'py, T> = Bound<'py, PyArrayDyn<T>>;

/// Anything that NumPy takes for whole numbers, with `leading` axes before those of a board.
fn bytes<'py>(given: &Bound<'py, PyAny>, leading: usize) -> PyResult<PyReadonlyArrayDyn<'py, u8>> {
    let numpy = given.py().import("numpy")?;
    let array = numpy.call_method1("asarray", (given,))?.cast_into::<PyUntypedArray>()?;
    let shape = array.shape().to_vec();
    let dtype = array.getattr("dtype")?;
    if shape.get(leading..) != Some(&[12, 2]) {
        let expected = if leading == 0 { "(12, 2)" } else { "(n, 12, 2)" };
        return Err(bad(format!("expected an array of shape {expected}, not {}", array.getattr("shape")?)));
    } else if shape[0] > MAX_BOARDS {
        return Err(bad(format!("a call takes at most {MAX_BOARDS} boards, not {}", shape[0])));
    } else if !matches!(dtype.getattr("kind")?.extract()?, 'u' | 'i') {
        return Err(bad(format!("expected whole numbers, such as uint8, not {dtype}")));
    }
    if !dtype.eq("uint8")? && !array.is_empty() {
        for end in ["min", "max"] {
            errors::whole("a count of seeds or cowries", array.call_method0(end)?.extract()?, 0..=60u8)?;
        }
    }
    numpy.call_method1("ascontiguousarray", (array, "uint8"))?.extract()
}

fn pits(bytes: &[u8]) -> &[Pits] {
    bytes.as_chunks::<2>().0.as_chunks().0
}

pub fn one_board(given: &Bound<'_, PyAny>) -> PyResult<Pits> {
    Ok(pits(bytes(given, 0)?.as_slice()?)[0])
}

/// Maps the boards to one result each, a part at a time.
pub fn map_boards<T: Send>(
    given: &Bound<'_, PyAny>,
    threads: Option<i128>,
    map: impl Fn(Boards) -> PyResult<Vec<T>> + Sync,
) -> PyResult<Vec<T>> {
    let bytes = bytes(given, 1)?;
    let stop = Arc::new(AtomicBool::new(false));
    let boards = pits(bytes.as_slice()?);
    let pool = pool(errors::threads(threads)?.min(boards.len() / FEW + 1))?;
    let work = || {
        let mut results = room(boards.len())?;
        for part in Boards::new(boards).map_err(bad)?.chunks(PART).take_while(|_| !stop.load(Relaxed)) {
            results.append(&mut map(part)?);
        }
        Ok(results)
    };
    interruptibly(given.py(), &stop, || pool.install(work))
}

fn room<T>(count: usize) -> PyResult<Vec<T>> {
    let mut room = Vec::new();
    room.try_reserve_exact(count).map_err(|_| PyMemoryError::new_err("too little memory; give fewer boards a call"))?;
    Ok(room)
}

/// An array of this shape.
pub fn array<'py, T: Element>(
    py: Python<'py>,
    shape: &[usize],
    entries: impl Iterator<Item = T>,
) -> PyResult<Array<'py, T>> {
    let mut all = room(shape.iter().product())?;
    entries.for_each(|entry| all.push(entry));
    PyArray1::from_vec(py, all).reshape(shape)
}

/// Some numbers, and which of them mean anything. The others are zero.
pub type Covered<'py, T> = (Array<'py, T>, Array<'py, bool>);

pub fn covered<'py, T: Copy, N: Element + Default>(
    py: Python<'py>,
    found: &[Option<T>],
    number: impl Fn(T) -> N,
) -> PyResult<Covered<'py, N>> {
    let numbers = array(py, &[found.len()], found.iter().map(|found| found.map(&number).unwrap_or_default()))?;
    Ok((numbers, array(py, &[found.len()], found.iter().map(Option::is_some))?))
}

/// For boards of shape (n, 12, 2): which of the mover's six pits may be played, as bool of shape (n, 6).
#[pyfunction]
#[pyo3(signature = (boards, *, threads=None))]
pub fn legal_moves<'py>(boards: &Bound<'py, PyAny>, threads: Option<i128>) -> PyResult<Array<'py, bool>> {
    let legal = map_boards(boards, threads, |boards| Ok(boards.legal_moves()))?;
    array(boards.py(), &[legal.len(), 6], legal.into_iter().flatten())
}

type Successors<'py> = (Array<'py, u8>, Array<'py, u8>, Array<'py, u8>, Array<'py, bool>, Array<'py, bool>);

/// For boards of shape (n, 12, 2): `(after, won, given, again, legal)` for each of the mover's six pits.
///
/// `after` has shape (n, 6, 12, 2), with the pits of the player then to move first; the others have shape (n, 6). `won`
/// and `given` are the seeds for the mover's store and the opponent's. `again` says that the opponent passes. Where a
/// move is not `legal`, all are zero.
#[pyfunction]
#[pyo3(signature = (boards, *, threads=None))]
pub fn successors<'py>(boards: &Bound<'py, PyAny>, threads: Option<i128>) -> PyResult<Successors<'py>> {
    let py = boards.py();
    let all = map_boards(boards, threads, |boards| Ok(boards.successors()))?;
    let moves = || all.as_flattened().iter();
    let shape = [all.len(), 6];
    let after = moves().flat_map(|next| next.as_ref().map_or(&[0; 24][..], |next| next.pits.as_flattened()));
    Ok((
        array(py, &[all.len(), 6, 12, 2], after.copied())?,
        array(py, &shape, moves().map(|next| next.map_or(0, |next| next.won)))?,
        array(py, &shape, moves().map(|next| next.map_or(0, |next| next.given)))?,
        array(py, &shape, moves().map(|next| next.is_some_and(|next| next.again)))?,
        array(py, &shape, moves().map(Option::is_some))?,
    ))
}

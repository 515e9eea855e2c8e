//! `Position`.

use crate::errors::{self, bad};
use crate::{arrays, picture};
use kauri_solver::{Move, Side, batch};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

/// A position: the pits, the stores and the player to move. It is immutable, hashable and picklable.
///
/// `text` is the notation, or "start". `reduced` allows fewer than 12 cowries or 60 seeds. A player who must pass has
/// passed already, so the same player may move twice in a row.
#[pyclass(frozen, eq, hash, module = "kauri_solver")]
#[derive(Clone, PartialEq, Hash)]
pub struct Position(pub kauri_solver::Position);

/// Whatever may stand for a position: one, its text, or an analysis of it.
pub struct Given(pub kauri_solver::Position);

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Given> {
        if let Ok(position) = given.cast::<Position>() {
            Ok(Given(position.get().0))
        } else if let Ok(text) = given.cast::<PyString>() {
            text.to_string_lossy().parse().map(Given).map_err(bad)
        } else if let Some(Ok(position)) = given.getattr_opt("position")?.map(Bound::cast_into::<Position>) {
            Ok(Given(position.get().0))
        } else {
            Err(bad(format!("expected a Position or its text, not {}", given.get_type().name()?)))
        }
    }
}

#[pymethods]
impl Position {
    #[new]
    #[pyo3(signature = (text=None, reduced=false), text_signature = "(text='start', reduced=False)")]
    fn new(text: Option<Bound<'_, PyAny>>, reduced: bool) -> PyResult<Position> {
        let Some(given) = text else { return Ok(Position(kauri_solver::Position::START)) };
        match given.cast::<PyString>() {
            Ok(text) => {
                kauri_solver::Position::read(&text.to_string_lossy(), reduced).map(|read| Position(read.0)).map_err(bad)
            }
            Err(_) => Ok(Position(given.extract::<Given>()?.0)),
        }
    }

    /// The position with this board of shape (12, 2), which has the pits of `to_move` first, and South's and North's stores.
    #[staticmethod]
    #[pyo3(signature = (board, stores, to_move="south"))]
    fn from_board(board: &Bound<'_, PyAny>, stores: (i128, i128), to_move: &str) -> PyResult<Position> {
        let to_move = errors::side(to_move)?;
        let mut pits = arrays::one_board(board)?;
        pits.rotate_left(if to_move == Side::South { 0 } else { 6 });
        let stores = [errors::whole("a store", stores.0, 0..=60)?, errors::whole("a store", stores.1, 0..=60)?];
        let position = kauri_solver::Position::new(pits.map(|pit| pit[0]), pits.map(|pit| pit[1]), stores, to_move);
        position.map(Position).map_err(bad)
    }

    /// The position after one move or several, such as "f" or "f D e", or after the mover's pit with a number from 0 to 5.
    fn play(&self, moves: &Bound<'_, PyAny>) -> PyResult<Position> {
        if let Ok(letters) = moves.cast::<PyString>() {
            return self.0.play_line(&letters.to_string_lossy()).map(Position).map_err(bad);
        }
        let number = moves.extract().map_err(|_| bad("expected moves as text, or a pit's number from 0 to 5"))?;
        let pit = errors::whole("a pit's number", number, 0..=5)?;
        let played = Move::new(self.0.to_move(), pit).expect("each side has six pits");
        self.0.try_play(played).map(|sowing| Position(sowing.position)).map_err(bad)
    }

    /// The legal moves, in pit order. A game that a store has decided may be played on.
    fn moves(&self) -> Vec<char> {
        self.0.moves().map(|legal| legal.letter()).collect()
    }

    /// The pits as uint8 of shape (12, 2), each (seeds, cowries). The first six are the mover's, or those of `side`.
    #[pyo3(signature = (side=None))]
    fn board<'py>(&self, py: Python<'py>, side: Option<&str>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        let pits = batch::pits(&self.0, side.map_or(Ok(self.0.to_move()), errors::side)?);
        PyArray1::from_slice(py, pits.as_flattened()).reshape([12, 2])
    }

    /// "south" or "north".
    #[getter]
    fn to_move(&self) -> &'static str {
        self.0.to_move().name()
    }

    /// Who has won, or None while the game is open.
    #[getter]
    fn winner(&self) -> Option<&'static str> {
        self.0.winner().map(Side::name)
    }

    /// South's and North's stores.
    #[getter]
    fn stores(&self) -> (u8, u8) {
        (self.0.store(Side::South), self.0.store(Side::North))
    }

    /// The mover's store less the opponent's.
    #[getter]
    fn lead(&self) -> i8 {
        self.0.lead()
    }

    /// The seeds still in the pits.
    #[getter]
    fn seeds(&self) -> u8 {
        self.0.seeds_on_board()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Position('{}'{})", self.0, if self.0.is_full_game() { "" } else { ", reduced=True" })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String, bool)) {
        (py.get_type::<Position>(), (self.0.to_string(), true))
    }

    fn _repr_svg_(&self) -> String {
        picture::svg(&self.0)
    }
}

//! The compiled part of the Python package: a thin layer over `kauri-solver`.

mod arrays;
mod audit;
mod errors;
mod opponent;
mod picture;
mod position;
mod results;
mod running;
mod solver;
mod tables;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        arrays::{legal_moves, successors},
        errors::TableError,
        opponent::Opponent,
        position::Position,
        solver::Solver,
        tables::{Tables, build},
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}

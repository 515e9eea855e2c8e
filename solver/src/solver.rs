//! Perfect play in one position, and the grading of a game.

use crate::machine::Machine;
use crate::tables::Tables;
use kauri_analysis::{Analyser, Analysis, Limits, SolverOptions};
use kauri_grading::{Grader, Grading};
use kauri_records::Game;
use kauri_rules::Position;
use kauri_tablebase::TableError;
use std::sync::Arc;

/// Answers positions from the rules, the tables, the book and search. What one search proves is kept for the next.
///
/// ```
/// use kauri_solver::{Limits, Position, Side, Solver, SolverOptions, Tables};
///
/// let mut solver = Solver::new(Tables::none().into(), &SolverOptions::default());
/// let position = Position::START.play_line("f D e F b")?;
/// let analysis = solver.analyse(&position, &Limits::default().with_position_only(true))?;
/// assert_eq!(analysis.winner(), Some(Side::North));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Solver(Analyser);

impl From<Solver> for Analyser {
    fn from(solver: Solver) -> Analyser {
        solver.0
    }
}

impl Solver {
    /// A solver that consults `tables`.
    pub fn new(tables: Arc<Tables>, options: &SolverOptions) -> Solver {
        Solver(Analyser::new(Machine::with(tables), options))
    }

    /// The size of the hash table, once a search has needed it. Less than asked for if memory was short.
    pub fn hash_bytes(&self) -> Option<usize> {
        self.0.hash_bytes()
    }

    /// Finds out what it can of a position within `limits`.
    pub fn analyse(&mut self, position: &Position, limits: &Limits) -> Result<Analysis, TableError> {
        self.0.analyse(position, limits)
    }

    /// [`analyse`](Self::analyse), reporting what is known so far several times a second.
    pub fn analyse_with_progress(
        &mut self,
        position: &Position,
        limits: &Limits,
        progress: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis, TableError> {
        self.0.analyse_with_progress(position, limits, progress)
    }

    /// Judges every move, from the last to the first so that later proofs help earlier ones.
    ///
    /// `limits` apply to each position; a blunder gets them once more, to find the other winning moves. Once
    /// `limits.stop` is set, the moves that remain are judged from tables and rules alone. `progress` is told how
    /// many positions are done and how many there are.
    ///
    /// ```
    /// use kauri_solver::{Limits, Records, Solver, SolverOptions, Tables, Verdict};
    ///
    /// let record = "0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s\n1. f";
    /// let game = Records::new(record.as_bytes()).next().unwrap()?;
    /// let mut solver = Solver::new(Tables::none().into(), &SolverOptions::default());
    /// let grading = solver.grade(&game, &Limits::default().with_nodes(10_000), &mut |_, _| {})?;
    /// assert_eq!(grading.moves[0].verdict, Verdict::Sound);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn grade(
        &mut self,
        game: &Game,
        limits: &Limits,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Grading, TableError> {
        Grader::new(&mut self.0, game, limits).grade(progress)
    }
}

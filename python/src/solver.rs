//! `Solver`.

use crate::audit::{self, Source};
use crate::errors::{self, TableError, bad, one_of, whole};
use crate::position::Given;
use crate::results::Answer;
use crate::running::{interruptibly, pool};
use crate::tables::Tables;
use kauri_solver::audit::{Judge, SampleKind, Sampler};
use kauri_solver::sample::{Order, Origin, Sample, SampleError};
use kauri_solver::{Limits, Outcome, Records, SolverOptions};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

const MAX_COUNT: usize = 1_000_000;
const SAMPLES: [(&str, SampleKind); 4] = [
    ("both", SampleKind::Both),
    ("table", SampleKind::Table),
    ("midgame", SampleKind::Midgame),
    ("hard", SampleKind::Hard),
];

/// The argument `time`.
enum Seconds {
    /// One second, unless `nodes` is the limit.
    NotGiven,
    /// `None` is no limit.
    Given(Option<f64>),
}

impl FromPyObject<'_, '_> for Seconds {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Seconds> {
        given.extract().map(Seconds::Given)
    }
}

/// The limits of a search, and the flag that stops it.
fn limits(time: Seconds, nodes: Option<i128>) -> PyResult<(Limits, Arc<AtomicBool>)> {
    let stop = Arc::<AtomicBool>::default();
    let mut limits = Limits::default().with_stop(stop.clone());
    let time = match time {
        Seconds::NotGiven => nodes.is_none().then_some(1.0),
        Seconds::Given(time) => time,
    };
    limits.time = time.map(errors::seconds).transpose()?;
    limits.nodes = nodes.map(|nodes| whole("nodes", nodes, 0..=u64::MAX)).transpose()?;
    Ok((limits, stop))
}

/// Perfect play from the tables, the built-in book of the opening, and proof search.
///
/// `tables` is by default `Tables()`. What one search proves is kept for the next, in a hash table of `hash_bytes`.
/// Calls from several Python threads take turns; give each its own `Solver` to search side by side. A pickled one
/// keeps its settings and not its proofs.
#[pyclass(frozen, module = "kauri_solver")]
pub struct Solver {
    tables: Arc<kauri_solver::Tables>,
    options: SolverOptions,
    solver: Mutex<kauri_solver::Solver>,
}

#[pymethods]
impl Solver {
    #[new]
    #[pyo3(signature = (tables=None, *, threads=None, hash_bytes=268435456, book=true))]
    fn new(tables: Option<&Tables>, threads: Option<i128>, hash_bytes: i128, book: bool) -> PyResult<Solver> {
        let tables = tables.map_or_else(|| Tables::new(None).map(|own| own.0), |given| Ok(given.0.clone()))?;
        let options = SolverOptions::default().with_threads(errors::threads(threads)?).with_book(book);
        let options = options.with_hash_bytes(whole("hash_bytes", hash_bytes, 1 << 20..=usize::MAX / 2)?);
        Ok(Solver { solver: kauri_solver::Solver::new(tables.clone(), &options).into(), tables, options })
    }

    /// Finds out what it can of a position and its moves, within `time` seconds and `nodes` nodes; None is no limit.
    ///
    /// If `time` is not given, it is 1, or no limit where `nodes` is given.
    /// With `time=0` it uses the tables, the book and the rules only. `position_only` stops once the position itself is
    /// proved, and `margin` also proves bounds on its net, and on each move's net and cost.
    #[pyo3(signature = (position, time=Seconds::NotGiven, nodes=None, *, position_only=false, margin=false))]
    fn analyse(
        &self,
        position: &Bound<'_, PyAny>,
        time: Seconds,
        nodes: Option<i128>,
        position_only: bool,
        margin: bool,
    ) -> PyResult<Answer> {
        let Given(given) = position.extract()?;
        let (limits, stop) = limits(time, nodes)?;
        let limits = limits.with_position_only(position_only).with_margin(margin);
        let read =
            position.cast::<PyString>().ok().map(|text| kauri_solver::Position::read(&text.to_string_lossy(), false));
        let analysis = interruptibly(position.py(), &stop, || {
            self.solver.lock().unwrap_or_else(PoisonError::into_inner).analyse(&given, &limits).map_err(errors::table)
        })?;
        Ok(Answer::of_analysis(&analysis, matches!(read, Some(Ok((_, true))))))
    }

    /// Grades every move of the games in a record, given as text or as a file's bytes. The limits are for each position.
    #[pyo3(signature = (record, time=Seconds::NotGiven, nodes=None, *, reduced=false))]
    fn check(
        &self,
        record: &Bound<'_, PyAny>,
        time: Seconds,
        nodes: Option<i128>,
        reduced: bool,
    ) -> PyResult<Vec<Answer>> {
        let (limits, stop) = limits(time, nodes)?;
        let bytes = match (record.cast::<PyString>(), record.cast::<PyBytes>()) {
            (Ok(text), _) => text.to_string_lossy().into_owned().into_bytes(),
            (_, Ok(bytes)) => bytes.as_bytes().to_vec(),
            _ => return Err(bad(format!("expected a record as str or bytes, not {}", record.get_type().name()?))),
        };
        interruptibly(record.py(), &stop, || {
            let games = Records::new(&bytes[..]).reduced(reduced).take_while(|_| !stop.load(Relaxed));
            let games = games.collect::<Result<Vec<_>, _>>().map_err(bad)?;
            let mut solver = self.solver.lock().unwrap_or_else(PoisonError::into_inner);
            let check =
                |game| solver.grade(&game, &limits, &mut |_, _| {}).map(|grading| Answer::of_game(game, &grading));
            games
                .into_iter()
                .take_while(|_| !stop.load(Relaxed))
                .map(check)
                .collect::<Result<_, _>>()
                .map_err(errors::table)
        })
    }

    /// Distinct positions that are proved and not yet decided. The same arguments and tables give the same ones.
    ///
    /// `source` is "table" or "games"; by default the tables, if they cover `seeds`. That is the fewest and the most
    /// seeds on the board. `outcome` is "win" or "loss", for the mover. With `only_move`, exactly one of several moves
    /// wins. With `zugzwang`, the mover loses but would win if the other side had to move. `lines=False` is quicker.
    #[pyo3(signature = (count=10, seed=1, *, source=None, seeds=None, outcome=None, only_move=false, zugzwang=false, lines=true))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn sample(
        &self,
        py: Python<'_>,
        count: i128,
        seed: i128,
        source: Option<&str>,
        seeds: Option<[i128; 2]>,
        outcome: Option<&str>,
        only_move: bool,
        zugzwang: bool,
        lines: bool,
    ) -> PyResult<Vec<Answer>> {
        let count = whole("count", count, 0..=MAX_COUNT)?;
        let seed = whole("seed", seed, 0..=u64::MAX)?;
        let mut order = Order::default();
        let stop = Arc::<AtomicBool>::default();
        let pool = pool(self.options.threads)?;
        let origins = [("table", Origin::Table), ("games", Origin::Games)];
        let outcomes = [("win", Outcome::Win), ("loss", Outcome::Loss)];
        order.origin = source.map(|source| one_of("source", source, &origins)).transpose()?;
        order.outcome = outcome.map(|outcome| one_of("outcome", outcome, &outcomes)).transpose()?;
        if let Some([fewest, most]) = seeds {
            order.seeds = Some(whole("seeds", fewest, 0..=60)?..=whole("seeds", most, 0..=60)?);
        }
        order.only_move = only_move;
        order.zugzwang = zugzwang;
        order.without_lines = !lines;
        let draw = || -> Result<_, SampleError> {
            let mut sample = Sample::new(order, seed, self.tables.clone())?.with_stop(stop.clone());
            (0..count).map(|_| Ok(Answer::of_analysis(&sample.next_position()?, false))).collect()
        };
        let exception = |error| if let SampleError::Table(error) = error { errors::table(error) } else { bad(error) };
        interruptibly(py, &stop, || pool.install(draw).map_err(exception))
    }

    /// Counts the proved wins that `policy` keeps. It is called with a `Position`, and gives a pit's letter or number.
    ///
    /// With `against`, a second policy gets the same positions, and the two are compared. The positions are `count` of
    /// the `sample` ("both", "table", "midgame" or "hard"), or else the won ones among `positions`. Each is judged
    /// within `time` seconds; or within `nodes` nodes and with no time limit, so that a run repeats exactly.
    #[pyo3(signature = (policy, count=100, seed=1, *, against=None, sample="both", positions=None, time=1.0, nodes=None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn audit<'py>(
        &self,
        policy: Bound<'py, PyAny>,
        count: i128,
        seed: i128,
        against: Option<Bound<'py, PyAny>>,
        sample: &str,
        positions: Option<Bound<'py, PyAny>>,
        time: f64,
        nodes: Option<i128>,
    ) -> PyResult<Answer> {
        let py = policy.py();
        let seed = whole("seed", seed, 0..=u64::MAX)?;
        let kind = one_of("sample", sample, &SAMPLES)?;
        let (limits, stop) = limits(Seconds::Given(nodes.is_none().then_some(time)), nodes)?;
        let policies: Vec<_> = [Some(policy), against].into_iter().flatten().collect();
        if !policies.iter().all(|policy| policy.is_callable()) {
            return Err(bad("a policy must be a function from a Position to a move"));
        } else if kind == SampleKind::Table && positions.is_none() && !self.tables.covers(12, 0) {
            return Err(TableError::new_err("there are no tables to sample; make some with kauri_solver.build()"));
        }
        let source = match positions {
            Some(positions) => {
                let each = positions.try_iter()?.take(MAX_COUNT + 1).map(|given| Ok(given?.extract::<Given>()?.0));
                let positions = each.collect::<PyResult<Vec<_>>>()?;
                whole("the number of positions", positions.len() as i128, 1..=MAX_COUNT)?;
                Source::Given(positions)
            }
            None => {
                let sampler = Sampler::new(kind, seed, self.tables.clone()).with_stop(stop.clone());
                Source::Sample(sampler.into(), whole("count", count, 1..=MAX_COUNT)?)
            }
        };
        let options = self.options.clone().with_threads(if nodes.is_some() { 1 } else { self.options.threads });
        let judge = Judge::new(kauri_solver::Solver::new(self.tables.clone(), &options), limits);
        let name = |policy: &Bound<'_, PyAny>| match policy.getattr("__name__") {
            Ok(name) => name.to_string(),
            Err(_) => policy.get_type().name().map_or("policy".into(), |name| name.to_string()),
        };
        let trial = audit::run(py, &policies, source, judge, &stop)?;
        Ok(Answer::of_audit(&trial, &policies.iter().map(name).collect::<Vec<_>>(), seed))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let settings = PyDict::new(py);
        settings.set_item("threads", self.options.threads)?;
        settings.set_item("hash_bytes", self.options.hash_bytes)?;
        settings.set_item("book", self.options.book)?;
        let with_settings =
            py.import("functools")?.call_method("partial", (py.get_type::<Solver>(),), Some(&settings))?;
        Ok((with_settings, PyTuple::new(py, [Tables(self.tables.clone())])?))
    }
}

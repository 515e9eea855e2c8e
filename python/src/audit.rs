//! Auditing policies. They are called on the caller's thread, and all else runs without the GIL.

use crate::errors::{self, bad};
use crate::position::Position;
use crate::running::interruptibly;
use kauri_solver::audit::{AuditError, Case, Judge, Player, Sampler, Trial};
use kauri_solver::{Game, Move, printable};
use pyo3::prelude::*;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Where the positions come from.
pub enum Source {
    Sample(Box<Sampler>, usize),
    Given(Vec<kauri_solver::Position>),
}

struct Policy<'a, 'py>(&'a Bound<'py, PyAny>);

impl Player for Policy<'_, '_> {
    type Error = PyErr;

    fn choose(&mut self, game: &Game) -> PyResult<Move> {
        let position = game.end();
        let answer = self.0.call1((Position(game.end()),))?;
        let by_letter = answer.extract::<String>().ok().and_then(|letter| letter.parse().ok());
        let by_pit = || answer.extract::<usize>().ok().and_then(|pit| Move::new(position.to_move(), pit));
        by_letter.or_else(by_pit).ok_or_else(|| {
            let answer = printable(&format!("{answer:?}"), 40);
            bad(format!("the policy gave {answer} in {position}; expected a pit's letter, or its number from 0 to 5"))
        })
    }
}

fn exception(error: AuditError<PyErr>) -> PyErr {
    match error {
        AuditError::Player(raised) => raised,
        AuditError::Table(error) => errors::table(error),
        _ => bad(error),
    }
}

impl Source {
    fn case(&mut self, judge: &mut Judge, index: usize) -> PyResult<Option<Case>> {
        match self {
            Source::Given(positions) => judge.prove(&positions[index]).map_err(exception),
            Source::Sample(sampler, _) => {
                let none = || bad(format!("only {index} different positions were found; lower the count"));
                judge.case(sampler.next().ok_or_else(none)?.map_err(errors::table)?).map_err(exception)
            }
        }
    }
}

/// `stop` is the flag of the judge and of the sampler.
pub fn run(
    py: Python<'_>,
    policies: &[Bound<'_, PyAny>],
    mut source: Source,
    mut judge: Judge,
    stop: &Arc<AtomicBool>,
) -> PyResult<Trial> {
    let mut trial = Trial::new(policies.len());
    let count = match &source {
        Source::Sample(_, count) => *count,
        Source::Given(positions) => positions.len(),
    };
    for index in 0..count {
        match interruptibly(py, stop, || source.case(&mut judge, index))? {
            Some(case) => {
                let moves = policies.iter().map(|policy| case.ask(&mut Policy(policy)).map_err(exception));
                let moves = moves.collect::<PyResult<Vec<_>>>()?;
                interruptibly(py, stop, || trial.add(&mut judge, case, &moves).map_err(exception))?;
            }
            None => trial.not_won += 1,
        }
        py.check_signals()?;
    }
    Ok(trial)
}

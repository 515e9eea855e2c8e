//! What calls give back: the JSON objects of the commands, in the classes of `kauri_solver._results`.

use kauri_solver::audit::Trial;
use kauri_solver::json::{Audit, Check, Query};
use kauri_solver::{Analysis, Game, Grading, Outcome, Probe};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use serde_json::{Value, json};

fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    MODULE.get_or_try_init(py, || py.import("kauri_solver._results").map(Bound::unbind))?.bind(py).getattr(name)
}

pub fn probe(py: Python<'_>, probe: Probe) -> PyResult<Bound<'_, PyAny>> {
    let wins_tiebreak = probe.value.tiebreak == Outcome::Win;
    class(py, "Probe")?.call1((probe.outcome.name(), probe.value.net, wins_tiebreak, probe.distance))
}

/// A result that can be made without the GIL.
pub struct Answer {
    class: &'static str,
    json: String,
    /// The class's further argument, if it has one.
    more: Option<String>,
}

impl Answer {
    pub fn of_analysis(analysis: &Analysis, passed: bool) -> Answer {
        let json = serde_json::to_string(&Query::new(analysis, passed)).expect("its keys are strings");
        Answer { class: "Analysis", json, more: None }
    }

    pub fn of_game(game: Game, grading: &Grading) -> Answer {
        let json = serde_json::to_string(&Check::new(&game, grading)).expect("its keys are strings");
        Answer { class: "CheckedGame", json, more: Some(grading.annotate(game).to_string()) }
    }

    pub fn of_audit(trial: &Trial, names: &[String], seed: u64) -> Answer {
        let mut object = json!(Audit::of_trial(trial, names, true));
        object["seed"] = seed.into();
        object["complete"] = true.into();
        object["fault"] = Value::Null;
        let shares = trial.tallies.iter().zip(names).map(|(own, name)| format!("{name} {}", own.all.share()));
        Answer { class: "Audit", json: object.to_string(), more: Some(shares.collect::<Vec<_>>().join(", ")) }
    }
}

impl<'py> IntoPyObject<'py> for Answer {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let class = class(py, self.class)?;
        match self.more {
            Some(more) => class.call1((self.json, more)),
            None => class.call1((self.json,)),
        }
    }
}

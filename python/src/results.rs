//! What calls give back. Each `to_dict` is the JSON object of the matching command.

use crate::position::Position;
use kauri_solver::json::{Check, Query};
use kauri_solver::{Game, Grading, Outcome, Side};
use pyo3::prelude::*;
use serde_json::{Value, json};

fn to_python<'py>(py: Python<'py>, object: &Value) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (object.to_string(),))
}

/// What the tables say of a position, for the player to move.
#[pyclass(frozen, eq, get_all, module = "kauri_solver")]
#[derive(Debug, PartialEq)]
pub struct Probe {
    /// "win" or "loss", given the stores.
    outcome: &'static str,
    /// The seeds the mover will still gain less those the opponent will, with best play to the last seed.
    net: i8,
    /// "win" or "loss": the result of the play with cowries alone that follows.
    tiebreak: &'static str,
    /// The plies to the next capture; None if the tables have no distances.
    distance: Option<u16>,
}

impl From<kauri_solver::Probe> for Probe {
    fn from(probe: kauri_solver::Probe) -> Probe {
        let outcome = probe.outcome.name();
        let tiebreak = probe.value.tiebreak.name();
        Probe { outcome, net: probe.value.net, tiebreak, distance: probe.distance }
    }
}

#[pymethods]
impl Probe {
    /// The four fields.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let Probe { outcome, net, tiebreak, distance } = self;
        to_python(py, &json!({"outcome": outcome, "net": net, "tiebreak": tiebreak, "distance": distance}))
    }

    fn __repr__(&self) -> String {
        let distance = self.distance.map_or("None".into(), |distance| distance.to_string());
        format!(
            "Probe(outcome='{}', net={}, tiebreak='{}', distance={distance})",
            self.outcome, self.net, self.tiebreak
        )
    }
}

/// What is known of one move, for the player who makes it.
#[pyclass(frozen, get_all, module = "kauri_solver")]
pub struct MoveAnalysis {
    /// The pit's letter.
    r#move: char,
    /// The position it leads to.
    position: Position,
    /// "win" or "loss", which are proofs, or "unknown".
    outcome: &'static str,
    /// The table's net, this move's captures included; else None.
    net: Option<i8>,
}

#[pymethods]
impl MoveAnalysis {
    fn __repr__(&self) -> String {
        format!("<MoveAnalysis {}: {}>", self.r#move, self.outcome)
    }
}

/// What is known of a position, for the player to move. It serves wherever a position does.
#[pyclass(frozen, module = "kauri_solver")]
pub struct Analysis(pub kauri_solver::Analysis, pub bool);

#[pymethods]
impl Analysis {
    /// The position.
    #[getter]
    fn position(&self) -> Position {
        Position(self.0.position)
    }

    /// "win" or "loss", which are proofs, or "unknown".
    #[getter]
    fn outcome(&self) -> &'static str {
        Outcome::name_or_unknown(self.0.outcome)
    }

    /// The table's net, or None.
    #[getter]
    fn net(&self) -> Option<i8> {
        self.0.value.map(|value| value.net)
    }

    /// Every legal move, best first.
    #[getter]
    fn moves(&self) -> Vec<MoveAnalysis> {
        let of_move = |m: &kauri_solver::MoveAnalysis| MoveAnalysis {
            r#move: m.played.letter(),
            position: Position(m.sowing.position),
            outcome: Outcome::name_or_unknown(m.outcome),
            net: m.value.map(|value| value.net),
        };
        self.0.moves.iter().map(of_move).collect()
    }

    /// Best play until the game is decided; empty if it is decided already or unknown.
    #[getter]
    fn line(&self) -> Vec<char> {
        self.0.line.iter().map(|played| played.letter()).collect()
    }

    /// The object of `kauri query --json`.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &json!(Query::new(&self.0, self.1)))
    }

    fn __str__(&self) -> String {
        self.0.position.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Analysis {}: {}>", self.0.position, self.outcome())
    }

    fn _repr_svg_(&self) -> String {
        crate::picture::svg(&self.0.position)
    }
}

/// A game with every move graded.
#[pyclass(frozen, module = "kauri_solver")]
pub struct CheckedGame(pub Game, pub Grading);

#[pymethods]
impl CheckedGame {
    /// Who won, or None for an unfinished game.
    #[getter]
    fn winner(&self) -> Option<&'static str> {
        self.0.end().winner().map(Side::name)
    }

    /// For each ply: "optimal", "sound", "inaccuracy", "blunder" or "unknown".
    #[getter]
    fn verdicts(&self) -> Vec<&'static str> {
        self.1.moves.iter().map(|grade| grade.verdict.name()).collect()
    }

    /// The game as a record, with marks and comments on its mistakes.
    fn annotated(&self) -> String {
        self.1.annotate(self.0.clone()).to_string()
    }

    /// The object of `kauri check --json`.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &json!(Check::new(&self.0, &self.1)))
    }

    fn __repr__(&self) -> String {
        format!("<CheckedGame of {} plies>", self.0.plies.len())
    }
}

/// How often one policy, or each of two, kept a proved win.
#[pyclass(frozen, module = "kauri_solver")]
pub struct Audit {
    pub trial: kauri_solver::audit::Trial,
    pub names: Vec<String>,
    pub seed: u64,
}

#[pymethods]
impl Audit {
    /// The object of `kauri audit --json`. That of two policies always has its `rows`.
    #[pyo3(signature = (rows=false))]
    fn to_dict<'py>(&self, py: Python<'py>, rows: bool) -> PyResult<Bound<'py, PyAny>> {
        let mut object = json!(kauri_solver::json::Audit::of_trial(&self.trial, &self.names, rows));
        object["seed"] = self.seed.into();
        object["complete"] = true.into();
        object["fault"] = Value::Null;
        to_python(py, &object)
    }

    fn __repr__(&self) -> String {
        let shares =
            self.trial.tallies.iter().zip(&self.names).map(|(own, name)| format!("{name} {}", own.all.share()));
        format!("<Audit of {} positions: {}>", self.trial.rows.len(), shares.collect::<Vec<_>>().join(", "))
    }
}

//! The JSON form of an analysis.

use super::bounds::{Cost, Net};
use super::names::{CountedTo, Outcome, Side};
use kauri_analysis::{Analysis, Bounded, MoveAnalysis};
use kauri_rules::{Position, Value};
use serde::Serialize;

/// An outcome, and what a table adds to it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Evaluation {
    outcome: Outcome,
    net: Option<i8>,
    tiebreak: Option<Outcome>,
    distance: Option<u16>,
    distance_to: Option<CountedTo>,
}

impl Evaluation {
    /// Of `position`, or of one of its moves.
    pub(super) fn new(
        position: &Position,
        outcome: Outcome,
        value: Option<Value>,
        distance: Option<u16>,
    ) -> Evaluation {
        Evaluation {
            outcome,
            net: value.map(|value| value.net),
            tiebreak: value.map(|value| Outcome::of(value.tiebreak)),
            distance,
            distance_to: distance.map(|_| CountedTo::distance(position)),
        }
    }

    /// With the net of bounds that meet.
    fn with_net(self, net: Option<Bounded>) -> Evaluation {
        Evaluation { net: self.net.or(net.and_then(Bounded::exact)), ..self }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct QueryMove {
    #[serde(rename = "move")]
    played: char,
    position: String,
    #[serde(flatten)]
    evaluation: Evaluation,
    #[serde(flatten)]
    #[cfg_attr(test, ts(skip))]
    net: Option<Net>,
    #[serde(flatten)]
    #[cfg_attr(test, ts(skip))]
    cost: Option<Cost>,
    /// For a move that loses: the opponent's legal replies, and how many of them keep the win.
    replies: Option<u8>,
    winning_replies: Option<u8>,
    won: u8,
    given: u8,
    within: Option<u32>,
    within_to: Option<CountedTo>,
}

impl QueryMove {
    fn new(from: &Position, m: &MoveAnalysis) -> QueryMove {
        QueryMove {
            played: m.played.letter(),
            position: m.sowing.position.to_string(),
            evaluation: Evaluation::new(from, Outcome::of(m.outcome), m.value, m.distance).with_net(m.net),
            net: m.net.map(Net::from),
            cost: m.cost.map(Cost::from),
            replies: m.replies.map(|replies| replies.all),
            winning_replies: m.replies.map(|replies| replies.winning),
            won: m.sowing.won,
            given: m.sowing.given,
            within: m.within,
            within_to: m.within_to.map(CountedTo::horizon),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Estimate {
    /// The guessed margin in seeds.
    margin: f64,
    #[serde(rename = "move")]
    suggested: char,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Search {
    depth: u32,
    nodes: u64,
    seconds: f64,
}

/// The answer of `kauri query` and of `GET /api/query`.
///
/// ```
/// use kauri_solver::{Position, Tables, json::Query};
///
/// let object = serde_json::to_value(Query::new(&Tables::none().analyse(&Position::START)?, false))?;
/// assert_eq!([&object["to_move"], &object["outcome"]], ["south", "unknown"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Query {
    position: String,
    to_move: Side,
    passed: bool,
    #[cfg_attr(test, ts(type = r#""table" | "book" | "search" | "work" | "rules" | "none""#))]
    source: &'static str,
    #[serde(flatten)]
    evaluation: Evaluation,
    #[serde(flatten)]
    #[cfg_attr(test, ts(skip))]
    net: Option<Net>,
    moves: Vec<QueryMove>,
    line: Vec<char>,
    line_cut_short: bool,
    within: Option<u32>,
    within_to: Option<CountedTo>,
    quickest: bool,
    via_tables: bool,
    progress: bool,
    estimate: Option<Estimate>,
    search: Option<Search>,
    interrupted: bool,
}

impl Query {
    /// `passed` says that the turn was handed over on reading the position.
    pub fn new(analysis: &Analysis, passed: bool) -> Query {
        let position = &analysis.position;
        let evaluation = Evaluation::new(position, Outcome::of(analysis.outcome), analysis.value, analysis.distance);
        let net = analysis.net_bounds.map(|(low, high)| Bounded::new(low, high, analysis.net_estimate.unwrap_or(0)));
        Query {
            position: position.to_string(),
            to_move: position.to_move().into(),
            passed,
            source: analysis.source.name(),
            evaluation: evaluation.with_net(net),
            net: net.map(Net::from),
            moves: analysis.moves.iter().map(|m| QueryMove::new(position, m)).collect(),
            line: analysis.line.iter().map(|played| played.letter()).collect(),
            line_cut_short: analysis.line_cut_short,
            within: analysis.within,
            within_to: analysis.within_to.map(CountedTo::horizon),
            quickest: analysis.quickest,
            interrupted: analysis.interrupted,
            via_tables: analysis.via_tables,
            progress: analysis.progress,
            estimate: analysis.estimate.map(|estimate| Estimate {
                margin: f64::from(estimate.centiseeds) / 100.0,
                suggested: estimate.suggested.letter(),
            }),
            search: analysis.search.map(|search| Search {
                depth: search.depth,
                nodes: search.nodes,
                seconds: search.elapsed.as_micros() as f64 / 1e6,
            }),
        }
    }
}

//! The JSON form of an analysis.

use crate::analysis::{Analysis, Source};
use kauri_rules::{Outcome, Value};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
struct Worth {
    outcome: &'static str,
    net: Option<i8>,
    tiebreak: Option<&'static str>,
    distance: Option<u16>,
}

impl Worth {
    fn new(outcome: Option<Outcome>, value: Option<Value>, distance: Option<u16>) -> Worth {
        Worth {
            outcome: Outcome::name_or_unknown(outcome),
            net: value.map(|value| value.net),
            tiebreak: value.map(|value| value.tiebreak.name()),
            distance,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct QueryMove {
    #[serde(rename = "move")]
    played: char,
    position: String,
    #[serde(flatten)]
    worth: Worth,
    won: u8,
    given: u8,
    within: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
struct Estimate {
    /// The guessed margin in seeds.
    margin: f64,
    #[serde(rename = "move")]
    suggested: char,
}

#[derive(Clone, Debug, Serialize)]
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
pub struct Query {
    position: String,
    to_move: &'static str,
    passed: bool,
    source: &'static str,
    #[serde(flatten)]
    worth: Worth,
    #[serde(skip_serializing_if = "Option::is_none")]
    net_low: Option<i8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    net_high: Option<i8>,
    moves: Vec<QueryMove>,
    line: Vec<char>,
    within: Option<u32>,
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
        let moves = analysis.moves.iter().map(|m| QueryMove {
            played: m.played.letter(),
            position: m.sowing.position.to_string(),
            worth: Worth::new(m.outcome, m.value, m.distance),
            won: m.sowing.won,
            given: m.sowing.given,
            within: m.within,
        });
        let worth = Worth::new(analysis.outcome, analysis.value, analysis.distance);
        let exact_net = analysis.net_bounds.and_then(|(low, high)| (low == high).then_some(low));
        Query {
            position: analysis.position.to_string(),
            to_move: analysis.position.to_move().name(),
            passed,
            source: match analysis.source {
                Source::Table => "table",
                Source::Search => "search",
                Source::Rules => "rules",
                Source::Book => "book",
                Source::None => "none",
            },
            worth: Worth { net: worth.net.or(exact_net), ..worth },
            net_low: analysis.net_bounds.map(|(low, _)| low),
            net_high: analysis.net_bounds.map(|(_, high)| high),
            moves: moves.collect(),
            line: analysis.line.iter().map(|played| played.letter()).collect(),
            within: analysis.within,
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

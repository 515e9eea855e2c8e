//! The limits of a search, and its `info` line.

use crate::ugi::Go;
use kauri_solver::{Analysis, Limits, Position};
use std::fmt::Write;
use std::time::Duration;

pub fn limits(go: &Go, position: &Position, overhead: Duration) -> Limits {
    let mut limits = Limits::default();
    limits.time = go.budget(position.to_move(), overhead);
    limits.depth = go.depth;
    limits.nodes = go.nodes;
    limits.position_only = true;
    if position.moves().count() == 1 && go.clocks.iter().any(Option::is_some) && !go.infinite {
        limits.time = Some(Duration::ZERO);
    }
    limits
}

/// An `info` line. A proof is an `outcome` and a guess is a `score`; no line has both.
pub fn info(analysis: &Analysis) -> String {
    let search = analysis.search.unwrap_or_default();
    let per_second = u128::from(search.nodes) * 1_000_000 / search.elapsed.as_micros().max(1);
    let depth = search.depth;
    let nodes = search.nodes;
    let time = search.elapsed.as_millis();
    let mut line = format!("info depth {depth} nodes {nodes} time {time} nps {per_second}");
    if let Some(outcome) = analysis.outcome {
        let _ = write!(line, " outcome {}", outcome.name());
    } else if let Some(estimate) = analysis.estimate {
        let _ = write!(line, " score cp {}", estimate.centiseeds);
    }
    if let Some(value) = analysis.value {
        let _ = write!(line, " net {}", value.net);
    }
    if let Some(best) = analysis.moves.first() {
        let _ = write!(line, " pv {}", best.played);
        let onward = analysis.line.strip_prefix(&[best.played]).unwrap_or_default();
        line.extend(onward.iter().flat_map(|played| [' ', played.letter()]));
    }
    line
}

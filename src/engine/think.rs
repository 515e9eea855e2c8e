//! The limits of a search, the choice of a move from it, and its `info` line.

use super::protocol::Go;
use kauri_solver::{Analysis, Limits, Move, Outcome, Position};
use std::fmt::Write;
use std::time::Duration;

pub fn limits(go: &Go, position: &Position, overhead: Duration) -> Limits {
    let mut limits = Limits::default();
    (limits.time, limits.depth, limits.nodes) = (go.budget(position.to_move(), overhead), go.depth, go.nodes);
    limits.position_only = true;
    if position.moves().count() == 1 && go.clocks.iter().any(Option::is_some) && !go.infinite {
        limits.time = Some(Duration::ZERO);
    }
    limits
}

/// The best move, unless the game is going round in circles that do the mover no good.
///
/// Endless play leaves the stores as they stand. So from a position's third visit, a mover who is not leading, or
/// whose win is not proved to come nearer, tries the moves in turn that are as good as the best by what is proved.
/// `history` is the game's positions, this one included.
pub fn choose(analysis: &Analysis, history: &[Position]) -> Option<Move> {
    let best = analysis.moves.first()?;
    let visits = history.iter().filter(|&&seen| seen == analysis.position).count();
    let wants_change = match analysis.outcome {
        Some(Outcome::Win) => !analysis.progress && best.distance.is_none(),
        Some(Outcome::Loss) => false,
        None => analysis.position.lead() <= 0,
    };
    let equals = analysis.moves.iter().filter(|m| (m.outcome, m.value) == (best.outcome, best.value));
    equals.cycle().nth(if wants_change { visits.saturating_sub(2) } else { 0 }).map(|chosen| chosen.played)
}

/// An `info` line. A proof is an `outcome` and a guess is a `score`; no line has both.
pub fn info(analysis: &Analysis) -> String {
    let search = analysis.search.unwrap_or_default();
    let per_second = u128::from(search.nodes) * 1_000_000 / search.elapsed.as_micros().max(1);
    let (depth, nodes, time) = (search.depth, search.nodes, search.elapsed.as_millis());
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

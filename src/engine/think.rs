//! The limits of a search, and its `info` lines.

use super::settings::Settings;
use crate::ugi::Go;
use kauri_solver::{Analysis, Bounded, Centiseeds, Limits, Move, MoveAnalysis, Outcome, Position};
use std::time::Duration;

pub fn limits(go: &Go, position: &Position, settings: &Settings) -> Limits {
    let mut limits = Limits::default();
    limits.time = go.budget(position.to_move(), settings.overhead);
    limits.depth = go.depth;
    limits.nodes = go.nodes;
    limits.position_only = settings.multi_pv == 1;
    limits.margin = settings.multi_pv > 1;
    if position.moves().count() == 1 && go.clocks.iter().any(Option::is_some) && !go.infinite {
        limits.time = Some(Duration::ZERO);
    }
    limits
}

/// What one `info` line says of the position or of a move.
struct Assessment {
    outcome: Option<Outcome>,
    guessed_margin: Option<Centiseeds>,
    net: Option<i8>,
    pv: Vec<Move>,
}

fn pv(analysis: &Analysis, first: Move) -> Vec<Move> {
    if analysis.line.first() == Some(&first) { analysis.line.clone() } else { vec![first] }
}

impl Assessment {
    fn of_position(analysis: &Analysis) -> Assessment {
        Assessment {
            outcome: analysis.outcome,
            guessed_margin: analysis.estimate.map(|estimate| estimate.centiseeds),
            net: analysis.value.map(|value| value.net),
            pv: analysis.moves.first().map_or(Vec::new(), |best| pv(analysis, best.played)),
        }
    }

    fn of_move(analysis: &Analysis, m: &MoveAnalysis) -> Assessment {
        let lead = 100 * Centiseeds::from(analysis.position.lead());
        Assessment {
            outcome: m.outcome,
            guessed_margin: m.net.map(|net| lead + net.centiseeds()),
            net: m.net.and_then(Bounded::exact),
            pv: pv(analysis, m.played),
        }
    }

    /// A proof is an `outcome` and a guess is a `score`; no line has both.
    fn words(&self) -> String {
        let outcome = self.outcome.map(|outcome| format!(" outcome {}", outcome.name()));
        let score = self.guessed_margin.map(|margin| format!(" score cp {margin}"));
        let net = self.net.map(|net| format!(" net {net}"));
        let moves: String = self.pv.iter().flat_map(|played| [' ', played.letter()]).collect();
        let pv = (!moves.is_empty()).then(|| format!(" pv{moves}"));
        [outcome.or(score), net, pv].into_iter().flatten().collect()
    }
}

/// One line about the position, or one for each of its best `multi_pv` moves.
pub fn info(analysis: &Analysis, multi_pv: usize) -> String {
    let search = analysis.search.unwrap_or_default();
    let per_second = u128::from(search.nodes) * 1_000_000 / search.elapsed.as_micros().max(1);
    let time = search.elapsed.as_millis();
    let effort = format!("info depth {} nodes {} time {time} nps {per_second}", search.depth, search.nodes);
    if multi_pv == 1 || analysis.moves.is_empty() {
        return effort + &Assessment::of_position(analysis).words();
    }
    let line = |(place, m)| format!("{effort} multipv {place}{}", Assessment::of_move(analysis, m).words());
    (1..=multi_pv).zip(&analysis.moves).map(line).collect::<Vec<_>>().join("\n")
}

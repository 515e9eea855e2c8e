//! Answering from positions that were proved before: those of the book, or of a tree of subproblems.

use crate::analysis::{Analysis, Source};
use kauri_prover::{Node, Proved, Tree};
use kauri_rules::{Move, Outcome, Position};

/// A proved position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub outcome: Outcome,
    /// The pit that wins.
    pub pit: Option<usize>,
    /// The plies to the furthest leaf; 0 for a leaf.
    pub height: u16,
}

impl Entry {
    /// `None` for a win with no move to it.
    pub fn of(&Proved { proof, pit, leaf }: &Proved) -> Option<Entry> {
        let entry =
            Entry { outcome: proof.outcome(), pit: pit.map(usize::from), height: leaf.map_or(proof.within(), |_| 0) };
        (pit.is_some() || entry.outcome == Outcome::Loss).then_some(entry)
    }
}

pub trait Known {
    fn entry(&self, node: &Node) -> Option<Entry>;

    fn at(&self, position: &Position) -> Option<Entry> {
        self.entry(&Node::new(position))
    }
}

impl Known for Tree {
    fn entry(&self, node: &Node) -> Option<Entry> {
        Entry::of(self.proved(node)?)
    }
}

/// The winning move, or the defence that stays among the known positions longest.
fn best_move(known: &impl Known, position: &Position) -> Option<(Move, Position)> {
    let mut moves = position.sowings().map(|(played, sowing)| (played, sowing.position));
    match known.at(position)?.pit {
        Some(pit) => moves.find(|(played, _)| played.pit() == pit),
        None => moves.min_by_key(|(_, next)| {
            std::cmp::Reverse((known.at(next).map(|entry| entry.height), next.winner().is_none()))
        }),
    }
}

/// Adds what is known of the position and its moves, unless it is settled without.
pub fn add(known: &impl Known, source: Source, analysis: &mut Analysis) {
    let position = analysis.position;
    if analysis.quickest && analysis.source == Source::Search && known.at(&position).is_some() {
        analysis.source = source;
    }
    if analysis.outcome.is_some() {
        return;
    }
    let (entry, best) = (known.at(&position), best_move(known, &position));
    for m in &mut analysis.moves {
        let next = m.sowing.position;
        let of_next =
            known.at(&next).map(|entry| Outcome::win_if(entry.outcome.winner(next.to_move()) == position.to_move()));
        let implied =
            entry.filter(|entry| entry.pit.is_none_or(|pit| pit == m.played.pit())).map(|entry| entry.outcome);
        m.outcome = m.outcome.or(implied).or(of_next);
    }
    analysis.moves.sort_by_key(|m| {
        let class = m.outcome.map_or(1, |outcome| if outcome == Outcome::Win { 0 } else { 2 });
        (best.is_none_or(|(played, _)| played != m.played), class)
    });
    // The first move wins, or every move loses.
    let Some(first) = analysis.moves.first().filter(|first| first.outcome.is_some()) else { return };
    (analysis.source, analysis.outcome, analysis.line) = (source, first.outcome, vec![first.played]);
    analysis.progress = first.outcome == Some(Outcome::Win) && first.sowing.captures();
    let (mut seen, mut at) = (vec![position], first.sowing.position);
    while let Some((played, next)) = best_move(known, &at).filter(|_| at.winner().is_none() && !seen.contains(&at)) {
        analysis.line.push(played);
        seen.push(std::mem::replace(&mut at, next));
    }
}

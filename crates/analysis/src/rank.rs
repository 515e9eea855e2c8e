//! The order of the moves, best first.

use crate::facts::{Facts, MoveFacts};
use kauri_rules::{Outcome, Value};
use std::cmp::Reverse;

/// A greater rank is a better move. Fields count in the order in which they stand.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Loss {
        /// The plies to a quick end; the most there can be if there is none.
        holds_out: u8,
        /// How much of a stored proof it takes to refute.
        effort: u16,
        search: Option<SearchRank>,
        table: Option<TableRank>,
    },
    Unknown {
        /// The move's place in the search's guess.
        place: Reverse<usize>,
    },
    Win {
        is_quickest: bool,
        /// Whether a stored proof follows it. Such moves never lead in a circle.
        is_named: bool,
        search: Option<SearchRank>,
        table: Option<TableRank>,
    },
}

/// For a position beyond the tables.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SearchRank {
    /// Whether it is the prover's choice: a win that makes progress, or the longest defence.
    is_advised: bool,
    /// The length of its proof: negative for a win, since shorter is better.
    plies: i64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TableRank {
    value: Value,
    /// Negative for the side that hurries.
    distance: Option<i32>,
}

fn rank(facts: &Facts, m: &MoveFacts) -> Rank {
    let known = &m.known;
    let Some(outcome) = known.outcome() else {
        let place = facts.guess.as_ref().and_then(|guess| guess.pits.iter().position(|&pit| pit == m.played.pit()));
        return Rank::Unknown { place: Reverse(place.unwrap_or(usize::MAX)) };
    };
    let table = known.table().map(|probe| {
        let sign = if probe.value.is_favourable() { -1 } else { 1 };
        TableRank { value: probe.value, distance: probe.distance.map(|distance| sign * i32::from(distance)) }
    });
    let search = facts.known.table().is_none().then(|| {
        let sign = if outcome == Outcome::Win { -1 } else { 1 };
        let is_advised = known.searched().is_some_and(|searched| searched.is_advised());
        SearchRank { is_advised, plies: sign * i64::from(known.length_of_move().plies) }
    });
    let forced = known.forced().map(|end| end.plies());
    match outcome {
        Outcome::Win => Rank::Win {
            is_quickest: forced.is_some() && forced == facts.known.forced().map(|end| end.plies()),
            is_named: known.stored().is_some_and(|stored| stored.is_named()),
            search,
            table,
        },
        Outcome::Loss => Rank::Loss {
            holds_out: forced.unwrap_or(u8::MAX),
            effort: known.stored().map_or(0, |stored| stored.effort()),
            search,
            table,
        },
    }
}

/// The moves, best first. Equal ones stay in pit order.
pub fn ranked(facts: &Facts) -> Vec<&MoveFacts> {
    let mut moves: Vec<&MoveFacts> = facts.moves.iter().collect();
    moves.sort_by_cached_key(|m| Reverse(rank(facts, m)));
    moves
}

/// The move to play.
pub fn best(facts: &Facts) -> Option<&MoveFacts> {
    facts.moves.iter().min_by_key(|m| Reverse(rank(facts, m)))
}

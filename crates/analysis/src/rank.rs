//! The order of the moves, best first.

use crate::analysis::Centiseeds;
use crate::facts::{Facts, MoveFacts};
use kauri_prover::{Bounded, Subject};
use kauri_rules::{Outcome, Value};
use std::cmp::Reverse;

/// A greater rank is a better move. Fields count in the order in which they stand.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Loss {
        /// The plies to a quick end; the most there can be if there is none.
        holds_out: u8,
        cost: Option<CostRank>,
        /// How much of a stored proof it takes to refute.
        effort: u16,
        search: Option<SearchRank>,
        table: Option<TableRank>,
    },
    Unknown {
        net: Option<Centiseeds>,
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
    net: Option<Centiseeds>,
    /// The length of its proof: negative for a win, since shorter is better.
    plies: i64,
}

/// For a lost move whose net is known or guessed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CostRank {
    net: Centiseeds,
    tiebreak: Option<Outcome>,
    /// Negative. A loser whom the net favours gets it only by coming to a capture.
    distance_to_gain: Option<i32>,
    /// The fewer that win, and the more there are, the likelier the opponent is to slip.
    winning_replies: Option<Reverse<u8>>,
    replies: Option<u8>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TableRank {
    value: Value,
    /// Negative for the side that hurries.
    distance: Option<i32>,
}

fn net(facts: &Facts, m: &MoveFacts) -> Option<Bounded> {
    Some(facts.margins.as_ref()?.net(Subject::Move(m.played.pit() as u8)))
}

fn cost_rank(facts: &Facts, m: &MoveFacts) -> Option<CostRank> {
    let probe = facts.known.table().and(m.known.table());
    let net = probe.map(|probe| Bounded::exactly(probe.value.net)).or(net(facts, m))?;
    let replies = m.replies.filter(|_| net.exact().is_some());
    let gaining = probe.filter(|probe| probe.value.is_favourable());
    Some(CostRank {
        net: net.centiseeds(),
        tiebreak: probe.map(|probe| probe.value.tiebreak),
        distance_to_gain: gaining.and_then(|probe| probe.distance).map(|distance| -i32::from(distance)),
        winning_replies: replies.map(|replies| Reverse(replies.winning)),
        replies: replies.map(|replies| replies.all),
    })
}

fn rank(facts: &Facts, m: &MoveFacts) -> Rank {
    let known = &m.known;
    let net = net(facts, m).map(Bounded::centiseeds);
    let Some(outcome) = known.outcome() else {
        let place = facts.guess.as_ref().and_then(|guess| guess.pits.iter().position(|&pit| pit == m.played.pit()));
        return Rank::Unknown { net, place: Reverse(place.unwrap_or(usize::MAX)) };
    };
    let table = known.table().map(|probe| {
        let sign = if probe.value.is_favourable() { -1 } else { 1 };
        TableRank { value: probe.value, distance: probe.distance.map(|distance| sign * i32::from(distance)) }
    });
    let search = facts.known.table().is_none().then(|| {
        let sign = if outcome == Outcome::Win { -1 } else { 1 };
        let is_advised = known.searched().is_some_and(|searched| searched.is_advised());
        SearchRank { is_advised, net, plies: sign * i64::from(known.length_of_move().plies) }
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
            cost: cost_rank(facts, m),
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

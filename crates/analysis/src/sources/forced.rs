//! Evidence from trying every line for a few plies: the fewest in which the winner can force the end.
//!
//! The game ends at 31 seeds, which neither the tables' margin nor the length of a proof takes into account.

use kauri_prover::Node;
use kauri_rules::{Move, Outcome, Position, Side};
use kauri_tablebase::Lookup;

/// A win this short is always advised in the fewest plies, and a defence that allows one is advised last.
pub const QUICK: u8 = 7;
/// A win this short is also advised in the fewest plies, beyond the tables, when there is time to search.
pub const SHORT: u8 = 13;

/// The fewest plies in which `winner` can force the end, if at most `most`.
pub fn plies(position: &Position, winner: Side, most: u8) -> Option<u8> {
    Node::new(position).forced_within(Outcome::win_if(winner == position.to_move()), most)
}

/// For how many further plies the loser holds out in `position`. Any number above [`QUICK`] counts as the next one.
pub fn holds_out(position: &Position, winner: Side) -> u8 {
    plies(position, winner, QUICK).unwrap_or(QUICK + 1)
}

#[derive(Clone, Copy, Debug)]
pub struct ForcedEnd {
    outcome: Outcome,
    plies: u8,
    may_enter_tables: bool,
}

impl ForcedEnd {
    /// The mover's quickest win, if it takes at most `most` plies.
    pub fn win(position: &Position, most: u8, tables: &dyn Lookup) -> Option<ForcedEnd> {
        let mover = position.to_move();
        let plies = plies(position, mover, most).filter(|&plies| plies > 0)?;
        let may_enter_tables = may_enter_tables(position, mover, plies, tables);
        Some(ForcedEnd { outcome: Outcome::Win, plies, may_enter_tables })
    }

    /// The loss of a position, if every one of its moves has a forced loss.
    pub fn loss(moves: impl Iterator<Item = Option<ForcedEnd>>) -> Option<ForcedEnd> {
        let losses: Option<Vec<_>> = moves.map(|end| end.filter(|end| end.outcome == Outcome::Loss)).collect();
        losses?.into_iter().max_by_key(|end| end.plies)
    }

    /// A move of `mover` to `next`, if it ends with `outcome` within `most` further plies.
    pub fn of_move(mover: Side, next: &Position, outcome: Outcome, most: u8) -> Option<ForcedEnd> {
        let after = plies(next, outcome.winner(mover), most)?;
        Some(ForcedEnd { outcome, plies: after + 1, may_enter_tables: false })
    }

    pub fn outcome(self) -> Outcome {
        self.outcome
    }

    /// The plies to the end, when the winner hurries and the loser holds out.
    pub fn plies(self) -> u8 {
        self.plies
    }

    /// Whether the win can lead into a table too early for the table's advice to follow it.
    pub fn may_enter_tables(self) -> bool {
        self.may_enter_tables
    }
}

fn may_enter_tables(position: &Position, winner: Side, left: u8, tables: &dyn Lookup) -> bool {
    let cowries = position.board().cowrie_count();
    if left <= QUICK || tables.largest(cowries).is_none() {
        return false;
    }
    if position.to_move() == winner && tables.covers(cowries, position.seeds_on_board()) {
        return true;
    }
    position.sowings().any(|(_, sowing)| {
        let next = &sowing.position;
        plies(next, winner, left - 1).is_some_and(|left| may_enter_tables(next, winner, left, tables))
    })
}

/// Play to the end in which the winner hurries and the loser holds out. `length` is the fewest plies from `position`.
pub fn play_out(mut position: Position, winner: Side, length: u8) -> Vec<Move> {
    let mut moves = Vec::new();
    for left in (0..length).rev() {
        let (played, sowing) = position
            .sowings()
            .find(|(_, sowing)| plies(&sowing.position, winner, left) == Some(left))
            .expect("a forced end has a move that keeps its length");
        moves.push(played);
        position = sowing.position;
    }
    moves
}

/// Whether the move to `next` is best by how long the game lasts, whatever it does to the margin. That is a quickest
/// win within 7 plies, or a longest defence where another move loses within 7. `outcome` is that of `position`.
pub fn is_best_by_length(position: &Position, next: &Position, outcome: Outcome) -> bool {
    let winner = outcome.winner(position.to_move());
    if position.winner().is_some() {
        return false;
    } else if outcome == Outcome::Win {
        return plies(position, winner, QUICK).is_some_and(|fewest| plies(next, winner, fewest - 1).is_some());
    }
    let own = holds_out(next, winner);
    let others = position.sowings().map(|(_, sowing)| sowing.position).filter(|other| other != next);
    let others: Vec<u8> = others.map(|other| holds_out(&other, winner)).collect();
    others.iter().all(|&other| other <= own) && others.iter().any(|&other| other <= QUICK)
}

/// Whether `winner` can force the end sooner from `next` than from `other`, and within 7 plies.
pub fn loses_sooner(next: &Position, other: &Position, winner: Side) -> bool {
    holds_out(next, winner) < holds_out(other, winner)
}

//! Advising a quickest win. The game ends at 31 seeds, which neither the tables' margin nor a proof takes into account.

use crate::analysis::{Analysis, Source};
use crate::tables::Tables;
use kauri_prover::Node;
use kauri_rules::{Move, Outcome, Position, Side};

/// A win this short is always advised in the fewest plies.
pub const QUICK: u8 = 7;
/// So is one this short, beyond the tables, when there is time to search.
pub const SHORT: u8 = 13;

/// The fewest plies in which `winner` can force the end, if at most `most`.
fn plies(position: &Position, winner: Side, most: u8) -> Option<u8> {
    Node::new(position).forced_within(Outcome::win_if(winner == position.to_move()), most)
}

/// Whether `next` follows from a quickest way for the mover to force the win within [`QUICK`] plies.
pub fn is_quickest(position: &Position, next: &Position) -> bool {
    let mover = position.to_move();
    plies(position, mover, QUICK).is_some_and(|fewest| fewest > 0 && plies(next, mover, fewest - 1).is_some())
}

/// The winner hurries and the loser holds out. `length` is the fewest plies from `position`.
fn play_out(mut position: Position, winner: Side, length: u8, line: &mut Vec<Move>) {
    for left in (0..length).rev() {
        let mut sowings = position.sowings();
        let (played, sowing) = sowings
            .find(|(_, sowing)| plies(&sowing.position, winner, left) == Some(left))
            .expect("a forced end has a move that keeps its length");
        line.push(played);
        position = sowing.position;
    }
}

/// Where the mover can force the win within `most` plies, puts the quickest moves first and gives their line.
pub fn advise(analysis: &mut Analysis, most: u8) {
    let (position, mover) = (analysis.position, analysis.position.to_move());
    let may_win = analysis.outcome != Some(Outcome::Loss) && position.winner().is_none();
    let Some(fewest) = may_win.then(|| plies(&position, mover, most)).flatten() else { return };
    for m in &mut analysis.moves {
        if let Some(after) = plies(&m.sowing.position, mover, most - 1) {
            (m.outcome, m.within) = (Some(Outcome::Win), Some(u32::from(after) + 1));
        }
    }
    analysis.moves.sort_by_key(|m| (m.within != Some(fewest.into()), m.outcome != Some(Outcome::Win)));
    analysis.line = vec![analysis.moves[0].played];
    play_out(analysis.moves[0].sowing.position, mover, fewest - 1, &mut analysis.line);
    if analysis.source != Source::Table {
        analysis.source = Source::Search;
    }
    (analysis.outcome, analysis.within) = (Some(Outcome::Win), Some(fewest.into()));
    (analysis.via_tables, analysis.progress, analysis.quickest) = (false, true, true);
}

/// Whether a quickest win with `left` plies to go can lead into a table too early for the table's advice to follow it.
pub fn may_enter_tables(position: &Position, winner: Side, left: u8, tables: &Tables) -> bool {
    let cowries = position.cowries().iter().sum();
    if left <= QUICK || tables.largest(cowries).is_none() {
        return false;
    }
    let mut next = position.sowings().map(|(_, sowing)| sowing.position);
    (position.to_move() == winner && tables.covers(cowries, position.seeds_on_board()))
        || next.any(|next| {
            plies(&next, winner, left - 1).is_some_and(|left| may_enter_tables(&next, winner, left, tables))
        })
}

/// Ends the line at the winner's first quick win, if it passes one over.
pub fn shorten_line(analysis: &mut Analysis) {
    let Some(winner) = analysis.winner().filter(|_| !analysis.quickest) else { return };
    let mut position = analysis.position;
    for at in 0..analysis.line.len() {
        // With no seed left, the tables' distance is to the end of the game already.
        if position.seeds_on_board() == 0 && analysis.source == Source::Table {
            return;
        } else if let Some(fewest) = (position.to_move() == winner).then(|| plies(&position, winner, QUICK)).flatten() {
            if analysis.line.len() - at > fewest.into() {
                analysis.line.truncate(at);
                play_out(position, winner, fewest, &mut analysis.line);
            }
            return;
        }
        position = position.try_play(analysis.line[at]).expect("a line is legal").position;
    }
}

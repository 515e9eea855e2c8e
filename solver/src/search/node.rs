//! Positions as the search sees them, and what can be proved of one.

use crate::board::{Board, occupied, total};
use crate::{Outcome, Position, TableError, Tables, Value};

/// A board whose mover need not pass, and that mover's lead in the stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub(crate) board: Board,
    pub(crate) lead: i8,
    pub(crate) seeds: u8,
}

/// A move and where it leads.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The position afterwards.
    pub node: Node,
    /// The pit played.
    pub pit: u8,
    /// Whether the opponent passes, so that `node` has the same mover.
    pub again: bool,
}

/// A proved result for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Proof {
    pub outcome: Outcome,
    /// The winner can force a decided game, or a table position if `via_tables`, in this many plies.
    pub within: u16,
    pub via_tables: bool,
    /// For a win with `within > 0`, the move that does so.
    pub pit: u8,
}

impl Node {
    /// The node of a position.
    pub fn new(position: &Position) -> Node {
        Node { board: position.board(), lead: position.lead(), seeds: position.seeds_on_board() }
    }

    /// The mover's store minus the opponent's.
    pub fn lead(&self) -> i8 {
        self.lead
    }

    /// The same board with another lead.
    #[must_use]
    pub fn with_lead(&self, lead: i8) -> Node {
        Node { lead, ..*self }
    }

    /// The seeds in the pits.
    pub fn seeds(&self) -> u8 {
        self.seeds
    }

    /// The table value, if a table covers the board.
    pub fn value(&self, tables: &Tables) -> Result<Option<Value>, TableError> {
        tables.board_value(&self.board)
    }

    /// The result for the mover, if the game is decided.
    #[inline]
    pub fn decided(&self) -> Option<Outcome> {
        if self.lead.unsigned_abs() > self.seeds {
            Some(Outcome::win_if(self.lead > 0))
        } else {
            (!self.board.can_move()).then_some(Outcome::Loss)
        }
    }

    #[inline]
    pub(crate) fn play(&self, pit: usize) -> Edge {
        let sown = self.board.sow(pit);
        let (lead, seeds) = (self.lead + sown.won as i8 - sown.given as i8, self.seeds - sown.won - sown.given);
        let again = !sown.board.can_move() && seeds > 0;
        let (board, lead) = if again { (sown.board.flipped(), lead) } else { (sown.board, -lead) };
        Edge { node: Node { board, lead, seeds }, pit: pit as u8, again }
    }

    /// The legal moves.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = Edge> + use<> {
        let node = *self;
        self.board.playable().map(move |pit| node.play(pit))
    }

    /// The proof that the rules give, if the game is decided or one move wins it.
    #[inline]
    pub(crate) fn obvious(&self) -> Option<Proof> {
        if let Some(outcome) = self.decided() {
            return Some(Proof::leaf(outcome, false));
        }
        // Short of a lap, a move wins at most the seeds that lie unguarded now.
        let Board { seeds, cowries } = self.board;
        let laps = (seeds[0] + cowries[0] + 0x7373_7373_7373) & 0x8080_8080_8080 != 0;
        let unguarded = total(seeds[1] & !occupied(cowries[1]));
        if !laps && cowries[1] != 0 && i16::from(self.lead) + 2 * i16::from(unguarded) <= i16::from(self.seeds) {
            return None;
        }
        let mut pits = self.board.playable();
        let pit = pits.find(|&pit| {
            let sown = self.board.sow(pit);
            // Seeds won count twice, for the lead and off the board. Seeds given cancel out.
            i16::from(self.lead) + 2 * i16::from(sown.won) > i16::from(self.seeds)
                || (sown.won + sown.given == self.seeds
                    && !sown.board.can_move()
                    && self.lead + sown.won as i8 == sown.given as i8)
        })?;
        Some(Proof { outcome: Outcome::Win, within: 1, via_tables: false, pit: pit as u8 })
    }
}

impl Edge {
    /// Turns a result for the next mover into one for the player who made this move, and back.
    #[inline]
    pub fn turn(&self, outcome: Outcome) -> Outcome {
        if self.again { outcome } else { !outcome }
    }

    /// The proof of this move, from that of the next position.
    #[inline]
    pub(crate) fn back(&self, next: Proof) -> Proof {
        Proof { outcome: self.turn(next.outcome), within: next.within.saturating_add(1), pit: self.pit, ..next }
    }
}

impl Proof {
    pub const fn leaf(outcome: Outcome, via_tables: bool) -> Proof {
        Proof { outcome, within: 0, via_tables, pit: 0 }
    }

    /// Falls with every move along a proof; of two proofs, the lesser is kept.
    pub fn length(self) -> (bool, u16) {
        (self.via_tables, self.within)
    }

    /// The proof that both of two lost moves lose.
    pub fn and(self, other: Proof) -> Proof {
        Proof { within: self.within.max(other.within), via_tables: self.via_tables | other.via_tables, ..self }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::Side;

    /// Any position with up to this many seeds and cowries, tall piles included.
    pub fn random_position(rng: &mut fastrand::Rng, seeds: u8, cowries: u8) -> Position {
        let targets: Vec<usize> = (0..rng.usize(1..=24)).map(|_| rng.usize(..12)).collect();
        let (seeds, cowries) = (rng.u8(..=seeds), rng.u8(1..=cowries));
        let mut scatter = |count: u8| {
            let mut pits = [0; 12];
            (0..count).for_each(|_| pits[targets[rng.usize(..targets.len())]] += 1);
            pits
        };
        let board = Board::new(scatter(seeds), scatter(cowries));
        let most = seeds.min((60 - seeds) / 2);
        Position::from_board(board, [rng.u8(..=most), rng.u8(..=most)], Side::South)
    }

    #[test]
    fn nodes_follow_the_rules_of_positions() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..100_000 {
            let position = random_position(&mut rng, [2, 60][round % 2], 12);
            let (node, mover) = (Node::new(&position), position.to_move());
            assert_eq!(node.decided(), position.winner().map(|side| Outcome::win_if(side == mover)));
            let mut wins = None;
            for (edge, (played, sowing)) in node.edges().zip(position.sowings()) {
                assert_eq!((edge.node, edge.again), (Node::new(&sowing.position), sowing.position.to_move() == mover));
                wins = wins.or((sowing.position.winner() == Some(mover)).then_some(played.pit() as u8));
            }
            if node.decided().is_none() {
                assert_eq!(node.obvious().map(|proof| proof.pit), wins, "{position}");
            }
        }
    }
}

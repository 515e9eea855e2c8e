//! Positions as the search sees them.

use kauri_rules::{Board, Outcome, Position};

/// A board whose mover need not pass, and that mover's lead in the stores.
///
/// ```
/// let node = kauri_prover::Node::new(&kauri_rules::Position::START);
/// assert_eq!((node.edges().count(), node.decided()), (6, None));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

    /// Whether the stores can end level. Between two such leads lies one at which the net alone decides.
    #[inline]
    pub fn can_tie(&self) -> bool {
        (self.lead ^ self.seeds as i8) & 1 == 0
    }

    /// The whole node as one number: 10 bits a pit, and the lead.
    #[inline]
    pub fn number(&self) -> u128 {
        let [own_seeds, other_seeds] = self.board.seed_words();
        let [own_cowries, other_cowries] = self.board.cowrie_words();
        // Seeds leave two bits of each byte free, which take half of the opponent's cowries each.
        const TWO_BITS: u64 = 0x0303_0303_0303;
        let own = own_seeds | (other_cowries & TWO_BITS) << 6;
        let other = other_seeds | (other_cowries >> 2 & TWO_BITS) << 6;
        let cowries = (own_cowries | own_cowries >> 20) & 0xff_ffff;
        u128::from(own) << 80 | u128::from(other) << 32 | u128::from(cowries << 8 | u64::from(self.lead as u8))
    }

    /// The pits, seen from the mover.
    pub fn board(&self) -> &Board {
        &self.board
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
        let lead = self.lead + sown.won as i8 - sown.given as i8;
        let seeds = self.seeds - sown.won - sown.given;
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
}

impl Edge {
    /// The lead afterwards, of the player who makes this move.
    #[inline]
    pub fn lead(&self) -> i8 {
        if self.again { self.node.lead } else { -self.node.lead }
    }

    /// Turns a result for the next mover into one for the player who made this move, and back.
    #[inline]
    pub fn turn(&self, outcome: Outcome) -> Outcome {
        if self.again { outcome } else { !outcome }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use kauri_rules::Side;

    /// Any position with up to this many seeds and cowries, tall piles included.
    pub fn random_position(rng: &mut fastrand::Rng, seeds: u8, cowries: u8) -> Position {
        let targets: Vec<usize> = (0..rng.usize(1..=24)).map(|_| rng.usize(..12)).collect();
        let seeds = rng.u8(..=seeds);
        let cowries = rng.u8(1..=cowries);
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
    fn every_piece_has_bits_of_its_own_in_the_number() {
        let number = |seeds, cowries, lead| Node { board: Board::new(seeds, cowries), lead, seeds: 0 }.number();
        let alone = |pit: usize, bit: u8| std::array::from_fn(|at| u8::from(at == pit) << bit);
        let seeds = (0..72).map(|bit| number(alone(bit / 6, bit as u8 % 6), [0; 12], 0));
        let cowries = (0..48).map(|bit| number([0; 12], alone(bit / 4, bit as u8 % 4), 0));
        let bits = seeds.chain(cowries).inspect(|bits| assert_eq!(bits.count_ones(), 1));
        assert_eq!(bits.fold(number([0; 12], [0; 12], -1), |all, bit| all | bit), u128::MAX);
    }

    #[test]
    fn nodes_follow_the_rules_of_positions() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..100_000 {
            let position = random_position(&mut rng, [2, 60][round % 2], 12);
            let node = Node::new(&position);
            let mover = position.to_move();
            assert_eq!(node.decided(), position.winner().map(|side| Outcome::win_if(side == mover)));
            for (edge, (_, sowing)) in node.edges().zip(position.sowings()) {
                assert_eq!((edge.node, edge.again), (Node::new(&sowing.position), sowing.position.to_move() == mover));
            }
        }
    }
}

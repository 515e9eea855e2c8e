//! Proofs, and the four ways to make one.
//!
//! A proof names its position, and its fields are private. Each constructor checks its evidence against the rules, so a
//! fault in a search can lose a proof but cannot make a wrong one. Only `hash`, which packs proofs and unpacks them
//! again, shares this module's access.

pub mod hash;

use crate::host::Endgames;
use crate::node::Node;
use kauri_rules::Outcome;

/// The proved result of a position, for the player to move.
///
/// ```
/// use kauri_prover::{MoveProof, Node, Proof};
/// use kauri_rules::Outcome;
///
/// let node = Node::new(&"0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s".parse()?);
/// let end = Proof::by_rules(&node.edges().last().unwrap().node).unwrap();
/// let winning = MoveProof::new(&node, 5, &end).unwrap();
/// assert_eq!(Proof::by_winning_move(&winning).unwrap().outcome(), Outcome::Win);
/// // The same evidence says nothing of another move.
/// assert_eq!(MoveProof::new(&node, 4, &end), None);
/// # Ok::<(), kauri_rules::ParseError>(())
/// ```
///
/// There is no other way:
///
/// ```compile_fail,E0451
/// fn forge(proof: kauri_prover::Proof) -> kauri_prover::Proof {
///     kauri_prover::Proof { outcome: kauri_rules::Outcome::Win, ..proof }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof {
    node: Node,
    outcome: Outcome,
    within: u16,
    via_tables: bool,
    /// For a win with `within > 0`, the move that wins.
    pit: u8,
}

/// The proved result of one legal move, for the player who makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MoveProof(Proof);

#[inline]
fn is_legal(node: &Node, pit: u8) -> bool {
    pit < 6 && (node.board.cowrie_words()[0] >> (8 * pit)) as u8 != 0
}

impl Proof {
    #[inline]
    fn leaf(node: &Node, outcome: Outcome, via_tables: bool) -> Proof {
        Proof { node: *node, outcome, within: 0, via_tables, pit: 0 }
    }

    /// The first way: the game is decided.
    #[inline]
    pub fn by_rules(node: &Node) -> Option<Proof> {
        Some(Proof::leaf(node, node.decided()?, false))
    }

    /// The second way: a table has the result.
    pub fn by_table(node: &Node, tables: &dyn Endgames) -> Option<Proof> {
        Some(Proof::leaf(node, tables.outcome(node)?, true))
    }

    /// The third way: a move wins.
    #[inline]
    pub fn by_winning_move(winning: &MoveProof) -> Option<Proof> {
        (winning.outcome() == Outcome::Win).then_some(winning.0)
    }

    /// The fourth way: every move loses. `None` unless `losing` has a proof of that for each legal move of `node`.
    #[inline]
    pub fn by_every_move<'a>(node: &Node, losing: impl IntoIterator<Item = &'a MoveProof>) -> Option<Proof> {
        let mut proof = Proof::leaf(node, Outcome::Loss, false);
        let mut unrefuted = node.board.cowrie_words()[0];
        for MoveProof(lost) in losing {
            if lost.node != *node || lost.outcome != Outcome::Loss {
                return None;
            }
            unrefuted &= !(0xff << (8 * lost.pit));
            proof.within = proof.within.max(lost.within);
            proof.via_tables |= lost.via_tables;
        }
        (unrefuted == 0 && proof.within > 0).then_some(proof)
    }

    /// What this proof holds of one move: of the winning one, or of any from a lost position.
    pub fn of_move(&self, pit: u8) -> Option<MoveProof> {
        let covered =
            self.within > 0 && is_legal(&self.node, pit) && (self.outcome == Outcome::Loss || pit == self.pit);
        covered.then_some(MoveProof(Proof { pit, ..*self }))
    }

    /// The position.
    #[inline]
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// Its result.
    #[inline]
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The winner can force a decided game, or a table position if [`via_tables`](Self::via_tables), in this many plies.
    pub fn within(&self) -> u16 {
        self.within
    }

    /// Whether the proof rests on a table.
    pub fn via_tables(&self) -> bool {
        self.via_tables
    }

    /// The pit that wins, unless the position is lost, decided or read from a table.
    pub fn winning_pit(&self) -> Option<u8> {
        (self.outcome == Outcome::Win && self.within > 0).then_some(self.pit)
    }

    /// Falls with every move along a proof; of two proofs, the lesser is kept.
    #[inline]
    pub fn length(&self) -> (bool, u16) {
        (self.via_tables, self.within)
    }
}

impl MoveProof {
    /// `None` unless `pit` is a legal move of `node`, and leads to the position that `next` is about.
    #[inline]
    pub fn new(node: &Node, pit: u8, next: &Proof) -> Option<MoveProof> {
        let edge = is_legal(node, pit).then(|| node.play(pit.into())).filter(|edge| edge.node == next.node)?;
        let outcome = edge.turn(next.outcome);
        let within = next.within.saturating_add(1);
        Some(MoveProof(Proof { node: *node, outcome, within, via_tables: next.via_tables, pit }))
    }

    /// The pit played.
    pub fn pit(&self) -> u8 {
        self.0.pit
    }

    /// The move's result.
    #[inline]
    pub fn outcome(&self) -> Outcome {
        self.0.outcome
    }

    /// As [`Proof::within`], this move included.
    pub fn within(&self) -> u16 {
        self.0.within
    }

    /// As [`Proof::via_tables`].
    pub fn via_tables(&self) -> bool {
        self.0.via_tables
    }

    /// As [`Proof::length`], this move included.
    #[inline]
    pub fn length(&self) -> (bool, u16) {
        self.0.length()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::tests::random_position;
    use crate::tactics::obvious;

    #[test]
    fn evidence_that_is_partial_or_about_another_position_makes_no_proof() {
        let mut rng = fastrand::Rng::with_seed(8);
        let mut lost_positions = 0;
        for _ in 0..50_000 {
            let node = Node::new(&random_position(&mut rng, 20, 12));
            let other = node.with_lead(node.lead + 2);
            let mut moves = Vec::new();
            for (edge, next) in node.edges().filter_map(|edge| Some((edge, obvious(&edge.node)?))) {
                let proof = MoveProof::new(&node, edge.pit, &next).unwrap();
                assert_eq!(proof.outcome(), edge.turn(next.outcome()));
                assert_eq!(Proof::by_winning_move(&proof).is_some(), proof.outcome() == Outcome::Win);
                assert_eq!(MoveProof::new(&other, edge.pit, &next), None);
                assert!(
                    (0..=255).filter(|&pit| pit != edge.pit).all(|pit| MoveProof::new(&node, pit, &next).is_none())
                );
                moves.push(proof);
            }
            let lost = moves.iter().filter(|proof| proof.outcome() == Outcome::Loss).count();
            assert_eq!(Proof::by_every_move(&node, &moves).is_some(), lost > 0 && lost == node.edges().count());
            assert_eq!(Proof::by_every_move(&other, &moves), None);
            if lost > 1 && lost == node.edges().count() {
                lost_positions += 1;
                moves[0] = moves[1];
                assert_eq!(Proof::by_every_move(&node, &moves), None);
            }
        }
        assert!(lost_positions > 200, "{lost_positions}");
    }
}

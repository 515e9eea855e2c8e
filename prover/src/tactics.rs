//! Proofs that take no search.

use crate::node::Node;
use crate::proof::{MoveProof, Proof};

/// The proof that the rules give, if the game is decided or one move wins it.
#[inline]
pub fn obvious(node: &Node) -> Option<Proof> {
    if let Some(proof) = Proof::by_rules(node) {
        return Some(proof);
    }
    // Seeds won count twice, for the lead and off the board. Seeds given cancel out.
    let decides = |won: u8| i16::from(node.lead) + 2 * i16::from(won) > i16::from(node.seeds);
    if node.board.flipped().can_move() && !decides(node.board.capture_bound()) {
        return None;
    }
    let pit = node.board.playable().find(|&pit| {
        let sown = node.board.sow(pit);
        decides(sown.won)
            || (sown.won + sown.given == node.seeds
                && !sown.board.can_move()
                && node.lead + sown.won as i8 == sown.given as i8)
    })?;
    Proof::by_winning_move(&MoveProof::new(node, pit as u8, &Proof::by_rules(&node.play(pit).node)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::tests::random_position;

    #[test]
    fn wins_in_one_move_are_those_found_by_playing_each() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..100_000 {
            let position = random_position(&mut rng, [2, 60][round % 2], 12);
            let wins = position.sowings().find(|(_, sowing)| sowing.position.winner() == Some(position.to_move()));
            let expected = wins.filter(|_| position.winner().is_none()).map(|(played, _)| played.pit() as u8);
            assert_eq!(obvious(&Node::new(&position)).and_then(|proof| proof.winning_pit()), expected, "{position}");
        }
    }
}

//! Proofs that take no search.

use crate::network::{Features, Input, Tactic};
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

fn every_move_loses(node: &Node) -> Option<Proof> {
    let mut losing = [None; 6];
    for edge in node.edges() {
        losing[usize::from(edge.pit)] = Some(MoveProof::new(node, edge.pit, &obvious(&edge.node)?)?);
    }
    Proof::by_every_move(node, losing.iter().flatten())
}

/// The proof of what the lookahead has seen, by playing it out.
#[inline]
pub fn prove(node: &Node, tactic: Tactic) -> Option<Proof> {
    let Tactic::Wins(pit) = tactic else { return every_move_loses(node) };
    let next = node.play(pit.into()).node;
    Proof::by_winning_move(&MoveProof::new(node, pit, &obvious(&next).or_else(|| every_move_loses(&next))?)?)
}

/// The proof of a decision within three plies, if the lookahead sees one.
#[inline]
pub fn short(node: &Node) -> Option<Proof> {
    obvious(node).or_else(|| prove(node, Features::of(Input::Proof { node, uncovered: 0 }).err()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::tests::random_position;

    #[test]
    fn every_tactic_that_the_lookahead_sees_has_a_proof() {
        let (mut rng, mut seen) = (fastrand::Rng::with_seed(11), [0; 2]);
        for round in 0..200_000 {
            let node = Node::new(&random_position(&mut rng, [4, 60][round % 2], 12));
            if let Some(Err(tactic)) =
                obvious(&node).is_none().then(|| Features::of(Input::Proof { node: &node, uncovered: 0 }))
            {
                let won = prove(&node, tactic).unwrap_or_else(|| panic!("{node:?} {tactic:?}")).winning_pit().is_some();
                assert_eq!(won, tactic != Tactic::Loses);
                seen[usize::from(won)] += 1;
            }
        }
        assert!(seen.iter().all(|&count| count > 500), "{seen:?}");
    }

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

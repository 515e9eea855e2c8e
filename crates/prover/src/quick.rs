//! Quickest wins, found by trying every line to a fixed depth. They need no tables, no store and no clock.

use crate::node::{Edge, Node};
use kauri_rules::Outcome;

/// Whether the mover gets `goal`, whatever the other side does, in a game that is decided within `plies`.
fn forced(node: &Node, goal: Outcome, plies: u8) -> bool {
    if let Some(outcome) = node.decided() {
        return outcome == goal;
    } else if plies == 0 {
        return false;
    }
    let wins = |edge: Edge| forced(&edge.node, edge.turn(goal), plies - 1);
    if goal == Outcome::Loss {
        return node.edges().all(wins);
    }
    // Seeds won count twice, for the lead and off the board. Seeds given cancel out, but may bring on the tie-break.
    let is_near = || i16::from(node.lead) + 2 * i16::from(node.board.capture_bound()) > i16::from(node.seeds);
    (plies > 1 || !node.board.flipped().can_move() || is_near()) && node.edges().any(wins)
}

impl Node {
    /// The fewest plies in which the game is sure to end with `goal` for the mover, if that is at most `most`.
    ///
    /// ```
    /// use kauri_prover::Node;
    /// use kauri_rules::Outcome;
    ///
    /// let node = Node::new(&"0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s".parse()?);
    /// assert_eq!([node.forced_within(Outcome::Win, 7), node.forced_within(Outcome::Loss, 7)], [Some(1), None]);
    /// # Ok::<(), kauri_rules::ParseError>(())
    /// ```
    pub fn forced_within(&self, goal: Outcome, most: u8) -> Option<u8> {
        // Most positions have no such end, and one search shows it.
        forced(self, goal, most).then(|| (0..=most).find(|&plies| forced(self, goal, plies)))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::tests::random_position;
    use kauri_rules::{Position, Side};

    fn plain(position: &Position, winner: Side, most: u8) -> Option<u8> {
        if position.winner().is_some() || most == 0 {
            return (position.winner() == Some(winner)).then_some(0);
        }
        let after = position.sowings().map(|(_, sowing)| Some(1 + plain(&sowing.position, winner, most - 1)?));
        if position.to_move() == winner {
            after.flatten().min()
        } else {
            after.collect::<Option<Vec<_>>>()?.into_iter().max()
        }
    }

    #[test]
    fn the_pruned_search_equals_plain_minimax() {
        let (mut rng, mut found) = (fastrand::Rng::with_seed(3), [0; 6]);
        for round in 0..20_000 {
            let position = random_position(&mut rng, [2, 6, 60][round % 3], 12);
            for goal in [Outcome::Win, Outcome::Loss] {
                let plies = Node::new(&position).forced_within(goal, 5);
                assert_eq!(plies, plain(&position, goal.winner(position.to_move()), 5), "{position}");
                plies.into_iter().for_each(|plies| found[usize::from(plies)] += 1);
            }
        }
        assert!(found.iter().all(|&count| count > 50), "{found:?}");
    }
}

//! A closer guess at the cost of a proof than the network's own, for positions near the root.

use crate::network::{Guess, HOPELESS, Network, Tactic};
use crate::node::{Edge, Node};
use kauri_rules::Outcome;

/// A move gets a share of the nodes that falls with this power of its merit against the best.
const FOCUS: f32 = 0.4;
/// The most that the best move gets.
const FAVOURITE: f32 = 0.8;
/// A search takes about this many nodes for each one of a size, which counts a position once for each way to it.
const NODES_A_SIZE_ONE: f32 = 0.2;

/// The nodes in a proof that the mover wins, and in one that the mover loses. Both are guesses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// For a win.
    pub win: f32,
    /// For a loss.
    pub loss: f32,
}

impl Size {
    pub(crate) fn certain(outcome: Outcome, size: f32) -> Size {
        Size { win: size, loss: HOPELESS.exp() }.turn(outcome == Outcome::Win)
    }

    /// Turns a size for the next mover into one for the player who made the move, and back.
    pub(crate) fn turn(self, again: bool) -> Size {
        if again { self } else { Size { win: self.loss, loss: self.win } }
    }

    /// The size of a position from those of its moves.
    pub(crate) fn of_moves(moves: impl Iterator<Item = Size>) -> Size {
        let none = Size { win: HOPELESS.exp(), loss: 0.0 };
        let all = moves.fold(none, |all, size| Size { win: all.win.min(size.win), loss: all.loss + size.loss });
        Size { win: all.win + 1.0, loss: (all.loss + 1.0).min(none.win) }
    }

    /// About the nodes that a search for the smaller proof takes.
    pub fn nodes(self) -> f32 {
        NODES_A_SIZE_ONE * self.least()
    }

    /// With a search of this many nodes added to both proofs.
    pub(crate) fn plus_search(self, nodes: f32) -> Size {
        let size = nodes / NODES_A_SIZE_ONE;
        Size { win: self.win + size, loss: self.loss + size }
    }

    pub(crate) fn least(self) -> f32 {
        self.win.min(self.loss)
    }

    /// Greater for a better move.
    fn merit(self) -> f32 {
        self.loss / self.win
    }
}

/// Backs the network's guesses up from at most about `nodes` positions below `node`, most of them on the best lines.
///
/// Tables cover every count of seeds below `uncovered`.
pub fn forecast(node: &Node, uncovered: u8, nodes: f32) -> Size {
    #[cfg(test)]
    tests::GUESSES.set(tests::GUESSES.get() + 1);
    let guess = match node.decided().map_or_else(|| Ok(Network::built_in().guess(node, uncovered)), Err) {
        Ok(Ok(Guess { win, loss })) => Size { win: win.exp(), loss: loss.exp() },
        Ok(Err(tactic)) => return Size::certain(Outcome::win_if(tactic != Tactic::Loses), 1.0),
        Err(outcome) => return Size::certain(outcome, 1.0),
    };
    if nodes < 4.0 || guess.least() < 100.0 || node.seeds < uncovered {
        return guess;
    }
    let mut moves: Vec<_> =
        node.edges().map(|edge| (forecast(&edge.node, uncovered, 0.0).turn(edge.again), edge)).collect();
    moves.sort_by(|(a, _), (b, _)| b.merit().total_cmp(&a.merit()));
    let weight = |size: Size, best: f32| (size.merit() / best).min(1.0).powf(FOCUS);
    let mut best = moves[0].0.merit();
    let mut left = nodes - 4.0;
    let total = |moves: &[(Size, Edge)], best: f32| moves.iter().map(|&(size, _)| weight(size, best)).sum::<f32>();
    let share = left / total(&moves, best);
    for at in 0..moves.len() {
        // Where the favourite disappoints, the next moves get a closer look, as far as the nodes left allow.
        let (size, edge) = moves[at];
        let rest = total(&moves[at..], best);
        let most = if at == 0 && moves.len() > 1 { FAVOURITE * left } else { left };
        let own = (weight(size, best) * share.min(left / rest)).min(most);
        let size = forecast(&edge.node, uncovered, own).turn(edge.again);
        moves[at].0 = size;
        left -= own;
        best = if at == 0 { size.merit() } else { best.max(size.merit()) };
    }
    Size::of_moves(moves.into_iter().map(|(size, _)| size))
}

#[cfg(test)]
mod tests {
    use super::*;
    use kauri_rules::Position;

    thread_local! {
        pub static GUESSES: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
    }

    /// In a level position the favourite often disappoints, and that must not multiply the work ply after ply.
    #[test]
    fn a_forecast_keeps_to_its_nodes() {
        for moves in ["", "aB", "dAcFfEcAeEb"] {
            GUESSES.set(0);
            forecast(&Node::new(&Position::START.play_line(moves).unwrap()), 0, 100_000.0);
            assert!((2_000..200_000).contains(&GUESSES.get()), "{moves}: {}", GUESSES.get());
        }
    }
}

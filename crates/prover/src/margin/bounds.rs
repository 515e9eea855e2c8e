//! What is known of a number of seeds.

use crate::node::{Edge, Node};
use kauri_rules::Outcome;

/// The least and the greatest net that is possible. Each differs from the seeds on the board by an even number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NetBounds {
    /// The least.
    pub low: i8,
    /// The greatest.
    pub high: i8,
}

impl NetBounds {
    /// What is sure of any node: the mover gets between none and all of the seeds.
    pub fn widest(node: &Node) -> NetBounds {
        NetBounds { low: -(node.seeds as i8), high: node.seeds as i8 }
    }

    /// Those of a net that is known.
    pub fn exactly(net: i8) -> NetBounds {
        NetBounds { low: net, high: net }
    }

    /// What follows from a node's outcome. The net that would tie the game fits either.
    pub fn of_outcome(node: &Node, outcome: Outcome) -> NetBounds {
        let widest = NetBounds::widest(node);
        let step = i8::from(!node.can_tie());
        match outcome {
            Outcome::Win => NetBounds { low: widest.low.max(step - node.lead), ..widest },
            Outcome::Loss => NetBounds { high: widest.high.min(-step - node.lead), ..widest },
        }
    }

    /// Turns the bounds of the position after a move into those of the move, which was made from `from`.
    #[must_use]
    pub(super) fn before_move(self, from: &Node, edge: &Edge) -> NetBounds {
        let gain = edge.lead() - from.lead;
        match edge.again {
            true => NetBounds { low: gain + self.low, high: gain + self.high },
            false => NetBounds { low: gain - self.high, high: gain - self.low },
        }
    }

    /// Takes in other true bounds on the same net.
    pub fn narrow(&mut self, other: NetBounds) {
        self.low = self.low.max(other.low);
        self.high = self.high.min(other.high);
    }

    /// Whether they meet.
    pub fn is_exact(self) -> bool {
        self.low >= self.high
    }

    /// The outcome that they prove for a mover with this lead.
    pub fn outcome(self, lead: i8) -> Option<Outcome> {
        if self.low > -lead { Some(Outcome::Win) } else { (self.high < -lead).then_some(Outcome::Loss) }
    }

    /// The lead at which a proof raises the lower bound, if the mover wins. The stores cannot tie at it.
    pub fn lowest_test(self) -> i8 {
        -self.low - 1
    }

    /// The lead at which a proof lowers the upper bound, if the mover loses.
    pub fn highest_test(self) -> i8 {
        -self.high + 1
    }

    /// Of the leads from the one test to the other, that which a net of `centiseeds` would nearly level.
    pub fn test_near(self, centiseeds: i32) -> i8 {
        let steps = (centiseeds - 100 * i32::from(self.low)).max(0) / 200;
        (i32::from(self.lowest_test()) - 2 * steps).max(self.highest_test().into()) as i8
    }
}

/// A number of seeds, such as a net or a cost: proved bounds, and a guess between them.
///
/// ```
/// let open = kauri_prover::Bounded::new(2, 8, 950);
/// assert_eq!((open.exact(), open.estimate()), (None, Some(8.0)));
/// let closed = kauri_prover::Bounded::new(2, 2, 950);
/// assert_eq!((closed.exact(), closed.estimate()), (Some(2), None));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounded {
    /// It is proved to be at least this.
    pub low: i8,
    /// It is proved to be at most this.
    pub high: i8,
    centiseeds: i32,
}

impl Bounded {
    /// The guess is in hundredths of a seed. One outside the bounds is moved to the nearer.
    pub fn new(low: i8, high: i8, centiseeds: i32) -> Bounded {
        Bounded { low, high, centiseeds: centiseeds.max(100 * i32::from(low)).min(100 * i32::from(high)) }
    }

    /// A number that is proved.
    pub fn exactly(seeds: i8) -> Bounded {
        Bounded::new(seeds, seeds, 0)
    }

    /// The proved number, if the bounds meet.
    pub fn exact(self) -> Option<i8> {
        (self.low == self.high).then_some(self.low)
    }

    /// The guess, if they do not.
    pub fn estimate(self) -> Option<f64> {
        self.exact().is_none().then(|| f64::from(self.centiseeds) / 100.0)
    }

    /// The proved number or else the guess, in hundredths of a seed. It serves to put moves in order.
    pub fn centiseeds(self) -> i32 {
        self.centiseeds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_near_a_guess_is_the_nearest_open_one() {
        let bounds = NetBounds { low: -4, high: 2 };
        let tests = [-900, -210, -190, 10, 900].map(|guess| bounds.test_near(guess));
        assert_eq!(tests, [3, 3, 1, -1, -1]);
    }
}

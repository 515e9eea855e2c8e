//! The game with seeds given to one player, which is how a margin is proved.

use crate::node::Node;
use kauri_rules::{Position, Side};

/// Seeds that South is credited with, or if negative North, when the stores are compared at the end.
///
/// ```
/// use kauri_prover::Handicap;
/// use kauri_rules::{Position, Side};
///
/// let game = Handicap::for_lead(&Position::START, 7);
/// assert_eq!(game.node(&Position::START.play_line("a")?).lead(), -7);
/// assert_eq!([Side::South, Side::North].map(|winner| game.margin_of(winner)), [Some(-6), Some(8)]);
/// # Ok::<(), kauri_rules::LineError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handicap(pub i8);

impl Handicap {
    /// The real game.
    pub const NONE: Handicap = Handicap(0);

    fn for_side(self, side: Side) -> i8 {
        if side == Side::South { self.0 } else { -self.0 }
    }

    /// The one that gives the mover of `position` this lead.
    pub fn for_lead(position: &Position, lead: i8) -> Handicap {
        Handicap(Handicap(lead - position.lead()).for_side(position.to_move()))
    }

    /// A position as the search sees it in this game.
    pub fn node(self, position: &Position) -> Node {
        Node::new(position).with_lead(position.lead() + self.for_side(position.to_move()))
    }

    /// The least by which `winner` ends ahead in the real stores, if the handicap rules out a tie. It may be negative.
    pub fn margin_of(self, winner: Side) -> Option<i8> {
        (self != Handicap::NONE).then(|| 1 - self.for_side(winner))
    }
}

//! What a position is worth.

use crate::pit::Side;
use std::ops::Not;

/// A proved result for one player. A loss orders below a win.
///
/// ```
/// use kauri_rules::{Outcome, Side};
///
/// assert_eq!(!Outcome::Win, Outcome::Loss);
/// assert_eq!(Outcome::Loss.winner(Side::South), Side::North);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// The player cannot avoid losing.
    Loss,
    /// The player can force a win.
    Win,
}

impl Outcome {
    /// `"win"` or `"loss"`.
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Loss => "loss",
            Outcome::Win => "win",
        }
    }

    /// [`name`](Self::name), or `"unknown"` where nothing is proved.
    pub fn name_or_unknown(outcome: Option<Outcome>) -> &'static str {
        outcome.map_or("unknown", Outcome::name)
    }

    /// Who wins, if this is the result for `side`.
    pub fn winner(self, side: Side) -> Side {
        if self == Outcome::Win { side } else { side.opponent() }
    }

    /// A win if `won`, else a loss.
    #[inline]
    pub fn win_if(won: bool) -> Outcome {
        if won { Outcome::Win } else { Outcome::Loss }
    }
}

impl Not for Outcome {
    type Output = Outcome;

    /// The same result for the other player.
    #[inline]
    fn not(self) -> Outcome {
        Outcome::win_if(self == Outcome::Loss)
    }
}

/// What best play is worth to the player to move. Ordered by net, then tie-break.
///
/// ```
/// use kauri_rules::{Outcome, Value};
///
/// let value = Value { net: 2, tiebreak: Outcome::Loss };
/// assert_eq!([-1, -2].map(|lead| value.outcome(lead)), [Outcome::Win, Outcome::Loss]);
/// assert!(value.reversed() < value);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value {
    /// Seeds the player will still gain minus seeds the opponent will, playing to the last seed.
    pub net: i8,
    /// The result of the play with cowries alone that follows.
    pub tiebreak: Outcome,
}

impl Value {
    /// The result for a player who leads by `lead` seeds in the stores.
    #[inline]
    pub fn outcome(self, lead: i8) -> Outcome {
        match i16::from(lead) + i16::from(self.net) {
            0 => self.tiebreak,
            margin => Outcome::win_if(margin > 0),
        }
    }

    /// Whether this player is the one who hurries to the next capture; the other delays it.
    #[inline]
    pub fn is_favourable(self) -> bool {
        self.outcome(0) == Outcome::Win
    }

    /// The same value for the other player.
    #[must_use]
    #[inline]
    pub fn reversed(self) -> Value {
        Value { net: -self.net, tiebreak: !self.tiebreak }
    }
}

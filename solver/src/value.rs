//! What a position is worth.

use std::ops::Not;

/// A proved result for one player. A loss orders below a win.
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

    pub(crate) fn win_if(won: bool) -> Outcome {
        if won { Outcome::Win } else { Outcome::Loss }
    }
}

impl Not for Outcome {
    type Output = Outcome;

    /// The same result for the other player.
    fn not(self) -> Outcome {
        Outcome::win_if(self == Outcome::Loss)
    }
}

/// What best play is worth to the player to move. Ordered by net, then tie-break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value {
    /// Seeds the player will still gain minus seeds the opponent will, playing to the last seed.
    pub net: i8,
    /// The result of the play with cowries alone that follows.
    pub tiebreak: Outcome,
}

impl Value {
    /// The result for a player who leads by `lead` seeds in the stores.
    pub fn outcome(self, lead: i8) -> Outcome {
        match i16::from(lead) + i16::from(self.net) {
            0 => self.tiebreak,
            margin => Outcome::win_if(margin > 0),
        }
    }

    /// Whether this player is the one who hurries to the next capture; the other delays it.
    pub fn is_favourable(self) -> bool {
        self.outcome(0) == Outcome::Win
    }

    /// The same value for the other player.
    #[must_use]
    pub fn reversed(self) -> Value {
        Value { net: -self.net, tiebreak: !self.tiebreak }
    }

    /// The value of first gaining `seeds` and then having this one.
    pub(crate) fn plus(self, seeds: i8) -> Value {
        Value { net: self.net + seeds, ..self }
    }
}

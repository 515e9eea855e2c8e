//! Evidence from the rules: the game is decided.

use kauri_rules::{Outcome, Position, Side};

#[derive(Clone, Copy, Debug)]
pub struct Decided(Outcome);

impl Decided {
    /// The result for `side`, if the game is decided in `position`.
    pub fn of(position: &Position, side: Side) -> Option<Decided> {
        position.winner().map(|winner| Decided(Outcome::win_if(winner == side)))
    }

    pub fn outcome(self) -> Outcome {
        self.0
    }
}

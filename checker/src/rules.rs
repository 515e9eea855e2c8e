//! The rules of Kauri, one piece at a time.

/// South is 0 and North is 1.
pub type Side = usize;

pub const SIDES: [&str; 2] = ["south", "north"];
/// South owns pits 0–5, and North 6–11. Sowing runs in this order.
pub const PITS: &[u8; 12] = b"abcdefABCDEF";

#[derive(Clone, Copy)]
pub struct Position {
    pub seeds: [u8; 12],
    pub cowries: [u8; 12],
    pub stores: [u8; 2],
    pub mover: Side,
}

/// What a claim says that its player can force.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// A win of the game.
    Win,
    /// A final store that exceeds the other by at least this even number, which may be negative.
    Margin(i8),
}

impl Goal {
    /// A goal implies every goal of a lower rank. A win lies between level stores and the least lead.
    pub fn rank(self) -> i8 {
        if let Goal::Margin(margin) = self { margin } else { 1 }
    }
}

impl Position {
    /// A move lifts one of the mover's pits that holds a cowrie.
    pub fn is_legal(&self, pit: usize) -> bool {
        pit / 6 == self.mover && self.cowries[pit] > 0
    }

    fn has_move(&self) -> bool {
        self.cowries[6 * self.mover..][..6] != [0; 6]
    }

    /// While seeds are on the board, a player with no cowrie passes.
    pub fn must_pass(&self) -> bool {
        !self.has_move() && self.seeds != [0; 12]
    }

    /// The game is won with more than half of the 60 seeds. At 30 each, whoever has no move loses.
    fn winner(&self) -> Option<Side> {
        match self.stores {
            [31..=u8::MAX, _] => Some(0),
            [_, 31..=u8::MAX] => Some(1),
            [30, 30] if !self.has_move() => Some(1 - self.mover),
            _ => None,
        }
    }

    /// Whether `side` has reached its goal or missed it; `None` while that is open.
    pub fn reaches(&self, side: Side, goal: Goal) -> Option<bool> {
        let Goal::Margin(margin) = goal else { return self.winner().map(|winner| winner == side) };
        // The margin in the end, if the one or the other side gets all seeds that are left.
        let least = 2 * self.stores[side] as i8 - 60;
        let most = 60 - 2 * self.stores[1 - side] as i8;
        if least >= margin { Some(true) } else { (most < margin).then_some(false) }
    }

    /// The position after a legal move, and after the opponent's pass if that is forced.
    pub fn play(mut self, pit: usize) -> Position {
        let mover = self.mover;
        let opponent = 1 - self.mover;
        let seeds = std::mem::take(&mut self.seeds[pit]);
        let cowries = std::mem::take(&mut self.cowries[pit]);
        let mut at = pit;
        for _ in 0..seeds {
            at = if at == 11 { 0 } else { at + 1 };
            // A seed that falls into an opponent's pit with cowries and no seed goes to the opponent.
            if at / 6 == opponent && self.cowries[at] > 0 && self.seeds[at] == 0 {
                self.stores[opponent] += 1;
            } else {
                self.seeds[at] += 1;
            }
        }
        for _ in 0..cowries {
            at = if at == 11 { 0 } else { at + 1 };
            // A cowrie that falls into an opponent's pit with no cowrie wins the seeds there.
            if at / 6 == opponent && self.cowries[at] == 0 {
                self.stores[mover] += std::mem::take(&mut self.seeds[at]);
            }
            self.cowries[at] += 1;
        }
        self.mover = opponent;
        if self.must_pass() {
            self.mover = mover;
        }
        self
    }

    /// The whole position as one number: 10 bits a pit, South's store and the mover. North's store is the rest of the 60.
    pub fn number(&self) -> u128 {
        let side = |first: usize| {
            (first..first + 6)
                .fold(0, |bits, pit| bits << 10 | u64::from(self.seeds[pit]) << 4 | u64::from(self.cowries[pit]))
        };
        (u128::from(side(0)) << 60 | u128::from(side(6))) << 7 | u128::from(self.stores[0]) << 1 | self.mover as u128
    }
}

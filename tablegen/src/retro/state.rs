//! The byte that each board has while its table is solved, and how an update changes it.
//!
//! With `s` seeds there are `2s + 2` values, numbered from the worst. Pass `p` finds the boards
//! worth `p` (lost) and `2s + 1 - p` (won), so the extreme values come first.
//!
//! ```text
//! 0 .. 2s+2      a value: final once its pass is over; before that, the best capture of a board
//!                whose quiet moves need no counting (it has none left, or the capture is favourable)
//! .. 8(s+1)      open: the best capture (unfavourable), and 1-6 moves not yet known to be worse
//! .. 256         settled in this pass: lost at distance 0, won at 0, lost at 1, won at 1, ...
//! ```

use super::updates::{KIND_SHIFT, OFFSET};

/// The update for a board: a quiet move of it leads to a board that is lost for the opponent.
pub const NEXT_LOST: u32 = 0;
/// The update for a board: a quiet move of it leads to a board that is won for the opponent.
pub const NEXT_WON: u32 = 1;

/// The update for a board whose mover must pass: the opponent then has a lost board.
pub const TWIN_LOST: u32 = 2;
/// The update for a board whose mover must pass: the opponent then has a won board.
pub const TWIN_WON: u32 = 3;

/// Set in a [`Rules`] entry when the update settles the board and has to be spread further.
pub const SETTLED: u16 = 0x8000;

/// The greatest distance that a state holds. The few boards with a greater one have this, and are listed as [`Far`].
pub const HELD_DISTANCE: usize = 80;

/// A board of a shard whose distance is above [`HELD_DISTANCE`].
#[derive(Clone, Copy)]
pub struct Far {
    pub offset: u32,
    pub distance: u8,
}

/// The next state by kind of update and present state.
pub type Rules = [[u16; 256]; 32];

/// The meaning of state bytes for one number of seeds.
#[derive(Clone, Copy)]
pub struct States {
    /// The number of passes, and of unfavourable values.
    pub passes: u8,
}

impl States {
    pub fn new(seeds: u8) -> States {
        States { passes: seeds + 1 }
    }

    pub fn values(self) -> u8 {
        2 * self.passes
    }

    /// The value that is won in `pass`.
    pub fn won_value(self, pass: u8) -> u8 {
        self.values() - 1 - pass
    }

    /// Lost in this pass.
    pub fn lost(self, distance: usize) -> u8 {
        8 * self.passes + 2 * distance.min(HELD_DISTANCE) as u8
    }

    /// Won in this pass.
    pub fn won(self, distance: usize) -> u8 {
        self.lost(distance) + 1
    }

    /// The distance that a state holds; 0 if it was not settled in this pass.
    #[inline]
    pub fn distance(self, state: u8) -> u8 {
        state.saturating_sub(self.lost(0)) / 2
    }

    /// Whether a state that was settled in this pass is won.
    #[inline]
    pub fn is_won(self, state: u8) -> bool {
        state % 2 == 1
    }

    /// A board whose best capture is worth `best` and which has `moves` others open.
    pub fn open(self, best: u8, moves: u8) -> u8 {
        if moves == 0 || best >= self.passes { best } else { self.values() + 6 * best + moves - 1 }
    }

    /// The arguments of [`open`](Self::open), unless the board was settled in this pass.
    pub(super) fn parts(self, state: u8) -> Option<(u8, u8)> {
        match state.checked_sub(self.values()) {
            None => Some((state, 0)),
            Some(open) => (state < self.lost(0)).then_some((open / 6, open % 6 + 1)),
        }
    }

    /// Replaces the states that `pass` settled by their values.
    #[inline(always)]
    pub(super) fn close_pass(self, pass: u8, states: &mut [u8]) {
        let first_settled = self.lost(0);
        let won = self.won_value(pass);
        for state in states {
            let value = if self.is_won(*state) { won } else { pass };
            *state = if *state >= first_settled { value } else { *state };
        }
    }

    fn rules(self, next: impl Fn(u32, u8, u8) -> Option<u16>) -> Box<Rules> {
        Box::new(std::array::from_fn(|kind| {
            std::array::from_fn(|state| {
                let changed = self.parts(state as u8).and_then(|(best, moves)| next(kind as u32, best, moves));
                changed.unwrap_or(state as u16)
            })
        }))
    }

    /// For updates that say one move is a capture; the kind of the update is the move's value.
    pub fn capture_rules(self) -> Box<Rules> {
        self.rules(|value, best, moves| Some(self.open(best.max(value as u8), moves.saturating_sub(1)).into()))
    }

    /// For updates from the boards at `distance` in `pass`.
    pub fn quiet_rules(self, pass: u8, distance: usize) -> Box<Rules> {
        let lost = |distance: usize| u16::from(self.lost(distance));
        let won = |distance: usize| u16::from(self.won(distance));
        // A twin sends no updates, so it joins the frontier only to be listed as far.
        let twin_flag = if distance > HELD_DISTANCE { SETTLED } else { 0 };
        self.rules(|kind, best, moves| match kind {
            NEXT_LOST if moves > 0 || (pass < best && best < self.won_value(pass)) => Some(SETTLED | won(distance + 1)),
            NEXT_WON if moves == 1 && best <= pass => Some(SETTLED | lost(distance + 1)),
            NEXT_WON if moves > 0 => Some(self.open(best, moves - 1).into()),
            TWIN_LOST => Some(twin_flag | won(distance)),
            TWIN_WON => Some(twin_flag | lost(distance)),
            _ => None,
        })
    }
}

/// Whether a board of the frontier is a twin. It is there a step late.
pub fn is_twin(board: u32) -> bool {
    board >> KIND_SHIFT >= TWIN_LOST
}

/// The distance of a board that is in the frontier of the step at `distance`.
pub fn distance_in_frontier(board: u32, distance: usize) -> usize {
    distance - usize::from(is_twin(board))
}

impl Far {
    /// A board that is in the frontier of the step at `distance`.
    pub fn of(board: u32, distance: usize) -> Far {
        Far { offset: board & OFFSET, distance: distance_in_frontier(board, distance) as u8 }
    }
}

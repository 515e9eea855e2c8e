//! The byte that each board has while its table is solved, and how an update changes it.
//!
//! With `s` seeds there are `2s + 2` values, numbered from the worst. Pass `p` finds the boards
//! worth `p` (lost) and `2s + 1 - p` (won), so the extreme values come first.
//!
//! ```text
//! 0 .. 2s+2      a value: final once its pass is over; before that, the best capture of a board
//!                whose quiet moves need no counting (it has none left, or the capture is favourable)
//! .. 8(s+1)      open: the best capture (unfavourable), and 1-6 moves not yet known to be worse
//! 8(s+1)         lost in this pass
//! .. 256         won in this pass, at distance 1, 2, ...
//! ```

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

    /// Lost in this pass; the states above are won, at their difference from this one.
    pub fn lost(self) -> u8 {
        8 * self.passes
    }

    /// The longest distance that a state can hold.
    pub fn longest(self) -> usize {
        usize::from(u8::MAX - self.lost())
    }

    /// A board whose best capture is worth `best` and which has `moves` others open.
    pub fn open(self, best: u8, moves: u8) -> u8 {
        if moves == 0 || best >= self.passes { best } else { self.values() + 6 * best + moves - 1 }
    }

    /// The arguments of [`open`](Self::open), unless the board was settled in this pass.
    pub(super) fn parts(self, state: u8) -> Option<(u8, u8)> {
        match state.checked_sub(self.values()) {
            None => Some((state, 0)),
            Some(open) => (state < self.lost()).then_some((open / 6, open % 6 + 1)),
        }
    }

    /// Replaces the states that `pass` settled by their values.
    pub fn close_pass(self, pass: u8, states: &mut [u8]) {
        let lost = self.lost();
        let won = self.won_value(pass);
        for state in states {
            *state = if *state > lost {
                won
            } else if *state == lost {
                pass
            } else {
                *state
            };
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
        let lost = u16::from(self.lost());
        let won = |distance: usize| lost + distance.min(self.longest()) as u16;
        self.rules(|kind, best, moves| match kind {
            NEXT_LOST if moves > 0 || (pass < best && best < self.won_value(pass)) => Some(SETTLED | won(distance + 1)),
            NEXT_WON if moves == 1 && best <= pass => Some(SETTLED | lost),
            NEXT_WON if moves > 0 => Some(self.open(best, moves - 1).into()),
            TWIN_LOST => Some(won(distance)),
            TWIN_WON => Some(lost),
            _ => None,
        })
    }
}

//! Boards and values as C has them.

use crate::status::Failure;
use kauri_rules::Outcome;

/// The twelve pits, the mover's six first, in the order of sowing.
/// There are at most 60 seeds, and 1 to 12 cowries. The mover may have to pass.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Board {
    /// The seeds in each pit.
    pub seeds: [u8; 12],
    /// The cowries in each pit.
    pub cowries: [u8; 12],
}

impl Board {
    pub(crate) fn checked(&self) -> Result<kauri_rules::Board, Failure> {
        let checked = kauri_rules::Board::checked(self.seeds, self.cowries);
        checked.map_err(|pieces| Failure::bad_argument(format!("the board has {pieces}")))
    }
}

/// The result of best play to the last seed. The mover wins if their lead in the stores
/// plus `net` is above 0, or is 0 and `tiebreak` is true.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Value {
    /// The seeds that the mover will still gain, less those that the opponent will.
    pub net: i8,
    /// Whether the mover wins the play with cowries alone that follows.
    pub tiebreak: bool,
}

impl From<kauri_rules::Value> for Value {
    fn from(value: kauri_rules::Value) -> Value {
        Value { net: value.net, tiebreak: value.tiebreak == Outcome::Win }
    }
}

/// All that the tables say of a board or a move.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    /// For the mover. That of a move includes its own captures.
    pub value: Value,
    /// The plies to the next capture, or with no seeds to the end; -1 if the tables have no distances.
    pub distance: i16,
}

impl Entry {
    pub(crate) fn new(value: kauri_rules::Value, distance: Option<u16>) -> Entry {
        Entry { value: value.into(), distance: distance.map_or(-1, u16::cast_signed) }
    }
}

/// One of the mover's pits.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    /// Whether it holds a cowrie.
    pub legal: bool,
    /// Whether it is legal and leads into a table. If not, `entry` means nothing.
    pub covered: bool,
    /// What the tables say of playing it.
    pub entry: Entry,
}

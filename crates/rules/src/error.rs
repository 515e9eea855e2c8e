//! Why a text is not a position, or a move cannot be played.

use crate::pit::{Move, Side};

/// The longest position text read, in bytes. A real one has under 80.
pub(crate) const MAX_TEXT: usize = 4096;

const SHAPE: &str = "a position looks like 5:1,5:1,5:1,5:1,5:1,5:1/5:1,5:1,5:1,5:1,5:1,5:1 0-0 s";

/// One of the numbers in a position's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The seeds in a pit.
    Seeds(Move),
    /// The cowries in a pit.
    Cowries(Move),
    /// A player's store.
    Store(Side),
}

impl std::fmt::Display for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Field::Seeds(pit) => write!(f, "seeds in pit {pit}"),
            Field::Cowries(pit) => write!(f, "cowries in pit {pit}"),
            Field::Store(side) => write!(f, "{side}'s store"),
        }
    }
}

/// Why a text, or a set of counts, is not a position or a move. Each `found` text is short, and safe to show.
///
/// ```
/// use kauri_rules::{ParseError, Position};
///
/// let error = "5:1,5:1,5:1,5:1,5:1,5:1/5:1,5:1,5:1,5:1,5:1,5:0 0-0 s".parse::<Position>().unwrap_err();
/// assert!(matches!(error, ParseError::Cowries { found: 11, .. }) && error.is_smaller_game());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each field is")]
pub enum ParseError {
    /// The text is far longer than any position.
    #[error("the position is longer than {MAX_TEXT} bytes")]
    TooLong,
    /// The text has no pits in it.
    #[error("\"{found}\" is not a position; {SHAPE}, or is the word start")]
    NotAPosition { found: String },
    /// The text is not one pit's letter.
    #[error("\"{found}\" is not a move; moves are a-f for South and A-F for North")]
    NotAMove { found: String },
    /// There is no slash, or more than one.
    #[error("expected one '/' between South's and North's pits, found {found}; {SHAPE}")]
    Slashes { found: usize },
    /// A side does not have six pits.
    #[error("{side} has {found} pits, expected 6 ({in_all} pits in all, expected 12)")]
    PitCount { side: Side, found: usize, in_all: usize },
    /// A pit has no colon.
    #[error("pit {pit}: expected SEEDS:COWRIES, found \"{found}\"")]
    Pit { pit: Move, found: String },
    /// A count is not a whole number.
    #[error("{field}: expected a number, found \"{found}\"")]
    NotANumber { field: Field, found: String },
    /// A count is more than the game has of that piece.
    #[error("{field}: {found} is too large, the game has only {most}")]
    TooLarge { field: Field, found: String, most: u8 },
    /// There are no stores.
    #[error("the stores (SOUTH-NORTH) are missing after the pits; {SHAPE}")]
    MissingStores,
    /// The last pit and South's store are one run of digits, with no single way to part it.
    #[error("cannot tell where pit F ends and South's store begins; put a space between them")]
    AmbiguousStores,
    /// There is no side to move.
    #[error("the side to move (s or n) is missing at the end; {SHAPE}")]
    MissingSide,
    /// The side to move is neither player.
    #[error("the side to move must be s or n, found \"{found}\"")]
    UnknownSide { found: String },
    /// The cowries do not add up. `reduced` says that a smaller game was allowed.
    #[error("the position has {found} cowries, expected {}", if *reduced { "1 to 12" } else { "12" })]
    Cowries { found: u32, reduced: bool },
    /// The seeds do not add up. `reduced` says that a smaller game was allowed.
    #[error(
        "the position has {} seeds ({in_pits} in the pits, {in_stores} in the stores), expected {}",
        in_pits + in_stores,
        if *reduced { "at most 60" } else { "60" }
    )]
    Seeds { in_pits: u32, in_stores: u32, reduced: bool },
}

impl ParseError {
    /// Whether the fault is too few pieces, which reading with `reduced` allows.
    pub fn is_smaller_game(&self) -> bool {
        match *self {
            ParseError::Cowries { found, .. } => (1..12).contains(&found),
            ParseError::Seeds { in_pits, in_stores, .. } => in_pits + in_stores < 60,
            _ => false,
        }
    }
}

/// Why a move cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The pit belongs to the player who is not to move.
    #[error("{0} is {side}'s pit, but {mover} is to move", side = .0.side(), mover = .0.side().opponent())]
    WrongSide(Move),
    /// The pit holds no cowrie.
    #[error("pit {0} holds no cowrie")]
    NoCowrie(Move),
}

/// Why a list of moves cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LineError {
    /// A character names no pit.
    #[error("ply {ply}: {found:?} is not a pit; moves are a-f for South and A-F for North")]
    NotAPit {
        /// The move's place in the list, from 1.
        ply: usize,
        /// The character.
        found: char,
    },
    /// A move breaks the rules.
    #[error("ply {ply}: {reason}")]
    Illegal {
        /// The move's place in the list, from 1.
        ply: usize,
        /// The rule it breaks.
        reason: IllegalMove,
    },
}

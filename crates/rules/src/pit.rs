//! The players, and the pits that name their moves.

use std::fmt;

/// One of the two players.
///
/// ```
/// use kauri_rules::Side;
///
/// assert_eq!(Side::South.opponent().to_string(), "North");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Owns pits a–f and moves first.
    South,
    /// Owns pits A–F.
    North,
}

impl Side {
    /// The other player.
    #[must_use]
    #[inline]
    pub fn opponent(self) -> Side {
        match self {
            Side::South => Side::North,
            Side::North => Side::South,
        }
    }

    /// `"south"` or `"north"`; `Display` gives the name with a capital.
    pub fn name(self) -> &'static str {
        ["south", "north"][self as usize]
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["South", "North"][*self as usize])
    }
}

/// A move, named by its pit: a–f for South, A–F for North.
///
/// ```
/// use kauri_rules::{Move, Side};
///
/// let played: Move = "C".parse()?;
/// assert_eq!((played.side(), played.pit()), (Side::North, 2));
/// assert!("g".parse::<Move>().is_err());
/// # Ok::<(), kauri_rules::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(u8);

impl Move {
    /// The move of `side` from its pit 0–5, if there is such a pit.
    pub fn new(side: Side, pit: usize) -> Option<Move> {
        (pit < 6).then(|| Move::of(side, pit))
    }

    #[inline]
    pub(crate) fn of(side: Side, pit: usize) -> Move {
        Move(6 * side as u8 + pit as u8)
    }

    /// The same pit on this side of the board.
    #[must_use]
    pub fn on(self, side: Side) -> Move {
        Move::of(side, self.pit())
    }

    /// The move that `letter` names, if any.
    pub fn from_letter(letter: char) -> Option<Move> {
        "abcdefABCDEF".find(letter).map(|pit| Move(pit as u8))
    }

    /// The pit's letter.
    pub fn letter(self) -> char {
        char::from(b"abcdefABCDEF"[usize::from(self.0)])
    }

    /// Whose pit it is.
    #[inline]
    pub fn side(self) -> Side {
        if self.0 < 6 { Side::South } else { Side::North }
    }

    /// The pit's place on its side, 0–5.
    #[inline]
    pub fn pit(self) -> usize {
        usize::from(self.0 % 6)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(f)
    }
}

//! A game in progress: the board, the stores and the turn.

use crate::board::Board;
use std::fmt;

/// One of the two players.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(u8);

impl Move {
    /// The move of `side` from its pit 0–5, if there is such a pit.
    pub fn new(side: Side, pit: usize) -> Option<Move> {
        (pit < 6).then(|| Move::of(side, pit))
    }

    pub(crate) fn of(side: Side, pit: usize) -> Move {
        Move(6 * side as u8 + pit as u8)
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
    pub fn side(self) -> Side {
        if self.0 < 6 { Side::South } else { Side::North }
    }

    /// The pit's place on its side, 0–5.
    pub fn pit(self) -> usize {
        usize::from(self.0 % 6)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(f)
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

/// What a move did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sowing {
    /// The position afterwards. If the opponent must pass, the same player is to move again.
    pub position: Position,
    /// Seeds the mover won.
    pub won: u8,
    /// Seeds handed to the opponent.
    pub given: u8,
}

/// A valid position whose player to move does not have to pass.
///
/// Make one with [`Position::new`] or [`str::parse`]; `Display` writes the notation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    board: Board,
    /// South's, then North's.
    stores: [u8; 2],
    to_move: Side,
}

impl Position {
    /// The opening position.
    pub const START: Position = Position { board: Board::new([5; 12], [1; 12]), stores: [0, 0], to_move: Side::South };

    /// `board` is seen from `to_move`; `stores` are South's and North's. A forced pass is made.
    #[doc(hidden)]
    pub fn from_board(board: Board, stores: [u8; 2], to_move: Side) -> Position {
        if board.must_pass() {
            Position { board: board.flipped(), stores, to_move: to_move.opponent() }
        } else {
            Position { board, stores, to_move }
        }
    }

    /// The pits, seen from the player to move.
    #[doc(hidden)]
    pub fn board(&self) -> Board {
        self.board
    }

    fn board_from_south(&self) -> Board {
        if self.to_move == Side::South { self.board } else { self.board.flipped() }
    }

    /// The seeds in pits a–f, then A–F.
    pub fn seeds(&self) -> [u8; 12] {
        self.board_from_south().seeds()
    }

    /// The cowries in pits a–f, then A–F.
    pub fn cowries(&self) -> [u8; 12] {
        self.board_from_south().cowries()
    }

    /// The seeds in a player's store.
    pub fn store(&self, side: Side) -> u8 {
        self.stores[side as usize]
    }

    /// Whose turn it is.
    pub fn to_move(&self) -> Side {
        self.to_move
    }

    /// The seeds still in the pits.
    pub fn seeds_on_board(&self) -> u8 {
        self.board.seed_count()
    }

    /// The mover's store minus the opponent's.
    pub fn lead(&self) -> i8 {
        self.store(self.to_move) as i8 - self.store(self.to_move.opponent()) as i8
    }

    /// The winner, once a store holds more than half of all seeds or the tie-break has ended.
    pub fn winner(&self) -> Option<Side> {
        if self.lead().unsigned_abs() > self.seeds_on_board() {
            Some(if self.lead() > 0 { self.to_move } else { self.to_move.opponent() })
        } else {
            (!self.board.can_move()).then(|| self.to_move.opponent())
        }
    }

    /// The legal moves in pit order. A decided game may be played on.
    pub fn moves(&self) -> impl Iterator<Item = Move> + use<> {
        let side = self.to_move;
        self.board.playable().map(move |pit| Move::of(side, pit))
    }

    /// Plays a move, or says why it is illegal.
    pub fn try_play(&self, chosen: Move) -> Result<Sowing, IllegalMove> {
        if chosen.side() != self.to_move {
            Err(IllegalMove::WrongSide(chosen))
        } else if self.board.cowries()[chosen.pit()] == 0 {
            Err(IllegalMove::NoCowrie(chosen))
        } else {
            Ok(self.sow(chosen.pit()))
        }
    }

    /// Every legal move in pit order, with what it does.
    pub fn sowings(&self) -> impl Iterator<Item = (Move, Sowing)> + use<> {
        let position = *self;
        self.moves().map(move |chosen| (chosen, position.sow(chosen.pit())))
    }

    fn sow(&self, pit: usize) -> Sowing {
        let sown = self.board.sow(pit);
        let opponent = self.to_move.opponent();
        let mut stores = self.stores;
        stores[self.to_move as usize] += sown.won;
        stores[opponent as usize] += sown.given;
        Sowing { position: Position::from_board(sown.board, stores, opponent), won: sown.won, given: sown.given }
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self})")
    }
}

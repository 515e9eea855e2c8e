//! A game in progress: the board, the stores and the turn.

use crate::board::{Board, MAX_COWRIES, MAX_SEEDS};
use crate::error::IllegalMove;
use crate::pit::{Move, Side};
use std::fmt;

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

impl Sowing {
    /// Whether any seed left the board, for either store.
    #[inline]
    pub fn captures(&self) -> bool {
        self.won + self.given > 0
    }

    /// The captures as a record notes them: `(+6)`, `(-1)` or `(+1;-1)`; empty if there are none.
    pub fn note(&self) -> String {
        if self.captures() { capture_note((self.won.into(), self.given.into())) } else { String::new() }
    }
}

/// `(+6)`, `(-1)` or `(+1;-1)` for seeds won and handed over.
pub fn capture_note((won, given): (u32, u32)) -> String {
    match (won, given) {
        (_, 0) => format!("(+{won})"),
        (0, _) => format!("(-{given})"),
        _ => format!("(+{won};-{given})"),
    }
}

/// A valid position whose player to move does not have to pass.
///
/// Make one with [`Position::new`] or [`str::parse`]; `Display` writes the notation.
///
/// ```
/// use kauri_rules::{Position, Side};
///
/// let position: Position = "0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s".parse()?;
/// let sowing = position.try_play("f".parse()?)?;
/// assert_eq!((sowing.won, sowing.given, sowing.note().as_str()), (2, 1, "(+2;-1)"));
/// assert_eq!(sowing.position.winner(), Some(Side::South));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    ///
    /// The caller vouches for the counts: at most 60 seeds in all, and 1 to 12 cowries.
    #[doc(hidden)]
    #[inline]
    pub fn from_board(board: Board, stores: [u8; 2], to_move: Side) -> Position {
        if board.must_pass() {
            Position { board: board.flipped(), stores, to_move: to_move.opponent() }
        } else {
            Position { board, stores, to_move }
        }
    }

    /// The pits, seen from the player to move.
    #[doc(hidden)]
    #[inline]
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
    #[inline]
    pub fn store(&self, side: Side) -> u8 {
        self.stores[side as usize]
    }

    /// Whose turn it is.
    #[inline]
    pub fn to_move(&self) -> Side {
        self.to_move
    }

    /// The seeds still in the pits.
    #[inline]
    pub fn seeds_on_board(&self) -> u8 {
        self.board.seed_count()
    }

    /// The mover's store minus the opponent's.
    #[inline]
    pub fn lead(&self) -> i8 {
        self.store(self.to_move) as i8 - self.store(self.to_move.opponent()) as i8
    }

    /// The winner, once a store holds more than half of all seeds or the tie-break has ended.
    #[inline]
    pub fn winner(&self) -> Option<Side> {
        if self.lead().unsigned_abs() > self.seeds_on_board() {
            Some(if self.lead() > 0 { self.to_move } else { self.to_move.opponent() })
        } else {
            (!self.board.can_move()).then(|| self.to_move.opponent())
        }
    }

    /// Whether it has all 60 seeds and 12 cowries, unlike a position of a reduced game.
    pub fn is_full_game(&self) -> bool {
        self.board.cowrie_count() == MAX_COWRIES && self.seeds_on_board() + self.stores[0] + self.stores[1] == MAX_SEEDS
    }

    /// The legal moves in pit order. A decided game may be played on.
    #[inline]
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

    #[inline]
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

//! Reading and writing positions and move lists.

use crate::board::{Board, MAX_COWRIES, MAX_SEEDS};
use crate::error::{Field, LineError, MAX_TEXT, ParseError};
use crate::pit::{Move, Side};
use crate::position::Position;
use crate::text::printable;
use std::{fmt, str::FromStr};

/// Lower case, plain dashes, no quotes, and spaces only where they separate two numbers.
fn tidy(text: &str) -> String {
    let mut tidy = String::new();
    let mut gap = false;
    // A spreadsheet saves a position as cells, with quotes around each and empty ones after.
    let edge = |c: char| c.is_whitespace() || "\"'`“”‘’,;\u{feff}".contains(c);
    for c in text.trim_matches(edge).chars().filter(|&c| c != '"') {
        if c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}') {
            gap = true;
            continue;
        }
        if std::mem::take(&mut gap) && c.is_ascii_digit() && tidy.ends_with(|p: char| p.is_ascii_digit()) {
            tidy.push(' ');
        }
        tidy.push(if matches!(c, '\u{2010}'..='\u{2015}' | '−') { '-' } else { c.to_ascii_lowercase() });
    }
    tidy
}

fn quoted(text: &str) -> String {
    printable(text, 24)
}

fn number(text: &str, field: Field) -> Result<u8, ParseError> {
    if text.is_empty() || !text.bytes().all(|b| b.is_ascii_digit()) {
        return Err(ParseError::NotANumber { field, found: quoted(text) });
    }
    let most = if let Field::Cowries(_) = field { MAX_COWRIES } else { MAX_SEEDS };
    text.parse().ok().filter(|&count| count <= most).ok_or_else(|| ParseError::TooLarge {
        field,
        found: quoted(text),
        most,
    })
}

/// The pits of both sides as (seeds, cowries).
fn pits(text: &str) -> Result<([u8; 12], [u8; 12]), ParseError> {
    let (mut seeds, mut cowries) = ([0; 12], [0; 12]);
    let halves: Vec<&str> = text.split('/').collect();
    if halves.len() != 2 {
        return Err(ParseError::Slashes { found: halves.len() - 1 });
    }
    for (side, half) in [Side::South, Side::North].into_iter().zip(halves) {
        let fields: Vec<&str> = half.split([',', ' ', ';']).filter(|field| !field.is_empty()).collect();
        if fields.len() != 6 {
            let in_all = text.split([',', ' ', ';', '/']).filter(|field| !field.is_empty()).count();
            return Err(ParseError::PitCount { side, found: fields.len(), in_all });
        }
        for (pit, field) in fields.into_iter().enumerate() {
            let name = Move::of(side, pit);
            let Some((s, c)) = field.split_once(':') else {
                return Err(ParseError::Pit { pit: name, found: quoted(field) });
            };
            seeds[6 * side as usize + pit] = number(s, Field::Seeds(name))?;
            cowries[6 * side as usize + pit] = number(c, Field::Cowries(name))?;
        }
    }
    Ok((seeds, cowries))
}

fn assemble(board: &str, stores: [&str; 2], side: Side, reduced: bool) -> Result<(Position, bool), ParseError> {
    let (seeds, cowries) = pits(board)?;
    let stores = [number(stores[0], Field::Store(Side::South))?, number(stores[1], Field::Store(Side::North))?];
    checked(seeds, cowries, stores, side, reduced)
}

/// The position and whether its mover had to pass, if the pieces add up.
fn checked(
    seeds: [u8; 12],
    cowries: [u8; 12],
    stores: [u8; 2],
    side: Side,
    reduced: bool,
) -> Result<(Position, bool), ParseError> {
    let sum = |counts: &[u8]| counts.iter().map(|&n| u32::from(n)).sum::<u32>();
    let in_pits = sum(&seeds);
    let in_stores = sum(&stores);
    let found = sum(&cowries);
    if !(if reduced { 1..=12 } else { 12..=12 }).contains(&found) {
        return Err(ParseError::Cowries { found, reduced });
    }
    if !(if reduced { 0..=60 } else { 60..=60 }).contains(&(in_pits + in_stores)) {
        return Err(ParseError::Seeds { in_pits, in_stores, reduced });
    }
    let board = Board::new(seeds, cowries);
    let position = Position::from_board(if side == Side::South { board } else { board.flipped() }, stores, side);
    Ok((position, position.to_move() != side))
}

impl Position {
    /// A position of the full game from the pieces in pits a–f and A–F, and South's and North's stores.
    ///
    /// If `to_move` must pass, the turn is handed over.
    ///
    /// ```
    /// use kauri_rules::{Position, Side};
    ///
    /// assert_eq!(Position::new([5; 12], [1; 12], [0, 0], Side::South), Ok(Position::START));
    /// ```
    pub fn new(seeds: [u8; 12], cowries: [u8; 12], stores: [u8; 2], to_move: Side) -> Result<Position, ParseError> {
        checked(seeds, cowries, stores, to_move, false).map(|(position, _)| position)
    }

    /// Reads a position, and says whether the turn was handed over because its mover must pass.
    ///
    /// With `reduced`, games of fewer than 12 cowries or 60 seeds are allowed.
    ///
    /// ```
    /// use kauri_rules::{Position, Side};
    ///
    /// let (position, passed) = Position::read("1:0,0:0,0:0,0:0,0:0,0:0/0:2,0:0,0:0,0:0,0:0,0:0 0-0 s", true)?;
    /// assert_eq!((position.to_move(), passed), (Side::North, true));
    /// # Ok::<(), kauri_rules::ParseError>(())
    /// ```
    pub fn read(text: &str, reduced: bool) -> Result<(Position, bool), ParseError> {
        if text.len() > MAX_TEXT {
            return Err(ParseError::TooLong);
        }
        let text = tidy(text);
        if text == "start" {
            return Ok((Position::START, false));
        }
        if !text.contains(':') {
            return Err(ParseError::NotAPosition { found: quoted(&text) });
        }
        let body = text.trim_end_matches(|c: char| c.is_alphabetic());
        let side = match &text[body.len()..] {
            "s" | "south" => Side::South,
            "n" | "north" => Side::North,
            "" => return Err(ParseError::MissingSide),
            other => return Err(ParseError::UnknownSide { found: quoted(other) }),
        };
        let last_pit = body.rfind(':').unwrap_or(0);
        let Some(dash) = body.rfind('-').filter(|&dash| dash > last_pit) else {
            return Err(ParseError::MissingStores);
        };
        let (front, north) = (&body[..dash], body[dash + 1..].trim_end_matches([',', ';']));
        if let Some(gap) = front.rfind([' ', ',', ';']).filter(|&gap| gap > last_pit) {
            return assemble(&front[..gap], [&front[gap + 1..], north], side, reduced);
        }
        // The last pit runs into South's store; the totals usually leave one way to part them.
        let mut readings = (last_pit + 2..front.len().min(last_pit + 4))
            .filter(|&cut| front.is_char_boundary(cut))
            .filter_map(|cut| assemble(&front[..cut], [&front[cut..], north], side, reduced).ok());
        match (readings.next(), readings.next()) {
            (Some(only), None) => Ok(only),
            _ => Err(ParseError::AmbiguousStores),
        }
    }

    /// Plays moves such as `"f D e"` or `"fDe"`. Spaces, commas and semicolons may separate them.
    ///
    /// ```
    /// use kauri_rules::{LineError, Position};
    ///
    /// assert_eq!(Position::START.play_line("f, D"), Position::START.play_line("fD"));
    /// assert!(matches!(Position::START.play_line("f D f"), Err(LineError::Illegal { ply: 3, .. })));
    /// ```
    pub fn play_line(&self, moves: &str) -> Result<Position, LineError> {
        let letters = moves.chars().filter(|&c| !c.is_whitespace() && c != ',' && c != ';');
        letters.zip(1..).try_fold(*self, |position, (found, ply)| {
            let chosen = Move::from_letter(found).ok_or(LineError::NotAPit { ply, found })?;
            Ok(position.try_play(chosen).map_err(|reason| LineError::Illegal { ply, reason })?.position)
        })
    }
}

impl FromStr for Position {
    type Err = ParseError;

    /// Reads a position of the full game: 12 cowries and 60 seeds.
    fn from_str(text: &str) -> Result<Position, ParseError> {
        Position::read(text, false).map(|(position, _)| position)
    }
}

impl FromStr for Move {
    type Err = ParseError;

    /// Reads one pit's letter, with any space around it.
    fn from_str(text: &str) -> Result<Move, ParseError> {
        text.trim().parse().ok().and_then(Move::from_letter).ok_or_else(|| ParseError::NotAMove { found: quoted(text) })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((seeds, cowries), after) in self.seeds().iter().zip(self.cowries()).zip(",,,,,/,,,,, ".chars()) {
            write!(f, "{seeds}:{cowries}{after}")?;
        }
        write!(f, "{}-{} {}", self.store(Side::South), self.store(Side::North), &self.to_move().name()[..1])
    }
}

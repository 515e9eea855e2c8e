//! Reading and writing positions and move lists.

use crate::board::{Board, MAX_COWRIES, MAX_SEEDS};
use crate::text::printable;
use crate::{IllegalMove, Move, Position, Side};
use std::{fmt, str::FromStr};

/// The longest position text read, in bytes. A real one has under 80.
const MAX_TEXT: usize = 4096;

const SHAPE: &str = "a position looks like 5:1,5:1,5:1,5:1,5:1,5:1/5:1,5:1,5:1,5:1,5:1,5:1 0-0 s";

/// Why a text, or a set of counts, is not a position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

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

fn fail<T>(message: impl Into<String>) -> Result<T, ParseError> {
    Err(ParseError(message.into()))
}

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

fn number(text: &str, place: &str, most: u8) -> Result<u8, ParseError> {
    let shown = printable(text, 24);
    if text.is_empty() || !text.bytes().all(|b| b.is_ascii_digit()) {
        return fail(format!("{place}: expected a number, found \"{shown}\""));
    }
    match text.parse() {
        Ok(n) if n <= most => Ok(n),
        _ => fail(format!("{place}: {shown} is too large, the game has only {most}")),
    }
}

/// The pits of both sides as (seeds, cowries).
fn pits(text: &str) -> Result<([u8; 12], [u8; 12]), ParseError> {
    let (mut seeds, mut cowries) = ([0; 12], [0; 12]);
    let halves: Vec<&str> = text.split('/').collect();
    if halves.len() != 2 {
        return fail(format!("expected one '/' between South's and North's pits, found {}; {SHAPE}", halves.len() - 1));
    }
    for (side, half) in [Side::South, Side::North].into_iter().zip(halves) {
        let fields: Vec<&str> = half.split([',', ' ', ';']).filter(|field| !field.is_empty()).collect();
        if fields.len() != 6 {
            let all = text.split([',', ' ', ';', '/']).filter(|field| !field.is_empty()).count();
            return fail(format!("{side} has {} pits, expected 6 ({all} pits in all, expected 12)", fields.len()));
        }
        for (pit, field) in fields.into_iter().enumerate() {
            let name = Move::of(side, pit);
            let Some((s, c)) = field.split_once(':') else {
                return fail(format!("pit {name}: expected SEEDS:COWRIES, found \"{}\"", printable(field, 24)));
            };
            seeds[6 * side as usize + pit] = number(s, &format!("seeds in pit {name}"), MAX_SEEDS)?;
            cowries[6 * side as usize + pit] = number(c, &format!("cowries in pit {name}"), MAX_COWRIES)?;
        }
    }
    Ok((seeds, cowries))
}

fn assemble(board: &str, stores: [&str; 2], side: Side, reduced: bool) -> Result<(Position, bool), ParseError> {
    let (seeds, cowries) = pits(board)?;
    let stores = [number(stores[0], "South's store", MAX_SEEDS)?, number(stores[1], "North's store", MAX_SEEDS)?];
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
    let (on_board, stored, all_cowries) = (sum(&seeds), sum(&stores), sum(&cowries));
    let all_seeds = on_board + stored;
    let hint = |too_few: bool| if too_few { " (--reduced allows a smaller game)" } else { "" };
    if all_cowries == 0 || all_cowries > 12 || (all_cowries < 12 && !reduced) {
        let expected = if reduced { "1 to 12" } else { "12" };
        let hint = hint((1..12).contains(&all_cowries));
        return fail(format!("the position has {all_cowries} cowries, expected {expected}{hint}"));
    }
    if all_seeds > 60 || (all_seeds < 60 && !reduced) {
        let expected = if reduced { "at most 60" } else { "60" };
        return fail(format!(
            "the position has {all_seeds} seeds ({on_board} in the pits, {stored} in the stores), expected {expected}{}",
            hint(all_seeds < 60)
        ));
    }
    let board = Board::new(seeds, cowries);
    let position = Position::from_board(if side == Side::South { board } else { board.flipped() }, stores, side);
    Ok((position, position.to_move() != side))
}

impl Position {
    /// A position of the full game from the pieces in pits a–f and A–F, and South's and North's stores.
    ///
    /// If `to_move` must pass, the turn is handed over.
    pub fn new(seeds: [u8; 12], cowries: [u8; 12], stores: [u8; 2], to_move: Side) -> Result<Position, ParseError> {
        checked(seeds, cowries, stores, to_move, false).map(|(position, _)| position)
    }

    /// Reads a position, and says whether the turn was handed over because its mover must pass.
    ///
    /// With `reduced`, games of fewer than 12 cowries or 60 seeds are allowed.
    pub fn read(text: &str, reduced: bool) -> Result<(Position, bool), ParseError> {
        if text.len() > MAX_TEXT {
            return fail(format!("the position is longer than {MAX_TEXT} bytes"));
        }
        let text = tidy(text);
        if text == "start" {
            return Ok((Position::START, false));
        }
        if !text.contains(':') {
            return fail(format!("\"{}\" is not a position; {SHAPE}, or is the word start", printable(&text, 24)));
        }
        let body = text.trim_end_matches(|c: char| c.is_alphabetic());
        let side = match &text[body.len()..] {
            "s" | "south" => Side::South,
            "n" | "north" => Side::North,
            "" => return fail(format!("the side to move (s or n) is missing at the end; {SHAPE}")),
            other => return fail(format!("the side to move must be s or n, found \"{}\"", printable(other, 24))),
        };
        let last_pit = body.rfind(':').unwrap_or(0);
        let Some(dash) = body.rfind('-').filter(|&dash| dash > last_pit) else {
            return fail(format!("the stores (SOUTH-NORTH) are missing after the pits; {SHAPE}"));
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
            _ => fail("cannot tell where pit F ends and South's store begins; put a space between them"),
        }
    }

    /// Plays moves such as `"f D e"` or `"fDe"`. Spaces, commas and semicolons may separate them.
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

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((seeds, cowries), after) in self.seeds().iter().zip(self.cowries()).zip(",,,,,/,,,,, ".chars()) {
            write!(f, "{seeds}:{cowries}{after}")?;
        }
        write!(f, "{}-{} {}", self.store(Side::South), self.store(Side::North), &self.to_move().name()[..1])
    }
}

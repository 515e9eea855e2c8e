//! The value and distance of any board, from the entries that are stored. What is not follows from one ply.

use crate::error::TableError;
use crate::format::{Kind, is_stored};
use crate::index::{TableId, locate};
use crate::lookup::Entry;
use kauri_rules::{Board, Outcome, Sown, Value};

/// Where a board is.
#[derive(Clone, Copy)]
pub struct Place {
    pub id: TableId,
    pub row: usize,
    pub column: usize,
    /// Whether the current format stores its row.
    pub is_stored: bool,
}

impl Place {
    #[inline]
    fn of(board: &Board) -> Option<Place> {
        let id = TableId::of(board)?;
        let (row, column) = locate(board);
        let movers_cowries = board.cowries()[..6].iter().sum();
        Some(Place { id, row, column, is_stored: is_stored(movers_cowries, id.cowries()) })
    }
}

/// What a file has for a board.
pub enum Found {
    NoFile,
    /// It is left out, since the boards that decide it are stored.
    NotStored,
    Stored(u8),
}

impl From<Option<u8>> for Found {
    fn from(entry: Option<u8>) -> Found {
        entry.map_or(Found::NotStored, Found::Stored)
    }
}

/// The files of some tables.
pub trait Entries {
    fn find(&self, kind: Kind, place: Place) -> Result<Found, TableError>;

    /// Says that an entry is about to be looked up, so that the waits for memory can overlap.
    fn prefetch(&self, kind: Kind, place: Place);
}

/// A move or a pass.
#[derive(Clone, Copy)]
struct Step {
    to: Place,
    /// Seeds won less seeds given.
    gain: i8,
    captures: bool,
    plies: u16,
    /// For the mover, once it has been looked up.
    value: Value,
}

/// The value of a mover who has no move and no seeds to wait for.
const NO_MOVE: Value = Value { net: 0, tiebreak: Outcome::Loss };

/// The steps from a board, with their values.
struct Steps([Option<Step>; 6]);

impl Steps {
    /// `None` if one of them leads into a table that is missing.
    fn of(tables: &impl Entries, board: &Board) -> Result<Option<Steps>, TableError> {
        let step = |sown: Sown, plies: u16| Step {
            to: Place::of(&sown.board).expect("moves keep the cowries and add no seeds"),
            gain: sown.won as i8 - sown.given as i8,
            captures: sown.won + sown.given > 0,
            plies,
            value: NO_MOVE,
        };
        let mut steps = [None; 6];
        if board.must_pass() {
            steps[0] = Some(step(Sown { board: board.flipped(), won: 0, given: 0 }, 0));
        }
        for (slot, pit) in steps.iter_mut().zip(board.playable()) {
            *slot = Some(step(board.sow(pit), 1));
        }
        steps.iter().flatten().for_each(|step| tables.prefetch(Kind::Values, step.to));
        for step in steps.iter_mut().flatten() {
            let Found::Stored(number) = tables.find(Kind::Values, step.to)? else { return Ok(None) };
            let next = step.to.id.value(number).reversed();
            step.value = Value { net: next.net + step.gain, ..next };
        }
        Ok(Some(Steps(steps)))
    }

    fn value(&self) -> Value {
        self.0.iter().flatten().map(|step| step.value).max().unwrap_or(NO_MOVE)
    }

    /// The favoured side hurries and the other delays, each by the steps that keep the value.
    fn distance(&self, tables: &impl Entries) -> Result<Option<u16>, TableError> {
        let value = self.value();
        let keeping = || self.0.iter().flatten().filter(|step| step.value == value);
        keeping().filter(|step| !step.captures).for_each(|step| tables.prefetch(Kind::Distances, step.to));
        let mut best: Option<u16> = None;
        for step in keeping() {
            let rest = match step.captures {
                true => 0,
                false => match tables.find(Kind::Distances, step.to)? {
                    Found::Stored(distance) => u16::from(distance),
                    Found::NoFile | Found::NotStored => return Ok(None),
                },
            };
            let distance = step.plies + rest;
            let better = if value.is_favourable() { u16::min } else { u16::max };
            best = Some(best.map_or(distance, |best| better(best, distance)));
        }
        Ok(Some(best.unwrap_or(0)))
    }
}

/// The value of a board.
#[inline]
pub fn value(tables: &impl Entries, board: &Board) -> Result<Option<Value>, TableError> {
    let Some(place) = Place::of(board) else { return Ok(None) };
    tables.prefetch(Kind::Values, place);
    Ok(match tables.find(Kind::Values, place)? {
        Found::NoFile => None,
        Found::Stored(number) => Some(place.id.value(number)),
        Found::NotStored => Steps::of(tables, board)?.map(|steps| steps.value()),
    })
}

/// The value of a board, and its distance.
pub fn entry(tables: &impl Entries, board: &Board) -> Result<Option<Entry>, TableError> {
    let Some(place) = Place::of(board) else { return Ok(None) };
    Kind::BOTH.into_iter().for_each(|kind| tables.prefetch(kind, place));
    let mut steps = None;
    let value = match tables.find(Kind::Values, place)? {
        Found::NoFile => return Ok(None),
        Found::Stored(number) => place.id.value(number),
        Found::NotStored => match Steps::of(tables, board)? {
            Some(found) => steps.insert(found).value(),
            None => return Ok(None),
        },
    };
    let distance = match tables.find(Kind::Distances, place)? {
        Found::NoFile => None,
        Found::Stored(distance) => Some(distance.into()),
        Found::NotStored => {
            let steps = if steps.is_some() { steps } else { Steps::of(tables, board)? };
            steps.map_or(Ok(None), |steps| steps.distance(tables))?
        }
    };
    Ok(Some(Entry { value, distance }))
}

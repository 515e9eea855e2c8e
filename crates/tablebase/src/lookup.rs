//! Looking positions up, wherever the tables are kept, and the best play that follows from them.

use crate::error::TableError;
use crate::index::MAX_TABLE_SEEDS;
use kauri_rules::{Board, Move, Outcome, Position, Side, Sowing, Value};

/// What the tables say of a position, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// Who wins, given the stores.
    pub outcome: Outcome,
    /// The net and the tie-break.
    pub value: Value,
    /// Sowings to the next capture; `None` if a file that this takes is missing.
    pub distance: Option<u16>,
}

/// A set of endgame tables. Every call gives `None` where a table is missing, and an error where one is damaged.
pub trait Lookup: Sync {
    /// Whether there are values for boards with this many cowries and seeds. Damaged ones count.
    fn covers(&self, cowries: u8, seeds: u8) -> bool;

    /// An error unless there are values for every count of seeds up to `seeds`.
    fn require_values(&self, cowries: u8, seeds: u8) -> Result<(), TableError>;

    /// The value of any board for its mover, who may have to pass.
    fn board_value(&self, board: &Board) -> Result<Option<Value>, TableError>;

    /// The distance of a board that has this value.
    fn board_distance(&self, board: &Board, value: Value) -> Result<Option<u16>, TableError>;

    /// The most seeds of any table for this many cowries.
    fn largest(&self, cowries: u8) -> Option<u8> {
        (0..=MAX_TABLE_SEEDS).rfind(|&seeds| self.covers(cowries, seeds))
    }

    /// The fewest seeds that no table for this many cowries covers.
    fn first_uncovered(&self, cowries: u8) -> u8 {
        (0..=MAX_TABLE_SEEDS).take_while(|&seeds| self.covers(cowries, seeds)).count() as u8
    }

    /// The value of a position.
    #[inline]
    fn value(&self, position: &Position) -> Result<Option<Value>, TableError> {
        self.board_value(&position.board())
    }

    /// The value and distance of a position.
    fn probe(&self, position: &Position) -> Result<Option<Probe>, TableError> {
        let Some(value) = self.value(position)? else { return Ok(None) };
        let distance = self.board_distance(&position.board(), value)?;
        Ok(Some(Probe { outcome: value.outcome(position.lead()), value, distance }))
    }

    /// The value of a move for the player who makes it, its own captures included.
    fn move_value(&self, mover: Side, sowing: &Sowing) -> Result<Option<Value>, TableError> {
        let next = self.value(&sowing.position)?;
        let next = next.map(|value| if sowing.position.to_move() == mover { value } else { value.reversed() });
        Ok(next.map(|value| Value { net: value.net + sowing.won as i8 - sowing.given as i8, ..value }))
    }

    /// The distance of a move that has a value: 1 for a capture, else one more than the next position's.
    fn move_distance(&self, sowing: &Sowing) -> Result<Option<u16>, TableError> {
        if sowing.captures() {
            return Ok(Some(1));
        }
        Ok(self.probe(&sowing.position)?.and_then(|probe| probe.distance).map(|distance| distance + 1))
    }

    /// The value and distance of a move from `position`, for the player who makes it.
    fn probe_move(&self, position: &Position, sowing: &Sowing) -> Result<Option<Probe>, TableError> {
        let Some(value) = self.move_value(position.to_move(), sowing)? else { return Ok(None) };
        Ok(Some(Probe { outcome: value.outcome(position.lead()), value, distance: self.move_distance(sowing)? }))
    }

    /// A move that keeps both the value and the distance.
    fn best_move(&self, position: &Position) -> Result<Option<Move>, TableError> {
        let Some(Probe { value, distance: Some(distance), .. }) = self.probe(position)? else {
            return Ok(None);
        };
        // A distance takes several blocks to look up, so it is asked only of the moves that keep the value.
        for (played, sowing) in position.sowings().filter(|(_, sowing)| distance == 1 || !sowing.captures()) {
            if self.move_value(position.to_move(), &sowing)? == Some(value)
                && self.move_distance(&sowing)? == Some(distance)
            {
                return Ok(Some(played));
            }
        }
        Ok(None)
    }
}

/// No tables at all.
#[derive(Clone, Copy, Debug)]
pub struct NoTables;

impl Lookup for NoTables {
    fn require_values(&self, cowries: u8, _: u8) -> Result<(), TableError> {
        Err(TableError::Missing { path: format!("c{cowries:02}-s00.values").into(), cowries, seeds: 0 })
    }

    fn covers(&self, _: u8, _: u8) -> bool {
        false
    }

    fn board_value(&self, _: &Board) -> Result<Option<Value>, TableError> {
        Ok(None)
    }

    fn board_distance(&self, _: &Board, _: Value) -> Result<Option<u16>, TableError> {
        Ok(None)
    }
}

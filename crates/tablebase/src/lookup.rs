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

/// What the tables say of a board, for its mover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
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

    /// The same with its distance.
    fn board_entry(&self, board: &Board) -> Result<Option<Entry>, TableError>;

    /// Whether the values for this many cowries that have been met are quick to look up. Format version 1 is not.
    fn is_quick(&self, _cowries: u8) -> bool {
        true
    }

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
        let Some(Entry { value, distance }) = self.board_entry(&position.board())? else { return Ok(None) };
        Ok(Some(Probe { outcome: value.outcome(position.lead()), value, distance }))
    }

    /// The value of a move for the player who makes it, its own captures included.
    fn move_value(&self, mover: Side, sowing: &Sowing) -> Result<Option<Value>, TableError> {
        Ok(self.value(&sowing.position)?.map(|next| value_of_move(mover, sowing, next)))
    }

    /// The value and distance of a move from `position`, for the player who makes it.
    fn probe_move(&self, position: &Position, sowing: &Sowing) -> Result<Option<Probe>, TableError> {
        let next = match sowing.captures() {
            true => self.value(&sowing.position)?.map(|value| Entry { value, distance: Some(0) }),
            false => self.board_entry(&sowing.position.board())?,
        };
        Ok(next.map(|next| {
            let value = value_of_move(position.to_move(), sowing, next.value);
            Probe { outcome: value.outcome(position.lead()), value, distance: next.distance.map(|rest| rest + 1) }
        }))
    }

    /// The first move that keeps both the value and the distance.
    fn best_move(&self, position: &Position) -> Result<Option<Move>, TableError> {
        let Some(own @ Probe { distance: Some(distance), .. }) = self.probe(position)? else { return Ok(None) };
        let mut candidates = position.sowings().filter(|(_, sowing)| distance == 1 || !sowing.captures()).peekable();
        let mut is_any_unknown = false;
        while let Some((played, sowing)) = candidates.next() {
            // One of them does, so if all others do not, the last needs no look-up.
            if candidates.peek().is_none() && !is_any_unknown {
                return Ok(Some(played));
            }
            match self.move_value(position.to_move(), &sowing)? {
                Some(value) if value != own.value => {}
                Some(_) => match self.probe_move(position, &sowing)? {
                    Some(probe) if probe == own => return Ok(Some(played)),
                    probe => is_any_unknown |= probe.is_none_or(|probe| probe.distance.is_none()),
                },
                None => is_any_unknown = true,
            }
        }
        Ok(None)
    }
}

/// The value of a move for the player who makes it, from that of the position it leads to.
fn value_of_move(mover: Side, sowing: &Sowing, next: Value) -> Value {
    let value = if sowing.position.to_move() == mover { next } else { next.reversed() };
    Value { net: value.net + sowing.won as i8 - sowing.given as i8, ..value }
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

    fn board_entry(&self, _: &Board) -> Result<Option<Entry>, TableError> {
        Ok(None)
    }
}

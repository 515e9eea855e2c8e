//! Valuing moves, and best play, from the tables.

use crate::error::TableError;
use crate::probe::{Probe, Tablebase};
use kauri_rules::{Move, Position, Side, Sowing, Value};

impl Tablebase {
    /// The value of a move for the player who makes it, its own captures included.
    pub fn move_value(&self, mover: Side, sowing: &Sowing) -> Result<Option<Value>, TableError> {
        let next = self.value(&sowing.position)?;
        let next = next.map(|value| if sowing.position.to_move() == mover { value } else { value.reversed() });
        Ok(next.map(|value| Value { net: value.net + sowing.won as i8 - sowing.given as i8, ..value }))
    }

    /// The distance of a move that has a value: 1 for a capture, else one more than the next position's.
    pub fn move_distance(&self, sowing: &Sowing) -> Result<Option<u16>, TableError> {
        if sowing.captures() {
            return Ok(Some(1));
        }
        Ok(self.probe(&sowing.position)?.and_then(|probe| probe.distance).map(|distance| distance + 1))
    }

    /// A move that keeps both the value and the distance, or `None` if the tables cannot name one.
    pub fn best_move(&self, position: &Position) -> Result<Option<Move>, TableError> {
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

    /// Best play until the game is decided; empty if the tables cannot give all of it.
    pub fn best_line(&self, position: &Position) -> Result<Vec<Move>, TableError> {
        let (mut position, mut line) = (*position, Vec::new());
        while position.winner().is_none() {
            let best = self.best_move(&position)?;
            let Some((played, sowing)) = position.sowings().find(|&(played, _)| Some(played) == best) else {
                return Ok(Vec::new());
            };
            line.push(played);
            position = sowing.position;
        }
        Ok(line)
    }
}

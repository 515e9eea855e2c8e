//! Quick games of shallow searches and some random moves, which samples take their positions from.

use fastrand::Rng;
use kauri_analysis::{Analyser, Host, Limits, SolverOptions};
use kauri_rules::Position;
use kauri_tablebase::TableError;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A game begins with this many random plies.
pub const RANDOM_PLIES: usize = 4;
/// A game that goes round in circles is given up after this many plies.
pub const LONGEST: usize = 300;
/// After the random plies, one move in this many is random.
const RANDOM_EVERY: u8 = 4;
const PLAYING_NODES: u64 = 200;
const HASH_BYTES: usize = 2 << 20;

/// An analyser for short searches, on one thread.
pub fn analyser(host: Arc<dyn Host>) -> Analyser {
    Analyser::new(host, &SolverOptions::default().with_threads(1).with_hash_bytes(HASH_BYTES))
}

/// Limits for a position's proof alone. Node limits and one thread make a sample the same on every machine.
pub fn nodes(nodes: u64) -> Limits {
    Limits::default().with_nodes(nodes).with_position_only(true).with_line(false)
}

/// A game that heads for positions with certain numbers of seeds.
pub struct QuickGame {
    pub position: Position,
    pub plies: usize,
    seeds: RangeInclusive<u8>,
}

impl QuickGame {
    pub fn new(start: Position, seeds: RangeInclusive<u8>) -> QuickGame {
        QuickGame { position: start, plies: 0, seeds }
    }

    /// Whether it is open, and has not gone below the seeds that are wanted.
    pub fn goes_on(&self) -> bool {
        self.position.winner().is_none() && self.position.seeds_on_board() >= *self.seeds.start()
    }

    /// Plays one move. Few games get down to few seeds, so while there are more than is wanted, the player who leads
    /// moves at random and does not end the game.
    pub fn step(&mut self, analyser: &mut Analyser, random: &mut Rng) -> Result<(), TableError> {
        let has_too_many = self.position.seeds_on_board() > *self.seeds.end();
        let mut choices: Vec<Position> = self.position.sowings().map(|(_, sowing)| sowing.position).collect();
        if has_too_many && choices.iter().any(|next| next.winner().is_none()) {
            choices.retain(|next| next.winner().is_none());
        }
        let holds_back = has_too_many && self.position.lead() > 0;
        self.position = if self.plies < RANDOM_PLIES || holds_back || random.u8(..RANDOM_EVERY) == 0 {
            choices[usize::from(random.u8(..choices.len() as u8))]
        } else {
            analyser.analyse(&self.position, &nodes(PLAYING_NODES))?.moves[0].sowing.position
        };
        self.plies += 1;
        Ok(())
    }
}

//! What a table holds in all, whichever way it is stored.

use crate::index::{MAX_TABLE_SEEDS, TableId};
use std::fmt;
use std::ops::AddAssign;

/// Distances are below this.
pub const DISTANCES: usize = 256;

/// A sum of the hashes of rows, which can be added in any order. `docs/formats.md` defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ContentHash(pub [u64; 2]);

impl ContentHash {
    fn of_row(plane: u8, row: usize, entries: &[u8]) -> ContentHash {
        let hash = xxhash_rust::xxh3::xxh3_128_with_seed(entries, u64::from(plane) << 32 | row as u64);
        ContentHash([(hash >> 64) as u64, hash as u64])
    }

    /// The hash of a row's values.
    pub fn of_values(row: usize, values: &[u8]) -> ContentHash {
        ContentHash::of_row(0, row, values)
    }

    /// The hash of all distances of a row.
    pub(crate) fn of_distances(row: usize, distances: &[u8]) -> ContentHash {
        ContentHash::of_row(u8::MAX, row, distances)
    }

    /// The hash of a row's distances for the favourable value with this number. All other boards have 0.
    pub fn of_wins(id: TableId, value: u8, row: usize, distances: &[u8]) -> ContentHash {
        ContentHash::of_row(id.values() - value, row, distances)
    }

    /// What a whole row adds to its table's hash.
    pub fn of_boards(id: TableId, row: usize, values: &[u8], distances: &[u8]) -> ContentHash {
        let mut hash = ContentHash::of_values(row, values);
        let mut wins = vec![0; values.len()];
        for wanted in (0..id.values()).filter(|&value| id.is_favourable(value)) {
            for (win, (&value, &distance)) in wins.iter_mut().zip(values.iter().zip(distances)) {
                *win = if value == wanted { distance } else { 0 };
            }
            hash += ContentHash::of_wins(id, wanted, row, &wins);
        }
        hash
    }
}

impl AddAssign for ContentHash {
    fn add_assign(&mut self, other: ContentHash) {
        self.0[0] = self.0[0].wrapping_add(other.0[0]);
        self.0[1] = self.0[1].wrapping_add(other.0[1]);
    }
}

impl fmt::Display for ContentHash {
    /// As it is published.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}{:016x}", self.0[0], self.0[1])
    }
}

/// What a table holds in all. Both of its files carry it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The sum of [`ContentHash::of_boards`] over all rows.
    pub hash: ContentHash,
    /// The first board at the greatest distance, as row × columns + column.
    pub longest: u64,
    /// The boards with each value.
    pub values: [u64; 2 * (MAX_TABLE_SEEDS as usize + 1)],
    /// The boards at each distance.
    pub distances: [u64; DISTANCES],
}

impl Default for Summary {
    fn default() -> Summary {
        Summary { hash: ContentHash::default(), longest: 0, values: [0; _], distances: [0; _] }
    }
}

impl Summary {
    /// The greatest distance.
    pub fn longest_distance(&self) -> usize {
        self.distances.iter().rposition(|&boards| boards > 0).unwrap_or(0)
    }

    /// Adds the hash and the counts of further rows.
    pub fn add(&mut self, more: &Summary) {
        self.hash += more.hash;
        self.values.iter_mut().zip(more.values).for_each(|(count, more)| *count += more);
        self.distances.iter_mut().zip(more.distances).for_each(|(count, more)| *count += more);
    }

    /// Whether it counts every board of a table once by value and once by distance.
    pub(crate) fn fits(&self, id: TableId) -> bool {
        let is_all = |counts: &[u64]| counts.iter().copied().map(u128::from).sum::<u128>() == id.boards().into();
        self.longest < id.boards() && is_all(&self.values[..id.values().into()]) && is_all(&self.distances)
    }
}

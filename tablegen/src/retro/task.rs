//! What the hot loops take and give.

use super::unmove::Column;

/// Edges matched at once. Edge lists are padded to a multiple of it.
pub const LANES: usize = 8;

/// Eight edges: their `forbidden` masks and their targets.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Edges {
    pub forbidden: [u32; LANES],
    pub targets: [u32; LANES],
}

impl Edges {
    /// Forbids every column.
    pub const PADDING: Edges = Edges { forbidden: [u32::MAX; LANES], targets: [0; LANES] };
}

/// One settled board (its key, in the high half) against one group of edges (the low half).
#[derive(Clone, Copy, Default)]
pub struct Task(u64);

impl Task {
    /// `key` has the kind of update in its top bits, as in an update, and the column below.
    #[inline(always)]
    pub fn new(group: u16, key: u32) -> Task {
        Task(u64::from(key) << 32 | u64::from(group))
    }

    /// The same board against a later group.
    #[inline(always)]
    pub fn later(self, groups: usize) -> Task {
        Task(self.0 + groups as u64)
    }

    #[inline(always)]
    pub fn group(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline(always)]
    pub fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// What tasks are matched against.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub edges: &'a [Edges],
    pub columns: &'a [Column],
    /// A shard has `1 << shift` rows.
    pub shift: u32,
}

/// The most tasks matched in one call.
pub const BATCH: usize = 256;

/// Updates and the shards they are for.
pub struct Matches {
    pub shards: [u32; BATCH * LANES],
    pub updates: [u32; BATCH * LANES],
}

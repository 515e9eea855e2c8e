//! What the hot loops take and give.

use super::unmove::Column;
use super::updates::{KIND_SHIFT, OFFSET};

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

/// The edges into one row, by rising number of seeds sown.
#[derive(Clone, Copy)]
pub struct List {
    pub start: u16,
    /// The list of the twin that passes into this row, or 0.
    pub twin: u16,
    /// How many groups hold the edges that sow at most 0, 1, 2 and any number of seeds. There is always one.
    pub groups: [u8; 4],
}

/// What settled boards are matched against.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub lists: &'a [List],
    pub edges: &'a [Edges],
    pub columns: &'a [Column],
    /// A shard has `1 << shift` rows.
    pub shift: u32,
}

/// The most boards matched in one call.
pub const BATCH: usize = 128;

/// Settled boards.
pub struct Batch {
    pub len: usize,
    pub lists: [u32; BATCH],
    pub columns: [u32; BATCH],
    /// In the top bits, as in an update.
    pub kinds: [u32; BATCH],
}

impl Batch {
    pub const EMPTY: Batch = Batch { len: 0, lists: [0; _], columns: [0; _], kinds: [0; _] };

    /// Holds at most [`BATCH`] boards, given as the updates that they send, in rows of `width`.
    #[inline(always)]
    pub fn fill(&mut self, boards: &[u32], width: u32) {
        // Exact for offsets of 27 bits, and far quicker than a division.
        let shift = KIND_SHIFT + width.next_power_of_two().ilog2();
        let reciprocal = (1u64 << shift).div_ceil(width.into()) as u32;
        self.len = boards.len().min(BATCH);
        for (at, board) in boards[..self.len].iter().enumerate() {
            let row = ((u64::from(board & OFFSET) * u64::from(reciprocal)) >> shift) as u32;
            self.lists[at] = row;
            self.columns[at] = (board & OFFSET) - row * width;
            self.kinds[at] = board & !OFFSET;
        }
    }
}

/// No batch has more edges, since a list's groups are counted in a byte.
const MOST_MATCHES: usize = BATCH * 256 * LANES;

/// Updates and the shards they are for.
pub struct Matches {
    pub shards: Box<[u32; MOST_MATCHES]>,
    pub updates: Box<[u32; MOST_MATCHES]>,
}

impl Matches {
    pub fn new() -> Matches {
        Matches { shards: bytemuck::zeroed_box(), updates: bytemuck::zeroed_box() }
    }
}

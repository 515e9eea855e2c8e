//! The hot loops in vectors of eight words. Their plain twins are in `kernel`.
//!
//! All is inlined into the caller, which has chosen the instructions.

use super::lookup::{BATCH, Batch, LANES, Lookup, Matches};
use super::shuffles::{packed, picked};
use super::unmove::{FEATURES, REACH};
use super::updates::KIND_SHIFT;
use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u32x8};

/// The matching of a batch against the edges.
struct Matching<'a> {
    lookup: Lookup<'a>,
    batch: &'a Batch,
    /// Holds each quiet move's target and column, in place of its shard and update.
    matches: &'a mut Matches,
    found: usize,
    /// The places in the batch of the boards that have further groups.
    open: [u8; 256],
    open_count: u8,
}

impl Matching<'_> {
    /// Matches a board against one group of its edges.
    #[inline(always)]
    fn post<S: Simd>(&mut self, simd: S, at: usize, nth: u8) {
        let list = &self.lookup.lists[self.batch.lists[at] as usize];
        let column = &self.lookup.columns[self.batch.columns[at] as usize].0;
        let group = &self.lookup.edges[usize::from(list.start) + usize::from(nth)];
        let quiet = (u32x8::load_array_ref(simd, &group.forbidden) & column[FEATURES]).simd_eq(0).to_bitmask() as u8;
        let targets = packed(simd, &group.targets, quiet);
        let before = picked(simd, column, targets);
        targets.store_slice(&mut self.matches.shards[self.found..][..LANES]);
        (before | self.batch.kinds[at]).store_slice(&mut self.matches.updates[self.found..][..LANES]);
        self.found += quiet.count_ones() as usize;
        self.open[usize::from(self.open_count)] = at as u8;
        self.open_count += u8::from(list.groups[column[REACH] as usize % 4] > nth + 1);
    }
}

/// It takes every board's first group, then the second of those that have one, and so on, which needs no branch that
/// could not be predicted.
#[inline(always)]
pub fn quiet_moves<S: Simd>(simd: S, lookup: Lookup, batch: &Batch, matches: &mut Matches) -> usize {
    let mut matching = Matching { lookup, batch, matches, found: 0, open: [0; _], open_count: 0 };
    for at in 0..batch.len.min(BATCH) {
        matching.post(simd, at, 0);
    }
    let mut nth = 0;
    while matching.open_count > 0 {
        nth += 1;
        for next in 0..usize::from(std::mem::take(&mut matching.open_count)) {
            matching.post(simd, usize::from(matching.open[next]) % BATCH, nth);
        }
    }
    let found = matching.found;
    let width = lookup.columns.len() as u32;
    let shards = matches.shards[..found.next_multiple_of(LANES)].as_chunks_mut().0;
    for (shards, updates) in shards.iter_mut().zip(matches.updates.as_chunks_mut().0) {
        let rows = u32x8::load_array_ref(simd, shards) >> 4;
        let rows_in_shard = rows & ((1 << lookup.shift) - 1);
        (u32x8::load_array_ref(simd, updates) + rows_in_shard * width).store_array(updates);
        (rows >> lookup.shift).store_array(shards);
    }
    found
}

/// Returns how many updates it dealt with.
#[inline(always)]
pub fn keep_flagged<S: Simd>(simd: S, updates: &[u32], flags: &[u8], kept: &mut Vec<u32>) -> usize {
    let (groups, _) = updates.as_chunks::<32>();
    for (group, flags) in groups.iter().zip(flags.as_chunks::<32>().0) {
        let masks = u8x32::load_array_ref(simd, flags).cast_signed().simd_lt(0).to_bitmask().to_le_bytes();
        for (eight, mask) in group.as_chunks().0.iter().zip(masks) {
            let turned = packed(simd, eight, mask) ^ (1 << KIND_SHIFT);
            // A copy of a fixed length needs no call.
            let length = kept.len() + mask.count_ones() as usize;
            kept.extend_from_slice(turned.as_array());
            kept.truncate(length);
        }
    }
    32 * groups.len()
}

#[inline(always)]
pub fn find<S: Simd>(simd: S, states: &[u8; 64], [first, second]: [u8; 2]) -> u64 {
    let mut found = 0;
    for (part, states) in states.chunks_exact(S::u8s::LEN).enumerate() {
        let states = S::u8s::from_slice(simd, states);
        found |= (states.simd_eq(first) | states.simd_eq(second)).to_bitmask() << (S::u8s::LEN * part);
    }
    found
}

//! The hot loops in 128-bit vectors, for ARM's NEON above all. Their plain twins are in `kernel`.

use super::lookup::{Batch, Lookup, Matches};
use super::unmove::{FEATURES, REACH};
use super::updates::KIND_SHIFT;
use bytemuck::must_cast;
use wide::{ShuffleExt, u8x16, u32x4};

const LANES: usize = 4;

/// `PACKING[mask]` shuffles the words whose bits are set in `mask` to the front.
static PACKING: [u8x16; 1 << LANES] = {
    let mut table = [[0u32; LANES]; 1 << LANES];
    let mut mask = 0;
    while mask < table.len() {
        let mut rest = mask;
        let mut count = 0;
        while rest != 0 {
            table[mask][count] = 0x0404_0404 * rest.trailing_zeros() + WORD_BYTES;
            rest &= rest - 1;
            count += 1;
        }
        mask += 1;
    }
    must_cast(table)
};

/// The places of the first word's bytes.
const WORD_BYTES: u32 = 0x0302_0100;

#[inline(always)]
fn packed(words: u32x4, mask: u32) -> u32x4 {
    must_cast(must_cast::<_, u8x16>(words).shuffle(PACKING[mask as usize % PACKING.len()]))
}

pub fn quiet_moves(lookup: Lookup, batch: &Batch, matches: &mut Matches) -> usize {
    let row_mask = u32x4::splat((1 << lookup.shift) - 1);
    let width = u32x4::splat(lookup.columns.len() as u32);
    let mut found = 0;
    for at in 0..batch.len {
        let list = lookup.lists[batch.lists[at] as usize];
        let column = &lookup.columns[batch.columns[at] as usize].0;
        let features = u32x4::splat(column[FEATURES]);
        let columns_before: [u8x16; 4] = must_cast(*column);
        let kind = u32x4::splat(batch.kinds[at]);
        for group in &lookup.edges[list.start.into()..][..list.groups[column[REACH] as usize].into()] {
            let forbidden: [u32x4; 2] = must_cast(group.forbidden);
            let targets: [u32x4; 2] = must_cast(group.targets);
            for (forbidden, targets) in forbidden.into_iter().zip(targets) {
                let quiet = (forbidden & features).simd_eq(u32x4::ZERO).to_bitmask();
                let targets = packed(targets, quiet);
                let places = (targets & u32x4::splat(15)) * u32x4::splat(0x0404_0404) + u32x4::splat(WORD_BYTES);
                let before: u32x4 = must_cast(columns_before.shuffle(must_cast(places)));
                let rows = targets >> 4u32;
                let updates = kind + (rows & row_mask) * width + before;
                matches.shards[found..][..LANES].copy_from_slice((rows >> lookup.shift).as_array());
                matches.updates[found..][..LANES].copy_from_slice(updates.as_array());
                found += quiet.count_ones() as usize;
            }
        }
    }
    found
}

/// Returns how many updates it dealt with.
pub fn keep_flagged(updates: &[u32], flags: &[u8], kept: &mut Vec<u32>) -> usize {
    let (groups, _) = updates.as_chunks::<16>();
    for (group, &flags) in groups.iter().zip(flags.as_chunks::<16>().0) {
        let masks = u8x16::from_array(flags).to_bitmask();
        let mut flagged = [0; 16];
        let mut count = 0;
        for (at, &four) in group.as_chunks::<LANES>().0.iter().enumerate() {
            let mask = (masks >> (LANES * at)) & 15;
            let turned = packed(u32x4::from_array(four), mask) ^ u32x4::splat(1 << KIND_SHIFT);
            flagged[count..][..LANES].copy_from_slice(turned.as_array());
            count += mask.count_ones() as usize;
        }
        // A copy of a fixed length needs no call.
        let length = kept.len() + count;
        kept.extend_from_slice(&flagged);
        kept.truncate(length);
    }
    16 * groups.len()
}

#[inline]
pub fn find(states: &[u8; 64], wanted: [u8; 2]) -> u64 {
    let parts: [u8x16; 4] = must_cast(*states);
    parts.into_iter().zip(0..).fold(0, |found, (states, part)| {
        let [first, second] = wanted.map(|state| states.simd_eq(u8x16::splat(state)));
        found | u64::from((first | second).to_bitmask()) << (16 * part)
    })
}

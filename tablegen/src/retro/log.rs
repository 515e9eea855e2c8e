//! Lists of settled boards, coded for a scratch file.
//!
//! An entry is a board's offset above the two bits of its kind. A list is its length and then blocks of 128 rising
//! entries, the last filled up with its final one. A block is a width in bits, and each entry's step from the one before
//! in that width. Lists may follow each other.

use super::updates::{KIND_SHIFT, OFFSET};
use bitpacking::{BitPacker, BitPacker4x};

const BLOCK: usize = BitPacker4x::BLOCK_LEN;
/// Shorter lists are sorted by comparing.
const FEWEST_COUNTED: usize = 256;

/// Sorts entries with distinct offsets, by the low half of an offset's bits and then by the high half.
fn sort(entries: &mut [u32]) {
    if entries.len() < FEWEST_COUNTED {
        return entries.sort_unstable();
    }
    let bits = (entries.iter().fold(4, |any, entry| any | entry).ilog2() - 1).div_ceil(2);
    let digits = |entry: u32| [(entry >> 2 & ((1 << bits) - 1)) as usize, (entry >> 2 >> bits) as usize];
    let (mut places, mut halfway) = (vec![[0u32; 2]; 1 << bits], vec![0; entries.len()]);
    for [low, high] in entries.iter().copied().map(digits) {
        places[low][0] += 1;
        places[high][1] += 1;
    }
    places.iter_mut().fold([0; 2], |starts, counts| {
        let counts = std::mem::replace(counts, starts);
        [starts[0] + counts[0], starts[1] + counts[1]]
    });
    let mut deal = |from: &[u32], to: &mut [u32], half: usize| {
        for &entry in from {
            let place = &mut places[digits(entry)[half]][half];
            to[*place as usize] = entry;
            *place += 1;
        }
    };
    deal(entries, &mut halfway, 0);
    deal(&halfway, entries, 1);
}

/// Appends boards, given as the updates that they send.
pub fn append(mut updates: Vec<u32>, out: &mut Vec<u8>) {
    if updates.is_empty() {
        return;
    }
    updates.iter_mut().for_each(|update| *update = (*update & OFFSET) << 2 | *update >> KIND_SHIFT);
    sort(&mut updates);
    let packer = BitPacker4x::new();
    let length = updates.len();
    updates.resize(length.next_multiple_of(BLOCK), updates[length - 1]);
    let befores = || [0].into_iter().chain(updates.iter().copied().skip(BLOCK - 1).step_by(BLOCK));
    let blocks = || befores().zip(updates.chunks(BLOCK));
    let widths: Vec<u8> = blocks().map(|(before, block)| packer.num_bits_sorted(before, block)).collect();
    // Doubling would let the lists outgrow the forecast.
    out.reserve_exact(4 + widths.iter().map(|&width| 1 + BitPacker4x::compressed_block_size(width)).sum::<usize>());
    out.extend((length as u32).to_le_bytes());
    for ((before, block), width) in blocks().zip(widths) {
        out.push(width);
        let start = out.len();
        out.resize(start + BitPacker4x::compressed_block_size(width), 0);
        packer.compress_sorted(before, block, &mut out[start..], width);
    }
}

/// Calls `each` with every block of boards, as the updates that they send.
#[inline]
pub fn read(mut bytes: &[u8], mut each: impl FnMut(&[u32])) {
    let (packer, mut block) = (BitPacker4x::new(), [0; BLOCK]);
    while let Some((&length, rest)) = bytes.split_first_chunk() {
        let length = u32::from_le_bytes(length) as usize;
        let mut before = 0;
        bytes = rest;
        for first in (0..length).step_by(BLOCK) {
            bytes = &bytes[1 + packer.decompress_sorted(before, &bytes[1..], &mut block, bytes[0])..];
            before = block[BLOCK - 1];
            block.iter_mut().for_each(|entry| *entry = (*entry & 3) << KIND_SHIFT | *entry >> 2);
            each(&block[..BLOCK.min(length - first)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_come_back_in_the_order_of_a_plain_sort() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut coded = Vec::new();
        let mut expected = Vec::new();
        for (length, step) in [(0, 1), (1, 1), (127, 9), (128, 1), (129, 70_000), (256, 1), (5000, 3), (5000, 26_000)] {
            let rising = (0..length).map(|at| at * step + rng.u32(..step) + (rng.u32(..4) << KIND_SHIFT));
            let mut updates: Vec<u32> = rising.collect();
            expected.extend_from_slice(&updates);
            rng.shuffle(&mut updates);
            append(updates, &mut coded);
        }
        let mut found = Vec::new();
        read(&coded, |block| found.extend_from_slice(block));
        assert_eq!(found, expected);
    }
}

//! Moves taken back for a whole row at once.
//!
//! Sowing a pit that holds `k` seeds leads from one row to one row, whatever the other seeds are.
//! An edge is such a move, seen from the row it leads to. Whether it is quiet for a column is one
//! AND of the edge's `forbidden` mask with the column's features, both in the view of the player
//! who moved:
//!
//! ```text
//! bits 29..24                 23..12             11..0
//! opponent's pit has 0 or 1   pit has seeds      pit has none
//! ```

use kauri_tablebase::{COLUMNS, ROWS, TableId, layouts};
use std::collections::HashMap;

const EMPTY: u32 = 1;
const FILLED: u32 = 1 << 12;
const UNDER_TWO: u32 = 1 << 18;

/// The slot of [`Column`] for a move that sows no seed; slots 0–11 go by the pit of the last seed.
const NO_SEEDS: u32 = 12;
/// The slot of [`Column`] that holds its features.
pub const FEATURES: usize = 15;
/// The slot of [`Column`] that holds the most seeds that a move into it can have sown, or 3 if that is less.
pub const REACH: usize = 14;

/// For one column: the column before each way of sowing into it, its reach and its features.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Column(pub [u32; 16]);

/// The same pits seen from the other side.
pub fn turned(pits: [u8; 12]) -> [u8; 12] {
    std::array::from_fn(|pit| pits[(pit + 6) % 12])
}

/// Every column of a table.
pub fn columns(seeds: u8) -> Vec<Column> {
    let column = |rank| {
        let after = turned(COLUMNS.unrank(seeds, rank));
        let mut slots = [0; 16];
        slots[NO_SEEDS as usize] = COLUMNS.rank(&after) as u32;
        for (pit, &held) in after.iter().enumerate() {
            slots[FEATURES] |= (if held == 0 { EMPTY } else { FILLED }) << pit;
            if pit >= 6 && held < 2 {
                slots[FEATURES] |= UNDER_TWO << pit;
            }
        }
        // Fewer than 12 seeds leave their pit empty, so the pit of the last seed names the move.
        for from in (0..6).filter(|&from| after[from] == 0) {
            let mut before = after;
            for last in (from + 1..from + 12).map(|pit| pit % 12).take_while(|&pit| after[pit] > 0) {
                before[last] -= 1;
                before[from] += 1;
                slots[last] = COLUMNS.rank(&before) as u32;
                slots[REACH] = slots[REACH].max(before[from].min(3).into());
            }
        }
        Column(slots)
    };
    (0..layouts(seeds)).map(column).collect()
}

/// The column of the same seeds seen from the other side.
pub fn turned_column(columns: &[Column], column: u32) -> u32 {
    columns[column as usize].0[NO_SEEDS as usize]
}

/// A bit for each of `count` pits after `pit`.
fn following(pit: usize, count: usize) -> u32 {
    let bits = ((1 << count) - 1) << ((pit + 1) % 12);
    (bits | bits >> 12) & 0xfff
}

/// The features that rule out a quiet move. `guarded` marks the opponent's pits that held cowries.
fn forbidden(pit: usize, seeds: usize, cowries: usize, guarded: u32) -> u32 {
    let sown = following(pit, seeds);
    let reached = following(pit + seeds, cowries);
    (FILLED << pit) | (EMPTY * sown) | (UNDER_TWO * (sown & guarded)) | (FILLED * (reached & 0xfc0 & !guarded))
}

/// Calls `edge(target, forbidden)` for each move into the row of `cowries` that sows `sown` seeds.
///
/// `target` is the row before the move, shifted left by 4, with the [`Column`] slot below.
#[inline]
pub fn edges_into(cowries: [u8; 12], sown: usize, mut edge: impl FnMut(u32, u32)) {
    let after = turned(cowries);
    let guarded_after = (6..12).fold(0, |mask, pit| mask | u32::from(after[pit] > 0) << pit);
    // Only a lap leaves a cowrie in the pit that was lifted, and then just one.
    for pit in (0..6).filter(|&pit| after[pit] <= 1) {
        let mut before = after;
        let mut guarded = guarded_after;
        for lifted in 1..=12 {
            let last = (pit + sown + lifted) % 12;
            let Some(fewer) = before[last].checked_sub(1) else { break };
            before[last] = fewer;
            guarded &= !(u32::from(fewer == 0) << last);
            if before[pit] == 0 {
                before[pit] = lifted as u8;
                let slot = if sown == 0 { NO_SEEDS } else { ((pit + sown) % 12) as u32 };
                edge((ROWS.rank(&before) as u32) << 4 | slot, forbidden(pit, sown, lifted, guarded));
                before[pit] = 0;
            }
        }
    }
}

/// One column for which an edge is a capture.
#[derive(Clone, Copy)]
pub struct Capture {
    /// The column before the move.
    pub column: u32,
    /// The column after it, counting through the lower tables from 0 seeds upward.
    pub lower: u32,
    /// The move's value is this minus the value it leads to.
    pub ceiling: u8,
}

/// The captures of each kind of edge, by its `forbidden` mask.
pub fn captures(id: TableId) -> HashMap<u32, Vec<Capture>> {
    let seeds = id.seeds();
    let all: Vec<[u8; 12]> = (0..id.columns()).map(|rank| COLUMNS.unrank(seeds, rank)).collect();
    let mut kinds = HashMap::new();
    for (pit, sown) in (0..6).flat_map(|pit| (0..=seeds).map(move |sown| (pit, sown))) {
        let lifting: Vec<usize> = (0..all.len()).filter(|&column| all[column][pit] == sown).collect();
        for (lifted, guarded) in (1..=id.cowries()).flat_map(|lifted| (0..64).map(move |mask| (lifted, mask << 6))) {
            let mask = forbidden(pit, sown.into(), lifted.into(), guarded);
            kinds.entry(mask).or_insert_with(|| {
                lifting.iter().filter_map(|&column| capture(all[column], column, pit, mask)).collect()
            });
        }
    }
    kinds
}

fn capture(mut pits: [u8; 12], column: usize, from: usize, forbidden: u32) -> Option<Capture> {
    let seeds: u8 = pits.iter().sum();
    pits[from] = 0;
    let mut won = 0;
    for (pit, held) in pits.iter_mut().enumerate() {
        let handed_over = pit >= 6 && forbidden & UNDER_TWO << pit != 0 && *held == 0;
        *held += u8::from(forbidden & EMPTY << pit != 0 && !handed_over);
        if pit >= 6 && forbidden & FILLED << pit != 0 {
            won += std::mem::take(held);
        }
    }
    let left: u8 = pits.iter().sum();
    (left < seeds).then(|| Capture {
        column: column as u32,
        lower: ((0..left).map(layouts).sum::<usize>() + COLUMNS.rank(&turned(pits))) as u32,
        ceiling: 2 * (left + won) + 1,
    })
}

//! The hot loops in their plain form, and the choice among the vector forms, which is made at run time.

use super::lookup::{Batch, Lookup, Matches};
use super::memory::{LINE, prefetch, prefetch_all};
use super::state::{Rules, States};
use super::unmove::{FEATURES, REACH};
use super::updates::{KIND_SHIFT, OFFSET};
use super::{counts, simd};
use fearless_simd::{Level, dispatch};

/// The instructions to use. Every choice gives the same results.
#[derive(Clone, Copy)]
pub enum Kernel {
    Portable,
    Vector(Level),
}

impl Kernel {
    /// The fastest that this processor has.
    pub fn best() -> Kernel {
        Kernel::Vector(Level::new())
    }

    /// Does `work`, whose inlined code is compiled with this kernel's instructions.
    #[inline(always)]
    fn compiled(self, work: impl FnOnce()) {
        match self {
            Kernel::Vector(level) => dispatch!(level, _ => work()),
            Kernel::Portable => work(),
        }
    }

    /// See [`Batch::fill`].
    pub fn fill(self, batch: &mut Batch, boards: &[u32], width: u32) {
        self.compiled(
            #[inline(always)]
            || batch.fill(boards, width),
        );
    }

    /// See [`States::close_pass`].
    pub fn close_pass(self, meaning: States, pass: u8, states: &mut [u8]) {
        self.compiled(
            #[inline(always)]
            || meaning.close_pass(pass, states),
        );
    }

    /// Writes an update for each quiet move into a board of `batch`, in any order. Returns their number.
    pub fn quiet_moves(self, lookup: Lookup, batch: &Batch, matches: &mut Matches) -> usize {
        match self {
            Kernel::Vector(level) => dispatch!(level, simd => simd::quiet_moves(simd, lookup, batch, matches)),
            Kernel::Portable => quiet_moves(lookup, batch, matches),
        }
    }

    /// Applies `updates`, setting the top bit of `flags` where one settles its board. `packed` states are counts.
    pub fn apply(
        self,
        packed: bool,
        states: &mut [u8],
        rules: &Rules,
        updates: &[u32],
        ahead: &Ahead,
        flags: &mut [u8],
    ) {
        if !packed {
            return apply::<false>(states, rules, updates, ahead, flags);
        }
        self.compiled(
            #[inline(always)]
            || apply::<true>(states, rules, updates, ahead, flags),
        );
    }

    /// Appends the updates whose flag has its top bit set, turned into the opposite kind.
    pub fn keep_flagged(self, updates: &[u32], flags: &[u8], kept: &mut Vec<u32>) {
        let done = match self {
            Kernel::Vector(level) => dispatch!(level, simd => simd::keep_flagged(simd, updates, flags, kept)),
            Kernel::Portable => 0,
        };
        let flagged = updates[done..].iter().zip(&flags[done..]).filter(|&(_, &flag)| flag >= 0x80);
        kept.extend(flagged.map(|(update, _)| update ^ 1 << KIND_SHIFT));
    }

    /// A bit for each of at most 64 states that is one of `wanted`.
    #[inline]
    pub fn find(self, states: &[u8], wanted: [u8; 2]) -> u64 {
        match states.try_into() {
            // Choosing wider vectors would take longer than the work.
            Ok(states) if matches!(self, Kernel::Vector(_)) => {
                dispatch!(Level::baseline(), simd => simd::find(simd, states, wanted))
            }
            _ => states.iter().rev().fold(0, |found, state| found << 1 | u64::from(wanted.contains(state))),
        }
    }
}

fn quiet_moves(lookup: Lookup, batch: &Batch, matches: &mut Matches) -> usize {
    let mut found = 0;
    for at in 0..batch.len {
        let list = lookup.lists[batch.lists[at] as usize];
        let column = &lookup.columns[batch.columns[at] as usize].0;
        for group in &lookup.edges[list.start.into()..][..list.groups[column[REACH] as usize].into()] {
            for (forbidden, target) in group.forbidden.into_iter().zip(group.targets) {
                let row = (target >> 4) & ((1 << lookup.shift) - 1);
                matches.shards[found] = target >> 4 >> lookup.shift;
                matches.updates[found] =
                    batch.kinds[at] + row * lookup.columns.len() as u32 + column[target as usize & 15];
                found += usize::from(forbidden & column[FEATURES] == 0);
            }
        }
    }
    found
}

/// What to ask the memory for while a chunk is applied.
pub struct Ahead<'a> {
    /// Updates whose boards are needed next.
    pub boards_of: &'a [u32],
    /// A chunk needed soon.
    pub chunk: &'a [u32],
    /// A piece of the next shard.
    pub states: &'a [u8],
}

#[inline(always)]
fn apply<const PACKED: bool>(states: &mut [u8], rules: &Rules, updates: &[u32], ahead: &Ahead, flags: &mut [u8]) {
    let one = |states: &mut [u8], update: u32| {
        let board = (update & OFFSET) as usize;
        let rules = &rules[(update >> KIND_SHIFT) as usize];
        if PACKED {
            return (counts::update(states, board, |count| rules[usize::from(count)]) >> 8) as u8;
        }
        let [new, flag] = rules[usize::from(states[board])].to_le_bytes();
        states[board] = new;
        flag
    };
    let byte = |update: u32| (update & OFFSET) as usize * if PACKED { 3 } else { 8 } / 8;
    let (groups, rest) = updates.as_chunks::<8>();
    let (flag_groups, _) = flags.as_chunks_mut::<8>();
    let mut coming = ahead.boards_of.as_chunks::<8>().0.iter();
    let mut streamed = 0;
    let stride = ahead.states.len().div_ceil(groups.len().max(1));
    for (at, (&group, flags)) in groups.iter().zip(flag_groups).enumerate() {
        if let Some(&coming) = coming.next() {
            coming.into_iter().for_each(|update| prefetch(states, byte(update)));
        }
        prefetch(ahead.chunk, 8 * at);
        while streamed < (at + 1) * stride {
            prefetch(ahead.states, streamed);
            streamed += LINE;
        }
        for (update, flag) in group.into_iter().zip(flags) {
            *flag = one(states, update);
        }
    }
    let asked = 8 * groups.len().min(ahead.boards_of.len() / 8);
    ahead.boards_of[asked..].iter().for_each(|&update| prefetch(states, byte(update)));
    prefetch_all(ahead.chunk.get(8 * groups.len()..).unwrap_or_default());
    prefetch_all(ahead.states.get(streamed..).unwrap_or_default());
    for (&update, flag) in rest.iter().zip(&mut flags[8 * groups.len()..]) {
        *flag = one(states, update);
    }
}

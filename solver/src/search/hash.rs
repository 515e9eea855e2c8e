//! The hash table that search threads share.
//!
//! A bucket is one cache line: a sequence lock and three entries, each a 96-bit key and a data word.
//!
//! ```text
//! key    the low four bits of each pit's seeds (48 bits), and each pit's cowries (48 bits)
//!
//! data   63..61  60..54  53..50  49..42  41..0
//!        kind    lead    age     work    payload
//! ```
//!
//! The key leaves out only which pits hold 16 seeds or more. Those choose an offset that is added to the bucket's
//! number, so two boards with the same key never share a bucket, and a match is always the very same board.

use super::node::Node;
use crate::board::Board;
use crate::machine::free_memory;
use memmap2::MmapMut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, fence};

const WAYS: usize = 3;
/// More than the largest offset, 13³ - 1.
const FEWEST_BUCKETS: usize = 4096;
/// The buckets in use before all are: 2 MiB, then 32 MiB. Touching memory for the first time is slow, and most
/// searches are short.
const STAGES: [usize; 2] = [1 << 15, 1 << 19];
const BUCKETS_A_PAGE: usize = 64;
const NIBBLES: u64 = 0x0f0f_0f0f_0f0f;

#[derive(Default)]
#[repr(C, align(64))]
struct Bucket {
    /// Odd while a writer is at work.
    version: AtomicU32,
    high: [AtomicU32; WAYS],
    low: [AtomicU64; WAYS],
    data: [AtomicU64; WAYS],
}

/// What an entry's payload holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Takes the place of the position's `Cost`.
    Proof = 1,
    Cost,
    Score,
    /// How soon the mover, or the opponent, can force a capture.
    MoverHaste,
    OpponentHaste,
}

/// A data word. The empty one has no kind.
#[derive(Clone, Copy)]
pub struct Entry(u64);

impl Entry {
    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        self.0 >> 61 == kind as u64
    }

    #[inline]
    pub fn lead(self) -> i8 {
        (self.0 >> 54 & 127) as i8 - 64
    }

    #[inline]
    pub fn payload(self) -> u64 {
        self.0 & ((1 << 42) - 1)
    }

    fn age(self) -> u8 {
        (self.0 >> 50 & 15) as u8
    }

    /// Four times the binary logarithm of the nodes spent.
    fn work(self) -> u32 {
        (self.0 >> 42 & 255) as u32
    }
}

/// Where a board belongs.
#[derive(Clone, Copy, Default)]
pub struct Key {
    pub bucket: usize,
    low: u64,
    high: u32,
}

enum Memory {
    Mapped(MmapMut),
    Heap(Vec<Bucket>),
}

/// Entries by board, lead and kind. The one that cost least work gives way.
pub struct HashTable {
    memory: Memory,
    age: u8,
    /// The number of buckets in use.
    used: AtomicUsize,
    /// The nodes of all searches so far.
    load: AtomicU64,
}

impl std::fmt::Debug for HashTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "HashTable({} bytes)", self.bytes())
    }
}

/// The bucket of a key before its offset.
#[inline]
fn home(low: u64, high: u32, buckets: usize) -> usize {
    let folded = u128::from(low ^ 0x9e37_79b9_7f4a_7c15) * u128::from(u64::from(high) ^ 0xc2b2_ae3d_27d4_eb4f);
    let hash = (folded as u64 ^ (folded >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

/// A number below 13³ that names the pits of 16 seeds or more: 60 seeds hold at most three sixteens.
#[cold]
fn tall_pits(board: &Board) -> usize {
    let sixteens = (1..).zip(board.seeds()).flat_map(|(pit, seeds)| std::iter::repeat_n(pit, usize::from(seeds / 16)));
    sixteens.fold(0, |code, pit| 13 * code + pit)
}

impl HashTable {
    /// A table of `bytes`, or a smaller one if memory is short.
    pub fn new(bytes: usize) -> HashTable {
        let spare = free_memory().and_then(|free| usize::try_from(free / 4 * 3).ok());
        let mut buckets = bytes.min(spare.unwrap_or(bytes)) / size_of::<Bucket>();
        while buckets > FEWEST_BUCKETS {
            if let Ok(map) = MmapMut::map_anon(buckets * size_of::<Bucket>()) {
                #[cfg(target_os = "linux")]
                let _ = map.advise(memmap2::Advice::HugePage);
                return HashTable::over(Memory::Mapped(map), buckets);
            }
            buckets /= 2;
        }
        HashTable::over(Memory::Heap((0..FEWEST_BUCKETS).map(|_| Bucket::default()).collect()), FEWEST_BUCKETS)
    }

    fn over(memory: Memory, buckets: usize) -> HashTable {
        HashTable { memory, age: 0, used: buckets.min(STAGES[0]).into(), load: 0.into() }
    }

    /// Notes that `nodes` more were searched.
    pub fn add_load(&self, nodes: u64) {
        self.load.fetch_add(nodes, Relaxed);
    }

    /// Spreads the entries over more memory if they are getting crowded, unless `hurry` says that there is no time.
    /// No other thread may be at work, and earlier keys become invalid.
    pub fn make_room(&self, hurry: impl Fn() -> bool) {
        let (all, used) = (self.buckets(), self.used.load(Relaxed));
        let load = self.load.load(Relaxed);
        let wanted = STAGES.into_iter().find(|&stage| load < 8 * stage as u64).unwrap_or(usize::MAX).min(all.len());
        if wanted <= used {
            return;
        }
        for page in all[used..wanted].chunks(BUCKETS_A_PAGE) {
            if hurry() {
                return;
            }
            page[0].version.store(0, Relaxed);
        }
        // From the top down, nearly every entry moves into a bucket that is done already. The few that an offset
        // carries round the end are put in last.
        let mut late = Vec::new();
        for (index, bucket) in all[..used].iter().enumerate().rev() {
            let entries: [_; WAYS] = std::array::from_fn(|way| {
                let entry =
                    (bucket.low[way].load(Relaxed), bucket.high[way].load(Relaxed), bucket.data[way].load(Relaxed));
                bucket.data[way].store(0, Relaxed);
                entry
            });
            for (low, high, data) in entries.into_iter().filter(|entry| entry.2 != 0) {
                let offset = (index + used - home(low, high, used)) % used;
                let key = Key { bucket: (home(low, high, wanted) + offset) % wanted, low, high };
                if key.bucket < index {
                    late.push((key, data));
                } else {
                    all[key.bucket].write(self.cheapest(&all[key.bucket]), &key, data);
                }
            }
        }
        late.iter().for_each(|(key, data)| all[key.bucket].write(self.cheapest(&all[key.bucket]), key, *data));
        self.used.store(wanted, Relaxed);
    }

    #[inline]
    fn buckets(&self) -> &[Bucket] {
        match &self.memory {
            // SAFETY: the map is page-aligned, starts as zeros, which are valid buckets, lives as long as `self`,
            // and is only ever reached through these atomics.
            Memory::Mapped(map) => unsafe {
                std::slice::from_raw_parts(map.as_ptr().cast(), map.len() / size_of::<Bucket>())
            },
            Memory::Heap(buckets) => buckets,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.buckets())
    }

    /// Makes the entries so far the first to give way.
    pub fn grow_older(&mut self) {
        self.age = (self.age + 1) % 16;
    }

    /// The board's key. Its bucket starts on its way into the cache.
    #[inline]
    pub fn key(&self, board: &Board) -> Key {
        let seeds = (board.seeds[0] & NIBBLES) | (board.seeds[1] & NIBBLES) << 4;
        let cowries = board.cowries[0] | board.cowries[1] << 4;
        let (low, high, used) = (seeds | cowries << 48, (cowries >> 16) as u32, self.used.load(Relaxed));
        let mut bucket = home(low, high, used);
        if (board.seeds[0] | board.seeds[1]) & !NIBBLES != 0 {
            bucket = (bucket + tall_pits(board)) % used;
        }
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing, and every x86-64 processor has it.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.buckets().as_ptr().wrapping_add(bucket).cast());
        }
        Key { bucket, low, high }
    }

    /// The entries of this board, whatever their lead and kind. All are empty while a writer is in the way.
    #[inline]
    pub fn entries(&self, key: &Key) -> [Entry; WAYS] {
        let bucket = &self.buckets()[key.bucket];
        for _ in 0..64 {
            let version = bucket.version.load(Acquire);
            let entries = bucket.matching(key);
            fence(Acquire);
            if version.is_multiple_of(2) && bucket.version.load(Relaxed) == version {
                return entries;
            }
            std::hint::spin_loop();
        }
        [Entry(0); WAYS]
    }

    /// The payload of this kind for exactly this node.
    #[inline]
    pub fn get(&self, key: &Key, node: &Node, kind: Kind) -> Option<u64> {
        self.entries(key).into_iter().find(|entry| entry.is(kind) && entry.lead() == node.lead).map(Entry::payload)
    }

    /// Stores a payload that took `nodes` to find, unless `keep` prefers the entry that is there.
    #[inline]
    pub fn put(&self, key: &Key, node: &Node, kind: Kind, payload: u64, nodes: u64, keep: impl FnOnce(Entry) -> bool) {
        let bucket = &self.buckets()[key.bucket];
        let version = bucket.lock();
        let same_place = |entry: Entry| match kind {
            Kind::Proof | Kind::Cost => entry.is(Kind::Proof) || entry.is(Kind::Cost),
            _ => entry.is(kind),
        };
        let old =
            bucket.matching(key).into_iter().enumerate().find(|&(_, old)| same_place(old) && old.lead() == node.lead);
        if !old.is_some_and(|(_, old)| keep(old)) {
            const ONE: u32 = 127 << 2;
            let earlier = old.map_or(1.0, |(_, old)| f32::from_bits((old.work() + ONE) << 21));
            let work = (((earlier + nodes as f32).to_bits() >> 21) - ONE).min(255);
            let way = old.map_or_else(|| self.cheapest(bucket), |(way, _)| way);
            let head =
                (kind as u64) << 19 | ((node.lead + 64) as u64) << 12 | u64::from(self.age) << 8 | u64::from(work);
            bucket.write(way, key, head << 42 | payload);
        }
        bucket.version.store(version.wrapping_add(2), Release);
    }

    fn cheapest(&self, bucket: &Bucket) -> usize {
        let worth = |&way: &usize| {
            let entry = Entry(bucket.data[way].load(Relaxed));
            let bonus = 4 * u32::from(entry.is(Kind::Proof)) + 24 * u32::from(entry.age() == self.age);
            if entry.0 == 0 { 0 } else { 1 + entry.work() + bonus }
        };
        (0..WAYS).min_by_key(worth).unwrap_or(0)
    }
}

impl Bucket {
    #[inline]
    fn write(&self, way: usize, key: &Key, data: u64) {
        self.low[way].store(key.low, Relaxed);
        self.high[way].store(key.high, Relaxed);
        self.data[way].store(data, Relaxed);
    }

    #[inline]
    fn matching(&self, key: &Key) -> [Entry; WAYS] {
        std::array::from_fn(|way| {
            let same = (self.low[way].load(Relaxed) == key.low) & (self.high[way].load(Relaxed) == key.high);
            Entry(self.data[way].load(Relaxed) * u64::from(same))
        })
    }

    /// Makes the version odd, and returns the even one before it.
    #[inline]
    fn lock(&self) -> u32 {
        loop {
            let version = self.version.load(Relaxed) & !1;
            if self.version.compare_exchange(version, version + 1, Acquire, Relaxed).is_ok() {
                // A reader that sees any of the writes to come must see the odd version too.
                fence(Release);
                return version;
            }
            std::thread::yield_now();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::node::tests::random_position;
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn no_two_boards_share_key_and_bucket() {
        let (table, mut rng, mut seen) = (HashTable::new(0), fastrand::Rng::with_seed(4), HashMap::new());
        let mut check = |board: Board| {
            let key = table.key(&board);
            assert_eq!(*seen.entry((key.bucket, key.low, key.high)).or_insert(board), board);
        };
        (0..100_000).for_each(|_| check(random_position(&mut rng, 60, 12).board()));
        for code in 0..13usize.pow(3) {
            let mut seeds = [1; 12];
            [code % 13, code / 13 % 13, code / 169]
                .into_iter()
                .filter(|&pit| pit < 12)
                .for_each(|pit| seeds[pit] += 16);
            check(Board::new(seeds, [1; 12]));
        }
    }

    #[test]
    fn threads_fighting_over_one_bucket_never_read_another_nodes_entry() {
        let (table, mut rng) = (HashTable::new(0), fastrand::Rng::with_seed(5));
        let all = std::iter::repeat_with(|| Node::new(&random_position(&mut rng, 60, 12)));
        let nodes: Vec<Node> =
            all.filter(|node| node.seeds > 20 && table.key(&node.board).bucket == 7).take(8).collect();
        let fight = |seed| {
            let (mut rng, mut hits) = (fastrand::Rng::with_seed(seed), 0);
            for _ in 0..500_000 {
                let index = rng.usize(..nodes.len());
                let (node, key) = (&nodes[index], table.key(&nodes[index].board));
                match table.get(&key, node, Kind::Score) {
                    Some(payload) => (hits += 1, assert_eq!(payload, index as u64)).0,
                    None => table.put(&key, node, Kind::Score, index as u64, rng.u64(..9), |_| false),
                }
            }
            assert!(hits > 1000);
        };
        std::thread::scope(|scope| (0..4).for_each(|seed| drop(scope.spawn(move || fight(seed)))));
    }

    #[test]
    fn entries_stay_with_their_nodes_when_the_table_grows() {
        let (table, mut rng) = (HashTable::new(40 << 20), fastrand::Rng::with_seed(6));
        let nodes: Vec<Node> = (0..20_000).map(|_| Node::new(&random_position(&mut rng, 60, 12))).collect();
        let payload = |node: &Node| node.board.seeds().iter().fold(0, |sum, &seeds| 3 * sum + u64::from(seeds));
        nodes
            .iter()
            .for_each(|node| table.put(&table.key(&node.board), node, Kind::Score, payload(node), 1, |_| false));
        let kept = || {
            let found =
                nodes.iter().filter_map(|node| Some((table.get(&table.key(&node.board), node, Kind::Score)?, node)));
            found.inspect(|&(found, node)| assert_eq!(found, payload(node))).count()
        };
        let before = kept();
        for (load, hurry, used) in [(1 << 20, true, STAGES[0]), (0, false, STAGES[1]), (1 << 30, false, 40 << 14)] {
            table.add_load(load);
            table.make_room(|| hurry);
            assert_eq!(table.used.load(Relaxed), used);
            assert!(kept() + 5 >= before && before > 19_000);
        }
    }

    #[test]
    fn an_impossible_size_gives_a_smaller_table() {
        assert!((1..1 << 50).contains(&HashTable::new(usize::MAX).bytes()));
    }
}

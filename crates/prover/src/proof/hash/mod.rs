//! The hash table that search threads share.
//!
//! An entry's tag is the low four bits of each pit's seeds (48 bits), and each pit's cowries (48 bits). It leaves out
//! only which pits hold 16 seeds or more. Those choose an offset that is added to the bucket's number, so two boards
//! with the same tag never share a bucket, and a match is always the very same board.

mod bucket;
mod entry;
#[cfg(test)]
mod tests;

use super::Proof;
use crate::node::Node;
use crate::store::{Hint, ProofStore, Recalled};
use bucket::{Bucket, Buckets, Tag, WAYS};
use entry::{COST, Entry, PROOF, kind_of};
use kauri_rules::Board;

/// More than the largest offset, 13³ - 1.
const FEWEST_BUCKETS: usize = 4096;
/// The buckets in use before all are: 2, 32, 128 and 512 MiB. Touching memory for the first time is slow, and most
/// searches are short.
const STAGES: [usize; 4] = [1 << 15, 1 << 19, 1 << 21, 1 << 23];
const BUCKETS_A_PAGE: usize = 64;
const NIBBLES: u64 = 0x0f0f_0f0f_0f0f;

/// A node and its bucket.
#[derive(Clone, Copy)]
pub struct Key {
    node: Node,
    bucket: usize,
}

impl AsRef<Node> for Key {
    #[inline]
    fn as_ref(&self) -> &Node {
        &self.node
    }
}

/// A [`ProofStore`] of fixed size. The entry that took the least work gives way.
///
/// ```
/// assert_eq!(kauri_prover::HashTable::new(1 << 20).bytes(), 1 << 20);
/// ```
pub struct HashTable {
    buckets: Buckets,
    age: u8,
    /// The number of buckets in use.
    used: usize,
    /// The nodes of all searches so far.
    load: u64,
}

impl std::fmt::Debug for HashTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "HashTable({} bytes)", self.bytes())
    }
}

#[inline]
fn tag(board: &Board) -> Tag {
    let seeds = board.seed_words();
    let cowries = board.cowrie_words();
    let cowries = cowries[0] | cowries[1] << 4;
    ((seeds[0] & NIBBLES) | (seeds[1] & NIBBLES) << 4 | cowries << 48, (cowries >> 16) as u32)
}

/// The bucket of a tag before its offset.
#[inline]
fn home((low, high): Tag, buckets: usize) -> usize {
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

#[inline]
fn cheapest(entries: [u64; WAYS], age: u8) -> usize {
    (0..WAYS).min_by_key(|&way| Entry(entries[way]).worth(age)).unwrap_or(0)
}

impl HashTable {
    /// A table of `bytes`, or a smaller one if the system refuses that much. The least is 256 KiB.
    pub fn new(bytes: usize) -> HashTable {
        let counts = std::iter::successors(Some(bytes / size_of::<Bucket>()), |count| Some(count / 2));
        let mut counts = counts.take_while(|&count| count > FEWEST_BUCKETS).chain([FEWEST_BUCKETS]);
        let buckets = counts.find_map(Buckets::new).expect("there is memory for the smallest table");
        HashTable { used: buckets.all().len().min(STAGES[0]), buckets, age: 0, load: 0 }
    }

    /// The table's memory, for advice to the system about its pages.
    pub fn memory(&self) -> &[impl Sized] {
        self.buckets.all()
    }

    /// The table's size.
    pub fn bytes(&self) -> usize {
        size_of_val(self.buckets.all())
    }

    /// Makes the table as it was when new.
    pub fn clear(&mut self) {
        self.buckets.all()[..self.used].iter().for_each(|bucket| _ = bucket.take());
        self.used = self.used.min(STAGES[0]);
        self.age = 0;
        self.load = 0;
    }

    /// Makes the entries so far the first to give way.
    pub fn grow_older(&mut self) {
        self.age = (self.age + 1) % 16;
    }

    #[inline]
    fn bucket_of(&self, board: &Board) -> usize {
        let [own, other] = board.seed_words();
        let home = home(tag(board), self.used);
        if (own | other) & !NIBBLES == 0 { home } else { (home + tall_pits(board)) % self.used }
    }

    /// The entries of the key's board, whatever their lead and kind.
    #[inline]
    fn entries(&self, key: &Key) -> [Entry; WAYS] {
        let [first, second, third] = self.buckets.all()[key.bucket].read(tag(&key.node.board));
        [Entry(first), Entry(second), Entry(third)]
    }

    /// Stores a payload that took `work` to find, unless `keep` prefers the entry that is there.
    #[inline]
    fn put(&self, key: &Key, kind: u8, payload: u64, work: u64, keep: impl FnOnce(Entry) -> bool) {
        let replaces =
            |old: Entry| old.lead() == key.node.lead && old.kind() > 0 && old.kind().max(COST) == kind.max(COST);
        self.buckets.all()[key.bucket].update(tag(&key.node.board), |matching, all| {
            let (way, earlier) = match matching.into_iter().position(|old| replaces(Entry(old))) {
                Some(way) if keep(Entry(matching[way])) => return None,
                Some(way) => (way, Entry(matching[way]).nodes()),
                None => (cheapest(all, self.age), 1.0),
            };
            Some((way, Entry::new(kind, key.node.lead, self.age, earlier + work as f32, payload).0))
        });
    }

    /// The buckets to use once `nodes` more are searched.
    fn wanted(&self, nodes: u64) -> usize {
        let stage = STAGES.into_iter().find(|&stage| self.load.saturating_add(nodes) < 8 * stage as u64);
        stage.unwrap_or(usize::MAX).min(self.buckets.all().len())
    }

    /// Whether [`make_room`](ProofStore::make_room) would grow the table for this many nodes.
    pub(crate) fn would_grow(&self, nodes: u64) -> bool {
        self.wanted(nodes) > self.used
    }

    /// Spreads the entries over `wanted` buckets.
    fn spread(&mut self, wanted: usize) {
        let all = self.buckets.all();
        let used = self.used;
        let put = |to: usize, tag, data| all[to].update(tag, |_, all| Some((cheapest(all, self.age), data)));
        // From the top down, nearly every entry moves into a bucket that is done already. The few that an offset
        // carries round the end are put in last.
        let mut late = Vec::new();
        for (index, bucket) in all[..used].iter().enumerate().rev() {
            for (tag, data) in bucket.take().into_iter().filter(|&(_, data)| data != 0) {
                let offset = (index + used - home(tag, used)) % used;
                let to = (home(tag, wanted) + offset) % wanted;
                if to < index { late.push((to, tag, data)) } else { put(to, tag, data) }
            }
        }
        late.into_iter().for_each(|(to, tag, data)| put(to, tag, data));
        self.used = wanted;
    }
}

impl ProofStore for HashTable {
    type Key = Key;

    #[inline]
    fn key(&self, node: &Node) -> Key {
        let bucket = self.bucket_of(&node.board);
        self.buckets.all()[bucket].prefetch();
        Key { node: *node, bucket }
    }

    #[inline]
    fn recall(&self, key: &Key) -> Recalled {
        let entries = self.entries(key);
        let lead = key.node.lead;
        if let Some(shortest) = entries.iter().filter(|entry| entry.proves(lead)).min_by_key(|entry| entry.length()) {
            // A key made before the table grew, or by another table, may have found a board with other tall pits.
            assert_eq!(key.bucket, self.bucket_of(&key.node.board), "the key is not of this table as it is now");
            return Recalled::Proof(shortest.unpack(&key.node));
        }
        let cost = entries.iter().find(|entry| entry.kind() == COST && entry.lead() == lead);
        cost.map_or(Recalled::Nothing, |entry| Recalled::Cost(entry.payload()))
    }

    #[inline]
    fn keep(&self, proof: &Proof, work: u64) {
        let key = Key { node: proof.node, bucket: self.bucket_of(&proof.node.board) };
        self.put(&key, PROOF, Entry::pack(proof), work, |old| old.kind() == PROOF && old.length() <= proof.length());
    }

    #[inline]
    fn hint(&self, key: &Key, kind: Hint) -> Option<u64> {
        let wanted = |entry: &Entry| entry.kind() == kind_of(kind) && entry.lead() == key.node.lead;
        self.entries(key).into_iter().find(wanted).map(Entry::payload)
    }

    #[inline]
    fn set_hint(&self, key: &Key, kind: Hint, hint: u64, work: u64) {
        self.put(key, kind_of(kind), hint, work, |old| old.kind() == PROOF);
    }

    /// Takes more of the table into use if the entries are getting crowded.
    fn make_room(&mut self, nodes: u64, hurry: &dyn Fn() -> bool) {
        self.load = self.load.saturating_add(nodes);
        let all = self.buckets.all();
        let wanted = self.wanted(0);
        let claim = |page: &[Bucket]| (!hurry()).then(|| page[0].touch());
        if wanted > self.used && all[self.used..wanted].chunks(BUCKETS_A_PAGE).try_for_each(claim).is_some() {
            self.spread(wanted);
        }
    }
}

//! Updates on their way to the shards that own their boards.
//!
//! ```text
//! bits 31..27     26..0
//! kind of update  the board's offset in its shard
//! ```

use super::memory::prefetch;
use crate::cluster::Cluster;

/// Where the kind of update starts in an update.
pub const KIND_SHIFT: u32 = 27;
/// The offset in an update.
pub const OFFSET: u32 = (1 << KIND_SHIFT) - 1;

/// Updates are stored in chunks of this many, so that no shard needs room for its worst case.
pub const CHUNK: usize = 256;

/// One thread's updates of a round, sorted by shard as they are posted.
pub struct Outbox {
    store: Vec<u32>,
    used: usize,
    /// Where each shard's next update goes; on a chunk boundary it needs a new chunk.
    cursors: Vec<u32>,
    chunks: Vec<Vec<u32>>,
}

impl Outbox {
    /// `store` is empty, with the room that a round is expected to take.
    pub fn new(shards: usize, store: Vec<u32>) -> Outbox {
        Outbox { store, used: 0, cursors: vec![0; shards], chunks: vec![Vec::new(); shards] }
    }

    /// The room taken, in updates.
    pub fn used(&self) -> usize {
        self.used
    }

    /// Posts each update to its shard.
    #[inline(never)]
    pub fn scatter(&mut self, shards: &[u32], updates: &[u32]) {
        let cursors = &mut self.cursors[..];
        let mut store = &mut self.store[..];
        for (&shard, &update) in shards.iter().zip(updates) {
            let mut place = cursors[shard as usize] as usize;
            if place.is_multiple_of(CHUNK) {
                place = new_chunk(&mut self.store, &mut self.used, &mut self.chunks[shard as usize]);
                store = &mut self.store[..];
            }
            cursors[shard as usize] = place as u32 + 1;
            store[place] = update;
        }
    }

    /// Posts several updates to one shard.
    pub fn post_all(&mut self, shard: usize, mut updates: &[u32]) {
        while !updates.is_empty() {
            let mut cursor = self.cursors[shard] as usize;
            if cursor.is_multiple_of(CHUNK) {
                cursor = new_chunk(&mut self.store, &mut self.used, &mut self.chunks[shard]);
            }
            let (now, later) = updates.split_at(updates.len().min(CHUNK - cursor % CHUNK));
            self.store[cursor..cursor + now.len()].copy_from_slice(now);
            self.cursors[shard] = (cursor + now.len()) as u32;
            updates = later;
        }
    }

    /// The updates for one shard.
    pub fn for_shard(&self, shard: usize) -> impl Iterator<Item = &[u32]> {
        let chunks = &self.chunks[shard];
        let end = self.cursors[shard] as usize;
        // A shard's chunks lie in rising order, so only its last one reaches past the cursor.
        chunks.iter().map(move |&start| &self.store[start as usize..end.min(start as usize + CHUNK)])
    }

    pub fn clear(&mut self) {
        self.used = 0;
        self.cursors.fill(0);
        self.chunks.iter_mut().for_each(Vec::clear);
    }
}

#[cold]
fn new_chunk(store: &mut Vec<u32>, used: &mut usize, chunks: &mut Vec<u32>) -> usize {
    let start = *used;
    *used += CHUNK;
    if store.len() < *used {
        store.resize(*used, 0);
    }
    (0..CHUNK).step_by(16).for_each(|line| prefetch(store, start + 4 * CHUNK + line));
    chunks.push(start as u32);
    start
}

/// Carries updates between ranks. Shard `n` belongs to rank `n % ranks`.
///
/// A message holds, for each of the receiver's shards that has updates, its number, a count and the updates.
pub struct Exchange {
    outgoing: Vec<Vec<u32>>,
    incoming: Vec<Vec<u32>>,
    /// For each shard: the sender and the place in its message.
    chunks: Vec<Vec<(usize, std::ops::Range<usize>)>>,
    /// Bytes sent to other ranks so far.
    pub sent: u64,
}

impl Exchange {
    pub fn new(shards: usize, ranks: usize) -> Exchange {
        let messages = vec![Vec::new(); ranks];
        Exchange { outgoing: messages.clone(), incoming: messages, chunks: vec![Vec::new(); shards], sent: 0 }
    }

    /// Sends what `outboxes` hold for other ranks, and receives what those hold for this one.
    pub fn exchange(&mut self, cluster: &dyn Cluster, outboxes: &[&Outbox]) {
        let ranks = cluster.ranks();
        if ranks == 1 {
            return;
        }
        self.outgoing.iter_mut().for_each(Vec::clear);
        for shard in (0..self.chunks.len()).filter(|shard| shard % ranks != cluster.rank()) {
            let chunks = || outboxes.iter().flat_map(|outbox| outbox.for_shard(shard));
            let count: usize = chunks().map(<[u32]>::len).sum();
            if count > 0 {
                let message = &mut self.outgoing[shard % ranks];
                message.extend([shard as u32, count as u32]);
                chunks().for_each(|chunk| message.extend_from_slice(chunk));
                self.sent += 4 * (count as u64 + 2);
            }
        }
        cluster.exchange(&self.outgoing, &mut self.incoming);
        self.chunks.iter_mut().for_each(Vec::clear);
        for (sender, message) in self.incoming.iter().enumerate() {
            let mut at = 0;
            while let [shard, count, ..] = message[at..] {
                self.chunks[shard as usize].push((sender, at + 2..at + 2 + count as usize));
                at += 2 + count as usize;
            }
        }
    }

    /// The updates that other ranks sent for one shard.
    pub fn for_shard(&self, shard: usize) -> impl Iterator<Item = &[u32]> {
        self.chunks[shard]
            .iter()
            .map(|(sender, place)| &self.incoming[*sender][place.clone()])
            .flat_map(|chunk| chunk.chunks(CHUNK))
    }
}

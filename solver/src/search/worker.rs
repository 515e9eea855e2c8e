//! One search thread, and what all of them share.

use super::Means;
use super::hash::{Entry, HashTable, Key, Kind};
use super::net::{Guess, Net};
use super::node::{Node, Proof};
use crate::{Limits, Outcome, TableError, Tables};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::time::Instant;

/// Effort between two looks at the clock.
const POLL: u64 = 256;
/// What a table probe costs, in nodes.
pub const PROBE_EFFORT: u64 = 128;
const MARKS: usize = 1 << 14;

/// The state of one call of the solver.
pub struct Shared<'a> {
    pub hash: &'a HashTable,
    pub tables: &'a Tables,
    pub limits: &'a Limits,
    pub started: Instant,
    pub threads: usize,
    /// Bit *s* says that a table covers *s* seeds.
    covered: u64,
    net: &'static Net,
    nodes: AtomicU64,
    /// Tells the helper threads that their round is over.
    pub recall: AtomicBool,
    /// The first table error, which ends the search.
    pub error: OnceLock<TableError>,
    /// How many threads are below the nodes of each slot. A hint only.
    marks: Vec<AtomicU8>,
}

impl<'a> Shared<'a> {
    pub fn new(means: &Means<'a>, root: &Node) -> Shared<'a> {
        let &Means { hash, tables, limits, threads, started } = means;
        // Tables are built from 0 seeds upward; stopping after a long gap saves asking the disk for the rest.
        let (cowries, mut covered) = (root.board.cowrie_count(), 0u64);
        for seeds in 0..=root.seeds {
            if u32::from(seeds) < 72 - covered.leading_zeros() && tables.covers(cowries, seeds) {
                covered |= 1 << seeds;
            }
        }
        let marks = (0..if threads > 1 { MARKS } else { 0 }).map(|_| AtomicU8::new(0)).collect();
        let (nodes, recall, error) = Default::default();
        Shared { hash, tables, limits, started, threads, covered, net: Net::built_in(), nodes, recall, error, marks }
    }

    #[inline]
    pub fn covers(&self, node: &Node) -> bool {
        self.covered >> node.seeds & 1 == 1
    }

    #[inline]
    pub fn guess(&self, node: &Node) -> Guess {
        self.net.guess(node, self.covered.trailing_ones() as u8)
    }

    #[inline]
    pub fn mark(&self, key: &Key) -> Option<&AtomicU8> {
        self.marks.get(key.bucket % MARKS)
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// Whether a limit other than depth has been reached.
    pub fn over(&self) -> bool {
        self.error.get().is_some()
            || self.limits.stop.as_ref().is_some_and(|stop| stop.load(Relaxed))
            || self.limits.nodes.is_some_and(|nodes| self.nodes() >= nodes)
            || self.limits.time.is_some_and(|time| self.started.elapsed() >= time)
    }

    /// The proof that the rules or the hash table already hold.
    #[inline]
    pub fn known(&self, node: &Node) -> Option<Proof> {
        node.obvious().or_else(|| proof_among(&self.hash.entries(&self.hash.key(&node.board)), node))
    }

    /// Stores a proof, unless a shorter one is there.
    pub fn record(&self, key: &Key, node: &Node, proof: Proof, nodes: u64) {
        let payload = u64::from(proof.within) << 5
            | u64::from(proof.pit) << 2
            | u64::from(proof.via_tables) << 1
            | u64::from(proof.outcome == Outcome::Win);
        let keep = |old: Entry| old.is(Kind::Proof) && unpack(old).length() <= proof.length();
        self.hash.put(key, node, Kind::Proof, payload, nodes, keep);
    }
}

fn unpack(entry: Entry) -> Proof {
    let bits = entry.payload();
    Proof {
        outcome: Outcome::win_if(bits & 1 == 1),
        via_tables: bits & 2 != 0,
        pit: (bits >> 2 & 7) as u8,
        within: (bits >> 5) as u16,
    }
}

/// The shortest proof among a board's entries that holds for `node`. A win stays one with a greater lead, and a loss
/// with a smaller.
#[inline]
pub fn proof_among(entries: &[Entry], node: &Node) -> Option<Proof> {
    let proofs = entries.iter().filter(|entry| entry.is(Kind::Proof)).map(|&entry| (entry.lead(), unpack(entry)));
    let holding = proofs
        .filter(|&(lead, proof)| if proof.outcome == Outcome::Win { node.lead >= lead } else { node.lead <= lead });
    holding.map(|(_, proof)| proof).min_by_key(|proof| proof.length())
}

/// One thread's state.
pub struct Worker<'a> {
    pub shared: &'a Shared<'a>,
    /// Nodes visited, with table probes at their cost.
    pub effort: u64,
    /// The search is unwinding.
    pub paused: bool,
    /// Ignore the limits, to finish an answer.
    pub overtime: bool,
    /// The nodes above the one being searched.
    pub path: Vec<Node>,
    unreported: u64,
    pause_at: u64,
    poll_at: u64,
}

impl<'a> Worker<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Worker<'a> {
        Worker {
            shared,
            effort: 0,
            paused: false,
            overtime: false,
            path: Vec::new(),
            unreported: 0,
            pause_at: 0,
            poll_at: 0,
        }
    }

    /// Allows `effort` more before the next pause.
    pub fn allow(&mut self, effort: u64) {
        self.pause_at = self.effort.saturating_add(effort);
        self.poll();
    }

    /// Counts visited nodes.
    #[inline]
    pub fn visit(&mut self, nodes: u64) {
        self.unreported += nodes;
        self.effort += nodes;
        if self.effort >= self.poll_at {
            let unwinding = self.paused;
            self.poll();
            self.paused |= unwinding;
        }
    }

    /// Adds this thread's nodes to the shared count, and looks whether it must pause.
    pub fn poll(&mut self) {
        let shared = self.shared;
        shared.nodes.fetch_add(std::mem::take(&mut self.unreported), Relaxed);
        self.poll_at = self.effort + self.pause_at.checked_sub(self.effort).map_or(POLL, |left| left.min(POLL));
        self.paused = self.effort >= self.pause_at || shared.recall.load(Relaxed) || (!self.overtime && shared.over());
    }

    /// Reads a covered node's result from its table. An error ends the search.
    pub fn probe(&mut self, key: &Key, node: &Node) -> Option<Proof> {
        self.effort += PROBE_EFFORT;
        let value = node.value(self.shared.tables).unwrap_or_else(|error| {
            let _ = self.shared.error.set(error);
            self.paused = true;
            None
        })?;
        let proof = Proof::leaf(value.outcome(node.lead), true);
        self.shared.record(key, node, proof, PROBE_EFFORT);
        Some(proof)
    }
}

//! One search thread, and what all of them share.

use crate::host::{Clock, Endgames};
use crate::network::{Guess, Network, Tactic};
use crate::node::Node;
use crate::proof::Proof;
use crate::store::ProofStore;
use crate::tactics::obvious;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};

/// Effort between two looks at the clock.
const POLL: u64 = 256;
const MARK_BITS: u32 = 14;

/// What the threads of one search share, apart from the store.
pub struct Shared<'a> {
    pub tables: &'a dyn Endgames,
    pub clock: &'a dyn Clock,
    pub threads: usize,
    /// Bit *s* says that a table covers *s* seeds.
    covered: u64,
    /// What a table probe costs, in nodes.
    pub probe_effort: u64,
    network: &'static Network,
    nodes: AtomicU64,
    /// Tells the helper threads that their round is over.
    pub round_over: AtomicBool,
    /// How many threads are below the nodes of each slot. A hint only.
    marks: Vec<AtomicU8>,
}

impl<'a> Shared<'a> {
    pub fn new(root: &Node, tables: &'a dyn Endgames, clock: &'a dyn Clock, threads: usize) -> Shared<'a> {
        // Tables are built from 0 seeds upward; stopping after a long gap saves asking the disk for the rest.
        let cowries = root.board.cowrie_count();
        let mut covered = 0u64;
        for seeds in 0..=root.seeds {
            if u32::from(seeds) < 72 - covered.leading_zeros() && tables.covers(cowries, seeds) {
                covered |= 1 << seeds;
            }
        }
        let marks = (0..if threads > 1 { 1 << MARK_BITS } else { 0 }).map(|_| AtomicU8::new(0)).collect();
        Shared {
            tables,
            clock,
            threads,
            covered,
            probe_effort: tables.probe_effort(cowries),
            network: Network::built_in(),
            nodes: 0.into(),
            round_over: false.into(),
            marks,
        }
    }

    #[inline]
    pub fn covers(&self, node: &Node) -> bool {
        self.covered >> node.seeds & 1 == 1
    }

    #[inline]
    pub fn guess(&self, node: &Node) -> Result<Guess, Tactic> {
        self.network.guess(node, self.covered.trailing_ones() as u8)
    }

    #[inline]
    pub fn mark(&self, node: &Node) -> Option<&AtomicU8> {
        if self.marks.is_empty() {
            return None;
        }
        let seeds = node.board.seed_words();
        let cowries = node.board.cowrie_words();
        let mixed =
            (seeds[0] ^ seeds[1] << 12 ^ cowries[0] << 5 ^ cowries[1] << 18).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.marks.get((mixed >> (64 - MARK_BITS)) as usize)
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// Whether the clock is up.
    pub fn over(&self) -> bool {
        self.clock.is_up(self.nodes())
    }
}

/// One thread's state.
pub struct Worker<'a, S> {
    pub shared: &'a Shared<'a>,
    pub store: &'a S,
    /// Nodes visited, with table probes at their cost.
    pub effort: u64,
    /// The search is unwinding.
    pub paused: bool,
    /// Ignore the clock, to finish an answer.
    pub overtime: bool,
    /// The nodes above the one being searched.
    pub path: Vec<Node>,
    unreported: u64,
    pause_at: u64,
    poll_at: u64,
}

impl<S> Drop for Worker<'_, S> {
    fn drop(&mut self) {
        self.shared.nodes.fetch_add(self.unreported, Relaxed);
    }
}

impl<'a, S: ProofStore> Worker<'a, S> {
    pub fn new(shared: &'a Shared<'a>, store: &'a S) -> Worker<'a, S> {
        Worker {
            shared,
            store,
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
        self.paused =
            self.effort >= self.pause_at || shared.round_over.load(Relaxed) || (!self.overtime && shared.over());
    }

    /// The proof that the rules or the store already hold.
    #[inline]
    pub fn known(&self, node: &Node) -> Option<Proof> {
        obvious(node).or_else(|| self.store.proof(&self.store.key(node)))
    }

    /// Reads a covered node's result from its table.
    pub fn probe(&mut self, node: &Node) -> Option<Proof> {
        self.effort += self.shared.probe_effort;
        let proof = Proof::by_table(node, self.shared.tables);
        // A table that cannot be read is expected to stop the clock.
        self.paused |= proof.is_none() && self.shared.over();
        proof.inspect(|proof| self.store.keep(proof, self.shared.probe_effort))
    }
}

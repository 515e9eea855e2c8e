//! A search, and sharing its proofs among threads.

use crate::estimate::{DEEPEST, Deepening};
use crate::host::{Clock, Endgames};
use crate::node::Node;
use crate::proof::Proof;
use crate::store::ProofStore;
use crate::worker::{Shared, Worker};
use std::sync::atomic::Ordering::Relaxed;

/// Less effort than this does not repay starting threads.
pub const ALONE: u64 = 4096;
/// The effort of the first round and of the longest. Reports are made between rounds.
const FIRST_ROUND: u64 = 4096;
const LONGEST_ROUND: u64 = 1 << 19;

/// The effort of each round.
pub fn rounds() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(FIRST_ROUND), |effort| Some(LONGEST_ROUND.min(2 * effort)))
}

/// A search from one position.
///
/// ```
/// use kauri_prover::{HashTable, NoTables, Node, NodeLimit, Search};
/// use kauri_rules::{Outcome, Position};
///
/// let (root, mut store) = (Node::new(&Position::START.play_line("f B")?), HashTable::new(16 << 20));
/// let proof = Search::new(&root, &mut store, &NoTables, &NodeLimit(10_000_000), 1).prove();
/// assert_eq!(proof.map(|proof| proof.outcome()), Some(Outcome::Loss));
/// # Ok::<(), kauri_rules::LineError>(())
/// ```
pub struct Search<'a, S: ProofStore> {
    pub(crate) root: Node,
    pub(crate) shared: Shared<'a>,
    store: &'a mut S,
    /// The nodes that the store has been told of.
    counted: u64,
}

impl<'a, S: ProofStore> Search<'a, S> {
    /// A search on `threads` threads, which ends when `clock` is up.
    pub fn new(
        root: &Node,
        store: &'a mut S,
        tables: &'a dyn Endgames,
        clock: &'a dyn Clock,
        threads: usize,
    ) -> Search<'a, S> {
        Search { root: *root, shared: Shared::new(root, tables, clock, threads.max(1)), store, counted: 0 }
    }

    /// The nodes visited so far.
    pub fn nodes(&self) -> u64 {
        self.shared.nodes()
    }

    /// Proves the position, and nothing else.
    pub fn prove(&mut self) -> Option<Proof> {
        let root = self.root;
        for effort in rounds() {
            let proof = self.next_round().prove(&root, effort);
            if proof.is_some() || self.shared.over() {
                return proof;
            }
        }
        None
    }

    /// Proves as many of `nodes` as the clock allows, in rounds, so that a hard one cannot starve the others.
    pub fn prove_each(&mut self, nodes: &[Node]) -> Vec<Option<Proof>> {
        let mut proofs = vec![None; nodes.len()];
        for effort in rounds() {
            if proofs.iter().all(Option::is_some) || self.shared.over() {
                break;
            }
            let worker = &mut self.next_round();
            for (proof, node) in proofs.iter_mut().zip(nodes).filter(|(proof, _)| proof.is_none()) {
                *proof = worker.prove(node, effort);
            }
        }
        proofs
    }

    /// A guess at the position's net in hundredths of a seed, from alpha-beta on one thread for about `effort`.
    pub fn guess_net(&mut self, effort: u64) -> i32 {
        let mut deepening = Deepening::new(&self.root);
        deepening.advance(&mut self.next_round(), effort, DEEPEST);
        deepening.score
    }

    pub(crate) fn worker(&self) -> Worker<'_, S> {
        Worker::new(&self.shared, self.store)
    }

    /// Lets the store grow, and gives the worker of the calling thread.
    pub(crate) fn next_round(&mut self) -> Worker<'_, S> {
        let nodes = self.nodes();
        self.store.make_room(nodes - std::mem::replace(&mut self.counted, nodes), &|| self.shared.over());
        self.worker()
    }
}

impl<S: ProofStore> Drop for Search<'_, S> {
    fn drop(&mut self) {
        self.store.make_room(self.nodes() - self.counted, &|| true);
    }
}

impl<S: ProofStore> Worker<'_, S> {
    /// Tries to prove `node` with about `effort` on each thread.
    pub fn prove(&mut self, node: &Node, effort: u64) -> Option<Proof> {
        self.prove_and(node, effort, |_| {})
    }

    /// [`prove`](Self::prove); if that fails, this thread does `aside` while the helpers go on.
    pub fn prove_and(&mut self, node: &Node, effort: u64, aside: impl FnOnce(&mut Self)) -> Option<Proof> {
        let shared = self.shared;
        let store = self.store;
        if let Some(proof) = self.known(node) {
            return Some(proof);
        }
        let lead = || {
            self.allow(effort);
            let proof = self.prove_alone(node);
            if proof.is_none() {
                aside(self);
            }
            proof
        };
        if shared.threads == 1 || effort <= ALONE || shared.covers(node) {
            return lead();
        }
        let help = || {
            let mut helper = Worker::new(shared, store);
            helper.allow(u64::MAX);
            helper.prove_alone(node).inspect(|_| shared.round_over.store(true, Relaxed))
        };
        let proof = std::thread::scope(|scope| {
            // A thread that cannot be started is done without.
            let start = |_| (!shared.over()).then(|| std::thread::Builder::new().spawn_scoped(scope, help).ok())?;
            let helpers: Vec<_> = (1..shared.threads).map_while(start).collect();
            let own = lead();
            shared.round_over.store(true, Relaxed);
            let theirs = helpers
                .into_iter()
                .filter_map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            theirs.chain(own).min_by_key(Proof::length)
        });
        shared.round_over.store(false, Relaxed);
        proof
    }
}

//! Sharing a proof among threads.

use super::node::{Node, Proof};
use super::worker::{Shared, Worker};
use std::sync::atomic::Ordering::Relaxed;

/// Less effort than this does not repay starting threads.
const ALONE: u64 = 4096;

/// The calling thread, which starts helpers for each long round.
pub struct Team<'a> {
    pub main: Worker<'a>,
    /// The nodes that the hash table has been told of.
    counted: u64,
}

impl<'a> Team<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Team<'a> {
        Team { main: Worker::new(shared), counted: 0 }
    }

    /// Tells the hash table of the nodes searched since the last call.
    pub fn count_load(&mut self) {
        let nodes = self.main.shared.nodes();
        self.main.shared.hash.add_load(nodes - std::mem::replace(&mut self.counted, nodes));
    }

    /// Lets the hash table grow. Only between rounds, when nobody holds a key.
    pub fn make_room(&mut self) {
        self.count_load();
        self.main.shared.hash.make_room(|| self.main.shared.over());
    }

    pub fn record(&self, node: &Node, proof: Proof) {
        let shared = self.main.shared;
        shared.record(&shared.hash.key(&node.board), node, proof, 1);
    }

    /// Tries to prove `node` with about `effort` on each thread.
    pub fn prove(&mut self, node: &Node, effort: u64) -> Option<Proof> {
        self.prove_and(node, effort, |_| {})
    }

    /// [`prove`](Self::prove); if that fails, the calling thread does `aside` while the helpers go on.
    pub fn prove_and(&mut self, node: &Node, effort: u64, aside: impl FnOnce(&mut Worker<'a>)) -> Option<Proof> {
        let shared = self.main.shared;
        if let Some(proof) = shared.known(node) {
            return Some(proof);
        }
        let lead = |main: &mut Worker<'a>| {
            main.allow(effort);
            let proof = main.prove(node);
            if proof.is_none() {
                aside(main);
            }
            proof
        };
        if shared.threads == 1 || effort <= ALONE || shared.covers(node) {
            return lead(&mut self.main);
        }
        let help = || {
            let mut helper = Worker::new(shared);
            helper.allow(u64::MAX);
            helper.prove(node).inspect(|_| shared.recall.store(true, Relaxed))
        };
        let proof = std::thread::scope(|scope| {
            // A thread that cannot be started is done without.
            let start = |_| (!shared.over()).then(|| std::thread::Builder::new().spawn_scoped(scope, help).ok())?;
            let helpers: Vec<_> = (1..shared.threads).map_while(start).collect();
            let own = lead(&mut self.main);
            shared.recall.store(true, Relaxed);
            let theirs = helpers
                .into_iter()
                .filter_map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            theirs.chain(own).min_by_key(|proof| proof.length())
        });
        shared.recall.store(false, Relaxed);
        proof
    }
}

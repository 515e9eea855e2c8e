//! The hash table's plain twin. It forgets nothing, and uses a proof for its own lead only.
//!
//! Each position keeps its first proof, which rests on earlier ones alone. So following them never leads in a circle.

use crate::node::Node;
use crate::proof::Proof;
use crate::store::{Hint, ProofStore, Recalled};
use std::collections::HashMap;
use std::sync::Mutex;

#[derive(Clone, Copy)]
pub struct Whole(Node);

impl AsRef<Node> for Whole {
    fn as_ref(&self) -> &Node {
        &self.0
    }
}

#[derive(Default)]
pub struct ProofMap {
    proofs: Mutex<HashMap<Node, Proof>>,
    hints: Mutex<HashMap<(Node, Hint), u64>>,
}

impl ProofStore for ProofMap {
    type Key = Whole;

    fn key(&self, node: &Node) -> Whole {
        Whole(*node)
    }

    fn recall(&self, key: &Whole) -> Recalled {
        let proof =
            self.proofs.lock().expect("no thread panics with the lock").get(&key.0).copied().map(Recalled::Proof);
        proof.or(self.hint(key, Hint::Cost).map(Recalled::Cost)).unwrap_or(Recalled::Nothing)
    }

    fn keep(&self, proof: &Proof, _: u64) {
        self.proofs.lock().expect("no thread panics with the lock").entry(*proof.node()).or_insert(*proof);
    }

    fn hint(&self, key: &Whole, kind: Hint) -> Option<u64> {
        self.hints.lock().expect("no thread panics with the lock").get(&(key.0, kind)).copied()
    }

    fn set_hint(&self, key: &Whole, kind: Hint, hint: u64, _: u64) {
        self.hints.lock().expect("no thread panics with the lock").insert((key.0, kind), hint);
    }

    fn make_room(&mut self, _: u64, _: &dyn Fn() -> bool) {}
}

//! Where a search keeps what it has found.

use crate::node::Node;
use crate::proof::Proof;

/// The kinds of note that a search keeps on a position. They steer it, and prove nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    /// Its proof numbers. A proof takes their place.
    Cost,
    /// Its alpha-beta score.
    Score,
    /// How soon the mover can force a capture that keeps the win.
    MoverCapture,
    /// The same for the opponent.
    OpponentCapture,
}

/// What is known of a position.
#[derive(Clone, Copy, Debug)]
pub enum Recalled {
    /// Its proof.
    Proof(Proof),
    /// Its [`Hint::Cost`].
    Cost(u64),
    /// Neither.
    Nothing,
}

/// Keeps proofs and hints for all threads of a search. It may forget any of them.
///
/// `work` is the number of nodes that something took to find.
pub trait ProofStore: Sync {
    /// A position, made ready to be looked up. Valid until the store is next borrowed mutably.
    type Key: Copy + AsRef<Node>;

    /// The key of a position. A search asks for it early, so that memory can be fetched meanwhile.
    fn key(&self, node: &Node) -> Self::Key;

    /// A proof of the position, or else its cost.
    fn recall(&self, key: &Self::Key) -> Recalled;

    /// Keeps a proof, unless a shorter one is there.
    fn keep(&self, proof: &Proof, work: u64);

    /// The last hint of this kind for exactly this position.
    fn hint(&self, key: &Self::Key, kind: Hint) -> Option<u64>;

    /// Keeps a hint of at most 42 bits.
    fn set_hint(&self, key: &Self::Key, kind: Hint, hint: u64, work: u64);

    /// Called between rounds with the nodes searched since the last call. It gives up once `hurry` is true.
    fn make_room(&mut self, nodes: u64, hurry: &dyn Fn() -> bool);

    /// A proof of the position.
    #[inline]
    fn proof(&self, key: &Self::Key) -> Option<Proof> {
        if let Recalled::Proof(proof) = self.recall(key) { Some(proof) } else { None }
    }
}

/// Several searches can share a store at once. It cannot grow meanwhile.
impl<S: ProofStore> ProofStore for &S {
    type Key = S::Key;

    #[inline]
    fn key(&self, node: &Node) -> S::Key {
        S::key(self, node)
    }

    #[inline]
    fn recall(&self, key: &S::Key) -> Recalled {
        S::recall(self, key)
    }

    #[inline]
    fn keep(&self, proof: &Proof, work: u64) {
        S::keep(self, proof, work);
    }

    #[inline]
    fn hint(&self, key: &S::Key, kind: Hint) -> Option<u64> {
        S::hint(self, key, kind)
    }

    #[inline]
    fn set_hint(&self, key: &S::Key, kind: Hint, hint: u64, work: u64) {
        S::set_hint(self, key, kind, hint, work);
    }

    fn make_room(&mut self, _: u64, _: &dyn Fn() -> bool) {}
}

//! Writing a solved position's whole strategy as a certificate.
//!
//! The tree is cut into parts of about one claim each, and its top is the last claim. One thread proves the leaves of a
//! part again, from an empty hash table. The claims are written in the order of the tree, so the bytes do not depend on
//! the threads.

mod claims;
mod strategy;
#[cfg(test)]
mod tests;

use crate::host::OrFlag;
use crate::node::Node;
use crate::solve::{LOCK, Proved, Resources, Tree};
use claims::{Claims, MAX_CLAIM};
use foldhash::{HashMap, HashSet};
use kauri_rules::{Outcome, Position};
use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex};
use strategy::{Extractor, Failure, Strategy};

/// How many parts each thread may be ahead of the writing.
const AHEAD: usize = 4;
/// A part of this many nodes nearly always fits one claim.
const PART_NODES: u64 = 10_000_000;

/// Why a certificate was not finished. What was written has no line `end`, so no checker accepts it.
#[derive(Debug)]
pub enum CertificateError {
    /// The tree has no proof of the position.
    Unproved,
    /// The clock was up.
    Stopped,
    /// Proving the tree below this position again gave another result.
    Refuted(Position),
    /// Writing failed.
    Io(io::Error),
}

impl From<io::Error> for CertificateError {
    fn from(error: io::Error) -> CertificateError {
        CertificateError::Io(error)
    }
}

/// How much of a certificate is written.
#[derive(Clone, Copy, Debug)]
pub struct CertificateProgress {
    /// The share of the work, from 0 to 1.
    pub share: f64,
    /// The undecided positions of the claims so far.
    pub positions: u64,
}

struct Part {
    position: Position,
    outcome: Outcome,
    nodes: u64,
}

/// The parts that have been taken, finished and written.
#[derive(Default)]
struct Queue {
    taken: usize,
    ready: HashMap<usize, Result<Strategy, Failure>>,
    written: usize,
}

impl Tree {
    /// The positions that a proof in the tree goes on to.
    fn next_in_proof(&self, position: &Position) -> impl Iterator<Item = Position> + use<> {
        let Proved { pit, leaf, .. } = *self.proved(&Node::new(position)).expect("a proof rests on proved positions");
        let needed = position
            .sowings()
            .filter(move |(played, _)| leaf.is_none() && pit.is_none_or(|pit| played.pit() as u8 == pit));
        needed.map(|(_, sowing)| sowing.position).filter(|next| next.winner().is_none())
    }

    /// The nodes of the leaves below a position that are not `seen`, or some number above `most`.
    fn nodes_below(&self, position: &Position, most: u64, seen: &mut HashSet<Position>) -> u64 {
        if !seen.insert(*position) {
            return 0;
        }
        let own = self.proved(&Node::new(position)).and_then(|proved| proved.leaf).unwrap_or(0);
        self.next_in_proof(position).fold(own, |sum, next| {
            if sum > most { sum } else { sum.saturating_add(self.nodes_below(&next, most - sum, seen)) }
        })
    }

    /// Collects the parts below a proved position, each of at most `most` nodes or one leaf, and the moves above them.
    fn outline(
        &self,
        position: &Position,
        most: u64,
        seen: &mut HashSet<Position>,
        parts: &mut Vec<Part>,
        top: &mut Strategy,
    ) {
        let node = Node::new(position);
        let Some(&Proved { proof, pit, leaf }) = self.proved(&node).filter(|_| seen.insert(*position)) else { return };
        let nodes = self.nodes_below(position, most, &mut HashSet::default());
        if leaf.is_some() || nodes <= most {
            return parts.push(Part { position: *position, outcome: proof.outcome(), nodes });
        }
        top.extend(pit.map(|pit| (node.number(), pit)));
        self.next_in_proof(position).for_each(|next| self.outline(&next, most, seen, parts, top));
    }

    /// Writes the certificate of a proved position of the full game.
    ///
    /// The same tree, tables and size of hash table give the same bytes.
    pub fn write_certificate(
        &self,
        position: &Position,
        resources: &Resources,
        out: impl Write,
        report: &mut dyn FnMut(CertificateProgress),
    ) -> Result<(), CertificateError> {
        self.write_in_claims(position, resources, out, (PART_NODES, MAX_CLAIM), report)
    }

    fn write_in_claims(
        &self,
        position: &Position,
        resources: &Resources,
        mut out: impl Write,
        (part_nodes, max_claim): (u64, usize),
        report: &mut dyn FnMut(CertificateProgress),
    ) -> Result<(), CertificateError> {
        let root = self.proved(&Node::new(position)).ok_or(CertificateError::Unproved)?;
        let (mut parts, mut top) = Default::default();
        self.outline(position, part_nodes, &mut HashSet::default(), &mut parts, &mut top);
        out.write_all(b"kauri-certificate 1\n")?;
        let mut claims = Claims::new(out, root.proof.outcome().winner(position.to_move()), max_claim);
        let (total, mut done) = (parts.iter().map(|part| part.nodes as f64 + 1.0).sum::<f64>(), 0.0);
        for_each_strategy(self, &parts, resources, |part, strategy| {
            claims.write(&part.position, strategy)?;
            done += part.nodes as f64 + 1.0;
            report(CertificateProgress { share: done / total, positions: claims.positions });
            Ok(())
        })?;
        if parts.last().is_none_or(|last| last.position != *position) {
            claims.write(position, &top)?;
        }
        report(CertificateProgress { share: 1.0, positions: claims.positions });
        Ok(claims.out.write_all(b"end\n")?)
    }
}

/// Calls `write` on this thread with the strategy of each part, in order. All threads find the strategies.
fn for_each_strategy(
    tree: &Tree,
    parts: &[Part],
    resources: &Resources,
    mut write: impl FnMut(&Part, &Strategy) -> io::Result<()>,
) -> Result<(), CertificateError> {
    let clock = OrFlag(resources.clock, false.into());
    let resources = &Resources { clock: &clock, ..*resources };
    let (queue, changed) = (Mutex::new(Queue::default()), Condvar::new());
    // Works on one part, or waits for a change if it cannot, unless `done` says that there is no need.
    let step = |extractor: &mut Extractor, done: &dyn Fn(&Queue) -> bool| {
        let mut guard = queue.lock().expect(LOCK);
        if done(&guard) {
            return false;
        }
        let at = guard.taken;
        if at == parts.len() || at >= guard.written + AHEAD * resources.threads.max(1) {
            drop(changed.wait(guard).expect(LOCK));
            return true;
        }
        guard.taken += 1;
        drop(guard);
        let strategy = extractor.strategy(&Node::new(&parts[at].position), parts[at].outcome);
        queue.lock().expect(LOCK).ready.insert(at, strategy);
        changed.notify_all();
        true
    };
    let helper = || {
        let mut extractor = Extractor::new(tree, resources);
        while step(&mut extractor, &|_| clock.1.load(Relaxed)) {}
    };
    let writer = || {
        let mut extractor = Extractor::new(tree, resources);
        let result = parts.iter().enumerate().try_for_each(|(at, part)| {
            while step(&mut extractor, &|queue| queue.ready.contains_key(&at)) {}
            let mut guard = queue.lock().expect(LOCK);
            let strategy = guard.ready.remove(&at).expect("it was just seen");
            guard.written += 1;
            drop(guard);
            changed.notify_all();
            match strategy {
                Ok(strategy) => Ok(write(part, &strategy)?),
                Err(Failure::Stopped) => Err(CertificateError::Stopped),
                Err(Failure::Refuted) => Err(CertificateError::Refuted(part.position)),
            }
        });
        let _guard = queue.lock().expect(LOCK);
        clock.1.store(true, Relaxed);
        changed.notify_all();
        result
    };
    resources.on_threads(writer, helper)
}

//! Writing a solved position's whole strategy as a certificate.
//!
//! The tree is cut into parts of about one claim each, and its top is the last claim. One thread proves the leaves of a
//! part again, from an empty hash table. The claims are written in the order of the tree, so the bytes do not depend on
//! the threads.

mod claims;
mod strategy;
#[cfg(test)]
mod tests;

use crate::handicap::Handicap;
use crate::host::Stoppable;
use crate::node::Node;
use crate::solve::{LOCK, Proved, Resources, Tree};
use claims::{Claims, MAX_CLAIM};
use foldhash::{HashMap, HashSet};
use kauri_rules::{Outcome, Position, Side};
use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex};
use strategy::{Extractor, Failure, Growth, Strategy};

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
    /// Proving this position of the tree again gave another result.
    Refuted(Node),
    /// The tables give this position as won, but no way was found to force the end. The win may rest on endless play.
    Endless(Node),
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
    /// The undecided positions so far, roughly for a claim that is not written yet.
    pub positions: u64,
    /// A guess at those of the whole certificate.
    pub estimated_positions: f64,
}

impl CertificateProgress {
    fn new(share: f64, positions: u64) -> CertificateProgress {
        let estimated_positions = if share > 0.0 { positions as f64 / share } else { 0.0 };
        CertificateProgress { share, positions, estimated_positions }
    }

    /// With the claim in hand, which has about one of the loser's positions for each of the winner's.
    fn with(self, growth: Growth) -> CertificateProgress {
        let at_least = self.positions as f64 + 2.0 * growth.estimated_moves();
        CertificateProgress {
            share: self.share,
            positions: self.positions + 2 * growth.moves as u64,
            estimated_positions: self.estimated_positions.max(at_least),
        }
    }
}

/// How a certificate is cut up.
#[derive(Clone, Copy)]
struct Sizes {
    /// The nodes of a part's leaves.
    part_nodes: u64,
    /// The positions of a claim.
    claim: usize,
    /// The nodes of a search for a way to the end, before it gives up.
    search_nodes: u64,
}

const SIZES: Sizes = Sizes { part_nodes: PART_NODES, claim: MAX_CLAIM, search_nodes: strategy::MOST_NODES };

impl From<Failure> for CertificateError {
    fn from(failure: Failure) -> CertificateError {
        match failure {
            Failure::Stopped => CertificateError::Stopped,
            Failure::Refuted(node) => CertificateError::Refuted(node),
            Failure::Endless(node) => CertificateError::Endless(node),
        }
    }
}

struct Part {
    position: Position,
    node: Node,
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

/// The proof of one theorem, cut into parts.
struct Outline<'a> {
    tree: &'a Tree,
    game: Handicap,
    winner: Side,
    /// The most nodes of a part that is more than one leaf.
    part_nodes: u64,
    seen: HashSet<Position>,
    parts: Vec<Part>,
    /// The winner's moves above the parts.
    top: Strategy,
}

impl<'a> Outline<'a> {
    fn new(tree: &'a Tree, position: &Position, game: Handicap, part_nodes: u64) -> Option<Outline<'a>> {
        let winner = tree.proved(&game.node(position))?.proof.outcome().winner(position.to_move());
        let mut outline = Outline {
            tree,
            game,
            winner,
            part_nodes,
            seen: HashSet::default(),
            parts: Vec::new(),
            top: Strategy::default(),
        };
        outline.visit(position);
        Some(outline)
    }

    fn proved(&self, position: &Position) -> Proved {
        *self.tree.proved(&self.game.node(position)).expect("a proof rests on proved positions")
    }

    /// The positions that a proof in the tree goes on to.
    fn next_in_proof(&self, position: &Position) -> Vec<Position> {
        let Proved { pit, leaf, .. } = self.proved(position);
        let needed =
            position.sowings().filter(|(played, _)| leaf.is_none() && pit.is_none_or(|pit| played.pit() as u8 == pit));
        needed.map(|(_, sowing)| sowing.position).filter(|next| self.game.node(next).decided().is_none()).collect()
    }

    /// The nodes of the leaves below a position that are not `seen`, or some number above `most`.
    fn nodes_below(&self, position: &Position, most: u64, seen: &mut HashSet<Position>) -> u64 {
        if !seen.insert(*position) {
            return 0;
        }
        self.next_in_proof(position).iter().fold(self.proved(position).leaf.unwrap_or(0), |sum, next| {
            if sum > most { sum } else { sum.saturating_add(self.nodes_below(next, most - sum, seen)) }
        })
    }

    fn visit(&mut self, position: &Position) {
        if !self.seen.insert(*position) {
            return;
        }
        let node = self.game.node(position);
        let Proved { proof, pit, leaf } = self.proved(position);
        let nodes = self.nodes_below(position, self.part_nodes, &mut HashSet::default());
        if leaf.is_some() || nodes <= self.part_nodes {
            return self.parts.push(Part { position: *position, node, outcome: proof.outcome(), nodes });
        }
        self.top.extend(pit.map(|pit| (node.number(), pit)));
        self.next_in_proof(position).iter().for_each(|next| self.visit(next));
    }
}

impl Tree {
    /// Writes the certificate of a position of the full game, with a theorem for each of `games`. Those are the real
    /// game alone, or else handicaps that rule out a tie.
    ///
    /// The same tree, tables and size of hash table give the same bytes.
    pub fn write_certificate(
        &self,
        position: &Position,
        games: &[Handicap],
        resources: &Resources,
        out: impl Write,
        report: &mut dyn FnMut(CertificateProgress),
    ) -> Result<(), CertificateError> {
        self.write_in_claims(position, games, resources, out, SIZES, report)
    }

    fn write_in_claims(
        &self,
        position: &Position,
        games: &[Handicap],
        resources: &Resources,
        mut out: impl Write,
        sizes: Sizes,
        report: &mut dyn FnMut(CertificateProgress),
    ) -> Result<(), CertificateError> {
        let outlines = games.iter().map(|&game| Outline::new(self, position, game, sizes.part_nodes));
        let outlines: Vec<Outline> = outlines.collect::<Option<_>>().ok_or(CertificateError::Unproved)?;
        let version = if games == [Handicap::NONE] { 1 } else { 2 };
        writeln!(out, "kauri-certificate {version}")?;
        let total: f64 = outlines.iter().flat_map(|outline| &outline.parts).map(|part| part.nodes as f64 + 1.0).sum();
        let mut written = CertificateProgress::new(0.0, 0);
        for outline in &outlines {
            let earlier = written.positions;
            let mut claims = Claims::new(&mut out, outline.game, outline.winner, sizes.claim);
            for_each_strategy(self, &outline.parts, resources, sizes.search_nodes, |step| {
                match step {
                    Step::Growing(growth) => report(written.with(growth)),
                    Step::Found(part, strategy) => {
                        claims.write(&part.position, strategy)?;
                        let share = written.share + (part.nodes as f64 + 1.0) / total;
                        written = CertificateProgress::new(share, earlier + claims.positions);
                        report(written);
                    }
                }
                Ok(())
            })?;
            if outline.parts.last().is_none_or(|last| last.position != *position) {
                claims.write(position, &outline.top)?;
            }
            written.positions = earlier + claims.positions;
        }
        report(CertificateProgress::new(1.0, written.positions));
        Ok(out.write_all(b"end\n")?)
    }
}

/// What the calling thread is told.
enum Step<'a> {
    /// The strategy that it is working on has grown.
    Growing(Growth),
    /// The strategy of the next part.
    Found(&'a Part, &'a Strategy),
}

/// Calls `tell` on this thread with the strategy of each part, in order. All threads find the strategies.
fn for_each_strategy(
    tree: &Tree,
    parts: &[Part],
    resources: &Resources,
    search_nodes: u64,
    tell: impl FnMut(Step) -> io::Result<()>,
) -> Result<(), CertificateError> {
    let clock = Stoppable::new(resources.clock);
    let resources = &Resources { clock: &clock, threads: resources.threads.clamp(1, parts.len().max(1)), ..*resources };
    let queue = Mutex::new(Queue::default());
    let changed = Condvar::new();
    // Works on one part, or waits for a change if it cannot, unless `done` says that there is no need.
    let step = |extractor: &mut Extractor, done: &dyn Fn(&Queue) -> bool| {
        let mut guard = queue.lock().expect(LOCK);
        if done(&guard) {
            return false;
        }
        let at = guard.taken;
        if at == parts.len() || at >= guard.written + AHEAD * resources.threads {
            drop(changed.wait(guard).expect(LOCK));
            return true;
        }
        guard.taken += 1;
        drop(guard);
        let strategy = extractor.strategy(&parts[at].node, parts[at].outcome);
        queue.lock().expect(LOCK).ready.insert(at, strategy);
        changed.notify_all();
        true
    };
    let helper = || {
        let mut extractor = Extractor::new(tree, resources, search_nodes, &|_| {});
        while step(&mut extractor, &|_| clock.is_stopped()) {}
    };
    let writer = || {
        let tell = RefCell::new(tell);
        let on_growth = |growth| drop(tell.borrow_mut()(Step::Growing(growth)));
        let mut extractor = Extractor::new(tree, resources, search_nodes, &on_growth);
        let result = parts.iter().enumerate().try_for_each(|(at, part)| {
            while step(&mut extractor, &|queue| queue.ready.contains_key(&at)) {}
            let mut guard = queue.lock().expect(LOCK);
            let strategy = guard.ready.remove(&at).expect("it was just seen");
            guard.written += 1;
            drop(guard);
            changed.notify_all();
            Ok(tell.borrow_mut()(Step::Found(part, &strategy?))?)
        });
        let _guard = queue.lock().expect(LOCK);
        clock.stop();
        changed.notify_all();
        result
    };
    resources.on_threads(writer, helper)
}

//! What is known of a position and its moves.

use crate::estimate::Deepening;
use crate::line::{self, Line};
use crate::node::{Edge, Node};
use crate::progress::Advice;
use crate::proof::{MoveProof, Proof};
use crate::store::ProofStore;
use crate::worker::Worker;
use kauri_rules::Outcome;

/// What a search has found so far. All of it is for the player to move.
#[derive(Clone, Debug)]
pub struct Findings {
    root: Node,
    proof: Option<Proof>,
    /// By pit.
    moves: [Option<MoveProof>; 6],
    advice: Option<Advice>,
    /// The length of the proof that the store had at the outset, which an earlier answer may have promised.
    promised: Option<u16>,
    /// The advice was longer than that, so the shortest proof is followed instead.
    keeps_promise: bool,
    reading: Option<Reading>,
    pub(crate) deepening: Deepening,
    pub(crate) nodes: u64,
}

/// A line, and the proof and first move that it was read from.
#[derive(Clone, Debug)]
struct Reading {
    line: Line,
    proof: Proof,
    first: MoveProof,
}

impl Findings {
    /// What the rules, the tables and the store say of each move.
    pub(crate) fn new(worker: &mut Worker<impl ProofStore>, root: &Node) -> Findings {
        let mut findings = Findings {
            root: *root,
            proof: None,
            moves: [None; 6],
            advice: None,
            promised: None,
            keeps_promise: false,
            reading: None,
            deepening: Deepening::new(root),
            nodes: 0,
        };
        worker.visit(1);
        for edge in root.edges() {
            let proof = Proof::by_table(&edge.node, worker.shared.tables);
            // The search probes covered positions only, so it has to be told of the others.
            if let Some(proof) = proof.filter(|_| !worker.shared.covers(&edge.node)) {
                worker.store.keep(&proof, u32::MAX.into());
            }
            findings.add_next(&edge, proof);
        }
        findings.recall(worker);
        findings.promised = worker.known(root).map(|proof| proof.within());
        findings
    }

    /// Keeps a move's proof if it is the shortest.
    fn add_move(&mut self, proof: Option<MoveProof>) {
        if let Some(proof) = proof {
            let old = &mut self.moves[usize::from(proof.pit())];
            *old = old.filter(|old| old.length() <= proof.length()).or(Some(proof));
        }
        let wins = self.moves.iter().flatten().filter(|proof| proof.outcome() == Outcome::Win);
        let advised = wins.filter(|proof| self.advice.is_none_or(|advice| advice.allows(proof.pit())));
        self.proof = match advised.min_by_key(|proof| proof.length()) {
            Some(shortest) => Proof::by_winning_move(shortest),
            None => Proof::by_every_move(&self.root, self.moves.iter().flatten()),
        };
        if self.proof.is_none() {
            self.deepening.retain(|pit| self.moves[usize::from(pit)].is_none());
        }
    }

    /// Takes in a proof of the position after a move.
    pub(crate) fn add_next(&mut self, edge: &Edge, next: Option<Proof>) {
        self.add_move(next.and_then(|next| MoveProof::new(&self.root, edge.pit, &next)));
    }

    /// Takes in a proof of the position itself.
    pub(crate) fn add(&mut self, proof: Option<Proof>) {
        (0..6).for_each(|pit| self.add_move(proof.and_then(|proof| proof.of_move(pit))));
    }

    pub(crate) fn add_advice(&mut self, advice: Advice) {
        self.keeps_promise = self.promised.is_some_and(|promised| advice.proof.within() > promised);
        self.advice = Some(advice).filter(|_| !self.keeps_promise);
        self.add(Some(advice.proof));
    }

    /// Takes in what the store has of each move.
    pub(crate) fn recall(&mut self, worker: &Worker<impl ProofStore>) {
        self.root.edges().for_each(|edge| self.add_next(&edge, worker.known(&edge.node)));
    }

    /// The moves that are not proved.
    pub(crate) fn open_moves(&self) -> Vec<Edge> {
        self.root.edges().filter(|edge| self.moves[usize::from(edge.pit)].is_none()).collect()
    }

    /// Whether the position is won, and no move is proved to make progress yet.
    pub(crate) fn needs_advice(&self) -> bool {
        self.advice.is_none() && !self.keeps_promise && self.proof.is_some_and(|proof| proof.outcome() == Outcome::Win)
    }

    /// Reads the line again if the move to play, or its proof, has changed.
    pub(crate) fn update_line(&mut self, worker: &mut Worker<impl ProofStore>) {
        let Some(proof) = self.proof else { return };
        let moves = || self.moves.iter().flatten();
        let first = match proof.winning_pit() {
            Some(pit) => moves().find(|first| first.pit() == pit),
            None => moves().rev().max_by_key(|defence| defence.within()),
        };
        let Some(&first) = first else { return };
        let is_outdated = |old: &Reading| old.first.pit() != first.pit() || proof.within() < old.line.within;
        if self.reading.as_ref().is_none_or(is_outdated) {
            self.reading = Some(Reading { line: line::follow(worker, &proof, &first), proof, first });
        }
    }

    /// Makes the line of a lost position start with another defence.
    pub(crate) fn defend_with(&mut self, worker: &mut Worker<impl ProofStore>, pit: usize) {
        let Some(old) = &self.reading else { return };
        let proof = old.proof;
        let old_pit = old.first.pit();
        if let Some(first) = self.moves[pit].filter(|first| proof.outcome() == Outcome::Loss && first.pit() != old_pit)
        {
            self.reading = Some(Reading { line: line::follow(worker, &proof, &first), proof, first });
        }
    }

    /// The proof of the position.
    pub fn proof(&self) -> Option<&Proof> {
        self.reading.as_ref().map(|reading| &reading.proof).or(self.proof.as_ref())
    }

    /// The proof of one move.
    pub fn move_proof(&self, pit: usize) -> Option<&MoveProof> {
        self.moves.get(pit)?.as_ref()
    }

    /// The line of the position's proof. It starts with the move to play: the advised win, or the longest defence.
    pub fn line(&self) -> Option<&Line> {
        self.reading.as_ref().map(|reading| &reading.line)
    }

    /// Whether the first move of the line is proved to bring a win nearer.
    pub fn makes_progress(&self) -> bool {
        self.reading.as_ref().is_some_and(|Reading { first, .. }| {
            let next = self.root.play(first.pit().into()).node;
            let advised = self.keeps_promise || self.advice.is_some_and(|advice| advice.allows(first.pit()));
            first.outcome() == Outcome::Win && (next.seeds < self.root.seeds || next.decided().is_some() || advised)
        })
    }

    /// A guess: the pits that are not proved lost, most promising first.
    pub fn promising_pits(&self) -> impl Iterator<Item = usize> {
        self.deepening.moves.iter().map(|scored| scored.edge.pit.into())
    }

    /// A guess: the final margin, in hundredths of a seed.
    pub fn estimated_margin(&self) -> i32 {
        100 * i32::from(self.root.lead) + self.deepening.score
    }

    /// The depth that the guesses come from, in plies.
    pub fn depth(&self) -> u32 {
        self.deepening.depth
    }

    /// The nodes visited.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }
}

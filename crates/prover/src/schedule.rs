//! Sharing the time of a search among the position, the proof of progress and the other moves.

use crate::estimate::DEEPEST;
use crate::findings::Findings;
use crate::progress::ProgressSearch;
use crate::search::{Search, rounds};
use crate::store::ProofStore;
use crate::worker::Worker;

/// Alpha-beta gets this fraction of each round of the calling thread.
const ESTIMATE_SHARE: u64 = 6;

/// While the position is unproved, the move that looks easiest to settle gets this fraction of a round on top, and each
/// other move this one.
const EASIEST_MOVE_SHARE: u64 = 8;
const MOVE_SHARE: u64 = 32;

/// What a search is to find out.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The position's proof and line, or else an estimate.
    pub position: bool,
    /// The proofs of all its moves, and that the advised one makes progress.
    pub moves: bool,
    /// Stop once the estimate has this depth.
    pub depth: Option<u32>,
}

fn tell(findings: &mut Findings, worker: &mut Worker<impl ProofStore>, report: &mut dyn FnMut(&Findings)) {
    worker.poll();
    findings.nodes = worker.shared.nodes();
    report(findings);
}

fn try_each_move(findings: &mut Findings, worker: &mut Worker<impl ProofStore>, effort: u64) {
    let mut open = findings.open_moves();
    open.sort_by_cached_key(|edge| {
        worker.shared.guess(&edge.node).map_or(0, |guess| guess.win.min(guess.loss).to_bits())
    });
    for (edge, share) in open.iter().zip(std::iter::once(EASIEST_MOVE_SHARE).chain(std::iter::repeat(MOVE_SHARE))) {
        if findings.proof().is_none() {
            findings.add_next(edge, worker.prove(&edge.node, effort / share));
        }
    }
}

impl<S: ProofStore> Search<'_, S> {
    /// Works towards `goal` until it is met or the clock is up. `report` is called after each step.
    ///
    /// ```
    /// use kauri_prover::{Goal, HashTable, NoTables, Node, NodeLimit, Search};
    ///
    /// let root = Node::new(&"0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s".parse()?);
    /// let (goal, mut store) = (Goal { position: true, moves: false, depth: None }, HashTable::new(1 << 20));
    /// let findings = Search::new(&root, &mut store, &NoTables, &NodeLimit(1000), 1).analyse(goal, &mut |_| {});
    /// assert_eq!(findings.line().unwrap().pits, [5]);
    /// # Ok::<(), kauri_rules::ParseError>(())
    /// ```
    pub fn analyse(&mut self, goal: Goal, report: &mut dyn FnMut(&Findings)) -> Findings {
        let mut findings = Findings::new(&mut self.worker(), &self.root);
        if goal.position {
            self.prove_position(&mut findings, goal, report);
        }
        if goal.moves && (findings.proof().is_some() || !goal.position) {
            self.prove_moves(&mut findings, goal, report);
        }
        findings.nodes = self.nodes();
        findings
    }

    /// Where `findings` prove the position lost, makes their line start with the move from `pit`.
    pub fn defend_with(&mut self, findings: &mut Findings, pit: usize) {
        findings.defend_with(&mut self.worker(), pit);
        findings.nodes = self.nodes();
    }

    fn prove_position(&mut self, findings: &mut Findings, goal: Goal, report: &mut dyn FnMut(&Findings)) {
        let root = self.root;
        let deepest = goal.depth.unwrap_or(DEEPEST).min(DEEPEST);
        for effort in rounds() {
            if findings.proof().is_some() || self.shared.over() {
                break;
            }
            let worker = &mut self.next_round();
            let proof = worker.prove_and(&root, effort, |worker| {
                findings.deepening.advance(worker, effort / ESTIMATE_SHARE, deepest)
            });
            findings.recall(worker);
            findings.add(proof);
            if goal.moves && findings.proof().is_none() {
                try_each_move(findings, worker, effort);
            }
            findings.update_line(worker);
            tell(findings, worker, report);
            if goal.depth.is_some() && findings.depth() >= deepest {
                break;
            }
        }
        if findings.line().is_none() {
            findings.update_line(&mut self.worker());
        }
    }

    fn prove_moves(&mut self, findings: &mut Findings, goal: Goal, report: &mut dyn FnMut(&Findings)) {
        let root = self.root;
        let mut progress = ProgressSearch::default();
        // A depth limit means nothing to proof-number search, so it leaves the other moves a few short rounds.
        for effort in rounds().take(goal.depth.map_or(usize::MAX, |depth| depth as usize / 2)) {
            let open = findings.open_moves();
            let needs_advice = goal.position && findings.needs_advice();
            if self.shared.over() || (open.is_empty() && !needs_advice) {
                break;
            }
            let worker = &mut self.next_round();
            if needs_advice && let Some(advice) = progress.advance(worker, &root, 2 * effort) {
                worker.store.keep(&advice.proof, 1);
                findings.add_advice(advice);
            }
            for edge in open {
                findings.add_next(&edge, worker.prove(&edge.node, effort));
                tell(findings, worker, report);
            }
            findings.recall(worker);
            if goal.position {
                findings.update_line(worker);
            }
            tell(findings, worker, report);
        }
    }
}

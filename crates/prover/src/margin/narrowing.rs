//! Choosing the leads at which to prove a position and its moves.

use super::{Margins, NetBounds, Subject};
use crate::proof::{MoveProof, Proof};
use crate::search::{ALONE, Search, rounds};
use crate::store::ProofStore;
use crate::worker::Worker;
use kauri_rules::Outcome;

/// Alpha-beta gets this fraction of a round, on one thread.
const ESTIMATE_SHARE: u64 = 8;
/// Each end of the bounds gets this fraction of the effort at the guess.
const END_SHARE: u64 = 24;
/// A move whose net is not asked for yet gets this fraction of a round.
const SIDE_SHARE: u64 = 96;

/// When bounds are narrow enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarginGoal {
    /// Those of the position meet.
    Position,
    /// Those of every move meet.
    Moves,
    /// Those on the cost of the move from this pit meet.
    Cost(u8),
}

impl Margins {
    /// Whether a search for `goal` could add nothing.
    pub fn meets(&self, goal: MarginGoal) -> bool {
        match goal {
            MarginGoal::Position => self.position.bounds.is_exact(),
            MarginGoal::Moves => self.pits().all(|pit| self.bounds(Subject::Move(pit)).is_exact()),
            MarginGoal::Cost(pit) => self.cost(pit).exact().is_some(),
        }
    }

    fn subjects(&self) -> impl Iterator<Item = Subject> + use<> {
        [Subject::Position].into_iter().chain(self.pits().map(Subject::Move))
    }

    /// Takes in a proof of the subject, made as if the mover at the root had this lead.
    fn add_proof(&mut self, subject: Subject, lead: i8, proof: &Proof) {
        let root = self.root.with_lead(lead);
        let of_move = |pit: u8| match subject {
            Subject::Position => proof.of_move(pit),
            Subject::Move(own) => MoveProof::new(&root, pit, proof).filter(|_| pit == own),
        };
        if subject == Subject::Position {
            self.position.has_outcome |= root == self.root;
            self.add(subject, NetBounds::of_outcome(&root, proof.outcome()));
        }
        for found in self.pits().filter_map(of_move) {
            let pit = usize::from(found.pit());
            self.add(Subject::Move(found.pit()), NetBounds::of_outcome(&root, found.outcome()));
            if lead == self.root.lead || (lead < self.root.lead) == (found.outcome() == Outcome::Win) {
                self.moves[pit].has_outcome = true;
                self.proofs[pit].get_or_insert(found);
            }
        }
    }

    /// Tries to prove the subject at a lead. Returns whether that succeeded.
    fn test(&mut self, worker: &mut Worker<impl ProofStore>, subject: Subject, lead: i8, effort: u64) -> bool {
        let root = self.root.with_lead(lead);
        let node = if let Subject::Move(pit) = subject { root.play(pit.into()).node } else { root };
        // Most tests are over before another thread could start.
        let mut proof = worker.prove(&node, effort.min(ALONE));
        if proof.is_none() && effort > ALONE {
            proof = worker.prove(&node, effort - ALONE);
        }
        proof.inspect(|proof| self.add_proof(subject, lead, proof)).is_some()
    }

    /// Tests the leads that `next` names, until one is too hard or about `effort` is spent.
    fn test_in_turn(
        &mut self,
        worker: &mut Worker<impl ProofStore>,
        subject: Subject,
        effort: u64,
        next: impl Fn(&Margins) -> i8,
    ) {
        let end = worker.effort + effort;
        while !self.bounds(subject).is_exact()
            && worker.effort < end
            && self.test(worker, subject, next(self), end - worker.effort)
        {}
    }

    /// Two proofs beside the true net settle it, so most effort goes to the guess. The rest closes in from both ends,
    /// where proofs are cheap, in case the time is too short for that.
    fn work_on(&mut self, worker: &mut Worker<impl ProofStore>, subject: Subject, goal: MarginGoal, effort: u64) {
        let lead = self.root.lead;
        let lacks_outcome = !self.proved(subject).has_outcome && self.bounds(subject).outcome(lead).is_none();
        let wants_outcome = lacks_outcome && !matches!(goal, MarginGoal::Cost(_)) && !self.bounds(subject).is_exact();
        if !wants_outcome || self.test(worker, subject, lead, effort) {
            self.test_in_turn(worker, subject, effort, |own| {
                own.bounds(subject).test_near(own.net(subject).centiseeds())
            });
        }
        self.close_in(worker, subject, effort / END_SHARE);
    }

    fn close_in(&mut self, worker: &mut Worker<impl ProofStore>, subject: Subject, effort: u64) {
        self.test_in_turn(worker, subject, effort, |own| own.bounds(subject).lowest_test());
        self.test_in_turn(worker, subject, effort, |own| own.bounds(subject).highest_test());
    }
}

impl<S: ProofStore> Search<'_, S> {
    /// Narrows the bounds of `margins`, which are of the search's position, until `goal` is met or the clock is up.
    /// `report` gets them after each round, with the nodes so far.
    pub fn narrow(&mut self, margins: &mut Margins, goal: MarginGoal, report: &mut dyn FnMut(&Margins, u64)) {
        for effort in rounds() {
            if margins.meets(goal) || self.shared.over() {
                break;
            }
            let worker = &mut self.next_round();
            let moves = margins.moves;
            margins.deepening.moves.retain(|scored| !moves[usize::from(scored.edge.pit)].bounds.is_exact());
            margins.deepening.advance_all(worker, effort / ESTIMATE_SHARE);
            for subject in margins.subjects() {
                let is_asked_for = match goal {
                    MarginGoal::Position => subject == Subject::Position,
                    MarginGoal::Moves => subject != Subject::Position,
                    MarginGoal::Cost(pit) => subject == Subject::Position || subject == Subject::Move(pit),
                };
                if margins.meets(goal) {
                    break;
                } else if is_asked_for {
                    margins.work_on(worker, subject, goal, effort);
                } else {
                    margins.close_in(worker, subject, effort / SIDE_SHARE);
                }
            }
            report(margins, worker.shared.nodes());
        }
    }
}

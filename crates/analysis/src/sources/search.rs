//! Evidence from the prover.

use crate::analysis::Horizon;
use kauri_prover::{Findings, MoveProof};
use kauri_rules::{Move, Outcome};

#[derive(Clone, Copy, Debug)]
pub struct Searched {
    outcome: Outcome,
    within: u16,
    via_tables: bool,
    is_advised: bool,
    makes_progress: bool,
}

impl Searched {
    /// The proof of the position, once its line has been read.
    pub fn of_position(findings: &Findings) -> Option<Searched> {
        let line = findings.line()?;
        Some(Searched {
            outcome: findings.proof()?.outcome(),
            within: line.within,
            via_tables: line.via_tables,
            is_advised: true,
            makes_progress: findings.makes_progress(),
        })
    }

    pub fn of_move(findings: &Findings, played: Move) -> Option<Searched> {
        if findings.line().is_some_and(|line| usize::from(line.pits[0]) == played.pit()) {
            return Searched::of_position(findings);
        }
        findings.move_proof(played.pit()).map(Searched::of_proof)
    }

    /// Of a move that is not the prover's advice.
    pub fn of_proof(proof: &MoveProof) -> Searched {
        Searched {
            outcome: proof.outcome(),
            within: proof.within(),
            via_tables: proof.via_tables(),
            is_advised: false,
            makes_progress: false,
        }
    }

    pub fn outcome(self) -> Outcome {
        self.outcome
    }

    /// The plies of the proof's longest line.
    pub fn within(self) -> u16 {
        self.within
    }

    /// Where the proof ends.
    pub fn horizon(self) -> Horizon {
        if self.via_tables { Horizon::Table } else { Horizon::End }
    }

    /// Whether the prover's line starts with this move.
    pub fn is_advised(self) -> bool {
        self.is_advised
    }

    /// Whether the move is proved to bring the win nearer.
    pub fn makes_progress(self) -> bool {
        self.makes_progress
    }
}

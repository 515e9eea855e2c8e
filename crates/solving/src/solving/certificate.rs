//! Writing what is proved as a certificate.

use super::Solving;
use crate::error::SolveError;
use crate::ledger::position_of;
use crate::margin;
use crate::progress::WritingProgress;
use kauri_analysis::{Book, Budget, Limits};
use kauri_prover::{CertificateError, Handicap, Node, Resources, forecast};
use kauri_rules::Position;
use std::io::Write;

/// A certificate's bytes depend on the size of its hash tables, so they have this one wherever memory allows.
const CERTIFICATE_HASH: usize = 128 << 20;
/// The nodes of a forecast, and about the bytes of certificate for each node of the search that it foresees.
const FORECAST_NODES: f32 = 5_000.0;
const BYTES_A_NODE: f32 = 0.15;

/// A rough guess at the bytes of a position's certificate, made in a few milliseconds.
pub fn estimated_certificate_bytes(position: &Position) -> u64 {
    (forecast(&Node::new(position), 0, FORECAST_NODES).nodes() * BYTES_A_NODE) as u64
}

impl Solving {
    /// The games that a certificate has a theorem for.
    fn games_to_certify(&self, position: &Position, limits: &Limits) -> Result<Vec<Handicap>, SolveError> {
        if !limits.margin {
            return Ok(vec![Handicap::NONE]);
        }
        let bounds = Some(margin::proved_bounds(&self.tree, &Node::new(position))).filter(|bounds| bounds.is_exact());
        Ok(margin::roots_of(position, bounds.ok_or(SolveError::Unfinished)?).map(|root| root.game).into())
    }

    /// Writes the certificate of a position that [`solve`](Self::solve) has proved; with `limits.margin`, of its net.
    pub fn write_certificate(
        &self,
        position: &Position,
        limits: &Limits,
        out: impl Write,
        progress: &mut dyn FnMut(WritingProgress),
    ) -> Result<(), SolveError> {
        if !position.is_full_game() {
            return Err(SolveError::Reduced);
        }
        let games = self.games_to_certify(position, limits)?;
        let budget = Budget::new(&*self.host, Book::EMPTY, limits, self.host.now());
        let threads = self.options.threads;
        // Each thread has a hash table for proofs that end in the tables, and one for those that do not.
        let hash_bytes = CERTIFICATE_HASH.min(self.options.hash_bytes / (2 * threads));
        let new_hash = || self.host.hash_table(hash_bytes, 2 * threads);
        let resources = Resources { tables: &budget, clock: &budget, threads, new_hash: &new_hash };
        let written = self.tree.write_certificate(position, &games, &resources, out, &mut |so_far| {
            progress(WritingProgress {
                share: so_far.share,
                positions: so_far.positions,
                estimated_positions: so_far.estimated_positions,
            });
        });
        budget.finish(written)?.map_err(|error| match error {
            CertificateError::Unproved | CertificateError::Stopped => SolveError::Unfinished,
            CertificateError::Refuted(node) => self.ledger.blame(&self.tree, &[node], position, "a new search"),
            CertificateError::Endless(node) => SolveError::Endless(position_of(&node, position)),
            CertificateError::Io(error) => SolveError::Output(error),
        })
    }
}

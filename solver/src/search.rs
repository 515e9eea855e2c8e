//! Running the prover on one position, and wording its findings as an analysis.

use crate::analysis::{Analysis, Estimate, SearchStats, Source};
use crate::host::Host;
use crate::known::Known;
use crate::quick;
use kauri_prover::{Findings, Goal, HashTable, Line, Node, Search};
use kauri_rules::{Move, Outcome, Position};
use kauri_tablebase::TableError;
use std::time::{Duration, Instant};

const REPORT_EVERY: Duration = Duration::from_millis(150);

/// Whether the position itself needs no search.
fn is_looked_up(base: &Analysis) -> bool {
    base.quickest || matches!(base.source, Source::Table | Source::Book)
}

impl Host<'_> {
    /// Adds what a search finds to `base`, which is what the tables, the book and the rules say.
    pub fn search(
        self,
        hash: &mut HashTable,
        threads: usize,
        base: &Analysis,
        progress: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis, TableError> {
        let goal = Goal { position: !is_looked_up(base), moves: !self.limits.position_only, depth: self.limits.depth };
        let mut reported = self.started;
        let findings =
            Search::new(&Node::new(&base.position), hash, &self, &self, threads).analyse(goal, &mut |so_far| {
                if reported.elapsed() >= REPORT_EVERY {
                    reported = Instant::now();
                    match self.analysis(base, so_far) {
                        Ok(analysis) => progress(&analysis),
                        Err(error) => drop(self.error.set(error)),
                    }
                }
            });
        let analysis = self.analysis(base, &findings);
        self.finish(analysis)?
    }

    /// The moves of a line, played on through the tables.
    fn played_out(&self, start: &Position, line: &Line) -> Result<Vec<Move>, TableError> {
        let (mut position, mut moves) = (*start, Vec::new());
        for &pit in &line.pits {
            let (played, sowing) = position
                .sowings()
                .find(|(played, _)| played.pit() == usize::from(pit))
                .expect("a proof's moves are legal");
            moves.push(played);
            position = sowing.position;
        }
        if !self.limits.without_line {
            moves.extend(self.tables.files.best_line(&position)?);
        }
        Ok(moves)
    }

    fn analysis(&self, base: &Analysis, findings: &Findings) -> Result<Analysis, TableError> {
        let mut analysis = base.clone();
        analysis.search =
            Some(SearchStats { depth: findings.depth(), nodes: findings.nodes(), elapsed: self.started.elapsed() });
        let proved = findings.proof().zip(findings.line()).filter(|_| !base.quickest);
        let line_of =
            |played: Move| proved.map(|(_, line)| line).filter(|line| played.pit() == usize::from(line.pits[0]));
        for m in analysis.moves.iter_mut().filter(|m| !base.quickest || m.within.is_none()) {
            if let Some(proof) = findings.move_proof(m.played.pit()) {
                let within = line_of(m.played).map_or(proof.within(), |line| line.within);
                (m.outcome, m.within) = (Some(proof.outcome()), m.value.is_none().then_some(within.into()));
                m.within =
                    m.within.filter(|_| base.source != Source::Book && self.book.at(&m.sowing.position).is_none());
            }
        }
        // A proof that ends in a table may be shorter than the quickest win, but its game is not.
        for (m, before) in analysis.moves.iter_mut().zip(&base.moves).filter(|_| base.quickest) {
            m.within = before.within.or(m.within.filter(|&within| Some(within) > base.within));
        }
        let is_searched_quick = base.quickest && base.source == Source::Search;
        analysis.moves.sort_by_key(|m| {
            // A win in the tables is the plainest of proofs, but not the quickest of wins.
            let within = m.within.map_or(if base.quickest { i64::MAX } else { 1 }, i64::from);
            let promise = || findings.promising_pits().position(|pit| pit == m.played.pit()).unwrap_or(6) as i64;
            let (class, rank) = match m.outcome {
                Some(Outcome::Win) => (0, within),
                None => (1, promise()),
                Some(Outcome::Loss) => (2, -within),
            };
            (line_of(m.played).is_none(), class, if is_looked_up(base) && !is_searched_quick { 0 } else { rank })
        });
        if let Some((proof, line)) = proved {
            (analysis.source, analysis.outcome) = (Source::Search, Some(proof.outcome()));
            (analysis.within, analysis.via_tables) = (Some(line.within.into()), line.via_tables);
            analysis.progress = findings.makes_progress();
            analysis.line = self.played_out(&base.position, line)?;
            quick::shorten_line(&mut analysis);
        } else if analysis.outcome.is_none() {
            let centiseeds = findings.estimated_margin();
            analysis.estimate = analysis.moves.first().map(|m| Estimate { centiseeds, suggested: m.played });
        }
        Ok(analysis)
    }
}

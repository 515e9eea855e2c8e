//! Running the prover with real tables and a real clock, and wording its findings as an analysis.

use crate::analysis::{Analysis, Estimate, SearchStats, Source};
use crate::limits::Limits;
use crate::tables::Tables;
use kauri_prover::{Clock, Endgames, Findings, Goal, HashTable, Line, Node, Search};
use kauri_rules::{Board, Move, Outcome, Position, Value};
use kauri_tablebase::TableError;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const REPORT_EVERY: Duration = Duration::from_millis(150);

/// The tables and the clock of one search.
pub struct Host<'a> {
    tables: &'a Tables,
    limits: &'a Limits,
    started: Instant,
    /// The first table error, which ends the search.
    error: OnceLock<TableError>,
}

impl Endgames for Host<'_> {
    fn covers(&self, cowries: u8, seeds: u8) -> bool {
        self.tables.covers(cowries, seeds)
    }

    fn value(&self, board: &Board) -> Option<Value> {
        self.tables.files.board_value(board).map_err(|error| self.error.set(error)).ok()?
    }
}

impl Clock for Host<'_> {
    fn is_up(&self, nodes: u64) -> bool {
        self.error.get().is_some()
            || self.limits.is_stopped()
            || self.limits.nodes.is_some_and(|most| nodes >= most)
            || self.limits.time.is_some_and(|time| self.started.elapsed() >= time)
    }
}

impl<'a> Host<'a> {
    pub fn new(tables: &'a Tables, limits: &'a Limits, started: Instant) -> Host<'a> {
        Host { tables, limits, started, error: OnceLock::new() }
    }

    /// Adds what a search finds to `base`, which is what the tables and the rules say.
    pub fn search(
        self,
        hash: &mut HashTable,
        threads: usize,
        base: &Analysis,
        progress: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis, TableError> {
        let goal = Goal {
            position: base.source != Source::Table,
            moves: !self.limits.position_only,
            depth: self.limits.depth,
        };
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
        self.error.into_inner().map_or(analysis, Err)
    }

    /// The moves of a line, played on through the tables.
    fn played_out(&self, start: &Position, line: &Line) -> Result<Vec<Move>, TableError> {
        let (mut position, mut moves) = (*start, Vec::new());
        for &pit in &line.pits {
            let (played, sowing) =
                position.sowings().find(|(played, _)| played.pit() == usize::from(pit)).expect("a proof's moves are legal");
            moves.push(played);
            position = sowing.position;
        }
        moves.extend(self.tables.files.best_line(&position)?);
        Ok(moves)
    }

    fn analysis(&self, base: &Analysis, findings: &Findings) -> Result<Analysis, TableError> {
        let mut analysis = base.clone();
        analysis.search =
            Some(SearchStats { depth: findings.depth(), nodes: findings.nodes(), elapsed: self.started.elapsed() });
        let proved = findings.proof().zip(findings.line());
        let line_of = |played: Move| findings.line().filter(|line| played.pit() == usize::from(line.pits[0]));
        for m in &mut analysis.moves {
            if let Some(proof) = findings.move_proof(m.played.pit()) {
                let within = line_of(m.played).map_or(proof.within(), |line| line.within);
                (m.outcome, m.within) = (Some(proof.outcome()), m.value.is_none().then_some(within.into()));
            }
        }
        analysis.moves.sort_by_key(|m| {
            let within = m.within.map_or(1, i64::from);
            let promise = || findings.promising_pits().position(|pit| pit == m.played.pit()).unwrap_or(6) as i64;
            let (class, rank) = match m.outcome {
                Some(Outcome::Win) => (0, within),
                None => (1, promise()),
                Some(Outcome::Loss) => (2, -within),
            };
            (line_of(m.played).is_none(), class, if base.source == Source::Table { 0 } else { rank })
        });
        if let Some((proof, line)) = proved {
            (analysis.source, analysis.outcome) = (Source::Search, Some(proof.outcome()));
            (analysis.within, analysis.via_tables) = (Some(line.within.into()), line.via_tables);
            analysis.progress = findings.makes_progress();
            analysis.line = self.played_out(&base.position, line)?;
        } else if analysis.outcome.is_none() {
            let centiseeds = findings.estimated_margin();
            analysis.estimate = analysis.moves.first().map(|m| Estimate { centiseeds, suggested: m.played });
        }
        Ok(analysis)
    }
}

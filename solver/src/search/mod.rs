//! The prover: proof-number search for the outcome, and a little alpha-beta for an estimate in case it fails.

mod alphabeta;
mod hash;
mod haste;
mod line;
pub mod net;
pub mod node;
mod numbers;
mod team;
mod worker;

pub(crate) use hash::HashTable;

use crate::{Analysis, Estimate, Limits, Move, Outcome, SearchStats, Source, TableError, Tables};
use alphabeta::WON;
use haste::{Advice, Haste};
use node::{Edge, Node, Proof};
use std::time::{Duration, Instant};
use team::Team;
use worker::{Shared, Worker};

/// The effort of the first round and of the longest. Reports are made between rounds.
const FIRST_ROUND: u64 = 4096;
const LONGEST_ROUND: u64 = 1 << 19;
/// Alpha-beta gets this fraction of each round of the calling thread.
const ESTIMATE_SHARE: u64 = 6;
const REPORT_EVERY: Duration = Duration::from_millis(150);

/// What a search works with.
pub(crate) struct Means<'a> {
    pub hash: &'a HashTable,
    pub tables: &'a Tables,
    pub limits: &'a Limits,
    pub threads: usize,
    pub started: Instant,
}

/// The state of iterative deepening at the root.
struct Deepening {
    /// The moves not proved lost, most promising first, each with its score at a glance.
    moves: Vec<(i32, Edge)>,
    depth: u32,
    score: i32,
    /// The last score that was a margin, not a win or a loss.
    margin: i32,
}

impl Deepening {
    fn new(worker: &mut Worker, root: &Node) -> Deepening {
        let mut moves: Vec<_> = root.edges().map(|edge| (worker.glance(&edge), edge)).collect();
        moves.sort_by_key(|&(glance, _)| -glance);
        let score = moves.first().map_or(0, |best| best.0);
        Deepening { moves, depth: 1, score, margin: score }
    }

    fn advance(&mut self, worker: &mut Worker, effort: u64) {
        worker.allow(effort);
        let deepest = worker.shared.limits.depth.unwrap_or(u32::MAX).min(alphabeta::DEEPEST);
        while self.depth < deepest
            && self.score.abs() < WON
            && let Some((index, score)) = worker.best_of(&self.moves, self.depth + 1, -WON, WON)
        {
            self.moves[..=index].rotate_right(1);
            (self.depth, self.score) = (self.depth + 1, score);
            self.margin = if score.abs() < WON { score } else { score.signum() * self.margin.abs().max(100) };
        }
    }
}

/// One call of the solver.
struct Session<'a> {
    team: Team<'a>,
    /// What the tables and the rules said.
    base: Analysis,
    root: Node,
    proof: Option<Proof>,
    /// By pit, for the player who makes the move.
    move_proofs: [Option<Proof>; 6],
    deepening: Deepening,
    advice: Option<Advice>,
    /// A line, and the proof of its first move as widened by it.
    line: Option<(Vec<Move>, Proof)>,
    reported: Instant,
}

/// Adds to `base`, which has a move with no outcome, what a search finds.
pub(crate) fn search(
    means: &Means,
    base: Analysis,
    progress: &mut dyn FnMut(&Analysis),
) -> Result<Analysis, TableError> {
    let root = Node::new(&base.position);
    let shared = Shared::new(means, &root);
    let mut team = Team::new(&shared);
    let deepening = Deepening::new(&mut team.main, &root);
    team.main.visit(1);
    let (move_proofs, reported) = ([None; 6], means.started);
    let mut session =
        Session { team, base, root, proof: None, move_proofs, deepening, advice: None, line: None, reported };
    let analysis = session.run(progress);
    drop(session);
    shared.error.into_inner().map_or(analysis, Err)
}

/// Whether alpha-beta alone proves an undecided position within the limits, and its nodes. For comparison only.
pub(crate) fn alpha_beta_alone(means: &Means, root: &Node) -> Result<(Option<Outcome>, u64), TableError> {
    let shared = Shared::new(means, root);
    let mut worker = Worker::new(&shared);
    let mut deepening = Deepening::new(&mut worker, root);
    deepening.advance(&mut worker, u64::MAX);
    worker.poll();
    let found = ((deepening.score.abs() == WON).then(|| Outcome::win_if(deepening.score > 0)), shared.nodes());
    shared.error.into_inner().map_or(Ok(found), Err)
}

impl Session<'_> {
    fn run(&mut self, progress: &mut dyn FnMut(&Analysis)) -> Result<Analysis, TableError> {
        let shared = self.team.main.shared;
        let searched = self.base.source != Source::Table;
        let rounds = || std::iter::successors(Some(FIRST_ROUND), |effort| Some(LONGEST_ROUND.min(2 * effort)));
        self.gather();
        for effort in rounds() {
            if self.proof.is_some() || !searched || shared.over() {
                break;
            }
            self.team.make_room();
            let estimate = |main: &mut Worker| self.deepening.advance(main, effort / ESTIMATE_SHARE);
            self.proof = self.team.prove_and(&self.root, effort, estimate);
            self.gather();
            self.report(progress);
            if shared.limits.depth.is_some_and(|depth| self.deepening.depth >= depth.min(alphabeta::DEEPEST)) {
                break;
            }
        }
        self.find_line()?;

        let mut haste = Haste::default();
        // A depth limit means nothing to proof-number search, so it leaves the other moves a few short rounds.
        for effort in rounds().take(shared.limits.depth.map_or(usize::MAX, |depth| depth as usize / 2)) {
            let hurry =
                searched && self.advice.is_none() && self.proof.is_some_and(|proof| proof.outcome == Outcome::Win);
            let open: Vec<Edge> =
                self.root.edges().filter(|edge| self.move_proofs[usize::from(edge.pit)].is_none()).collect();
            let unproved = searched && self.proof.is_none();
            if unproved || shared.limits.position_only || shared.over() || (open.is_empty() && !hurry) {
                break;
            }
            self.team.make_room();
            if hurry {
                self.advice = haste.advance(&mut self.team, &self.root, 2 * effort);
                self.advice.inspect(|advice| self.team.record(&self.root, advice.proof));
            }
            for edge in open {
                self.move_proofs[usize::from(edge.pit)] =
                    self.team.prove(&edge.node, effort).map(|proof| edge.back(proof));
                self.report(progress);
            }
            self.gather();
            self.find_line()?;
            self.report(progress);
        }
        self.team.main.poll();
        self.team.count_load();
        Ok(self.analysis())
    }

    /// Collects the proofs of the moves, and from them that of the position.
    fn gather(&mut self) {
        let shared = self.team.main.shared;
        for m in &self.base.moves {
            let edge = self.root.play(m.played.pit());
            let found = [
                self.move_proofs[m.played.pit()],
                shared.known(&edge.node).map(|proof| edge.back(proof)),
                m.outcome.map(|outcome| Proof { outcome, within: 1, via_tables: true, pit: edge.pit }),
                self.proof
                    .filter(|proof| proof.within > 0 && (proof.outcome == Outcome::Loss || proof.pit == edge.pit)),
                self.advice.map(|advice| advice.proof).filter(|proof| proof.pit == edge.pit),
            ];
            let shortest = found.into_iter().flatten().min_by_key(|proof| proof.length());
            self.move_proofs[m.played.pit()] = shortest.map(|proof| Proof { pit: edge.pit, ..proof });
        }
        let proofs = || self.base.moves.iter().map(|m| self.move_proofs[m.played.pit()]);
        let wins = proofs().flatten().filter(|proof| proof.outcome == Outcome::Win);
        let progresses = |proof: &Proof| match self.advice {
            Some(Advice { any_capture: true, .. }) => self.root.play(proof.pit.into()).node.seeds < self.root.seeds,
            advice => advice.is_none_or(|advice| advice.proof.pit == proof.pit),
        };
        let all_lost = || proofs().try_fold(Proof::leaf(Outcome::Loss, false), |all, proof| Some(all.and(proof?)));
        self.proof = wins.filter(progresses).min_by_key(|proof| proof.length()).or_else(all_lost);

        if self.proof.is_none() {
            let open = |edge: &Edge| self.move_proofs[usize::from(edge.pit)].is_none();
            let refuted = self.deepening.moves.first().is_some_and(|(_, edge)| !open(edge));
            self.deepening.moves.retain(|(_, edge)| open(edge));
            if refuted {
                let score = self.deepening.moves[0].0;
                (self.deepening.depth, self.deepening.score, self.deepening.margin) = (1, score, score);
            }
        }
    }

    /// The proof of the move to play: the advised win, or the longest defence.
    fn first_move(&self) -> Option<Proof> {
        let proof = self.proof.filter(|_| self.base.source != Source::Table)?;
        if proof.outcome == Outcome::Win {
            return Some(proof);
        }
        let defences = self.base.moves.iter().rev().filter_map(|m| self.move_proofs[m.played.pit()]);
        defences.max_by_key(|defence| defence.within).map(|longest| Proof { pit: longest.pit, ..proof })
    }

    fn find_line(&mut self) -> Result<(), TableError> {
        if let Some(first) = self.first_move()
            && self.line.as_ref().is_none_or(|(_, old)| old.pit != first.pit || first.within < old.within)
        {
            self.line = Some(line::follow(&mut self.team, &self.base.position, first)?);
        }
        Ok(())
    }

    fn report(&mut self, progress: &mut dyn FnMut(&Analysis)) {
        if self.reported.elapsed() >= REPORT_EVERY {
            self.reported = Instant::now();
            progress(&self.analysis());
        }
    }

    fn analysis(&self) -> Analysis {
        let shared = self.team.main.shared;
        let mut analysis = self.base.clone();
        analysis.search =
            Some(SearchStats { depth: self.deepening.depth, nodes: shared.nodes(), elapsed: shared.started.elapsed() });
        let first = self.line.as_ref().map(|&(_, proof)| proof).or(self.first_move());
        for m in &mut analysis.moves {
            let proof =
                first.filter(|first| usize::from(first.pit) == m.played.pit()).or(self.move_proofs[m.played.pit()]);
            m.outcome = proof.map(|proof| proof.outcome);
            m.within = proof.filter(|_| m.value.is_none()).map(|proof| proof.within.into());
        }
        analysis.moves.sort_by_key(|m| {
            let pit = m.played.pit() as u8;
            let within = m.within.map_or(1, i64::from);
            let promise = || self.deepening.moves.iter().position(|(_, edge)| edge.pit == pit).unwrap_or(6) as i64;
            let (class, rank) = match m.outcome {
                Some(Outcome::Win) => (0, within),
                None => (1, promise()),
                Some(Outcome::Loss) => (2, -within),
            };
            (first.is_none_or(|first| first.pit != pit), class, if analysis.source == Source::Table { 0 } else { rank })
        });
        if let Some(first) = first {
            (analysis.source, analysis.outcome) = (Source::Search, Some(first.outcome));
            (analysis.within, analysis.via_tables) = (Some(first.within.into()), first.via_tables);
            let captures = self.root.play(first.pit.into()).node.seeds < self.root.seeds;
            analysis.progress =
                first.outcome == Outcome::Win && (captures || first.within == 1 || self.advice.is_some());
            analysis.line = self.line.as_ref().map_or(Vec::new(), |(line, _)| line.clone());
        } else if analysis.outcome.is_none() {
            let (lead, seeds) = (100 * i32::from(self.root.lead), 100 * i32::from(self.root.seeds));
            let centiseeds = self.deepening.margin.clamp(lead - seeds, lead + seeds);
            analysis.estimate = analysis.moves.first().map(|m| Estimate { centiseeds, suggested: m.played });
        }
        analysis
    }
}

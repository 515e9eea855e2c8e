//! Judging the moves of a game from tables and proofs.

use crate::cost::MoveCost;
use crate::grading::{Grade, Grading, Verdict};
use kauri_analysis::{
    Analyser, Analysis, Centiseeds, Estimate, Limits, MarginGoal, NetBounds, Subject, is_best_by_length, loses_sooner,
};
use kauri_records::{Game, Ply};
use kauri_rules::{Move, Outcome, Position, Side, Value};
use kauri_tablebase::TableError;
use std::ops::Range;
use std::time::Duration;

/// A move's cost gets what the verdict leaves of the limits, but no less and no more than these shares of them.
const LEAST_COST_SHARE: f64 = 0.0625;
const MOST_COST_SHARE: f64 = 0.5;
/// Nor does it get more than this, since a net can take hours where the winner takes a moment.
const COST_NODES: u64 = 4_000_000;
/// A likely blunder takes the guessed final margin from at least this to at most its negative.
const CLEAR_MARGIN: Centiseeds = 100;

/// What an earlier grading proved of a move, for the player who made it.
#[derive(Clone, Debug, Default)]
pub struct Earlier {
    /// The result before the move.
    pub before: Option<Outcome>,
    /// The result after it.
    pub after: Option<Outcome>,
    /// Other moves that win.
    pub better: Vec<Move>,
    /// What it gave up.
    pub cost: Option<MoveCost>,
}

/// What is known of one position of the game.
struct Judged {
    position: Position,
    value: Option<Value>,
    winner: Option<Side>,
    winning: Vec<Move>,
    estimate: Option<Estimate>,
    /// The share of the limits that its search took.
    spent: f64,
}

/// Grades one game.
pub struct Grader<'a> {
    analyser: &'a mut Analyser,
    game: &'a Game,
    limits: Limits,
    /// The positions that may be searched, by the plies before them.
    searched: Range<usize>,
    earlier: &'a [Earlier],
}

/// Whether a move to `next` gives up table value, and is not best by the length of the game either.
pub fn is_inaccurate(position: &Position, next: &Position, best: Value, got: Value) -> bool {
    got < best && !is_best_by_length(position, next, best.outcome(position.lead()))
}

/// The moves of `keeping_value` that hold out as long as the one to `played`, or else the longest defences.
fn defences(position: &Position, played: &Position, keeping_value: &[Move]) -> Vec<Move> {
    let winner = position.to_move().opponent();
    let mut moves: Vec<Move> = position
        .sowings()
        .filter(|(other, sowing)| keeping_value.contains(other) && !loses_sooner(&sowing.position, played, winner))
        .map(|(other, _)| other)
        .collect();
    if moves.is_empty() {
        let longest = position.sowings().filter(|(_, next)| is_best_by_length(position, &next.position, Outcome::Loss));
        moves.extend(longest.map(|(other, _)| other));
    }
    moves
}

/// The limits for a move's cost, once its verdict has taken the share `spent` of those of its position.
pub fn cost_limits(limits: &Limits, spent: f64) -> Limits {
    let mut limits = limits.share((1.0 - spent).clamp(LEAST_COST_SHARE, MOST_COST_SHARE));
    limits.nodes = Some(limits.nodes.map_or(COST_NODES, |nodes| nodes.min(COST_NODES)));
    limits
}

fn seems_to_throw_the_win(position: &Position, cost: &MoveCost) -> bool {
    let margin_after = 100 * Centiseeds::from(position.lead()) + cost.net.centiseeds();
    margin_after <= -CLEAR_MARGIN && margin_after + cost.seeds.centiseeds() >= CLEAR_MARGIN
}

impl<'a> Grader<'a> {
    /// `limits` apply to each position; a blunder gets them once more, to find the other winning moves.
    pub fn new(analyser: &'a mut Analyser, game: &'a Game, limits: &Limits) -> Grader<'a> {
        let limits = limits.clone().with_line(false).with_margin(false);
        Grader { analyser, game, limits, searched: 0..usize::MAX, earlier: &[] }
    }

    /// Takes what was proved of each move on trust, and searches only the positions after these numbers of plies.
    #[must_use]
    pub fn going_on_from(self, earlier: &'a [Earlier], searched: Range<usize>) -> Grader<'a> {
        Grader { earlier, searched, ..self }
    }

    /// Judges every move. `progress` is told how many positions are done and how many there are. Each is visited for
    /// its winner and again for its move's cost, and either visit counts as half.
    pub fn grade(mut self, progress: &mut dyn FnMut(usize, usize)) -> Result<Grading, TableError> {
        let mut positions = self.look_up()?;
        let all = positions.len();
        // Later proofs help earlier ones.
        for at in (0..all).rev() {
            progress((all - 1 - at) / 2, all);
            self.prove(&mut positions, at)?;
        }
        for at in 0..all - 1 {
            let Judged { position, winner, .. } = positions[at];
            // Every move from a lost position loses, and an only move changes nothing.
            if winner == Some(position.to_move().opponent()) || position.moves().count() == 1 {
                positions[at + 1].winner = positions[at + 1].winner.or(winner);
            }
        }
        let mut moves = Vec::with_capacity(all - 1);
        let mut later_net = None;
        for (at, ply) in self.game.plies.iter().enumerate().rev() {
            progress(all - 1 - at / 2, all);
            let next_winner = positions[at + 1].winner;
            let cost = self.cost(at, &positions[at], next_winner, &mut later_net)?;
            moves.push(self.judge(at, ply, &positions[at], next_winner, cost)?);
        }
        moves.reverse();
        progress(all, all);
        Ok(Grading { moves, winners: positions.iter().map(|judged| judged.winner).collect() })
    }

    /// What the tables, the rules and the earlier grading say of each position.
    fn look_up(&self) -> Result<Vec<Judged>, TableError> {
        let tables = self.analyser.host().tables();
        let mut positions = Vec::new();
        for position in self.game.positions() {
            let value = tables.value(&position)?;
            let by_table = value.map(|value| value.outcome(position.lead()).winner(position.to_move()));
            let winner = by_table.or(position.winner());
            positions.push(Judged { position, value, winner, winning: Vec::new(), estimate: None, spent: 0.0 });
        }
        for (at, (earlier, ply)) in self.earlier.iter().zip(&self.game.plies).enumerate() {
            for (judged, outcome) in positions[at..].iter_mut().zip([earlier.before, earlier.after]) {
                judged.winner = judged.winner.or(outcome.map(|outcome| outcome.winner(ply.played.side())));
            }
            positions[at].winning.clone_from(&earlier.better);
        }
        Ok(positions)
    }

    /// A search, or just the book if the limits allow none.
    fn search(&mut self, at: usize, position: &Position, limits: Limits) -> Result<Option<Analysis>, TableError> {
        if self.searched.contains(&at) && limits.allow_search() && !limits.is_stopped(&**self.analyser.host()) {
            self.analyser.analyse(position, &limits).map(Some)
        } else if self.analyser.book().contains(position) {
            self.analyser.analyse(position, &limits.with_time(Duration::ZERO)).map(Some)
        } else {
            Ok(None)
        }
    }

    fn prove(&mut self, positions: &mut [Judged], at: usize) -> Result<(), TableError> {
        let position = positions[at].position;
        let mover = position.to_move();
        let next_winner = positions.get(at + 1).and_then(|next| next.winner);
        let implied = next_winner.filter(|&next| next == mover || position.moves().count() == 1);
        positions[at].winner = positions[at].winner.or(implied);
        if positions[at].winner.is_some() {
            return Ok(());
        }
        let Some(analysis) = self.search(at, &position, self.limits.clone().with_position_only(true))? else {
            return Ok(());
        };
        positions[at].winner = analysis.winner();
        positions[at].estimate = analysis.estimate;
        positions[at].spent = self.share_spent(&analysis);
        positions[at].winning.extend(analysis.moves_with(Outcome::Win));
        let played = self.game.plies.get(at).map(|ply| ply.played);
        if let Some(outcome) = analysis.moves.iter().find(|m| Some(m.played) == played).and_then(|m| m.outcome) {
            positions[at + 1].winner = Some(outcome.winner(mover));
        }
        Ok(())
    }

    fn share_spent(&self, analysis: &Analysis) -> f64 {
        let stats = analysis.search.unwrap_or_default();
        let of_time = self.limits.time.map_or(0.0, |time| stats.elapsed.div_duration_f64(time));
        let of_nodes = self.limits.nodes.map_or(0.0, |nodes| stats.nodes as f64 / nodes as f64);
        // A limit of zero gives no number, and `max` leaves that out.
        of_time.max(of_nodes).max(0.0)
    }

    /// The cost of the move after `at` plies. `net` has the bounds of the next position, and gets those of this one.
    fn cost(
        &mut self,
        at: usize,
        from: &Judged,
        next_winner: Option<Side>,
        net: &mut Option<NetBounds>,
    ) -> Result<MoveCost, TableError> {
        let played = self.game.plies[at].played;
        let pit = played.pit() as u8;
        let later_net = net.take();
        let is_searched = self.searched.contains(&at) && self.searched.contains(&(at + 1));
        if let Some(earlier) = self.earlier.get(at).and_then(|earlier| earlier.cost.clone()).filter(|_| !is_searched) {
            return Ok(earlier);
        }
        let for_mover = |winner: Side| Outcome::win_if(winner == played.side());
        let mut margins = self.analyser.margins(&from.position)?;
        if let Some(winner) = from.winner {
            margins.add_outcome(Subject::Position, for_mover(winner));
        }
        if let Some(winner) = next_winner {
            margins.add_outcome(Subject::Move(pit), for_mover(winner));
        }
        for winning in &from.winning {
            margins.add_outcome(Subject::Move(winning.pit() as u8), Outcome::Win);
        }
        if let Some(later_net) = later_net {
            margins.add_after_move(pit, later_net);
        }
        if is_searched {
            let limits = cost_limits(&self.limits, from.spent);
            self.analyser.narrow(&mut margins, MarginGoal::Cost(pit), &limits)?;
        }
        *net = Some(margins.bounds(Subject::Position));
        Ok(MoveCost::of(&from.position, played, &margins))
    }

    fn judge(
        &mut self,
        at: usize,
        ply: &Ply,
        from: &Judged,
        next_winner: Option<Side>,
        move_cost: MoveCost,
    ) -> Result<Grade, TableError> {
        let mover = from.position.to_move();
        let for_mover = |winner: Side| Outcome::win_if(winner == mover);
        let before = from.winner.map(for_mover);
        let after = next_winner.map(for_mover);
        let value_after = self.analyser.host().tables().move_value(mover, &ply.sowing)?;
        let verdict = match (before.zip(after), from.value.zip(value_after)) {
            (None, _) => Verdict::Unknown,
            (Some((Outcome::Win, Outcome::Loss)), _) => Verdict::Blunder,
            (_, Some((best, got))) if is_inaccurate(&from.position, &ply.sowing.position, best, got) => {
                Verdict::Inaccuracy
            }
            (_, Some(_)) => Verdict::Optimal,
            (_, None) => Verdict::Sound,
        };
        let mut better = Vec::new();
        if matches!(verdict, Verdict::Blunder | Verdict::Inaccuracy) {
            better = self.keeping_value(from)?;
        }
        if verdict == Verdict::Inaccuracy && before == Some(Outcome::Loss) {
            better = defences(&from.position, &ply.sowing.position, &better);
        }
        if verdict == Verdict::Blunder && better.is_empty() {
            better = self.winning(at, from)?;
        }
        let estimate = from.estimate.filter(|_| before.is_none());
        Ok(Grade {
            played: ply.played,
            verdict,
            before,
            after,
            value_before: from.value,
            value_after,
            better,
            estimate,
            likely_blunder: verdict == Verdict::Unknown && seems_to_throw_the_win(&from.position, &move_cost),
            move_cost,
        })
    }

    /// The moves that keep the table value.
    fn keeping_value(&self, from: &Judged) -> Result<Vec<Move>, TableError> {
        let mut moves = Vec::new();
        for (played, sowing) in from.position.sowings().filter(|_| from.value.is_some()) {
            if self.analyser.host().tables().move_value(from.position.to_move(), &sowing)? == from.value {
                moves.push(played);
            }
        }
        Ok(moves)
    }

    /// The moves that are proved to win.
    fn winning(&mut self, at: usize, from: &Judged) -> Result<Vec<Move>, TableError> {
        let mut moves = from.winning.clone();
        if let Some(analysis) = self.search(at, &from.position, self.limits.clone().with_position_only(false))? {
            moves.extend(analysis.moves_with(Outcome::Win));
        }
        moves.sort();
        moves.dedup();
        Ok(moves)
    }
}

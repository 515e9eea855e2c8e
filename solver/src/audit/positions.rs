//! Counting the wins kept in single positions, by one player or by several on the same positions.

use super::case::{Case, Group};
use super::judge::{AuditError, Judge};
use super::mistakes::Mistake;
use super::paired::Paired;
use super::share::Share;
use crate::quick;
use kauri_rules::{Move, Outcome, Position};
use std::collections::BTreeMap;

/// What became of some won positions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Counts {
    /// The position after the player's move is proved won too.
    pub kept: u64,
    /// It is proved lost.
    pub thrown: u64,
    /// It is not proved either way.
    pub unknown: u64,
    /// What a random mover would keep and throw, on average.
    random: [f64; 2],
}

impl Counts {
    /// The wins kept, of those judged.
    pub fn share(self) -> Share {
        Share { hits: self.kept, trials: self.kept + self.thrown }
    }

    /// The share that a player who draws each move at random would get on the same positions.
    pub fn random_share(self) -> Option<f64> {
        let [kept, thrown] = self.random;
        (kept > 0.0).then(|| kept / (kept + thrown))
    }
}

/// One player's figures.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// Of all positions asked.
    pub all: Counts,
    /// The same by group.
    pub groups: BTreeMap<Group, Counts>,
    /// Wins kept with less than the table value.
    pub inaccuracies: u64,
    /// The ten worst.
    pub mistakes: Vec<Mistake>,
}

impl Tally {
    fn add(&mut self, case: &Case, played: Move) -> Option<Outcome> {
        let (position, chosen) = (case.position(), case.judged(played)?);
        for counts in [&mut self.all, self.groups.entry(case.group).or_default()] {
            match chosen.outcome {
                Some(Outcome::Win) => counts.kept += 1,
                Some(Outcome::Loss) => counts.thrown += 1,
                None => counts.unknown += 1,
            }
            counts.random.iter_mut().zip(case.chances).for_each(|(sum, chance)| *sum += chance);
        }
        let values = case.analysis.value.zip(chosen.value);
        if chosen.outcome == Some(Outcome::Loss) {
            let better = case.analysis.moves_with(Outcome::Win).collect();
            let cost = values.map(|(best, got)| best.net.abs_diff(got.net));
            Mistake { position, played, better, cost }.add_to(&mut self.mistakes);
        } else if values.is_some_and(|(best, got)| got < best) {
            self.inaccuracies += u64::from(!quick::is_quickest(&position, &chosen.sowing.position));
        }
        chosen.outcome
    }
}

/// One position of a [`Trial`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The position.
    pub position: Position,
    /// The moves that are proved to win.
    pub winning: Vec<Move>,
    /// Each player's move, and its proved result.
    pub played: Vec<(Move, Option<Outcome>)>,
}

/// The figures of an audit on single positions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// One for each player.
    pub tallies: Vec<Tally>,
    /// One for each position.
    pub rows: Vec<Row>,
    /// Positions that are decided, lost or not proved, and so were not asked.
    pub not_won: u64,
}

impl Trial {
    /// A trial of this many players, with no position yet.
    pub fn new(players: usize) -> Trial {
        Trial { tallies: vec![Tally::default(); players], rows: Vec::new(), not_won: 0 }
    }

    /// Judges and counts the moves that [`Case::ask`] got, one from each player.
    pub fn add<E>(&mut self, judge: &mut Judge, mut case: Case, moves: &[Move]) -> Result<(), AuditError<E>> {
        case.analysis.moves.iter_mut().filter(|m| moves.contains(&m.played)).try_for_each(|m| judge.settle(m, None))?;
        let played = self.tallies.iter_mut().zip(moves).map(|(tally, &played)| (played, tally.add(&case, played)));
        let mut winning: Vec<Move> = case.analysis.moves_with(Outcome::Win).collect();
        winning.sort();
        self.rows.push(Row { position: case.position(), winning, played: played.collect() });
        Ok(())
    }

    /// The first player against the second, on the positions where both moves are judged. `None` unless there are two.
    pub fn paired(&self) -> Option<Paired> {
        let mut paired = (self.tallies.len() == 2).then(Paired::default)?;
        for row in &self.rows {
            match row.played[..] {
                [(_, Some(Outcome::Win)), (_, Some(Outcome::Win))] => paired.both += 1,
                [(_, Some(Outcome::Win)), (_, Some(Outcome::Loss))] => paired.only_first += 1,
                [(_, Some(Outcome::Loss)), (_, Some(Outcome::Win))] => paired.only_second += 1,
                [(_, Some(Outcome::Loss)), (_, Some(Outcome::Loss))] => paired.neither += 1,
                _ => {}
            }
        }
        Some(paired)
    }
}

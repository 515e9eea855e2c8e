//! Counting the wins kept in single positions, by one player or by several on the same positions.

use crate::case::{Case, Chances, Group};
use crate::judge::{AuditError, Judge};
use crate::mistakes::Mistake;
use crate::paired::Paired;
use crate::share::Share;
use kauri_analysis::{Bounded, Subject};
use kauri_grading::{Costs, is_inaccurate};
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
    random: Chances,
}

impl Counts {
    /// The wins kept, of those judged.
    pub fn share(self) -> Share {
        Share { hits: self.kept, trials: self.kept + self.thrown }
    }

    /// The share that a player who draws each move at random would get on the same positions.
    pub fn random_share(self) -> Option<f64> {
        let Chances { kept, thrown } = self.random;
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
    /// The seeds that its moves gave up.
    pub costs: Costs,
    /// The ten worst.
    pub mistakes: Vec<Mistake>,
}

impl Tally {
    fn add(&mut self, case: &Case, played: Move, cost: Bounded) -> Option<Outcome> {
        let position = case.position();
        let chosen = case.choices.iter().find(|choice| choice.played == played)?;
        for counts in [&mut self.all, self.groups.entry(case.group).or_default()] {
            match chosen.outcome {
                Some(Outcome::Win) => counts.kept += 1,
                Some(Outcome::Loss) => counts.thrown += 1,
                None => counts.unknown += 1,
            }
            counts.random.kept += case.chances.kept;
            counts.random.thrown += case.chances.thrown;
        }
        self.costs.add(cost);
        let values = case.value.zip(chosen.value);
        if chosen.outcome == Some(Outcome::Loss) {
            Mistake::new(position, played, case.winning(), cost).add_to(&mut self.mistakes);
        } else if values.is_some_and(|(best, got)| is_inaccurate(&position, &chosen.next, best, got)) {
            self.inaccuracies += 1;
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
    /// The cost of each player's move.
    pub costs: Vec<Bounded>,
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
        for choice in case.choices.iter_mut().filter(|choice| moves.contains(&choice.played)) {
            judge.settle(choice, None)?;
        }
        let mut margins = judge.analyser.margins(&case.position())?;
        for choice in &case.choices {
            if let Some(outcome) = choice.outcome {
                margins.add_outcome(Subject::Move(choice.played.pit() as u8), outcome);
            }
        }
        let costs = moves.iter().map(|&played| judge.cost(&mut margins, played)).collect::<Result<Vec<_>, _>>()?;
        let mut played = Vec::new();
        for ((tally, &chosen), &cost) in self.tallies.iter_mut().zip(moves).zip(&costs) {
            played.push((chosen, tally.add(&case, chosen, cost)));
        }
        self.rows.push(Row { position: case.position(), winning: case.winning(), played, costs });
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

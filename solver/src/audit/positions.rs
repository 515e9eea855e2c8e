//! Asking for moves in won positions, and counting the wins kept.

use super::judge::{AuditError, Judge, Player, ask};
use super::mistakes::Mistake;
use super::share::Share;
use crate::analysis::{Analysis, Source};
use crate::quick;
use kauri_records::Game;
use kauri_rules::{Outcome, Position};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The groups of seed counts that are reported together. Table positions are reported by their own count.
pub(super) const BANDS: [RangeInclusive<u8>; 5] = [0..=9, 10..=14, 15..=24, 25..=39, 40..=60];

/// What became of some won positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The position after the player's move is proved won too.
    pub kept: u64,
    /// It is proved lost.
    pub thrown: u64,
    /// It is not proved either way.
    pub unknown: u64,
}

impl Counts {
    /// The wins kept, of those judged.
    pub fn share(self) -> Share {
        Share { hits: self.kept, trials: self.kept + self.thrown }
    }
}

/// Positions that are reported together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Group {
    /// The fewest seeds on the board.
    pub min_seeds: u8,
    /// The most.
    pub max_seeds: u8,
    /// Whether a table covers them.
    pub in_table: bool,
}

/// The figures of an audit on single positions.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// Of all positions asked.
    pub all: Counts,
    /// The same by group.
    pub groups: BTreeMap<Group, Counts>,
    /// Wins kept with less than the table value.
    pub inaccuracies: u64,
    /// Positions that are decided, lost or not proved, and so were not asked.
    pub not_won: u64,
    /// The ten worst.
    pub mistakes: Vec<Mistake>,
}

impl Tally {
    /// [`test`](Self::test) on a position that the judge has yet to prove.
    pub fn prove_and_test<P: Player>(
        &mut self,
        judge: &mut Judge,
        player: &mut P,
        position: &Position,
    ) -> Result<(), AuditError<P::Error>> {
        let analysis = judge.analyse(position, None)?;
        self.test(judge, player, &analysis)
    }

    /// Asks for a move, if `analysis` shows a position that is open and won, and judges it.
    pub fn test<P: Player>(
        &mut self,
        judge: &mut Judge,
        player: &mut P,
        analysis: &Analysis,
    ) -> Result<(), AuditError<P::Error>> {
        let position = analysis.position;
        if analysis.outcome != Some(Outcome::Win) || position.winner().is_some() {
            self.not_won += 1;
            return Ok(());
        }
        player.new_game();
        let (played, sowing) = ask(player, &Game::new(position))?;
        let chosen = analysis.moves.iter().find(|m| m.played == played);
        let outcome = match chosen.and_then(|chosen| chosen.outcome) {
            None => {
                judge.analyse(&sowing.position, None)?.winner().map(|winner| Outcome::win_if(winner == played.side()))
            }
            proved => proved,
        };
        let (seeds, cowries) = (position.seeds_on_board(), position.cowries().iter().sum());
        let band = BANDS.iter().find(|band| band.contains(&seeds)).expect("the bands cover every count");
        let fewest =
            (*band.start()..=seeds).find(|&fewer| !judge.solver.tables.covers(cowries, fewer)).unwrap_or(seeds);
        let in_table = analysis.source == Source::Table;
        let (min_seeds, max_seeds) = if in_table { (seeds, seeds) } else { (fewest, *band.end()) };
        for counts in [&mut self.all, self.groups.entry(Group { min_seeds, max_seeds, in_table }).or_default()] {
            match outcome {
                Some(Outcome::Win) => counts.kept += 1,
                Some(Outcome::Loss) => counts.thrown += 1,
                None => counts.unknown += 1,
            }
        }
        let values = analysis.value.zip(chosen.and_then(|chosen| chosen.value));
        let is_worse = values.is_some_and(|(best, got)| got < best) && !quick::is_quickest(&position, &sowing.position);
        self.inaccuracies += u64::from(outcome == Some(Outcome::Win) && is_worse);
        if outcome == Some(Outcome::Loss) {
            let (better, cost) =
                (analysis.moves_with(Outcome::Win).collect(), values.map(|(best, got)| best.net.abs_diff(got.net)));
            Mistake { position, played, better, cost }.add_to(&mut self.mistakes);
        }
        Ok(())
    }
}

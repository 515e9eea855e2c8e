//! Asking each source about a position and its moves.

use crate::analysis::Replies;
use crate::evidence::Evidence;
use crate::facts::{Facts, Guess, MoveFacts};
use crate::sources::forced::{ForcedEnd, QUICK};
use crate::sources::rules::Decided;
use crate::sources::search::Searched;
use crate::sources::stored::{Store, Stored};
use kauri_prover::{Findings, Node};
use kauri_rules::{Outcome, Position, Side};
use kauri_tablebase::{Lookup, TableError};

/// What takes no search.
#[derive(Clone, Copy)]
pub struct References<'a> {
    pub tables: &'a dyn Lookup,
    pub stores: &'a [&'a dyn Store],
}

impl References<'_> {
    /// The evidence of the rules, the tables, the stores and the next few plies.
    pub fn facts(self, position: &Position) -> Result<Facts, TableError> {
        let mut facts = self.stored_facts(position);
        facts.add_tables(self.tables)?;
        facts.add_quick_win(QUICK, self.tables);
        facts.add_quick_losses();
        for m in &mut facts.moves {
            m.replies = m.open_replies().map(|replies| self.count_replies(m, &replies)).transpose()?.flatten();
        }
        Ok(facts)
    }

    /// Who wins by the rules, a table or a store.
    pub fn winner(self, position: &Position) -> Result<Option<Side>, TableError> {
        if position.winner().is_some() {
            return Ok(position.winner());
        }
        let by_table = self.tables.value(position)?.map(|value| value.outcome(position.lead()));
        let by_store = || self.stores.iter().find_map(|store| store.deciding_entry(&Node::new(position)));
        Ok(by_table.or_else(|| Some(by_store()?.outcome)).map(|outcome| outcome.winner(position.to_move())))
    }

    fn count_replies(self, m: &MoveFacts, replies: &[Position]) -> Result<Option<Replies>, TableError> {
        let winners: Option<Vec<Side>> = replies.iter().map(|reply| self.winner(reply)).collect::<Result<_, _>>()?;
        Ok(winners.map(|winners| m.replies_won_by(&winners)))
    }

    /// The evidence of the rules and the stores alone.
    pub fn stored_facts(self, position: &Position) -> Facts {
        let mut facts = Facts::new(position);
        facts.add_rules();
        self.stores.iter().for_each(|&store| facts.add_store(store));
        facts
    }
}

impl Facts {
    fn add_rules(&mut self) {
        let mover = self.position.to_move();
        self.known.add(Decided::of(&self.position, mover).map(Evidence::Rules));
        for m in &mut self.moves {
            m.known.add(Decided::of(&m.sowing.position, mover).map(Evidence::Rules));
        }
    }

    fn add_tables(&mut self, tables: &dyn Lookup) -> Result<(), TableError> {
        self.known.add(tables.probe(&self.position)?.map(Evidence::Table));
        for m in &mut self.moves {
            m.known.add(tables.probe_move(&self.position, &m.sowing)?.map(Evidence::Table));
        }
        Ok(())
    }

    fn add_store(&mut self, store: &dyn Store) {
        self.known.add(Stored::of_position(store, &self.position).map(Evidence::Stored));
        let own = store.deciding_entry(&Node::new(&self.position));
        for m in &mut self.moves {
            m.known.add(Stored::of_move(store, own, m.played, &m.sowing.position).map(Evidence::Stored));
        }
    }

    /// Where the mover can force the win within `most` plies, finds each move that does.
    pub fn add_quick_win(&mut self, most: u8, tables: &dyn Lookup) {
        if self.known.table().is_some_and(|probe| probe.outcome == Outcome::Loss) {
            return;
        }
        let Some(win) = ForcedEnd::win(&self.position, most, tables) else { return };
        self.known.add(Some(Evidence::Forced(win)));
        for m in &mut self.moves {
            let end = ForcedEnd::of_move(m.played.side(), &m.sowing.position, Outcome::Win, most - 1);
            m.known.add(end.map(Evidence::Forced));
        }
    }

    /// In a lost position, finds each move after which the opponent can force the end within [`QUICK`] plies.
    pub fn add_quick_losses(&mut self) {
        if self.outcome() == Some(Outcome::Loss) && !self.known.is_decided() {
            self.add_losing_ends();
        }
    }

    /// The same for a position that is not proved, and gets no search to find such moves.
    pub fn add_quick_losses_if_unproved(&mut self) {
        if self.outcome().is_none() {
            self.add_losing_ends();
        }
    }

    fn add_losing_ends(&mut self) {
        for m in &mut self.moves {
            let end = ForcedEnd::of_move(m.played.side(), &m.sowing.position, Outcome::Loss, QUICK);
            m.known.add(end.map(Evidence::Forced));
        }
        let loss = ForcedEnd::loss(self.moves.iter().map(|m| m.known.forced()));
        self.known.add(loss.map(Evidence::Forced));
    }

    /// These facts, with what a search of their position has found.
    pub fn with_findings(&self, findings: &Findings) -> Facts {
        let mut facts = self.clone();
        facts.known.add(Searched::of_position(findings).map(Evidence::Search));
        for m in &mut facts.moves {
            m.known.add(Searched::of_move(findings, m.played).map(Evidence::Search));
        }
        if self.outcome().is_none() {
            facts.add_quick_losses();
        }
        facts.guess =
            Some(Guess { centiseeds: findings.estimated_margin(), pits: findings.promising_pits().collect() });
        facts.narrow_by_outcomes();
        facts
    }
}

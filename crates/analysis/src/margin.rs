//! Bounds on the net from the evidence, and evidence from the search for bounds.

use crate::evidence::Evidence;
use crate::facts::Facts;
use crate::gather::References;
use crate::sources::search::Searched;
use crate::sources::stored::Store;
use kauri_prover::{MarginGoal, Margins, NetBounds, Node, Subject};
use kauri_rules::Position;
use kauri_tablebase::TableError;

/// Narrows the margins by the store's entries of the position and of its moves.
pub fn add_store(margins: &mut Margins, store: &dyn Store) {
    let root = *margins.root();
    for proved in store.at_all_leads(&root) {
        let bounds = NetBounds::of_outcome(&proved.node, proved.outcome);
        margins.add(proved.pit.map_or(Subject::Position, |pit| Subject::Move(pit as u8)), bounds);
    }
    for edge in root.edges() {
        margins.add_after_move(edge.pit, store.net_bounds(&edge.node));
    }
}

impl References<'_> {
    /// The bounds that the tables and the stores give, and the network's guesses.
    pub fn margins(self, position: &Position) -> Result<Margins, TableError> {
        let mut margins = Margins::new(&Node::new(position));
        if let Some(value) = self.tables.value(position)? {
            margins.add(Subject::Position, NetBounds::exactly(value.net));
        }
        for (played, sowing) in position.sowings() {
            if let Some(value) = self.tables.move_value(position.to_move(), &sowing)? {
                margins.add(Subject::Move(played.pit() as u8), NetBounds::exactly(value.net));
            }
        }
        if !margins.meets(MarginGoal::Moves) {
            self.stores.iter().for_each(|&store| add_store(&mut margins, store));
        }
        Ok(margins)
    }
}

impl Facts {
    /// Narrows the margins, if there are any, by the outcomes.
    pub fn narrow_by_outcomes(&mut self) {
        let outcome = self.outcome();
        let Some(margins) = &mut self.margins else { return };
        if let Some(outcome) = outcome {
            margins.add_outcome(Subject::Position, outcome);
        }
        for m in &self.moves {
            if let Some(outcome) = m.known.outcome() {
                margins.add_outcome(Subject::Move(m.played.pit() as u8), outcome);
            }
        }
    }

    /// These facts, with the outcomes that the search for bounds has proved on its way.
    pub fn with_proofs_of_margins(&self) -> Facts {
        let mut facts = self.clone();
        let Some(margins) = &self.margins else { return facts };
        for m in facts.moves.iter_mut().filter(|m| m.known.outcome().is_none()) {
            let proof = margins.move_proof(m.played.pit());
            m.known.add(proof.map(Searched::of_proof).map(Evidence::Search));
        }
        if self.outcome().is_none() {
            facts.add_quick_losses();
        }
        facts.narrow_by_outcomes();
        facts
    }
}

//! The book: proved positions of the opening, built into the library.
//!
//! The file is a sorted list of entries of 17 bytes, so a lookup needs no loading:
//!
//! ```text
//! 16 bytes   the position's `Node::number`, highest byte first
//! 1 byte     bits 7..3  the plies to the furthest leaf, at most 31; 0 for a leaf
//!            bits 2..0  the winning pit, or 7 for a loss
//! ```

#[cfg(test)]
mod tests;

use crate::analysis::{Analysis, Source};
use crate::known::{self, Entry, Known};
use crate::tables::Tables;
use kauri_prover::{Event, Finding, Node, Proved, Tree};
use kauri_rules::{Outcome, Position};
use std::collections::HashSet;

const ENTRY_BYTES: usize = 17;
/// About what a leaf takes to prove.
const LEAF_NODES: u64 = 250_000;
const LOST: u8 = 7;

#[derive(Clone, Copy)]
pub struct Book(&'static [[u8; ENTRY_BYTES]]);

impl std::fmt::Debug for Book {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Book({} positions)", self.0.len())
    }
}

/// The file that holds the proved positions of a tree, apart from those that take no search.
pub fn encode(tree: &Tree) -> Vec<u8> {
    let entry = |proved: &Proved| {
        let Entry { pit, height, .. } = Entry::of(proved).filter(|_| proved.leaf != Some(0))?;
        let mut entry = [(height.min(31) as u8) << 3 | pit.map_or(LOST, |pit| pit as u8); ENTRY_BYTES];
        entry[..16].copy_from_slice(&proved.proof.node().number().to_be_bytes());
        Some(entry)
    };
    let mut entries: Vec<_> = tree.all_proved().filter_map(entry).collect();
    entries.sort_unstable();
    entries.into_flattened()
}

impl Known for Book {
    fn entry(&self, node: &Node) -> Option<Entry> {
        let number = node.number().to_be_bytes();
        let byte = self.0[self.0.binary_search_by(|entry| entry[..16].cmp(&number)).ok()?][16];
        let pit = (byte & 7 != LOST).then_some(usize::from(byte & 7));
        Some(Entry { outcome: Outcome::win_if(pit.is_some()), pit, height: u16::from(byte >> 3) })
    }
}

impl Book {
    pub const EMPTY: Book = Book(&[]);

    pub fn built_in() -> Book {
        Book(include_bytes!("book.bin").as_chunks().0)
    }

    /// Gives `tree` the book's proofs of `root` and of the positions below it.
    pub fn add_to_tree(&self, root: &Node, tree: &mut Tree) {
        self.add_below(root, (root, &mut Vec::new()), tree, &mut HashSet::new());
    }

    fn add_below(&self, node: &Node, (root, pits): (&Node, &mut Vec<u8>), tree: &mut Tree, seen: &mut HashSet<Node>) {
        let entry = self.entry(node);
        if tree.proved(node).is_some() || (entry.is_none() && !pits.is_empty()) || !seen.insert(*node) {
            return;
        }
        if let Some(Entry { outcome, pit, height: 0 }) = entry {
            let finding = Finding::Proved { outcome, pit: pit.map(|pit| pit as u8), nodes: LEAF_NODES };
            return tree.apply(root, &Event { pits: pits.clone(), finding }).expect("the position was not proved");
        }
        for edge in
            node.edges().filter(|edge| entry.and_then(|entry| entry.pit).is_none_or(|pit| pit == usize::from(edge.pit)))
        {
            pits.push(edge.pit);
            self.add_below(&edge.node, (root, pits), tree, seen);
            pits.pop();
        }
        if entry.is_some() {
            // All that it rests on may have come by other ways, so its moves have to be looked at.
            tree.split(node);
        }
    }

    /// What the book alone proves of a position.
    pub fn answer(&self, position: &Position) -> Option<Analysis> {
        static NONE: std::sync::LazyLock<Tables> = std::sync::LazyLock::new(Tables::none);
        self.at(position)?;
        let mut analysis = NONE.analyse(position).ok()?;
        known::add(self, Source::Book, &mut analysis);
        Some(analysis)
    }
}

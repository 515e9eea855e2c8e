//! The book: proved positions of the opening, built into the library.
//!
//! The file is a sorted list of entries of 18 bytes, so a lookup needs no loading. Numbers have their highest byte first.
//!
//! ```text
//! 16 bytes   the position's `Node::number`, whose lead is made up in the proof of a margin
//! 2 bytes    bits 15..4  the effort of its proof
//!            bit 3       whether it is a leaf
//!            bits 2..0   the winning pit, or 7 for a loss
//! ```

mod copying;
mod making;
#[cfg(test)]
mod tests;

use crate::analysis::Source;
use crate::margin::add_store;
use crate::sources::stored::{AtLead, Entry, Store};
use kauri_prover::{Margins, NetBounds, Node, Subject};
use kauri_rules::{Outcome, Position};

const KEY_BYTES: usize = 16;
/// The lead ends the key, so the entries of one board stand together.
const LEAD_BYTE: usize = KEY_BYTES - 1;
const ENTRY_BYTES: usize = KEY_BYTES + 2;
const EFFORT_SHIFT: u16 = 4;
const LEAF: u16 = 8;
const PIT: u16 = 7;
const LOST: u16 = 7;

/// Proved positions of the opening.
#[derive(Clone, Copy)]
pub struct Book(&'static [[u8; ENTRY_BYTES]]);

impl std::fmt::Debug for Book {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Book({} positions)", self.0.len())
    }
}

fn decode(bytes: &[u8; ENTRY_BYTES]) -> Entry {
    let bits = u16::from_be_bytes([bytes[KEY_BYTES], bytes[KEY_BYTES + 1]]);
    let pit = (bits & PIT != LOST).then_some(usize::from(bits & PIT));
    Entry { outcome: Outcome::win_if(pit.is_some()), pit, is_leaf: bits & LEAF != 0, effort: bits >> EFFORT_SHIFT }
}

impl Store for Book {
    fn source(&self) -> Source {
        Source::Book
    }

    fn entry(&self, node: &Node) -> Option<Entry> {
        let key = node.number().to_be_bytes();
        Some(decode(&self.0[self.0.binary_search_by(|entry| entry[..KEY_BYTES].cmp(&key)).ok()?]))
    }

    fn at_all_leads(&self, node: &Node) -> Vec<AtLead> {
        let board = &node.number().to_be_bytes()[..LEAD_BYTE];
        let first = self.0.partition_point(|entry| entry[..LEAD_BYTE] < *board);
        let at_lead = |bytes: &[u8; ENTRY_BYTES]| {
            let Entry { outcome, pit, .. } = decode(bytes);
            AtLead { node: node.with_lead(bytes[LEAD_BYTE] as i8), outcome, pit }
        };
        self.0[first..].iter().take_while(|entry| entry.starts_with(board)).map(at_lead).collect()
    }
}

impl Book {
    /// A book with no position.
    pub const EMPTY: Book = Book(&[]);

    /// The book that is built into the library.
    pub fn built_in() -> Book {
        Book(include_bytes!("book.bin").as_chunks().0)
    }

    /// Whether it has a position.
    pub fn contains(self, position: &Position) -> bool {
        self.deciding_entry(&Node::new(position)).is_some()
    }

    /// The bounds on the net that follow from the entries of a board and of its moves.
    pub fn net_bounds_with_moves(self, node: &Node) -> NetBounds {
        let mut margins = Margins::new(node);
        add_store(&mut margins, &self);
        margins.bounds(Subject::Position)
    }
}

//! The data word of a hash table's entry. The empty one has no kind.
//!
//! ```text
//! 63..61  60..54  53..50  49..42  41..0
//! kind    lead    age     work    payload
//!
//! a proof's payload:  20..5   4..2  1           0
//!                     within  pit   via tables  win
//! ```

use super::super::Proof;
use crate::node::Node;
use crate::store::Hint;
use kauri_rules::Outcome;

const PAYLOAD: u64 = (1 << 42) - 1;
/// The bits that `work` keeps of the number 1.
const ONE: u32 = 127 << 2;

pub const PROOF: u8 = 1;
pub const COST: u8 = kind_of(Hint::Cost);

pub const fn kind_of(hint: Hint) -> u8 {
    PROOF + 1 + hint as u8
}

#[derive(Clone, Copy)]
pub struct Entry(pub u64);

impl Entry {
    #[inline]
    pub fn new(kind: u8, lead: i8, age: u8, nodes: f32, payload: u64) -> Entry {
        let work = ((nodes.to_bits() >> 21) - ONE).min(255);
        let head = u64::from(kind) << 19 | ((lead + 64) as u64 & 127) << 12 | u64::from(age) << 8 | u64::from(work);
        Entry(head << 42 | payload & PAYLOAD)
    }

    #[inline]
    pub fn kind(self) -> u8 {
        (self.0 >> 61) as u8
    }

    #[inline]
    pub fn lead(self) -> i8 {
        (self.0 >> 54 & 127) as i8 - 64
    }

    #[inline]
    pub fn payload(self) -> u64 {
        self.0 & PAYLOAD
    }

    /// Four times the binary logarithm of the nodes spent.
    #[inline]
    fn work(self) -> u32 {
        (self.0 >> 42 & 255) as u32
    }

    /// About the nodes spent.
    #[inline]
    pub fn nodes(self) -> f32 {
        f32::from_bits((self.work() + ONE) << 21)
    }

    /// The entry that is worth least gives way.
    #[inline]
    pub fn worth(self, age: u8) -> u32 {
        let bonus = 4 * u32::from(self.kind() == PROOF) + 24 * u32::from((self.0 >> 50 & 15) as u8 == age);
        if self.0 == 0 { 0 } else { 1 + self.work() + bonus }
    }

    #[inline]
    pub fn pack(proof: &Proof) -> u64 {
        u64::from(proof.within) << 5
            | u64::from(proof.pit) << 2
            | u64::from(proof.via_tables) << 1
            | u64::from(proof.outcome == Outcome::Win)
    }

    /// [`Proof::length`] of a proof's entry.
    #[inline]
    pub fn length(self) -> (bool, u16) {
        (self.0 & 2 != 0, (self.0 >> 5) as u16)
    }

    /// Whether this is a proof that holds at `lead`. A win stays one with a greater lead, and a loss with a smaller.
    #[inline]
    pub fn proves(self, lead: i8) -> bool {
        self.kind() == PROOF && if self.0 & 1 == 1 { lead >= self.lead() } else { lead <= self.lead() }
    }

    /// The proof of a node whose board the entry has, and whose lead it [`proves`](Self::proves).
    #[inline]
    pub fn unpack(self, node: &Node) -> Proof {
        let (via_tables, within) = self.length();
        Proof {
            node: *node,
            outcome: Outcome::win_if(self.0 & 1 == 1),
            within,
            via_tables,
            pit: (self.0 >> 2 & 7) as u8,
        }
    }
}

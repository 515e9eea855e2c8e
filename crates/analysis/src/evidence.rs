//! Evidence about one position or one move. Every outcome in an answer is read from here.

use crate::analysis::{Horizon, Source};
use crate::sources::forced::ForcedEnd;
use crate::sources::rules::Decided;
use crate::sources::search::Searched;
use crate::sources::stored::Stored;
use kauri_rules::Outcome;
use kauri_tablebase::Probe;

/// What one source proves, for the player to move in the position that was asked about.
#[derive(Clone, Copy, Debug)]
pub enum Evidence {
    Table(Probe),
    Rules(Decided),
    Stored(Stored),
    Forced(ForcedEnd),
    Search(Searched),
}

/// The plies that the winner needs at most, and what they count to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Length {
    pub plies: u32,
    pub to: Horizon,
}

impl Evidence {
    pub fn outcome(self) -> Outcome {
        match self {
            Evidence::Table(probe) => probe.outcome,
            Evidence::Rules(decided) => decided.outcome(),
            Evidence::Stored(stored) => stored.outcome(),
            Evidence::Forced(end) => end.outcome(),
            Evidence::Search(searched) => searched.outcome(),
        }
    }

    pub fn source(self) -> Source {
        match self {
            Evidence::Table(_) => Source::Table,
            Evidence::Rules(_) => Source::Rules,
            Evidence::Stored(stored) => stored.source(),
            Evidence::Forced(_) | Evidence::Search(_) => Source::Search,
        }
    }

    /// Of two pieces of evidence, the one with the lower number is believed and credited.
    fn precedence(self) -> u8 {
        match self.source() {
            Source::Table => 0,
            Source::Rules => 1,
            Source::Book => 2,
            Source::Search => 3,
            Source::Work | Source::None => 4,
        }
    }
}

/// All evidence about one position or move.
#[derive(Clone, Debug, Default)]
pub struct Known(Vec<Evidence>);

impl Known {
    pub fn add(&mut self, evidence: Option<Evidence>) {
        self.0.extend(evidence);
    }

    /// The evidence that the outcome is credited to.
    pub fn strongest(&self) -> Option<Evidence> {
        self.0.iter().copied().min_by_key(|evidence| evidence.precedence())
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.strongest().map(Evidence::outcome)
    }

    /// The evidence that agrees with the strongest. Only a false line of a work file can fail to.
    fn find<T>(&self, of_kind: impl Fn(Evidence) -> Option<T>) -> Option<T> {
        let outcome = self.outcome();
        self.0.iter().copied().filter(|evidence| Some(evidence.outcome()) == outcome).find_map(of_kind)
    }

    pub fn table(&self) -> Option<Probe> {
        self.find(|evidence| if let Evidence::Table(probe) = evidence { Some(probe) } else { None })
    }

    pub fn is_decided(&self) -> bool {
        self.0.iter().any(|evidence| matches!(evidence, Evidence::Rules(_)))
    }

    pub fn stored(&self) -> Option<Stored> {
        self.find(|evidence| if let Evidence::Stored(stored) = evidence { Some(stored) } else { None })
    }

    pub fn forced(&self) -> Option<ForcedEnd> {
        self.find(|evidence| if let Evidence::Forced(end) = evidence { Some(end) } else { None })
    }

    pub fn searched(&self) -> Option<Searched> {
        self.find(|evidence| if let Evidence::Search(searched) = evidence { Some(searched) } else { None })
    }

    /// The length of a forced end, or else of a search's proof. A proof that only looks the result up has none.
    pub fn length(&self) -> Option<Length> {
        if let Some(end) = self.forced() {
            return Some(Length { plies: end.plies().into(), to: Horizon::End });
        }
        let searched = self.searched().filter(|_| self.table().is_none() && self.stored().is_none())?;
        Some(Length { plies: searched.within().into(), to: searched.horizon() })
    }

    /// [`length`](Self::length) of a proved move, where looking the next position up counts as one ply.
    pub fn length_of_move(&self) -> Length {
        let to = if self.is_decided() { Horizon::End } else { Horizon::Table };
        self.length().unwrap_or(Length { plies: 1, to })
    }
}

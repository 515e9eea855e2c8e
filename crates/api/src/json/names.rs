//! The words that fields can hold.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    South,
    North,
}

impl From<kauri_rules::Side> for Side {
    fn from(side: kauri_rules::Side) -> Side {
        match side {
            kauri_rules::Side::South => Side::South,
            kauri_rules::Side::North => Side::North,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Win,
    Loss,
    #[default]
    Unknown,
}

impl Outcome {
    pub fn of(proved: impl Into<Option<kauri_rules::Outcome>>) -> Outcome {
        match proved.into() {
            Some(kauri_rules::Outcome::Win) => Outcome::Win,
            Some(kauri_rules::Outcome::Loss) => Outcome::Loss,
            None => Outcome::Unknown,
        }
    }

    pub fn proved(self) -> Option<kauri_rules::Outcome> {
        match self {
            Outcome::Win => Some(kauri_rules::Outcome::Win),
            Outcome::Loss => Some(kauri_rules::Outcome::Loss),
            Outcome::Unknown => None,
        }
    }
}

/// What a count of plies counts to.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum CountedTo {
    End,
    Table,
    Capture,
}

impl CountedTo {
    pub fn horizon(horizon: kauri_analysis::Horizon) -> CountedTo {
        if horizon == kauri_analysis::Horizon::End { CountedTo::End } else { CountedTo::Table }
    }

    /// What the table distances of a position and its moves count to.
    pub fn distance(position: &kauri_rules::Position) -> CountedTo {
        if position.seeds_on_board() == 0 { CountedTo::End } else { CountedTo::Capture }
    }
}

/// The same words as [`kauri_grading::Verdict::name`].
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(remote = "kauri_grading::Verdict", rename_all = "lowercase")]
pub enum Verdict {
    Optimal,
    Sound,
    Inaccuracy,
    Blunder,
    Unknown,
}

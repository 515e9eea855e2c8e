//! What is known of a position and its moves.

use kauri_prover::Bounded;
use kauri_rules::{Move, Outcome, Position, Side, Sowing, Value};
use std::time::Duration;

/// Where an [`Analysis`] got its outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A table covers the position.
    Table,
    /// Search proved it.
    Search,
    /// The game is already decided.
    Rules,
    /// Nothing proved it.
    None,
    /// The built-in book has it.
    Book,
    /// A work directory has it, from an earlier run.
    Work,
}

impl Source {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Source::Table => "table",
            Source::Search => "search",
            Source::Rules => "rules",
            Source::None => "none",
            Source::Book => "book",
            Source::Work => "work",
        }
    }
}

/// What a count of plies counts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Horizon {
    /// The end of the game: a store of 31, or a player with no move in the tie-break.
    End,
    /// A position that is won in the tables or the book. The game goes on from there.
    Table,
}

/// A guess for a position that is not proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The guessed final margin for the player to move, in hundredths of a seed.
    pub centiseeds: Centiseeds,
    /// The move that looks best.
    pub suggested: Move,
}

/// Hundredths of a seed.
pub type Centiseeds = i32;

/// How much searching has been done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchStats {
    /// The deepest finished iteration, in plies.
    pub depth: u32,
    /// Positions visited.
    pub nodes: u64,
    /// Time spent.
    pub elapsed: Duration,
}

/// The opponent's replies to a move that loses. Each is proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replies {
    /// Those that keep the win.
    pub winning: u8,
    /// The legal ones.
    pub all: u8,
}

/// What is known of one move, for the player who makes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveAnalysis {
    /// The move.
    pub played: Move,
    /// What it does.
    pub sowing: Sowing,
    /// The proved result, if there is one.
    pub outcome: Option<Outcome>,
    /// The table value, this move's captures included.
    pub value: Option<Value>,
    /// 1 for a capture, else one more than the next position's distance.
    pub distance: Option<u16>,
    /// For a move proved by search, or a quick end, the plies that the winner needs at most, this move included.
    pub within: Option<u32>,
    /// What `within` counts to.
    pub within_to: Option<Horizon>,
    /// With [`Limits::margin`](crate::Limits::margin), its net, its own captures included.
    pub net: Option<Bounded>,
    /// With that too, the best move's net less its own.
    pub cost: Option<Bounded>,
    /// For a move that loses, where they are known.
    pub replies: Option<Replies>,
}

/// What is known of a position, for the player to move.
///
/// ```
/// use kauri_solver::{Outcome, Position, Source, Tables};
///
/// let position: Position = "0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s".parse()?;
/// let analysis = Tables::none().analyse(&position)?;
/// assert_eq!((analysis.source, analysis.outcome), (Source::Search, Some(Outcome::Win)));
/// assert_eq!(analysis.moves[0].played.letter(), 'f');
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The position.
    pub position: Position,
    /// What proved the outcome.
    pub source: Source,
    /// The proved result, if there is one.
    pub outcome: Option<Outcome>,
    /// The table value.
    pub value: Option<Value>,
    /// The table distance.
    pub distance: Option<u16>,
    /// Every legal move, best first.
    pub moves: Vec<MoveAnalysis>,
    /// Best play until the game is decided; empty if it is decided already or unknown.
    pub line: Vec<Move>,
    /// Whether `line` stops before the game is decided, for want of time or of a table.
    pub line_cut_short: bool,
    /// For a proof by search, or a quick end, the plies that the winner needs at most.
    pub within: Option<u32>,
    /// What `within` counts to.
    pub within_to: Option<Horizon>,
    /// Whether the first move is a quickest win, so that `within` is exact. Always so for a win within 7 plies.
    pub quickest: bool,
    /// Whether following the advice may lead into the tables, whose advice can take longer than `within`.
    pub via_tables: bool,
    /// Whether the first move is proved to bring a win nearer, so that following such moves cannot go in circles.
    pub progress: bool,
    /// A guess, only where `outcome` is `None` and a search ran.
    pub estimate: Option<Estimate>,
    /// With [`Limits::margin`](crate::Limits::margin), the least and the greatest net that is possible. Both are proved.
    pub net_bounds: Option<(i8, i8)>,
    /// Where those bounds do not meet, a guess between them.
    pub net_estimate: Option<Centiseeds>,
    /// The work done, where a search ran.
    pub search: Option<SearchStats>,
    /// Whether [`Limits::stop`](crate::Limits::stop) ended the search.
    pub interrupted: bool,
    /// Whether the same limits with more time would add nothing.
    pub complete: bool,
}

impl Analysis {
    /// Who is proved to win with best play.
    pub fn winner(&self) -> Option<Side> {
        self.outcome.map(|outcome| outcome.winner(self.position.to_move()))
    }

    /// The moves that are proved to have this outcome.
    pub fn moves_with(&self, outcome: Outcome) -> impl Iterator<Item = Move> {
        self.moves.iter().filter(move |m| m.outcome == Some(outcome)).map(|m| m.played)
    }

    /// The first move, unless the game is going round in circles that do the mover no good.
    ///
    /// Endless play leaves the stores as they stand. So from a position's third visit, a mover who is not leading, or
    /// whose win is not proved to come nearer, tries the moves in turn that are as good as the best by what is proved.
    /// `history` is the game's positions, this one included.
    pub fn move_to_play(&self, history: &[Position]) -> Option<Move> {
        let best = self.moves.first()?;
        let visits = history.iter().filter(|&&seen| seen == self.position).count();
        let wants_change = match self.outcome {
            Some(Outcome::Win) => !self.progress && best.distance.is_none(),
            Some(Outcome::Loss) => false,
            None => self.position.lead() <= 0,
        };
        let equals = self.moves.iter().filter(|m| (m.outcome, m.value) == (best.outcome, best.value));
        equals.cycle().nth(if wants_change { visits.saturating_sub(2) } else { 0 }).map(|chosen| chosen.played)
    }
}

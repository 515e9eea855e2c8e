//! The endgame tables, and what they and the rules say without search.

use crate::analysis::{Analysis, MoveAnalysis, Source};
use crate::quick::{self, QUICK};
use kauri_rules::{Move, Outcome, Position, Sowing, Value};
use kauri_tablebase::{Probe, TableError, Tablebase};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// The endgame tables in one directory. Safe to share between threads.
///
/// This example and those of the methods use the tables of a reduced game, with 2 cowries and up to 2 seeds.
///
/// ```
/// use kauri_solver::{Outcome, Position, Tables};
///
/// let tables = Tables::open_strict("../data/format-v1")?;
/// let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
/// let probe = tables.probe(&position)?.ok_or("no table covers it")?;
/// assert_eq!((probe.outcome, probe.value.net, probe.distance), (Outcome::Win, 2, Some(1)));
/// // No table reaches the opening, and the tables never guess.
/// assert_eq!(tables.probe(&Position::START)?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Tables {
    pub(crate) files: Tablebase,
}

/// The outcome for the player to move in `before` of a game that is decided in `after`.
fn decided(before: &Position, after: &Position) -> Option<Outcome> {
    after.winner().map(|winner| Outcome::win_if(winner == before.to_move()))
}

impl Tables {
    /// Opens a directory. One that does not exist holds no tables; [`open_strict`](Self::open_strict) refuses it.
    ///
    /// Files are read when first needed, so tables built later are found too, within a millisecond.
    pub fn open(dir: impl AsRef<Path>) -> Result<Tables, TableError> {
        Tablebase::open(dir).map(|files| Tables { files })
    }

    /// [`open`](Self::open), but a directory that does not exist is an error.
    ///
    /// ```
    /// use kauri_solver::{TableError, Tables};
    ///
    /// assert!(matches!(Tables::open_strict("tests/tabels"), Err(TableError::Io { .. })));
    /// assert!(Tables::open("tests/tabels").is_ok());
    /// ```
    pub fn open_strict(dir: impl AsRef<Path>) -> Result<Tables, TableError> {
        Tablebase::open_strict(dir).map(|files| Tables { files })
    }

    /// Where the program keeps its tables: `KAURI_TABLES`, else `kauri` in the platform's data directory.
    pub fn default_dir() -> Option<PathBuf> {
        let named = std::env::var_os("KAURI_TABLES").filter(|dir| !dir.is_empty());
        named.map(PathBuf::from).or_else(|| dirs::data_dir().map(|dir| dir.join("kauri")))
    }

    /// No tables at all.
    pub fn none() -> Tables {
        Tables { files: Tablebase::none() }
    }

    /// The directory; empty for [`none`](Self::none).
    pub fn dir(&self) -> &Path {
        self.files.dir()
    }

    /// Whether there is a value file for boards with this many cowries and seeds.
    /// A damaged one counts, and gives an error when probed.
    pub fn covers(&self, cowries: u8, seeds: u8) -> bool {
        self.files.covers(cowries, seeds)
    }

    /// The seeds of the largest table present for this many cowries. The real game has 12.
    ///
    /// ```
    /// # use kauri_solver::{Outcome, Position, Tables};
    /// # let tables = Tables::open_strict("../data/format-v1")?;
    /// # let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
    /// assert_eq!([tables.largest(2), tables.largest(12)], [Some(2), None]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn largest(&self, cowries: u8) -> Option<u8> {
        self.files.largest(cowries)
    }

    /// Unpacks the values of those tables with up to `seeds` seeds that are present, for the fastest probes.
    /// That takes half a byte of memory a board: 1.2 GB for 12 cowries and 4 seeds.
    pub fn unpack(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.files.unpack(cowries, seeds)
    }

    /// [`unpack`](Self::unpack), but a missing table is an error.
    ///
    /// ```
    /// # use kauri_solver::{Outcome, Position, Tables};
    /// # let tables = Tables::open_strict("../data/format-v1")?;
    /// # let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
    /// tables.unpack_strict(2, 2)?;
    /// assert!(matches!(tables.unpack_strict(2, 3), Err(kauri_solver::TableError::Missing { .. })));
    /// assert!(tables.unpack(2, 3).is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn unpack_strict(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.files.require_values(cowries, seeds).and_then(|()| self.unpack(cowries, seeds))
    }

    /// Like [`unpack`](Self::unpack), with the distances too, for the fastest best moves and lines.
    /// That takes a further byte a board.
    pub fn unpack_with_distances(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.files.unpack_with_distances(cowries, seeds)
    }

    /// [`unpack_with_distances`](Self::unpack_with_distances), but a missing file is an error.
    pub fn unpack_with_distances_strict(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.files.require_distances(cowries, seeds).and_then(|()| self.unpack_with_distances(cowries, seeds))
    }

    /// The value of a position, or `None` if no table covers it.
    ///
    /// ```
    /// # use kauri_solver::{Outcome, Position, Tables};
    /// # let tables = Tables::open_strict("../data/format-v1")?;
    /// # let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
    /// let value = tables.value(&position)?.ok_or("no table covers it")?;
    /// assert_eq!(value.outcome(position.lead()), Outcome::Win);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn value(&self, position: &Position) -> Result<Option<Value>, TableError> {
        self.files.value(position)
    }

    /// The value and distance of a position, or `None` if no table covers it.
    #[inline]
    pub fn probe(&self, position: &Position) -> Result<Option<Probe>, TableError> {
        self.files.probe(position)
    }

    /// A move that keeps the value and the distance, or `None` if the tables cannot name one. It needs distances.
    ///
    /// The side that the value [favours](Value::is_favourable) hurries to the next capture, and the other delays it.
    /// So a winner who is far enough ahead to give up seeds delays, and still wins if play never ends.
    ///
    /// ```
    /// # use kauri_solver::{Outcome, Position, Tables};
    /// # let tables = Tables::open_strict("../data/format-v1")?;
    /// # let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
    /// assert_eq!(tables.best_move(&position)?, Some("f".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn best_move(&self, position: &Position) -> Result<Option<Move>, TableError> {
        self.files.best_move(position)
    }

    /// What the tables and the rules say of a position, with no search but for a win within 7 plies.
    pub fn analyse(&self, position: &Position) -> Result<Analysis, TableError> {
        self.analyse_with(position, true)
    }

    pub(crate) fn analyse_with(&self, position: &Position, with_line: bool) -> Result<Analysis, TableError> {
        let best_line = |from: &Position| if with_line { self.files.best_line(from) } else { Ok(Vec::new()) };
        let probe = self.probe(position)?;
        let (source, outcome) = match (probe, decided(position, position)) {
            (Some(probe), _) => (Source::Table, Some(probe.outcome)),
            (None, Some(outcome)) => (Source::Rules, Some(outcome)),
            (None, None) => (Source::None, None),
        };
        let mut analysis = Analysis {
            position: *position,
            source,
            outcome,
            value: probe.map(|probe| probe.value),
            distance: probe.and_then(|probe| probe.distance),
            moves: self.ranked_moves(position)?,
            line: Vec::new(),
            within: None,
            quickest: false,
            via_tables: false,
            progress: false,
            estimate: None,
            net_bounds: None,
            search: None,
            interrupted: false,
        };
        quick::advise(&mut analysis, QUICK);
        let Some(best) = analysis.moves.first().filter(|_| !analysis.quickest) else { return Ok(analysis) };
        analysis.line = best_line(position)?;
        let next = best.sowing.position;
        if source == Source::None && best.outcome.is_some() {
            // The best move wins, or every move loses: a proof one ply deep.
            let needed = if best.outcome == Some(Outcome::Win) { &analysis.moves[..1] } else { &analysis.moves };
            analysis.via_tables = needed.iter().any(|m| m.sowing.position.winner().is_none());
            (analysis.source, analysis.outcome, analysis.within) = (Source::Search, best.outcome, Some(1));
            analysis.line = [vec![best.played], best_line(&next)?].concat();
        }
        let hurries = best.value.is_some_and(Value::is_favourable) && best.value == analysis.value;
        analysis.progress = best.outcome == Some(Outcome::Win)
            && position.winner().is_none()
            && (next.winner().is_some()
                || next.seeds_on_board() < position.seeds_on_board()
                || (hurries && best.distance.is_some() && best.distance == analysis.distance));
        quick::shorten_line(&mut analysis);
        Ok(analysis)
    }

    fn analyse_move(&self, position: &Position, played: Move, sowing: Sowing) -> Result<MoveAnalysis, TableError> {
        let value = self.files.move_value(position.to_move(), &sowing)?;
        let distance = if value.is_some() { self.files.move_distance(&sowing)? } else { None };
        let outcome = value.map(|value| value.outcome(position.lead())).or(decided(position, &sowing.position));
        Ok(MoveAnalysis { played, sowing, outcome, value, distance, within: None })
    }

    fn ranked_moves(&self, position: &Position) -> Result<Vec<MoveAnalysis>, TableError> {
        let mut moves = position
            .sowings()
            .map(|(played, sowing)| self.analyse_move(position, played, sowing))
            .collect::<Result<Vec<_>, _>>()?;
        moves.sort_by_key(|m| {
            let outcome = m.outcome.map_or(0, |outcome| if outcome == Outcome::Win { 1 } else { -1 });
            let hurry = if m.value.is_some_and(Value::is_favourable) { -1 } else { 1 };
            Reverse((outcome, m.value, m.distance.map(|distance| hurry * i32::from(distance))))
        });
        Ok(moves)
    }
}

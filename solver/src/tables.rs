//! The endgame tables of a directory.

use kauri_analysis::Analysis;
use kauri_rules::{Move, Position, Value};
use kauri_tablebase::{Lookup, Probe, TableError, Tablebase};
use std::path::{Path, PathBuf};

/// The endgame tables in one directory. Safe to share between threads.
///
/// This example and those of the methods use the tables of a reduced game, with 2 cowries and up to 2 seeds.
///
/// ```
/// use kauri_solver::{Outcome, Position, Tables};
///
/// let tables = Tables::open("../data/format-v2")?;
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

fn named_dir() -> Option<PathBuf> {
    std::env::var_os("KAURI_TABLES").filter(|dir| !dir.is_empty()).map(PathBuf::from)
}

impl Tables {
    /// Opens a directory, which must exist.
    ///
    /// Files are read when first needed, so tables built later are found too, within a millisecond.
    ///
    /// ```
    /// use kauri_solver::{TableError, Tables};
    ///
    /// assert!(matches!(Tables::open("mistyped"), Err(TableError::Io { .. })));
    /// ```
    pub fn open(dir: impl AsRef<Path>) -> Result<Tables, TableError> {
        Tablebase::open(dir).map(|files| Tables { files })
    }

    /// Opens [`default_dir`](Self::default_dir). One that `KAURI_TABLES` names must exist. The platform's own need not,
    /// since nothing may have been built yet.
    pub fn open_default() -> Result<Tables, TableError> {
        match (named_dir(), Tables::default_dir()) {
            (Some(named), _) => Tables::open(named),
            (None, Some(dir)) => Tablebase::open_or_await(dir).map(|files| Tables { files }),
            (None, None) => Ok(Tables::none()),
        }
    }

    /// Where the program keeps its tables: `KAURI_TABLES`, else `kauri` in the platform's data directory.
    pub fn default_dir() -> Option<PathBuf> {
        named_dir().or_else(|| dirs::data_dir().map(|dir| dir.join("kauri")))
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
    /// # let tables = Tables::open("../data/format-v2")?;
    /// # let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
    /// assert_eq!([tables.largest(2), tables.largest(12)], [Some(2), None]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn largest(&self, cowries: u8) -> Option<u8> {
        self.files.largest(cowries)
    }

    /// Unpacks the values of the tables with up to `seeds` seeds, for the fastest probes. A missing table is an error.
    /// That takes 0.3 bytes of memory a board: 0.7 GB for 12 cowries and 4 seeds.
    ///
    /// ```
    /// # let tables = kauri_solver::Tables::open("../data/format-v2")?;
    /// tables.unpack(2, 2)?;
    /// assert!(matches!(tables.unpack(2, 3), Err(kauri_solver::TableError::Missing { .. })));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn unpack(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.files.unpack(cowries, seeds)
    }

    /// Like [`unpack`](Self::unpack), with the distances too, for the fastest best moves and lines.
    /// That takes a further 0.6 bytes a board.
    pub fn unpack_with_distances(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.files.unpack_with_distances(cowries, seeds)
    }

    /// The value of a position, or `None` if no table covers it. It may take the smaller tables too.
    ///
    /// ```
    /// # use kauri_solver::{Outcome, Position, Tables};
    /// # let tables = Tables::open("../data/format-v2")?;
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
    /// # let tables = Tables::open("../data/format-v2")?;
    /// # let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
    /// assert_eq!(tables.best_move(&position)?, Some("f".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn best_move(&self, position: &Position) -> Result<Option<Move>, TableError> {
        self.files.best_move(position)
    }

    /// What the tables and the rules say of a position, with no search but for an end within 7 plies.
    pub fn analyse(&self, position: &Position) -> Result<Analysis, TableError> {
        kauri_analysis::look_up(&self.files, position)
    }
}

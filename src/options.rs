//! Flags that several commands share.

use crate::advice;
use crate::failure::Failure;
use kauri_solver::{SolverOptions, TableError, Tables};
use std::path::PathBuf;
use std::sync::Arc;

pub use kauri_api::seconds;

const MAX_THREADS: i64 = 1024;

/// For the commands that work on the table files.
#[derive(clap::Args, Clone)]
pub struct DirFlag {
    /// Directory of the tables [default: KAURI_TABLES, else the platform's data directory]
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
}

impl DirFlag {
    pub fn dir(&self) -> Result<PathBuf, Failure> {
        self.tables
            .clone()
            .or_else(Tables::default_dir)
            .ok_or_else(|| Failure::Input("no data directory is known here; give --tables DIR".into()))
    }

    /// A directory that was named must exist.
    pub fn open(&self) -> Result<Tables, TableError> {
        self.tables.as_ref().map_or_else(Tables::open_default, Tables::open)
    }

    /// The flag as it must be repeated in a suggested command: empty, or with a leading space.
    pub fn repeated(&self) -> String {
        self.tables.as_deref().map(advice::tables_flag).unwrap_or_default()
    }
}

/// For the commands that can do without tables.
#[derive(clap::Args, Clone)]
pub struct TablesFlag {
    #[command(flatten)]
    pub dir: DirFlag,
    /// Use no tables, whatever is built
    #[arg(long, conflicts_with = "tables")]
    pub no_tables: bool,
}

impl TablesFlag {
    pub fn open(&self) -> Result<Arc<Tables>, Failure> {
        if self.no_tables {
            return Ok(Arc::new(Tables::none()));
        }
        let origin = if self.dir.tables.is_some() { "--tables" } else { "KAURI_TABLES" };
        let failure = |error| {
            format!("{}\n  {origin} chooses the directory, and --no-tables does without", advice::table(&error))
        };
        self.dir.open().map(Arc::new).map_err(|error| Failure::Resource(failure(error)))
    }

    /// As [`DirFlag::repeated`], for a command that reads the same tables.
    pub fn repeated(&self) -> String {
        if self.no_tables { " --no-tables".into() } else { self.dir.repeated() }
    }
}

#[derive(clap::Args, Clone, Copy)]
pub struct ThreadsFlag {
    /// Number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
}

impl ThreadsFlag {
    /// The flag with another default.
    pub fn or(self, default: usize) -> ThreadsFlag {
        ThreadsFlag { threads: self.threads.or(u16::try_from(default).ok()) }
    }

    pub fn count(self) -> usize {
        self.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    pub fn pool(self) -> Result<rayon::ThreadPool, Failure> {
        let count = self.count();
        rayon::ThreadPoolBuilder::new().num_threads(count).build().map_err(crate::failure::no_thread)
    }
}

#[derive(clap::Args, Clone, Copy)]
pub struct SearchFlags {
    /// Size of the search's hash table, at least 1MiB
    #[arg(long, value_name = "SIZE", default_value = "256MiB", value_parser = hash_size)]
    hash: usize,
    /// Ignore the built-in book of the opening
    #[arg(long)]
    no_book: bool,
}

impl SearchFlags {
    pub fn options(self, threads: ThreadsFlag) -> SolverOptions {
        SolverOptions::default().with_threads(threads.count()).with_hash_bytes(self.hash).with_book(!self.no_book)
    }
}

/// Reads the size of a hash table.
pub fn hash_size(text: &str) -> Result<usize, String> {
    match usize::try_from(size(text)?) {
        Ok(bytes) if bytes >= 1 << 20 => Ok(bytes),
        _ => Err("expected a size of at least 1MiB, with its unit, such as 512MiB".into()),
    }
}

/// Reads a size such as `512MiB` or `8G`, in bytes.
pub fn size(text: &str) -> Result<u64, String> {
    text.trim()
        .parse::<bytesize::ByteSize>()
        .map(|size| size.0)
        .map_err(|_| "expected a size such as 512MiB or 8GiB".into())
}

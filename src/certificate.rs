//! Certificate files: `-` is a standard stream, and a name that ends in `.zst` is compressed.

use crate::failure::Failure;
use kauri_tablegen::shown;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

/// Higher levels gain little on a run of letters, and would hold up the writing.
const LEVEL: i32 = 9;

pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "zst")
}

/// The text of a certificate whose bytes come from `source`.
pub fn text<'a>(path: &Path, source: impl Read + 'a) -> io::Result<impl BufRead + 'a> {
    let text: Box<dyn Read> =
        if is_compressed(path) { Box::new(zstd::Decoder::new(source)?) } else { Box::new(source) };
    Ok(BufReader::with_capacity(1 << 16, text))
}

/// Where a certificate goes. A plain file gets its name only once it is whole, so an earlier one is never lost.
pub struct Output {
    path: PathBuf,
    unfinished: Option<PathBuf>,
    sink: Box<dyn Write>,
}

impl Output {
    pub fn create(path: &Path) -> Result<Output, Failure> {
        let is_special = is_stream(path) || path.symlink_metadata().is_ok_and(|found| !found.is_file());
        let unfinished = (!is_special).then(|| path.with_added_extension("part"));
        let sink: Box<dyn Write> = match is_stream(path) {
            true => Box::new(io::stdout()),
            false => {
                Box::new(File::create(unfinished.as_deref().unwrap_or(path)).map_err(|error| failure(path, error))?)
            }
        };
        Ok(Output { path: path.to_owned(), unfinished, sink })
    }

    /// Has `write` make the text. If that succeeds, the file is finished.
    pub fn fill<E>(mut self, write: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Result<Result<(), E>, Failure> {
        let (mut sink, failed) =
            (BufWriter::with_capacity(1 << 16, &mut self.sink), |error| failure(&self.path, error));
        let written = if is_compressed(&self.path) {
            let mut encoder = zstd::Encoder::new(&mut sink, LEVEL).map_err(failed)?;
            let written = write(&mut encoder);
            encoder.finish().map_err(failed)?;
            written
        } else {
            write(&mut sink)
        };
        if written.is_ok() {
            sink.flush().map_err(failed)?;
            self.unfinished
                .iter()
                .try_for_each(|unfinished| std::fs::rename(unfinished, &self.path))
                .map_err(failed)?;
        }
        Ok(written)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.unfinished.iter().for_each(|unfinished| drop(std::fs::remove_file(unfinished)));
    }
}

pub fn failure(path: &Path, error: io::Error) -> Failure {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return Failure::ClosedPipe;
    }
    Failure::Resource(format!(
        "cannot write {}: {error}\n  check the path and the free space, or choose another --certificate",
        shown(path)
    ))
}

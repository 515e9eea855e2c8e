//! Certificate files: where one may be written, and how it gets there whole.

use crate::failure::Failure;
use kauri_rules::shown;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Higher levels gain little on a run of letters, and would hold up the writing.
const LEVEL: i32 = 9;
/// The largest window that `zstd --long` writes.
const MAX_WINDOW_LOG: u32 = 31;
const BUFFER: usize = 1 << 16;
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// The text of a certificate.
pub struct Text<'a> {
    pub reader: BufReader<Box<dyn Read + 'a>>,
    pub is_compressed: bool,
}

/// The text of a certificate whose bytes come from `source`, compressed with zstd or not.
pub fn text<'a>(mut source: impl Read + 'a) -> io::Result<Text<'a>> {
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic)?;
    // A frame, or a skippable one such as `pzstd` begins with.
    let is_compressed = matches!(magic[..], [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18]);
    let bytes = io::Cursor::new(magic).chain(source);
    let text: Box<dyn Read> = if is_compressed {
        let mut decoder = zstd::Decoder::new(bytes)?;
        decoder.window_log_max(MAX_WINDOW_LOG)?;
        Box::new(decoder)
    } else {
        Box::new(bytes)
    };
    Ok(Text { reader: BufReader::with_capacity(BUFFER, text), is_compressed })
}

enum Place {
    Stdout,
    /// A pipe or a device.
    Stream,
    /// A plain file, or none yet, at the end of any links. It is replaced only by a whole certificate.
    File(PathBuf),
}

/// Where a certificate goes. A name that ends in `.zst` is compressed.
pub struct Output {
    name: PathBuf,
    place: Place,
}

/// `path` with its links followed, even to a file that is not there yet.
fn link_target(path: &Path) -> PathBuf {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&target) else { break };
        target.pop();
        target.push(next);
    }
    target
}

/// Whether a file begins as a certificate of a known version does. A later one is not ours to replace.
fn is_certificate(file: File) -> bool {
    let headers = [1, 2].map(|version| format!("{}{version}\n", kauri_checker::MAGIC).into_bytes());
    let mut first = vec![0; headers[0].len()];
    text(file).and_then(|mut text| text.reader.read_exact(&mut first)).is_ok() && headers.contains(&first)
}

impl Output {
    /// Refuses a place that cannot be written, or holds anything but a certificate. It changes nothing there.
    pub fn choose(name: &Path) -> Result<Output, Failure> {
        let place = if name == Path::new("-") || kauri_system::is_stdout(name) {
            Place::Stdout
        } else if name.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            Place::Stream
        } else {
            Place::File(link_target(name))
        };
        let output = Output { name: name.to_owned(), place };
        if let Place::File(target) = &output.place {
            output.check_replaceable(target)?;
            output.part_file(target)?;
        }
        Ok(output)
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.place, Place::Stdout)
    }

    pub fn failure(&self, error: io::Error) -> Failure {
        let remedy = "check the path and the free space, or choose another --certificate";
        Failure::Resource(format!("cannot write {}: {error}\n  {remedy}", shown(&self.name)))
    }

    fn check_replaceable(&self, target: &Path) -> Result<(), Failure> {
        let found = match target.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            found => found.map_err(|error| self.failure(error))?,
        };
        let obstacle = if found.is_dir() {
            "is a directory"
        } else if found.permissions().readonly() {
            "is read-only"
        } else if found.len() > 0 && !is_certificate(File::open(target).map_err(|error| self.failure(error))?) {
            "holds something other than a certificate of a known version"
        } else {
            return Ok(());
        };
        Err(Failure::Input(format!(
            "{} {obstacle}, and is left alone\n  choose another --certificate",
            shown(&self.name)
        )))
    }

    /// A new file beside `target`, with the permissions of any other.
    fn part_file(&self, target: &Path) -> Result<NamedTempFile, Failure> {
        let dir = target.parent().unwrap_or(target);
        let made =
            tempfile::Builder::new().prefix("kauri-").suffix(".part").make_in(dir, |path| File::create_new(path));
        made.map_err(|error| self.failure(error))
    }

    /// Passes the text that `write` makes on to `sink`. Returns the checksum of the bytes that went there.
    fn pass(
        &self,
        sink: impl Write,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>,
    ) -> Result<u32, Failure> {
        let failed = |error| self.failure(error);
        let mut summed = Summed::new(sink);
        let mut buffer = BufWriter::with_capacity(BUFFER, &mut summed);
        if self.name.extension().is_some_and(|end| end == "zst") {
            let mut encoder = zstd::Encoder::new(&mut buffer, LEVEL).map_err(failed)?;
            encoder.include_checksum(true).map_err(failed)?;
            write(&mut encoder)?;
            encoder.finish().map_err(failed)?;
        } else {
            write(&mut buffer)?;
        }
        buffer.flush().map_err(failed)?;
        drop(buffer);
        Ok(summed.hasher.finalize())
    }

    /// Has `write` make the text.
    pub fn fill(&self, write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>) -> Result<(), Failure> {
        let failed = |error| self.failure(error);
        let target = match &self.place {
            Place::Stdout => return self.pass(io::stdout(), write).map(drop),
            Place::Stream => {
                return self.pass(File::options().write(true).open(&self.name).map_err(failed)?, write).map(drop);
            }
            Place::File(target) => target,
        };
        let part = self.part_file(target)?;
        let checksum = self.pass(part.as_file(), write)?;
        part.as_file().sync_all().map_err(failed)?;
        kauri_system::drop_cache(part.as_file());
        if checksum_of(part.path()).map_err(failed)? != checksum {
            return Err(failed(io::Error::other("the file does not read back as it was written")));
        }
        // The place may have changed in the hours that a proof can take, and the proof is not thrown away for that.
        let placed = self.check_replaceable(target).and_then(|()| fs::rename(part.path(), target).map_err(failed));
        let kept = part.into_temp_path().keep().map_err(|refused| failed(refused.error));
        placed.or_else(|failure| {
            let cause = failure.message().unwrap_or_default();
            Err(Failure::Resource(format!("{cause}\n  the whole certificate is kept as {}", shown(&kept?))))
        })
    }
}

/// A writer that keeps a checksum of what it is given.
struct Summed<W> {
    sink: W,
    hasher: crc32fast::Hasher,
}

impl<W> Summed<W> {
    fn new(sink: W) -> Summed<W> {
        Summed { sink, hasher: crc32fast::Hasher::new() }
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.sink.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

fn checksum_of(path: &Path) -> io::Result<u32> {
    let mut summed = Summed::new(io::sink());
    io::copy(&mut File::open(path)?, &mut summed)?;
    Ok(summed.hasher.finalize())
}

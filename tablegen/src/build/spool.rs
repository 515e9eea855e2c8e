//! A scratch file of checksummed pieces, written at its end and gone when it is dropped.

use super::scratch::Scratch;
use crate::error::{BuildError, writing};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use zstd::zstd_safe::{CParameter, ParamSwitch};

const BUFFER_BYTES: usize = 256 << 10;

/// The bytes that a table's spools hold now, and the most they have held.
#[derive(Default)]
struct Meter {
    now: AtomicU64,
    peak: AtomicU64,
    /// How many have been created.
    created: AtomicU64,
}

impl Meter {
    fn add(&self, bytes: u64) {
        let now = self.now.fetch_add(bytes, Relaxed) + bytes;
        self.peak.fetch_max(now, Relaxed);
    }
}

/// Creates one rank's spools for a table.
#[derive(Clone)]
pub struct Spools {
    scratch: Scratch,
    rank: usize,
    meter: Arc<Meter>,
}

impl Spools {
    pub fn new(scratch: Scratch, rank: usize) -> Spools {
        Spools { scratch, rank, meter: Arc::default() }
    }

    pub fn create(&self) -> Result<Spool, BuildError> {
        let number = self.meter.created.fetch_add(1, Relaxed);
        let name = Name(self.scratch.spool(&format!("{}-{number}", self.rank)));
        let file = BufWriter::with_capacity(BUFFER_BYTES, File::create(&name.0).map_err(writing(&name.0))?);
        let reader = File::open(&name.0).map_err(writing(&name.0))?;
        let writer = Writer { file, end: 0, pieces: Vec::new() };
        Ok(Spool { writer: writer.into(), reader, meter: self.meter.clone(), name })
    }

    /// Counts further bytes of scratch space, which stay until the table is finished.
    pub fn count(&self, bytes: u64) {
        self.meter.add(bytes);
    }

    /// The most bytes that they have held at once.
    pub fn peak_bytes(&self) -> u64 {
        self.meter.peak.load(Relaxed)
    }
}

#[derive(Clone, Copy, Default)]
struct Piece {
    offset: u64,
    length: u32,
    checksum: u32,
}

struct Writer {
    file: BufWriter<File>,
    end: u64,
    /// By number. One that was never written is empty.
    pieces: Vec<Piece>,
}

/// Removes the file. It is dropped after the handles, since some systems cannot remove an open file.
struct Name(PathBuf);

impl Drop for Name {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

pub struct Spool {
    writer: Mutex<Writer>,
    reader: File,
    meter: Arc<Meter>,
    name: Name,
}

/// A zstd frame for bytes that repeat too little to look for matches.
pub fn huffman_coded(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(zstd::zstd_safe::min_c_level())?;
    compressor.set_parameter(CParameter::LiteralCompressionMode(ParamSwitch::Enable))?;
    compressor.compress(bytes)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Spool {
    pub fn write(&self, number: usize, bytes: &[u8]) -> Result<(), BuildError> {
        if bytes.is_empty() {
            return Ok(());
        }
        let length = bytes.len() as u32;
        let checksum = crc32fast::hash(bytes);
        let Writer { file, end, pieces } = &mut *lock(&self.writer);
        file.write_all(bytes).map_err(writing(&self.name.0))?;
        pieces.resize(pieces.len().max(number + 1), Piece::default());
        pieces[number] = Piece { offset: *end, length, checksum };
        *end += u64::from(length);
        self.meter.add(length.into());
        Ok(())
    }

    pub fn read(&self, number: usize) -> Result<Vec<u8>, BuildError> {
        let mut writer = lock(&self.writer);
        let piece = writer.pieces.get(number).copied().unwrap_or_default();
        if piece.length == 0 {
            return Ok(Vec::new());
        } else if piece.offset + u64::from(piece.length) > writer.end - writer.file.buffer().len() as u64 {
            writer.file.flush().map_err(writing(&self.name.0))?;
        }
        drop(writer);
        let mut bytes = vec![0; piece.length as usize];
        let read = kauri_system::read_at(&self.reader, piece.offset, &mut bytes);
        if read.is_ok() && crc32fast::hash(&bytes) == piece.checksum { Ok(bytes) } else { Err(self.damaged()) }
    }

    /// [`write`](Self::write), compressed. Nothing is written of zeros.
    pub fn write_packed(&self, number: usize, bytes: &[u8]) -> Result<(), BuildError> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        self.write(number, &zstd::bulk::compress(bytes, 1).map_err(writing(&self.name.0))?)
    }

    /// What [`write_packed`](Self::write_packed) was given, of at most `length` bytes; empty for zeros.
    pub fn read_packed(&self, number: usize, length: usize) -> Result<Vec<u8>, BuildError> {
        let packed = self.read(number)?;
        if packed.is_empty() { Ok(packed) } else { zstd::bulk::decompress(&packed, length).map_err(|_| self.damaged()) }
    }

    fn damaged(&self) -> BuildError {
        BuildError::Scratch { path: self.name.0.clone() }
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        self.meter.now.fetch_sub(lock(&self.writer).end, Relaxed);
    }
}

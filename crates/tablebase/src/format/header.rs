//! The start of a table file, in every version.

use crate::error::FileFault;
use crate::index::TableId;
use crate::summary::{ContentHash, Summary};
use std::path::{Path, PathBuf};

const MAGIC: &[u8; 8] = b"KAURITB\n";
/// The format version that this program writes.
pub const VERSION: u32 = 2;
/// Kauri as published, with endless play leaving the stores as they are.
const RULE_SET: u32 = 1;
/// The length of the header, checksum included.
pub const HEADER_BYTES: usize = 2504;

/// One of a table's two files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Net and tie-break.
    Values,
    /// Distances.
    Distances,
}

impl Kind {
    /// Both, in the order of their numbers.
    pub const BOTH: [Kind; 2] = [Kind::Values, Kind::Distances];

    /// The file's name.
    pub fn name(self, id: TableId) -> String {
        format!("{id}.{}", ["values", "distances"][self as usize])
    }

    /// The file in a directory.
    pub fn path(self, dir: &Path, id: TableId) -> PathBuf {
        dir.join(self.name(id))
    }
}

/// Where a part of a file begins, and the model that it begins with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    /// The offset of the model.
    pub start: u64,
    /// The length of the model.
    pub model_bytes: u32,
    /// Its CRC-32.
    pub model_checksum: u32,
    /// Every entry is below this.
    pub symbols: u32,
}

impl Section {
    /// The offset of the index, which follows the model.
    pub fn index_start(&self) -> u64 {
        self.start.saturating_add(self.model_bytes.into())
    }
}

/// What follows the header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// Format version 1: a section of values, or one of distances for each favourable value.
    Version1(Vec<Section>),
    /// Format version 2.
    Version2 {
        /// Its one section.
        section: Section,
        /// The hash of the rows that this file stores.
        stored_hash: ContentHash,
    },
}

/// The start of a table file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// Which file of the table it is.
    pub kind: Kind,
    /// The table.
    pub id: TableId,
    /// The length of the whole file.
    pub file_bytes: u64,
    /// What the table holds.
    pub summary: Summary,
    /// How the file holds it.
    pub body: Body,
}

/// The fields that have not been read yet. Past their end all is zero.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (field, rest) = self.0.split_first_chunk().unwrap_or((&[0; N], &[]));
        self.0 = rest;
        *field
    }

    fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.take())
    }

    fn u64(&mut self) -> u64 {
        u64::from_le_bytes(self.take())
    }

    fn hash(&mut self) -> ContentHash {
        ContentHash([self.u64(), self.u64()])
    }

    fn section(&mut self) -> Section {
        Section { start: self.u64(), model_bytes: self.u32(), model_checksum: self.u32(), symbols: self.u32() }
    }
}

impl Header {
    /// The format version.
    pub fn version(&self) -> u32 {
        match self.body {
            Body::Version1(_) => 1,
            Body::Version2 { .. } => 2,
        }
    }

    /// The sections, in order.
    pub fn sections(&self) -> &[Section] {
        match &self.body {
            Body::Version1(sections) => sections,
            Body::Version2 { section, .. } => std::slice::from_ref(section),
        }
    }

    /// The header as it is stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Summary { hash, longest, values, distances } = &self.summary;
        let mut bytes = MAGIC.to_vec();
        bytes.extend(self.version().to_le_bytes());
        bytes.extend(RULE_SET.to_le_bytes());
        bytes.extend([self.kind as u8, self.id.cowries(), self.id.seeds(), 0, 0, 0, 0, 0]);
        let numbers = [self.file_bytes].into_iter().chain(hash.0).chain([*longest]).chain(*values).chain(*distances);
        bytes.extend(numbers.flat_map(u64::to_le_bytes));
        for section in self.sections() {
            bytes.extend(section.start.to_le_bytes());
            bytes.extend(section.model_bytes.to_le_bytes());
            bytes.extend(section.model_checksum.to_le_bytes());
            bytes.extend(section.symbols.to_le_bytes());
        }
        if let Body::Version2 { stored_hash, .. } = self.body {
            bytes.extend(stored_hash.0.into_iter().flat_map(u64::to_le_bytes));
        }
        bytes.resize(HEADER_BYTES - 4, 0);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads the fields at the start of `bytes`, if their checksum holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Header, FileFault> {
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(FileFault::Foreign("it is not a Kauri table".into()));
        }
        let mut fields = Fields(bytes.get(MAGIC.len()..).unwrap_or_default());
        let version = fields.u32();
        if version > VERSION {
            return Err(FileFault::Newer(version));
        }
        let Some((header, checksum)) = bytes.get(..HEADER_BYTES).and_then(<[u8]>::split_last_chunk) else {
            return Err(FileFault::Damaged(match bytes.len() {
                0 => "it is empty".into(),
                length => format!("it is cut short within its header, at {length} bytes"),
            }));
        };
        if crc32fast::hash(header).to_le_bytes() != *checksum || version == 0 {
            return Err(FileFault::Damaged("its header fails its checksum".into()));
        }
        let rule_set = fields.u32();
        if rule_set != RULE_SET {
            return Err(FileFault::Foreign(format!(
                "it is for rule set {rule_set}, and this program plays rule set {RULE_SET}"
            )));
        }
        let [kind, cowries, seeds, ..] = fields.take::<8>();
        let (Some(&kind), Some(id)) = (Kind::BOTH.get(usize::from(kind)), TableId::new(cowries, seeds)) else {
            return Err(FileFault::Damaged("its header names no possible table".into()));
        };
        let file_bytes = fields.u64();
        let summary = Summary {
            hash: fields.hash(),
            longest: fields.u64(),
            values: std::array::from_fn(|_| fields.u64()),
            distances: std::array::from_fn(|_| fields.u64()),
        };
        let body = match (version, kind) {
            (1, Kind::Values) => Body::Version1(vec![fields.section()]),
            (1, Kind::Distances) => Body::Version1((0..=seeds).map(|_| fields.section()).collect()),
            _ => Body::Version2 { section: fields.section(), stored_hash: fields.hash() },
        };
        Ok(Header { kind, id, file_bytes, summary, body })
    }

    /// Reads the header of a file of `length` bytes that should be this one, and checks its fields against that.
    pub(crate) fn read(bytes: &[u8], length: u64, kind: Kind, id: TableId) -> Result<Header, FileFault> {
        let header = Header::from_bytes(bytes)?;
        if (header.kind, header.id) != (kind, id) {
            let name = header.kind.name(header.id);
            return Err(FileFault::Foreign(format!("it was renamed: its contents are those of {name}")));
        }
        let expected = header.file_bytes;
        if length != expected {
            let fault = if length < expected { "cut short" } else { "too long" };
            return Err(FileFault::Damaged(format!("it is {fault}: {length} bytes instead of {expected}")));
        }
        if !header.summary.fits(id) {
            return Err(FileFault::contradictory_header());
        }
        Ok(header)
    }

    /// Checks that the sections follow the header and each other, with room for an index of `index_bytes` in each.
    pub(crate) fn check_sections(&self, index_bytes: u64) -> Result<(), FileFault> {
        let values = u32::from(self.id.values());
        let symbols = if self.kind == Kind::Values { values..=values } else { 1..=crate::DISTANCES as u32 };
        let sections = self.sections();
        let ends = sections.iter().skip(1).map(|next| next.start).chain([self.file_bytes]);
        let fits = |(section, end): (&Section, u64)| {
            section.index_start().saturating_add(index_bytes) <= end && symbols.contains(&section.symbols)
        };
        if sections[0].start == HEADER_BYTES as u64 && sections.iter().zip(ends).all(fits) {
            return Ok(());
        }
        Err(FileFault::contradictory_header())
    }

    /// Checks that this distance file can be read with these values.
    pub(crate) fn check_pair(&self, values: &Header) -> Result<(), FileFault> {
        let name = Kind::Values.name(self.id);
        if self.summary != values.summary {
            return Err(FileFault::Damaged(format!("it does not belong to the {name} beside it")));
        }
        if self.version() < values.version() {
            return Err(FileFault::Damaged(format!("it is of an older format than the {name} beside it")));
        }
        Ok(())
    }
}

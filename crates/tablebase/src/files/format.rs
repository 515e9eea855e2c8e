//! The layout of a table file, for reader and writer alike. `docs/formats.md` describes it.

use crate::error::FileFault;
use crate::files::codec::{Plane, SIDE};
use crate::files::rans::Model;
use crate::index::{MAX_TABLE_SEEDS, TableId};
use std::path::{Path, PathBuf};

const MAGIC: &[u8; 8] = b"KAURITB\n";
/// The format version that this program writes.
pub const VERSION: u32 = 1;
/// Kauri as published, with endless play leaving the stores as they are.
const RULE_SET: u32 = 1;

const MAX_SECTIONS: usize = MAX_TABLE_SEEDS as usize + 1;
/// Distances are below this.
pub const DISTANCES: usize = 256;
/// The length of the header, checksum included.
pub const HEADER_BYTES: usize = 56 + 8 * (2 * MAX_SECTIONS + DISTANCES) + 20 * MAX_SECTIONS + 4;

/// One of a table's two files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Net and tie-break.
    Values,
    /// Distances; it can be read only with the values.
    Distances,
}

impl Kind {
    /// The file's name.
    pub fn name(self, id: TableId) -> String {
        format!("{id}.{}", ["values", "distances"][self as usize])
    }

    /// The file in a directory.
    pub fn path(self, dir: &Path, id: TableId) -> PathBuf {
        dir.join(self.name(id))
    }

    /// The planes that the file holds, in order.
    pub fn planes(self, id: TableId) -> Vec<Plane> {
        match self {
            Kind::Values => vec![Plane::Values],
            Kind::Distances => (0..=id.seeds()).map(Plane::Distances).collect(),
        }
    }
}

/// What a table holds in all. Both of its files carry it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The sum of [`Plane::hash`] over all planes and rows.
    pub hash: [u64; 2],
    /// The first board at the greatest distance, as row × columns + column.
    pub longest: u64,
    /// The boards with each value.
    pub values: [u64; 2 * MAX_SECTIONS],
    /// The boards at each distance.
    pub distances: [u64; DISTANCES],
}

impl Default for Summary {
    fn default() -> Summary {
        Summary { hash: [0; 2], longest: 0, values: [0; _], distances: [0; _] }
    }
}

impl Summary {
    /// The content hash as it is published.
    pub fn hash_text(&self) -> String {
        format!("{:016x}{:016x}", self.hash[0], self.hash[1])
    }

    /// The greatest distance.
    pub fn longest_distance(&self) -> usize {
        self.distances.iter().rposition(|&boards| boards > 0).unwrap_or(0)
    }
}

/// Where a plane lies in its file: the model, then the index, then the blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Section {
    /// The offset of the model.
    pub start: u64,
    /// The length of the compressed model.
    pub model_bytes: u32,
    /// Its CRC-32.
    pub model_checksum: u32,
    /// Every entry of the plane is below this.
    pub symbols: u32,
}

impl Section {
    /// A section at `start`, and its compressed model.
    pub fn new(start: u64, symbols: usize, model: &Model) -> std::io::Result<(Section, Vec<u8>)> {
        let packed = zstd::bulk::compress(&model.to_bytes(), 3)?;
        let model_bytes = packed.len() as u32;
        let model_checksum = crc32fast::hash(&packed);
        Ok((Section { start, model_bytes, model_checksum, symbols: symbols as u32 }, packed))
    }

    /// The offset of a band's index record. For the number of bands, that of the first block.
    pub fn record(&self, id: TableId, band: usize) -> u64 {
        self.start + u64::from(self.model_bytes) + band as u64 * record_bytes(id) as u64
    }
}

/// The number of bands.
pub fn bands(id: TableId) -> usize {
    id.rows().div_ceil(SIDE)
}

/// The length of a band's index record: the offset of its first block, then an [`index_entry`] for each.
pub fn record_bytes(id: TableId) -> usize {
    8 + 8 * id.columns().div_ceil(SIDE)
}

/// Where a block ends, counted from its band's first, and its checksum. That covers the block's
/// place too, so a block in the wrong place fails.
pub fn index_entry(id: TableId, plane: Plane, band: usize, strip: usize, end: usize, block: &[u8]) -> [u8; 8] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&[id.cowries(), id.seeds(), plane.number()]);
    crc.update(&((strip as u64) << 32 | band as u64).to_le_bytes());
    crc.update(block);
    (u64::from(crc.finalize()) << 32 | end as u64).to_le_bytes()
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
    /// One for each plane.
    pub sections: Vec<Section>,
}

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
}

impl Header {
    /// The header as it is stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Summary { hash, longest, values, distances } = &self.summary;
        let mut bytes = MAGIC.to_vec();
        bytes.extend([VERSION, RULE_SET].into_iter().flat_map(u32::to_le_bytes));
        bytes.extend([self.kind as u8, self.id.cowries(), self.id.seeds(), 0, 0, 0, 0, 0]);
        let numbers = [self.file_bytes, hash[0], hash[1], *longest].into_iter().chain(*values).chain(*distances);
        bytes.extend(numbers.flat_map(u64::to_le_bytes));
        for section in &self.sections {
            bytes.extend(section.start.to_le_bytes());
            bytes.extend(
                [section.model_bytes, section.model_checksum, section.symbols].into_iter().flat_map(u32::to_le_bytes),
            );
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
        let (Some(&kind), Some(id)) =
            ([Kind::Values, Kind::Distances].get(usize::from(kind)), TableId::new(cowries, seeds))
        else {
            return Err(FileFault::Damaged("its header names no possible table".into()));
        };
        let file_bytes = fields.u64();
        let summary = Summary {
            hash: [fields.u64(), fields.u64()],
            longest: fields.u64(),
            values: std::array::from_fn(|_| fields.u64()),
            distances: std::array::from_fn(|_| fields.u64()),
        };
        let section = |_| Section {
            start: fields.u64(),
            model_bytes: fields.u32(),
            model_checksum: fields.u32(),
            symbols: fields.u32(),
        };
        Ok(Header { kind, id, file_bytes, summary, sections: kind.planes(id).into_iter().map(section).collect() })
    }

    /// Reads the header of a whole file that should be this one, and checks every field against it.
    pub(crate) fn read(file: &[u8], kind: Kind, id: TableId) -> Result<Header, FileFault> {
        let header = Header::from_bytes(file)?;
        if (header.kind, header.id) != (kind, id) {
            return Err(FileFault::Foreign(format!(
                "it was renamed: its contents are those of {}",
                header.kind.name(header.id)
            )));
        }
        let length = file.len() as u64;
        let expected = header.file_bytes;
        if length != expected {
            let fault = if length < expected { "cut short" } else { "too long" };
            return Err(FileFault::Damaged(format!("it is {fault}: {length} bytes instead of {expected}")));
        }
        let mut free = HEADER_BYTES as u64;
        let mut fits = header.sections[0].start == free;
        for section in &header.sections {
            let symbols =
                if kind == Kind::Values { id.values().into()..=id.values().into() } else { 1..=DISTANCES as u32 };
            fits = fits && (free..=length).contains(&section.start) && symbols.contains(&section.symbols);
            free = if fits { section.record(id, bands(id)) } else { free };
        }
        let Summary { longest, values, distances, .. } = &header.summary;
        let complete =
            |counts: &[u64]| counts.iter().map(|&count| u128::from(count)).sum::<u128>() == id.boards().into();
        if fits
            && free <= length
            && *longest < id.boards()
            && complete(&values[..id.values().into()])
            && complete(distances)
        {
            Ok(header)
        } else {
            Err(FileFault::Damaged("the fields of its header contradict each other".into()))
        }
    }
}

//! Changes to the files of a tiny table.

use kauri_solver::{Position, Side, Tables};
use kauri_tablebase::{Body, HEADER_BYTES, Header, Kind, Probe, TableId};
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use std::path::PathBuf;
use std::sync::LazyLock;

pub fn fixture(version: usize) -> PathBuf {
    format!("{}/../data/format-v{version}", env!("CARGO_MANIFEST_DIR")).into()
}

/// It has one block.
pub fn id() -> TableId {
    TableId::new(2, 1).unwrap()
}

pub fn positions() -> impl Iterator<Item = Position> {
    (0..id().boards()).map(|index| Position::from_board(id().board_at(index), [30, 29], Side::South))
}

pub static RIGHT: LazyLock<Vec<Option<Probe>>> = LazyLock::new(|| {
    let tables = Tables::open(fixture(2)).unwrap();
    positions().map(|position| tables.probe(&position).unwrap()).collect()
});

/// Makes the checksums of the header and the models valid, and that of the block in format version 2.
fn repair(bytes: &mut [u8], kind: Kind) -> Option<()> {
    let (fields, checksum) = bytes.get_mut(..HEADER_BYTES)?.split_last_chunk_mut()?;
    *checksum = crc32fast::hash(fields).to_le_bytes();
    let mut header = Header::from_bytes(bytes).ok()?;
    header.file_bytes = bytes.len() as u64;
    let sections = match &mut header.body {
        Body::Version1(sections) => &mut sections[..],
        Body::Version2 { section, .. } => {
            let block = bytes.get_mut(section.index_start() as usize..)?.get_mut(10..)?;
            let (checksum, content) = block.split_first_chunk_mut()?;
            let mut hasher = crc32fast::Hasher::new_with_initial(crc32fast::hash(&[kind as u8, 2, 1]));
            hasher.update(content);
            *checksum = hasher.finalize().to_le_bytes();
            std::slice::from_mut(section)
        }
    };
    for section in sections {
        section.model_checksum = crc32fast::hash(bytes.get(section.start as usize..section.index_start() as usize)?);
    }
    bytes[..HEADER_BYTES].copy_from_slice(&header.to_bytes());
    Some(())
}

#[derive(Debug, Arbitrary)]
pub struct Change {
    /// Which of the two files to change.
    files: [bool; 2],
    pub is_repaired: bool,
    cut_to: Option<u16>,
    /// Places counted from the end, and the bytes to put there.
    edits: Vec<(u16, u8)>,
}

impl Change {
    /// A file of a format version, after this change.
    pub fn file(&self, version: usize, kind: Kind) -> Vec<u8> {
        let mut bytes = std::fs::read(kind.path(&fixture(version), id())).unwrap();
        if self.files[kind as usize] {
            let all = bytes.len();
            self.edits.iter().for_each(|&(at, byte)| bytes[all - 1 - usize::from(at) % all] = byte);
            bytes.truncate(self.cut_to.map_or(all, usize::from));
            self.is_repaired.then(|| repair(&mut bytes, kind));
        }
        bytes
    }
}

//! Table files as `web/build` publishes them. Their own checksums cover every byte that a value comes from.

use crate::worker;
use kauri_tablebase::{FileFault, Kind, ReaderSet, Source, TableError, TableId};
use serde::Deserialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The most pieces of one file that are held in memory.
const MOST_HELD: usize = 1024;

/// One published file.
#[derive(Clone, Debug, Deserialize)]
pub struct Published {
    /// The folder of its pieces, which are numbered from `0000000`.
    folder: String,
    bytes: u64,
    piece_bytes: u64,
    /// The bytes that the folder also has as one file, `model`, since they are many pieces and are read at once.
    model: Range<u64>,
    /// Whether the folder also has it as one file, `whole`.
    has_whole: bool,
}

/// The published files, by name.
pub type Manifest = BTreeMap<String, Published>;

/// A file whose pieces are fetched as they are needed.
pub struct Pieces {
    file: Published,
    held: Mutex<BTreeMap<u64, Vec<u8>>>,
}

impl Pieces {
    fn new(file: &Published) -> Pieces {
        Pieces { file: file.clone(), held: Mutex::default() }
    }
}

impl Source for Pieces {
    fn length(&self) -> u64 {
        self.file.bytes
    }

    fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>, FileFault> {
        let Published { folder, piece_bytes, model, .. } = &self.file;
        if range == *model {
            return Ok(worker::fetch(&format!("{folder}/model")).ok_or(FileFault::Missing)?.into());
        }
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        if held.len() > MOST_HELD {
            held.clear();
        }
        let mut bytes = Vec::new();
        for number in range.start / piece_bytes..range.end.div_ceil(*piece_bytes) {
            let piece = match held.entry(number) {
                Entry::Occupied(piece) => piece.into_mut(),
                Entry::Vacant(place) => {
                    place.insert(worker::fetch(&format!("{folder}/{number:07}")).ok_or(FileFault::Missing)?)
                }
            };
            let start = number * piece_bytes;
            let wanted = range.start.saturating_sub(start) as usize..(range.end - start).min(*piece_bytes) as usize;
            // The reader notices what a short piece leaves out.
            bytes.extend_from_slice(piece.get(wanted).unwrap_or_default());
        }
        Ok(bytes.into())
    }
}

/// The tables whose headers could be read, and the faults of the others.
pub struct Opened<S> {
    pub tables: ReaderSet<S>,
    pub faults: Vec<TableError>,
}

/// Every table, in pieces.
pub fn in_pieces(manifest: &Manifest) -> Opened<Pieces> {
    let mut opened = Opened { tables: ReaderSet::default(), faults: Vec::new() };
    for id in TableId::all() {
        let [values, distances] = Kind::BOTH.map(|kind| manifest.get(&kind.name(id)).map(Pieces::new));
        opened.faults.extend(values.and_then(|values| opened.tables.add(id, values, distances).err()));
    }
    opened
}

/// The values of the small tables, in memory.
pub fn whole(manifest: &Manifest) -> Opened<Vec<u8>> {
    let mut opened = Opened { tables: ReaderSet::default(), faults: Vec::new() };
    for id in TableId::all() {
        let file = manifest.get(&Kind::Values.name(id)).filter(|file| file.has_whole);
        let values = file.and_then(|file| worker::fetch(&format!("{}/whole", file.folder)));
        opened.faults.extend(values.and_then(|values| opened.tables.add(id, values, None).err()));
    }
    opened
}

//! The content hashes of the tables that have been built before.

use kauri_tablebase::{Body, ContentHash, Header, TableId};

/// A table's content hash, and those of the rows that its value file and its distance file store.
fn hashes(id: TableId) -> Option<Vec<&'static str>> {
    let prefix = format!("{id} ");
    let line = include_str!("../checksums.txt").lines().find_map(|line| line.strip_prefix(&prefix))?;
    Some(line.split(' ').collect())
}

/// Whether the hashes of a table are known.
pub fn has(id: TableId) -> bool {
    hashes(id).is_some()
}

/// A hash that is not the published one.
pub struct Mismatch {
    pub found: ContentHash,
    pub expected: &'static str,
}

/// The first hash in a header that is not the published one.
pub fn mismatch(header: &Header) -> Option<Mismatch> {
    let published = hashes(header.id)?;
    let compare = |found: ContentHash, column: usize| {
        let expected = published[column];
        (found.to_string() != expected).then_some(Mismatch { found, expected })
    };
    compare(header.summary.hash, 0).or_else(|| match header.body {
        Body::Version1(_) => None,
        Body::Version2 { stored_hash, .. } => compare(stored_hash, 1 + header.kind as usize),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_hashes_are_the_published_ones() {
        assert_eq!(include_str!("../checksums.txt"), include_str!("../../data/checksums.txt"));
        assert!((0..=7).all(|seeds| has(TableId::new(12, seeds).unwrap())));
        assert!(TableId::all().filter_map(hashes).all(|hashes| hashes.iter().map(|hash| hash.len()).eq([32; 3])));
    }
}

//! The content hashes of the tables that have been built before.

use kauri_tablebase::TableId;

/// The hash that the table must have, if it is known.
pub fn hash(id: TableId) -> Option<&'static str> {
    let prefix = format!("{id} ");
    include_str!("../checksums.txt").lines().find_map(|line| line.strip_prefix(&prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_hashes_are_the_published_ones() {
        assert_eq!(include_str!("../checksums.txt"), include_str!("../../data/checksums.txt"));
        assert!((0..=7).all(|seeds| hash(TableId::new(12, seeds).unwrap()).is_some_and(|hash| hash.len() == 32)));
    }
}

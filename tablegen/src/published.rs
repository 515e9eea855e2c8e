//! The content hashes of the tables that have been built before.

use kauri_tablebase::TableId;

/// The hash that the table must have, if it is known.
pub fn hash(id: TableId) -> Option<&'static str> {
    let prefix = format!("{id} ");
    include_str!("../checksums.txt").lines().find_map(|line| line.strip_prefix(&prefix))
}

//! The caps on connections.

/// Connections served at once.
pub const MAX_CONNECTIONS: usize = 200;
/// Further ones that are told so at once; any beyond wait in the system's queue.
/// Together they fit in 256 file descriptors, the lowest default limit in common use.
pub const MAX_REFUSED: usize = 24;
/// The request line and the headers, in bytes.
pub const MAX_HEAD: usize = 32 << 10;

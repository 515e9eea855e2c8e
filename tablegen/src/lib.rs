//! Builds and verifies Kauri endgame tables.

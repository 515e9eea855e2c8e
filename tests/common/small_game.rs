//! A game that is small enough for its tables to be built and then hidden.

use crate::common::{kauri, run};
use kauri_rules::Board;
use kauri_solver::{Position, Side, Tables};
use std::sync::OnceLock;

pub const SMALL_COWRIES: u8 = 4;
pub const SMALL_SEEDS: u8 = 4;

/// The tables of a reduced game, where positions repeat and players pass far more than in the full one.
pub fn small_game() -> &'static Tables {
    static TABLES: OnceLock<Tables> = OnceLock::new();
    TABLES.get_or_init(|| {
        let dir = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(concat!(env!("CARGO_CRATE_NAME"), "-tables"));
        let _ = std::fs::remove_dir_all(&dir);
        let size = [format!("--seeds={SMALL_SEEDS}"), format!("--cowries={SMALL_COWRIES}")];
        run(kauri().arg("build").args(size).arg("--tables").arg(&dir), "").exits(0);
        Tables::open(dir).unwrap()
    })
}

/// An undecided position of a 60-seed game.
pub fn random_position(rng: &mut fastrand::Rng, cowries: u8, seeds: std::ops::RangeInclusive<u8>) -> Position {
    loop {
        let seeds = rng.u8(seeds.clone());
        let mut scatter = |count: u8| {
            let mut pits = [0; 12];
            (0..count).for_each(|_| pits[rng.usize(..12)] += 1);
            pits
        };
        let board = Board::new(scatter(seeds), scatter(cowries));
        let south = 30 - rng.u8(..=seeds);
        let position =
            Position::from_board(board, [south, 60 - seeds - south], [Side::South, Side::North][rng.usize(..2)]);
        if position.winner().is_none() {
            return position;
        }
    }
}

/// A copy of the reduced game's tables up to `seeds`, which hides the larger ones.
pub fn in_sight(seeds: u8) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for name in
        (0..=seeds).flat_map(|s| ["values", "distances"].map(|kind| format!("c{SMALL_COWRIES:02}-s{s:02}.{kind}")))
    {
        std::fs::copy(small_game().dir().join(&name), dir.path().join(&name)).unwrap();
    }
    dir
}

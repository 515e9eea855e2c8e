//! Any line, from a client or an engine, is parsed; a game is legal and a time budget stays within the clock.
#![no_main]

#[path = "../../src/ugi.rs"]
#[allow(dead_code, reason = "the program uses the rest")]
mod protocol;

use kauri_solver::Side;
use protocol::{Command, Reply};
use std::time::Duration;

libfuzzer_sys::fuzz_target!(|line: &str| {
    if let Reply::BestMove(word) = Reply::parse(line) {
        assert!(word.parse::<kauri_solver::Move>().ok().is_none_or(|played| played.to_string() == word));
    }
    match Command::parse(line, true) {
        Some(Command::Position(Ok(game))) => {
            assert!(game.windows(2).all(|pair| pair[0].sowings().any(|(_, next)| next.position == pair[1])));
        }
        Some(Command::Go(go)) => {
            if let (Some(budget), Some(clock)) = (go.budget(Side::South, Duration::ZERO), go.clocks[0]) {
                assert!(budget <= clock.max(Duration::from_millis(1)));
            }
        }
        _ => {}
    }
});

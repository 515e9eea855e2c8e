//! Any text is refused with a printable message, or is a position that reads back and can be played from.
#![no_main]

use kauri_solver::{Position, Side};

fn pieces(position: &Position) -> (u8, u8) {
    let stored = position.store(Side::South) + position.store(Side::North);
    (stored + position.seeds_on_board(), position.cowries().iter().sum())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Position::read(text, true) {
        Ok((position, _)) => {
            assert_eq!(Position::read(&position.to_string(), true), Ok((position, false)));
            assert_eq!(text.parse::<Position>().is_ok(), pieces(&position) == (60, 12));
            position.sowings().for_each(|(_, sowing)| assert_eq!(pieces(&sowing.position), pieces(&position)));
        }
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
});

//! Any bytes give printable errors, or legal games that read back the same once written.
#![no_main]

use kauri_solver::Records;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for result in Records::new(bytes).reduced(true) {
        match result {
            Ok(game) => {
                let written = game.to_string();
                assert!(!written.contains(|c: char| c.is_control() && c != '\n'), "{written:?}");
                let again: Vec<_> = Records::new(written.as_bytes()).reduced(true).collect();
                let same = matches!(&again[..], [Ok(again)] if again.positions().eq(game.positions()));
                assert!(same, "{written}\nwas read as {again:?}");
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control)),
        }
    }
});

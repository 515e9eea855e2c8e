//! `kauri verify --certificate`.

use crate::certificate;
use crate::failure::{Exit, FOUND, Failure};
use crate::figures::{counted, progress_bar, span};
use indicatif::ProgressBar;
use kauri_checker::{Error, Theorem};
use kauri_tablegen::shown;
use serde_json::json;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

fn check(path: &Path) -> Result<Theorem, Error> {
    let (source, bar): (Box<dyn Read>, _) = if certificate::is_stream(path) {
        (Box::new(io::stdin()), ProgressBar::hidden())
    } else {
        let file = File::open(path).map_err(Error::Io)?;
        let length = file.metadata().map_or(0, |file| file.len());
        (Box::new(file), progress_bar(length, false))
    };
    let verdict = kauri_checker::check(certificate::text(path, bar.wrap_read(source)).map_err(Error::Io)?);
    bar.finish_and_clear();
    verdict
}

pub fn run(path: &Path, as_json: bool) -> Exit {
    let started = Instant::now();
    let verdict = match check(path) {
        Ok(theorem) => Ok(theorem),
        Err(invalid @ Error::Invalid { .. }) => Err(invalid.to_string()),
        // Such an error is the decoder's, not the system's.
        Err(Error::Io(error)) if certificate::is_compressed(path) && error.raw_os_error().is_none() => {
            Err(format!("the compressed data is damaged or cut short: {error}"))
        }
        Err(Error::Io(error)) => {
            let mistyped =
                matches!(error.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory | ErrorKind::NotADirectory);
            return Err(if mistyped { Failure::Input } else { Failure::Resource }(format!(
                "cannot read {}: {error}",
                shown(path)
            )));
        }
    };
    let mut out = io::stdout().lock();
    match (&verdict, as_json) {
        (Ok(Theorem { position, winner, claims, positions }), true) => crate::json::write_line(
            &mut out,
            &json!({"valid": true, "position": position, "winner": winner, "claims": claims, "positions": positions}),
        ),
        (Ok(Theorem { position, winner, claims, positions }), false) => {
            let (claims, positions) =
                (counted(*claims, "claim", "claims"), counted(*positions, "position", "positions"));
            let winner = if *winner == "south" { "South" } else { "North" };
            writeln!(
                out,
                "Valid: {winner} wins {position}\nChecked {claims} and {positions} in {}.",
                span(started.elapsed())
            )
        }
        (Err(error), true) => crate::json::write_line(&mut out, &json!({"valid": false, "error": error})),
        (Err(error), false) => writeln!(out, "Invalid: {}: {error}", shown(path)),
    }
    // A reader that has gone must not turn the verdict into success.
    .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?;
    Ok(if verdict.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(FOUND) })
}

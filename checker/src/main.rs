//! Checks the certificate in a file, or on stdin.

use kauri_checker::{Error, Theorem, check};
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let verdict = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [name] if name == "-" => check(BufReader::new(io::stdin())),
        [name] => File::open(name).map_err(Error::Io).and_then(|file| check(BufReader::new(file))),
        _ => Err(Error::Io(io::Error::other("usage: kauri-checker FILE, or - for stdin"))),
    };
    let (_, code) = match verdict {
        Ok(Theorem { position, winner, net, claims, positions }) => {
            let winner = winner.map_or("of".to_owned(), |winner| format!("{winner} wins"));
            let net =
                net.map_or(String::new(), |net| format!(", the mover's net is from {:+} to {:+}", net.low, net.high));
            (writeln!(io::stdout(), "valid: {winner} {position}{net} ({claims} claims, {positions} positions)"), 0)
        }
        Err(invalid @ Error::Invalid { .. }) => (writeln!(io::stdout(), "invalid: {invalid}"), 1),
        Err(error) => (writeln!(io::stderr(), "error: {error}"), 2),
    };
    ExitCode::from(code)
}

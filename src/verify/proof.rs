//! `kauri verify --certificate`.

use crate::certificate;
use crate::failure::{Exit, FOUND, Failure, even_if_unread, unreadable};
use crate::figures::{counted, progress_bar, span};
use indicatif::ProgressBar;
use kauri_checker::{Error, Net, Theorem};
use kauri_rules::shown;
use serde_json::json;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

fn check_bytes(source: impl Read, bar: &ProgressBar) -> Result<Theorem, Error> {
    let mut text = certificate::text(bar.wrap_read(source)).map_err(Error::Io)?;
    let verdict = kauri_checker::check(&mut text.reader);
    // Damaged compression can give wrong text long before the checksum at its end shows why.
    if text.is_compressed && matches!(verdict, Err(Error::Invalid { .. })) {
        io::copy(&mut text.reader, &mut io::sink()).map_err(Error::Io)?;
    }
    verdict
}

fn check(path: &Path) -> Result<Theorem, Error> {
    if path == Path::new("-") {
        return check_bytes(io::stdin(), &ProgressBar::hidden());
    }
    let file = File::open(path).map_err(Error::Io)?;
    let bar = progress_bar(file.metadata().map_or(0, |file| file.len()), false);
    let verdict = check_bytes(file, &bar);
    bar.finish_and_clear();
    verdict
}

fn valid(theorem: &Theorem, time: Duration, as_json: bool) -> String {
    let Theorem { position, winner, net, claims, positions } = theorem;
    if as_json {
        let mut object =
            json!({"valid": true, "position": position, "winner": winner, "claims": claims, "positions": positions});
        if let Some(net) = net {
            object["net_low"] = net.low.into();
            object["net_high"] = net.high.into();
        }
        return object.to_string();
    }
    let claims = counted(*claims, "claim", "claims");
    let positions = counted(*positions, "position", "positions");
    let result = match *winner {
        Some("south") => "South wins",
        Some(_) => "North wins",
        None => "it names no winner of",
    };
    let net = match net {
        None => String::new(),
        Some(Net { low, high }) if low == high => format!("The mover's net is proved to be {low:+}.\n"),
        Some(Net { low, high }) => format!("The mover's net is proved to be from {low:+} to {high:+}.\n"),
    };
    format!("Valid: {result} {position}\n{net}Checked {claims} and {positions} in {}.", span(time))
}

pub fn run(path: &Path, as_json: bool) -> Exit {
    let started = Instant::now();
    let name = shown(path);
    let verdict = check(path);
    let report = match &verdict {
        Ok(theorem) => valid(theorem, started.elapsed(), as_json),
        Err(fault @ Error::Invalid { .. }) if as_json => {
            json!({"valid": false, "error": fault.to_string()}).to_string()
        }
        Err(fault @ Error::Invalid { .. }) => format!("Invalid: {name}: {fault}"),
        Err(foreign @ Error::Foreign) => {
            return Err(Failure::Input(format!(
                "{name}: {foreign}\n  unpack any compression but zstd first, or upgrade kauri"
            )));
        }
        // Such an error is the decoder's, not the system's.
        Err(Error::Io(error)) if error.raw_os_error().is_none() => {
            let remedy = "it may be damaged or cut short; copy it again";
            return Err(Failure::Resource(format!("cannot unpack {name}: {error}\n  {remedy}")));
        }
        Err(Error::Io(error)) => return Err(unreadable(&name, error)),
    };
    even_if_unread(writeln!(io::stdout(), "{report}"))?;
    Ok(if verdict.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(FOUND) })
}

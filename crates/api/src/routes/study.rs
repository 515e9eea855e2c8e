//! The routes that make something to study: a puzzle or a certificate.

use super::Request;
use crate::json::{Forecast, Query};
use crate::parameters::Parameters;
use crate::reply::{Body, Job, Refusal, Search, Step};
use kauri_analysis::Limits;
use kauri_rules::Position;
use kauri_sampling::{Difficulty, SampleError};
use kauri_solving::{SolveError, Solving, estimated_certificate_bytes};
use std::io::{self, Write};

/// The most bytes of a certificate: about six million positions, which take some seconds to write.
pub const MAX_CERTIFICATE: usize = 4 << 20;

/// A certificate is refused at once if its forecast is this many times the cap, and is likely to fit at half the cap.
const HOPELESS: u64 = 20;

pub fn puzzle(Request { api, query, .. }: Request) -> Result<Step, Refusal> {
    let parameters = Parameters::read(&query, &["level", "seed", "progress"])?;
    let difficulty = match parameters.get("level") {
        Some("easy") => Difficulty::Easy,
        Some("medium") | None => Difficulty::Medium,
        Some("hard") => Difficulty::Hard,
        Some(_) => return Err(parameters.wrong("level", "easy, medium or hard")),
    };
    let seed = parameters.seed()?;
    let streamed = parameters.switch("progress", false)?;
    let run = move |job: Job| match kauri_sampling::puzzle(api.host.clone(), difficulty, seed, job.stop) {
        Ok(found) => Ok(Body::answer(&Query::new(&found, false), streamed)),
        Err(SampleError::Table(error)) => Err(error.into()),
        Err(SampleError::Stopped) => Err(Refusal::OutOfReach("this takes longer than the server's --max-time".into())),
        Err(error) => Err(Refusal::Internal(error.to_string())),
    };
    Ok(Step::Search(Search { streamed, always_answers: false, run: Box::new(run) }))
}

/// Takes a certificate's text, up to the cap.
struct Capped(Vec<u8>);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_CERTIFICATE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn no_certificate(error: SolveError, position: &Position) -> Refusal {
    let cause = match error {
        SolveError::Output(_) => format!("is larger than {} MiB", MAX_CERTIFICATE >> 20),
        SolveError::Unfinished => "takes longer than the server's --max-time".into(),
        SolveError::Endless(_) => return Refusal::OutOfReach(error.to_string()),
        SolveError::Table(error) => return error.into(),
        _ => return Refusal::Internal(error.to_string()),
    };
    out_of_reach(&cause, position)
}

fn out_of_reach(cause: &str, position: &Position) -> Refusal {
    // Every shell takes a position in double quotes.
    Refusal::OutOfReach(format!(
        "the certificate {cause}; make it with: kauri solve \"{position}\" --certificate proof.txt"
    ))
}

pub fn forecast(request: Request) -> Result<Step, Refusal> {
    let (position, _) = Parameters::read(&request.query, &["position"])?.position()?;
    Ok(Step::look_up(move || {
        let estimated_bytes = estimated_certificate_bytes(&position);
        Ok(Step::json(&Forecast { estimated_bytes, likely_in_reach: estimated_bytes <= MAX_CERTIFICATE as u64 / 2 }))
    }))
}

pub fn certificate(Request { api, query, .. }: Request) -> Result<Step, Refusal> {
    let parameters = Parameters::read(&query, &["position", "progress"])?;
    let (position, _) = parameters.position()?;
    let streamed = parameters.switch("progress", false)?;
    let run = move |job: Job| {
        let refusal = |error| no_certificate(error, &position);
        if estimated_certificate_bytes(&position) > HOPELESS * MAX_CERTIFICATE as u64 {
            return Err(out_of_reach(
                &format!("is likely to be far larger than {} MiB", MAX_CERTIFICATE >> 20),
                &position,
            ));
        }
        let limits = Limits::default().with_stop(job.stop).with_line(false);
        let mut solving = Solving::new(api.host.clone(), &api.options);
        solving.solve(&position, &limits, &mut |_| {}).map_err(refusal)?;
        let mut bytes = Capped(Vec::new());
        solving.write_certificate(&position, &limits, &mut bytes, &mut |_| {}).map_err(refusal)?;
        let text = String::from_utf8(bytes.0).expect("a certificate is ASCII");
        Ok(if streamed { Body::answer(&text, streamed) } else { Body::text(text) })
    };
    Ok(Step::Search(Search { streamed, always_answers: false, run: Box::new(run) }))
}

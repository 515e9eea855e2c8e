//! The routes that make something to study: `/api/puzzle` and `/api/certificate`.

use super::Server;
use super::parameters::Parameters;
use super::reply::Refusal;
use super::reply::Reply;
use hyper::StatusCode;
use kauri_solver::json::Query;
use kauri_solver::sample::{Order, Origin, Sample, SampleError};
use kauri_solver::{Limits, SolveError, Work, printable};
use std::io::{self, Write};
use std::ops::RangeInclusive;

/// About six million positions, which take some seconds to write.
pub const MAX_CERTIFICATE: usize = 4 << 20;

/// The plies of the quickest win, for each level of puzzle. 10 stands for more too.
const LEVELS: [(&str, RangeInclusive<u8>); 3] = [("easy", 2..=3), ("medium", 4..=9), ("hard", 10..=10)];

/// A puzzle with fewer moves can be solved by guessing.
const FEWEST_MOVES: usize = 3;

fn out_of_time() -> Refusal {
    Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, "this takes longer than the server's --max-time")
}

pub async fn puzzle(server: &Server, query: &str) -> Result<Reply, Refusal> {
    let parameters = Parameters::read(query, &["level", "seed"])?;
    let wrong = |name: &str, expected: &str| {
        let found = printable(parameters.get(name).unwrap_or_default(), 24);
        Refusal::bad_input(format!("{name}: expected {expected}, found \"{found}\""))
    };
    let level = LEVELS.into_iter().find(|(name, _)| *name == parameters.get("level").unwrap_or("medium"));
    let (_, plies) = level.ok_or_else(|| wrong("level", "easy, medium or hard"))?;
    let seed = parameters.get("seed").unwrap_or("1").parse().map_err(|_| wrong("seed", "a whole number"))?;
    let tables = server.tables.clone();
    let search = server.searches.run(false, move |_, job| {
        let mut order = Order::default();
        (order.origin, order.only_move, order.plies) = (Some(Origin::Games), true, Some(plies));
        let refusal = |error| if let SampleError::Table(error) = error { error.into() } else { out_of_time() };
        let mut sample = Sample::new(order, seed, tables).map_err(refusal)?.with_stop(job.stop.clone());
        loop {
            let found = sample.next_position().map_err(refusal)?;
            if found.moves.len() >= FEWEST_MOVES {
                return Ok(Query::new(&found, false));
            }
        }
    });
    search.await
}

/// Takes a certificate's text, up to the cap.
struct Capped(Vec<u8>);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_CERTIFICATE {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub async fn certificate(server: &Server, query: &str) -> Result<Reply, Refusal> {
    let (position, _) = Parameters::read(query, &["position"])?.position()?;
    let refusal = move |error| {
        let cause = match error {
            SolveError::Table(error) => return error.into(),
            SolveError::Output(_) => format!("is larger than {} MiB", MAX_CERTIFICATE >> 20),
            SolveError::Unfinished => "takes longer than the server's --max-time".into(),
            _ => return Refusal::internal(error),
        };
        let message =
            format!("the certificate {cause}; make it with: kauri solve '{position}' --certificate proof.txt");
        Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    };
    let mut work = Work::new(server.tables.clone(), server.searches.options());
    let search = server.searches.make("text/plain; charset=utf-8", false, move |_, job| {
        let (limits, mut text) = (Limits::default().with_stop(job.stop.clone()), Capped(Vec::new()));
        work.solve(&position, &limits, &mut |_| {}).map_err(refusal)?;
        work.write_certificate(&position, &limits, &mut text, &mut |_| {}).map_err(refusal)?;
        Ok(text.0)
    });
    search.await
}

//! The client's side of UGI: asking another program for moves.

use super::args::Args;
use super::process::{MAX_OUTPUT, NoLine, Process};
use crate::failure::Failure;
use crate::ugi::{MAX_LINE, Reply};
use kauri_solver::audit::Player;
use kauri_solver::printable;
use kauri_solver::{Game, Move, Position};
use serde::Serialize;
use std::sync::{Arc, atomic::AtomicBool};
use std::time::{Duration, Instant};

/// What an engine did that ends its audit.
#[derive(Debug, Serialize)]
pub struct Fault {
    /// `hang`, `crash`, `flood` or `illegal_move`.
    pub kind: &'static str,
    /// The name of the engine.
    pub engine: String,
    pub message: String,
    /// The position it was asked about.
    pub position: Option<String>,
}

/// Why an engine gave no move.
#[derive(Debug)]
pub enum Halt {
    Fault(Fault),
    Interrupted,
}

pub struct Client {
    process: Process,
    /// Its `id name`, else its command; safe to show.
    pub name: String,
    go: String,
    move_time: Duration,
    timeout: Duration,
    asked: Option<Position>,
}

impl Client {
    pub fn start(command: &str, args: &Args, interrupted: Arc<AtomicBool>) -> Result<Client, Failure> {
        let name = printable(command, 200);
        let process = Process::start(command, interrupted)
            .map_err(|error| Failure::Input(format!("cannot start the engine \"{name}\": {error}")))?;
        let move_time = args.move_time();
        let limits = [("movetime", move_time), ("depth", args.depth.map(u64::from)), ("nodes", args.nodes)];
        let limits: String = limits.iter().filter_map(|(name, limit)| Some(format!(" {name} {}", (*limit)?))).collect();
        let move_time = Duration::from_millis(move_time.unwrap_or(0));
        Ok(Client { process, name, go: format!("go{limits}"), move_time, timeout: args.timeout, asked: None })
    }

    fn fault(&self, kind: &'static str, message: String) -> Halt {
        Halt::Fault(Fault {
            kind,
            engine: self.name.clone(),
            message,
            position: self.asked.map(|position| position.to_string()),
        })
    }

    fn explain(&self, no_line: NoLine, request: &str, allowed: Duration) -> Halt {
        let flood =
            |what: String| self.fault("flood", format!("the engine floods its output: {what} after \"{request}\""));
        match no_line {
            NoLine::Interrupted => Halt::Interrupted,
            NoLine::Flood => flood(format!("over {} MiB and no answer", MAX_OUTPUT >> 20)),
            NoLine::LongLine => flood(format!("a line of over {} MiB", MAX_LINE >> 20)),
            NoLine::Timeout if self.process.volume() > MAX_LINE => flood("over 1 MiB and no answer in time".into()),
            NoLine::Timeout => {
                let advice = "it must flush each line it writes, and --timeout allows more time";
                let seconds = allowed.as_secs_f64();
                self.fault("hang", format!("the engine hangs: no answer to \"{request}\" within {seconds} s; {advice}"))
            }
            NoLine::Ended(status) => {
                let unstarted =
                    request == "ugi" && status.is_some_and(|status| matches!(status.code(), Some(126 | 127)));
                let what = if unstarted {
                    format!("\"{}\" could not be started", self.name)
                } else {
                    format!("crashed or quit before answering \"{request}\"")
                };
                let status = status.map_or("it closed its output".into(), |status| status.to_string());
                let said = self
                    .process
                    .last_error()
                    .map_or(String::new(), |line| format!("; on stderr: {}", printable(&line, 300)));
                self.fault("crash", format!("the engine {what} ({status}){said}"))
            }
        }
    }

    /// Sends a request and reads until `accept` finds its answer.
    fn ask<T>(
        &mut self,
        request: &str,
        allowed: Duration,
        mut accept: impl FnMut(Reply) -> Option<T>,
    ) -> Result<T, Halt> {
        self.process.send(request);
        let deadline = Instant::now() + allowed;
        loop {
            let line = self.process.line(deadline).map_err(|no_line| self.explain(no_line, request, allowed))?;
            if let Some(answer) = accept(Reply::parse(&line)) {
                return Ok(answer);
            }
        }
    }

    /// Also discards whatever is left of earlier answers.
    fn await_ready(&mut self) -> Result<(), Halt> {
        self.ask("isready", self.timeout, |reply| (reply == Reply::ReadyOk).then_some(()))
    }

    pub fn greet(&mut self, options: &[(String, String)]) -> Result<(), Halt> {
        let mut name = None;
        self.ask("ugi", self.timeout, |reply| {
            if let Reply::Name(given) = reply {
                name = Some(printable(given, 80)).filter(|given| !given.is_empty());
            }
            (reply == Reply::UgiOk).then_some(())
        })?;
        self.name = name.unwrap_or(self.name.clone());
        options.iter().for_each(|(name, value)| self.process.send(&format!("setoption name {name} value {value}")));
        self.await_ready()
    }
}

impl Player for Client {
    type Error = Halt;

    fn new_game(&mut self) {
        self.process.send("uginewgame");
    }

    fn choose(&mut self, game: &Game) -> Result<Move, Halt> {
        let position = game.end();
        self.asked = Some(position);
        let start = if game.start == Position::START { "startpos".into() } else { format!("fen {}", game.start) };
        let moves: String = game.plies.iter().flat_map(|ply| [' ', ply.played.letter()]).collect();
        self.process.send(&format!("position {start}{}{moves}", if moves.is_empty() { "" } else { " moves" }));
        self.await_ready()?;
        let word = self.ask(&self.go.clone(), self.move_time + self.timeout, |reply| match reply {
            Reply::BestMove(word) => Some(word.to_owned()),
            _ => None,
        })?;
        let played = word.parse::<Move>().ok().ok_or_else(|| "it names no pit".to_owned());
        played
            .and_then(|played| position.try_play(played).map(|_| played).map_err(|reason| reason.to_string()))
            .map_err(|reason| {
                self.fault(
                    "illegal_move",
                    format!("the engine played the illegal move \"{}\": {reason}", printable(&word, 24)),
                )
            })
    }
}

//! A child program that is trusted with nothing: every wait has a deadline, and all it started ends with it.

use crate::ugi::MAX_LINE;
use kauri_system::ProcessGroup;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// The most output, on both streams together, between a request and its answer.
pub const MAX_OUTPUT: usize = 16 << 20;
/// How long a program gets to leave by itself.
const GRACE: Duration = Duration::from_millis(500);
const KEPT_OF_STDERR: usize = 2048;

/// Why no line came.
#[derive(Debug)]
pub enum NoLine {
    Timeout,
    /// With its status, unless it only closed its output.
    Ended(Option<ExitStatus>),
    Flood,
    LongLine,
    Interrupted,
}

/// Bytes from the program's stdout, or from its stderr. None at all mark the stream's end.
enum Piece {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

/// A thread serves each pipe, so that a program that neither reads nor writes holds nothing up.
pub struct Process {
    group: ProcessGroup,
    input: Option<mpsc::Sender<String>>,
    pieces: mpsc::Receiver<Piece>,
    /// Kept so that a wait lasts its time when both streams have ended.
    _sender: mpsc::SyncSender<Piece>,
    has_output: bool,
    has_errors: bool,
    received: Vec<u8>,
    /// How much of `received` has been handed out, and how much searched for a line end.
    taken: usize,
    searched: usize,
    last_errors: Vec<u8>,
    volume: usize,
    interrupted: Arc<AtomicBool>,
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    wrap: fn(Vec<u8>) -> Piece,
    to: mpsc::SyncSender<Piece>,
) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    let forward = move || {
        loop {
            let bytes = match pipe.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.unwrap_or(0),
            };
            if to.send(wrap(buffer[..bytes].to_vec())).is_err() || bytes == 0 {
                break;
            }
        }
    };
    std::thread::Builder::new().spawn(forward).map(drop)
}

impl Process {
    /// Starts the program at the path `command`, or else the shell command line.
    pub fn start(command: &str, interrupted: Arc<AtomicBool>) -> io::Result<Process> {
        let is_path = command.contains(std::path::is_separator) && std::path::Path::new(command).is_file();
        let mut program = if is_path { Command::new(command) } else { kauri_system::shell(command) };
        let mut group =
            ProcessGroup::start(program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let (sender, pieces) = mpsc::sync_channel(2);
        forward(group.child.stdout.take().expect("it is piped"), Piece::Output, sender.clone())?;
        forward(group.child.stderr.take().expect("it is piped"), Piece::Errors, sender.clone())?;
        let (input, lines) = mpsc::channel::<String>();
        let mut stdin = group.child.stdin.take().expect("it is piped");
        std::thread::Builder::new()
            .spawn(move || lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes())))?;
        Ok(Process {
            group,
            input: Some(input),
            pieces,
            _sender: sender,
            has_output: true,
            has_errors: true,
            received: Vec::new(),
            taken: 0,
            searched: 0,
            last_errors: Vec::new(),
            volume: 0,
            interrupted,
        })
    }

    /// Queues a line, which is written while waiting for the answer.
    pub fn send(&mut self, line: &str) {
        self.input.iter().for_each(|input| drop(input.send(format!("{line}\n"))));
        self.volume = 0;
    }

    /// Takes in the next piece of its output, waiting a moment if there is none.
    fn pump(&mut self) {
        self.received.drain(..self.taken);
        self.searched -= self.taken;
        self.taken = 0;
        let (bytes, kept, is_open) = match self.pieces.recv_timeout(Duration::from_millis(10)) {
            Ok(Piece::Output(bytes)) => (bytes, &mut self.received, &mut self.has_output),
            Ok(Piece::Errors(bytes)) => (bytes, &mut self.last_errors, &mut self.has_errors),
            Err(_) => return,
        };
        *is_open = !bytes.is_empty();
        self.volume += bytes.len();
        kept.extend(bytes);
        self.last_errors.drain(..self.last_errors.len().saturating_sub(KEPT_OF_STDERR));
    }

    fn status(&mut self) -> Option<ExitStatus> {
        self.group.child.try_wait().ok().flatten()
    }

    /// The program's status, if it ends within the grace time.
    fn await_end(&mut self) -> Option<ExitStatus> {
        let deadline = Instant::now() + GRACE;
        while (self.has_errors || self.status().is_none()) && Instant::now() < deadline && self.volume <= MAX_OUTPUT {
            self.pump();
        }
        self.status()
    }

    /// The next line of its output.
    pub fn line(&mut self, deadline: Instant) -> Result<String, NoLine> {
        loop {
            if let Some(length) = self.received[self.searched..].iter().position(|&byte| byte == b'\n') {
                let line = String::from_utf8_lossy(&self.received[self.taken..self.searched + length]).into_owned();
                self.searched += length + 1;
                self.taken = self.searched;
                return Ok(line);
            }
            self.searched = self.received.len();
            if self.interrupted.load(Ordering::Relaxed) {
                return Err(NoLine::Interrupted);
            } else if self.volume > MAX_OUTPUT {
                return Err(NoLine::Flood);
            } else if self.searched - self.taken > MAX_LINE {
                return Err(NoLine::LongLine);
            } else if !self.has_output {
                return Err(NoLine::Ended(self.await_end()));
            } else if Instant::now() > deadline {
                // A child of its own may be holding the pipes of a program that has died.
                return Err(self.status().map_or(NoLine::Timeout, |status| NoLine::Ended(Some(status))));
            }
            self.pump();
        }
    }

    /// How many bytes it has written since the last request.
    pub fn volume(&self) -> usize {
        self.volume
    }

    /// The last line it wrote to stderr.
    pub fn last_error(&self) -> Option<String> {
        String::from_utf8_lossy(&self.last_errors)
            .lines()
            .map(str::trim)
            .rfind(|line| !line.is_empty())
            .map(str::to_owned)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.send("quit");
        self.input = None;
        self.await_end();
    }
}

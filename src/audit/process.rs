//! A child program that is trusted with nothing: every wait has a deadline, and all it started ends with it.

use crate::ugi::MAX_LINE;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, Pid, Signal, WaitOptions};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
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

pub struct Process {
    child: Child,
    input: Option<ChildStdin>,
    output: Option<ChildStdout>,
    errors: Option<ChildStderr>,
    unsent: Vec<u8>,
    received: Vec<u8>,
    /// How much of `received` has been handed out, and how much searched for a line end.
    taken: usize,
    searched: usize,
    last_errors: Vec<u8>,
    volume: usize,
    interrupted: Arc<AtomicBool>,
    /// Our children from before, which are none of its making.
    others: Vec<i32>,
}

/// Our child processes, where `/proc` lists them.
fn children() -> Vec<i32> {
    let parent_of = |pid: i32| {
        let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse::<u32>().ok()
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|&pid| parent_of(pid) == Some(std::process::id())).collect()
}

/// Appends what a pipe holds, and closes it at its end.
fn drain(pipe: &mut Option<impl Read>, into: &mut Vec<u8>) -> usize {
    let mut buffer = [0; 1 << 16];
    match pipe.as_mut().map(|pipe| pipe.read(&mut buffer)) {
        Some(Ok(bytes @ 1..)) => {
            into.extend(&buffer[..bytes]);
            return bytes;
        }
        Some(Err(error)) if is_passing(&error) => {}
        _ => *pipe = None,
    }
    0
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}

impl Process {
    /// Starts the program at the path `command`, or else the shell command line, in a process group of its own.
    pub fn start(command: &str, interrupted: Arc<AtomicBool>) -> io::Result<Process> {
        let is_path = command.contains('/') && std::path::Path::new(command).is_file();
        let mut program = Command::new(if is_path { command } else { "/bin/sh" });
        if !is_path {
            program.args(["-c", command]);
        }
        program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        #[cfg(target_os = "linux")]
        {
            // Descendants that leave the group become our children when their parents end, and so can be found.
            let _ = process::set_child_subreaper(Some(process::getpid()));
            // SAFETY: the closure makes one system call and allocates nothing, so it may run between fork and exec.
            unsafe { program.pre_exec(|| Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)) };
        }
        let others = children();
        let mut child = program.spawn()?;
        let (input, output, errors) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (unsent, received, last_errors, taken, searched, volume) = Default::default();
        let process = Process {
            child,
            input,
            output,
            errors,
            unsent,
            received,
            taken,
            searched,
            last_errors,
            volume,
            interrupted,
            others,
        };
        process.pipes().into_iter().flatten().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
        Ok(process)
    }

    fn pipes(&self) -> [Option<BorrowedFd<'_>>; 3] {
        [
            self.input.as_ref().map(AsFd::as_fd),
            self.output.as_ref().map(AsFd::as_fd),
            self.errors.as_ref().map(AsFd::as_fd),
        ]
    }

    /// Queues a line, which is written while waiting for the answer.
    pub fn send(&mut self, line: &str) {
        self.unsent.extend(line.bytes().chain([b'\n']));
        self.volume = 0;
    }

    /// Moves what can be moved through the three pipes, waiting a moment if that is nothing.
    fn pump(&mut self) {
        let wanted = [(!self.unsent.is_empty()).then_some(PollFlags::OUT), Some(PollFlags::IN), Some(PollFlags::IN)];
        let watch = |(pipe, events): (Option<_>, Option<_>)| Some(PollFd::from_borrowed_fd(pipe?, events?));
        let mut watched: Vec<PollFd> = self.pipes().into_iter().zip(wanted).filter_map(watch).collect();
        let _ = poll(&mut watched, Some(&Timespec { tv_sec: 0, tv_nsec: 10_000_000 }));
        match self.input.as_mut().map(|input| input.write(&self.unsent)) {
            Some(Ok(bytes)) => drop(self.unsent.drain(..bytes)),
            Some(Err(error)) if is_passing(&error) => {}
            _ => self.unsent.clear(),
        }
        self.received.drain(..self.taken);
        (self.searched, self.taken) = (self.searched - self.taken, 0);
        self.volume += drain(&mut self.output, &mut self.received) + drain(&mut self.errors, &mut self.last_errors);
        self.last_errors.drain(..self.last_errors.len().saturating_sub(KEPT_OF_STDERR));
    }

    /// The program's status, if it ends within the grace time.
    fn await_end(&mut self) -> Option<ExitStatus> {
        let deadline = Instant::now() + GRACE;
        loop {
            let status = self.child.try_wait().ok().flatten();
            if status.is_none() || self.errors.is_some() {
                self.pump();
            }
            if status.is_some() || Instant::now() > deadline || self.volume > MAX_OUTPUT {
                return status;
            }
        }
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
            } else if self.output.is_none() {
                return Err(NoLine::Ended(self.await_end()));
            } else if Instant::now() > deadline {
                // A child of its own may be holding the pipes of a program that has died.
                return Err(self
                    .child
                    .try_wait()
                    .ok()
                    .flatten()
                    .map_or(NoLine::Timeout, |status| NoLine::Ended(Some(status))));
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
        self.pump();
        self.input = None;
        self.await_end();
        let _ = process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.kill();
        let _ = self.child.wait();
        // Each round adopts the children of those it ends.
        for _ in 0..1000 {
            let strays: Vec<i32> = children().into_iter().filter(|pid| !self.others.contains(pid)).collect();
            if strays.is_empty() {
                break;
            }
            // Each id is an unreaped child's, so it names no other process.
            for pid in strays.into_iter().filter_map(Pid::from_raw) {
                if process::kill_process(pid, Signal::KILL).is_ok() {
                    let _ = process::waitpid(Some(pid), WaitOptions::empty());
                }
            }
        }
    }
}

//! A child program that is trusted with nothing: every wait has a deadline, and all it started ends with it.

use crate::engine::protocol::MAX_LINE;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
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
pub enum Silence {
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

fn never_block(pipe: RawFd) {
    // SAFETY: the descriptor is open, and these calls touch no memory.
    unsafe { libc::fcntl(pipe, libc::F_SETFL, libc::fcntl(pipe, libc::F_GETFL) | libc::O_NONBLOCK) };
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
        // SAFETY: `prctl` touches no memory with these options, and may be called between fork and exec.
        unsafe {
            // Descendants that leave the group become our children when their parents end, and so can be found.
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
            program.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
                Ok(())
            });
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
        process.pipes().into_iter().flatten().for_each(never_block);
        Ok(process)
    }

    fn pipes(&self) -> [Option<RawFd>; 3] {
        [
            self.input.as_ref().map(AsRawFd::as_raw_fd),
            self.output.as_ref().map(AsRawFd::as_raw_fd),
            self.errors.as_ref().map(AsRawFd::as_raw_fd),
        ]
    }

    /// Queues a line, which is written while waiting for the answer.
    pub fn send(&mut self, line: &str) {
        self.unsent.extend(line.bytes().chain([b'\n']));
        self.volume = 0;
    }

    /// Moves what can be moved through the three pipes, waiting a moment if that is nothing.
    fn pump(&mut self) {
        let wanted = [if self.unsent.is_empty() { 0 } else { libc::POLLOUT }, libc::POLLIN, libc::POLLIN];
        let watch = |at: usize| {
            let fd = self.pipes()[at].filter(|_| wanted[at] != 0).unwrap_or(-1);
            libc::pollfd { fd, events: wanted[at], revents: 0 }
        };
        let mut watched = [0, 1, 2].map(watch);
        // SAFETY: the array holds the three entries that the call is told of.
        unsafe { libc::poll(watched.as_mut_ptr(), 3, 10) };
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
    pub fn line(&mut self, deadline: Instant) -> Result<String, Silence> {
        loop {
            if let Some(length) = self.received[self.searched..].iter().position(|&byte| byte == b'\n') {
                let line = String::from_utf8_lossy(&self.received[self.taken..self.searched + length]).into_owned();
                self.searched += length + 1;
                self.taken = self.searched;
                return Ok(line);
            }
            self.searched = self.received.len();
            if self.interrupted.load(Ordering::Relaxed) {
                return Err(Silence::Interrupted);
            } else if self.volume > MAX_OUTPUT {
                return Err(Silence::Flood);
            } else if self.searched - self.taken > MAX_LINE {
                return Err(Silence::LongLine);
            } else if self.output.is_none() {
                return Err(Silence::Ended(self.await_end()));
            } else if Instant::now() > deadline {
                // A child of its own may be holding the pipes of a program that has died.
                return Err(self
                    .child
                    .try_wait()
                    .ok()
                    .flatten()
                    .map_or(Silence::Timeout, |status| Silence::Ended(Some(status))));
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
        // SAFETY: `kill` touches no memory. The group is the one made for this child.
        unsafe { libc::kill(-(self.child.id() as i32), libc::SIGKILL) };
        let _ = self.child.kill();
        let _ = self.child.wait();
        // Each round adopts the children of those it ends.
        for _ in 0..1000 {
            let strays: Vec<i32> = children().into_iter().filter(|pid| !self.others.contains(pid)).collect();
            if strays.is_empty() {
                break;
            }
            for pid in strays {
                // SAFETY: a null status pointer is allowed. The id is an unreaped child's, so it names no other process.
                unsafe {
                    if libc::kill(pid, libc::SIGKILL) == 0 {
                        libc::waitpid(pid, std::ptr::null_mut(), 0);
                    }
                }
            }
        }
    }
}

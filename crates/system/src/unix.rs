//! The calls for Unix systems. Advice that a system does not take is dropped.

use memmap2::{Advice, Mmap, UncheckedAdvice};
use rustix::process::{self, Pid, Resource, Signal, WaitOptions};
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::{fs::MetadataExt, process::CommandExt};
use std::path::Path;
use std::process::{Child, Command};

/// Whether a lock file may be removed by its holder, since [`is_at`] can tell.
pub const LOCKS_ARE_REMOVABLE: bool = true;

/// Whether `path` still names this file.
pub fn is_at(file: &File, path: &Path) -> bool {
    let (Ok(held), Ok(named)) = (file.metadata(), path.metadata()) else { return false };
    held.dev() == named.dev() && held.ino() == named.ino()
}

/// Whether `path` names what stdout writes to, as `/dev/stdout` does.
pub fn is_stdout(path: &Path) -> bool {
    io::stdout().as_fd().try_clone_to_owned().is_ok_and(|stdout| is_at(&stdout.into(), path))
}

fn setting(name: libc::c_int) -> Option<u64> {
    // SAFETY: `sysconf` only reads a setting.
    u64::try_from(unsafe { libc::sysconf(name) }).ok()
}

/// The machine's cores, whichever of them this process may use.
pub fn cores() -> Option<usize> {
    setting(libc::_SC_NPROCESSORS_ONLN).map(|cores| cores as usize)
}

/// All its memory.
pub fn machine_memory() -> Option<u64> {
    Some(setting(libc::_SC_PHYS_PAGES)? * setting(libc::_SC_PAGESIZE)?)
}

pub fn address_limit() -> Option<u64> {
    process::getrlimit(Resource::As).current
}

pub fn peak_memory() -> Option<u64> {
    // SAFETY: the structure is plain numbers, and the call only fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage)
    }?;
    Some(usage.ru_maxrss as u64 * if cfg!(target_vendor = "apple") { 1 } else { 1024 })
}

/// Under a limit on address space, keeps glibc from taking 64 MiB of it for each thread. Call it before there are any.
pub fn spare_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(limit) = address_limit() {
        // SAFETY: this only sets a number in the allocator.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, (limit >> 31).clamp(1, 1024) as i32) };
    }
}

/// The error of a call that was refused memory.
pub fn no_memory() -> io::Error {
    io::Error::from_raw_os_error(libc::ENOMEM)
}

/// Runs `handler` when the process aborts. It must be fit for a signal handler. If it returns, the abort goes on.
pub fn on_abort(handler: extern "C" fn(libc::c_int)) {
    // SAFETY: the handler has the right signature, and its caller vouches for what it does.
    unsafe { libc::signal(libc::SIGABRT, handler as *const () as libc::sighandler_t) };
}

/// Writes to stderr and ends the process, as a signal handler may.
pub fn exit_at_once(message: &str, code: u8) {
    // SAFETY: the bytes are those of a string, and both calls are allowed in a signal handler.
    unsafe {
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::_exit(code.into());
    }
}

/// The signals that ask a program to stop, apart from those that it was started to ignore, as by `nohup`.
pub fn stop_signals() -> Vec<libc::c_int> {
    let is_ignored = |signal| {
        // SAFETY: the structure is plain numbers, and with no new action the call only fills it.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    };
    [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)).collect()
}

/// Makes a limit on file size fail the write, instead of killing the process.
pub fn survive_file_limits() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// Lets other threads go ahead of this one and those it starts. Only Linux has a priority for each thread.
pub fn lower_priority() {
    if cfg!(target_os = "linux") {
        let _ = process::nice(5);
    }
}

/// Asks for huge pages under `items`. It helps only before they are first touched.
pub fn advise_huge_pages<T>(_items: &[T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = _items.as_ptr().cast::<u8>().cast_mut();
        let skipped = start.align_offset(HUGE_PAGE);
        if let Some(length) = size_of_val(_items).checked_sub(skipped) {
            let start = start.wrapping_add(skipped).cast();
            let length = length / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: the range lies within the items, and this advice neither reads nor writes it.
            let _ = unsafe { rustix::mm::madvise(start, length, rustix::mm::Advice::LinuxHugepage) };
        }
    }
}

/// Says that reads are scattered, so that the system fetches no more than is asked for.
pub fn expect_probes(map: &Mmap) {
    let _ = map.advise(Advice::Random);
}

/// Takes the pages read so far off this process's memory.
///
/// # Safety
///
/// The mapping must be a shared one of a file, so that the same bytes come back.
pub unsafe fn release_pages(map: &Mmap) {
    // SAFETY: as the caller has promised.
    let _ = unsafe { map.unchecked_advise(UncheckedAdvice::DontNeed) };
}

/// Sends what is written on its way to the disk, and frees the system's copy of what has arrived.
pub fn drop_cache(_file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(_file, 0, None, rustix::fs::Advice::DontNeed);
}

/// What runs a command line as the system's shell would.
pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]);
    shell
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

/// A child process. When this is dropped, it is killed with all that it started.
pub struct ProcessGroup {
    /// The first of them.
    pub child: Child,
    /// Our children from before, which are none of its making.
    others: Vec<i32>,
}

impl ProcessGroup {
    /// Starts a program in a process group of its own.
    pub fn start(program: &mut Command) -> io::Result<ProcessGroup> {
        #[cfg(target_os = "linux")]
        {
            // Descendants that leave the group become our children when their parents end, and so can be found.
            let _ = process::set_child_subreaper(Some(process::getpid()));
            // SAFETY: the closure makes one system call and allocates nothing, so it may run between fork and exec.
            unsafe { program.pre_exec(|| Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)) };
        }
        Ok(ProcessGroup { others: children(), child: program.process_group(0).spawn()? })
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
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

/// Fills `bytes` from an offset, which several threads may do at once.
pub fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

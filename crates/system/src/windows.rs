//! The functions of `unix.rs` for Windows, which takes none of the advice and has none of the limits.
#![allow(missing_docs, clippy::missing_safety_doc, reason = "unix.rs documents each item")]

use memmap2::Mmap;
use std::fs::File;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub const LOCKS_ARE_REMOVABLE: bool = false;

pub fn is_at(_: &File, _: &Path) -> bool {
    true
}

pub fn cores() -> Option<usize> {
    None
}

pub fn machine_memory() -> Option<u64> {
    None
}

pub fn address_limit() -> Option<u64> {
    None
}

pub fn peak_memory() -> Option<u64> {
    None
}

pub fn spare_address_space() {}

pub fn no_memory() -> std::io::Error {
    std::io::ErrorKind::OutOfMemory.into()
}

pub fn on_abort(_: extern "C" fn(std::ffi::c_int)) {}

pub fn exit_at_once(message: &str, code: u8) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes());
    std::process::exit(code.into());
}

pub fn stop_signals() -> Vec<std::ffi::c_int> {
    vec![libc::SIGINT, libc::SIGTERM]
}

pub fn is_stdout(path: &Path) -> bool {
    ["CON", "CONOUT$"].iter().any(|name| path.as_os_str().eq_ignore_ascii_case(name))
}

pub fn survive_file_limits() {}

pub fn lower_priority() {}

pub fn advise_huge_pages<T>(_: &[T]) {}

pub fn expect_probes(_: &Mmap) {}

pub unsafe fn release_pages(_: &Mmap) {}

pub fn drop_cache(_: &File) {}

pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.args(["/d", "/s", "/c"]).raw_arg(format!("\"{line}\""));
    shell
}

pub struct ProcessGroup {
    pub child: Child,
}

impl ProcessGroup {
    pub fn start(program: &mut Command) -> std::io::Result<ProcessGroup> {
        program.spawn().map(|child| ProcessGroup { child })
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let tree = ["/f", "/t", "/pid", &self.child.id().to_string()];
        let _ = Command::new("taskkill").args(tree).stdout(Stdio::null()).stderr(Stdio::null()).status();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> std::io::Result<()> {
    let read = std::os::windows::fs::FileExt::seek_read(file, bytes, offset)?;
    if read == bytes.len() { Ok(()) } else { Err(std::io::ErrorKind::UnexpectedEof.into()) }
}

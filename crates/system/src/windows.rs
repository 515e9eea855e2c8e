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

pub fn on_refused_memory(_: &'static str, _: u8) {}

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

pub struct Family {
    pub child: Child,
}

impl Family {
    pub fn start(program: &mut Command) -> std::io::Result<Family> {
        program.spawn().map(|child| Family { child })
    }
}

impl Drop for Family {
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

//! What the end-to-end tests share.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// The program, with no tables in sight unless `--tables` is given.
pub fn kauri() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kauri"));
    let empty = Path::new(env!("CARGO_TARGET_TMPDIR")).join("no-tables");
    std::fs::create_dir_all(&empty).unwrap();
    command.env("KAURI_TABLES", empty);
    with_default_signals(&mut command);
    command
}

/// Tests that run in the background inherit ignored signals, which the program would respect.
pub fn with_default_signals(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        });
    }
    command
}

/// A finished run.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The objects on stdout, one a line.
    pub fn json(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{self:?}"))).collect()
    }

    /// The run, which must have ended with this exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }
}

/// Runs a command to its end with `input` on stdin.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let input = input.as_ref().to_vec();
    let writer = std::thread::spawn(move || drop(stdin.write_all(&input)));
    let output = child.wait_with_output().unwrap();
    writer.join().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// Real 12-cowrie tables for 0 and 1 seeds, built once by each build of the program. Do not change them.
pub fn tables() -> &'static Path {
    static DIR: OnceLock<PathBuf> = OnceLock::new();
    DIR.get_or_init(|| {
        let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tables");
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        if modified(&dir) < modified(Path::new(env!("CARGO_BIN_EXE_kauri"))) {
            let _ = std::fs::remove_dir_all(&dir);
        }
        run(kauri().args(["build", "--seeds", "1", "--tables"]).arg(&dir), "").exits(0);
        dir
    })
}

/// A file of the project's `data` folder.
pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(name)
}

/// The objects of a file that has one a line.
pub fn json_lines(path: &Path) -> Vec<serde_json::Value> {
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What a directory holds, by name. A folder has no bytes.
pub fn files(dir: &Path) -> std::collections::BTreeMap<String, Vec<u8>> {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries
        .map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap_or_default()))
        .collect()
}

//! `kauri completions` and `kauri man`, which are made from the flags.

use crate::failure::{Exit, Failure};
use clap_complete::Shell;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct CompletionArgs {
    /// The shell to complete in
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Directory to write a page for each command into, such as ~/.local/share/man/man1
    dir: PathBuf,
}

pub fn completions(args: &CompletionArgs, mut program: clap::Command) -> Exit {
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "kauri", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

pub fn man(args: &ManArgs, program: clap::Command) -> Exit {
    let written = std::fs::create_dir_all(&args.dir).and_then(|()| clap_mangen::generate_to(program, &args.dir));
    written
        .map_err(|error| Failure::Resource(format!("cannot write to {}: {error}", kauri_rules::shown(&args.dir))))?;
    Ok(ExitCode::SUCCESS)
}

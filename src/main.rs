//! The `kauri` program.

mod failure;
mod json;
mod options;
mod perft;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// A solver for Kauri, the mancala game of seeds and cowries.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Count move paths, to compare implementations of the rules
    Perft(perft::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Perft(args) => perft::run(&args),
    };
    result.unwrap_or_else(|failure| failure.report())
}

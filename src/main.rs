//! The `kauri` program.

mod advice;
mod answer;
mod audit;
mod build;
mod certificate;
mod check;
mod draw;
mod engine;
mod failure;
mod figures;
mod given;
mod interrupt;
mod json;
mod manual;
mod meter;
mod options;
mod perft;
mod query;
mod sample;
mod serve;
mod solve;
mod stats;
mod ugi;
mod verify;

use clap::{CommandFactory, Parser, Subcommand};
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
    /// Build the endgame tables that are missing
    Build(build::Args),
    /// Say who wins a position, and how
    Query(query::Args),
    /// Prove a position however long it takes, and write the proof as a certificate
    Solve(solve::Args),
    /// Give proved positions of a kind: labels, puzzles or test sets
    Sample(sample::Args),
    /// Grade every move of recorded games
    Check(check::Args),
    /// Measure the moves of another program that speaks UGI
    Audit(audit::Args),
    /// Play over UGI on stdin and stdout
    Engine(engine::Args),
    /// Check the tables: checksums, and with --deep every entry against the rules; or check a certificate
    Verify(verify::Args),
    /// Show what each table holds
    Stats(stats::Args),
    /// Count move paths, to compare implementations of the rules
    Perft(perft::Args),
    /// Serve the explorer page and the HTTP API
    Serve(serve::Args),
    /// Print the script that completes commands and flags in a shell
    Completions(manual::CompletionArgs),
    /// Write the man pages
    Man(manual::ManArgs),
}

#[global_allocator]
static ALLOCATOR: kauri_system::Allocator = kauri_system::Allocator;

fn main() -> ExitCode {
    kauri_system::spare_address_space();
    kauri_system::exit_on_refused_memory(failure::NO_MEMORY, failure::RESOURCE);
    let result = match Cli::parse().command {
        Command::Query(args) => query::run(&args),
        Command::Solve(args) => solve::run(&args),
        Command::Sample(args) => sample::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Engine(args) => engine::run(&args),
        Command::Build(args) => build::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Stats(args) => stats::run(&args),
        Command::Perft(args) => perft::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man(args) => manual::man(&args, Cli::command()),
    };
    result.unwrap_or_else(|failure| failure.report())
}

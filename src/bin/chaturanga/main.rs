//! The trainer's command line.

#[path = "../common/mod.rs"]
mod common;
mod inspect;
mod study;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Trains Chaturanga players from zero by self-play, and studies what they learn.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Study(study::Command),
    #[command(flatten)]
    Inspect(inspect::Command),
}

fn main() -> ExitCode {
    common::finish(match Cli::parse().command {
        Command::Study(command) => command.run(),
        Command::Inspect(command) => command.run(),
    })
}

//! The command line with every command.

// They panic when the stream is closed; `common::say` and `common::log` do not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod atlas;
mod book;
#[path = "../common/mod.rs"]
mod common;
mod experiment;
mod export;
mod inspect;
#[path = "../player/mod.rs"]
mod player;
mod progress;
mod prove;
mod selfplay;
mod status;
mod study;
mod theory;
mod train;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Trains Chaturanga players from zero by self-play, evaluates them, and studies what they learn.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Train a network by self-play; the same command resumes a stopped run
    Train(Box<train::Args>),
    /// Show a run's progress, time left, speed, workers, Elo and disk, also while it trains
    Status(status::Args),
    /// Play games for a run's trainer, on this or another machine
    Selfplay(selfplay::Args),
    /// Write a run's games as PGN
    Export(export::Args),
    #[command(flatten)]
    Player(Box<player::Command>),
    /// Train each arm of a TOML file on several seeds, and compare the arms in Elo
    Experiment(experiment::Args),
    #[command(flatten)]
    Study(study::Command),
    /// Learn which openings are good, not just played: a tree by search, checked by games
    Theory(theory::Args),
    /// Learn what each rule does to the game, by training with every option
    Atlas(atlas::Args),
    /// Get a proof, not an estimate, that bounds the value of Sarvatobhadra
    Prove(prove::Args),
    #[command(flatten)]
    Inspect(inspect::Command),
}

fn main() -> ExitCode {
    common::finish(match common::arguments::parse::<Cli>().command {
        Command::Train(args) => train::run(*args),
        Command::Status(args) => status::run(args),
        Command::Selfplay(args) => selfplay::run(args),
        Command::Export(args) => export::run(args),
        Command::Player(command) => command.run(),
        Command::Experiment(args) => experiment::run(args),
        Command::Study(command) => command.run(),
        Command::Theory(args) => theory::run(args),
        Command::Atlas(args) => atlas::run(args),
        Command::Prove(args) => prove::run(args),
        Command::Inspect(command) => command.run(),
    })
}

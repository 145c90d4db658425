//! The command line for playing, analysing and rating.

// They panic when the stream is closed; `common::say` and `common::log` do not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod analyse;
mod annotate;
#[path = "../common/mod.rs"]
mod common;
mod match_flags;
mod play;
mod rate;
mod serve;
mod solve;
mod tournament;
mod tune;
mod uci;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Plays, analyses and rates Chaturanga players. With no command it is a UCI and XBoard engine.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Play a game in the terminal
    Play(play::Args),
    /// Play and analyse on a board in the browser
    Serve(serve::Args),
    /// Search one position and show the best moves
    #[command(alias = "analyze")]
    Analyse(analyse::Args),
    /// Add evaluations, mistakes, better lines and accuracy to the games of a PGN
    Annotate(annotate::Args),
    /// Act as a UCI engine, or as an XBoard engine if the first line of input is `xboard`
    #[command(visible_alias = "xboard")]
    Uci(uci::NetworkFlags),
    /// Play two players against each other, and measure the difference
    Match(tournament::MatchArgs),
    /// Play a round robin or a gauntlet, and rate everyone
    Tournament(tournament::TournamentArgs),
    /// Rate the players of any PGN
    Rate(rate::Args),
    /// Run a test suite in EPD
    Solve(solve::Args),
    /// Tune the search's constants by SPSA; needs the build that `make tuning` makes
    Tune(tune::Args),
}

fn main() -> ExitCode {
    common::finish(match Cli::parse().command {
        None => uci::run_uci(Default::default()),
        Some(Command::Play(args)) => play::run(args),
        Some(Command::Serve(args)) => serve::run(args),
        Some(Command::Analyse(args)) => analyse::run(args),
        Some(Command::Annotate(args)) => annotate::run(args),
        Some(Command::Uci(flags)) => uci::run_uci(flags),
        Some(Command::Match(args)) => tournament::run_match(args),
        Some(Command::Tournament(args)) => tournament::run_tournament(args),
        Some(Command::Rate(args)) => rate::run(args),
        Some(Command::Solve(args)) => solve::run(args),
        Some(Command::Tune(args)) => tune::run(args),
    })
}

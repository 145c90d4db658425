//! The commands that play, analyse and rate. Both programs have them, and they need no libtorch.

mod analyse;
mod annotate;
mod bench;
mod match_flags;
mod play;
mod rate;
mod serve;
mod solve;
mod tables;
mod tournament;
mod tune;
mod uci;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play a game in the terminal, where you have no browser
    Play(play::Args),
    /// Play or explore by hand, on a board in the browser
    Serve(serve::Args),
    /// Find the best moves of one position
    Analyse(analyse::Args),
    /// Find the mistakes in played games: add evaluations and better lines to a PGN
    Annotate(annotate::Args),
    /// Build endgame tables, and look up exact results
    #[command(subcommand)]
    Tables(tables::Command),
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
    /// Measure speed, and print node counts that identify the search
    Bench(bench::Args),
}

impl Default for Command {
    fn default() -> Self {
        Self::Uci(Default::default())
    }
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Play(args) => play::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Analyse(args) => analyse::run(args),
            Self::Annotate(args) => annotate::run(args),
            Self::Tables(command) => tables::run(command),
            Self::Uci(flags) => uci::run_uci(flags),
            Self::Match(args) => tournament::run_match(args),
            Self::Tournament(args) => tournament::run_tournament(args),
            Self::Rate(args) => rate::run(args),
            Self::Solve(args) => solve::run(args),
            Self::Tune(args) => tune::run(args),
            Self::Bench(args) => bench::run(args),
        }
    }
}

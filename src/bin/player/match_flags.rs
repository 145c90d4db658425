//! The flags of the commands that play games. [`Settings`] declares most of them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chaturanga::arena::Settings;
use clap::Arg;
use clap::builder::UnknownArgumentValueParser;

use crate::common::RuleFlags;

pub const PLAYERS: &str = "\
A player is a checkpoint file, a run folder, RUN@GENERATION, a folder of checkpoints, `shipped`, `random`, `material`, \
`fairy-stockfish`, `uci:COMMAND` or `xboard:COMMAND`. Settings of its own follow commas: \
name, nodes, movetime, tc, threads, \
hash, search, tables, option.NAME (an external engine's option, or a tunable) and variant, as in \
'fairy-stockfish,nodes=5000,option.Skill Level=10'.";

#[derive(clap::Args)]
pub struct MatchFlags {
    /// A TOML file with any of these settings; flags override it
    #[arg(long, value_name = "FILE", help_heading = "Games")]
    config: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    settings: Settings,
}

impl MatchFlags {
    /// The TOML file's settings, then these flags and the players. A lone player that ends in
    /// `.toml` is that file.
    pub fn settings(&self, players: &[String]) -> Result<Settings> {
        let (config, players) = match players {
            [file] if file.ends_with(".toml") && self.config.is_none() => (Some(Path::new(file)), &[][..]),
            _ => (self.config.as_deref(), players),
        };
        let mut settings = config.map(Settings::read).transpose()?.unwrap_or_default();
        if !players.is_empty() {
            settings.set_players(players.iter().map(|player| player.parse()).collect::<Result<_>>()?);
        }
        self.rules.rules.iter().try_for_each(|name| settings.set("rules", name))?;
        self.rules.changes.iter().try_for_each(|change| settings.set("rule", change))?;
        settings.override_with(self.settings.clone());
        Ok(settings)
    }
}

/// Hides and refuses the flags under these headings, which a command has no use for.
pub fn without(headings: &'static [&'static str]) -> impl FnMut(Arg) -> Arg {
    |flag| match flag.get_help_heading() {
        Some(heading) if headings.contains(&heading) => flag
            .hide(true)
            .value_parser(UnknownArgumentValueParser::suggest("that flag belongs to another command")),
        _ => flag,
    }
}

//! The flags of matches, tournaments and test suites. Each is the key of the same name in
//! [`Settings`], which checks the values.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chaturanga::arena::Settings;
use serde::Serialize;
use serde_json::Value;

use crate::common::RuleFlags;

pub const PLAYERS: &str = "\
A player is a checkpoint file, a run folder, a folder of checkpoints, `shipped`, `random`, `material`, \
`fairy-stockfish` or `uci:COMMAND`. Settings of its own follow commas: name, nodes, movetime, tc, threads, \
hash, search, and for an outside engine variant and option.NAME, as in \
'fairy-stockfish,nodes=5000,option.Skill Level=10'.";

#[derive(clap::Args, Serialize)]
#[group(multiple = false)]
pub struct LimitFlags {
    /// Playouts or nodes for each move
    #[arg(long, value_name = "N")]
    nodes: Option<String>,
    /// Milliseconds for each move
    #[arg(long, value_name = "MS")]
    movetime: Option<String>,
    /// A clock in seconds, with an increment, as in 10+0.1
    #[arg(long, value_name = "CLOCK")]
    tc: Option<String>,
}

#[derive(clap::Args, Serialize)]
pub struct EventFlags {
    /// A TOML file that describes the event; flags override it
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,
    #[command(flatten)]
    #[serde(skip)]
    rules: RuleFlags,
    /// Games for each pairing [default: 100 in a match, 20 in a tournament, at 1000 nodes]
    #[arg(long, value_name = "N")]
    games: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    limit: LimitFlags,
    /// Games played at once [default: one for each core]
    #[arg(long, value_name = "N", aliases = ["jobs", "threads"])]
    concurrency: Option<String>,
    /// The seed of openings, dice and random players [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    #[serde(skip)]
    pub json: bool,

    /// Openings in EPD, FEN or PGN [default: generated]
    #[arg(long, value_name = "FILE", help_heading = "Openings")]
    book: Option<String>,
    /// Take the book in an order that the seed picks
    #[arg(long, help_heading = "Openings")]
    shuffle_book: bool,
    /// The plies of a generated opening [default: 8], or the most taken from a PGN book
    #[arg(long, value_name = "N", help_heading = "Openings")]
    opening_plies: Option<String>,

    /// Adjudicate a win when both players agree on this lead
    #[arg(long, value_name = "CP", help_heading = "Adjudication")]
    win_score: Option<String>,
    /// For that many moves each [default: 4]
    #[arg(long, value_name = "N", help_heading = "Adjudication")]
    win_moves: Option<String>,
    /// Adjudicate a draw when both players' scores stay this near to 0
    #[arg(long, value_name = "CP", help_heading = "Adjudication")]
    draw_score: Option<String>,
    /// For that many moves each [default: 10]
    #[arg(long, value_name = "N", help_heading = "Adjudication")]
    draw_moves: Option<String>,
    /// But not before this move [default: 40]
    #[arg(long, value_name = "N", help_heading = "Adjudication")]
    draw_after: Option<String>,
    /// Adjudicate a draw after that many moves each
    #[arg(long, value_name = "N", help_heading = "Adjudication")]
    max_moves: Option<String>,

    /// When an outside engine counts as hung, while starting or under a node limit [default: 10]
    #[arg(long, value_name = "SECONDS", help_heading = "Forfeits")]
    timeout: Option<String>,
    /// How far a player may overstep its time [default: 0]
    #[arg(long, value_name = "MS", help_heading = "Forfeits")]
    time_margin: Option<String>,
}

impl EventFlags {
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
        apply_rules(&self.rules, &mut settings)?;
        apply(self, &mut settings)?;
        Ok(settings)
    }
}

pub fn apply_rules(flags: &RuleFlags, settings: &mut Settings) -> Result<()> {
    flags.rules.iter().try_for_each(|name| settings.set("rules", name))?;
    flags.changes.iter().try_for_each(|change| settings.set("rule", change))
}

/// Sets the key of each flag that was given.
pub fn apply(flags: &impl Serialize, settings: &mut Settings) -> Result<()> {
    for (key, value) in serde_json::to_value(flags)?.as_object().into_iter().flatten() {
        match value {
            Value::String(text) => settings.set(&key.replace('_', "-"), text)?,
            Value::Bool(true) => settings.set(key, "true")?,
            _ => {}
        }
    }
    Ok(())
}

//! The commands `match` and `tournament`.

use std::fmt::Display;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, bail};
use chaturanga::arena::Event;
use serde::Serialize;

use crate::common::{say, stop_on_signal};
use crate::event_flags::{EventFlags, PLAYERS, apply};
use crate::progress::Progress;

#[derive(clap::Args, Serialize)]
#[command(after_help = PLAYERS)]
pub struct MatchArgs {
    /// The two players; results are from the first one's side
    #[arg(value_name = "PLAYER", required_unless_present = "config")]
    #[serde(skip)]
    players: Vec<String>,
    /// Add the games to this file; the same command then resumes the match
    #[arg(long, value_name = "FILE")]
    pgn: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    event: EventFlags,
    /// Stop as soon as the games decide between these two differences, as in 0,10
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true, help_heading = "SPRT")]
    sprt: Option<String>,
    /// The kind of Elo that they are in: normalised (the default) or logistic
    #[arg(long, value_name = "MODEL", help_heading = "SPRT")]
    sprt_model: Option<String>,
    /// The chance of accepting ELO1 wrongly [default: 0.05]
    #[arg(long, value_name = "CHANCE", help_heading = "SPRT")]
    alpha: Option<String>,
    /// The chance of accepting ELO0 wrongly [default: 0.05]
    #[arg(long, value_name = "CHANCE", help_heading = "SPRT")]
    beta: Option<String>,
}

#[derive(clap::Args, Serialize)]
#[command(after_help = PLAYERS)]
pub struct TournamentArgs {
    /// The players, or one TOML file that describes the event
    #[arg(value_name = "PLAYER", required_unless_present = "config")]
    #[serde(skip)]
    players: Vec<String>,
    /// The folder for games and standings; the same command resumes there
    #[arg(long, value_name = "DIR")]
    out: Option<String>,
    /// Keep the games in this file [default: DIR/games.pgn]
    #[arg(long, value_name = "FILE")]
    pgn: Option<String>,
    /// The first player meets all the others, who do not meet each other
    #[arg(long)]
    gauntlet: bool,
    /// How many checkpoints to take from a folder, evenly from first to last [default: 8]
    #[arg(long, value_name = "N")]
    sample: Option<String>,
    /// The player whose rating is 0 [default: the mean is 0]
    #[arg(long, value_name = "NAME")]
    anchor: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    event: EventFlags,
}

pub fn run_match(args: MatchArgs) -> Result<()> {
    let (mut settings, stop) = (args.event.settings(&args.players)?, stop_on_signal()?);
    apply(&args, &mut settings)?;
    let mut event = Event::open_match(&settings, &stop)?;
    play(&mut event, &stop, |event| event.match_report().headline())?;
    conclude(&event, args.event.json, || Ok(event.match_report()))
}

pub fn run_tournament(args: TournamentArgs) -> Result<()> {
    let (mut settings, stop) = (args.event.settings(&args.players)?, stop_on_signal()?);
    apply(&args, &mut settings)?;
    let mut event = Event::open_tournament(&settings, &stop)?;
    play(&mut event, &stop, leaders)?;
    conclude(&event, args.event.json, || event.standings())
}

/// The top of the standings, as much as fits any terminal.
fn leaders(event: &Event) -> String {
    let table = event.standings().map(|standings| standings.table()).unwrap_or_default();
    table.lines().take(21).flat_map(|line| ["\n", line]).collect()
}

fn play(event: &mut Event, stop: &AtomicBool, describe: fn(&Event) -> String) -> Result<()> {
    event.notices().iter().for_each(|notice| eprintln!("note: {notice}"));
    let mut progress = Progress::new(event, describe)?;
    event.play(stop, &mut |event, incident| progress.update(event, incident))
}

/// Prints the result, even of a stopped event, and fails if it was stopped.
fn conclude<T: Display + Serialize>(
    event: &Event,
    json: bool,
    result: impl FnOnce() -> Result<T>,
) -> Result<()> {
    if event.played() > 0 {
        let result = result()?;
        say(if json { serde_json::to_string(&result)? } else { result.to_string() })?;
    }
    if !event.is_finished() {
        let advice = if event.pgn_path().is_some() {
            "the same command resumes"
        } else {
            "with --pgn FILE a match can be resumed"
        };
        bail!("stopped after {} of {} games; {advice}", event.played(), event.planned());
    }
    event.pgn_path().iter().for_each(|path| eprintln!("The games are in {}.", path.display()));
    Ok(())
}

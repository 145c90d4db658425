//! The command `tables`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use chaturanga::game::{Game, Rules};
use chaturanga::study::endings::{Sampling, score_endings, table_of_endings, table_of_scores};
use chaturanga::tables::{BuildPlan, Entry, ExactResult, Material, Tables};
use clap::value_parser;
use serde_json::json;

use crate::common::progress::{Progress, Total};
use crate::common::{RuleFlags, log, say, stop_on_signal};
use crate::player::uci::NetworkFlags;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make tables, and the smaller ones that they need; the same command resumes
    Build(BuildArgs),
    /// Show the exact result of a position and of each move
    Probe(ProbeArgs),
    /// List each ending's share of wins and its longest win
    List(FolderFlags),
    /// Measure a checkpoint against the exact results
    Score(ScoreArgs),
}

#[derive(clap::Args)]
pub struct FolderFlags {
    /// The folder of tables
    #[arg(long, value_name = "DIR")]
    tables: PathBuf,
    #[command(flatten)]
    rules: RuleFlags,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("wanted").required(true))]
pub struct BuildArgs {
    #[command(flatten)]
    folder: FolderFlags,
    /// Every ending of up to so many pieces, with both Rajas
    #[arg(long, value_name = "N", group = "wanted", value_parser = value_parser!(u8).range(3..=5))]
    pieces: Option<u8>,
    /// One ending, as in KQRvKR; may be repeated
    #[arg(long, group = "wanted", value_delimiter = ',')]
    material: Vec<Material>,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(clap::Args)]
pub struct ProbeArgs {
    #[command(flatten)]
    folder: FolderFlags,
    /// The position
    #[arg(long)]
    fen: String,
    /// Moves to play from it, in UCI or SAN
    #[arg(long, default_value = "", hide_default_value = true)]
    moves: String,
}

#[derive(clap::Args)]
#[command(mut_arg("tables", |flag| flag.required(true).help("The folder of tables")))]
pub struct ScoreArgs {
    #[command(flatten)]
    network: NetworkFlags,
    /// Random positions of each ending
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u64).range(1..=10_000_000))]
    positions: u64,
    /// For each search, which has no tables
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u64).range(1..))]
    nodes: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Build(args) => build(args),
        Command::Probe(args) => probe(args),
        Command::List(folder) => list(folder),
        Command::Score(args) => score(args),
    }
}

fn build(BuildArgs { folder, pieces, material, threads }: BuildArgs) -> Result<()> {
    let rules = folder.rules.or(Rules::default())?;
    let wanted = pieces.map_or(material, |pieces| Material::all(pieces.into(), &rules));
    let plan = BuildPlan::new(&folder.tables, rules, &wanted)?;
    let (count, present, place) = (plan.missing().len(), plan.present(), folder.tables.display());
    plan.damaged()
        .iter()
        .for_each(|path| log(format_args!("note: {} cannot be read, and is made again", path.display())));
    if rules.raja_leap {
        log("note: under raja_leap, tables hold the positions in which neither Raja may still leap");
    }
    let [memory, disk] = [plan.memory_bytes(), plan.disk_bytes()].map(indicatif::DecimalBytes);
    if count > 0 {
        log(format_args!(
            "Tables for {rules}: {count} to build, {present} in {place} already. They take up to {memory} of \
             memory, and up to {disk} of disk."
        ));
    }
    if let Some(free) = plan.free_disk_bytes().filter(|&free| free < disk.0) {
        log(format_args!("warning: the disk has only {} free", indicatif::DecimalBytes(free)));
    }
    let (stop, started, progress) = (stop_on_signal()?, Instant::now(), Progress::new(Total::Share, 0.0));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).into()).build()?;
    let built = pool.install(|| {
        plan.run(&stop, &mut |share, material| progress.update(share, || material.to_string()))
    })?;
    drop(progress);
    ensure!(built == count, "stopped after {built} of {count} tables; the same command goes on from there");
    let seconds = started.elapsed().as_secs_f64();
    match folder.json {
        true => say(json!({"built": built, "present": present, "seconds": seconds})),
        false => {
            say(format!("Tables built: {built}, in {seconds:.1} s; {place} had {present} of them already."))
        }
    }
}

fn probe(ProbeArgs { folder, fen, moves }: ProbeArgs) -> Result<()> {
    let mut game = Game::from_fen(folder.rules.or(Rules::default())?, Some(&fen))?;
    game.play_text(&moves)?;
    let (tables, position) = (Tables::open(&folder.tables)?, game.position());
    let (Some(own), Some(moves)) = (tables.probe(position)?, tables.moves(&game)?) else {
        bail!(tables.why_unknown(position));
    };
    // Only the moves know of repetitions.
    let (result, distance) = match (game.outcome(), moves.first().map_or(own, |&(_, best)| best)) {
        (Some(end), _) if end.winner.is_none() => (ExactResult::Draw, 0),
        (_, Entry { result, distance, .. }) => (result, distance),
    };
    if folder.json {
        let moves = moves.iter().map(|&(played, Entry { result, distance, .. })| {
            json!({"uci": played.to_string(), "san": position.san(played), "result": result, "distance": distance})
        });
        let (fen, rules, moves) = (position.fen(), game.rules().to_string(), moves.collect::<Vec<_>>());
        return say(
            json!({"result": result, "distance": distance, "moves": moves, "fen": fen, "rules": rules}),
        );
    }
    say(format!("{position}\n\n{}  ({})", position.fen(), game.rules()))?;
    if let Some(end) = game.outcome() {
        return say(format!("The game is over: {} ({}).", end.result(), end.reason));
    }
    say(format!(
        "{} to move: {result}. The plies are those to a capture, a Padati move or the end.\n",
        position.mover()
    ))?;
    say("Move     Result  Plies")?;
    moves.into_iter().try_for_each(|(played, Entry { result, distance, .. })| {
        let plies = if distance > 0 { distance.to_string() } else { String::new() };
        say(format!("{:8} {result:6}  {plies:>5}", position.san(played)).trim_end())
    })
}

fn list(folder: FolderFlags) -> Result<()> {
    let rules = folder.rules.or(Rules::default())?;
    let tables = Tables::open_for(&folder.tables, &rules)?;
    let summaries: Vec<_> = tables.summaries(&rules).into_iter().map(|(summary, _)| summary).collect();
    match folder.json {
        true => say(json!({"rules": rules.to_string(), "tables": summaries})),
        false => say(table_of_endings(&tables, &rules)),
    }
}

fn score(ScoreArgs { network: flags, positions, nodes, json }: ScoreArgs) -> Result<()> {
    let (network, rules) = flags.open()?;
    let tables = flags.tables(&rules)?.expect("the flag is required");
    let (stop, done) = (stop_on_signal()?, AtomicU64::new(0));
    let progress = Progress::new(Total::Count(tables.summaries(&rules).len() as u64, "endings"), 0.0);
    let on_ending = || progress.update((done.fetch_add(1, Ordering::Relaxed) + 1) as f64, String::new);
    let scores =
        score_endings(&tables, (&network, &rules), Sampling { positions, nodes }, &stop, &on_ending)?;
    drop(progress);
    match json {
        true => say(
            json!({"rules": rules.to_string(), "positions": positions, "nodes": nodes, "endings": scores}),
        ),
        false => say(table_of_scores(&scores)),
    }
}

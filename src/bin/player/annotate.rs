//! The command `annotate`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use chaturanga::network::DeviceChoice;
use chaturanga::store::load_checkpoint;
use chaturanga::study::annotate::{AnnotateOptions, AnnotatedGame, Annotation, SideSummary};
use chaturanga::support::files::check_outputs;
use chaturanga::tables::Tables;
use clap::value_parser;
use serde_json::json;

use crate::common::progress::{Progress, Total};
use crate::common::{RuleFlags, log, say, stop_on_signal};

#[derive(clap::Args)]
pub struct Args {
    /// The games; without --rules or --rule, their tags name their rules, or else their moves and results do
    #[arg(long, value_name = "FILE")]
    pgn: PathBuf,
    /// Where the annotated games go
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// For each position [default: 100000 nodes; 20000 playouts with a die, 2000 with a residual network]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// A checkpoint or run folder [default: the shipped model of each game's rules]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Where a residual network runs: auto, cpu, cuda, cuda:N or mps
    #[arg(long, default_value_t)]
    device: DeviceChoice,
    /// A folder of endgame tables, for exact results
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
    /// Positions searched at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let rules_file = args.rules.rules.iter().map(PathBuf::from);
    check_outputs([&args.out], rules_file.chain([args.pgn.clone()]).chain(args.checkpoint.clone()))?;
    let mut options = AnnotateOptions::default();
    options.network =
        args.checkpoint.map(|path| load_checkpoint(&path)?.on_device(args.device)).transpose()?;
    options.network.iter().filter_map(|network| network.device_notice()).for_each(log);
    let own_rules = options.network.as_ref().map(|network| network.info().rules).unwrap_or_default();
    options.rules = args.rules.are_given().then(|| args.rules.or(own_rules)).transpose()?;
    (options.nodes, options.threads) = (args.nodes, args.threads.unwrap_or(0).into());
    options.tables = args.tables.as_deref().map(Tables::open).transpose()?;
    let annotation = Annotation::open(&args.pgn, options)?;
    annotation.notices().iter().for_each(|notice| log(format_args!("warning: {notice}")));
    let skipped = annotation.skipped();
    for game in skipped {
        log(format_args!("warning: {}: {}; the game is not annotated", args.pgn.display(), game.reason));
    }

    let (stop, progress) = (stop_on_signal()?, Progress::new(Total::Count(annotation.plies(), "plies"), 0.0));
    if !progress.is_terminal() {
        progress.show(0.0, "");
    }
    let games = annotation.write(&args.out, &stop, &|done| progress.update(done as f64, String::new))?;
    drop(progress);
    let (out, count) = (args.out.display(), games.len());
    ensure!(!stop.load(Ordering::Relaxed), "stopped; {out} holds all the games, {count} of them annotated");
    let left =
        if skipped.is_empty() { String::new() } else { format!(", copied as they were: {}", skipped.len()) };
    log(format_args!("Wrote {out}; games annotated: {count}{left}."));
    if args.json { say(json!({ "games": games, "skipped": skipped })) } else { say(table(&games)) }
}

fn table(games: &[AnnotatedGame]) -> String {
    let mut rows = vec!["  Line  Side   Accuracy  Inaccuracies  Mistakes  Blunders  Player".to_owned()];
    for AnnotatedGame { line, players, white, black, .. } in games {
        for (side, name, summary) in [("White", &players[0], white), ("Black", &players[1], black)] {
            let SideSummary { accuracy, inaccuracies, mistakes, blunders, .. } = summary;
            let accuracy = accuracy.map_or("-".into(), |accuracy| format!("{accuracy:.1}%"));
            rows.push(format!(
                "{line:6}  {side}  {accuracy:>9}  {inaccuracies:12}  {mistakes:8}  {blunders:8}  {name}"
            ));
        }
    }
    rows.join("\n")
}

//! The command `book`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chaturanga::network::Network;
use chaturanga::store::{Generations, load_checkpoint};
use chaturanga::study::{self, Archive, BookOptions};
use chaturanga::support::files::check_outputs;
use clap::value_parser;

use crate::common::progress::{Progress, Total};
use crate::common::{RuleFlags, log, say, stop_on_signal};
use crate::study::{note_other_rules, opened};

#[derive(clap::Args)]
#[command(mut_arg("rules", |flag| flag.requires("unbalanced")), mut_arg("changes", |flag| flag.requires("unbalanced")))]
pub struct Args {
    /// The run folder; it may still be training. With --unbalanced, its network judges [default: the shipped model]
    #[arg(long, value_name = "DIR", required_unless_present = "unbalanced")]
    run: Option<PathBuf>,
    /// Only these, as in 20..80, 20.. or ..80
    #[arg(long, value_name = "RANGE")]
    generations: Option<Generations>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    epd: PathBuf,
    /// The most positions
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u16).range(1..=50_000))]
    count: u16,
    /// How far into the game they lie
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u16).range(1..=24))]
    plies: u16,
    /// How far the search's win minus loss may be from 0
    #[arg(long, default_value_t = BookOptions::default().margin)]
    margin: f32,
    /// Make new openings in which one side is better, so that strong players do not just draw
    #[arg(long, conflicts_with_all = ["generations", "plies", "margin"])]
    unbalanced: bool,
    #[command(flatten)]
    rules: RuleFlags,
}

pub fn run(args: Args) -> Result<()> {
    let rules_file = args.rules.rules.iter().map(PathBuf::from);
    check_outputs([&args.epd], rules_file.chain(args.run.clone().filter(|run| run.is_file())))?;
    let (written, remedy) = match args.unbalanced {
        true => (write_unbalanced(&args)?, "unbalanced"),
        false => (
            write_balanced(&args, args.run.as_deref().context("--run is missing")?)?,
            "balanced; more --plies or a wider --margin gives more",
        ),
    };
    if written < args.count.into() {
        log(format!("Fewer than {} were {remedy}.", args.count));
    }
    say(format!("Wrote {written} positions to {}", args.epd.display()))
}

fn write_balanced(args: &Args, run: &Path) -> Result<usize> {
    let mut options = BookOptions::default();
    (options.count, options.plies, options.margin) = (args.count.into(), args.plies.into(), args.margin);
    study::write_book(&opened(args.generations, |range| Archive::open(run, range))?, &args.epd, options)
}

fn write_unbalanced(args: &Args) -> Result<usize> {
    let own = args.run.as_deref().map(load_checkpoint).transpose()?;
    let rules = args.rules.or(own.as_ref().map(|network| network.info().rules).unwrap_or_default())?;
    let network = own.map_or_else(|| Network::shipped(&rules), Ok)?;
    note_other_rules(&network, &rules)?;
    let progress = Progress::new(Total::Count(args.count.into(), "openings"), 0.0);
    let mut on_batch = |done: usize| progress.update(done as f64, String::new);
    study::write_unbalanced_book(
        (&network, rules),
        &args.epd,
        args.count.into(),
        &*stop_on_signal()?,
        &mut on_batch,
    )
}

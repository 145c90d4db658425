//! The commands that study runs.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result, ensure};
use chaturanga::game::{Game, Position, Rules};
use chaturanga::network::Network;
use chaturanga::store::{Generations, load_checkpoint};
use chaturanga::study::{self, Archive, Comparison, Findings, Lines, OpeningTable, Probe, ProbeOptions};
use chaturanga::support::files::check_outputs;
use clap::value_parser;
use serde::Serialize;

use crate::book;
use crate::common::progress::{Progress, Total};
use crate::common::{RuleFlags, log, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Look up one position in a run's games: the moves played, beside the network's view
    Openings {
        #[command(flatten)]
        source: RunFlags,
        #[command(flatten)]
        position: PositionFlags,
        /// The checkpoint whose evaluation is shown [default: the newest in the range]
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<PathBuf>,
        /// Playouts for that evaluation [default: 10000, or 200 for a residual network]
        #[arg(long, value_parser = value_parser!(u64).range(1..=100_000_000))]
        nodes: Option<u64>,
        #[command(flatten)]
        format: Format,
    },
    /// See what one checkpoint prefers without a run's noise, from fresh games
    Probe {
        /// A checkpoint file or a run folder [default: the shipped model]
        #[arg(long, visible_alias = "run", value_name = "FILE")]
        checkpoint: Option<PathBuf>,
        #[command(flatten)]
        rules: RuleFlags,
        #[command(flatten)]
        position: PositionFlags,
        /// How many games
        #[arg(long, default_value_t = ProbeOptions::default().games, value_parser = value_parser!(u64).range(1..=2000))]
        games: u64,
        /// Playouts a move, on average
        #[arg(long, default_value_t = ProbeOptions::default().nodes, value_parser = value_parser!(u64).range(1..=100_000_000))]
        nodes: u64,
        /// Decides the rolls and each move's playouts
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Also write the games
        #[arg(long, value_name = "FILE")]
        pgn: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Sum up games as text or data: results, piece values, formations and lines
    #[command(group(clap::ArgGroup::new("games").args(["run", "pgn"]).required(true)))]
    Findings {
        /// The run folder; it may still be training
        #[arg(long, value_name = "DIR", conflicts_with_all = ["rules", "changes"])]
        run: Option<PathBuf>,
        /// The games of a file, such as a match's; --rules is needed if they have no Variant tag
        #[arg(long, value_name = "FILE")]
        pgn: Option<PathBuf>,
        /// Only these, as in 20..80, 20.. or ..80
        #[arg(long, value_name = "RANGE")]
        generations: Option<Generations>,
        #[command(flatten)]
        rules: RuleFlags,
        #[command(flatten)]
        format: Format,
    },
    /// Test whether runs, or groups of seeds, play differently
    Compare {
        /// Run folders or PGN files. Runs with equal rules and settings are seeds of one group, unless the
        /// word `vs` parts the groups, as in: a1 a2 a3 vs b1 b2 b3
        #[arg(value_name = "RUN", required = true, num_args = 2..=40)]
        runs: Vec<PathBuf>,
        /// Only these, as in 20..80, 20.. or ..80
        #[arg(long, value_name = "RANGE")]
        generations: Option<Generations>,
        /// Take each run as it was after this many self-play playouts
        #[arg(long, value_name = "N", conflicts_with = "generations", value_parser = whole_playouts)]
        playouts: Option<u64>,
        /// Compare the choices after these moves, in UCI or SAN
        #[arg(long, default_value = "", allow_hyphen_values = true)]
        moves: String,
        #[command(flatten)]
        rules: RuleFlags,
        /// Also write a page with curves, formations and maps
        #[arg(long, value_name = "FILE.html")]
        out: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Start here after training: one page with curves, findings and an opening explorer
    Report {
        #[command(flatten)]
        source: RunFlags,
        /// The page to write
        #[arg(long, value_name = "FILE.html")]
        out: PathBuf,
    },
    /// Take a run's best opening lines to another program, as PGN
    Lines {
        #[command(flatten)]
        source: RunFlags,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        pgn: PathBuf,
        /// The most lines
        #[arg(long, default_value_t = 20, value_parser = value_parser!(u16).range(1..=1000))]
        count: u16,
        /// Their length
        #[arg(long, default_value_t = 16, value_parser = value_parser!(u16).range(1..=100))]
        plies: u16,
    },
    /// Get start positions for matches as EPD: balanced ones from a run's games, or unbalanced ones for tests
    Book(book::Args),
}

#[derive(clap::Args)]
pub struct RunFlags {
    /// The run folder; it may still be training
    #[arg(long, value_name = "DIR")]
    run: PathBuf,
    /// Only these, as in 20..80, 20.. or ..80
    #[arg(long, value_name = "RANGE")]
    generations: Option<Generations>,
}

impl RunFlags {
    fn open(&self) -> Result<Archive> {
        opened(self.generations, |range| Archive::open(&self.run, range))
    }
}

fn open_pgn(path: &Path, rules: &RuleFlags, generations: Option<Generations>) -> Result<Archive> {
    let rules = rules.are_given().then(|| rules.or(Rules::default())).transpose()?;
    opened(generations, |range| Archive::open_pgn(path, rules, range))
}

pub fn opened(
    generations: Option<Generations>,
    open: impl Fn(Generations) -> Result<Archive>,
) -> Result<Archive> {
    let archive = open(generations.unwrap_or(Generations::ALL))?;
    archive.notice().inspect(|notice| log(format!("note: {notice}")));
    Ok(if generations.is_some() { archive.with_early_games() } else { archive })
}

#[derive(clap::Args)]
pub struct PositionFlags {
    /// The position [default: the start]
    #[arg(long)]
    fen: Option<String>,
    /// Moves to play from it, in UCI or SAN
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    moves: String,
}

impl PositionFlags {
    fn line(&self, start: Position) -> Result<Game> {
        let given = self.fen.as_deref().map(|fen| Position::from_fen(*start.rules(), fen)).transpose()?;
        let mut game = Game::from_position(given.unwrap_or(start));
        game.play_text(&self.moves).context("--moves")?;
        Ok(game)
    }
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Format {
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    /// Print CSV in place of a table
    #[arg(long)]
    csv: bool,
}

impl Format {
    fn show(&self, result: &(impl Display + Serialize), csv: &str) -> Result<()> {
        match (self.json, self.csv) {
            (true, _) => say(serde_json::to_string(result)?),
            (_, true) => say(csv.trim_end()),
            _ => say(result),
        }
    }
}

impl Command {
    fn check_output(&self) -> Result<()> {
        let (output, inputs): (_, Vec<PathBuf>) = match self {
            Self::Probe { pgn, checkpoint, rules, .. } => {
                (pgn.as_ref(), checkpoint.iter().cloned().chain(rules.rules.iter().map(Into::into)).collect())
            }
            Self::Compare { out, runs, .. } => {
                (out.as_ref(), runs.iter().filter(|run| run.is_file()).cloned().collect())
            }
            Self::Report { out, .. } | Self::Lines { pgn: out, .. } => (Some(out), Vec::new()),
            Self::Openings { .. } | Self::Findings { .. } | Self::Book(_) => (None, Vec::new()),
        };
        check_outputs(output, inputs)
    }

    pub fn run(self) -> Result<()> {
        self.check_output()?;
        match self {
            Self::Openings { source, position, checkpoint, nodes, format } => {
                let archive = source.open()?;
                let line = position.line(archive.start())?;
                let network =
                    checkpoint.map_or_else(|| archive.network(), |path| load_checkpoint(&path).map(Some))?;
                network.iter().try_for_each(|network| note_other_rules(network, line.rules()))?;
                let table = OpeningTable::of(&archive, &line, network.as_ref(), nodes)?;
                format.show(&table, &table.csv()?)
            }
            Self::Probe { checkpoint, rules, position, games, nodes, seed, pgn, format } => {
                let given = checkpoint.as_deref().map(load_checkpoint).transpose()?;
                let rules =
                    rules.or(given.as_ref().map_or_else(Rules::default, |network| network.info().rules))?;
                let network = given.map_or_else(|| Network::shipped(&rules), Ok)?;
                note_other_rules(&network, &rules)?;
                let mut options = ProbeOptions::default();
                (options.games, options.nodes, options.seed) = (games, nodes, seed);
                let line = position.line(Position::start(rules))?;
                log(format!("Playing {games} games at about {nodes} playouts a move"));
                let (progress, finished) =
                    (Progress::new(Total::Count(games, "games"), 0.0), AtomicU32::new(1));
                let count_game =
                    || progress.update(finished.fetch_add(1, Ordering::Relaxed).into(), String::new);
                let probe = Probe::play(&network, &line, options, count_game)?;
                drop(progress);
                log(format!("{} of {games} games are distinct, and only those count.", probe.games().len()));
                pgn.iter().try_for_each(|path| probe.write_pgn(path))?;
                let table = probe.table()?;
                format.show(&table, &table.csv()?)
            }
            Self::Findings { run, pgn, generations, rules, format } => {
                let archive = match pgn {
                    Some(path) => open_pgn(&path, &rules, generations),
                    None => RunFlags { run: run.unwrap_or_default(), generations }.open(),
                }?;
                if format.json {
                    return say(serde_json::to_string(&Findings::of(&archive)?)?);
                }
                let alone = Comparison::of(&[archive], "")?;
                format.show(&alone, &alone.csv()?)
            }
            Self::Compare { runs, generations, playouts, moves, rules, out, format } => {
                ensure!(
                    !rules.are_given() || runs.iter().any(|run| run.is_file()),
                    "--rules and --rule are for PGN files; a run has its own rules"
                );
                let open = |run: &PathBuf| {
                    let archive = if run.is_file() {
                        open_pgn(run, &rules, generations)
                    } else {
                        RunFlags { run: run.clone(), generations }.open()
                    }?;
                    playouts.into_iter().try_fold(archive, Archive::up_to_playouts)
                };
                let groups = runs.split(|word| word.as_os_str() == "vs" && !word.is_dir());
                let groups = groups.map(|group| group.iter().map(open).collect());
                let comparison = match &groups.collect::<Result<Vec<Vec<_>>>>()?[..] {
                    [all] => Comparison::of(all, &moves)?,
                    groups => Comparison::of_groups(groups, &moves)?,
                };
                if format.json || format.csv {
                    comparison.warnings().iter().for_each(|warning| log(format!("warning: {warning}")));
                }
                out.iter().try_for_each(|path| study::write_comparison(&comparison, path))?;
                format.show(&comparison, &comparison.csv()?)
            }
            Self::Report { source, out } => {
                let archive = source.open()?;
                log(format!("Studying {}", source.run.display()));
                let progress = Progress::new(Total::Unknown, 0.0);
                study::write_report(&archive, &out, &|step| progress.update(0.0, || step.to_owned()))?;
                drop(progress);
                say(format!("Wrote {}; open it in a browser.", out.display()))
            }
            Self::Lines { source, pgn, count, plies } => {
                let lines = Lines::of(&source.open()?, count.into(), plies.into())?;
                lines.write_pgn(&pgn)?;
                lines.notes().iter().for_each(log);
                say(format!("Wrote {} lines to {}", lines.games().count(), pgn.display()))
            }
            Self::Book(args) => book::run(args),
        }
    }
}

/// As `train` reads them: `20000000`, `20_000_000` or `2e7`.
fn whole_playouts(text: &str) -> Result<u64> {
    let number =
        text.replace('_', "").parse::<f64>().ok().filter(|&number| number >= 1.0 && number.fract() == 0.0);
    Ok(number.context("expected a whole number above 0, as in 20000000 or 2e7")? as u64)
}

pub fn note_other_rules(network: &Network, rules: &Rules) -> Result<()> {
    network.fit(rules)?.inspect(|notice| log(format!("note: {notice}")));
    Ok(())
}

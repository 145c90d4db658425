//! Annotating all games of a PGN file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Result, bail};
use rayon::ThreadPoolBuilder;
use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};
use serde::Serialize;

use super::rules::Candidates;
use super::{Annotator, Networks, SideSummary};
use crate::game::Rules;
use crate::game::readers::{BadGame, PgnGame, PgnText, ReadTree, TreeRules};
use crate::network::Network;
use crate::support::files;
use crate::tables::Tables;

/// Games are annotated together until they have this many plies for each thread, so that none waits long.
const BATCH_PLIES_PER_THREAD: usize = 100;
const MAX_NOTICES: usize = 20;

/// How games are annotated.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnnotateOptions {
    /// The network for every rule set that it can play. Others, and all without it, get the shipped model.
    pub network: Option<Network>,
    /// The rules of every game. Without them each game's tags decide, and else its moves and result.
    pub rules: Option<Rules>,
    /// The nodes or playouts of each search. The default depends on the search and the network.
    pub nodes: Option<u64>,
    /// 0, the default, uses every core. The result does not depend on it.
    pub threads: usize,
    /// Endgame tables, for the games whose rules they have.
    pub tables: Option<Tables>,
}

/// What was found in one game.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AnnotatedGame {
    /// The line of the input on which it begins.
    pub line: u64,
    /// The names of White and Black.
    pub players: [String; 2],
    /// How White played.
    pub white: SideSummary,
    /// How Black played.
    pub black: SideSummary,
}

/// A game that cannot be annotated.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkippedGame {
    /// The line of the input on which it begins.
    pub line: u64,
    /// What is wrong with it, and on which line.
    pub reason: String,
}

/// A PGN file whose games have all been checked, and can be annotated.
pub struct Annotation {
    path: PathBuf,
    text: PgnText,
    candidates: Candidates,
    networks: Networks,
    options: AnnotateOptions,
    plies: u64,
    notices: Vec<String>,
    skipped: Vec<SkippedGame>,
}

impl Annotation {
    /// Reads the file, so that a fault in its last game shows before the first is searched. It is an
    /// error if no game can be annotated.
    pub fn open(path: &Path, options: AnnotateOptions) -> Result<Self> {
        let expected = options.network.as_ref().map(|network| network.info().rules).unwrap_or_default();
        let (text, networks) = (PgnText::read(path)?, Networks::new(options.network.clone()));
        let (path, candidates) = (path.to_owned(), Candidates::new(expected, &text));
        Self { path, text, candidates, networks, options, plies: 0, notices: Vec::new(), skipped: Vec::new() }
            .checked()
    }

    fn checked(self) -> Result<Self> {
        let (mut games, mut plies, mut notices, mut skipped) = (0, 0, Vec::new(), Vec::new());
        for game in self.text.map_games(|game| Ok((self.tree(game)?, game.names_rules()))) {
            let (ReadTree { tree, line, is_forfeit, warnings }, names_rules) = match game {
                Ok(game) => game,
                Err(BadGame { line, error, .. }) => {
                    skipped.push(SkippedGame { line, reason: format!("{error:#}") });
                    continue;
                }
            };
            let rules = tree.start().rules();
            let untagged = (!names_rules && !is_forfeit && self.options.rules.is_none()).then(|| {
                format!(
                    "games without a Variant tag are read as {rules}, which they fit; --rules chooses others"
                )
            });
            let forfeit =
                is_forfeit.then(|| format!("line {line}: the game was forfeited, so it is not annotated"));
            let network_notice = self.networks.for_rules(rules)?.1;
            let unused =
                self.options.tables.iter().filter_map(|tables| Some(tables.check(rules).err()?.to_string()));
            for notice in
                untagged.into_iter().chain(network_notice).chain(unused).chain(forfeit).chain(warnings)
            {
                if notices.len() <= MAX_NOTICES && !notices.contains(&notice) {
                    notices.push(if notices.len() < MAX_NOTICES { notice } else { "and more".into() });
                }
            }
            games += 1;
            plies += if is_forfeit { 0 } else { tree.main_line().count() as u64 };
        }
        match (games, skipped.first()) {
            (0, Some(first)) => bail!("{}: {}", self.path.display(), first.reason),
            (0, None) => bail!("{} holds no game", self.path.display()),
            _ => Ok(Self { plies, notices, skipped, ..self }),
        }
    }

    /// The plies that will be searched.
    pub fn plies(&self) -> u64 {
        self.plies
    }

    /// Warnings about untagged games, forfeits, variations that cannot be played, and networks of other rules.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The games that will be copied as they are, because they cannot be read or played.
    pub fn skipped(&self) -> &[SkippedGame] {
        &self.skipped
    }

    /// Writes every game to `out`, and calls `progress` with the plies done. Once `stop` is
    /// raised, the remaining games are written as they are, and are missing from the result.
    pub fn write(
        &self,
        out: &Path,
        stop: &AtomicBool,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Vec<AnnotatedGame>> {
        files::check_outputs([out], [&self.path])?;
        let pool = ThreadPoolBuilder::new().num_threads(self.options.threads).build()?;
        let (done, mut annotated) = (AtomicU64::new(0), Vec::new());
        let on_ply = || progress(done.fetch_add(1, Ordering::Relaxed) + 1);
        let mut games = self.text.map_games(|game| self.tree(game));
        let write_batches = |file: &mut dyn Write| loop {
            let mut batch = next_batch(&mut games, BATCH_PLIES_PER_THREAD * pool.current_num_threads());
            if batch.is_empty() {
                return Ok(());
            }
            let annotate = |game: &mut Result<ReadTree, BadGame>| {
                self.annotate(game.as_mut().ok()?, stop, &on_ply).transpose()
            };
            annotated.extend(
                pool.install(|| batch.par_iter_mut().filter_map(annotate).collect::<Result<Vec<_>>>())?,
            );
            batch.iter().try_for_each(|game| write_game(file, game))?;
        };
        files::publish_with(out, write_batches)?;
        Ok(annotated)
    }

    fn tree(&self, game: &PgnGame) -> Result<ReadTree> {
        let rules = match self.options.rules {
            Some(given) => given,
            None if game.names_rules() => game.rules()?,
            None => self.candidates.for_game(game)?,
        };
        self.text.tree(game, TreeRules::Always(rules))
    }

    fn annotate(
        &self,
        game: &mut ReadTree,
        stop: &AtomicBool,
        on_ply: &(dyn Fn() + Sync),
    ) -> Result<Option<AnnotatedGame>> {
        if game.is_forfeit || stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let (network, _) = self.networks.for_rules(game.tree.start().rules())?;
        let summaries = Annotator {
            network,
            tables: self.options.tables.clone(),
            nodes: self.options.nodes,
            stop,
            on_ply,
        }
        .annotate(&mut game.tree)?;
        let players = ["White", "Black"].map(|side| game.tree.tag(side).unwrap_or("?").to_owned());
        Ok(summaries.map(|[white, black]| AnnotatedGame { line: game.line, players, white, black }))
    }
}

fn next_batch<'a>(
    games: &mut impl Iterator<Item = Result<ReadTree, BadGame<'a>>>,
    wanted_plies: usize,
) -> Vec<Result<ReadTree, BadGame<'a>>> {
    let (mut batch, mut plies) = (Vec::new(), 0);
    while plies < wanted_plies
        && let Some(game) = games.next()
    {
        plies += 1 + game.as_ref().map_or(0, |game| game.tree.main_line().count());
        batch.push(game);
    }
    batch
}

/// Text that is not PGN goes on lines that begin with `%`, which PGN tells programs to ignore.
fn write_game(out: &mut dyn Write, game: &Result<ReadTree, BadGame>) -> io::Result<()> {
    let bad = match game {
        Ok(game) => return write!(out, "{}", game.tree),
        Err(bad) => bad,
    };
    let escape = if bad.is_pgn { "" } else { "% " };
    let mut lines = bad.text.lines().flat_map(|line| line.split('\r'));
    lines.try_for_each(|line| writeln!(out, "{escape}{line}"))?;
    writeln!(out)
}

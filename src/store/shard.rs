//! Shards: immutable HDF5 files of games.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use hdf5::H5Type;
use hdf5::types::VarLenUnicode;
use serde::{Deserialize, Serialize};

use super::chunks::write_column;
use super::columns::Columns;
use super::record::Targets;
use super::{GameRecord, hdf5_image};
use crate::game::Rules;
use crate::support::files;

const FORMAT: &str = "chaturanga-games";
const VERSION: u32 = 1;
/// A column longer than this is refused before memory is taken for it.
const MAX_COLUMN_LENGTH: usize = 1 << 30;
const MAX_BYTES: u64 = 4 << 30;

/// A later release wrote the shard.
#[derive(Debug, thiserror::Error)]
#[error("it has format version {0}, and this program reads up to {VERSION}; upgrade the program")]
pub(crate) struct NewerVersion(u32);

/// How much of a shard to read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Detail {
    /// Moves and results, which is several times faster.
    Moves,
    /// Also what each search found, where the shard still has it.
    Targets,
}

/// Which trainer or worker wrote a shard, so that a copy under another name is not counted again.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub source: String,
    pub number: u64,
    /// What its games cost. A trainer, which trains meanwhile, gives no time.
    pub effort: Option<WorkDone>,
}

/// Work done, timed by the machine that did it.
#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize)]
pub(crate) struct WorkDone {
    pub seconds: f64,
    pub playouts: u64,
}

/// All that a shard holds.
#[derive(Debug, Default)]
pub(crate) struct Shard {
    pub origin: Option<Origin>,
    pub games: Vec<GameRecord>,
}

impl Shard {
    #[cfg(feature = "torch")]
    pub fn write(&self, run: &super::RunFolder, path: &Path) -> Result<()> {
        run.write(path, &encode_for(path, &self.games, self.origin.as_ref())?)
    }

    pub fn read(path: &Path, detail: Detail) -> Result<Self> {
        decode(path, detail).with_context(|| format!("cannot read the shard {}", path.display()))
    }
}

/// Writes games of one rule set as a shard, whole or not at all.
pub fn write_shard(path: &Path, games: &[GameRecord]) -> Result<()> {
    files::publish_bytes(path, &encode_for(path, games, None)?)
}

/// Reads the games of a shard. Its checksums are verified; [`GameRecord::replay`] verifies moves.
pub fn read_shard(path: &Path, detail: Detail) -> Result<Vec<GameRecord>> {
    Ok(Shard::read(path, detail)?.games)
}

/// The newest generation that played in a shard, and its number of searched positions, without
/// decoding its games.
pub(crate) fn summary(path: &Path) -> Result<(u32, usize)> {
    let attempt = || -> Result<_> {
        let file = open(path)?;
        let generation = read_column(&file, "games/generation")?.into_iter().max().unwrap_or(0);
        Ok((generation, if has_targets(&file)? { file.dataset("searches/value")?.size() } else { 0 }))
    };
    attempt().with_context(|| format!("cannot read the shard {}", path.display()))
}

/// The generation that played each game of a shard.
pub(super) fn generations(path: &Path) -> Result<Vec<u32>> {
    open(path)
        .and_then(|file| read_column(&file, "games/generation"))
        .with_context(|| format!("cannot read the shard {}", path.display()))
}

fn encode_for(path: &Path, games: &[GameRecord], origin: Option<&Origin>) -> Result<Vec<u8>> {
    encode(games, origin).with_context(|| format!("cannot write {}", path.display()))
}

fn encode(games: &[GameRecord], origin: Option<&Origin>) -> Result<Vec<u8>> {
    let rules = games.first().context("a shard needs at least one game")?.start.rules();
    ensure!(games.iter().all(|game| game.start.rules() == rules), "a shard holds games of one rule set");
    let columns = Columns::from_games(games);
    let file = hdf5_image::create()?;
    file.new_attr::<u32>().create("format_version")?.write_scalar(&VERSION)?;
    let mut texts = vec![
        ("format", FORMAT.into()),
        ("rules", serde_json::to_string(rules)?),
        ("starts", columns.starts.join("\n")),
    ];
    if let Some(origin) = origin {
        texts.push(("origin", serde_json::to_string(origin)?));
    }
    for (name, text) in texts {
        file.new_attr::<VarLenUnicode>().create(name)?.write_scalar(&text.parse::<VarLenUnicode>()?)?;
    }
    write_column(&file, "games/number", &columns.numbers)?;
    write_column(&file, "games/generation", &columns.generations)?;
    write_column(&file, "games/start", &columns.start_indices)?;
    write_column(&file, "games/plies", &columns.lengths)?;
    write_column(&file, "games/result", &columns.results)?;
    write_column(&file, "games/reason", &columns.reasons)?;
    write_column(&file, "games/last_roll", &columns.last_rolls)?;
    write_column(&file, "plies/move", &columns.moves)?;
    write_column(&file, "plies/roll", &columns.rolls)?;
    write_column(&file, "plies/choice", &columns.choices)?;
    if let Some(targets) = &columns.targets {
        write_column(&file, "searches/value", &targets.values)?;
        write_column(&file, "searches/draw", &targets.draws)?;
        write_column(&file, "searches/legal_moves", &targets.policy_sizes)?;
        write_column(&file, "searches/policy", &targets.policies)?;
    }
    hdf5_image::to_bytes(&file)
}

/// Only an [`std::io::Error`] or a [`NewerVersion`] leaves it open whether the shard is sound.
fn open(path: &Path) -> Result<hdf5::File> {
    let (mut source, mut image) = (File::open(path)?, Vec::new());
    source.by_ref().take(4).read_to_end(&mut image)?;
    ensure!(image == b"\x89HDF", "it is not an HDF5 file");
    ensure!(source.metadata()?.len() <= MAX_BYTES, "it is larger than the limit of {} GiB", MAX_BYTES >> 30);
    source.read_to_end(&mut image)?;
    let file = hdf5_image::open(image).map_err(|error| anyhow!("it is cut short or damaged ({error})"))?;
    let is_ours = read_text(&file, "format").is_ok_and(|format| format == FORMAT);
    ensure!(is_ours, "it is an HDF5 file of some other program");
    let version: u32 = file.attr("format_version")?.read_scalar()?;
    ensure!(version <= VERSION, NewerVersion(version));
    Ok(file)
}

/// `link_exists` would answer "no" on an error.
fn has_targets(file: &hdf5::File) -> Result<bool> {
    Ok(file.member_names()?.iter().any(|name| name == "searches"))
}

fn read_text(file: &hdf5::File, name: &str) -> Result<String> {
    let text = file.attr(name)?.read_scalar::<VarLenUnicode>()?;
    Ok(std::str::from_utf8(text.as_bytes()).with_context(|| format!("its {name} is damaged"))?.to_owned())
}

fn decode(path: &Path, detail: Detail) -> Result<Shard> {
    let file = open(path)?;
    let text = |name| read_text(&file, name);
    let rules: Rules = serde_json::from_str(&text("rules")?).context("its rules are damaged")?;
    rules.validate().context("its rules are damaged")?;
    let has_origin = file.attr_names()?.iter().any(|name| name == "origin");
    let origin = has_origin.then(|| text("origin")).transpose()?.map(|origin| serde_json::from_str(&origin));
    let origin = origin.transpose().context("its origin is damaged")?;
    let read_targets = || -> Result<Targets> {
        Ok(Targets {
            values: read_column(&file, "searches/value")?,
            draws: read_column(&file, "searches/draw")?,
            policy_sizes: read_column(&file, "searches/legal_moves")?,
            policies: read_column(&file, "searches/policy")?,
        })
    };
    let columns = Columns {
        starts: text("starts")?.lines().map(str::to_owned).collect(),
        numbers: read_column(&file, "games/number")?,
        generations: read_column(&file, "games/generation")?,
        start_indices: read_column(&file, "games/start")?,
        lengths: read_column(&file, "games/plies")?,
        results: read_column(&file, "games/result")?,
        reasons: read_column(&file, "games/reason")?,
        last_rolls: read_column(&file, "games/last_roll")?,
        moves: read_column(&file, "plies/move")?,
        rolls: read_column(&file, "plies/roll")?,
        choices: read_column(&file, "plies/choice")?,
        targets: (detail == Detail::Targets && has_targets(&file)?).then(read_targets).transpose()?,
    };
    Ok(Shard { origin, games: columns.games(rules)? })
}

fn read_column<T: H5Type>(file: &hdf5::File, name: &str) -> Result<Vec<T>> {
    let damaged = |error| anyhow!("its column {name} is damaged ({error})");
    let column = file.dataset(name).map_err(damaged)?;
    ensure!(
        column.size() <= MAX_COLUMN_LENGTH,
        "its column {name} is longer than the limit of {MAX_COLUMN_LENGTH}"
    );
    column.read_raw().map_err(damaged)
}

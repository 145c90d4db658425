//! Shards: immutable HDF5 files of games.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hdf5::H5Type;
use hdf5::types::VarLenUnicode;
use serde::{Deserialize, Serialize};

use super::GameRecord;
use super::columns::Columns;
use super::record::Targets;
use crate::files;
use crate::game::Rules;

const FORMAT: &str = "chaturanga-games";
const VERSION: u32 = 1;
const CHUNK_VALUES: usize = 1 << 18;
/// A column longer than this is refused before memory is taken for it.
const LONGEST_COLUMN: usize = 1 << 30;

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
    /// What a worker spent on it.
    pub effort: Option<Effort>,
}

/// Work done, timed by the machine that did it.
#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Effort {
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
    pub fn write(&self, path: &Path) -> Result<()> {
        write(path, &self.games, self.origin.as_ref())
    }

    pub fn read(path: &Path, detail: Detail) -> Result<Self> {
        decode(path, detail).with_context(|| format!("cannot read the shard {}", path.display()))
    }
}

/// Writes games of one rule set as a shard, whole or not at all.
pub fn write_shard(path: &Path, games: &[GameRecord]) -> Result<()> {
    write(path, games, None)
}

/// Reads the games of a shard. Its checksums are verified; [`GameRecord::replay`] verifies moves.
pub fn read_shard(path: &Path, detail: Detail) -> Result<Vec<GameRecord>> {
    Ok(Shard::read(path, detail)?.games)
}

/// The newest generation that played in a shard, and its number of searched positions, without
/// reading its games.
#[cfg(feature = "torch")]
pub(crate) fn glance(path: &Path) -> Result<(u32, usize)> {
    let attempt = || -> Result<_> {
        let file = open(path)?;
        let generation = read_column(&file, "games/generation")?.into_iter().max().unwrap_or(0);
        Ok((generation, file.dataset("searches/value").map_or(0, |column| column.size())))
    };
    attempt().with_context(|| format!("cannot read the shard {}", path.display()))
}

fn write(path: &Path, games: &[GameRecord], origin: Option<&Origin>) -> Result<()> {
    let image = encode(games, origin).with_context(|| format!("cannot write {}", path.display()))?;
    files::publish_bytes(path, &image)
}

/// The bytes of a shard. They are built in memory, because HDF5 cannot close a file on a full disk.
fn encode(games: &[GameRecord], origin: Option<&Origin>) -> Result<Vec<u8>> {
    let rules = games.first().context("a shard needs at least one game")?.start.rules();
    ensure!(games.iter().all(|game| game.start.rules() == rules), "a shard holds games of one rule set");
    let columns = Columns::from_games(games);
    // Files in memory need different names, and this one's address is its own while it is open.
    let name = format!("shard-{:p}", &columns);
    let file = hdf5::File::with_options()
        .with_fapl(|access| access.core_filebacked(false).libver_v18())
        // With the usual size of index nodes, even a shard of one game would take 30 kB.
        .with_fcpl(|creation| creation.istore_k(2))
        .create(name)?;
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
    file.flush()?;
    image_of(&file)
}

fn image_of(file: &hdf5::File) -> Result<Vec<u8>> {
    let copy_into = |buffer: *mut u8, size: usize| {
        // SAFETY: the file is open, the library's lock is held, and the buffer is null or has that size.
        let length =
            hdf5::sync::sync(|| unsafe { hdf5_sys::h5f::H5Fget_file_image(file.id(), buffer.cast(), size) });
        usize::try_from(length).map_err(|_| anyhow!("HDF5 could not serialise it"))
    };
    let mut image = vec![0; copy_into(std::ptr::null_mut(), 0)?];
    copy_into(image.as_mut_ptr(), image.len())?;
    Ok(image)
}

fn write_column<T: H5Type>(file: &hdf5::File, name: &str, values: &[T]) -> Result<()> {
    let mut builder = file.new_dataset::<T>().obj_track_times(false);
    if !values.is_empty() {
        builder = builder.chunk(values.len().min(CHUNK_VALUES)).shuffle().deflate(1).fletcher32();
    }
    Ok(builder.shape(values.len()).create(name)?.write_raw(values)?)
}

fn open(path: &Path) -> Result<hdf5::File> {
    let mut signature = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut signature)?;
    ensure!(signature == b"\x89HDF", "it is not an HDF5 file");
    // Shards never change, and network file systems may have no locks.
    let file = hdf5::File::with_options().with_fapl(|access| access.file_locking(false)).open(path);
    let file = file.map_err(|error| anyhow!("it is cut short or damaged ({error})"))?;
    let is_ours = read_text(&file, "format").is_ok_and(|format| format == FORMAT);
    ensure!(is_ours, "it is an HDF5 file of some other program");
    let version: u32 = file.attr("format_version")?.read_scalar()?;
    if version > VERSION {
        bail!("it has format version {version}, and this program reads up to {VERSION}; upgrade the program");
    }
    Ok(file)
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
    let origin = text("origin").ok().map(|origin| serde_json::from_str(&origin));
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
        targets: (detail == Detail::Targets && file.link_exists("searches"))
            .then(read_targets)
            .transpose()?,
    };
    Ok(Shard { origin, games: columns.games(rules)? })
}

fn read_column<T: H5Type>(file: &hdf5::File, name: &str) -> Result<Vec<T>> {
    let damaged = |error| anyhow!("its column {name} is damaged ({error})");
    let column = file.dataset(name).map_err(damaged)?;
    ensure!(
        column.size() <= LONGEST_COLUMN,
        "its column {name} is longer than the limit of {LONGEST_COLUMN}"
    );
    column.read_raw().map_err(damaged)
}

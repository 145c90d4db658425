//! Shards: immutable HDF5 files of games.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hdf5::H5Type;
use hdf5::types::VarLenUnicode;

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

/// Writes games of one rule set as a shard, whole or not at all.
pub fn write_shard(path: &Path, games: &[GameRecord]) -> Result<()> {
    let image = encode(games).with_context(|| format!("cannot write {}", path.display()))?;
    files::publish_bytes(path, &image)
}

/// Reads the games of a shard. Its checksums are verified; [`GameRecord::replay`] verifies moves.
pub fn read_shard(path: &Path, detail: Detail) -> Result<Vec<GameRecord>> {
    decode(path, detail).with_context(|| format!("cannot read the shard {}", path.display()))
}

/// The bytes of a shard. They are built in memory, because HDF5 cannot close a file on a full disk.
fn encode(games: &[GameRecord]) -> Result<Vec<u8>> {
    let rules = games.first().context("a shard needs at least one game")?.start.rules();
    ensure!(games.iter().all(|game| game.start.rules() == rules), "a shard holds games of one rule set");
    let columns = Columns::from_games(games);
    // Files in memory need different names, and this one's address is its own while it is open.
    let name = format!("shard-{:p}", &columns);
    let file = hdf5::File::with_options()
        .with_fapl(|access| access.core_filebacked(false).libver_v18())
        .create(name)?;
    file.new_attr::<u32>().create("format_version")?.write_scalar(&VERSION)?;
    for (name, text) in [
        ("format", FORMAT.into()),
        ("rules", serde_json::to_string(rules)?),
        ("starts", columns.starts.join("\n")),
    ] {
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

fn decode(path: &Path, detail: Detail) -> Result<Vec<GameRecord>> {
    let mut signature = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut signature)?;
    ensure!(signature == b"\x89HDF", "it is not an HDF5 file");
    // Shards never change, and network file systems may have no locks.
    let file = hdf5::File::with_options().with_fapl(|access| access.file_locking(false)).open(path);
    let file = file.map_err(|error| anyhow!("it is cut short or damaged ({error})"))?;
    let text = |name: &str| file.attr(name)?.read_scalar::<VarLenUnicode>();
    ensure!(text("format").is_ok_and(|format| format == FORMAT), "it is an HDF5 file of some other program");
    let version: u32 = file.attr("format_version")?.read_scalar()?;
    if version > VERSION {
        bail!("it has format version {version}, and this program reads up to {VERSION}; upgrade the program");
    }
    let rules: Rules = serde_json::from_str(&text("rules")?).context("its rules are damaged")?;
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
    columns.games(rules)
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

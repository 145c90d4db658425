//! A folder of tables, which may be of several rule sets.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::cache::BlockCache;
use super::entry::{ExactResult, Word};
use super::file::{BLOCK_WORDS, EXTENSION, Summary, TableFile};
use super::material::Material;
use crate::game::{Position, Rules, Square};
use crate::support::random::Random;

/// 64 MiB at most.
const CACHED_RESULTS: usize = 4096;
/// 32 MiB at most. Only a search's root needs distances.
const CACHED_DISTANCES: usize = 256;

/// The endgame tables of a folder. Clones share their memory.
///
/// ```
/// # use chaturanga::{game::{Position, Rules}, tables::{BuildPlan, ExactResult, Tables}};
/// # let folder = tempfile::tempdir()?;
/// let rules = Rules::choose("shatranj", &["bare_king=off"])?;
/// BuildPlan::new(folder.path(), rules, &["KRvK".parse()?])?.run(&Default::default(), &mut |_, _| {})?;
/// let position = Position::from_fen(rules, "k7/8/1K6/8/8/8/8/7R w")?;
/// let entry = Tables::open(folder.path())?.probe(&position)?.unwrap();
/// assert_eq!((entry.result, entry.distance), (ExactResult::Win, 1));
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
pub struct Tables(Arc<Folder>);

struct Folder {
    path: PathBuf,
    files: Vec<TableFile>,
    /// By material and the rules that matter to it.
    numbers: FxHashMap<(Material, Rules), usize>,
    max_pieces: usize,
    results: BlockCache<Vec<Word>>,
    /// Where each word's distances begin, and the distances.
    distances: BlockCache<(Vec<u32>, Vec<u16>)>,
    /// The first error of a probe that could not return it.
    fault: OnceLock<String>,
}

impl Tables {
    /// Opens the tables of a folder. It is an error if there are none, or if one is damaged.
    pub fn open(path: &Path) -> Result<Self> {
        let files =
            table_paths(path)?.iter().map(|path| TableFile::open(path)).collect::<Result<Vec<_>>>()?;
        ensure!(!files.is_empty(), "{} holds no tables; `tables build` makes them", path.display());
        let key = |(number, file): (usize, &TableFile)| ((file.layout.material, file.layout.rules), number);
        Ok(Self(Arc::new(Folder {
            path: path.to_owned(),
            numbers: files.iter().enumerate().map(key).collect(),
            max_pieces: files.iter().map(|file| file.layout.material.size()).fold(0, usize::max),
            files,
            results: BlockCache::new(CACHED_RESULTS),
            distances: BlockCache::new(CACHED_DISTANCES),
            fault: OnceLock::new(),
        })))
    }

    /// [`Tables::open`] that also refuses a folder with no table for those rules.
    pub fn open_for(path: &Path, rules: &Rules) -> Result<Self> {
        let tables = Self::open(path)?;
        tables.check(rules).map(|()| tables)
    }

    /// Refuses rules that none of the tables is for, and names the difference.
    pub fn check(&self, rules: &Rules) -> Result<()> {
        refuse_dice(rules)?;
        match self.summaries(rules).is_empty() {
            true => bail!(self.lack(self.0.files[0].layout.material, rules)),
            false => Ok(()),
        }
    }

    /// Says that the table of that material is missing, and how any other of its name differs.
    pub(super) fn lack(&self, material: Material, rules: &Rules) -> String {
        let (material, wanted) = (material.stored(), material.rules_that_matter(rules));
        let others = self.0.files.iter().filter(|file| file.layout.material == material);
        let changes = others.map(|file| file.layout.rules.changes_from(&wanted)).min_by_key(Vec::len);
        let other =
            changes.map(|changes| format!(", only one with {}", changes.join(" "))).unwrap_or_default();
        format!(
            "{} has no table {material} for {rules}{other}; `tables build` makes it",
            self.0.path.display()
        )
    }

    /// The tables for those rules, smallest first, each with its bytes on disk.
    pub fn summaries(&self, rules: &Rules) -> Vec<(&Summary, u64)> {
        let is_used =
            |(number, file): &(usize, &TableFile)| self.number(file.layout.material, rules) == Some(*number);
        let files = self.0.files.iter().enumerate().filter(is_used);
        let mut summaries: Vec<_> = files.map(|(_, file)| (&file.summary, file.size())).collect();
        summaries.sort_by_key(|(summary, _)| summary.material.build_order());
        summaries
    }

    /// Tells the sets of tables for those rules apart, wherever their folder is.
    pub(crate) fn description(&self, rules: &Rules) -> String {
        let names: Vec<_> =
            self.summaries(rules).iter().map(|(summary, _)| summary.material.to_string()).collect();
        format!("{} tables {:08x}", names.len(), crc32fast::hash(names.join(" ").as_bytes()))
    }

    /// The most pieces of any table.
    #[inline(always)]
    pub(super) fn max_pieces(&self) -> usize {
        self.0.max_pieces
    }

    pub(super) fn number(&self, material: Material, rules: &Rules) -> Option<usize> {
        self.0
            .numbers
            .get(&(material.stored(), material.rules_that_matter(rules)))
            .copied()
            .filter(|_| !rules.has_dice())
    }

    fn with_results<T>(&self, table: usize, block: usize, read: impl FnOnce(&Vec<Word>) -> T) -> Result<T> {
        self.0.results.with((table, block), || self.0.files[table].results(block), read)
    }

    /// The result of a position in that table, if no quiet move has been made.
    pub(super) fn result(&self, table: usize, position: &Position) -> Result<ExactResult> {
        let (word, bit) = self.0.files[table].layout.find(position);
        self.with_results(table, word / BLOCK_WORDS, |words| words[word % BLOCK_WORDS].result(bit))
    }

    /// The distance of a position that [`Tables::result`] calls decisive.
    pub(super) fn distance(&self, table: usize, position: &Position) -> Result<u16> {
        let (file, (word, bit)) = (&self.0.files[table], self.0.files[table].layout.find(position));
        let (block, place) = (word / BLOCK_WORDS, word % BLOCK_WORDS);
        let earlier = self.with_results(table, block, |words| words[place].decisive() & (bit.bit().0 - 1))?;
        let unpack = || {
            let words = self.with_results(table, block, Vec::clone)?;
            let counts = words.iter().map(|word| word.decisive().count_ones());
            let starts = counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect();
            Ok((starts, file.distances(block, &words)?))
        };
        let read = |(starts, distances): &(Vec<u32>, Vec<u16>)| {
            distances[(starts[place] + earlier.count_ones()) as usize]
        };
        self.0.distances.with((table, block), unpack, read)
    }

    /// A position of that ending in which the game goes on. All are about equally likely.
    pub(crate) fn random_position(
        &self,
        material: Material,
        rules: &Rules,
        random: &mut Random,
    ) -> Result<Position> {
        let table = self.number(material, rules).with_context(|| self.lack(material, rules))?;
        let layout = super::layout::Layout::new(material.stored(), rules);
        loop {
            let (word, bit) =
                (random.random_range(0..layout.words()), Square::wrapping(random.random_range(0..64)));
            let legal =
                self.with_results(table, word / BLOCK_WORDS, |words| words[word % BLOCK_WORDS].legal())?;
            if legal & bit.bit().0 != 0 && (layout.twin(word).is_none() || random.random()) {
                let position = layout.position(word, bit);
                if position.outcome().is_none() {
                    return Ok(position);
                }
            }
        }
    }

    pub(super) fn remember(&self, fault: &anyhow::Error) {
        self.0.fault.get_or_init(|| format!("{fault:#}"));
    }

    /// Fails if a search has met a damaged table.
    pub(crate) fn ensure_sound(&self) -> Result<()> {
        self.0.fault.get().map_or(Ok(()), |fault| bail!("{fault}"))
    }
}

impl std::fmt::Debug for Tables {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Tables({:?})", self.0.path)
    }
}

pub(super) fn table_paths(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read the folder of tables {}", folder.display()))?;
    // A copy from a Mac has a hidden file beside each.
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.extension().is_some_and(|ending| ending == EXTENSION) && !is_hidden(path));
    paths.sort();
    Ok(paths)
}

pub(super) fn refuse_dice(rules: &Rules) -> Result<()> {
    ensure!(
        !rules.has_dice(),
        "there are no tables for setup = lone-raja (Sarvatobhadra), where the die leaves only chances"
    );
    Ok(())
}

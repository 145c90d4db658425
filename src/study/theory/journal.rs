//! The journal: the result of every search and game, a line each. All else is computed from it, so
//! a stopped run resumes, and a larger one repeats nothing.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(super) const FILE_NAME: &str = "journal.jsonl";
const FORMAT_VERSION: u32 = 1;

/// The first line: whatever decides the result of a search.
#[derive(Serialize, Deserialize)]
pub(super) struct Conditions {
    format_version: u32,
    rules: String,
    nodes: u64,
    /// A checksum of each network.
    players: Vec<u32>,
}

impl Conditions {
    pub fn new(rules: String, nodes: u64, players: Vec<u32>) -> Self {
        Self { format_version: FORMAT_VERSION, rules, nodes, players }
    }

    fn check_against(&self, stored: &Self) -> Result<()> {
        let Self { format_version, rules, nodes, players } = stored;
        ensure!(
            *format_version == FORMAT_VERSION,
            "it has format version {format_version}, and this program reads version {FORMAT_VERSION}"
        );
        let difference = match () {
            () if *rules != self.rules => format!("the rules {rules}"),
            () if *nodes != self.nodes => format!("--nodes {nodes}"),
            () if *players != self.players => {
                "other players (a run that has trained further is another player)".into()
            }
            () => return Ok(()),
        };
        bail!("it was begun with {difference}; go back to that, or choose another --out")
    }
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    entries: Mutex<FxHashMap<String, Vec<i16>>>,
}

impl Drop for Journal {
    /// Closing would not unlock it while a child that is just being started shares the file.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

impl Journal {
    /// Makes the folder and the file if they are missing, and keeps other processes from them.
    pub fn open(folder: &Path, conditions: &Conditions) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let open = |()| File::options().read(true).append(true).create(true).open(&path);
        let file = fs::create_dir_all(folder).and_then(open);
        let file = file.with_context(|| format!("cannot write into {}", folder.display()))?;
        ensure!(
            !matches!(file.try_lock(), Err(TryLockError::WouldBlock)),
            "another process is growing the theory in {}",
            folder.display()
        );
        let journal = Self { path, file, entries: Mutex::default() };
        journal.read(conditions).with_context(|| format!("cannot resume {}", journal.path.display()))?;
        Ok(journal)
    }

    fn read(&self, conditions: &Conditions) -> Result<()> {
        let mut bytes = Vec::new();
        (&self.file).read_to_end(&mut bytes)?;
        if bytes.is_empty() {
            return self.append(conditions);
        }
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let stored = serde_json::from_slice(lines.next().unwrap_or_default());
        conditions.check_against(&stored.context("line 1 is not that of a journal")?)?;
        // A line that a crash has torn is skipped, and its work is done again.
        self.entries().extend(lines.filter_map(|line| serde_json::from_slice(line).ok()));
        if !bytes.ends_with(b"\n") {
            (&self.file).write_all(b"\n")?;
        }
        Ok(())
    }

    /// The `length` numbers that are stored under a key. If there are none, it computes and stores them.
    pub fn get_or_compute(
        &self,
        key: String,
        length: usize,
        compute: impl FnOnce() -> Result<Vec<i16>>,
    ) -> Result<Vec<i16>> {
        if let Some(stored) = self.entries().get(&key).filter(|stored| stored.len() == length) {
            return Ok(stored.clone());
        }
        let numbers = compute()?;
        let mut entries = self.entries();
        self.append(&(&key, &numbers))?;
        entries.insert(key, numbers.clone());
        Ok(numbers)
    }

    fn append(&self, value: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(value)? + "\n";
        (&self.file)
            .write_all(line.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn entries(&self) -> MutexGuard<'_, FxHashMap<String, Vec<i16>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

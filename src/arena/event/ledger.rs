//! An event's PGN file, which is also all of its state: a game counts once it is there, whole.

use std::fs::{self, File, TryLockError};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::plan::EVENT_PREFIX;
use crate::readers::{PgnGame, PgnReader};

/// A power cut loses at most this much play; `kill -9` loses nothing that was written.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);
const LONGEST_GAME: u64 = 16 << 20;

pub(super) struct Ledger {
    file: File,
    path: PathBuf,
    /// A pipe or a device can be written, but not resumed.
    is_file: bool,
    synced: Instant,
}

impl Ledger {
    /// Opens or makes the file, and keeps other processes from it.
    pub fn lock(path: &Path) -> Result<Self> {
        let name = path.display();
        let is_file = !path.exists() || path.is_file();
        let file = fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
            .and_then(|()| File::options().read(is_file).append(true).create(true).open(path))
            .with_context(|| format!("cannot write {name}"))?;
        if is_file && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            bail!("another match or tournament is writing {name}");
        }
        Ok(Self { file, path: path.to_owned(), is_file, synced: Instant::now() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Shows `take` each whole game, and cuts off a last one of ours that was not written to its end.
    pub fn recover(&mut self, take: impl FnMut(&PgnGame) -> Result<()>) -> Result<()> {
        let recovered = if self.is_file { self.read_and_mend(take) } else { Ok(()) };
        recovered.with_context(|| format!("cannot add games to {}", self.path.display()))
    }

    fn read_and_mend(&mut self, mut take: impl FnMut(&PgnGame) -> Result<()>) -> Result<()> {
        let mut reader = PgnReader::new(BufReader::with_capacity(1 << 16, &self.file));
        let mut whole = 0;
        let ending = loop {
            match reader.next_game() {
                Ok(Some(record)) if record.terminated => {
                    take(record)?;
                    whole = reader.offset();
                }
                Ok(Some(_)) => {}
                other => break other.map(drop),
            }
        };
        let mut tail = Vec::new();
        self.file.seek(SeekFrom::Start(whole))?;
        (&self.file).take(LONGEST_GAME).read_to_end(&mut tail)?;
        let is_all = whole + tail.len() as u64 == self.file.metadata()?.len();
        let gap: &[u8] = if whole > 0 { b"\n\n" } else { b"" };
        if !(is_all && is_torn_game(&tail)) {
            ending?;
            self.file.write_all(b"\n\n")?;
        } else if tail != gap {
            self.file.set_len(whole)?;
            self.file.write_all(gap)?;
        }
        Ok(())
    }

    pub fn append(&mut self, game: &str) -> Result<()> {
        self.file.write_all(game.as_bytes()).with_context(|| self.failure())?;
        if self.synced.elapsed() >= SYNC_INTERVAL { self.sync() } else { Ok(()) }
    }

    pub fn sync(&mut self) -> Result<()> {
        self.synced = Instant::now();
        if self.is_file { self.file.sync_data().with_context(|| self.failure()) } else { Ok(()) }
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}

/// Whether a file's tail is nothing, or no more than the beginning of one game that we wrote.
fn is_torn_game(tail: &[u8]) -> bool {
    let tail = String::from_utf8_lossy(tail);
    // A power cut can leave zeros where the last blocks should be.
    let tail = tail.trim_end_matches('\0').trim_start();
    let opening = format!("[Event \"{EVENT_PREFIX}");
    opening.starts_with(tail) || tail.starts_with(&opening) && !tail.contains("\n[Event ")
}

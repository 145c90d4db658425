//! A tournament's PGN file, which is its only record of play: a game counts once it is there, whole.

use std::fs::{self, File, TryLockError};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::torn::is_torn_game;
use crate::files;
use crate::readers::{PgnGame, PgnReader};

/// A power cut loses at most this much play; `kill -9` loses nothing that was written.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);
const MAX_GAME_BYTES: u64 = 16 << 20;

pub(super) struct PgnFile {
    file: File,
    path: PathBuf,
    /// A pipe or a device can be written, but not resumed.
    is_file: bool,
    synced: Instant,
}

impl Drop for PgnFile {
    /// Closing would not unlock it while an engine that is just being started shares the file.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

impl PgnFile {
    /// Opens or makes the file, and keeps other processes from it.
    pub fn lock(path: &Path) -> Result<Self> {
        let name = path.display();
        let is_file = !files::is_stream(path);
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

    /// Gives `on_game` each game, and cuts off a last one of this event that we did not write to its
    /// end. Says whether it cut one.
    pub fn recover(&mut self, event: &str, on_game: impl FnMut(&PgnGame) -> Result<()>) -> Result<bool> {
        let recovered = if self.is_file { self.read_and_repair(event, on_game) } else { Ok(false) };
        recovered.with_context(|| format!("cannot add games to {}", self.path.display()))
    }

    fn read_and_repair(
        &mut self,
        event: &str,
        mut on_game: impl FnMut(&PgnGame) -> Result<()>,
    ) -> Result<bool> {
        let mut reader = PgnReader::new(BufReader::with_capacity(1 << 16, &self.file));
        // Where the last game with a result ends, and a game without one, which may be torn.
        let (mut whole, mut unterminated) = (0, None::<PgnGame>);
        let ending = loop {
            match reader.next_game() {
                Ok(Some(game)) => {
                    unterminated.take().iter().try_for_each(&mut on_game)?;
                    if game.terminated {
                        on_game(game)?;
                        whole = reader.offset();
                    } else {
                        unterminated = Some(game.clone());
                    }
                }
                other => break other.map(drop),
            }
        };
        let mut tail = Vec::new();
        self.file.seek(SeekFrom::Start(whole))?;
        (&self.file).take(MAX_GAME_BYTES).read_to_end(&mut tail)?;
        let is_all = whole + tail.len() as u64 == self.file.metadata()?.len();
        if is_all && is_torn_game(&tail, event) {
            let gap: &[u8] = if whole > 0 { b"\n\n" } else { b"" };
            if tail != gap {
                self.file.set_len(whole)?;
                self.file.write_all(gap)?;
            }
            return Ok(tail.contains(&b'['));
        }
        ending?;
        if let Some(game) = unterminated {
            // Its tags would become part of the next game.
            ensure!(
                !game.movetext().is_empty(),
                "line {}: this game has no moves and no result; end it with `*`",
                game.line
            );
            on_game(&game)?;
        }
        if !tail.ends_with(b"\n\n") {
            self.file.write_all(b"\n\n")?;
        }
        Ok(false)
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

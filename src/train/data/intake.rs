//! Finding the shards that have not been taken in, checking them, and setting bad ones aside.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::ledger::{ShardName, ShardSet};
use crate::game::Rules;
use crate::store::shard::Shard;
use crate::store::{Detail, RunFolder};
use crate::train::run::pace::Pace;

const SWEEP_INTERVAL: Duration = Duration::from_secs(20);

/// Looks for shards in two ways. A probe asks each source's folder for its next file by name, which
/// costs the same however long the run is. A sweep lists everything, and so finds strays and the
/// shards after a gap.
pub(crate) struct Intake {
    run: RunFolder,
    /// Files that were set aside, which a probe must look past.
    gaps: BTreeSet<PathBuf>,
    probes: Pace,
    sweeps: Pace,
    /// For the user, and not yet shown.
    pub warnings: Vec<String>,
}

impl Intake {
    pub fn new(run: &RunFolder) -> Self {
        let (probes, sweeps) = (Pace::new(Duration::ZERO), Pace::new(SWEEP_INTERVAL));
        Self { run: run.clone(), gaps: BTreeSet::new(), probes, sweeps, warnings: Vec::new() }
    }

    /// Shards that are not among `taken`, each source's in order and the sources in turn. Unless
    /// the look is `thorough`, some may be left for later.
    pub fn look(&mut self, taken: &ShardSet, thorough: bool) -> Result<Vec<ShardName>> {
        let mut found = Vec::new();
        if thorough || self.sweeps.is_due() {
            for path in self.sweeps.time(|| self.run.shards())? {
                match ShardName::of(&path, &self.run) {
                    Some(name) => found.extend(Some(name).filter(|name| !taken.contains(name))),
                    None => self.reject(&path, stray(&path))?,
                }
            }
        } else if self.probes.is_due() {
            found = self.probes.time(|| probe(&self.run, taken, &self.gaps));
        }
        found.sort_by_cached_key(|name| name.number as i64 - taken.next_of(&name.source).number as i64);
        Ok(found)
    }

    /// Renames a bad shard so that nothing reads it again, with a warning.
    pub fn reject(&mut self, path: &Path, fault: anyhow::Error) -> Result<()> {
        match fault.downcast_ref().map(io::Error::kind) {
            // A listing can be out of date.
            Some(ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle) => return Ok(()),
            // A file that cannot be opened just now may be sound.
            Some(_) => return Err(fault),
            None => {}
        }
        let mut aside = path.with_extension("h5.rejected");
        for copy in 2.. {
            if !aside.exists() {
                break;
            }
            aside = path.with_extension(format!("h5.{copy}.rejected"));
        }
        match fs::rename(path, &aside) {
            Ok(()) => self.warnings.push(format!("{fault:#}; it is set aside as {}", aside.display())),
            // Another user's folder, perhaps. One warning is enough.
            Err(error) if !self.gaps.contains(path) => {
                self.warnings.push(format!("{fault:#}; it is ignored, and cannot be set aside: {error}"));
            }
            Err(_) => {}
        }
        self.gaps.insert(path.to_owned());
        Ok(())
    }
}

fn stray(path: &Path) -> anyhow::Error {
    anyhow!(
        "the shard {} has a name or place that no trainer or worker gives (--games-from reads another run's games)",
        path.display()
    )
}

/// Whatever cannot be listed here is left to the next sweep, which reports it.
fn probe(run: &RunFolder, taken: &ShardSet, gaps: &BTreeSet<PathBuf>) -> Vec<ShardName> {
    let mut found = Vec::new();
    let entries = fs::read_dir(run.games_path()).into_iter().flatten().flatten();
    for source in entries.filter_map(|entry| entry.file_name().into_string().ok()) {
        let mut next = taken.next_of(&source);
        loop {
            let path = next.path(run);
            if path.is_file() {
                found.push(next.clone());
            } else if !gaps.contains(&path) {
                break;
            }
            next.number += 1;
        }
    }
    found
}

/// Reads a shard that must be of those rules and, if it has a `name`, have been written under it.
/// Every game is replayed.
pub(crate) fn read_checked(path: &Path, name: Option<&ShardName>, rules: &Rules) -> Result<Shard> {
    let (shard, file) = (Shard::read(path, Detail::Targets)?, path.display());
    for game in &shard.games {
        let own = game.start.rules();
        ensure!(own == rules, "the shard {file} holds games of {own}, not {rules}");
        game.replay().with_context(|| format!("the shard {file} is damaged"))?;
    }
    if let Some((name, origin)) = name.zip(shard.origin.as_ref()) {
        let (source, number) = (origin.source.escape_debug(), origin.number);
        ensure!(
            *origin == name.origin(origin.effort),
            "the shard {file} is a copy: it was written as number {number} of {source}"
        );
    }
    Ok(shard)
}

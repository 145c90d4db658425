//! `storage.limit_gb`. It removes old training targets and then checkpoints, and never a game.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use crate::store::run::files_below;
use crate::store::shard::Shard;
use crate::store::{Detail, RunFolder};
use crate::train::data::shard_index::{ShardIndex, ShardName};
use crate::train::data::shard_scanner::ShardScanner;
use crate::train::throttle::Throttle;

const GIGABYTE: f64 = 1e9;

pub(crate) struct DiskLimit {
    run: RunFolder,
    bytes: u64,
    pub throttle: Throttle,
    has_warned: bool,
}

impl DiskLimit {
    /// `None` for a limit of 0, under which nothing is ever deleted.
    pub fn new(run: &RunFolder, gigabytes: f64) -> Option<Self> {
        let (bytes, throttle) = ((gigabytes * GIGABYTE) as u64, Throttle::new(Duration::ZERO));
        (gigabytes > 0.0).then(|| Self { run: run.clone(), bytes, throttle, has_warned: false })
    }

    /// Removes data until the run fits. The index's window must be the one that is saved, since a
    /// resume needs its targets.
    pub fn enforce(
        &mut self,
        index: &mut ShardIndex,
        scanner: &mut ShardScanner,
        best_generation: u32,
        halted: &dyn Fn() -> bool,
    ) -> Result<()> {
        let (mut used, shards) = self.throttle.run(|| measure(&self.run, index))?;
        for (_, name) in shards {
            if used <= self.bytes || halted() {
                return Ok(());
            }
            let path = name.path(&self.run);
            used = used.saturating_sub(size_of(&path));
            match Shard::read(&path, Detail::Moves) {
                Ok(shard) => {
                    shard.write(&self.run, &path)?;
                    index.without_targets.insert(&name);
                }
                Err(error) => _ = scanner.handle_failure(&path, error),
            }
            used += size_of(&path);
        }
        let mut kept = self.run.checkpoints()?;
        while used > self.bytes {
            // The one whose neighbours are closest, so that the rest stay spread over the run.
            let inner = (1..kept.len().saturating_sub(1)).filter(|&place| kept[place].0 != best_generation);
            let Some(place) = inner.min_by_key(|&place| kept[place + 1].0 - kept[place - 1].0) else { break };
            let (_, path) = kept.remove(place);
            used = used.saturating_sub(size_of(&path));
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        if used > self.bytes && !std::mem::replace(&mut self.has_warned, true) {
            scanner.warnings.push(format!(
                "the run takes {:.3} GB, which is over storage.limit_gb = {}; the rest is the games' moves, the \
                 replay window and the first, best and last checkpoints, which are never removed",
                used as f64 / GIGABYTE,
                self.bytes as f64 / GIGABYTE
            ));
        }
        Ok(())
    }
}

fn size_of(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// The bytes that the run takes, and the shards whose targets it can spare, oldest first. Their
/// times only set the order, so a wrong clock does no harm.
fn measure(run: &RunFolder, index: &ShardIndex) -> Result<(u64, Vec<(SystemTime, ShardName)>)> {
    let in_window: BTreeSet<&ShardName> =
        index.window.iter().filter_map(|(location, _)| location.name()).collect();
    let is_spare = |name: &ShardName| {
        index.ingested.contains(name) && !index.without_targets.contains(name) && !in_window.contains(name)
    };
    let (mut used, mut shards) = (0, Vec::new());
    for path in files_below(run.path())? {
        // A worker's temporary file may be gone by now.
        let Ok(file) = fs::metadata(&path) else { continue };
        used += file.len();
        if let Some(name) = ShardName::of(&path, run).filter(is_spare) {
            shards.push((file.modified()?, name));
        }
    }
    shards.sort();
    Ok((used, shards))
}

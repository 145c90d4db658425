//! The disk budget. It removes old training targets and then checkpoints, and never a game.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use super::pace::Pace;
use crate::store::run::files_below;
use crate::store::shard::Shard;
use crate::store::{Detail, RunFolder};
use crate::train::data::intake::Intake;
use crate::train::data::ledger::{Ledger, Place, ShardName};

const GIGABYTE: f64 = 1e9;

pub(crate) struct DiskBudget {
    run: RunFolder,
    bytes: u64,
    pub pace: Pace,
    has_warned: bool,
}

impl DiskBudget {
    /// `None` for a limit of 0, under which nothing is ever deleted.
    pub fn new(run: &RunFolder, gigabytes: f64) -> Option<Self> {
        let (bytes, pace) = ((gigabytes * GIGABYTE) as u64, Pace::new(Duration::ZERO));
        (gigabytes > 0.0).then(|| Self { run: run.clone(), bytes, pace, has_warned: false })
    }

    /// Thins the run until it fits. The ledger's window must be the one that is saved, since a
    /// resume needs its targets.
    pub fn enforce(
        &mut self,
        ledger: &mut Ledger,
        intake: &mut Intake,
        halted: &dyn Fn() -> bool,
    ) -> Result<()> {
        let (mut used, shards) = self.pace.time(|| survey(&self.run, ledger))?;
        for (_, name) in shards {
            if used <= self.bytes || halted() {
                return Ok(());
            }
            let path = name.path(&self.run);
            used = used.saturating_sub(size_of(&path));
            match Shard::read(&path, Detail::Moves) {
                Ok(shard) => shard.write(&path)?,
                Err(fault) => intake.reject(&path, fault)?,
            }
            used += size_of(&path);
            ledger.thinned.insert(&name);
        }
        let mut kept = self.run.checkpoints()?;
        while used > self.bytes {
            // The one whose neighbours are closest, so that the rest stay spread over the run.
            let inner = 1..kept.len().saturating_sub(1);
            let Some(place) = inner.min_by_key(|&place| kept[place + 1].0 - kept[place - 1].0) else { break };
            let (_, path) = kept.remove(place);
            used = used.saturating_sub(size_of(&path));
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        if used > self.bytes && !std::mem::replace(&mut self.has_warned, true) {
            intake.warnings.push(format!(
                "the run takes {:.3} GB, which is over storage.limit_gb = {}; the rest is the games' moves, the \
                 replay window and the first and last checkpoints, which are never removed",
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
fn survey(run: &RunFolder, ledger: &Ledger) -> Result<(u64, Vec<(SystemTime, ShardName)>)> {
    let in_window: BTreeSet<&ShardName> = (ledger.window.iter())
        .filter_map(|(place, _)| if let Place::Here(name) = place { Some(name) } else { None })
        .collect();
    let is_spare = |name: &ShardName| {
        ledger.taken.contains(name) && !ledger.thinned.contains(name) && !in_window.contains(name)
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

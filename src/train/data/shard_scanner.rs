//! Finding the shards that have not been ingested, and handling those that cannot be read.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::shard_index::{ShardName, ShardSet};
use crate::game::Rules;
use crate::store::run::files_below;
use crate::store::shard::{NewerVersion, Shard};
use crate::store::{Detail, RunFolder};
use crate::train::throttle::Throttle;

const FULL_SCAN_INTERVAL: Duration = Duration::from_secs(20);
/// The wait before a path that failed is tried again doubles from the first of these to the second.
const MIN_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(600);

/// Looks for shards in two ways. A quick scan asks each source's folder for its next file by name,
/// which costs the same however long the run is. A full scan lists everything, and so also finds
/// misplaced files, the shards after a gap, and rejected shards that now read well.
pub(crate) struct ShardScanner {
    run: RunFolder,
    rules: Rules,
    /// The paths that failed, each with the time of its last failure and the delay before a retry.
    failures: BTreeMap<PathBuf, (Instant, Duration)>,
    quick_scans: Throttle,
    full_scans: Throttle,
    /// For the user, and not yet shown.
    pub warnings: Vec<String>,
}

impl ShardScanner {
    pub fn new(run: &RunFolder, rules: Rules) -> Self {
        Self {
            run: run.clone(),
            rules,
            failures: BTreeMap::new(),
            quick_scans: Throttle::new(Duration::ZERO),
            full_scans: Throttle::new(FULL_SCAN_INTERVAL),
            warnings: Vec::new(),
        }
    }

    /// Shards that are not among `ingested`, each source's in order and the sources in turn. Unless
    /// the scan is `exhaustive`, some may be left for later.
    pub fn scan(&mut self, ingested: &ShardSet, exhaustive: bool) -> Vec<ShardName> {
        let mut found = Vec::new();
        if exhaustive || self.full_scans.is_due() {
            found = self.full_scan(exhaustive);
        } else if self.quick_scans.is_due() {
            found = self.quick_scans.run(|| quick_scan(&self.run, ingested, &self.failures));
        }
        found
            .retain(|name| !ingested.contains(name) && (exhaustive || self.may_retry(&name.path(&self.run))));
        found.sort_by_cached_key(|name| name.number as i64 - ingested.next_of(&name.source).number as i64);
        found
    }

    fn full_scan(&mut self, exhaustive: bool) -> Vec<ShardName> {
        let folder = self.run.games_path();
        let paths = self.full_scans.run(|| files_below(&folder)).unwrap_or_else(|error| {
            self.postpone(&folder, format!("{error:#}; it will be tried again"));
            Vec::new()
        });
        let mut found = Vec::new();
        for path in paths {
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("h5") => match ShardName::of(&path, &self.run) {
                    Some(name) => found.push(name),
                    None => _ = self.handle_failure(&path, misplaced(&path)),
                },
                Some("rejected") if exhaustive || self.may_retry(&path) => {
                    found.extend(self.take_back(&path))
                }
                _ => {}
            }
        }
        found
    }

    /// Whether the path has not failed, or has waited long enough since.
    pub fn may_retry(&self, path: &Path) -> bool {
        self.failures.get(path).is_none_or(|(time, delay)| time.elapsed() >= *delay)
    }

    /// Sets a shard aside if the error shows that it is damaged or does not belong to the run.
    /// Returns true if it may be sound instead, and so is worth another try.
    pub fn handle_failure(&mut self, path: &Path, error: anyhow::Error) -> bool {
        match error.downcast_ref().map(io::Error::kind) {
            // A listing can be out of date.
            Some(ErrorKind::NotFound) => return false,
            Some(_) => self.postpone(path, format!("{error:#}; it will be tried again")),
            None if error.is::<NewerVersion>() => {
                self.postpone(path, format!("{error:#}; it is left as it is"))
            }
            None => {
                self.reject(path, &error);
                return false;
            }
        }
        true
    }

    /// Renames a shard so that the trainer, `export` and the study pass over it.
    fn reject(&mut self, path: &Path, error: &anyhow::Error) {
        let mut aside = path.with_extension("h5.rejected");
        for copy in 2.. {
            if !aside.exists() {
                break;
            }
            aside = path.with_extension(format!("h5.{copy}.rejected"));
        }
        match fs::rename(path, &aside) {
            Ok(()) => {
                self.note_failure(path);
                self.warnings.push(format!("{error:#}; it is set aside as {}", aside.display()));
            }
            // Another user's folder, perhaps.
            Err(cause) => {
                self.postpone(path, format!("{error:#}; it is ignored, and cannot be set aside: {cause}"))
            }
        }
    }

    /// Gives a rejected shard its name back if it now reads well.
    fn take_back(&mut self, rejected: &Path) -> Option<ShardName> {
        let (number, _) = rejected.file_name()?.to_str()?.split_once(".h5.")?;
        let path = rejected.with_file_name(format!("{number}.h5"));
        let name = ShardName::of(&path, &self.run)?;
        let is_restored = matches!(path.try_exists(), Ok(false))
            && read_checked(rejected, Some(&name), &self.rules).is_ok()
            && fs::rename(rejected, &path).is_ok();
        if !is_restored {
            self.note_failure(rejected);
            return None;
        }
        self.failures.remove(&path);
        self.warnings.push(format!("the shard {} now reads well, so it is taken back", rejected.display()));
        Some(name)
    }

    /// Notes a failure, with a warning if it is the path's first.
    fn postpone(&mut self, path: &Path, warning: String) {
        if !self.failures.contains_key(path) {
            self.warnings.push(warning);
        }
        self.note_failure(path);
    }

    fn note_failure(&mut self, path: &Path) {
        let delay =
            self.failures.get(path).map_or(MIN_RETRY_DELAY, |(_, delay)| MAX_RETRY_DELAY.min(2 * *delay));
        self.failures.insert(path.to_owned(), (Instant::now(), delay));
    }
}

fn misplaced(path: &Path) -> anyhow::Error {
    anyhow!(
        "the shard {} has a name or place that no trainer or worker gives (--games-from reads another run's games)",
        path.display()
    )
}

/// Whatever cannot be listed here is left to the next full scan, which reports it.
fn quick_scan<T>(run: &RunFolder, ingested: &ShardSet, failures: &BTreeMap<PathBuf, T>) -> Vec<ShardName> {
    let mut found = Vec::new();
    let entries = fs::read_dir(run.games_path()).into_iter().flatten().flatten();
    for source in entries.filter_map(|entry| entry.file_name().into_string().ok()) {
        let mut next = ingested.next_of(&source);
        loop {
            let path = next.path(run);
            if path.is_file() {
                found.push(next.clone());
            } else if !failures.contains_key(&path) {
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

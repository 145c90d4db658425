//! Which shards the trainer has taken in, so that each is counted once, whatever is killed when.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::game::Rules;
use crate::store::run::files_below;
use crate::store::{Detail, GameRecord, RunFolder, read_shard};

/// The folder below `games/` of the trainer's own shards.
pub(super) const OWN_SOURCE: &str = "trainer";

/// A shard's place: each source of games has a folder, and numbers its shards from 0.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(super) struct ShardName {
    pub source: String,
    pub number: u64,
}

impl ShardName {
    pub fn path(&self, run: &RunFolder) -> PathBuf {
        run.games_path().join(&self.source).join(format!("{:08}.h5", self.number))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// For each source, the first shard that has not been taken in.
    next: BTreeMap<String, u64>,
    /// The shards that the replay window draws on, oldest first, with their numbers of positions.
    pub window: VecDeque<(ShardName, usize)>,
}

impl Ledger {
    pub fn next_of(&self, source: &str) -> ShardName {
        ShardName { source: source.to_owned(), number: self.next.get(source).copied().unwrap_or(0) }
    }

    /// A source's shards that have not been taken in, in order.
    pub fn waiting(&self, run: &RunFolder, source: &str) -> Result<Vec<ShardName>> {
        let number = |path: &PathBuf| path.file_stem()?.to_str()?.parse::<u64>().ok();
        let (paths, first) =
            (files_below(&run.games_path().join(source), "h5")?, self.next_of(source).number);
        let numbers = paths.iter().filter_map(number).filter(|&number| number >= first);
        Ok(numbers.map(|number| ShardName { source: source.to_owned(), number }).collect())
    }

    /// Notes a shard as taken in, with the number of positions that it gave the window.
    pub fn enter(&mut self, shard: ShardName, positions: usize) {
        self.next.insert(shard.source.clone(), shard.number + 1);
        self.window.push_back((shard, positions));
    }

    /// Forgets the shards that a window of that size no longer reaches.
    pub fn trim(&mut self, size: usize) {
        let mut held: usize = self.window.iter().map(|(_, positions)| positions).sum();
        while let Some(&(_, oldest)) = self.window.front().filter(|(_, oldest)| held - oldest >= size) {
            held -= oldest;
            self.window.pop_front();
        }
    }
}

/// The games of a shard, all checked. One that is damaged or of other rules is renamed so that
/// nothing reads it again, and gives a warning and no games.
pub(super) fn read_or_set_aside(
    path: &Path,
    rules: &Rules,
    warn: &mut dyn FnMut(String),
) -> Result<Vec<GameRecord>> {
    if !path.try_exists().with_context(|| format!("cannot look for {}", path.display()))? {
        warn(format!("the shard {} is gone; training goes on without it", path.display()));
        return Ok(Vec::new());
    }
    let check = |games: Vec<GameRecord>| {
        for game in &games {
            let own = game.start.rules();
            ensure!(own == rules, "the shard {} holds games of {own}, not {rules}", path.display());
            game.replay().with_context(|| format!("the shard {} is damaged", path.display()))?;
        }
        Ok(games)
    };
    read_shard(path, Detail::Targets).and_then(check).or_else(|fault| {
        // A file that cannot be opened just now may be sound.
        if fault.downcast_ref::<std::io::Error>().is_some() {
            return Err(fault);
        }
        let aside = path.with_extension("damaged");
        fs::rename(path, &aside).with_context(|| format!("{fault:#}; and it cannot be set aside"))?;
        warn(format!("{fault:#}; it is set aside as {}", aside.display()));
        Ok(Vec::new())
    })
}

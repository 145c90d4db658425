//! Telling a run's shards from copies of them, such as those in a copied folder.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::shard::Shard;
use super::{Detail, RunFolder};

impl RunFolder {
    /// [`RunFolder::shards`] without those that are copies of an earlier one, so that each game counts once.
    pub fn distinct_shards(&self) -> Result<Vec<PathBuf>> {
        // Few shards have the same size by chance, so few are read.
        let mut by_size = HashMap::<Option<u64>, Vec<PathBuf>>::new();
        let mut shards = self.shards()?;
        shards.retain(|path| {
            let earlier = by_size.entry(fs::metadata(path).ok().map(|file| file.len())).or_default();
            let is_new = !earlier.iter().any(|original| is_copy(path, original));
            earlier.extend(is_new.then(|| path.clone()));
            is_new
        });
        Ok(shards)
    }
}

/// A shard that does not say who wrote it is a copy only under the same file name, since equal games
/// may have been played twice. One that cannot be read is left for its reader to report.
fn is_copy(path: &Path, original: &Path) -> bool {
    let has_origin = || Shard::read(path, Detail::Moves).is_ok_and(|shard| shard.origin.is_some());
    matches!((fs::read(path), fs::read(original)), (Ok(one), Ok(other)) if one == other)
        && (path.file_name() == original.file_name() || has_origin())
}

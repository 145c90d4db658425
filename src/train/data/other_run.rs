//! `--games-from`: choosing the shards of another run to learn from.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::game::Rules;
use crate::store::RunFolder;
use crate::store::shard::summary;

/// Refuses another run whose games `run` cannot learn from.
pub(crate) fn check(other: &RunFolder, run: &RunFolder, rules: &Rules) -> Result<()> {
    let (name, theirs) = (other.path().display(), other.rules()?);
    let is_same = run.path().canonicalize().ok() == Some(other.path().canonicalize()?);
    ensure!(!is_same, "--games-from {name} is the run itself; name another run");
    ensure!(
        theirs == *rules,
        "--games-from {name} holds games of {theirs}, and this run trains {rules}; --from can take its weights"
    );
    ensure!(!other.shards()?.is_empty(), "--games-from {name} has no games yet");
    Ok(())
}

/// Its newest shards that hold `max_positions` searched positions between them, oldest first.
pub(crate) fn newest_shards(
    other: &RunFolder,
    max_positions: usize,
    halted: &dyn Fn() -> bool,
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let mut shards = Vec::new();
    for path in other.distinct_shards()?.into_iter().take_while(|_| !halted()) {
        match summary(&path) {
            Ok((generation, positions)) => shards.push((generation, std::path::absolute(path)?, positions)),
            Err(error) => warnings.push(format!("{error:#}; training goes on without it")),
        }
    }
    shards.retain(|&(_, _, positions)| positions > 0);
    shards.sort();
    let (mut chosen, mut held) = (Vec::new(), 0);
    while let Some((_, path, positions)) = shards.pop().filter(|_| held < max_positions) {
        chosen.push(path);
        held += positions;
    }
    chosen.reverse();
    Ok(chosen)
}

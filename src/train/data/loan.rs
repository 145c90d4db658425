//! `--games-from`: choosing the shards of another run to learn from.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::game::Rules;
use crate::store::RunFolder;
use crate::store::shard::glance;

/// Refuses a lender whose games `run` cannot learn from.
pub(crate) fn check(lender: &RunFolder, run: &RunFolder, rules: &Rules) -> Result<()> {
    let (name, theirs) = (lender.path().display(), lender.rules()?);
    let is_same = run.path().canonicalize().ok() == Some(lender.path().canonicalize()?);
    ensure!(!is_same, "--games-from {name} is the run itself; name another run");
    ensure!(
        theirs == *rules,
        "--games-from {name} holds games of {theirs}, and this run trains {rules}; --from can take its weights"
    );
    ensure!(!lender.shards()?.is_empty(), "--games-from {name} has no games yet");
    Ok(())
}

/// The lender's newest shards that hold `most` searched positions between them, oldest first.
pub(crate) fn choose(
    lender: &RunFolder,
    most: usize,
    halted: &dyn Fn() -> bool,
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let mut shards = Vec::new();
    for path in lender.shards()?.into_iter().take_while(|_| !halted()) {
        match glance(&path) {
            Ok((generation, positions)) => shards.push((generation, std::path::absolute(path)?, positions)),
            Err(fault) => warnings.push(format!("{fault:#}; training goes on without it")),
        }
    }
    shards.retain(|&(_, _, positions)| positions > 0);
    shards.sort();
    let (mut chosen, mut held) = (Vec::new(), 0);
    while let Some((_, path, positions)) = shards.pop().filter(|_| held < most) {
        chosen.push(path);
        held += positions;
    }
    chosen.reverse();
    Ok(chosen)
}

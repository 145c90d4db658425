//! A file that teaches another engine our rules.

use std::io::Write;

use anyhow::{Result, bail};
use tempfile::TempPath;

use crate::game::{Goal, Promotion, Rules};

/// Engines have other games under the name `chaturanga`, so ours has a name of its own.
pub(super) const VARIANT: &str = "chaturanga-eval";

/// The file is closed, so that on Windows too the engine can open it, and is removed with its path.
pub(super) fn write(definition: &str) -> Result<TempPath> {
    let mut file = tempfile::Builder::new().suffix(".ini").tempfile()?;
    file.write_all(definition.as_bytes())?;
    Ok(file.into_temp_path())
}

/// Refuses a rule that no engine's files can express, and any of `others` that applies.
pub(super) fn check(rules: &Rules, others: &[(bool, &str)]) -> Result<()> {
    let unsupported = [
        (rules.has_dice(), "Sarvatobhadra's die"),
        (rules.promotion == Promotion::ByFile, "promotion=by-file"),
        (rules.raja_leap, "raja_leap=true"),
        (rules.goal == Goal::Capture, "goal=capture"),
    ];
    if let Some((_, rule)) = unsupported.iter().chain(others).find(|(applies, _)| *applies) {
        bail!("it does not offer the variant {rules}, and its variant files cannot express {rule}");
    }
    Ok(())
}

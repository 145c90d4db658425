//! Fairy-Stockfish: where it is, and our rules as one of its variant files.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use super::process::find_on_path;
use crate::game::{BareKing, Chariot, Elephant, Goal, Position, Promotion, Rules, Stalemate};

pub(super) const PROGRAM: &str = "fairy-stockfish";

/// Newer versions have another game under the name `chaturanga`, so ours has a name of its own.
pub(super) const VARIANT: &str = "chaturanga-eval";

/// The program on the PATH, or where Debian puts it, which is often not on the PATH.
pub(super) fn locate() -> Result<String> {
    let found = find_on_path(PROGRAM)
        .or_else(|| Some(Path::new("/usr/games").join(PROGRAM)).filter(|file| file.is_file()));
    found.map(|program| program.display().to_string()).context(
        "fairy-stockfish is not on the PATH or in /usr/games; install it (apt install fairy-stockfish) \
         or name it as uci:COMMAND",
    )
}

/// A variant file that defines [`VARIANT`] as these rules.
pub(super) fn variant_file(rules: &Rules) -> Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().suffix(".ini").tempfile()?;
    file.write_all(definition(rules)?.as_bytes())?;
    Ok(file)
}

fn definition(rules: &Rules) -> Result<String> {
    let unsupported = [
        (rules.has_dice(), "Sarvatobhadra's die"),
        (rules.elephant == Elephant::Orthogonal, "elephant=orthogonal"),
        (rules.chariot == Chariot::Leap, "chariot=leap"),
        (rules.promotion == Promotion::ByFile, "promotion=by-file"),
        (rules.raja_leap, "raja_leap=true"),
        (rules.goal == Goal::Capture, "goal=capture"),
    ];
    if let Some((_, rule)) = unsupported.iter().find(|(applies, _)| *applies) {
        bail!("it does not offer the variant {rules}, and its variant files cannot express {rule}");
    }
    let elephant = if rules.elephant == Elephant::Silver { "alfil = -\nsilver = b\n" } else { "" };
    let stalemate = match rules.stalemate {
        Stalemate::Loss => "loss",
        Stalemate::Win => "win",
        Stalemate::Draw => "draw",
    };
    let baring = match rules.bare_king {
        BareKing::Immediate => "extinctionClaim = false",
        BareKing::Reply => "extinctionClaim = true",
        BareKing::Off => "extinctionValue = none",
    };
    Ok(format!(
        "[{VARIANT}:shatranj]\nstartFen = {}\n{elephant}stalemateValue = {stalemate}\n{baring}\n\
         nFoldRule = {}\nnMoveRule = {}\n",
        Position::start(*rules).fen(),
        rules.repetitions,
        rules.quiet_moves,
    ))
}

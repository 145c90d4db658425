//! Fairy-Stockfish: where it is, and our rules as one of its variant files.

use std::path::Path;

use anyhow::{Context, Result};

use super::find_program;
use super::variant_file::{self, VARIANT};
use crate::game::{BareKing, Chariot, Elephant, Position, Rules, Stalemate};

pub const PROGRAM: &str = "fairy-stockfish";

/// The program on the PATH, or where Debian puts it, which is often not on the PATH.
pub fn locate() -> Result<String> {
    let found = find_program(PROGRAM)
        .or_else(|| Some(Path::new("/usr/games").join(PROGRAM)).filter(|file| file.is_file()));
    found.map(|program| program.display().to_string()).context(
        "fairy-stockfish is not on the PATH or in /usr/games; install it (apt install fairy-stockfish) \
         or name it as uci:COMMAND",
    )
}

pub(super) fn definition(rules: &Rules) -> Result<String> {
    let unsupported = [
        (rules.elephant == Elephant::Orthogonal, "elephant=orthogonal"),
        (rules.chariot == Chariot::Leap, "chariot=leap"),
    ];
    variant_file::check(rules, &unsupported)?;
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

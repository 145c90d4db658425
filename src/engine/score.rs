//! A player's evaluation of a position, as the protocols and PGN carry it.

use std::fmt;

use crate::network::Wdl;
use crate::search::{Analysis, Line, Proof};

/// What engines report for a win by endgame tables, less its plies.
const TABLE_WIN_CENTIPAWNS: i32 = 20_000;

/// An evaluation for the side to move. It prints as `+0.34`, or `+M5` for a forced win in five moves.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Score {
    /// In centipawns. A win by endgame tables is just under 20,000.
    Centipawns(i32),
    /// A forced win in that many moves; a loss if it is not above zero.
    Mate(i32),
}

impl Score {
    /// The score for a search's chances and proof.
    pub fn new(wdl: Wdl, proof: Option<Proof>) -> Self {
        match proof {
            Some(proof) if proof.is_from_tables() => Self::Centipawns(
                proof.wdl().value() as i32 * (TABLE_WIN_CENTIPAWNS - i32::from(proof.known_plies())),
            ),
            Some(Proof::Win(plies)) => Self::win_in(plies.into()),
            Some(Proof::Loss(plies)) => Self::loss_in(plies.into()),
            Some(Proof::Draw) => Self::Centipawns(0),
            None => Self::Centipawns(wdl.centipawns()),
        }
    }

    /// A line's score, or `None` if its move was never searched.
    pub fn of_line(line: &Line) -> Option<Self> {
        (line.visits > 0 || line.proof.is_some()).then(|| Self::new(line.wdl, line.proof))
    }

    /// The lines to show a GUI. A move that was never searched is left out, unless it is the best.
    pub(crate) fn of_best_lines(
        analysis: &Analysis,
        count: usize,
    ) -> impl Iterator<Item = (&Line, Option<Self>)> {
        let scored = analysis.lines.iter().map(|line| (line, Self::of_line(line)));
        scored
            .enumerate()
            .filter(|(index, (_, score))| *index == 0 || score.is_some())
            .map(|(_, scored)| scored)
            .take(count)
    }

    pub(crate) fn win_in(plies: i32) -> Self {
        Self::Mate(((plies + 1) / 2).max(1))
    }

    pub(crate) fn loss_in(plies: i32) -> Self {
        Self::Mate(-((plies + 1) / 2))
    }

    /// Centipawns, where a forced result is beyond any threshold.
    pub(crate) fn centipawns(self) -> i64 {
        match self {
            Self::Centipawns(centipawns) => centipawns.into(),
            Self::Mate(moves) => i64::from(i32::MAX) * if moves > 0 { 1 } else { -1 },
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(centipawns) => write!(out, "{:+.2}", f64::from(centipawns) / 100.0),
            Self::Mate(moves) => {
                write!(out, "{}M{}", if moves > 0 { '+' } else { '-' }, moves.unsigned_abs())
            }
        }
    }
}

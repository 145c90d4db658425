//! What a table says of a position.

use std::fmt;

use serde::Serialize;

use crate::game::{Outcome, Side, Square};

/// The result of best play, for the side to move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ExactResult {
    /// It loses.
    Loss,
    /// Neither side can force a win before the draw by quiet moves.
    Draw,
    /// It wins.
    Win,
}

impl ExactResult {
    pub(super) fn of(outcome: Outcome, mover: Side) -> Self {
        outcome.winner.map_or(Self::Draw, |winner| if winner == mover { Self::Win } else { Self::Loss })
    }

    /// The other side's result.
    #[must_use]
    pub fn flipped(self) -> Self {
        [Self::Win, Self::Draw, Self::Loss][self as usize]
    }
}

impl fmt::Display for ExactResult {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(["loss", "draw", "win"][*self as usize])
    }
}

/// The exact value of a position, or of a move for the side that makes it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// The result, given the position's count of quiet plies.
    pub result: ExactResult,
    /// The plies up to and including the next capture, Padati move or last move of the game, if the
    /// winner hurries and the loser delays. It is 0 in a draw.
    pub distance: u16,
}

impl Entry {
    pub(super) fn new(result: ExactResult, distance: u16) -> Self {
        Self { result, distance: if result == ExactResult::Draw { 0 } else { distance } }
    }

    /// Larger is better: a quick win, a slow win, a draw, a slow loss, a quick loss.
    pub(super) fn rank(self) -> (ExactResult, i32) {
        (self.result, i32::from(self.distance) * if self.result == ExactResult::Win { -1 } else { 1 })
    }
}

/// The results of 64 positions, by the square of Black's Raja. One that is not legal has both bits,
/// so a move into it counts as a move that loses.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) struct Word {
    pub won: u64,
    pub lost: u64,
}

impl Word {
    pub fn legal(self) -> u64 {
        !(self.won & self.lost)
    }

    /// The legal positions that are no draws.
    pub fn decisive(self) -> u64 {
        self.won ^ self.lost
    }

    pub fn result(self, bit: Square) -> ExactResult {
        match [self.won, self.lost].map(|bits| bits & bit.bit().0 != 0) {
            [true, false] => ExactResult::Win,
            [false, true] => ExactResult::Loss,
            _ => ExactResult::Draw,
        }
    }
}

//! Where a node stands in the search, and what is expected of it.

use super::score::INFINITE;
use crate::game::Move;

/// A position in the search, with its bounds.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub depth: i32,
    pub ply: usize,
    pub alpha: i32,
    pub beta: i32,
    /// The move that led here.
    pub last: Move,
    /// Whether some move here should reach beta, if the parent's order of moves is right.
    pub should_cut: bool,
    /// The network's corrected scores here and at the two plies before, latest first.
    pub estimates: [i32; 3],
    /// The best guess at the score before any move is searched.
    pub expected: i32,
}

impl Frame {
    pub fn root(depth: i32, alpha: i32, beta: i32) -> Self {
        let estimates = [INFINITE; 3];
        Self { depth, ply: 0, alpha, beta, last: Move::PASS, should_cut: false, estimates, expected: 0 }
    }

    pub fn below(self, played: Move, depth: i32, alpha: i32, beta: i32) -> Self {
        Self {
            depth,
            ply: self.ply + 1,
            alpha: -beta,
            beta: -alpha,
            last: played,
            should_cut: !self.should_cut && beta - alpha == 1,
            estimates: [INFINITE, self.estimates[0], self.estimates[1]],
            expected: 0,
        }
    }

    pub fn is_principal(self) -> bool {
        self.beta - self.alpha > 1
    }

    /// Whether the mover stands better than at its last turn.
    pub fn is_improving(self) -> bool {
        self.estimates[0] > self.estimates[2]
    }
}

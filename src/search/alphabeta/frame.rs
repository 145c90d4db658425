//! Where a node stands in the search, and what is eval of it.

use super::score::INFINITE;
use crate::game::{Lookback, Move};

/// A position in the search, with its bounds.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub depth: i32,
    pub ply: usize,
    pub alpha: i32,
    pub beta: i32,
    /// The plies since a null move; more than any game has if there was none.
    pub plies_from_null: usize,
    /// The move that led here.
    pub last: Move,
    /// Whether some move here should reach beta, if the parent's order of moves is right.
    pub cut_node: bool,
    /// The network's corrected scores here and at the two plies before, latest first.
    pub static_evals: [i32; 3],
    /// The best guess at the score before any move is searched.
    pub eval: i32,
}

impl Frame {
    pub fn root(depth: i32, alpha: i32, beta: i32) -> Self {
        let static_evals = [INFINITE; 3];
        Self {
            depth,
            ply: 0,
            plies_from_null: usize::MAX / 2,
            alpha,
            beta,
            last: Move::PASS,
            cut_node: false,
            static_evals,
            eval: 0,
        }
    }

    pub fn child(self, played: Move, depth: i32, alpha: i32, beta: i32) -> Self {
        Self {
            depth,
            ply: self.ply + 1,
            plies_from_null: if played.is_pass() { 0 } else { self.plies_from_null + 1 },
            alpha: -beta,
            beta: -alpha,
            last: played,
            cut_node: !self.cut_node && beta - alpha == 1,
            static_evals: [INFINITE, self.static_evals[0], self.static_evals[1]],
            eval: 0,
        }
    }

    pub fn lookback(self) -> Lookback {
        Lookback { search_plies: self.ply, max_plies: self.plies_from_null }
    }

    pub fn is_pv(self) -> bool {
        self.beta - self.alpha > 1
    }

    /// Whether the mover stands better than at its last turn.
    pub fn is_improving(self) -> bool {
        self.static_evals[0] > self.static_evals[2]
    }
}

//! The principal variation (PV), in a triangular table.

use arrayvec::ArrayVec;

use super::score::MAX_PLIES;
use crate::game::Move;

pub(super) type Pv = ArrayVec<Move, { MAX_PLIES + 1 }>;

/// For each ply of the line being searched, the best continuation found there.
pub(super) struct PvTable(Vec<Pv>);

impl PvTable {
    pub fn new() -> Self {
        Self(vec![Pv::new(); MAX_PLIES + 2])
    }

    #[inline(always)]
    pub fn clear(&mut self, ply: usize) {
        self.0[ply].clear();
    }

    /// Makes a move, and the next ply's continuation, the best at that ply.
    pub fn update(&mut self, ply: usize, played: Move) {
        self.0[ply] = std::iter::once(played).chain(self.0[ply + 1].iter().copied()).collect();
    }

    pub fn at_root(&self) -> &Pv {
        &self.0[0]
    }
}

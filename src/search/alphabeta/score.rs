//! Alpha-beta's scores: centipawns, and beyond them results that are certain.

use crate::network::MAX_CENTIPAWNS;
use crate::search::Proof;
use crate::search::proof::TABLE_PLIES;

/// The deepest ply that is searched.
pub(super) const MAX_PLIES: usize = 120;
/// A game won at the root. Each ply to the end takes one off.
pub(super) const MATE: i32 = 30_000;
/// A mate in four. Nothing is pruned or reduced in the search for a quicker one.
pub(super) const SHORT_MATE: i32 = MATE - 7;
pub(super) const INFINITE: i32 = MATE + 1;

pub(super) fn is_decisive(score: i32) -> bool {
    score.abs() > MAX_CENTIPAWNS
}

pub(super) fn is_loss(score: i32) -> bool {
    score < -MAX_CENTIPAWNS
}

pub(super) fn of_ending(proof: Proof, ply: usize) -> i32 {
    match proof {
        Proof::Win(plies) => MATE - i32::from(plies) - ply as i32,
        Proof::Draw => 0,
        Proof::Loss(plies) => i32::from(plies) + ply as i32 - MATE,
    }
}

pub(super) fn proof(score: i32) -> Option<Proof> {
    let plies = (MATE - score.abs()) as u16;
    is_decisive(score).then_some(if score > 0 { Proof::Win(plies) } else { Proof::Loss(plies) })
}

/// The plies of a decisive score to the end of the game, or else to where a table takes over.
#[inline(always)]
pub(super) fn known_plies(score: i32) -> i32 {
    (MATE - score.abs()) % i32::from(TABLE_PLIES)
}

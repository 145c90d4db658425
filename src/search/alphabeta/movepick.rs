//! The move picker. It hands out moves in order of negative log prior (NLP) less history or, where
//! only captures and checks matter, in order of exchange evaluation, which spares the policy head.

use arrayvec::ArrayVec;

use super::frame::Node;
use super::history::NodeHistory;
use super::priors::NLP_PER_STORED_UNIT;
use super::see::PieceValues;
use crate::game::{Bitboard, Checks, MAX_MOVES, Move};
use crate::search::tunables::Params;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MoveKind {
    Quiet,
    Capture,
    Check,
}

impl MoveKind {
    #[inline(always)]
    pub fn of(node: &Node<'_>, checks: &Checks, played: Move) -> Self {
        if checks.gives_check(node.position, played) {
            Self::Check
        } else if node.position.is_capture(played) {
            Self::Capture
        } else {
            Self::Quiet
        }
    }
}

/// The moves of a node, each with a key. The least key comes first.
pub(super) struct MovePicker {
    /// The key in the high half and the move's code in the low.
    keys: ArrayVec<i32, MAX_MOVES>,
}

impl MovePicker {
    pub fn new() -> Self {
        Self { keys: ArrayVec::new() }
    }

    #[inline(always)]
    fn push(&mut self, listed: Move, key: i32) {
        self.keys.push(key << 16 | i32::from(listed.code()));
    }

    /// Adds every move, with its NLP less its history as its key.
    #[inline(always)]
    pub fn add_by_priors(
        &mut self,
        moves: &[Move],
        nlps: &[u8],
        history: &NodeHistory<'_>,
        (killer, depth): (Move, i32),
        params: &Params,
    ) {
        // The priors come from short searches, so history counts for more with depth.
        let weight = 64 + params.history_depth() * depth.max(0);
        for (&listed, &nlp) in moves.iter().zip(nlps) {
            let bonus = ((history.score(listed, params) * weight) >> 6)
                + params.killer_bonus() * i32::from(listed == killer);
            self.push(listed, i32::from(nlp) * NLP_PER_STORED_UNIT - bonus);
        }
    }

    /// Adds the captures or evasions, and the checks if they are given. A move's key is what it
    /// loses by exchange.
    #[inline(always)]
    pub fn add_by_exchange(
        &mut self,
        node: &Node<'_>,
        moves: &[Move],
        checks: Option<&Checks>,
        values: &PieceValues,
    ) {
        let targets = if node.in_check { Bitboard::FULL } else { node.position.army(!node.position.mover()) };
        for &listed in moves {
            if targets.has(listed.to())
                || checks.is_some_and(|checks| checks.gives_check(node.position, listed))
            {
                self.push(listed, -values.see(node.position, node.threats, listed).clamp(-30_000, 30_000));
            }
        }
    }

    /// Drops the quiet moves, so that they need not be sorted.
    #[inline(always)]
    pub fn skip_quiets(&mut self, node: &Node<'_>, checks: &Checks) {
        let (enemies, mut kept) = (node.position.army(!node.position.mover()), 0);
        for place in 0..self.keys.len() {
            let listed = Move::from_code(self.keys[place] as u16);
            self.keys[kept] = self.keys[place];
            kept += usize::from(enemies.has(listed.to()) | checks.gives_check(node.position, listed));
        }
        self.keys.truncate(kept);
    }
}

impl Iterator for MovePicker {
    /// A move and its key.
    type Item = (Move, i32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // Carrying the least along and leaving the other behind needs no branch.
        let mut least = self.keys.pop()?;
        for key in &mut self.keys {
            (least, *key) = (least.min(*key), least.max(*key));
        }
        Some((Move::from_code(least as u16), least >> 16))
    }
}

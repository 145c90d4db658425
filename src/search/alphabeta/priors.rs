//! The network's priors as negative log priors (NLP), and a cache of them. Iterative deepening and
//! re-searches come back to most inner nodes.

use super::frame::Node;
use crate::game::{MAX_MOVES, Move};
use crate::network::DirectEvaluator;
use crate::search::prefetch::prefetch;

/// A move half as likely has this much more NLP.
pub(super) const NLP_PER_BIT: i32 = 256;
/// What the last bit of a stored byte is worth.
pub(super) const NLP_PER_STORED_UNIT: i32 = 16;
const CACHED_MOVES: usize = 60;
const SLOTS: usize = 1 << 14;

/// The NLPs of a position's legal moves, in the generator's order.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Slot {
    check: u32,
    nlps: [u8; CACHED_MOVES],
}

pub(super) struct PriorCache {
    slots: Box<[Slot; SLOTS]>,
    priors: [f32; MAX_MOVES],
    /// For a position with more moves than a slot holds.
    uncached: [u8; MAX_MOVES],
}

impl PriorCache {
    pub fn new() -> Self {
        Self { slots: bytemuck::zeroed_box(), priors: [0.0; MAX_MOVES], uncached: [0; MAX_MOVES] }
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.slots[key as usize % SLOTS]);
    }

    /// The NLP of each of a node's legal moves, in units of [`NLP_PER_STORED_UNIT`].
    #[inline(always)]
    pub fn nlps(&mut self, evaluator: &mut impl DirectEvaluator, node: &Node<'_>, moves: &[Move]) -> &[u8] {
        let (slot, check) = (&mut self.slots[node.key as usize % SLOTS], (node.key >> 32) as u32);
        let nlps = match slot.nlps.get_mut(..moves.len()) {
            Some([_]) => return &[0],
            Some(nlps) if slot.check == check => return nlps,
            Some(nlps) => {
                slot.check = check;
                nlps
            }
            None => &mut self.uncached[..moves.len()],
        };
        let priors = &mut self.priors[..moves.len()];
        evaluator.policy(node.position, node.threats, moves, priors);
        for (stored, &prior) in nlps.iter_mut().zip(&*priors) {
            *stored = (nlp(prior) / NLP_PER_STORED_UNIT).min(u8::MAX.into()) as u8;
        }
        nlps
    }
}

/// A float's bits are its base-2 logarithm, near enough.
#[inline(always)]
pub(super) const fn nlp(prior: f32) -> i32 {
    (1_f32.to_bits().saturating_sub(prior.to_bits()) / ((1 << 23) / NLP_PER_BIT as u32)) as i32
}

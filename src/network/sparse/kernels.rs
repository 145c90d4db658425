//! The forward pass compiled for each instruction set, and the choice among them at run time.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::forward::Forward;
use super::weights::SparseWeights;
use crate::game::{Move, Position, Threats};
use crate::network::{DirectEvaluator, Wdl};

/// An instruction set that this processor runs.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    #[cfg_attr(not(any(test, all(feature = "torch", feature = "store"))), allow(dead_code))]
    pub name: &'static str,
    level: Level,
}

impl Kernel {
    /// Fastest first.
    pub fn available() -> Vec<Self> {
        let levels = [
            #[cfg(target_arch = "x86_64")]
            ("avx512", Level::new().as_avx512().map(Level::Avx512)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", Level::new().as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "x86_64")]
            ("sse4.2", Level::new().as_sse4_2().map(Level::Sse4_2)),
            ("portable", Some(Level::baseline())),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }
}

/// Evaluates positions with a sparse network, on one thread.
pub(crate) struct Nnue {
    forward: Forward,
    level: Level,
}

impl Nnue {
    pub fn new(weights: &Arc<SparseWeights>) -> Self {
        Self::with_kernel(weights, Kernel::available()[0])
    }

    pub fn with_kernel(weights: &Arc<SparseWeights>, kernel: Kernel) -> Self {
        Self { forward: Forward::new(weights.clone()), level: kernel.level }
    }
}

// Out of line, or each instruction set's search would hold a copy of every kernel.
impl DirectEvaluator for Nnue {
    #[inline(always)]
    fn value(&mut self, position: &Position, threats: &Threats) -> Wdl {
        Wdl::from_odds(self.odds(position, threats))
    }

    #[inline(never)]
    fn odds(&mut self, position: &Position, threats: &Threats) -> [f32; 3] {
        dispatch!(self.level, simd => self.forward.odds(simd, position, threats))
    }

    #[inline(never)]
    fn policy(&mut self, position: &Position, threats: &Threats, moves: &[Move], priors: &mut [f32]) {
        dispatch!(self.level, simd => self.forward.policy(simd, (position, threats), moves, priors));
    }
}

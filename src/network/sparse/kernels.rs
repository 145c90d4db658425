//! The forward pass compiled for each instruction set, and the choice among them at run time.

use std::sync::Arc;

use super::forward::Forward;
use super::weights::SparseWeights;
use crate::game::{Move, Position, Threats};
use crate::network::{DirectEvaluator, Wdl};

/// The forward pass for one instruction set. Only [`Kernel::available`] makes one, so holding one
/// proves that this processor can run it.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub name: &'static str,
    value: unsafe fn(&mut Forward, &Position, &Threats) -> Wdl,
    policy: unsafe fn(&mut Forward, &Position, &Threats, &[Move], &mut [f32]),
}

/// The kernel for those processor features, if `$detected` finds them all.
macro_rules! kernel {
    ($name:literal $(, $detected:ident: $($feature:tt),+)?) => {{
        $($(#[target_feature(enable = $feature)])+)?
        fn value(forward: &mut Forward, position: &Position, threats: &Threats) -> Wdl {
            forward.value(position, threats)
        }
        $($(#[target_feature(enable = $feature)])+)?
        fn policy(forward: &mut Forward, position: &Position, threats: &Threats, moves: &[Move], priors: &mut [f32]) {
            forward.policy(position, threats, moves, priors);
        }
        (true $($(&& std::arch::$detected!($feature))+)?).then_some(Kernel { name: $name, value, policy })
    }};
}

impl Kernel {
    /// The kernels that this processor runs, fastest first.
    pub fn available() -> Vec<Self> {
        let kernels = [
            #[cfg(target_arch = "x86_64")]
            kernel!("avx512", is_x86_feature_detected: "avx512f", "avx512bw", "avx512vl", "bmi1", "bmi2", "popcnt"),
            #[cfg(target_arch = "x86_64")]
            kernel!("avx2", is_x86_feature_detected: "avx2", "bmi1", "bmi2", "popcnt"),
            #[cfg(target_arch = "aarch64")]
            kernel!("neon", is_aarch64_feature_detected: "neon"),
            kernel!("portable"),
        ];
        #[cfg_attr(not(target_arch = "x86_64"), allow(unused_mut))]
        let mut kernels: Vec<Self> = kernels.into_iter().flatten().collect();
        // Processors from before VBMI2 lower their clock for 512-bit work, and lose more than they gain.
        #[cfg(target_arch = "x86_64")]
        if kernels[0].name == "avx512" && !std::arch::is_x86_feature_detected!("avx512vbmi2") {
            kernels.swap(0, 1);
        }
        kernels
    }
}

/// Evaluates positions with a sparse network, on one thread.
pub(crate) struct Nnue {
    forward: Forward,
    kernel: Kernel,
}

impl Nnue {
    pub fn new(weights: &Arc<SparseWeights>) -> Self {
        Self::with_kernel(weights, Kernel::available()[0])
    }

    pub fn with_kernel(weights: &Arc<SparseWeights>, kernel: Kernel) -> Self {
        Self { forward: Forward::new(weights.clone()), kernel }
    }
}

impl DirectEvaluator for Nnue {
    #[inline]
    fn value(&mut self, position: &Position, threats: &Threats) -> Wdl {
        // SAFETY: the function needs only the processor features that were detected for its kernel.
        unsafe { (self.kernel.value)(&mut self.forward, position, threats) }
    }

    #[inline]
    fn policy(&mut self, position: &Position, threats: &Threats, moves: &[Move], priors: &mut [f32]) {
        // SAFETY: as in `value`.
        unsafe { (self.kernel.policy)(&mut self.forward, position, threats, moves, priors) }
    }
}

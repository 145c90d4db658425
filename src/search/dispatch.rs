//! Running a search's own code with newer instructions, in a portable build.

/// Calls `work`, compiled with AVX2 and the bit instructions if the processor has them. That
/// reaches only what is inlined, so mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub(super) fn with_best_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;

        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        static IS_SUPPORTED: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt"));
        if *IS_SUPPORTED {
            // SAFETY: the processor has every feature that the function needs.
            return unsafe { with_avx2(work) };
        }
    }
    portably(work)
}

/// Out of line, so that its stack frame costs the other path nothing.
#[inline(never)]
fn portably<T>(work: impl FnOnce() -> T) -> T {
    work()
}

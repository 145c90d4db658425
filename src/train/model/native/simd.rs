//! Choosing the vector instructions at run time, so that one build suits every processor.

#[derive(Clone, Copy, Debug)]
enum Level {
    /// What the build's target always has, such as SSE2 or NEON.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// Only [`InstructionSet::available`] makes one, so holding one proves that this processor has it.
#[derive(Clone, Copy, Debug)]
pub(super) struct InstructionSet(Level);

impl InstructionSet {
    /// Fastest first.
    pub fn available() -> Vec<Self> {
        let mut levels = vec![Level::Baseline];
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
                levels.push(Level::Avx2);
                // Processors from before VBMI2 lower their clock for 512-bit work.
                if has!("avx512f") && has!("avx512bw") && has!("avx512vl") && has!("avx512vbmi2") {
                    levels.push(Level::Avx512);
                }
            }
        }
        levels.into_iter().rev().map(Self).collect()
    }

    /// Whether it has fused multiply-adds. Without them they are emulated, which is very slow.
    pub fn has_fma(self) -> bool {
        !matches!(self.0, Level::Baseline) || !cfg!(any(target_arch = "x86", target_arch = "x86_64"))
    }

    /// Calls `kernel`. Whatever is inlined into it is compiled for this instruction set.
    #[inline(always)]
    pub fn run(self, kernel: impl FnOnce()) {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
        fn avx2(kernel: impl FnOnce()) {
            kernel();
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512f,avx512bw,avx512vl,bmi1,bmi2,popcnt")]
        fn avx512(kernel: impl FnOnce()) {
            kernel();
        }
        match self.0 {
            Level::Baseline => kernel(),
            // SAFETY: `available` has detected each feature that the function enables.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2(kernel) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512(kernel) },
        }
    }
}

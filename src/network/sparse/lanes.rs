//! Blocks of 32 numbers. Their loops compile to whole vector instructions in each kernel, and add
//! in one fixed order, so every kernel gives the same bits.

pub(super) const LANES: usize = 32;
const HALF: usize = LANES / 2;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct I16s(pub [i16; LANES]);

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct F32s(pub [f32; LANES]);

/// A dot product that is still spread over lanes.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct PartialSum([f32; HALF]);

impl I16s {
    #[inline(always)]
    pub fn dot(&self, other: &Self) -> i32 {
        let mut total = 0_i32;
        for (&one, &other) in self.0.iter().zip(&other.0) {
            total = total.wrapping_add(i32::from(one) * i32::from(other));
        }
        total
    }

    #[inline(always)]
    pub fn add_times(&mut self, row: &Self, times: i16) {
        let mut sums = self.0;
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum = sum.wrapping_add(row.0[lane].wrapping_mul(times));
        }
        self.0 = sums;
    }

    #[inline(always)]
    pub fn clamped(&self, max: i16) -> F32s {
        let mut floats = [0.0; LANES];
        for (float, sum) in floats.iter_mut().zip(&self.0) {
            *float = f32::from((*sum).clamp(0, max));
        }
        F32s(floats)
    }
}

impl F32s {
    #[inline(always)]
    pub fn squared(mut self) -> Self {
        for value in &mut self.0 {
            *value *= *value;
        }
        self
    }

    #[inline(always)]
    pub fn plus(mut self, other: &Self) -> Self {
        for (value, addend) in self.0.iter_mut().zip(&other.0) {
            *value += addend;
        }
        self
    }
}

impl PartialSum {
    pub const ZERO: Self = Self([0.0; HALF]);

    #[inline(always)]
    pub fn add_product(&mut self, one: &F32s, other: &F32s) {
        for (lane, sum) in self.0.iter_mut().enumerate() {
            *sum += one.0[lane] * other.0[lane] + one.0[HALF + lane] * other.0[HALF + lane];
        }
    }

    /// Read it from memory, or the compiler cuts the loops above into the narrow pieces of this sum.
    #[inline(always)]
    pub fn total(&self) -> f32 {
        let lanes = &self.0;
        let eight: [f32; 8] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 8]);
        let four: [f32; 4] = std::array::from_fn(|lane| eight[lane] + eight[lane + 4]);
        (four[0] + four[2]) + (four[1] + four[3])
    }
}

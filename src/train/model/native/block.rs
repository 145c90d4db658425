//! Blocks of 32 floats. Their loops compile to whole vector instructions, and add in one fixed order,
//! so every instruction set gives the same bits.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, bytes_of};

pub(super) const LANES: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block(pub [f32; LANES]);

impl Block {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn map(mut self, function: impl Fn(f32) -> f32) -> Self {
        for value in &mut self.0 {
            *value = function(*value);
        }
        self
    }

    #[inline(always)]
    pub fn zip(mut self, other: &Self, function: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = function(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn plus(self, other: &Self) -> Self {
        self.zip(other, |one, other| one + other)
    }

    #[inline(always)]
    pub fn plus_times(self, other: &Self, factor: f32) -> Self {
        self.zip(other, |one, other| other.mul_add(factor, one))
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        bytes_of(self) == bytes_of(&Self::ZERO)
    }
}

/// A dot product that is still spread over eight lanes.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct PartialSum([f32; 8]);

impl PartialSum {
    #[inline(always)]
    pub fn add_product(&mut self, one: &Block, other: &Block) {
        let mut sums = self.0;
        for first in (0..LANES).step_by(8) {
            sums = from_fn(|lane| one.0[first + lane].mul_add(other.0[first + lane], sums[lane]));
        }
        self.0 = sums;
    }

    /// Call it in a loop of its own, or the compiler cuts the products into the narrow pieces of this sum.
    #[inline(always)]
    pub fn total(&self) -> f32 {
        let four: [f32; 4] = from_fn(|lane| self.0[lane] + self.0[lane + 4]);
        (four[0] + four[2]) + (four[1] + four[3])
    }
}

/// Adds each row, times its two factors, to two sums. Two at a time fill the registers of AVX2.
#[inline(always)]
pub(super) fn add_rows(sums: &mut [Block; 2], rows: &[Block], factors: impl Iterator<Item = [f32; 2]>) {
    let [mut first, mut second] = *sums;
    for (row, factors) in rows.iter().zip(factors) {
        first = first.plus_times(row, factors[0]);
        second = second.plus_times(row, factors[1]);
    }
    *sums = [first, second];
}

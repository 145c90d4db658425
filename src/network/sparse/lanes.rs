//! Blocks of 32 numbers, and vector operations that the library lacks. Sums are added in one fixed
//! order and without fused multiplies, so every instruction set gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, f64x2, i16x32, i32x16, u8x32, u16x32, u64x8};

use crate::game::{Attacks, Bitboard};

pub(super) const LANES: usize = 32;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct I16s(pub [i16; LANES]);

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct F32s(pub [f32; LANES]);

/// An [`F32s`] in registers.
pub(super) type Halves<S> = [f32x16<S>; 2];

impl I16s {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i16x32<S> {
        i16x32::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn clamped<S: Simd>(&self, simd: S, max: i16) -> Halves<S> {
        let (low, high): (i32x16<S>, _) = self.load(simd).max(0).min(max).widen();
        [low.to_float(), high.to_float()]
    }
}

impl F32s {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Halves<S> {
        let (low, high) = self.0.split_at(LANES / 2);
        [f32x16::from_slice(simd, low), f32x16::from_slice(simd, high)]
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, [low, high]: Halves<S>) {
        low.store_slice(&mut self.0[..LANES / 2]);
        high.store_slice(&mut self.0[LANES / 2..]);
    }
}

/// A dot product that is still spread over lanes.
#[inline(always)]
pub(super) fn partial_dot<S: Simd>(one: Halves<S>, other: Halves<S>) -> f32x16<S> {
    one[0] * other[0] + one[1] * other[1]
}

/// The sum of each vector's lanes. Four at once share their last steps.
#[inline(always)]
pub(super) fn totals<S: Simd>([first, second, third, fourth]: [f32x16<S>; 4]) -> f32x4<S> {
    let (low, high) = (two_half_totals(first, second), two_half_totals(third, fourth));
    low.zip_low(high).bitcast::<f32x4<S>>() + low.zip_high(high).bitcast::<f32x4<S>>()
}

/// The totals of both vectors' even lanes, and then of their odd lanes.
#[inline(always)]
fn two_half_totals<S: Simd>(one: f32x16<S>, other: f32x16<S>) -> f64x2<S> {
    let (one, other) = (folded_to_four(one), folded_to_four(other));
    (one.zip_low(other) + one.zip_high(other)).bitcast()
}

#[inline(always)]
fn folded_to_four<S: Simd>(lanes: f32x16<S>) -> f32x4<S> {
    let (low, high) = lanes.split();
    let (low, high) = (low + high).split();
    low + high
}

#[inline(always)]
pub(super) fn widened<S: Simd>(bytes: u8x32<S>) -> u16x32<S> {
    let (low, high) = bytes.widen();
    low.combine(high)
}

/// `value` in the lanes whose bits are set, and 0 in the others.
#[inline(always)]
pub(super) fn where_set<S: Simd, V: SimdBase<S>>(simd: S, bits: u64, value: V::Element) -> V {
    V::Mask::from_bitmask(simd, bits).select(V::splat(simd, value), V::splat(simd, V::Element::default()))
}

/// What each kind attacks. The last two lanes are only there to make it one load.
#[inline(always)]
pub(super) fn by_kind<S: Simd>(simd: S, attacks: &Attacks) -> u64x8<S> {
    u64x8::load_array_ref(simd, bytemuck::cast_ref(attacks))
}

/// A bit for each of eight sets that has one of those squares.
#[inline(always)]
pub(super) fn meeting<S: Simd>(sets: u64x8<S>, squares: Bitboard) -> u64 {
    (sets & squares.0).simd_ne(0).to_bitmask()
}

//! The NNUE's first layer and its accumulators. They are 16-bit integers, so that adding a row and
//! later subtracting it leaves no error behind.
//!
//! No useful bound on the weights rules out a sum beyond 16 bits, so an accumulator keeps a 32-bit
//! checksum of its true sums. Where that shows that one has wrapped, they are added again in 32 bits.

use std::ops::Range;

use super::counts::SIDE_COUNTS;
use super::features::{ActiveFeatures, Features, RowChanges};
use super::lanes::{F32s, I16s, LANES};
use crate::random::scramble;

/// The first layer's 1.0 as an integer.
pub(crate) const UNIT: i16 = 1024;
/// The largest weight of the first layer that 16 bits hold.
pub(crate) const MAX_FIRST_LAYER_WEIGHT: f32 = 31.9;

/// The first layer's weights for one head.
pub(super) struct Layer {
    /// The blocks in a row.
    blocks: usize,
    rows: Vec<I16s>,
    row_checksums: Vec<i32>,
    bias: Vec<I16s>,
    /// What a checksum multiplies each unit by. They are odd and random, so one wrapped sum always
    /// shows, and several cancel about once in 30,000 times.
    checksum_factors: Vec<I16s>,
}

impl Layer {
    /// Takes those columns of each row, and of the bias.
    pub fn new<'a>(rows: impl Iterator<Item = &'a [f32]>, bias: &[f32], columns: Range<usize>) -> Self {
        let blocks = columns.len() / LANES;
        let rows: Vec<I16s> = rows.flat_map(|row| quantised(&row[columns.clone()])).collect();
        let factors = |block: usize| {
            I16s(std::array::from_fn(|lane| scramble((block * LANES + lane) as u64) as i16 | 1))
        };
        let checksum_factors: Vec<I16s> = (0..blocks).map(factors).collect();
        Self {
            blocks,
            row_checksums: rows.chunks(blocks).map(|row| checksum(row, &checksum_factors)).collect(),
            rows,
            bias: quantised(&bias[columns]).collect(),
            checksum_factors,
        }
    }

    /// Adds rows to `N` blocks of the sums, which stay in registers meanwhile. Returns the
    /// checksum of the whole rows, which costs least in this loop.
    #[inline(always)]
    fn add_rows<const N: usize>(&self, sums: &mut [I16s], first: usize, changes: &RowChanges) -> i32 {
        let sums = sums[first..].first_chunk_mut::<N>().expect("the caller counted the blocks");
        let (mut held, mut added) = (*sums, 0_i32);
        for &(row, times) in changes.as_slice() {
            added = added.wrapping_add(self.row_checksums[usize::from(row)].wrapping_mul(times.into()));
            let row = &self.rows[usize::from(row) * self.blocks + first..][..N];
            for (sum, block) in held.iter_mut().zip(row) {
                sum.add_times(block, times);
            }
        }
        *sums = held;
        added
    }
}

fn quantised(weights: &[f32]) -> impl Iterator<Item = I16s> {
    let rounded = |weight: f32| (weight * f32::from(UNIT) + 0.5_f32.copysign(weight)) as i16;
    weights.as_chunks().0.iter().map(move |block| I16s(block.map(rounded)))
}

#[inline(always)]
fn checksum(blocks: &[I16s], factors: &[I16s]) -> i32 {
    let mut total = 0_i32;
    for (block, factors) in blocks.iter().zip(factors) {
        total = total.wrapping_add(block.dot(factors));
    }
    total
}

/// A layer's sums for the last position seen in one view. A search visits similar positions in
/// turn, so the next one changes only a few rows, and no stack of accumulators is needed.
pub(super) struct Accumulator {
    sums: Vec<I16s>,
    checksum: i32,
    active: ActiveFeatures,
}

impl Accumulator {
    /// The sums of an empty board.
    pub fn new(layer: &Layer) -> Self {
        let checksum = checksum(&layer.bias, &layer.checksum_factors);
        Self { sums: layer.bias.clone(), checksum, active: ActiveFeatures::none() }
    }

    /// Moves to another position, and writes its sums, clamped from 0 to `max`, into `units`.
    #[inline(always)]
    pub fn activate(
        &mut self,
        layer: &Layer,
        (features, counts): (&Features<'_>, Option<&[[u8; SIDE_COUNTS]; 2]>),
        changes: &mut RowChanges,
        max: i32,
        units: &mut [F32s],
    ) {
        self.active.move_to(features, counts, changes);
        let (mut first, before) = (0, self.checksum);
        while first < layer.blocks {
            let (blocks, added) = match layer.blocks - first {
                4.. => (4, layer.add_rows::<4>(&mut self.sums, first, changes)),
                2.. => (2, layer.add_rows::<2>(&mut self.sums, first, changes)),
                _ => (1, layer.add_rows::<1>(&mut self.sums, first, changes)),
            };
            (first, self.checksum) = (first + blocks, before.wrapping_add(added));
        }
        if checksum(&self.sums, &layer.checksum_factors) != self.checksum {
            return activate_wide(layer, features, counts, max, units);
        }
        for (units, sums) in units.iter_mut().zip(&self.sums) {
            *units = sums.clamped(max.min(i16::MAX.into()) as i16);
        }
    }
}

/// The same from scratch, in 32 bits.
#[cold]
fn activate_wide(
    layer: &Layer,
    features: &Features<'_>,
    counts: Option<&[[u8; SIDE_COUNTS]; 2]>,
    max: i32,
    units: &mut [F32s],
) {
    let mut changes = RowChanges::new();
    ActiveFeatures::none().move_to(features, counts, &mut changes);
    for (block, units) in units.iter_mut().enumerate() {
        for (lane, unit) in units.0.iter_mut().enumerate() {
            let term = |&(row, times): &(u16, i16)| {
                i32::from(layer.rows[usize::from(row) * layer.blocks + block].0[lane]) * i32::from(times)
            };
            let sum = i32::from(layer.bias[block].0[lane]) + changes.as_slice().iter().map(term).sum::<i32>();
            *unit = sum.clamp(0, max) as f32;
        }
    }
}

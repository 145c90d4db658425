//! The sparse network's forward pass: the one body that each kernel is compiled from.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};

use super::accumulator::{Accumulator, UNIT};
use super::counts::write_counts;
use super::inputs::output_bucket;
use super::lanes::{F32s, LANES, partial_dot, totals};
use super::moves::{EncodedMoves, MOVE_BIASES, MOVE_ROWS, PADDED_MOVES};
use super::weights::SparseWeights;
use crate::game::{Move, Position, Threats};
use crate::network::SparseInputs;
use crate::network::view::View;
use crate::network::wdl::{exp_of_negative, odds_of_logits};

/// One thread's state for evaluating. Value and policy are asked of different positions, so each
/// has its own accumulators, by view.
pub(super) struct Forward {
    weights: Arc<SparseWeights>,
    value_accumulators: Box<[Accumulator; View::COUNT]>,
    value_units: Vec<F32s>,
    policy_accumulators: Box<[Accumulator; View::COUNT]>,
    policy_units: Vec<F32s>,
    moves: Box<EncodedMoves>,
    logits: Box<[f32; PADDED_MOVES + LANES]>,
}

impl Forward {
    pub fn new(weights: Arc<SparseWeights>) -> Self {
        let units = |width: usize| vec![F32s([0.0; LANES]); width / LANES];
        Self {
            value_accumulators: Box::new(std::array::from_fn(|_| Accumulator::new(&weights.value_layer))),
            value_units: units(weights.shape.value_width),
            policy_accumulators: Box::new(std::array::from_fn(|_| Accumulator::new(&weights.policy_layer))),
            policy_units: units(weights.shape.policy_width),
            moves: EncodedMoves::new(),
            logits: bytemuck::zeroed_box(),
            weights,
        }
    }

    #[inline(always)]
    pub fn odds<S: Simd>(&mut self, simd: S, position: &Position, threats: &Threats) -> [f32; 3] {
        let weights = &*self.weights;
        let SparseInputs::ThreatsAndCounts = weights.shape.inputs;
        let (view, bucket) = (weights.orientation.view(position), output_bucket(position));
        let (accumulator, units) = (&mut self.value_accumulators[view.index()], &mut self.value_units[..]);
        let features = accumulator.next_features();
        write_counts(simd, position, threats, &mut features.counts);
        features.set(simd, position, threats, view);
        accumulator.activate::<S, true>(simd, &weights.value_layer, UNIT.into(), units);

        let mut sums = [f32x16::splat(simd, 0.0); 4];
        for (block, rows) in units.iter().zip(&weights.value_rows[bucket * units.len()..][..units.len()]) {
            let [low, high] = block.load(simd);
            for (sum, row) in sums.iter_mut().zip(rows) {
                *sum += partial_dot([low * low, high * high], row.load(simd));
            }
        }
        let [win, draw, loss, _] = totals(sums).to_array();
        let bias = &weights.value_bias[bucket * 3..][..3];
        odds_of_logits([win + bias[0], draw + bias[1], loss + bias[2]])
    }

    #[inline(always)]
    pub fn policy<S: Simd>(
        &mut self,
        simd: S,
        (position, threats): (&Position, &Threats),
        moves: &[Move],
        priors: &mut [f32],
    ) {
        let weights = &*self.weights;
        let SparseInputs::ThreatsAndCounts = weights.shape.inputs;
        let view = weights.orientation.view(position);
        let (accumulator, units) = (&mut self.policy_accumulators[view.index()], &mut self.policy_units[..]);
        accumulator.next_features().set(simd, position, threats, view);
        accumulator.activate::<S, false>(simd, &weights.policy_layer, i32::MAX, units);
        self.moves.encode(simd, (position, threats, view), moves);

        let logits = &mut self.logits[..moves.len().next_multiple_of(4)];
        match units {
            // The usual width gets a copy without the loop over blocks.
            [block] => write_logits(simd, weights, &[*block], &self.moves, logits),
            _ => write_logits(simd, weights, units, &self.moves, logits),
        }
        softmax_by_blocks(simd, &mut self.logits, moves.len());
        priors.copy_from_slice(&self.logits[..moves.len()]);
    }
}

/// The softmax of the first `count` logits. Whole blocks need no loop for a remainder.
#[inline(always)]
fn softmax_by_blocks<S: Simd>(simd: S, logits: &mut [f32; PADDED_MOVES + LANES], count: usize) {
    logits[count..][..LANES].fill(f32::MIN);
    let vectors = logits[..count.next_multiple_of(LANES)].as_chunks_mut::<16>().0;
    let (mut largest, mut sums) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, 0.0));
    for vector in &*vectors {
        largest = largest.max(f32x16::load_array_ref(simd, vector));
    }
    let largest = largest.reduce_max();
    for vector in &mut *vectors {
        for logit in &mut *vector {
            *logit = exp_of_negative(*logit - largest);
        }
        sums += f32x16::load_array_ref(simd, vector);
    }
    let scale = 1.0 / totals([sums; 4])[0];
    for vector in vectors {
        (f32x16::load_array_ref(simd, vector) * scale).store_array(vector);
    }
}

/// Four moves at a time.
#[inline(always)]
fn write_logits<S: Simd>(
    simd: S,
    weights: &SparseWeights,
    units: &[F32s],
    moves: &EncodedMoves,
    logits: &mut [f32],
) {
    let rows = &weights.move_rows.as_chunks::<MOVE_ROWS>().0[..units.len()];
    let biases = &weights.move_biases[..MOVE_BIASES];
    for (group, logits) in logits.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let (mut products, mut bias_sums) = ([f32x16::splat(simd, -0.0); 4], [0.0; 4]);
        for member in 0..4 {
            let inputs = moves.get(4 * group + member);
            for (block, rows) in units.iter().zip(rows) {
                let [origin, target, effect] = inputs.rows;
                let (origin, target, effect) =
                    (rows[origin].load(simd), rows[target].load(simd), rows[effect].load(simd));
                let sum = [origin[0] + target[0] + effect[0], origin[1] + target[1] + effect[1]];
                products[member] += partial_dot(block.load(simd), sum);
            }
            let bias = |which: usize| biases[inputs.biases[which]];
            bias_sums[member] = (bias(0) + bias(1)) + (bias(2) + bias(3)) + bias(4);
        }
        (f32x4::load_array(simd, bias_sums) + totals(products)).store_array(logits);
    }
}

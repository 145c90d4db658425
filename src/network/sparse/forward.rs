//! The sparse network's forward pass: the one body that each kernel is compiled from.

use std::hint::black_box;
use std::sync::Arc;

use super::accumulator::{Accumulator, Features, UNIT};
use super::counts::counts;
use super::inputs::output_bucket;
use super::lanes::{F32s, LANES, PartialSum};
use super::moves::{MOVE_BIASES, MOVE_ROWS, MoveEncoder};
use super::weights::{SparseWeights, VALUE_BLOCKS};
use crate::game::{MAX_MOVES, Move, Position, Threats};
use crate::network::view::View;
use crate::network::{Wdl, softmax};

/// One thread's state for evaluating. Value and policy are asked of different positions, so each
/// has its own sums, by view and strip.
pub(super) struct Forward {
    weights: Arc<SparseWeights>,
    value_sums: [Vec<Accumulator<VALUE_BLOCKS>>; View::COUNT],
    policy_sums: [Vec<Accumulator<1>>; View::COUNT],
    policy_layer: Vec<F32s>,
    /// For each move, the numbers of its rows, and their product with the policy layer.
    move_places: Vec<[usize; 3]>,
    move_products: Vec<PartialSum>,
}

impl Forward {
    pub fn new(weights: Arc<SparseWeights>) -> Self {
        let value_sums =
            || weights.value_strips.iter().map(|strip| Accumulator::new(&strip.inputs)).collect();
        Self {
            value_sums: std::array::from_fn(|_| value_sums()),
            policy_sums: std::array::from_fn(|_| {
                weights.policy_strips.iter().map(Accumulator::new).collect()
            }),
            policy_layer: vec![F32s([0.0; LANES]); weights.policy_strips.len()],
            move_places: vec![[0; 3]; MAX_MOVES],
            move_products: vec![PartialSum::ZERO; MAX_MOVES],
            weights,
        }
    }

    #[inline(always)]
    pub fn value(&mut self, position: &Position, threats: &Threats) -> Wdl {
        let weights = &*self.weights;
        let (view, bucket) = (weights.orientation.view(position), output_bucket(position));
        let (features, counts) = (Features::new(position, threats, view), counts(position, threats));
        let [mut win, mut draw, mut loss] = [PartialSum::ZERO; 3];
        for (accumulator, strip) in self.value_sums[view.index()].iter_mut().zip(&weights.value_strips) {
            accumulator.update(&strip.inputs, &features);
            accumulator.update_counts(&strip.counts, &counts);
            for (sums, [win_row, draw_row, loss_row]) in accumulator.sums.iter().zip(&strip.outputs[bucket]) {
                let units = sums.clamped(UNIT).squared();
                win.add_product(&units, win_row);
                draw.add_product(&units, draw_row);
                loss.add_product(&units, loss_row);
            }
        }
        let [win, draw, loss] = [black_box(&win), black_box(&draw), black_box(&loss)];
        let bias = &weights.value_bias[bucket * 3..][..3];
        Wdl::from_logits([win.total() + bias[0], draw.total() + bias[1], loss.total() + bias[2]])
    }

    #[inline(always)]
    pub fn policy(&mut self, position: &Position, threats: &Threats, moves: &[Move], priors: &mut [f32]) {
        let weights = &*self.weights;
        let view = weights.orientation.view(position);
        let features = Features::new(position, threats, view);
        let strips = self.policy_sums[view.index()].iter_mut().zip(&weights.policy_strips);
        for (units, (accumulator, strip)) in self.policy_layer.iter_mut().zip(strips) {
            accumulator.update(strip, &features);
            *units = accumulator.sums[0].clamped(i16::MAX);
        }

        // Three short loops, since one long one runs out of registers and waits on each sum.
        let encoder = MoveEncoder::new(position, threats, view);
        let biases = &weights.move_biases[..MOVE_BIASES];
        let (places, products) =
            (&mut self.move_places[..moves.len()], &mut self.move_products[..moves.len()]);
        for ((logit, places), &listed) in priors.iter_mut().zip(&mut *places).zip(moves) {
            let inputs = encoder.encode(listed);
            let bias = |which: usize| biases[inputs.biases[which]];
            *logit = (bias(0) + bias(1)) + (bias(2) + bias(3)) + bias(4);
            *places = inputs.rows;
        }
        let strips = self.policy_layer.iter().zip(weights.move_rows.as_chunks::<MOVE_ROWS>().0);
        for (strip, (units, rows)) in strips.enumerate() {
            for (product, &[origin, target, effect]) in products.iter_mut().zip(&*places) {
                let mut sum = if strip == 0 { PartialSum::ZERO } else { *product };
                sum.add_product(units, &rows[origin].plus(&rows[target]).plus(&rows[effect]));
                *product = sum;
            }
        }
        for (logit, product) in priors.iter_mut().zip(products) {
            *logit += product.total();
        }
        softmax(priors);
    }
}

//! The sparse network's forward pass: the one body that each kernel is compiled from.

use std::hint::black_box;
use std::sync::Arc;

use super::accumulator::{Accumulator, UNIT};
use super::counts::counts;
use super::features::{Features, RowChanges};
use super::inputs::output_bucket;
use super::lanes::{F32s, LANES, PartialSum};
use super::moves::{MOVE_BIASES, MOVE_ROWS, MoveEncoder};
use super::weights::SparseWeights;
use crate::game::{MAX_MOVES, Move, Position, Threats};
use crate::network::view::View;
use crate::network::{SparseInputs, Wdl, softmax};

/// One thread's state for evaluating. Value and policy are asked of different positions, so each
/// has its own accumulators, by view.
pub(super) struct Forward {
    weights: Arc<SparseWeights>,
    changes: Box<RowChanges>,
    value_accumulators: [Accumulator; View::COUNT],
    value_units: Vec<F32s>,
    policy_accumulators: [Accumulator; View::COUNT],
    policy_units: Vec<F32s>,
    /// For each move, the numbers of its rows, and their product with the policy's units.
    move_places: Vec<[usize; 3]>,
    move_products: Vec<PartialSum>,
}

impl Forward {
    pub fn new(weights: Arc<SparseWeights>) -> Self {
        let units = |width: usize| vec![F32s([0.0; LANES]); width / LANES];
        Self {
            changes: Box::new(RowChanges::new()),
            value_accumulators: std::array::from_fn(|_| Accumulator::new(&weights.value_layer)),
            value_units: units(weights.shape.value_width),
            policy_accumulators: std::array::from_fn(|_| Accumulator::new(&weights.policy_layer)),
            policy_units: units(weights.shape.policy_width),
            move_places: vec![[0; 3]; MAX_MOVES],
            move_products: vec![PartialSum::ZERO; MAX_MOVES],
            weights,
        }
    }

    #[inline(always)]
    pub fn value(&mut self, position: &Position, threats: &Threats) -> Wdl {
        let weights = &*self.weights;
        let SparseInputs::ThreatsAndCounts = weights.shape.inputs;
        let (view, bucket) = (weights.orientation.view(position), output_bucket(position));
        let inputs = (&Features::new(position, threats, view), Some(&counts(position, threats)));
        let (accumulator, units) = (&mut self.value_accumulators[view.index()], &mut self.value_units);
        accumulator.activate(&weights.value_layer, inputs, &mut self.changes, UNIT.into(), units);
        let [mut win, mut draw, mut loss] = [PartialSum::ZERO; 3];
        for (block, [win_row, draw_row, loss_row]) in
            units.iter().zip(&weights.value_rows[bucket * units.len()..])
        {
            let squares = block.squared();
            win.add_product(&squares, win_row);
            draw.add_product(&squares, draw_row);
            loss.add_product(&squares, loss_row);
        }
        let [win, draw, loss] = [black_box(&win), black_box(&draw), black_box(&loss)];
        let bias = &weights.value_bias[bucket * 3..][..3];
        Wdl::from_logits([win.total() + bias[0], draw.total() + bias[1], loss.total() + bias[2]])
    }

    #[inline(always)]
    pub fn policy(&mut self, position: &Position, threats: &Threats, moves: &[Move], priors: &mut [f32]) {
        let weights = &*self.weights;
        let SparseInputs::ThreatsAndCounts = weights.shape.inputs;
        let view = weights.orientation.view(position);
        let inputs = (&Features::new(position, threats, view), None);
        let accumulator = &mut self.policy_accumulators[view.index()];
        accumulator.activate(
            &weights.policy_layer,
            inputs,
            &mut self.changes,
            i32::MAX,
            &mut self.policy_units,
        );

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
        let blocks = self.policy_units.iter().zip(weights.move_rows.as_chunks::<MOVE_ROWS>().0);
        for (block, (units, rows)) in blocks.enumerate() {
            for (product, &[origin, target, effect]) in products.iter_mut().zip(&*places) {
                let mut sum = if block == 0 { PartialSum::ZERO } else { *product };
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

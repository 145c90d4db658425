//! The value head's forward and backward pass, with any further layers.

use std::array::from_fn;
use std::ops::Range;

use super::{LossWeights, Microbatch, cross_entropy};
use crate::network::Activation;
use crate::network::sparse::shape::{OUTPUT_BUCKETS, Table, output_bucket};
use crate::train::data::window::Example;
use crate::train::model::native::block::{Block, LANES, PartialSum};
use crate::train::model::native::weights::Weights;

impl Microbatch {
    /// From the first layer's sums to their gradients.
    #[inline(always)]
    pub(super) fn value_head(
        &mut self,
        examples: &[Example],
        weights: &Weights,
        LossWeights { objective, of_sample }: LossWeights,
    ) {
        let shape = weights.shape;
        let (first_layer, first_further) = (0..shape.value_width / LANES, weights[Table::InputBias].len());
        let inputs_of = |layer: usize| match layer {
            0 => first_layer.clone(),
            _ => first_further + layer - 1..first_further + layer,
        };
        let strips: Vec<usize> = (0..=shape.further_layers).flat_map(inputs_of).collect();
        let (output_rows, output_bias) =
            (weights[Table::Value].as_chunks::<{ OUTPUT_BUCKETS * 3 }>().0, &weights[Table::ValueBias][0]);
        let mut slopes = vec![Block::ZERO; self.activations.len()];

        for (sample, example) in examples.iter().enumerate() {
            for strip in first_layer.clone() {
                slopes[strip] = activate(shape.activation, &mut self.activations[strip][sample]);
            }
            for layer in 0..shape.further_layers {
                let mut units = self.further_sums(sample, inputs_of(layer), weights, layer);
                slopes[first_further + layer] = activate(shape.activation, &mut units);
                self.activations[first_further + layer][sample] = units;
            }

            let (first, mut products) = (output_bucket(&example.position) * 3, [PartialSum::default(); 3]);
            for (&strip, rows) in strips.iter().zip(output_rows) {
                for (product, row) in products.iter_mut().zip(&rows[first..first + 3]) {
                    product.add_product(&self.activations[strip][sample], row);
                }
            }
            let products = std::hint::black_box(&products);
            let mut logits: [f32; 3] =
                from_fn(|outcome| products[outcome].total() + output_bias.0[first + outcome]);
            let targets = [example.wdl.win, example.wdl.draw, example.wdl.loss];
            self.value_loss += cross_entropy(&mut logits, &targets, 1.0);
            let damping = (objective.value.max_error / (logits[0] - logits[2]).abs()).min(1.0);
            logits =
                logits.map(|gradient| gradient * (of_sample * objective.value_weight(example) * damping));

            for (row, &gradient) in (first..).zip(&logits) {
                self.value_terms.push(row, sample, gradient);
                self.value_bias_gradient.0[row] += gradient;
            }
            for (&strip, rows) in strips.iter().zip(output_rows) {
                let mut of_units = Block::ZERO;
                for (row, &gradient) in rows[first..first + 3].iter().zip(&logits) {
                    of_units = of_units.plus_times(row, gradient);
                }
                self.sum_gradients[strip][sample] =
                    of_units.zip(&slopes[strip], |gradient, slope| gradient * slope);
            }
            for layer in (0..shape.further_layers).rev() {
                let of_sums = self.sum_gradients[first_further + layer][sample];
                for (strip, rows) in inputs_of(layer).zip(weights[Table::Layer(layer)].as_chunks().0) {
                    let through_layer =
                        products_with(rows, &of_sums).zip(&slopes[strip], |gradient, slope| gradient * slope);
                    self.sum_gradients[strip][sample] =
                        through_layer.plus(&self.sum_gradients[strip][sample]);
                }
            }
        }
    }

    #[inline(always)]
    fn further_sums(&self, sample: usize, inputs: Range<usize>, weights: &Weights, layer: usize) -> Block {
        let mut sums = weights[Table::LayerBias(layer)][0];
        for (strip, rows) in inputs.zip(weights[Table::Layer(layer)].as_chunks::<LANES>().0) {
            for (row, &unit) in rows.iter().zip(&self.activations[strip][sample].0) {
                sums = sums.plus_times(row, unit);
            }
        }
        sums
    }
}

/// Turns sums into outputs, and returns the slopes.
#[inline(always)]
fn activate(activation: Activation, units: &mut Block) -> Block {
    let (sums, has_slope) = (*units, |sum: f32| sum > 0.0 && sum <= 1.0);
    match activation {
        Activation::Squared => {
            *units = sums.map(|sum| sum.clamp(0.0, 1.0).powi(2));
            sums.map(|sum| if has_slope(sum) { 2.0 * sum } else { 0.0 })
        }
        Activation::Clipped => {
            *units = sums.map(|sum| sum.clamp(0.0, 1.0));
            sums.map(|sum| if has_slope(sum) { 1.0 } else { 0.0 })
        }
    }
}

/// Each row's dot product with a vector.
#[inline(always)]
fn products_with(rows: &[Block; LANES], vector: &Block) -> Block {
    let (mut products, mut totals) = ([PartialSum::default(); LANES], Block::ZERO);
    for (product, row) in products.iter_mut().zip(rows) {
        product.add_product(row, vector);
    }
    for (total, product) in totals.0.iter_mut().zip(std::hint::black_box(&products)) {
        *total = product.total();
    }
    totals
}

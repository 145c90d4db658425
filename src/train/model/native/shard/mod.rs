//! The forward and backward pass over one shard of a batch.
//!
//! The gradient of a table's row is a weighted sum of vectors that belong to samples. A shard keeps
//! those vectors and lists the terms of the sums, so no thread needs its own copy of a large table.

mod policy;

use std::array::from_fn;

use arrayvec::ArrayVec;
use policy::Moves;

use super::block::{Block, LANES, PartialSum, add_rows};
use super::parameters::VALUE_ROWS;
use super::weights::Weights;
use crate::game::Threats;
use crate::network::softmax;
use crate::network::sparse::counts::{COUNTS, counts};
use crate::network::sparse::inputs::{INPUTS, active_inputs, output_bucket};
use crate::network::sparse::moves::{MOVE_BIASES, MOVE_ROWS};
use crate::network::view::Orientation;
use crate::train::data::window::Example;

/// The samples of a shard. It is fixed, so that the result does not depend on the number of threads.
pub(super) const SHARD_SIZE: usize = 32;
/// The input rows of one piece: by square and state. One task updates them.
pub(super) const INPUT_GROUP: usize = 256;
/// The move rows that one task updates.
pub(super) const MOVE_GROUP: usize = 64;

/// One term of a row's gradient: a sample's vector times a factor.
#[derive(Clone, Copy)]
pub(super) struct Term {
    /// Within its group.
    pub row: u16,
    pub sample: u16,
    pub factor: f32,
}

impl Term {
    #[inline(always)]
    fn new(row: usize, sample: usize, factor: f32) -> Self {
        Self { row: row as u16, sample: sample as u16, factor }
    }
}

/// A strip's block for each sample of a shard.
pub(super) type Vectors = [Block; SHARD_SIZE];

/// What the losses of one sample count for in the loss of the batch.
#[derive(Clone, Copy)]
pub(super) struct LossWeights {
    pub value: f32,
    pub policy: f32,
}

/// A shard's losses and its part of the gradients.
pub(super) struct Shard {
    pub size: usize,
    /// Summed over the samples.
    pub value_loss: f32,
    pub policy_loss: f32,
    /// By strip: the first layer's outputs, which are the vectors of the heads' rows.
    pub activations: Vec<Vectors>,
    /// By strip: the gradients of the first layer's sums, which are the vectors of its rows.
    pub sum_gradients: Vec<Vectors>,
    pub counts: Box<[[f32; COUNTS]; SHARD_SIZE]>,
    pub input_terms: [Vec<Term>; INPUTS.div_ceil(INPUT_GROUP)],
    pub value_terms: Vec<Term>,
    pub move_terms: [Vec<Term>; MOVE_ROWS.div_ceil(MOVE_GROUP)],
    pub value_bias_gradient: Block,
    pub move_bias_gradient: Vec<Block>,
}

/// What the passes need of a shard's positions, laid end to end.
struct Features {
    threats: ArrayVec<Threats, SHARD_SIZE>,
    inputs: Vec<u16>,
    input_ends: ArrayVec<usize, SHARD_SIZE>,
}

impl Shard {
    pub fn new(strips: usize) -> Self {
        Self {
            size: 0,
            value_loss: 0.0,
            policy_loss: 0.0,
            activations: vec![[Block::ZERO; SHARD_SIZE]; strips],
            sum_gradients: vec![[Block::ZERO; SHARD_SIZE]; strips],
            counts: Box::new([[0.0; COUNTS]; SHARD_SIZE]),
            input_terms: from_fn(|_| Vec::new()),
            value_terms: Vec::new(),
            move_terms: from_fn(|_| Vec::new()),
            value_bias_gradient: Block::ZERO,
            move_bias_gradient: vec![Block::ZERO; MOVE_BIASES.div_ceil(LANES)],
        }
    }

    #[inline(always)]
    pub fn compute(
        &mut self,
        examples: &[Example],
        orientation: Orientation,
        weights: &Weights,
        loss_weights: LossWeights,
    ) {
        (self.size, self.value_loss, self.policy_loss) = (examples.len(), 0.0, 0.0);
        self.input_terms.iter_mut().chain(&mut self.move_terms).for_each(Vec::clear);
        self.value_terms.clear();
        self.value_bias_gradient = Block::ZERO;
        self.move_bias_gradient.fill(Block::ZERO);

        let features = self.encode(examples, orientation);
        self.first_layer(&features, weights);
        for (sample, example) in examples.iter().enumerate() {
            self.value_head(sample, example, weights, loss_weights.value);
        }
        let mut moves = Moves::new();
        for (sample, (example, threats)) in examples.iter().zip(&features.threats).enumerate() {
            moves.encode(sample, example, threats, orientation);
            self.policy_head(sample, &mut moves, &example.policy, weights, loss_weights.policy);
        }
    }

    #[inline(always)]
    fn encode(&mut self, examples: &[Example], orientation: Orientation) -> Features {
        let mut features = Features {
            threats: ArrayVec::new(),
            inputs: Vec::with_capacity(64 * SHARD_SIZE),
            input_ends: ArrayVec::new(),
        };
        for (sample, Example { position, .. }) in examples.iter().enumerate() {
            let threats = Threats::of(position);
            for input in active_inputs(position, &threats, orientation.view(position)) {
                features.inputs.push(input as u16);
                self.input_terms[input / INPUT_GROUP].push(Term::new(input % INPUT_GROUP, sample, 1.0));
            }
            features.input_ends.push(features.inputs.len());
            for (float, &count) in
                self.counts[sample].iter_mut().zip(counts(position, &threats).as_flattened())
            {
                *float = f32::from(count);
            }
            features.threats.push(threats);
        }
        features
    }

    /// Leaves the sums in `activations`. One strip at a time, so that its rows stay in the cache.
    #[inline(always)]
    fn first_layer(&mut self, features: &Features, weights: &Weights) {
        let strips = weights.inputs.as_chunks::<INPUTS>().0.iter().zip(&weights.input_bias);
        for (sums, (rows, bias)) in self.activations.iter_mut().zip(strips) {
            let mut start = 0;
            for (sums, &end) in sums.iter_mut().zip(&features.input_ends) {
                let mut sum = *bias;
                for &input in &features.inputs[start..end] {
                    sum = sum.plus(&rows[usize::from(input)]);
                }
                (*sums, start) = (sum, end);
            }
        }
        for (sums, rows) in self.activations.iter_mut().zip(weights.counts.as_chunks::<COUNTS>().0) {
            let pairs = sums.as_chunks_mut().0.iter_mut().zip(self.counts.as_chunks::<2>().0);
            for (sums, [first, second]) in pairs.take(self.size.div_ceil(2)) {
                add_rows(sums, rows, first.iter().zip(second).map(|(&first, &second)| [first, second]));
            }
        }
    }

    /// Squared clipped ReLU, the three rows of the sample's output bucket, and back.
    #[inline(always)]
    fn value_head(&mut self, sample: usize, example: &Example, weights: &Weights, loss_weight: f32) {
        let first = output_bucket(&example.position) * 3;
        let strips = weights.value_rows.as_chunks::<VALUE_ROWS>().0;
        let mut products = [PartialSum::default(); 3];
        for (strip, rows) in strips.iter().enumerate() {
            let sums = self.activations[strip][sample];
            let units = sums.map(|sum| sum.clamp(0.0, 1.0).powi(2));
            for (product, row) in products.iter_mut().zip(&rows[first..first + 3]) {
                product.add_product(&units, row);
            }
            self.activations[strip][sample] = units;
            self.sum_gradients[strip][sample] =
                sums.map(|sum| if sum > 0.0 && sum <= 1.0 { 2.0 * sum } else { 0.0 });
        }
        let products = std::hint::black_box(&products);
        let mut logits: [f32; 3] =
            from_fn(|outcome| products[outcome].total() + weights.value_bias.0[first + outcome]);
        let targets = [example.wdl.win, example.wdl.draw, example.wdl.loss];
        self.value_loss += cross_entropy(&mut logits, &targets, loss_weight);

        for (row, &gradient) in (first..).zip(&logits) {
            self.value_terms.push(Term::new(row, sample, gradient));
            self.value_bias_gradient.0[row] += gradient;
        }
        for (gradients, rows) in self.sum_gradients.iter_mut().zip(strips) {
            let mut of_units = Block::ZERO;
            for (row, &gradient) in rows[first..first + 3].iter().zip(&logits) {
                of_units = of_units.plus_times(row, gradient);
            }
            gradients[sample] = of_units.zip(&gradients[sample], |gradient, slope| gradient * slope);
        }
    }
}

/// Returns the cross-entropy of the logits against targets that sum to 1, and replaces them by the
/// gradient of `weight` times it.
#[inline(always)]
fn cross_entropy(logits: &mut [f32], targets: &[f32], weight: f32) -> f32 {
    let larger = |one: f32, other: f32| if other > one { other } else { one };
    let (mut largest, mut expected) = (f32::MIN, 0.0);
    for (&logit, target) in logits.iter().zip(targets) {
        (largest, expected) = (larger(largest, logit), expected + target * logit);
    }
    softmax(logits);
    let likeliest = logits.iter().copied().fold(0.0, larger);
    for (probability, target) in logits.iter_mut().zip(targets) {
        *probability = (*probability - target) * weight;
    }
    largest - likeliest.ln() - expected
}

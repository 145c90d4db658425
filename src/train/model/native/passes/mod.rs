//! The forward and backward pass over one microbatch.
//!
//! The gradient of a table's row is a weighted sum of vectors that belong to samples. A microbatch
//! keeps those vectors and lists the terms of the sums, so no thread needs its own copy of a large table.

mod gradients;
mod policy;
mod value;

use arrayvec::ArrayVec;
use fearless_simd::Simd;
use gradients::Terms;
pub(super) use gradients::{MAX_GROUP, group_size};
use policy::Moves;

use super::block::{Block, LANES, add_rows};
use super::weights::Weights;
use crate::game::Threats;
use crate::network::sparse::features::{Features, MAX_COUNTS};
use crate::network::sparse::shape::{PIECE_SQUARES, Table};
use crate::network::view::Orientation;
use crate::network::{SparseShape, softmax};
use crate::train::data::window::Example;
use crate::train::model::Objective;

/// It is fixed, so that the result does not depend on the number of threads.
pub(super) const MICROBATCH_SIZE: usize = 32;

/// A strip's block for each sample of a microbatch.
type Vectors = [Block; MICROBATCH_SIZE];

/// What the losses of one sample count for in the loss of the batch.
#[derive(Clone, Copy)]
pub(super) struct LossWeights {
    pub objective: Objective,
    pub of_sample: f32,
}

/// A microbatch's losses and its part of the gradients. Its strips are those of the first layer's
/// value units, of its policy units, and of the further layers.
pub(super) struct Microbatch {
    size: usize,
    /// If no sample has a policy target, all that belongs to the policy is left as it was.
    has_policy: bool,
    /// Summed over the samples.
    pub value_loss: f32,
    pub policy_loss: f32,
    /// By strip: the units' outputs, which are the vectors of the heads' rows.
    activations: Vec<Vectors>,
    /// By strip: the gradients of the units' sums, which are the vectors of the layers' rows.
    sum_gradients: Vec<Vectors>,
    counts: Box<[[f32; MAX_COUNTS]; MICROBATCH_SIZE]>,
    input_terms: Terms,
    king_terms: Terms,
    value_terms: Terms,
    move_terms: Terms,
    value_bias_gradient: Block,
    move_bias_gradient: Vec<Block>,
}

/// The rows of a table that each sample sums, laid end to end.
struct RowLists {
    rows: Vec<u16>,
    ends: ArrayVec<usize, MICROBATCH_SIZE>,
}

impl RowLists {
    fn new() -> Self {
        Self { rows: Vec::with_capacity(64 * MICROBATCH_SIZE), ends: ArrayVec::new() }
    }

    /// Adds each sample's rows of one strip to its sum.
    #[inline(always)]
    fn add(&self, rows: &[Block], sums: &mut Vectors) {
        let mut start = 0;
        for (sums, &end) in sums.iter_mut().zip(&self.ends) {
            let mut sum = *sums;
            for &row in &self.rows[start..end] {
                sum = sum.plus(&rows[usize::from(row)]);
            }
            (*sums, start) = (sum, end);
        }
    }
}

impl Microbatch {
    pub fn new(shape: SparseShape) -> Self {
        let strips = (shape.value_width + shape.policy_width) / LANES + shape.further_layers;
        Self {
            size: 0,
            has_policy: false,
            value_loss: 0.0,
            policy_loss: 0.0,
            activations: vec![[Block::ZERO; MICROBATCH_SIZE]; strips],
            sum_gradients: vec![[Block::ZERO; MICROBATCH_SIZE]; strips],
            counts: Box::new([[0.0; MAX_COUNTS]; MICROBATCH_SIZE]),
            input_terms: Terms::new(shape, Table::Input),
            king_terms: Terms::new(shape, Table::King),
            value_terms: Terms::new(shape, Table::Value),
            move_terms: Terms::new(shape, Table::Policy),
            value_bias_gradient: Block::ZERO,
            move_bias_gradient: vec![Block::ZERO; shape.matrix(Table::PolicyBias)[1].div_ceil(LANES)],
        }
    }

    #[inline(always)]
    pub fn compute<S: Simd>(
        &mut self,
        simd: S,
        examples: &[Example],
        orientation: Orientation,
        weights: &Weights,
        loss_weights: LossWeights,
    ) {
        (self.size, self.value_loss, self.policy_loss) = (examples.len(), 0.0, 0.0);
        for terms in
            [&mut self.input_terms, &mut self.king_terms, &mut self.value_terms, &mut self.move_terms]
        {
            terms.clear();
        }
        self.value_bias_gradient = Block::ZERO;
        self.has_policy = examples.iter().any(|example| !example.policy.is_empty());

        let mut threats = ArrayVec::<Threats, MICROBATCH_SIZE>::new();
        for example in examples {
            threats.push(Threats::of(&example.position));
        }
        let lists = self.encode(simd, (examples, &threats), orientation, weights.shape);
        self.first_layer(&lists, weights);
        self.value_head(examples, weights, loss_weights);
        if !self.has_policy {
            return;
        }
        self.move_bias_gradient.fill(Block::ZERO);
        let (mut moves, weight) =
            (Moves::new(), loss_weights.objective.policy_weight as f32 * loss_weights.of_sample);
        for (sample, (example, threats)) in examples.iter().zip(&threats).enumerate() {
            moves.encode(simd, sample, example, threats, orientation);
            self.policy_head(sample, &mut moves, &example.policy, weights, weight);
        }
    }

    /// Keeps the counts, and returns the rows of the inputs and of the king buckets.
    #[inline(always)]
    fn encode<S: Simd>(
        &mut self,
        simd: S,
        (examples, threats): (&[Example], &[Threats]),
        orientation: Orientation,
        shape: SparseShape,
    ) -> [RowLists; 2] {
        let (sizes, mut features) = (shape.inputs.sizes(), Features::NONE);
        let (mut inputs, mut kings) = (RowLists::new(), RowLists::new());
        for (sample, (Example { position, .. }, threats)) in examples.iter().zip(threats).enumerate() {
            let (view, first) = (orientation.view(position), inputs.rows.len());
            shape.inputs.write::<S, true>(simd, (position, threats, view), &mut features);
            features.for_each_input(
                position.occupied(),
                sizes,
                #[inline(always)]
                |input| {
                    inputs.rows.push(input as u16);
                    self.input_terms.push(input, sample, 1.0);
                },
            );
            inputs.ends.push(inputs.rows.len());
            if shape.king_buckets > 1 {
                let bucket = shape.king_bucket(position, view);
                for &input in &inputs.rows[first..][..position.occupied().size()] {
                    let row = bucket * PIECE_SQUARES + usize::from(input >> sizes.piece_states.ilog2());
                    kings.rows.push(row as u16);
                    self.king_terms.push(row, sample, 1.0);
                }
                kings.ends.push(kings.rows.len());
            }
            for (float, &count) in self.counts[sample].iter_mut().zip(features.counts.as_flattened()) {
                *float = f32::from(count);
            }
        }
        [inputs, kings]
    }

    /// Leaves the sums in `activations`. One strip at a time, so that its rows stay in the cache.
    #[inline(always)]
    fn first_layer(&mut self, [inputs, kings]: &[RowLists; 2], weights: &Weights) {
        let (biases, value_strips) = (&weights[Table::InputBias], weights.shape.value_width / LANES);
        let strips = if self.has_policy { biases.len() } else { value_strips };
        for (strip, (sums, bias)) in self.activations[..strips].iter_mut().zip(biases).enumerate() {
            let strip_of = |table: Table, strips: usize| {
                let height = weights[table].len() / strips;
                &weights[table][strip * height..][..height]
            };
            sums.fill(*bias);
            inputs.add(strip_of(Table::Input, biases.len()), sums);
            if strip < value_strips {
                kings.add(strip_of(Table::King, value_strips), sums);
                let pairs = sums.as_chunks_mut().0.iter_mut().zip(self.counts.as_chunks::<2>().0);
                let rows = strip_of(Table::Count, value_strips);
                for (sums, [first, second]) in pairs.take(self.size.div_ceil(2)) {
                    add_rows(sums, rows, first.iter().zip(second).map(|(&first, &second)| [first, second]));
                }
            }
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

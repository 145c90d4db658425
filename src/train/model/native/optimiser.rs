//! AdamW, in tasks that each own some rows of one strip. A task sums their gradients from all the
//! shards, updates them, and writes what the next forward pass reads.

use std::slice;

use arrayvec::ArrayVec;

use super::block::{Block, add_rows};
use super::parameters::{Parameters, Row, Table, VALUE_ROWS};
use super::shard::{INPUT_GROUP, MOVE_GROUP, Shard, Term, Vectors};
use super::weights::Weights;
use crate::network::sparse::UNIT;
use crate::network::sparse::counts::COUNTS;
use crate::network::sparse::inputs::{INPUTS, PIECE_INPUTS};
use crate::network::sparse::moves::MOVE_ROWS;
use crate::train::model::adamw::{MEAN_DECAY, MIN_MEAN, MIN_SQUARES, ParameterGroup, SQUARES_DECAY, Update};

/// Attacked or not, and defended or not.
const STATES: usize = 4;
/// The count rows, or the blocks of move biases, that one task updates.
const DENSE_GROUP: usize = 32;

/// Some rows of a parameter.
pub(super) struct Rows<'a>(&'a mut [Row], ParameterGroup);

impl Rows<'_> {
    /// A row with no gradient and no momentum is skipped, except by weight decay. So its sum of
    /// squares hardly decays once it has been unused for some 400 steps, unlike in Torch.
    #[inline(always)]
    fn update(&mut self, gradients: &[Block], update: Option<&Update>) {
        let Self(rows, group) = self;
        let Some(update) = update.map(|update| update.scaled(group.multiplier)) else { return };
        let (step_size, epsilon, limit) =
            (update.step_size as f32, update.epsilon as f32, group.limit as f32);
        // In a loop of its own, so that no mispredicted branch waits for memory.
        let mut is_idle = [false; INPUT_GROUP];
        for (is_idle, (row, gradient)) in is_idle.iter_mut().zip(rows.iter().zip(gradients)) {
            *is_idle = row.mean.is_zero() & gradient.is_zero();
        }
        for ((row, gradient), is_idle) in rows.iter_mut().zip(gradients).zip(is_idle) {
            if is_idle {
                continue;
            }
            row.mean = row
                .mean
                .zip(gradient, |mean, gradient| (gradient - mean).mul_add((1.0 - MEAN_DECAY) as f32, mean));
            row.squares = row.squares.zip(gradient, |squares, gradient| {
                gradient.mul_add(gradient, SQUARES_DECAY as f32 * squares)
            });
            let steps = row.mean.zip(&row.squares, |mean, squares| mean / (squares.sqrt() + epsilon));
            row.weights =
                row.weights.plus_times(&steps, -step_size).map(|weight| weight.clamp(-limit, limit));
        }
        if let Some(factor) = update.decay_factor() {
            for row in rows.iter_mut() {
                row.weights = row.weights.map(|weight| (weight * factor as f32).clamp(-limit, limit));
                row.mean = row.mean.map(|mean| if mean.abs() > MIN_MEAN as f32 { mean } else { 0.0 });
                row.squares = row.squares.map(|squares| squares.max(MIN_SQUARES as f32));
            }
        }
    }
}

/// Which rows a task updates. `strip` counts over the value's strips and then the policy's.
pub(super) enum Part<'a> {
    Piece { strip: usize, piece: usize, by_square: Rows<'a>, by_state: Rows<'a> },
    Global { strip: usize },
    InputBias { strip: usize },
    Counts { strip: usize, first: usize },
    ValueRows { strip: usize, shared: Rows<'a> },
    ValueBias,
    MoveRows { strip: usize, group: usize },
    MoveBiases { first: usize },
}

pub(super) struct Task<'a> {
    part: Part<'a>,
    rows: Rows<'a>,
    /// Their place in [`Weights`].
    weights: &'a mut [Block],
}

impl Table {
    /// Its rows in groups, none of which spans two strips.
    fn groups(&mut self, per_strip: usize, per_group: usize) -> impl Iterator<Item = Rows<'_>> {
        let group = self.parameter.group;
        groups(&mut self.rows, per_strip, per_group).map(move |rows| Rows(rows, group))
    }

    fn strips(&mut self, per_strip: usize) -> impl Iterator<Item = Rows<'_>> {
        self.groups(per_strip, per_strip)
    }
}

fn groups<T>(rows: &mut [T], per_strip: usize, per_group: usize) -> impl Iterator<Item = &mut [T]> {
    rows.chunks_mut(per_strip).flat_map(move |strip| strip.chunks_mut(per_group))
}

/// Tasks that cover every parameter between them.
pub(super) fn tasks<'a>(parameters: &'a mut Parameters, weights: &'a mut Weights) -> Vec<Task<'a>> {
    let mut tasks = Vec::new();
    let mut add = |part, rows, weights| tasks.push(Task { part, rows, weights });
    let (piece_weights, global_weights): (Vec<_>, Vec<_>) =
        weights.inputs.chunks_mut(INPUTS).map(|strip| strip.split_at_mut(PIECE_INPUTS)).unzip();

    let own = parameters.piece_value.strips(INPUT_GROUP).chain(parameters.piece_policy.strips(INPUT_GROUP));
    let own = own.zip(piece_weights.into_iter().flat_map(|strip| strip.chunks_mut(INPUT_GROUP)));
    let shared = parameters.by_square.strips(INPUT_GROUP / STATES).zip(parameters.by_state.strips(STATES));
    for (index, ((rows, weights), (by_square, by_state))) in own.zip(shared).enumerate() {
        let pieces = PIECE_INPUTS / INPUT_GROUP;
        add(Part::Piece { strip: index / pieces, piece: index % pieces, by_square, by_state }, rows, weights);
    }
    for (strip, (rows, weights)) in
        parameters.global.strips(INPUTS - PIECE_INPUTS).zip(global_weights).enumerate()
    {
        add(Part::Global { strip }, rows, weights);
    }
    for (strip, (rows, weights)) in
        parameters.input_bias.strips(1).zip(weights.input_bias.chunks_mut(1)).enumerate()
    {
        add(Part::InputBias { strip }, rows, weights);
    }
    let counts =
        parameters.count_weight.groups(COUNTS, DENSE_GROUP).zip(weights.counts.chunks_mut(DENSE_GROUP));
    for (first, (rows, weights)) in (0..).step_by(DENSE_GROUP).zip(counts) {
        add(Part::Counts { strip: first / COUNTS, first: first % COUNTS }, rows, weights);
    }

    let value = parameters.value_weight.strips(VALUE_ROWS).zip(weights.value_rows.chunks_mut(VALUE_ROWS));
    for (strip, ((rows, weights), shared)) in value.zip(parameters.value_shared.strips(3)).enumerate() {
        add(Part::ValueRows { strip, shared }, rows, weights);
    }
    let table = &mut parameters.value_bias;
    add(
        Part::ValueBias,
        Rows(&mut table.rows, table.parameter.group),
        slice::from_mut(&mut weights.value_bias),
    );

    let moves = parameters.policy_weight.groups(MOVE_ROWS, MOVE_GROUP);
    let (first_strip, per_strip) = (weights.value_strips, MOVE_ROWS.div_ceil(MOVE_GROUP));
    for (index, (rows, weights)) in
        moves.zip(groups(&mut weights.move_rows, MOVE_ROWS, MOVE_GROUP)).enumerate()
    {
        add(
            Part::MoveRows { strip: first_strip + index / per_strip, group: index % per_strip },
            rows,
            weights,
        );
    }
    let biases = parameters.policy_bias.strips(DENSE_GROUP).zip(weights.move_biases.chunks_mut(DENSE_GROUP));
    for (first, (rows, weights)) in (0..).step_by(DENSE_GROUP).zip(biases) {
        add(Part::MoveBiases { first }, rows, weights);
    }
    tasks
}

impl Task<'_> {
    /// Without an update it only writes the weights.
    #[inline(always)]
    pub fn run(mut self, shards: &[Shard], update: Option<&Update>) {
        let mut buffer = ArrayVec::<Block, INPUT_GROUP>::new();
        for _ in 0..self.weights.len() {
            buffer.push(Block::ZERO);
        }
        let gradients = buffer.as_mut_slice();
        for shard in shards {
            self.part.add_gradients(shard, gradients);
        }
        self.rows.update(gradients, update);

        let outputs = self.weights.iter_mut().zip(&*self.rows.0);
        match self.part {
            Part::Piece { mut by_square, mut by_state, .. } => {
                let mut of_squares = [Block::ZERO; INPUT_GROUP / STATES];
                for (sum, [first, second, third, fourth]) in
                    of_squares.iter_mut().zip(gradients.as_chunks().0)
                {
                    *sum = first.plus(second).plus(third).plus(fourth);
                }
                by_square.update(&of_squares, update);
                by_state.update(&sums_by_remainder::<STATES>(gradients), update);
                for (index, (weights, own)) in outputs.enumerate() {
                    let (square, state) = (&by_square.0[index / STATES], &by_state.0[index % STATES]);
                    *weights = own.weights.plus(&square.weights).plus(&state.weights);
                }
            }
            Part::ValueRows { mut shared, .. } => {
                shared.update(&sums_by_remainder::<3>(gradients), update);
                for (index, (weights, own)) in outputs.enumerate() {
                    *weights = own.weights.plus(&shared.0[index % 3].weights);
                }
            }
            // Large counts magnify quantisation errors, so training rounds too, with a straight-through gradient.
            Part::Counts { .. } => {
                let unit = f32::from(UNIT);
                for (weights, own) in outputs {
                    *weights = own.weights.map(|weight| (weight * unit).round_ties_even() / unit);
                }
            }
            _ => {
                for (weights, own) in outputs {
                    *weights = own.weights;
                }
            }
        }
    }
}

impl Part<'_> {
    #[inline(always)]
    fn add_gradients(&self, shard: &Shard, gradients: &mut [Block]) {
        match *self {
            Self::Piece { strip, piece, .. } => {
                add_terms(gradients, &shard.input_terms[piece], &shard.sum_gradients[strip])
            }
            Self::Global { strip } => {
                add_terms(
                    gradients,
                    &shard.input_terms[PIECE_INPUTS / INPUT_GROUP],
                    &shard.sum_gradients[strip],
                );
            }
            Self::InputBias { strip } => {
                gradients[0] =
                    gradients[0].plus(&sums_by_remainder::<1>(&shard.sum_gradients[strip][..shard.size])[0]);
            }
            Self::Counts { strip, first } => {
                for (pair, sums) in (first / 2..).zip(gradients.as_chunks_mut().0) {
                    let factors = shard.counts.iter().map(|counts| counts.as_chunks().0[pair]);
                    add_rows(sums, &shard.sum_gradients[strip][..shard.size], factors);
                }
            }
            Self::ValueRows { strip, .. } => {
                add_terms(gradients, &shard.value_terms, &shard.activations[strip])
            }
            Self::ValueBias => gradients[0] = gradients[0].plus(&shard.value_bias_gradient),
            Self::MoveRows { strip, group } => {
                add_terms(gradients, &shard.move_terms[group], &shard.activations[strip])
            }
            Self::MoveBiases { first } => {
                for (sum, gradient) in gradients.iter_mut().zip(&shard.move_bias_gradient[first..]) {
                    *sum = sum.plus(gradient);
                }
            }
        }
    }
}

#[inline(always)]
fn add_terms(gradients: &mut [Block], terms: &[Term], vectors: &Vectors) {
    for term in terms {
        let gradient = &mut gradients[usize::from(term.row)];
        *gradient = gradient.plus_times(&vectors[usize::from(term.sample) % vectors.len()], term.factor);
    }
}

/// For each remainder of an index by `N`, the sum of those blocks.
#[inline(always)]
fn sums_by_remainder<const N: usize>(blocks: &[Block]) -> [Block; N] {
    let mut sums = [Block::ZERO; N];
    for (remainder, result) in sums.iter_mut().enumerate() {
        let mut sum = Block::ZERO;
        for group in blocks.as_chunks::<N>().0 {
            sum = sum.plus(&group[remainder]);
        }
        *result = sum;
    }
    sums
}

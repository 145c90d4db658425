//! The sparse network's forward pass: the one body that each kernel is compiled from.

use std::sync::Arc;

use super::counts::{SIDE_COUNTS, counts, differing};
use super::inputs::{Board, INPUTS, PIECE_INPUTS, stage};
use super::lanes::{Floats, LANES, Partial, Shorts};
use super::moves::MoveEncoder;
use super::weights::{SparseWeights, UNIT};
use crate::game::{Bitboard, Move, Position, Square, Threats};
use crate::network::view::View;
use crate::network::{Wdl, softmax};

/// The first layer's sums for the last position seen in one view. A search visits similar
/// positions in turn, so the next one needs only a few rows exchanged.
struct Accumulator {
    sums: Vec<Shorts>,
    planes: [Bitboard; 6],
    inputs: [u16; 64],
    facts: [u64; 2],
    /// Of the last position that was valued; the policy has no use for them.
    counts: [[u8; SIDE_COUNTS]; 2],
}

impl Accumulator {
    // Whatever is not inlined into a kernel is compiled without that kernel's instructions.
    #[inline(always)]
    fn replace(&mut self, weights: &SparseWeights, old: usize, new: usize) {
        let rows = weights.input_row(old).iter().zip(weights.input_row(new));
        for (sums, (old, new)) in self.sums.iter_mut().zip(rows) {
            sums.replace(old, new);
        }
    }

    #[inline(always)]
    fn update(&mut self, weights: &SparseWeights, position: &Position, threats: &Threats, view: View) {
        let board = Board::new(position, threats);
        let (planes, facts) = (board.planes(position), board.facts(position, threats));
        let changed =
            planes.iter().zip(&self.planes).fold(0, |changed, (new, old)| changed | (new.0 ^ old.0));
        for square in Bitboard(changed) {
            let input = board.input(position, view, square);
            let old = std::mem::replace(&mut self.inputs[square.index()], input as u16);
            self.replace(weights, usize::from(old), input);
        }
        for (word, (new, old)) in facts.into_iter().zip(self.facts).enumerate() {
            let (mut gone, mut come) = (Bitboard(old & !new), Bitboard(new & !old));
            let next = |bits: &mut Bitboard| {
                bits.next().map_or(INPUTS, |bit| PIECE_INPUTS + word * 64 + bit.index())
            };
            while !(gone | come).is_empty() {
                self.replace(weights, next(&mut gone), next(&mut come));
            }
        }
        (self.planes, self.facts) = (planes, facts);
    }

    #[inline(always)]
    fn update_counts(&mut self, weights: &SparseWeights, position: &Position, threats: &Threats) {
        let counts = counts(position, threats);
        for (side, (new, old)) in counts.iter().zip(&self.counts).enumerate() {
            for place in differing(new, old).map(Square::index) {
                let change = i16::from(new[place]) - i16::from(old[place]);
                for (sums, row) in self.sums.iter_mut().zip(weights.count_row(side * SIDE_COUNTS + place)) {
                    sums.add_times(row, change);
                }
            }
        }
        self.counts = counts;
    }
}

/// One thread's state for evaluating.
pub(super) struct Forward {
    weights: Arc<SparseWeights>,
    accumulators: [Accumulator; View::COUNT],
    policy_layer: Vec<Floats>,
}

impl Forward {
    pub fn new(weights: Arc<SparseWeights>) -> Self {
        let empty_board = || Accumulator {
            sums: weights.input_bias.clone(),
            planes: [Bitboard::EMPTY; 6],
            inputs: [INPUTS as u16; 64],
            facts: [0; 2],
            counts: [[0; SIDE_COUNTS]; 2],
        };
        Self {
            accumulators: std::array::from_fn(|_| empty_board()),
            policy_layer: vec![Floats([0.0; LANES]); weights.input_bias.len() - weights.value_blocks],
            weights,
        }
    }

    #[inline(always)]
    pub fn value(&mut self, position: &Position, threats: &Threats) -> Wdl {
        let weights = &*self.weights;
        let view = weights.orientation.view(position);
        let accumulator = &mut self.accumulators[view.index()];
        accumulator.update(weights, position, threats, view);
        accumulator.update_counts(weights, position, threats);

        let (blocks, first) = (weights.value_blocks, stage(position) * 3);
        let rows = |outcome: usize| &weights.value_rows[(first + outcome) * blocks..][..blocks];
        let (win_rows, draw_rows, loss_rows) = (rows(0), rows(1), rows(2));
        let [mut win, mut draw, mut loss] = [Partial::ZERO; 3];
        for (block, sums) in accumulator.sums[..blocks].iter().enumerate() {
            let units = sums.clamped(UNIT).squared();
            win.add_product(&units, &win_rows[block]);
            draw.add_product(&units, &draw_rows[block]);
            loss.add_product(&units, &loss_rows[block]);
        }
        let bias = &weights.value_bias[first..first + 3];
        Wdl::from_logits([win.total() + bias[0], draw.total() + bias[1], loss.total() + bias[2]])
    }

    #[inline(always)]
    pub fn policy(&mut self, position: &Position, threats: &Threats, moves: &[Move], priors: &mut [f32]) {
        let weights = &*self.weights;
        let view = weights.orientation.view(position);
        let accumulator = &mut self.accumulators[view.index()];
        accumulator.update(weights, position, threats, view);
        for (units, sums) in self.policy_layer.iter_mut().zip(&accumulator.sums[weights.value_blocks..]) {
            *units = sums.clamped(i16::MAX);
        }

        let encoder = MoveEncoder::new(position, threats, view);
        let blocks = self.policy_layer.len();
        for (logit, &listed) in priors.iter_mut().zip(moves) {
            let inputs = encoder.encode(listed);
            let mut product = Partial::ZERO;
            for (block, units) in self.policy_layer.iter().enumerate() {
                let row = |which: usize| &weights.move_rows[inputs.rows[which] * blocks + block];
                product.add_product(units, &row(0).plus(row(1)).plus(row(2)));
            }
            let bias = |which: usize| weights.move_biases[inputs.biases[which]];
            *logit = product.total() + ((bias(0) + bias(1)) + (bias(2) + bias(3)) + bias(4));
        }
        softmax(priors);
    }
}

//! The weights as the forward pass reads them: factorised rows summed, and count weights quantised.

use super::block::{Block, LANES};
use super::parameters::VALUE_ROWS;
use crate::network::SparseShape;
use crate::network::sparse::counts::COUNTS;
use crate::network::sparse::inputs::INPUTS;
use crate::network::sparse::moves::{MOVE_BIASES, MOVE_ROWS};

/// Each table is by strip and then by row. The value's strips come before the policy's.
pub(super) struct Weights {
    pub value_strips: usize,
    pub inputs: Vec<Block>,
    pub input_bias: Vec<Block>,
    pub counts: Vec<Block>,
    pub value_rows: Vec<Block>,
    pub value_bias: Block,
    pub move_rows: Vec<Block>,
    pub move_biases: Vec<Block>,
}

impl Weights {
    pub fn zeros(shape: SparseShape) -> Self {
        let (value_strips, policy_strips) = (shape.value_width / LANES, shape.policy_width / LANES);
        let zeros = |blocks| vec![Block::ZERO; blocks];
        Self {
            value_strips,
            inputs: zeros((value_strips + policy_strips) * INPUTS),
            input_bias: zeros(value_strips + policy_strips),
            counts: zeros(value_strips * COUNTS),
            value_rows: zeros(value_strips * VALUE_ROWS),
            value_bias: Block::ZERO,
            move_rows: zeros(policy_strips * MOVE_ROWS),
            move_biases: zeros(MOVE_BIASES.div_ceil(LANES)),
        }
    }

    pub fn strips(&self) -> usize {
        self.input_bias.len()
    }
}

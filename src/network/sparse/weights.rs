//! The sparse network's weights, laid out for the kernels.

use anyhow::{Result, ensure};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::counts::COUNTS;
use super::inputs::{INPUTS, PIECE_INPUTS, STAGES};
use super::lanes::{Floats, LANES, Shorts};
use super::moves::{MOVE_BIASES, MOVE_ROWS};
use crate::network::tensors::{Array, Tensors, shaped};
use crate::network::view::Orientation;
use crate::random::Random;

/// The first layer's 1.0 as an integer. Its sums stay within 16 bits up to ±32.
pub(crate) const UNIT: i16 = 1024;
const WIDEST: usize = 2048;

/// The sizes of a sparse network.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SparseShape {
    /// Hidden units that feed the win, draw and loss outputs.
    pub value_width: usize,
    /// Hidden units that feed the policy.
    pub policy_width: usize,
}

impl Default for SparseShape {
    fn default() -> Self {
        Self { value_width: 64, policy_width: 32 }
    }
}

impl SparseShape {
    pub(crate) fn validate(self) -> Result<()> {
        for (name, width) in [("value_width", self.value_width), ("policy_width", self.policy_width)] {
            let fits = width % LANES == 0 && (LANES..=WIDEST).contains(&width);
            ensure!(fits, "{name} must be a multiple of {LANES} from {LANES} to {WIDEST}, not {width}");
        }
        Ok(())
    }

    /// The name and shape of each tensor of a checkpoint.
    fn layout(self) -> [(&'static str, Vec<usize>); 7] {
        let width = self.value_width + self.policy_width;
        [
            ("input.weight", vec![INPUTS, width]),
            ("input.bias", vec![width]),
            ("count.weight", vec![COUNTS, self.value_width]),
            ("value.weight", vec![STAGES, 3, self.value_width]),
            ("value.bias", vec![STAGES, 3]),
            ("policy.weight", vec![MOVE_ROWS, self.policy_width]),
            ("policy.bias", vec![MOVE_BIASES]),
        ]
    }

    /// Weights to start from. The noise is shared by the inputs of a piece and by the stages,
    /// because noise of its own would stay for good in a row that is seldom trained.
    pub(crate) fn random_tensors(self, random: &mut Random) -> Tensors {
        let width = self.value_width + self.policy_width;
        let mut noise = |count: usize, size: f32| -> Vec<f32> {
            (0..count).map(|_| random.random_range(-size..size)).collect()
        };
        let mut inputs = Vec::with_capacity(INPUTS * width);
        for _ in 0..PIECE_INPUTS / (64 * 4) {
            let of_piece = noise(width, 0.03);
            for _ in 0..64 {
                let row: Vec<f32> =
                    noise(width, 0.03).iter().zip(&of_piece).map(|(own, shared)| own + shared).collect();
                inputs.extend(row.repeat(4));
            }
        }
        inputs.resize(INPUTS * width, 0.0);
        let values = [
            inputs,
            vec![0.4; width],
            vec![0.0; COUNTS * self.value_width],
            noise(3 * self.value_width, 0.05).repeat(STAGES),
            vec![0.0; STAGES * 3],
            noise(MOVE_ROWS * self.policy_width, 0.02),
            vec![0.0; MOVE_BIASES],
        ];
        let named = self.layout().into_iter().zip(values);
        named.map(|((name, shape), values)| (name.to_owned(), Array { shape, values })).collect()
    }
}

/// Weights that are ready to evaluate. The first layer is in integers, so that adding a row and
/// later taking it away leaves no error behind.
pub(crate) struct SparseWeights {
    pub(super) orientation: Orientation,
    pub(super) value_blocks: usize,
    /// A row for each input, and a row of zeros for an empty square.
    pub(super) input_rows: Vec<Shorts>,
    pub(super) input_bias: Vec<Shorts>,
    count_rows: Vec<Shorts>,
    /// By stage, outcome and block.
    pub(super) value_rows: Vec<Floats>,
    pub(super) value_bias: Vec<f32>,
    pub(super) move_rows: Vec<Floats>,
    pub(super) move_biases: Vec<f32>,
}

impl SparseWeights {
    pub fn new(shape: SparseShape, orientation: Orientation, tensors: &Tensors) -> Result<Self> {
        let [inputs, input_bias, count_rows, value_rows, value_bias, move_rows, move_biases] =
            shape.layout().map(|(name, dimensions)| shaped(tensors, name, &dimensions));
        let unit = f32::from(UNIT);
        let integers = |values: &[f32]| -> Vec<Shorts> {
            let rounded = |value: f32| (value * unit + 0.5_f32.copysign(value)) as i16;
            values.as_chunks().0.iter().map(|block| Shorts(block.map(rounded))).collect()
        };
        // The output rows take over the division that turns the integers back into fractions.
        let divided = |values: &[f32], divisor: f32| -> Vec<Floats> {
            values.as_chunks().0.iter().map(|block| Floats(block.map(|value| value / divisor))).collect()
        };
        let (mut input_rows, input_bias) = (integers(inputs?), integers(input_bias?));
        input_rows.resize(input_rows.len() + input_bias.len(), Shorts([0; LANES]));
        Ok(Self {
            orientation,
            value_blocks: shape.value_width / LANES,
            count_rows: integers(count_rows?),
            input_rows,
            input_bias,
            value_rows: divided(value_rows?, unit * unit),
            value_bias: value_bias?.to_vec(),
            move_rows: divided(move_rows?, unit),
            move_biases: move_biases?.to_vec(),
        })
    }

    #[inline(always)]
    pub(super) fn input_row(&self, input: usize) -> &[Shorts] {
        &self.input_rows[input * self.input_bias.len()..][..self.input_bias.len()]
    }

    #[inline(always)]
    pub(super) fn count_row(&self, count: usize) -> &[Shorts] {
        &self.count_rows[count * self.value_blocks..][..self.value_blocks]
    }
}

//! The parameters with their moments, laid out in strips of 32 columns, and the tensors that store them.

use anyhow::Result;

use super::block::{Block, LANES};
use crate::network::sparse::counts::COUNTS;
use crate::network::sparse::inputs::{INPUTS, OUTPUT_BUCKETS, PIECE_INPUTS};
use crate::network::sparse::moves::{MOVE_BIASES, MOVE_ROWS};
use crate::network::tensors::{Array, Tensors, shaped, shaped_within};
use crate::network::{SparseInputs, SparseShape};
use crate::train::model::adamw::state_names;
use crate::train::model::sparse_parameters::{self as parameter, Parameter};

/// Win, draw and loss for each output bucket.
pub(super) const VALUE_ROWS: usize = OUTPUT_BUCKETS * 3;

/// 32 columns of one row of a parameter.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub weights: Block,
    /// The running mean of the gradient.
    pub mean: Block,
    /// The decaying sum of its square.
    pub squares: Block,
}

/// One parameter, by strip and then by row. The biases of the heads are a single row, padded with zeros.
pub(super) struct Table {
    pub parameter: Parameter,
    pub rows: Vec<Row>,
    /// The shape of its tensors.
    shape: Vec<usize>,
    width: usize,
}

impl Table {
    fn zeros(parameter: Parameter, shape: &[usize], width: usize) -> Self {
        let zero = Row { weights: Block::ZERO, mean: Block::ZERO, squares: Block::ZERO };
        let blocks = shape.iter().product::<usize>() / width * width.div_ceil(LANES);
        Self { parameter, rows: vec![zero; blocks], shape: shape.to_vec(), width }
    }

    fn matrix(parameter: Parameter, shape: &[usize]) -> Self {
        Self::zeros(parameter, shape, shape[shape.len() - 1])
    }

    /// Sets one of the three parts of the rows from a tensor's rows.
    fn fill<'a>(&mut self, part: fn(&mut Row) -> &mut Block, rows: impl Iterator<Item = &'a [f32]>) {
        let height = self.rows.len() / self.width.div_ceil(LANES);
        for (row, values) in rows.enumerate() {
            for (strip, values) in values.chunks(LANES).enumerate() {
                part(&mut self.rows[strip * height + row]).0[..values.len()].copy_from_slice(values);
            }
        }
    }

    fn with_weights<'a>(mut self, rows: impl Iterator<Item = &'a [f32]>) -> Self {
        self.fill(|row| &mut row.weights, rows);
        self.clip();
        self
    }

    /// A step clips only the rows that it changes.
    fn clip(&mut self) {
        let limit = self.parameter.group.limit as f32;
        self.rows
            .iter_mut()
            .for_each(|row| row.weights = row.weights.map(|weight| weight.clamp(-limit, limit)));
    }

    pub fn weights(&self) -> Array {
        self.array(|row| &row.weights)
    }

    fn array(&self, part: fn(&Row) -> &Block) -> Array {
        to_array(&self.shape, self.width, |index| part(&self.rows[index]))
    }
}

/// The tensor of that shape whose rows, `width` long, are given by strip and then by row.
pub(super) fn to_array<'a>(shape: &[usize], width: usize, block: impl Fn(usize) -> &'a Block) -> Array {
    let height = shape.iter().product::<usize>() / width;
    let mut values = Vec::with_capacity(height * width);
    for row in 0..height {
        for (strip, first) in (0..width).step_by(LANES).enumerate() {
            values.extend_from_slice(&block(strip * height + row).0[..LANES.min(width - first)]);
        }
    }
    Array { shape: shape.to_vec(), values }
}

/// The parameters of [`sparse_parameters`](crate::train::model::sparse_parameters).
pub(super) struct Parameters {
    pub piece_value: Table,
    pub piece_policy: Table,
    pub global: Table,
    pub by_square: Table,
    pub by_state: Table,
    pub input_bias: Table,
    pub count_weight: Table,
    pub value_weight: Table,
    pub value_shared: Table,
    pub value_bias: Table,
    pub policy_weight: Table,
    pub policy_bias: Table,
}

/// An array of references, shared or mutable, to all the tables.
macro_rules! tables {
    ($parameters:expr) => {{
        let Parameters {
            piece_value,
            piece_policy,
            global,
            by_square,
            by_state,
            input_bias,
            count_weight,
            value_weight,
            value_shared,
            value_bias,
            policy_weight,
            policy_bias,
        } = $parameters;
        [
            piece_value,
            piece_policy,
            global,
            by_square,
            by_state,
            input_bias,
            count_weight,
            value_weight,
            value_shared,
            value_bias,
            policy_weight,
            policy_bias,
        ]
    }};
}

impl Parameters {
    /// Starts from a checkpoint's tensors.
    pub fn new(shape: SparseShape, checkpoint: &Tensors) -> Result<Self> {
        let SparseShape { value_width, policy_width, inputs: SparseInputs::ThreatsAndCounts } = shape;
        let width = value_width + policy_width;
        let load = |table: Table| -> Result<Table> {
            let rows = shaped(checkpoint, table.parameter.name, &table.shape)?.chunks(table.width);
            Ok(table.with_weights(rows))
        };
        let (pieces, global) =
            shaped(checkpoint, "input.weight", &[INPUTS, width])?.split_at(PIECE_INPUTS * width);
        Ok(Self {
            piece_value: Table::matrix(parameter::PIECE_VALUE, &[PIECE_INPUTS, value_width])
                .with_weights(pieces.chunks(width).map(|row| &row[..value_width])),
            piece_policy: Table::matrix(parameter::PIECE_POLICY, &[PIECE_INPUTS, policy_width])
                .with_weights(pieces.chunks(width).map(|row| &row[value_width..])),
            global: Table::matrix(parameter::GLOBAL, &[INPUTS - PIECE_INPUTS, width])
                .with_weights(global.chunks(width)),
            by_square: Table::matrix(parameter::BY_SQUARE, &[12, 64, 1, width]),
            by_state: Table::matrix(parameter::BY_STATE, &[12, 1, 4, width]),
            input_bias: load(Table::matrix(parameter::INPUT_BIAS, &[width]))?,
            count_weight: load(Table::matrix(parameter::COUNT_WEIGHT, &[COUNTS, value_width]))?,
            value_weight: load(Table::matrix(parameter::VALUE_WEIGHT, &[OUTPUT_BUCKETS, 3, value_width]))?,
            value_shared: Table::matrix(parameter::VALUE_SHARED, &[3, value_width]),
            value_bias: load(Table::zeros(parameter::VALUE_BIAS, &[OUTPUT_BUCKETS, 3], VALUE_ROWS))?,
            policy_weight: load(Table::matrix(parameter::POLICY_WEIGHT, &[MOVE_ROWS, policy_width]))?,
            policy_bias: load(Table::matrix(parameter::POLICY_BIAS, &[MOVE_BIASES]))?,
        })
    }

    pub fn state(&self) -> Tensors {
        let parts: [fn(&Row) -> &Block; 3] = [|row| &row.weights, |row| &row.mean, |row| &row.squares];
        let named = |table: &Table| {
            state_names(table.parameter.name).into_iter().zip(parts.map(|part| table.array(part)))
        };
        tables!(self).into_iter().flat_map(named).collect()
    }

    pub fn restore(&mut self, state: &Tensors) -> Result<()> {
        let parts: [fn(&mut Row) -> &mut Block; 3] =
            [|row| &mut row.weights, |row| &mut row.mean, |row| &mut row.squares];
        for table in tables!(self) {
            for (name, part) in state_names(table.parameter.name).into_iter().zip(parts) {
                table.fill(part, shaped_within(state, &name, &table.shape, f32::MAX)?.chunks(table.width));
            }
            table.clip();
        }
        Ok(())
    }
}

//! The sparse network in Torch, with the parameters of [`sparse_parameters`](super::super::sparse_parameters).

mod bags;
mod batch;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result};
use batch::BatchTensors;
use tch::{Device, Kind, Tensor};

use super::{Losses, Trainable, cross_entropy};
use crate::network::sparse::UNIT;
use crate::network::sparse::inputs::{INPUTS, PIECE_INPUTS};
use crate::network::sparse::moves::BIASES_PER_MOVE;
use crate::network::tensors::Tensors;
use crate::network::torch::{to_array, to_tensor};
use crate::network::view::Orientation;
use crate::train::data::window::Example;
use crate::train::model::adamw::ParameterGroup;
use crate::train::model::sparse_parameters as parameter;

/// The logit of padding: no probability is left for it, and it makes no NaN.
const NO_MOVE: f64 = -1e4;

pub(super) struct TrainableSparse {
    orientation: Orientation,
    piece_value: Tensor,
    piece_policy: Tensor,
    global: Tensor,
    by_square: Tensor,
    by_state: Tensor,
    input_bias: Tensor,
    count_weight: Tensor,
    value_weight: Tensor,
    value_shared: Tensor,
    value_bias: Tensor,
    policy_weight: Tensor,
    policy_bias: Tensor,
}

impl TrainableSparse {
    /// Starts from a checkpoint's tensors.
    pub fn new(tensors: &Tensors, orientation: Orientation, device: Device) -> Result<Self> {
        let load =
            |name: &str| to_tensor(tensors.get(name).with_context(|| format!("no tensor {name}"))?, device);
        let zeros = |shape: &[i64]| Tensor::f_zeros(shape, (Kind::Float, device));
        let (input_bias, value_weight) = (load("input.bias")?, load("value.weight")?);
        let (width, value_width) = (input_bias.size()[0], value_weight.size()[2]);
        let [piece_value, piece_policy, global] = parts(&load("input.weight")?, value_width)?;
        Ok(Self {
            orientation,
            piece_value: piece_value.f_contiguous()?,
            piece_policy: piece_policy.f_contiguous()?,
            global: global.f_contiguous()?,
            by_square: zeros(&[12, 64, 1, width])?,
            by_state: zeros(&[12, 1, 4, width])?,
            input_bias,
            count_weight: load("count.weight")?,
            value_shared: zeros(&value_weight.size()[1..])?.f_set_requires_grad(true)?,
            value_weight: value_weight.f_set_requires_grad(true)?,
            value_bias: load("value.bias")?.f_set_requires_grad(true)?,
            policy_weight: load("policy.weight")?,
            policy_bias: load("policy.bias")?,
        })
    }

    fn value_width(&self) -> i64 {
        self.value_weight.size()[2]
    }

    /// The input table as a checkpoint holds it.
    fn summed_inputs(&self) -> Result<Tensor> {
        let width = self.input_bias.size()[0];
        let table = Tensor::f_empty([INPUTS as i64, width], (Kind::Float, self.input_bias.device()))?;
        // Each view is taken after the last copy: autograd refuses to write through an older one.
        for (which, own) in [&self.piece_value, &self.piece_policy, &self.global].into_iter().enumerate() {
            parts(&table, self.value_width())?[which].f_copy_(own)?;
        }
        let _ = piece_rows(&table)?.f_add_(&self.by_square)?.f_add_(&self.by_state)?;
        Ok(table)
    }

    fn summed_value(&self) -> Result<Tensor> {
        Ok(self.value_weight.f_add(&self.value_shared)?)
    }

    /// The first layer's sums: the value's units, then the policy's.
    fn first_layer(&self, batch: &BatchTensors) -> Result<[Tensor; 2]> {
        let sums = batch.inputs_of_position.sum(&self.summed_inputs()?)?.f_add(&self.input_bias)?;
        // Large counts magnify quantisation errors, so training rounds too, with a straight-through gradient.
        let (unit, exact) = (f64::from(UNIT), &self.count_weight);
        let error = exact.f_mul_scalar(unit)?.f_round()?.f_div_scalar(unit)?.f_sub(exact)?.f_detach()?;
        Ok([
            sums.f_narrow(1, 0, self.value_width())?.f_addmm(&batch.counts, &exact.f_add(&error)?)?,
            sums.f_narrow(1, self.value_width(), self.policy_weight.size()[1])?,
        ])
    }

    fn value_logits(&self, batch: &BatchTensors, sums: &Tensor) -> Result<Tensor> {
        let (weight, bias) = (self.summed_value()?.f_flatten(0, 1)?, self.value_bias.f_view(-1)?);
        let units = sums.f_clamp(0.0, 1.0)?;
        let of_all_buckets = units.f_mul(&units)?.f_linear(&weight, Some(bias))?;
        Ok(of_all_buckets.f_gather(1, &batch.value_outputs, false)?)
    }

    /// The logit of each move, given the policy's units and each move's sum of rows.
    fn move_logits(&self, batch: &BatchTensors, units: &Tensor, rows: &Tensor) -> Result<Tensor> {
        let products = units.f_index_select(0, &batch.position_of_move)?.f_mul_(rows)?;
        let biases =
            self.policy_bias.f_gather(0, &batch.biases, false)?.f_view([-1, BIASES_PER_MOVE as i64])?;
        // Multiplying by ones is several times faster than Torch's sum over short rows.
        let row_sums =
            |matrix: &Tensor| matrix.f_mv(&Tensor::f_ones(matrix.size()[1], (Kind::Float, matrix.device()))?);
        Ok(row_sums(&products)?.f_add(&row_sums(&biases)?)?)
    }
}

/// The parts of the input table that learn at different rates: the piece rows' value columns,
/// their policy columns, and the other rows.
fn parts(table: &Tensor, value_width: i64) -> Result<[Tensor; 3]> {
    let pieces = table.f_slice(0, 0, PIECE_INPUTS as i64, 1)?;
    let global = table.f_slice(0, PIECE_INPUTS as i64, None, 1)?;
    Ok([pieces.f_slice(1, 0, value_width, 1)?, pieces.f_slice(1, value_width, None, 1)?, global])
}

/// A table's piece rows by piece, square and state.
fn piece_rows(table: &Tensor) -> Result<Tensor> {
    Ok(table.f_narrow(0, 0, PIECE_INPUTS as i64)?.f_view([12, 64, 4, -1])?)
}

/// Move logits in the shape of the policy targets.
fn padded(batch: &BatchTensors, logits: &Tensor) -> Result<Tensor> {
    let padding = batch.policy_targets.f_full_like(NO_MOVE)?.f_view(-1)?;
    Ok(padding.f_scatter(0, &batch.target_indices, logits)?.f_view_as(&batch.policy_targets)?)
}

impl Trainable for TrainableSparse {
    fn parameters(&self) -> Vec<(&str, &Tensor, ParameterGroup)> {
        let parameters = [
            (parameter::PIECE_VALUE, &self.piece_value),
            (parameter::PIECE_POLICY, &self.piece_policy),
            (parameter::GLOBAL, &self.global),
            (parameter::BY_SQUARE, &self.by_square),
            (parameter::BY_STATE, &self.by_state),
            (parameter::INPUT_BIAS, &self.input_bias),
            (parameter::COUNT_WEIGHT, &self.count_weight),
            (parameter::VALUE_WEIGHT, &self.value_weight),
            (parameter::VALUE_SHARED, &self.value_shared),
            (parameter::VALUE_BIAS, &self.value_bias),
            (parameter::POLICY_WEIGHT, &self.policy_weight),
            (parameter::POLICY_BIAS, &self.policy_bias),
        ];
        parameters.map(|(parameter, tensor)| (parameter.name, tensor, parameter.group)).into()
    }

    /// Autograd differentiates the heads and the losses. The gradients of the three tables follow
    /// from those by sums over transposed bags.
    fn gradients(&mut self, examples: &[Example], policy_weight: f64) -> Result<(Losses, Vec<Tensor>)> {
        let device = self.input_bias.device();
        let batch = BatchTensors::new(examples, self.orientation, device)?;
        let [value_sums, policy_sums] = self.first_layer(&batch)?;
        let value_sums = value_sums.f_detach()?.f_set_requires_grad(true)?;
        let (units, rows) = (policy_sums.f_relu()?, batch.rows_of_move.sum(&self.policy_weight)?);
        let logits = self.move_logits(&batch, &units, &rows)?.f_set_requires_grad(true)?;
        let value_loss = cross_entropy(&self.value_logits(&batch, &value_sums)?, &batch.wdl_targets)?;
        let policy_loss = cross_entropy(&padded(&batch, &logits)?, &batch.policy_targets)?;

        let loss = policy_loss.f_mul_scalar(policy_weight)?.f_add(&value_loss)?;
        let leaves = [&value_sums, &logits, &self.value_weight, &self.value_shared, &self.value_bias];
        let [of_value_sums, of_logits, of_value_weight, of_value_shared, of_value_bias] =
            <[Tensor; 5]>::try_from(Tensor::f_run_backward(&[loss], &leaves, false, false)?)
                .ok()
                .context("autograd lost a gradient")?;

        let (own_moves, row_users) = (&batch.moves_of_position, &batch.moves_of_row);
        let of_units = own_moves.weighted_sum(&rows, &own_moves.rows, Some(&of_logits))?;
        let for_each_user = |of_moves: &Tensor| of_moves.f_index_select(0, &row_users.rows);
        let (positions, weights) = (for_each_user(&batch.position_of_move)?, for_each_user(&of_logits)?);
        let of_policy_weight = row_users.weighted_sum(&units, &positions, Some(&weights))?;
        let repeated = of_logits.f_outer(&Tensor::f_ones(BIASES_PER_MOVE as i64, (Kind::Float, device))?)?;
        let of_policy_bias =
            self.policy_bias.f_zeros_like()?.f_scatter_add_(0, &batch.biases, &repeated.f_view(-1)?)?;

        let of_count_weight = batch.counts.f_tr()?.f_mm(&of_value_sums)?;
        let of_sums = Tensor::f_cat(&[of_value_sums, of_units.f_mul(&units.f_sign()?)?], 1)?;
        let of_inputs = batch.positions_of_input.sum(&of_sums)?;
        let of_piece_rows = piece_rows(&of_inputs)?;
        let [of_piece_value, of_piece_policy, of_global] = parts(&of_inputs, self.value_width())?;
        let gradients = [
            of_piece_value,
            of_piece_policy,
            of_global,
            of_piece_rows.f_sum_dim_intlist(2, true, Kind::Float)?,
            of_piece_rows.f_sum_dim_intlist(1, true, Kind::Float)?,
            of_sums.f_sum_dim_intlist(0, false, Kind::Float)?,
            of_count_weight,
            of_value_weight,
            of_value_shared,
            of_value_bias,
            of_policy_weight,
            of_policy_bias,
        ];
        let losses =
            Losses { value: value_loss.f_double_value(&[])?, policy: policy_loss.f_double_value(&[])? };
        Ok((losses, gradients.into()))
    }

    fn export(&self) -> Result<Tensors> {
        let tensors = [
            ("input.weight", &self.summed_inputs()?),
            ("input.bias", &self.input_bias),
            ("count.weight", &self.count_weight),
            ("value.weight", &self.summed_value()?),
            ("value.bias", &self.value_bias),
            ("policy.weight", &self.policy_weight),
            ("policy.bias", &self.policy_bias),
        ];
        tensors.into_iter().map(|(name, tensor)| Ok((name.to_owned(), to_array(tensor)?))).collect()
    }
}

//! The sparse network in Torch.
//!
//! An input's row is trained as the sum of its own, one for its piece and square, and one for its
//! piece and state, so that rare inputs learn from common ones. Likewise the stages share a value
//! head. Exporting folds the sums together.

mod bags;
mod batch;
#[cfg(test)]
pub(crate) mod tests;

use anyhow::{Context, Result};
use batch::Batch;
use tch::{Device, IndexOp, Kind, Tensor};

use super::{Losses, Model, cross_entropy};
use crate::network::sparse::UNIT;
use crate::network::sparse::inputs::{INPUTS, PIECE_INPUTS};
use crate::network::sparse::moves::BIASES_PER_MOVE;
use crate::network::tensors::Tensors;
use crate::network::torch::{to_array, to_tensor};
use crate::network::view::Orientation;
use crate::train::data::window::Example;

/// The logit of padding: no probability is left for it, and it makes no NaN.
const NO_MOVE: f64 = -1e4;

pub(crate) struct SparseModel {
    orientation: Orientation,
    for_value: Tensor,
    for_policy: Tensor,
    facts: Tensor,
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

impl SparseModel {
    /// A model that starts from a checkpoint's tensors.
    pub fn new(tensors: &Tensors, orientation: Orientation, device: Device) -> Result<Self> {
        let load =
            |name: &str| to_tensor(tensors.get(name).with_context(|| format!("no tensor {name}"))?, device);
        let zeros = |shape: &[i64]| Tensor::zeros(shape, (Kind::Float, device));
        let (input_bias, value_weight) = (load("input.bias")?, load("value.weight")?);
        let (width, value_width) = (input_bias.size()[0], value_weight.size()[2]);
        let [for_value, for_policy, facts] =
            parts(&load("input.weight")?, value_width).map(|part| part.contiguous());
        Ok(Self {
            orientation,
            for_value,
            for_policy,
            facts,
            by_square: zeros(&[12, 64, 1, width]),
            by_state: zeros(&[12, 1, 4, width]),
            input_bias,
            count_weight: load("count.weight")?,
            value_shared: zeros(&value_weight.size()[1..]).set_requires_grad(true),
            value_weight: value_weight.set_requires_grad(true),
            value_bias: load("value.bias")?.set_requires_grad(true),
            policy_weight: load("policy.weight")?,
            policy_bias: load("policy.bias")?,
        })
    }

    fn folded_inputs(&self) -> Tensor {
        let width = self.input_bias.size()[0];
        let folded = Tensor::empty([INPUTS as i64, width], (Kind::Float, self.input_bias.device()));
        // Each view is taken after the last copy: autograd refuses to write through an older one.
        for (which, own) in [&self.for_value, &self.for_policy, &self.facts].into_iter().enumerate() {
            parts(&folded, self.value_weight.size()[2])[which].copy_(own);
        }
        let _ = piece_rows(&folded).g_add_(&self.by_square).g_add_(&self.by_state);
        folded
    }

    fn folded_value(&self) -> Tensor {
        &self.value_weight + &self.value_shared
    }

    /// The first layer's sums: the value's units, then the policy's.
    fn first_layer(&self, batch: &Batch) -> [Tensor; 2] {
        let sums = batch.inputs_of_position.sum(&self.folded_inputs()) + &self.input_bias;
        let (value_width, policy_width) = (self.value_weight.size()[2], self.policy_weight.size()[1]);
        // Large counts magnify the kernels' rounding, so training sees it too.
        let unit = f64::from(UNIT);
        let rounded =
            &self.count_weight + ((&self.count_weight * unit).round() / unit - &self.count_weight).detach();
        [
            sums.narrow(1, 0, value_width).addmm(&batch.counts, &rounded),
            sums.narrow(1, value_width, policy_width),
        ]
    }

    fn value_logits(&self, batch: &Batch, sums: &Tensor) -> Tensor {
        let units = sums.clamp(0.0, 1.0);
        let of_all_stages =
            (&units * &units).linear(&self.folded_value().flatten(0, 1), Some(self.value_bias.view(-1)));
        of_all_stages.gather(1, &batch.value_outputs, false)
    }

    /// The logit of each move, given the policy's units and each move's sum of rows.
    fn move_logits(&self, batch: &Batch, units: &Tensor, rows: &Tensor) -> Tensor {
        let products = units.index_select(0, &batch.owners).g_mul_(rows);
        let biases = self.policy_bias.gather(0, &batch.biases, false).view([-1, BIASES_PER_MOVE as i64]);
        // Multiplying by ones is several times faster than Torch's sum over short rows.
        let row_sums =
            |matrix: &Tensor| matrix.mv(&Tensor::ones(matrix.size()[1], (Kind::Float, matrix.device())));
        row_sums(&products) + row_sums(&biases)
    }
}

/// The parts of the input table that learn at different rates: the piece rows' value columns,
/// their policy columns, and the other rows.
fn parts(table: &Tensor, value_width: i64) -> [Tensor; 3] {
    let (pieces, facts) = (table.i(..PIECE_INPUTS as i64), table.i(PIECE_INPUTS as i64..));
    [pieces.i((.., ..value_width)), pieces.i((.., value_width..)), facts]
}

/// A table's piece rows by piece, square and state.
fn piece_rows(table: &Tensor) -> Tensor {
    table.narrow(0, 0, PIECE_INPUTS as i64).view([12, 64, 4, -1])
}

/// Move logits in the shape of the policy targets.
fn padded(batch: &Batch, logits: &Tensor) -> Tensor {
    batch
        .policy_targets
        .full_like(NO_MOVE)
        .view(-1)
        .scatter(0, &batch.places, logits)
        .view_as(&batch.policy_targets)
}

impl Model for SparseModel {
    fn parameters(&self) -> Vec<(String, Tensor)> {
        let named = [
            ("input.for_value", &self.for_value),
            ("input.for_policy", &self.for_policy),
            ("input.facts", &self.facts),
            ("input.by_square", &self.by_square),
            ("input.by_state", &self.by_state),
            ("input.bias", &self.input_bias),
            ("count.weight", &self.count_weight),
            ("value.weight", &self.value_weight),
            ("value.shared", &self.value_shared),
            ("value.bias", &self.value_bias),
            ("policy.weight", &self.policy_weight),
            ("policy.bias", &self.policy_bias),
        ];
        named.map(|(name, tensor)| (name.to_owned(), tensor.shallow_clone())).into()
    }

    /// Adam moves every row by about the learning rate, and a unit sums a hundred rows. At the
    /// heads' rate it would leave its range within a few steps and never return.
    fn pace(&self, name: &str) -> f64 {
        match name {
            // Results are so noisy that these rare rows mostly learn single games by heart.
            "input.for_value" => 0.04,
            "input.by_state" | "input.bias" => 0.1,
            "input.by_square" | "count.weight" => 0.15,
            "input.for_policy" | "input.facts" => 0.3,
            "policy.bias" => 8.0,
            _ => 3.0,
        }
    }

    /// Autograd differentiates the heads and the losses. The gradients of the three tables follow
    /// from those by sums over transposed bags.
    fn gradients(&mut self, examples: &[Example], policy_weight: f64) -> Result<(Losses, Vec<Tensor>)> {
        let batch = Batch::new(examples, self.orientation, self.input_bias.device())?;
        let [value_sums, policy_sums] = self.first_layer(&batch);
        let value_sums = value_sums.detach().set_requires_grad(true);
        let (units, rows) = (policy_sums.relu(), batch.rows_of_move.sum(&self.policy_weight));
        let logits = self.move_logits(&batch, &units, &rows).set_requires_grad(true);
        let value_loss = cross_entropy(&self.value_logits(&batch, &value_sums), &batch.wdl_targets);
        let policy_loss = cross_entropy(&padded(&batch, &logits), &batch.policy_targets);

        let leaves = [&value_sums, &logits, &self.value_weight, &self.value_shared, &self.value_bias];
        let found =
            Tensor::f_run_backward(&[&value_loss + &policy_loss * policy_weight], &leaves, false, false)?;
        let [of_value_sums, of_logits, of_value_weight, of_value_shared, of_value_bias] =
            <[Tensor; 5]>::try_from(found).ok().context("autograd lost a gradient")?;

        let (own_moves, row_users) = (&batch.moves_of_position, &batch.moves_of_row);
        let of_units = own_moves.weighted_sum(&rows, &own_moves.rows, Some(&of_logits));
        let for_each_user = |of_moves: &Tensor| of_moves.index_select(0, &row_users.rows);
        let of_policy_weight =
            row_users.weighted_sum(&units, &for_each_user(&batch.owners), Some(&for_each_user(&of_logits)));
        let repeated =
            of_logits.outer(&Tensor::ones(BIASES_PER_MOVE as i64, (Kind::Float, of_logits.device())));
        let of_policy_bias = self.policy_bias.zeros_like().scatter_add_(0, &batch.biases, &repeated.view(-1));

        let of_count_weight = batch.counts.tr().mm(&of_value_sums);
        let of_sums = Tensor::cat(&[of_value_sums, of_units * units.sign()], 1);
        let of_inputs = batch.positions_of_input.sum(&of_sums);
        let shared_over =
            |dimension: i64| piece_rows(&of_inputs).sum_dim_intlist(dimension, true, Kind::Float);
        let (of_squares, of_states) = (shared_over(2), shared_over(1));
        let of_input_bias = of_sums.sum_dim_intlist(0, false, Kind::Float);
        let [of_value_rows, of_policy_rows, of_facts] = parts(&of_inputs, self.value_weight.size()[2]);
        let gradients = [
            of_value_rows,
            of_policy_rows,
            of_facts,
            of_squares,
            of_states,
            of_input_bias,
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
            ("input.weight", &self.folded_inputs()),
            ("input.bias", &self.input_bias),
            ("count.weight", &self.count_weight),
            ("value.weight", &self.folded_value()),
            ("value.bias", &self.value_bias),
            ("policy.weight", &self.policy_weight),
            ("policy.bias", &self.policy_bias),
        ];
        tensors.into_iter().map(|(name, tensor)| Ok((name.to_owned(), to_array(tensor)?))).collect()
    }
}

//! The sparse network in Torch, with the parameters of [`sparse_parameters`](super::super::sparse_parameters).

mod bags;
mod batch;
#[cfg(test)]
mod tests;

use std::ops::Index;

use anyhow::{Context, Result};
use batch::BatchTensors;
use tch::{Device, Kind, Tensor};

use super::{Losses, Objective, Trainable, cross_entropy, weighted_targets};
use crate::network::sparse::moves::BIASES_PER_MOVE;
use crate::network::sparse::shape::{Table, UNIT};
use crate::network::tensors::Tensors;
use crate::network::torch::{sizes, to_array, to_tensor};
use crate::network::view::Orientation;
use crate::network::{Activation, SparseShape};
use crate::train::data::window::Example;
use crate::train::model::adamw::ParameterGroup;
use crate::train::model::sparse_parameters::{self, Parameter, Sharing};

/// The logit of padding: no probability is left for it, and it makes no NaN.
const NO_MOVE: f64 = -1e4;

pub(super) struct TrainableSparse {
    shape: SparseShape,
    orientation: Orientation,
    device: Device,
    parameters: Vec<(Parameter, Tensor)>,
}

/// A checkpoint's tables as matrices.
struct Tables {
    shape: SparseShape,
    matrices: Vec<(Table, Tensor)>,
}

impl Index<Table> for Tables {
    type Output = Tensor;

    fn index(&self, table: Table) -> &Tensor {
        &self.matrices.iter().find(|(listed, _)| *listed == table).expect("the architecture has that table").1
    }
}

/// A parameter's part of a matrix, with the rows that share a row of it along the second axis.
fn part(matrix: &Tensor, parameter: &Parameter) -> Result<Tensor> {
    let Parameter { rows, columns, sharing, .. } = parameter;
    let [users, period] = match *sharing {
        Sharing::None => [1, 1],
        Sharing::Neighbours(count) => [count, 1],
        Sharing::Periodic { period, span } => [span / period, period],
    };
    let part = matrix.f_narrow(0, rows.start as i64, rows.len() as i64)?;
    let part = part.f_narrow(1, columns.start as i64, columns.len() as i64)?;
    Ok(part.f_view(&*sizes(&[rows.len() / users / period, users, period, columns.len()]))?)
}

/// The sum, for each row of a parameter, over the rows of a matrix that share it.
fn gathered(matrix: &Tensor, parameter: &Parameter) -> Result<Tensor> {
    Ok(part(matrix, parameter)?
        .f_sum_dim_intlist(1, false, Kind::Float)?
        .f_reshape(sizes(&parameter.dimensions))?)
}

impl TrainableSparse {
    /// Starts from a checkpoint's tensors.
    pub fn new(
        shape: SparseShape,
        tensors: &Tensors,
        orientation: Orientation,
        device: Device,
    ) -> Result<Self> {
        let load = |parameter: Parameter| {
            let name = parameter.table.name();
            let table = to_tensor(tensors.get(&name).with_context(|| format!("no tensor {name}"))?, device)?;
            let own = gathered(&table.f_view(&*sizes(&shape.matrix(parameter.table)))?, &parameter)?;
            let start = if parameter.sharing == Sharing::None { own } else { own.f_zeros_like()? };
            Ok((parameter, start))
        };
        let parameters = sparse_parameters::parameters(shape).into_iter().map(load).collect::<Result<_>>()?;
        Ok(Self { shape, orientation, device, parameters })
    }

    fn tables(&self) -> Result<Tables> {
        let sum = |table: Table| {
            let mut matrix = Tensor::f_zeros(sizes(&self.shape.matrix(table)), (Kind::Float, self.device))?;
            for (parameter, weights) in
                self.parameters.iter().filter(|(parameter, _)| parameter.table == table)
            {
                let mut part = part(&matrix, parameter)?;
                let (outer, _, period, columns) = part.size4()?;
                let _ = part.f_add_(&weights.f_view([outer, 1, period, columns])?)?;
            }
            // Large counts magnify quantisation errors, so training rounds too, with a straight-through gradient.
            if table == Table::Count {
                let rounded =
                    matrix.f_mul_scalar(f64::from(UNIT))?.f_round()?.f_div_scalar(f64::from(UNIT))?;
                matrix = matrix.f_sub(&matrix.f_detach()?)?.f_add(&rounded.f_detach()?)?;
            }
            Ok((table, matrix))
        };
        Ok(Tables { shape: self.shape, matrices: self.shape.tables().map(sum).collect::<Result<_>>()? })
    }
}

impl Tables {
    fn has(&self, table: Table) -> bool {
        self.matrices.iter().any(|(listed, _)| *listed == table)
    }

    /// The first layer's sums: the value's units, then the policy's.
    fn first_layer(&self, batch: &BatchTensors) -> Result<[Tensor; 2]> {
        let sums = batch.inputs_of_position.sum(&self[Table::Input])?.f_add(&self[Table::InputBias])?;
        let value_width = self.shape.value_width as i64;
        let mut value_sums = sums.f_narrow(1, 0, value_width)?;
        if self.has(Table::King) {
            value_sums = value_sums.f_add(&batch.king_rows_of_position.sum(&self[Table::King])?)?;
        }
        if self.has(Table::Count) {
            value_sums = value_sums.f_addmm(&batch.counts, &self[Table::Count])?;
        }
        Ok([value_sums, sums.f_slice(1, value_width, None, 1)?])
    }

    fn value_logits(&self, batch: &BatchTensors, sums: &Tensor) -> Result<Tensor> {
        let activated = |sums: &Tensor| match self.shape.activation {
            Activation::Squared => sums.f_clamp(0.0, 1.0)?.f_square(),
            Activation::Clipped => sums.f_clamp(0.0, 1.0),
        };
        let mut layers = vec![activated(sums)?];
        for index in 0..self.shape.further_layers {
            layers.push(activated(
                &self[Table::LayerBias(index)].f_addmm(&layers[index], &self[Table::Layer(index)])?,
            )?);
        }
        let of_all_buckets =
            self[Table::ValueBias].f_addmm(&Tensor::f_cat(&layers, 1)?, &self[Table::Value].f_tr()?)?;
        Ok(of_all_buckets.f_gather(1, &batch.value_outputs, false)?)
    }

    /// The logit of each move, given the policy's units and each move's sum of rows.
    fn move_logits(&self, batch: &BatchTensors, units: &Tensor, rows: &Tensor) -> Result<Tensor> {
        let products = units.f_index_select(0, &batch.position_of_move)?.f_mul_(rows)?;
        let biases = self[Table::PolicyBias]
            .f_view(-1)?
            .f_gather(0, &batch.biases, false)?
            .f_view([-1, BIASES_PER_MOVE as i64])?;
        // Multiplying by ones is several times faster than Torch's sum over short rows.
        let row_sums =
            |matrix: &Tensor| matrix.f_mv(&Tensor::f_ones(matrix.size()[1], (Kind::Float, matrix.device()))?);
        Ok(row_sums(&products)?.f_add(&row_sums(&biases)?)?)
    }
}

/// Move logits in the shape of the policy targets.
fn padded(batch: &BatchTensors, logits: &Tensor) -> Result<Tensor> {
    let padding = batch.policy_targets.f_full_like(NO_MOVE)?.f_view(-1)?;
    Ok(padding.f_scatter(0, &batch.target_indices, logits)?.f_view_as(&batch.policy_targets)?)
}

impl Trainable for TrainableSparse {
    fn parameters(&self) -> Vec<(&str, &Tensor, ParameterGroup)> {
        self.parameters
            .iter()
            .map(|(parameter, tensor)| (&*parameter.name, tensor, parameter.group))
            .collect()
    }

    /// Autograd differentiates the value head and the losses. The gradients of the large tables
    /// follow from those by sums over transposed bags.
    fn gradients(&mut self, examples: &[Example], objective: Objective) -> Result<(Losses, Vec<Tensor>)> {
        let (batch, tables) =
            (BatchTensors::new(examples, self.shape, self.orientation, self.device)?, self.tables()?);
        let [value_sums, policy_sums] = tables.first_layer(&batch)?;
        let (units, rows) = (policy_sums.f_relu()?, batch.rows_of_move.sum(&tables[Table::Policy])?);
        let logits = tables.move_logits(&batch, &units, &rows)?;
        let is_in_head = |table: &Table| {
            matches!(table, Table::Value | Table::ValueBias | Table::Layer(_) | Table::LayerBias(_))
        };
        let head: Vec<Table> = self.shape.tables().filter(is_in_head).collect();
        let value_sums = value_sums.f_detach()?;
        let leaves = [&value_sums, &logits].into_iter().chain(head.iter().map(|&table| &tables[table]));
        let leaves = leaves.map(|leaf| leaf.f_set_requires_grad(true)).collect::<Result<Vec<_>, _>>()?;
        let wdl = tables.value_logits(&batch, &value_sums)?;
        let value_loss = cross_entropy(&wdl, &batch.wdl_targets)?;
        let weighted =
            cross_entropy(&wdl, &weighted_targets(&wdl, &batch.wdl_targets, examples, objective)?)?;
        let policy_loss = cross_entropy(&padded(&batch, &logits)?, &batch.policy_targets)?;
        let loss = policy_loss.f_mul_scalar(objective.policy_weight)?.f_add(&weighted)?;
        let mut of_leaves = Tensor::f_run_backward(&[loss], &leaves, false, false)?.into_iter();
        let (of_value_sums, of_logits) =
            of_leaves.next().zip(of_leaves.next()).context("autograd lost a gradient")?;

        let (own_moves, row_users) = (&batch.moves_of_position, &batch.moves_of_row);
        let of_units = own_moves.weighted_sum(&rows, &own_moves.rows, Some(&of_logits))?;
        let for_each_user = |of_moves: &Tensor| of_moves.f_index_select(0, &row_users.rows);
        let (positions, weights) = (for_each_user(&batch.position_of_move)?, for_each_user(&of_logits)?);
        let repeated =
            of_logits.f_outer(&Tensor::f_ones(BIASES_PER_MOVE as i64, (Kind::Float, self.device))?)?;
        let mut of_policy_bias = tables[Table::PolicyBias].f_zeros_like()?.f_view(-1)?;
        let of_policy_bias = of_policy_bias.f_scatter_add_(0, &batch.biases, &repeated.f_view(-1)?)?;
        let of_sums = Tensor::f_cat(&[&of_value_sums, &of_units.f_mul(&units.f_sign()?)?], 1)?;
        let mut matrices = vec![
            (Table::Input, batch.positions_of_input.sum(&of_sums)?),
            (Table::InputBias, of_sums.f_sum_dim_intlist(0, true, Kind::Float)?),
            (Table::Count, batch.counts.f_tr()?.f_mm(&of_value_sums)?),
            (Table::Policy, row_users.weighted_sum(&units, &positions, Some(&weights))?),
            (Table::PolicyBias, of_policy_bias.f_view([1, -1])?),
        ];
        if tables.has(Table::King) {
            matrices.push((Table::King, batch.positions_of_king_row.sum(&of_value_sums)?));
        }
        matrices.extend(head.into_iter().zip(of_leaves));

        let of_tables = Tables { shape: self.shape, matrices };
        let gradients =
            self.parameters.iter().map(|(parameter, _)| gathered(&of_tables[parameter.table], parameter));
        let losses =
            Losses { value: value_loss.f_double_value(&[])?, policy: policy_loss.f_double_value(&[])? };
        Ok((losses, gradients.collect::<Result<_>>()?))
    }

    fn export(&self) -> Result<Tensors> {
        let tensor = |(table, matrix): (Table, Tensor)| {
            Ok((table.name(), to_array(&matrix.f_view(&*sizes(&self.shape.dimensions(table)))?)?))
        };
        self.tables()?.matrices.into_iter().map(tensor).collect()
    }
}

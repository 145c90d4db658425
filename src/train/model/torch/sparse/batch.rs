//! A batch of examples as the sparse network's tensors.

use anyhow::Result;
use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView1, s};
use tch::{Device, Kind, Tensor};

use super::bags::{BagTensors, Bags};
use crate::game::{MoveList, Threats};
use crate::network::SparseShape;
use crate::network::sparse::moves::{BIASES_PER_MOVE, EncodedMoves, MOVE_ROWS};
use crate::network::sparse::shape::{PIECE_SQUARES, Table, output_bucket};
use crate::network::torch::{upload, upload_slice};
use crate::network::view::Orientation;
use crate::train::data::window::Example;

/// Moves are numbered through the whole batch.
pub(super) struct BatchTensors {
    pub inputs_of_position: BagTensors,
    pub positions_of_input: BagTensors,
    /// Empty without king buckets.
    pub king_rows_of_position: BagTensors,
    pub positions_of_king_row: BagTensors,
    pub counts: Tensor,
    /// For each position, the three value outputs of its output bucket.
    pub value_outputs: Tensor,
    pub wdl_targets: Tensor,

    pub moves_of_position: BagTensors,
    pub rows_of_move: BagTensors,
    pub moves_of_row: BagTensors,
    /// [`BIASES_PER_MOVE`] for each move.
    pub biases: Tensor,
    pub position_of_move: Tensor,
    /// Where each move lies in `policy_targets`, counted along its rows.
    pub target_indices: Tensor,
    /// A row for each position, padded with zeros.
    pub policy_targets: Tensor,
}

impl BatchTensors {
    pub fn new(
        examples: &[Example],
        shape: SparseShape,
        orientation: Orientation,
        device: Device,
    ) -> Result<Self> {
        let max_moves = examples.iter().map(|example| example.policy.len()).max().unwrap_or(0).max(1);
        let move_count = examples.iter().map(|example| example.policy.len()).sum();
        let mut wdl_targets = Array2::zeros((examples.len(), 3));
        let mut policy_targets = Array2::zeros((examples.len(), max_moves));
        let (sizes, mut active) = (shape.inputs.sizes(), Vec::new());
        let [mut inputs, mut king_rows] = [(); 2].map(|()| Bags::with_capacity(examples.len() * 40));
        let (mut moves_of_position, mut rows) =
            (Bags::with_capacity(move_count), Bags::with_capacity(3 * move_count));
        let (mut biases, mut position_of_move) =
            (Vec::with_capacity(BIASES_PER_MOVE * move_count), Vec::with_capacity(move_count));
        let mut encoded_moves = EncodedMoves::new();
        let mut all_counts = Vec::with_capacity(examples.len() * sizes.counts);
        let (mut value_outputs, mut target_indices) = (Vec::new(), Vec::with_capacity(move_count));

        for (index, Example { position, wdl, policy, .. }) in examples.iter().enumerate() {
            let (threats, view) = (Threats::of(position), orientation.view(position));
            let features = shape.inputs.features((position, &threats, view));
            features.for_each_input(position.occupied(), sizes, |input| active.push(input));
            if shape.king_buckets > 1 {
                let (first, pieces) =
                    (shape.king_bucket(position, view) * PIECE_SQUARES, position.occupied().size());
                king_rows.push(active[..pieces].iter().map(|input| first + input / sizes.piece_states));
            }
            inputs.push(active.drain(..));
            all_counts.extend_from_slice(&features.counts.as_flattened()[..sizes.counts]);
            value_outputs.extend((0..3).map(|outcome| (output_bucket(position) * 3 + outcome) as i64));
            wdl_targets.row_mut(index).assign(&ArrayView1::from(&[wdl.win, wdl.draw, wdl.loss]));
            policy_targets.slice_mut(s![index, ..policy.len()]).assign(&ArrayView1::from(policy));

            let mut moves = MoveList::new();
            position.list_moves(threats.opponent.once, &mut moves);
            moves_of_position.push(position_of_move.len()..position_of_move.len() + policy.len());
            dispatch!(Level::new(), simd => encoded_moves.encode(simd, (position, &threats, view), &moves[..policy.len()]));
            for column in 0..policy.len() {
                let encoded = encoded_moves.get(column);
                rows.push(encoded.rows);
                biases.extend(encoded.biases.map(|bias| bias as i64));
                position_of_move.push(index as i32);
                target_indices.push((index * max_moves + column) as i64);
            }
        }
        Ok(Self {
            inputs_of_position: inputs.upload(device)?,
            positions_of_input: inputs.transposed(shape.matrix(Table::Input)[0]).upload(device)?,
            king_rows_of_position: king_rows.upload(device)?,
            positions_of_king_row: king_rows.transposed(shape.matrix(Table::King)[0]).upload(device)?,
            counts: upload_slice(&all_counts, device)?
                .f_view([examples.len() as i64, sizes.counts as i64])?
                .f_to_kind(Kind::Float)?,
            value_outputs: upload_slice(&value_outputs, device)?.f_view([-1, 3])?,
            wdl_targets: upload(&wdl_targets, device)?,
            moves_of_position: moves_of_position.upload(device)?,
            rows_of_move: rows.upload(device)?,
            moves_of_row: rows.transposed(MOVE_ROWS).upload(device)?,
            biases: upload_slice(&biases, device)?,
            position_of_move: upload_slice(&position_of_move, device)?,
            target_indices: upload_slice(&target_indices, device)?,
            policy_targets: upload(&policy_targets, device)?,
        })
    }
}

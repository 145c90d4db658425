//! A batch of positions as a residual network sees them.

use anyhow::Result;
use ndarray::{Array2, Array3, ArrayView1};
use tch::{Device, Kind as Precision, Tensor};

use crate::network::encoding::{BOARD_PLANES, GLOBAL_INPUTS, global_inputs, plane_bitboards};
use crate::network::torch::upload;
use crate::network::view::Orientation;
use crate::network::{Query, ResnetInputs};

pub(crate) struct Inputs {
    /// Batch × planes × 8 × 8, with the planes innermost in memory, as convolutions like it.
    pub(super) planes: Tensor,
    pub(super) global: Tensor,
    /// For each move of each position, 64 × origin + target; a pass is 0. Padded with 0.
    pub(super) moves: Tensor,
    /// 0 for a move, and for padding a logit that leaves it no probability.
    pub(super) padding: Tensor,
}

impl Inputs {
    pub fn new(
        queries: &[Query<'_>],
        set: ResnetInputs,
        orientation: Orientation,
        device: Device,
        precision: Precision,
    ) -> Result<Self> {
        let ResnetInputs::PiecesAndAttacks = set;
        let max_moves = queries.iter().map(|(_, moves)| moves.len()).max().unwrap_or(0).max(1);
        let mut planes = Array3::zeros((queries.len(), 64, BOARD_PLANES));
        let mut global = Array2::zeros((queries.len(), GLOBAL_INPUTS));
        let mut padding = Array2::from_elem((queries.len(), max_moves), -1e4);
        let mut indices = vec![0; queries.len() * max_moves];
        for (row, &(position, moves)) in queries.iter().enumerate() {
            let view = orientation.view(position);
            for (plane, squares) in plane_bitboards(position).enumerate() {
                for square in squares {
                    planes[[row, view.place(square), plane]] = 1.0;
                }
            }
            global.row_mut(row).assign(&ArrayView1::from(&global_inputs(position)));
            for (column, listed) in moves.iter().enumerate() {
                let index = view.place(listed.from()) * 64 + view.place(listed.to());
                indices[row * max_moves + column] = if listed.is_pass() { 0 } else { index as i64 };
                padding[[row, column]] = 0.0;
            }
        }
        Ok(Self {
            planes: upload(&planes, device)?
                .f_to_kind(precision)?
                .f_view([-1, 8, 8, BOARD_PLANES as i64])?
                .f_permute([0, 3, 1, 2])?,
            global: upload(&global, device)?.f_to_kind(precision)?,
            moves: Tensor::f_from_slice(&indices)?.f_view([-1, max_moves as i64])?.f_to_device(device)?,
            padding: upload(&padding, device)?,
        })
    }
}

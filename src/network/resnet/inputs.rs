//! A batch of positions as tensors on a device.

use anyhow::Result;
use tch::{Device, Kind as Precision, Tensor};

use super::encoded::Encoded;
use crate::network::encoding::{BOARD_PLANES, GLOBAL_INPUTS};
use crate::network::torch::upload_slice;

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
    /// The parts in turn, and then empty boards up to so many rows.
    pub fn new(parts: &[Encoded], rows: usize, device: Device, precision: Precision) -> Result<Self> {
        let batch = Encoded::joined(parts, rows);
        let moves =
            upload_slice(batch.moves(), device)?.f_view([rows as i64, -1])?.f_to_kind(Precision::Int64)?;
        let bytes =
            upload_slice(batch.planes.as_flattened().as_flattened(), device)?.f_to_kind(Precision::Int64)?;
        let bits_of_bytes: [u8; 256 * 8] =
            std::array::from_fn(|place| ((place / 8) >> (place % 8) & 1) as u8);
        Ok(Self {
            planes: upload_slice(&bits_of_bytes, device)?
                .f_to_kind(precision)?
                .f_view([256, 8])?
                .f_index_select(0, &bytes)?
                .f_view([-1, 8, 8, BOARD_PLANES as i64])?
                .f_permute([0, 3, 1, 2])?,
            global: upload_slice(batch.global.as_flattened(), device)?
                .f_to_kind(precision)?
                .f_view([-1, GLOBAL_INPUTS as i64])?,
            padding: moves.f_lt(0)?.f_to_kind(Precision::Float)?.f_mul_scalar_(-1e4)?,
            moves: moves.f_clamp_min(0)?,
        })
    }
}

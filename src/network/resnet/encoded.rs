//! Positions on their way to a residual network, and its outputs on their way back. Any thread can make
//! and read these, so the one that drives a device only has to copy them.

use anyhow::{Result, ensure};

use crate::game::MAX_MOVES;
use crate::network::encoding::{BOARD_PLANES, GLOBAL_INPUTS, global_inputs, plane_bitboards};
use crate::network::view::Orientation;
use crate::network::{Evaluation, Query, Wdl, softmax};

/// The widths that the rows of moves are padded to. MPS and cuDNN keep a plan for every shape.
const MOVE_COLUMNS: [usize; 3] = [64, 128, MAX_MOVES];
/// Fills a row after its last move.
const NO_MOVE: i16 = -1;

/// A batch of positions, or one thread's part of it.
#[derive(Default)]
pub(crate) struct Encoded {
    /// By position and square, a bit for each plane. The device unpacks them, which spares copying.
    pub(super) planes: Vec<[[u8; BOARD_PLANES / 8]; 64]>,
    pub(super) global: Vec<[f32; GLOBAL_INPUTS]>,
    /// For each move, 64 × origin + target; a pass is 0.
    moves: Vec<i16>,
    move_counts: Vec<usize>,
}

impl Encoded {
    pub fn new(queries: &[Query<'_>], orientation: Orientation) -> Self {
        let mut planes = vec![[[0; BOARD_PLANES / 8]; 64]; queries.len()];
        let mut moves = Vec::with_capacity(queries.iter().map(|(_, moves)| moves.len()).sum());
        for (&(position, legal), planes) in queries.iter().zip(&mut planes) {
            let view = orientation.view(position);
            for (plane, squares) in plane_bitboards(position).enumerate() {
                squares.for_each(|square| planes[view.place(square)][plane / 8] |= 1 << (plane % 8));
            }
            moves.extend(legal.iter().map(|listed| match listed.is_pass() {
                true => 0,
                false => (view.place(listed.from()) * 64 + view.place(listed.to())) as i16,
            }));
        }
        Self {
            planes,
            global: queries.iter().map(|(position, _)| global_inputs(position)).collect(),
            moves,
            move_counts: queries.iter().map(|(_, moves)| moves.len()).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.planes.len()
    }

    /// The parts as one batch of so many rows, with the same number of moves in each.
    pub fn joined(parts: &[Self], rows: usize) -> Self {
        let most = parts.iter().flat_map(|part| &part.move_counts).max().copied().unwrap_or(0);
        let columns = MOVE_COLUMNS.into_iter().find(|&columns| columns >= most).unwrap_or(most);
        let mut joined = Self {
            planes: Vec::with_capacity(rows),
            global: Vec::with_capacity(rows),
            moves: vec![NO_MOVE; rows * columns],
            move_counts: vec![columns; rows],
        };
        let mut move_rows = joined.moves.chunks_mut(columns);
        for part in parts {
            joined.planes.extend_from_slice(&part.planes);
            joined.global.extend_from_slice(&part.global);
            let mut start = 0;
            for (&count, row) in part.move_counts.iter().zip(&mut move_rows) {
                row[..count].copy_from_slice(&part.moves[start..start + count]);
                start += count;
            }
        }
        joined.planes.resize(rows, [[0; BOARD_PLANES / 8]; 64]);
        joined.global.resize(rows, [0.0; GLOBAL_INPUTS]);
        joined
    }

    /// Those of all positions, end to end.
    pub fn moves(&self) -> &[i16] {
        &self.moves
    }
}

/// The next batch size of 8, 12, 16, 24, 32 and so on, so that a GPU sees few shapes.
pub(crate) fn padded_rows(rows: usize) -> usize {
    let rows = rows.max(8);
    rows.next_multiple_of(1 << (rows.ilog2() - 1))
}

/// A row for each position: the logits of a win, a draw and a loss, and then of its moves.
pub(crate) struct Logits {
    pub values: Vec<f32>,
    pub columns: usize,
}

impl Logits {
    pub fn evaluation(&self, row: usize, moves: usize) -> Result<Evaluation> {
        let logits = &self.values[row * self.columns..][..3 + moves];
        ensure!(logits.iter().sum::<f32>().is_finite(), "the network's output is not a finite number");
        let (mut wdl, mut priors) = ([logits[0], logits[1], logits[2]], logits[3..].to_vec());
        softmax(&mut wdl);
        softmax(&mut priors);
        Ok(Evaluation { wdl: Wdl { win: wdl[0], draw: wdl[1], loss: wdl[2] }, priors })
    }
}

/// What turns a batch into logits: a network on its device, or a benchmark's stand-in for one.
pub(crate) trait Forward: Send {
    fn logits(&mut self, parts: &[Encoded]) -> Result<Logits>;
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::padded_rows;

    #[test]
    fn batches_of_any_size_have_few_shapes_and_waste_under_a_third() {
        let shapes: BTreeSet<usize> = (1..=4096).map(padded_rows).collect();
        assert_eq!(shapes.len(), 19);
        assert!((8..=4096).all(|rows| (rows..rows + rows / 2).contains(&padded_rows(rows))));
    }
}

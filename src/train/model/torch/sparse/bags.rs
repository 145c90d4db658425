//! Lists of table rows, one list for each output: the bags of Torch's `embedding_bag`.

use tch::{Device, TchError, Tensor};

use crate::network::torch::upload_slice;

/// The rows that each bag sums, laid end to end.
pub(super) struct Bags {
    rows: Vec<i32>,
    /// Where each bag starts, and last where the last one ends.
    bounds: Vec<i32>,
}

impl Bags {
    pub fn with_capacity(rows: usize) -> Self {
        Self { rows: Vec::with_capacity(rows), bounds: vec![0] }
    }

    pub fn push(&mut self, rows: impl IntoIterator<Item = usize>) {
        self.rows.extend(rows.into_iter().map(|row| row as i32));
        self.bounds.push(self.rows.len() as i32);
    }

    /// For each of a table's rows, the bags that hold it. Summing output gradients over these
    /// gives the table's gradient, several times faster than Torch's own backward pass, which sorts.
    pub fn transposed(&self, table_rows: usize) -> Self {
        let mut bounds = vec![0; table_rows + 1];
        for &row in &self.rows {
            bounds[row as usize + 1] += 1;
        }
        for row in 0..table_rows {
            bounds[row + 1] += bounds[row];
        }
        let (mut next, mut bags) = (bounds.clone(), vec![0; self.rows.len()]);
        for (bag, span) in self.bounds.windows(2).enumerate() {
            for &row in &self.rows[span[0] as usize..span[1] as usize] {
                bags[next[row as usize] as usize] = bag as i32;
                next[row as usize] += 1;
            }
        }
        Self { rows: bags, bounds }
    }

    pub fn upload(&self, device: Device) -> Result<BagTensors, TchError> {
        Ok(BagTensors {
            rows: upload_slice(&self.rows, device)?,
            bounds: upload_slice(&self.bounds, device)?,
        })
    }
}

pub(super) struct BagTensors {
    pub rows: Tensor,
    bounds: Tensor,
}

impl BagTensors {
    /// Each bag's sum of its rows of the table.
    pub fn sum(&self, table: &Tensor) -> Result<Tensor, TchError> {
        self.weighted_sum(table, &self.rows, None)
    }

    /// The same bags with other rows in their places, each with a weight.
    pub fn weighted_sum(
        &self,
        table: &Tensor,
        rows: &Tensor,
        weights: Option<&Tensor>,
    ) -> Result<Tensor, TchError> {
        Ok(Tensor::f_embedding_bag(table, rows, &self.bounds, false, 0, false, weights, true)?.0)
    }
}

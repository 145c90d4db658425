//! Lists of table rows, one list for each output: the sparse matrices of a batch.

use tch::{Device, Tensor};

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

    pub fn upload(&self, device: Device) -> BagTensors {
        let tensor = |values: &[i32]| Tensor::from_slice(values).to_device(device);
        BagTensors { rows: tensor(&self.rows), bounds: tensor(&self.bounds) }
    }
}

pub(super) struct BagTensors {
    pub rows: Tensor,
    bounds: Tensor,
}

impl BagTensors {
    /// Each bag's sum of its rows of the table.
    pub fn sum(&self, table: &Tensor) -> Tensor {
        self.weighted_sum(table, &self.rows, None)
    }

    /// The same bags with other rows in their places, each with a weight.
    pub fn weighted_sum(&self, table: &Tensor, rows: &Tensor, weights: Option<&Tensor>) -> Tensor {
        Tensor::embedding_bag(table, rows, &self.bounds, false, 0, false, weights, true).0
    }
}

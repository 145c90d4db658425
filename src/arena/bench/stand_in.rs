//! A stand-in for a GPU, which shows how fast our side of batched self-play is.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::RngExt;

use crate::network::resnet::encoded::{Encoded, Forward, Logits, padded_rows};
use crate::support::random;

/// Far less than a real network takes, so that our side is the limit.
const TIME_PER_BATCH: Duration = Duration::from_micros(100);
const MADE_UP_LOGITS: usize = 1 << 16;

/// It copies a batch as for a device, waits a fixed time, and answers with made-up logits.
pub(super) struct StandIn {
    logits: Vec<f32>,
    batches: usize,
}

impl StandIn {
    /// The logits are spread about as a trained network's, so that the trees have their usual depth.
    pub fn new() -> Self {
        let mut random = random::stream(0, 0);
        Self {
            logits: (0..MADE_UP_LOGITS).map(|_| 4.0 * random.random::<f32>().powi(4)).collect(),
            batches: 0,
        }
    }
}

impl Forward for StandIn {
    fn logits(&mut self, parts: &[Encoded]) -> Result<Logits> {
        let (started, rows) = (Instant::now(), padded_rows(parts.iter().map(Encoded::len).sum()));
        let columns = 3 + black_box(Encoded::joined(parts, rows)).moves().len() / rows;
        let mut values = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            let first = random::scramble((self.batches + row) as u64) as usize % (MADE_UP_LOGITS - columns);
            values.extend_from_slice(&self.logits[first..first + columns]);
            values[row * columns..][..3].iter_mut().for_each(|logit| *logit /= 20.0);
        }
        self.batches += rows;
        std::thread::sleep(TIME_PER_BATCH.saturating_sub(started.elapsed()));
        Ok(Logits { values, columns })
    }
}

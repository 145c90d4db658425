//! Evaluating batches of positions with a residual network.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use super::ResnetShape;
use super::encoded::{Encoded, Forward, Logits, padded_rows};
use super::inputs::Inputs;
use super::tower::{Tower, precision_on};
use crate::network::torch::{SIZE_SETTINGS, on_device, to_array, use_threads};
use crate::network::view::Orientation;
use crate::network::{Evaluation, Evaluator, Network, Query};

/// What to lower when the batches of leaves do not fit on a device.
const LEAF_SETTINGS: &str = "--threads, or selfplay.games_in_flight in training or --concurrency in a match";

/// A copy of a network's weights on a device, for one thread at a time.
pub(crate) struct ResnetEvaluator {
    tower: Tower,
    orientation: Orientation,
    device: Device,
    precision: Kind,
    /// What libtorch may use on a CPU.
    pub threads: usize,
}

impl ResnetEvaluator {
    pub fn new(network: &Network, shape: ResnetShape, device: Device) -> Result<Self> {
        let precision = precision_on(device);
        let tower =
            on_device(device, SIZE_SETTINGS, || Tower::new(shape, network.tensors(), device, precision))?;
        Ok(Self { tower, orientation: Orientation::of(&network.info().rules), device, precision, threads: 1 })
    }

    /// For a benchmark: a function that makes libtorch's forward pass alone, and waits for it.
    pub fn bare_forward(self, queries: &[Query<'_>]) -> Result<impl Fn() -> Result<f64> + use<>> {
        let inputs = on_device(self.device, LEAF_SETTINGS, || {
            self.inputs(&[Encoded::new(queries, self.orientation)])
        })?;
        Ok(move || {
            on_device(self.device, LEAF_SETTINGS, || Ok(self.forward(&inputs)?.0.f_double_value(&[0, 0])?))
        })
    }

    /// On a CPU, the rows that pad a batch would cost more than a new shape does.
    fn inputs(&self, parts: &[Encoded]) -> Result<Inputs> {
        let rows = parts.iter().map(Encoded::len).sum();
        let rows = if self.device == Device::Cpu { rows } else { padded_rows(rows) };
        Inputs::new(parts, rows, self.device, self.precision)
    }

    fn forward(&self, inputs: &Inputs) -> Result<(Tensor, Tensor)> {
        use_threads(self.threads);
        Ok(tch::no_grad(|| self.tower.forward(inputs))?)
    }
}

impl Forward for ResnetEvaluator {
    fn logits(&mut self, parts: &[Encoded]) -> Result<Logits> {
        let attempt = || {
            let (wdl, moves) = self.forward(&self.inputs(parts)?)?;
            // One copy from the device, and so one wait for it.
            to_array(&Tensor::f_cat(&[wdl, moves], 1)?)
        };
        let outputs = on_device(self.device, LEAF_SETTINGS, attempt)?;
        Ok(Logits { columns: outputs.shape[1], values: outputs.values })
    }
}

impl Evaluator for ResnetEvaluator {
    fn evaluate(&mut self, queries: &[Query<'_>]) -> Result<Vec<Evaluation>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let logits = self.logits(&[Encoded::new(queries, self.orientation)])?;
        queries.iter().enumerate().map(|(row, (_, moves))| logits.evaluation(row, moves.len())).collect()
    }

    fn max_batch(&self) -> usize {
        if self.device == Device::Cpu { 32 } else { 256 }
    }
}

//! Evaluating batches of positions with a residual network.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use super::ResnetShape;
use super::inputs::Inputs;
use super::tower::{Tower, precision_on};
use crate::network::torch::{naming_memory_setting, to_array};
use crate::network::view::Orientation;
use crate::network::{Evaluation, Evaluator, Network, Query, Wdl};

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
        let tower = Tower::new(shape, network.tensors(), device, precision);
        let tower = naming_memory_setting("network.channels or network.blocks", tower)?;
        Ok(Self { tower, orientation: Orientation::of(&network.info().rules), device, precision, threads: 1 })
    }

    pub fn inputs(&self, queries: &[Query<'_>]) -> Result<Inputs> {
        Inputs::new(queries, self.orientation, self.device, self.precision)
    }

    /// libtorch's part alone.
    pub fn forward(&self, inputs: &Inputs) -> Result<(Tensor, Tensor)> {
        // Setting the count empties libtorch's caches, so it is done only when it differs.
        if tch::get_num_threads() != self.threads as i32 {
            tch::set_num_threads(self.threads as i32);
        }
        Ok(tch::no_grad(|| self.tower.forward(inputs))?)
    }
}

impl Evaluator for ResnetEvaluator {
    fn evaluate(&mut self, queries: &[Query<'_>]) -> Result<Vec<Evaluation>> {
        let attempt = || {
            let (wdl, moves) = self.forward(&self.inputs(queries)?)?;
            // One copy from the device, and so one wait for it.
            to_array(&Tensor::f_cat(&[wdl.f_softmax(1, None)?, moves.f_softmax(1, None)?], 1)?)
        };
        let outputs = naming_memory_setting("selfplay.games_in_flight or threads", attempt())?;
        anyhow::ensure!(
            outputs.values.iter().all(|value| value.is_finite()),
            "the network's output is not a finite number"
        );
        let evaluation = |(row, (_, moves)): (&[f32], &Query<'_>)| Evaluation {
            wdl: Wdl { win: row[0], draw: row[1], loss: row[2] },
            priors: row[3..3 + moves.len()].to_vec(),
        };
        Ok(outputs.values.chunks(outputs.shape[1]).zip(queries).map(evaluation).collect())
    }

    fn max_batch(&self) -> usize {
        if self.device == Device::Cpu { 32 } else { 256 }
    }
}

//! The network under training, on the backend that suits it.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tch::Device;

use super::adamw::Update;
use super::torch::TorchModel;
use super::{Losses, Model};
use crate::network::Checkpoint;
use crate::network::tensors::Tensors;
use crate::train::config::settings::Training;
use crate::train::data::window::Batch;

/// What computes a training step.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Backend {
    /// Our own kernels for a sparse network on the CPU, and otherwise Torch.
    #[default]
    Auto,
    Torch,
}

pub(crate) struct Learner {
    model: Box<dyn Model>,
    pub steps: u64,
}

impl Learner {
    pub fn new(start: &Checkpoint, device: Device) -> Result<Self> {
        Ok(Self { model: Box::new(TorchModel::new(start, device)?), steps: 0 })
    }

    /// One step on a batch. A loss that is not finite changes no weight.
    pub(super) fn step(
        &mut self,
        batch: &Batch<'_>,
        training: &Training,
        learning_rate: f64,
    ) -> Result<Losses> {
        let update = Update::new(self.steps + 1, learning_rate, training.weight_decay);
        let losses = self.model.step(batch, training.policy_weight, &update)?;
        self.steps += 1;
        Ok(losses)
    }

    /// The tensors of a checkpoint.
    pub fn export(&self) -> Result<Tensors> {
        self.model.export()
    }

    /// Everything that [`Learner::restore`] needs.
    pub fn state(&self) -> Result<Tensors> {
        self.model.state()
    }

    pub fn restore(&mut self, state: &Tensors, steps: u64) -> Result<()> {
        self.model.restore(state).context("cannot resume from the trainer's state")?;
        self.steps = steps;
        Ok(())
    }
}

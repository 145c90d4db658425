//! The network under training, on the backend that suits it.

use anyhow::{Context, Result, ensure};
use tch::Device;

use super::adamw::Update;
use super::native::NativeModel;
use super::torch::TorchModel;
use super::{Losses, Model, Objective};
use crate::network::tensors::{MAX_WEIGHT, Tensors};
use crate::network::view::Orientation;
use crate::network::{Architecture, Checkpoint};
use crate::train::config::settings::{Backend, Training, ValueTarget};
use crate::train::data::window::Batch;

/// A larger weight means that training has diverged. The sum of two is within what a checkpoint may hold.
const MAX_SOUND_WEIGHT: f32 = MAX_WEIGHT / 2.0;

pub(crate) struct Learner {
    model: Box<dyn Model>,
    pub steps: u64,
    /// Those that another optimiser took, before the network grew.
    pub earlier_steps: u64,
    has_own_threads: bool,
}

impl Learner {
    pub fn new(start: &Checkpoint, device: Device, backend: Backend) -> Result<Self> {
        let native_shape = match (start.info.architecture, device, backend) {
            (Architecture::Sparse(shape), Device::Cpu, Backend::Auto) if NativeModel::suits_processor() => {
                Some(shape)
            }
            _ => None,
        };
        let model: Box<dyn Model> = match native_shape {
            Some(shape) => {
                Box::new(NativeModel::new(shape, &start.tensors, Orientation::of(&start.info.rules))?)
            }
            None => Box::new(TorchModel::new(start, device)?),
        };
        Ok(Self {
            model,
            steps: 0,
            earlier_steps: 0,
            has_own_threads: device == Device::Cpu && native_shape.is_none(),
        })
    }

    /// Whether Torch computes on the CPU. Its threads spin, so nothing else should run meanwhile.
    pub fn has_own_threads(&self) -> bool {
        self.has_own_threads
    }

    /// One step on a batch. A loss that is not finite changes no weight.
    pub(super) fn step(
        &mut self,
        batch: &Batch<'_>,
        training: &Training,
        value: ValueTarget,
        learning_rate: f64,
    ) -> Result<Losses> {
        let update = Update::new(self.steps - self.earlier_steps + 1, learning_rate, training.weight_decay);
        // A backend divides the policy's loss by the whole batch.
        let share = batch.policy_share();
        let objective = Objective { policy_weight: training.policy_weight / share, value };
        let losses = self.model.step(batch, objective, &update)?;
        self.steps += 1;
        Ok(Losses { policy: losses.policy / share, ..losses })
    }

    /// The losses on a batch, from which nothing is learned.
    pub(super) fn losses(&mut self, batch: &Batch<'_>) -> Result<Losses> {
        self.model.losses(batch)
    }

    /// The tensors of a checkpoint.
    pub fn export(&self) -> Result<Tensors> {
        self.model.export()
    }

    /// Everything that [`Learner::restore`] needs. A state that could not be resumed is an error.
    pub fn state(&self) -> Result<Tensors> {
        let state = self.model.state()?;
        for (name, array) in state.iter().filter(|(name, _)| name.starts_with("weights/")) {
            ensure!(
                array.values.iter().all(|weight| weight.abs() <= MAX_SOUND_WEIGHT),
                "training has diverged: {name} is no longer within ±{MAX_SOUND_WEIGHT}; the last saved state is \
                 intact, so resume with a lower training.learning_rate"
            );
        }
        Ok(state)
    }

    pub fn restore(&mut self, state: &Tensors, steps: u64, earlier_steps: u64) -> Result<()> {
        self.model.restore(state).context("cannot resume from the trainer's state")?;
        (self.steps, self.earlier_steps) = (steps, earlier_steps.min(steps));
        Ok(())
    }
}

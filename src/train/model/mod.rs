//! The training step: gradients of the losses, and AdamW.

mod adamw;
pub(super) mod learner;
mod native;
mod sparse_parameters;
mod torch;
mod training_loop;

use anyhow::{Result, ensure};

pub(crate) use learner::Learner;
pub(crate) use torch::differences_from_cpu;
pub(crate) use training_loop::{LossTotals, TrainingLoop};

use crate::network::tensors::Tensors;
use crate::train::config::settings::ValueTarget;
use crate::train::data::window::{Batch, Example};

/// Mean cross-entropies over a batch.
#[derive(Clone, Copy, Debug, Default)]
struct Losses {
    value: f64,
    policy: f64,
}

impl Losses {
    fn ensure_finite(self) -> Result<()> {
        let Self { value, policy } = self;
        ensure!(
            (value + policy).is_finite(),
            "the loss is no longer a finite number (value {value}, policy {policy}); the last saved state is \
             intact, so resume with a lower training.learning_rate"
        );
        Ok(())
    }
}

/// What each part of the losses counts for in the gradients. The losses that are reported are plain means.
#[derive(Clone, Copy, Debug)]
struct Objective {
    policy_weight: f64,
    value: ValueTarget,
}

impl Objective {
    const PLAIN: Self = Self { policy_weight: 1.0, value: ValueTarget::PLAIN };

    #[inline(always)]
    fn value_weight(&self, example: &Example) -> f32 {
        if example.is_tactical { self.value.tactical_weight } else { 1.0 }
    }
}

/// A network's trainable parameters with their AdamW moments, on one backend.
trait Model: Send {
    /// The losses on a batch, from which nothing is learned.
    fn losses(&mut self, batch: &Batch<'_>) -> Result<Losses>;

    /// One step on a batch. A loss that is not finite changes no weight.
    fn step(&mut self, batch: &Batch<'_>, objective: Objective, update: &adamw::Update) -> Result<Losses>;

    /// The tensors of a checkpoint.
    fn export(&self) -> Result<Tensors>;

    /// The parameters and their moments, named by [`adamw::state_names`].
    fn state(&self) -> Result<Tensors>;

    /// Takes over the [`Model::state`] of any backend.
    fn restore(&mut self, state: &Tensors) -> Result<()>;
}

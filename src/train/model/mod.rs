//! What the trainer needs of a Torch model.

pub(super) mod course;
pub(super) mod learner;
pub(super) mod resnet;
pub(super) mod sparse;

use anyhow::Result;
use tch::{Kind, Tensor};

use crate::network::tensors::Tensors;
use crate::train::data::window::Example;

/// Mean cross-entropies over a batch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Losses {
    pub value: f64,
    pub policy: f64,
}

/// A network as Torch trains it.
pub(crate) trait Model: Send {
    /// Every tensor that training changes, by name.
    fn parameters(&self) -> Vec<(String, Tensor)>;

    /// What the learning rate is multiplied by for a parameter.
    fn pace(&self, _name: &str) -> f64 {
        1.0
    }

    /// The losses on a batch, and a gradient for each parameter in turn.
    fn gradients(&mut self, batch: &[Example], policy_weight: f64) -> Result<(Losses, Vec<Tensor>)>;

    /// The tensors of a checkpoint.
    fn export(&self) -> Result<Tensors>;
}

/// The mean cross-entropy of rows of logits against rows of probabilities.
pub(crate) fn cross_entropy(logits: &Tensor, targets: &Tensor) -> Tensor {
    -(logits.log_softmax(1, Kind::Float) * targets).sum(Kind::Float) / logits.size()[0]
}

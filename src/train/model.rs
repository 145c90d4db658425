//! What the trainer needs of a Torch model, and moving numbers into and out of Torch.

use anyhow::Result;
use ndarray::{ArrayBase, Data, Dimension};
use tch::{Device, Kind, Tensor};

use super::window::Example;
use crate::network::tensors::{Array, Tensors};

/// Mean cross-entropies over a batch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Losses {
    pub value: f64,
    pub policy: f64,
}

/// A network as Torch trains it.
pub(super) trait Model: Send {
    /// Every tensor that training changes, by name.
    fn parameters(&self) -> Vec<(String, Tensor)>;

    /// The losses on a batch, and a gradient for each parameter in turn. A parameter that the
    /// optimiser must leave alone has none.
    fn gradients(&mut self, batch: &[Example], policy_weight: f64) -> Result<(Losses, Vec<Option<Tensor>>)>;

    /// The tensors of a checkpoint.
    fn export(&self) -> Result<Tensors>;
}

pub(super) fn to_tensor(array: &Array, device: Device) -> Result<Tensor> {
    let shape: Vec<i64> = array.shape.iter().map(|&size| size as i64).collect();
    Ok(Tensor::f_from_slice(&array.values)?.f_view(shape.as_slice())?.f_to_device(device)?)
}

pub(super) fn to_array(tensor: &Tensor) -> Result<Array> {
    let mut values = vec![0.0; tensor.numel()];
    tensor
        .detach()
        .f_to_device(Device::Cpu)?
        .f_to_kind(Kind::Float)?
        .f_contiguous()?
        .f_copy_data(&mut values, tensor.numel())?;
    Ok(Array { shape: tensor.size().into_iter().map(|size| size as usize).collect(), values })
}

/// A batch's array as a tensor. tch is built on an older ndarray, so the values go as a slice.
pub(super) fn upload<S: Data<Elem = f32>, D: Dimension>(
    array: &ArrayBase<S, D>,
    device: Device,
) -> Result<Tensor> {
    to_tensor(&Array { shape: array.shape().to_vec(), values: array.iter().copied().collect() }, device)
}

/// The mean cross-entropy of rows of logits against rows of probabilities.
pub(super) fn cross_entropy(logits: &Tensor, targets: &Tensor) -> Tensor {
    -(logits.log_softmax(1, Kind::Float) * targets).sum(Kind::Float) / logits.size()[0]
}

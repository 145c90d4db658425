//! Training in Torch: residual networks, GPUs, and the reference for our own CPU step.
//!
//! Only tch's fallible `f_` calls are used, since the others panic when memory runs out. AdamW is
//! written out because tch cannot save the state of its own.

mod resnet;
mod sparse;

use anyhow::Result;
use resnet::TrainableResnet;
pub(crate) use resnet::differences_from_cpu;
use sparse::TrainableSparse;
use tch::{Device, Kind, TchError, Tensor};

use super::adamw::{MEAN_DECAY, MIN_MEAN, MIN_SQUARES, ParameterGroup, SQUARES_DECAY, Update, state_names};
use super::{Losses, Model, Objective};
use crate::network::tensors::{Tensors, shaped_within};
use crate::network::torch::{BATCH_SETTING, SIZE_SETTINGS, on_device, to_array, upload_slice};
use crate::network::view::Orientation;
use crate::network::{Architecture, Checkpoint};
use crate::train::data::window::{Batch, Example};

/// A family of networks as Torch differentiates it.
trait Trainable: Send {
    /// Every tensor that training changes, by name.
    fn parameters(&self) -> Vec<(&str, &Tensor, ParameterGroup)>;

    /// A parameter, or one of its moments, as the tensors that a trainer state holds. They share its memory.
    fn stored_parts(&self, name: &str, values: &Tensor) -> Result<Vec<(String, Tensor)>> {
        Ok(vec![(name.to_owned(), values.shallow_clone())])
    }

    /// The losses on a batch, and a gradient for each parameter in turn.
    fn gradients(&mut self, batch: &[Example], objective: Objective) -> Result<(Losses, Vec<Tensor>)>;

    /// The tensors of a checkpoint.
    fn export(&self) -> Result<Tensors>;
}

/// The mean cross-entropy of rows of logits against rows of probabilities.
fn cross_entropy(logits: &Tensor, targets: &Tensor) -> Result<Tensor, TchError> {
    logits.f_log_softmax(1, Kind::Float)?.f_mul(targets)?.f_sum(Kind::Float)?.f_div_scalar(-logits.size()[0])
}

/// The targets of the value, each times what its loss counts for. The cross-entropy against them is the
/// weighted one.
fn weighted_targets(
    logits: &Tensor,
    targets: &Tensor,
    batch: &[Example],
    objective: Objective,
) -> Result<Tensor> {
    let weights: Vec<f32> = batch.iter().map(|example| objective.value_weight(example)).collect();
    let errors = logits.f_detach()?.f_softmax(1, Kind::Float)?.f_sub(targets)?;
    let errors = errors.f_select(1, 0)?.f_sub(&errors.f_select(1, 2)?)?.f_abs()?;
    let most = f64::from(objective.value.max_error);
    let damping = errors.f_clamp_min(most)?.f_reciprocal()?.f_mul_scalar(most)?;
    Ok(targets.f_mul(&damping.f_mul(&upload_slice(&weights, logits.device())?)?.f_unsqueeze(1)?)?)
}

struct Parameter {
    name: String,
    group: ParameterGroup,
    weights: Tensor,
    /// The running mean of the gradient.
    mean: Tensor,
    /// The decaying sum of its square.
    squares: Tensor,
}

impl Parameter {
    fn new((name, weights, group): (&str, &Tensor, ParameterGroup)) -> Result<Self> {
        let (mean, squares) = (weights.f_zeros_like()?, weights.f_zeros_like()?);
        Ok(Self { name: name.to_owned(), group, weights: weights.shallow_clone(), mean, squares })
    }

    fn apply(&mut self, gradient: &Tensor, update: &Update) -> Result<()> {
        let Self { weights, mean, squares, group, .. } = self;
        let update = update.scaled(group.multiplier);
        let _ = mean.f_lerp_(gradient, 1.0 - MEAN_DECAY)?;
        let _ = squares.f_mul_scalar_(SQUARES_DECAY)?.f_addcmul_(gradient, gradient)?;
        let divisor = squares.f_sqrt()?.f_add_scalar_(update.epsilon)?.f_div_scalar_(-update.step_size)?;
        let _ = weights.f_addcdiv_(mean, &divisor)?;
        if let Some(factor) = update.decay_factor() {
            let _ = weights.f_mul_scalar_(factor)?;
            let _ = mean.f_mul_(&mean.f_abs()?.f_gt(MIN_MEAN)?)?;
            let _ = squares.f_clamp_min_(MIN_SQUARES)?;
        }
        let _ = weights.f_clamp_(-group.limit, group.limit)?;
        Ok(())
    }
}

pub(super) struct TorchModel {
    network: Box<dyn Trainable>,
    parameters: Vec<Parameter>,
    device: Device,
}

impl TorchModel {
    pub fn new(start: &Checkpoint, device: Device) -> Result<Self> {
        on_device(device, SIZE_SETTINGS, || {
            let (tensors, orientation) = (&start.tensors, Orientation::of(&start.info.rules));
            let network: Box<dyn Trainable> = match start.info.architecture {
                Architecture::Sparse(shape) => {
                    Box::new(TrainableSparse::new(shape, tensors, orientation, device)?)
                }
                Architecture::Resnet(shape) => {
                    Box::new(TrainableResnet::new(shape, tensors, orientation, device)?)
                }
            };
            let parameters = network.parameters().into_iter().map(Parameter::new).collect::<Result<_>>()?;
            Ok(Self { network, parameters, device })
        })
    }

    fn state_tensors(&self) -> Result<Vec<(String, Tensor)>> {
        let mut tensors = Vec::new();
        for Parameter { name, weights, mean, squares, .. } in &self.parameters {
            for (place, values) in [weights, mean, squares].into_iter().enumerate() {
                let parts = self.network.stored_parts(name, values)?.into_iter();
                tensors.extend(parts.map(|(name, part)| (state_names(&name)[place].clone(), part)));
            }
        }
        Ok(tensors)
    }
}

impl Model for TorchModel {
    fn losses(&mut self, batch: &Batch<'_>) -> Result<Losses> {
        let examples = batch.examples(0..batch.len());
        on_device(self.device, BATCH_SETTING, || Ok(self.network.gradients(&examples, Objective::PLAIN)?.0))
    }

    fn step(&mut self, batch: &Batch<'_>, objective: Objective, update: &Update) -> Result<Losses> {
        let examples = batch.examples(0..batch.len());
        on_device(self.device, BATCH_SETTING, || {
            let (losses, gradients) = self.network.gradients(&examples, objective)?;
            losses.ensure_finite()?;
            let _guard = tch::no_grad_guard();
            for (parameter, gradient) in self.parameters.iter_mut().zip(gradients) {
                parameter.apply(&gradient, update)?;
            }
            Ok(losses)
        })
    }

    fn export(&self) -> Result<Tensors> {
        on_device(self.device, SIZE_SETTINGS, || tch::no_grad(|| self.network.export()))
    }

    fn state(&self) -> Result<Tensors> {
        on_device(self.device, SIZE_SETTINGS, || {
            self.state_tensors()?.into_iter().map(|(name, tensor)| Ok((name, to_array(&tensor)?))).collect()
        })
    }

    fn restore(&mut self, state: &Tensors) -> Result<()> {
        let _guard = tch::no_grad_guard();
        on_device(self.device, SIZE_SETTINGS, || {
            for (name, mut tensor) in self.state_tensors()? {
                let shape: Vec<usize> = tensor.size().into_iter().map(|size| size as usize).collect();
                tensor.f_copy_(
                    &Tensor::f_from_slice(shaped_within(state, &name, &shape, f32::MAX)?)?
                        .f_view_as(&tensor)?,
                )?;
            }
            Ok(())
        })
    }
}

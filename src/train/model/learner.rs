//! A model with its optimiser. AdamW is written out here because tch cannot save its own.

use anyhow::{Context, Result, ensure};
use tch::{Device, Tensor};

use super::resnet::ResnetModel;
use super::sparse::SparseModel;
use super::{Losses, Model};
use crate::network::tensors::Tensors;
use crate::network::torch::{naming_memory_setting, to_array, to_tensor};
use crate::network::view::Orientation;
use crate::network::{Architecture, Checkpoint};
use crate::train::config::settings::Training;
use crate::train::data::window::Example;

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;
/// The step size rises over this many first steps, while the squares are still rough.
const WARM_UP_STEPS: f64 = 30.0;
/// Weight decay and other passes over all the weights are made once in so many steps.
const STEPS_PER_SWEEP: u64 = 16;

struct Parameter {
    name: String,
    weights: Tensor,
    pace: f64,
    /// The running mean of the gradient.
    mean: Tensor,
    /// The decaying sum of its square.
    squares: Tensor,
}

impl Parameter {
    fn parts(&self) -> [(String, Tensor); 3] {
        let parts = [("weights", &self.weights), ("mean", &self.mean), ("squares", &self.squares)];
        parts.map(|(part, tensor)| (format!("{part}/{}", self.name), tensor.shallow_clone()))
    }
}

pub(crate) struct Learner {
    model: Box<dyn Model>,
    parameters: Vec<Parameter>,
    pub steps: u64,
}

impl Learner {
    pub fn new(start: &Checkpoint, device: Device) -> Result<Self> {
        let orientation = Orientation::of(&start.info.rules);
        let model: Box<dyn Model> = match start.info.architecture {
            Architecture::Sparse(_) => Box::new(SparseModel::new(&start.tensors, orientation, device)?),
            Architecture::Resnet(shape) => {
                Box::new(ResnetModel::new(shape, &start.tensors, orientation, device)?)
            }
        };
        let parameter = |(name, weights): (String, Tensor)| Parameter {
            pace: model.pace(&name),
            name,
            mean: weights.zeros_like(),
            squares: weights.zeros_like(),
            weights,
        };
        Ok(Self { parameters: model.parameters().into_iter().map(parameter).collect(), model, steps: 0 })
    }

    /// One step on a batch. A loss that is not finite changes no weight.
    pub fn step(&mut self, batch: &[Example], settings: &Training, learning_rate: f64) -> Result<Losses> {
        let (losses, gradients) =
            naming_memory_setting("training.batch", self.model.gradients(batch, settings.policy_weight))?;
        ensure!(
            (losses.value + losses.policy).is_finite(),
            "the loss is no longer a finite number (value {}, policy {}); the last saved state is intact, \
             so resume with a lower training.learning_rate",
            losses.value,
            losses.policy
        );
        self.steps += 1;
        let steps = self.steps as f64;
        let rate = learning_rate * (steps / WARM_UP_STEPS).min(1.0);
        // Both corrections for the zero start, and the sum's scale, go into two numbers.
        let root_scale = ((1.0 - SQUARE_DECAY) / (1.0 - SQUARE_DECAY.powf(steps))).sqrt();
        let divisor = -root_scale * (1.0 - MEAN_DECAY.powf(steps)) / rate.max(1e-12);
        let _guard = tch::no_grad_guard();
        for (Parameter { weights, pace, mean, squares, .. }, gradient) in
            self.parameters.iter_mut().zip(gradients)
        {
            let _ = mean.f_lerp_(&gradient, 1.0 - MEAN_DECAY)?;
            let _ = squares.f_mul_scalar_(SQUARE_DECAY)?.f_addcmul_(&gradient, &gradient)?;
            let spread =
                squares.f_sqrt()?.f_add_scalar_(EPSILON / root_scale)?.f_mul_scalar_(divisor / *pace)?;
            let _ = weights.f_addcdiv_(mean, &spread)?;
            if self.steps.is_multiple_of(STEPS_PER_SWEEP) {
                let _ = weights.f_mul_scalar_(
                    (1.0 - rate * *pace * settings.weight_decay).powi(STEPS_PER_SWEEP as i32),
                )?;
                // Moments of unused rows would decay into subnormal floats, which are very slow.
                let _ = mean.f_mul_(&mean.f_abs()?.f_gt(1e-25)?)?;
                let _ = squares.f_clamp_min_(1e-30)?;
            }
        }
        Ok(losses)
    }

    /// The tensors of a checkpoint.
    pub fn export(&self) -> Result<Tensors> {
        tch::no_grad(|| self.model.export())
    }

    /// Everything that [`Learner::restore`] needs.
    pub fn state(&self) -> Result<Tensors> {
        let parts = self.parameters.iter().flat_map(Parameter::parts);
        parts.map(|(name, tensor)| Ok((name, to_array(&tensor)?))).collect()
    }

    pub fn restore(&mut self, state: &Tensors, steps: u64) -> Result<()> {
        let _guard = tch::no_grad_guard();
        for (name, mut tensor) in self.parameters.iter().flat_map(Parameter::parts) {
            let stored =
                state.get(&name).with_context(|| format!("the trainer's state has no tensor {name}"))?;
            tensor.f_copy_(&to_tensor(stored, Device::Cpu)?)?;
        }
        self.steps = steps;
        Ok(())
    }
}

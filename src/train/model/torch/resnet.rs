//! Training the residual network, in mixed precision on a GPU.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ndarray::{Array2, ArrayView1, s};
use tch::{Device, Kind, Tensor};

use super::{Losses, Objective, Trainable, cross_entropy, weighted_targets};
use crate::network::resnet::encoded::Encoded;
use crate::network::resnet::inputs::Inputs;
use crate::network::resnet::tower::{Tower, precision_on};
use crate::network::tensors::Tensors;
use crate::network::torch::{BATCH_SETTING, on_device, sizes, to_array, upload, upload_slice};
use crate::network::view::Orientation;
use crate::network::{Network, ResnetShape};
use crate::train::data::window::Example;
use crate::train::model::adamw::{ParameterGroup, UNCLIPPED};

/// Dynamic loss scaling. The loss is multiplied by `factor` while it is differentiated, or half
/// precision would lose the small gradients.
struct LossScale {
    factor: f64,
    steps_since_change: u32,
}

impl LossScale {
    const MAX: f64 = 65_536.0;
    const GROWTH_INTERVAL: u32 = 2000;

    fn new(factor: f64) -> Self {
        Self { factor, steps_since_change: 0 }
    }

    fn after_overflow(&mut self) -> Result<()> {
        ensure!(
            self.factor > 1.0,
            "the gradients overflow half precision; the last saved state is intact, so resume with a lower \
             training.learning_rate"
        );
        *self = Self::new(self.factor / 2.0);
        Ok(())
    }

    fn after_step(&mut self) {
        self.steps_since_change += 1;
        if self.steps_since_change == Self::GROWTH_INTERVAL {
            *self = Self::new((2.0 * self.factor).min(Self::MAX));
        }
    }
}

pub(super) struct TrainableResnet {
    shape: ResnetShape,
    /// All of them end to end, since a GPU takes longer to start an operation on a layer than to do it.
    /// They stay in full precision, whatever the passes compute in.
    weights: Tensor,
    /// The name and the shape of each tensor in turn.
    layout: Vec<(String, Vec<i64>)>,
    orientation: Orientation,
    device: Device,
    precision: Kind,
    loss_scale: LossScale,
}

impl TrainableResnet {
    pub fn new(
        shape: ResnetShape,
        tensors: &Tensors,
        orientation: Orientation,
        device: Device,
    ) -> Result<Self> {
        let values: Vec<f32> = tensors.values().flat_map(|array| array.values.iter().copied()).collect();
        let layout = tensors.iter().map(|(name, array)| (name.clone(), sizes(&array.shape))).collect();
        let (precision, loss_scale) = (precision_on(device), LossScale::new(LossScale::MAX));
        let weights = upload_slice(&values, device)?;
        Ok(Self { shape, weights, layout, orientation, device, precision, loss_scale })
    }

    /// Views of values that are laid out like the weights.
    fn by_name(&self, values: &Tensor) -> Result<BTreeMap<String, Tensor>> {
        let lengths: Vec<i64> = self.layout.iter().map(|(_, shape)| shape.iter().product()).collect();
        let parts = self.layout.iter().zip(values.f_split_with_sizes(lengths, 0)?);
        parts.map(|((name, shape), part)| Ok((name.clone(), part.f_view(shape.as_slice())?))).collect()
    }

    fn logits(&self, weights: &Tensor, batch: &[Example]) -> Result<(Tensor, Tensor)> {
        let moves: Vec<_> = batch.iter().map(|example| example.position.legal_moves()).collect();
        let queries: Vec<_> = batch
            .iter()
            .zip(&moves)
            .map(|(example, moves)| (&example.position, &moves[..example.policy.len()]))
            .collect();
        let parts = [Encoded::new(&queries, self.orientation)];
        let tower = Tower { shape: self.shape, weights: self.by_name(weights)? };
        Ok(tower.forward(&Inputs::new(&parts, batch.len(), self.device, self.precision)?)?)
    }

    /// The losses, and the gradient of their weighted sum times `scale`.
    fn scaled_gradient(
        &self,
        batch: &[Example],
        objective: Objective,
        scale: f64,
    ) -> Result<(Losses, Tensor)> {
        let weights = self.weights.f_to_kind(self.precision)?.f_detach()?.f_set_requires_grad(true)?;
        let (wdl, logits) = self.logits(&weights, batch)?;
        let mut policies = Array2::zeros((batch.len(), logits.size()[1] as usize));
        let mut results = Array2::zeros((batch.len(), 3));
        for (row, Example { wdl, policy, .. }) in batch.iter().enumerate() {
            policies.slice_mut(s![row, ..policy.len()]).assign(&ArrayView1::from(policy));
            results.row_mut(row).assign(&ArrayView1::from(&[wdl.win, wdl.draw, wdl.loss]));
        }
        let results = upload(&results, self.device)?;
        let value_loss = cross_entropy(&wdl, &results)?;
        let weighted = cross_entropy(&wdl, &weighted_targets(&wdl, &results, batch, objective)?)?;
        let policy_loss = cross_entropy(&logits, &upload(&policies, self.device)?)?;
        let scaled =
            policy_loss.f_mul_scalar(objective.policy_weight)?.f_add(&weighted)?.f_mul_scalar(scale)?;
        let gradient =
            Tensor::f_run_backward(&[scaled], &[weights], false, false)?[0].f_to_kind(Kind::Float)?;
        let losses =
            Losses { value: value_loss.f_double_value(&[])?, policy: policy_loss.f_double_value(&[])? };
        Ok((losses, gradient))
    }
}

/// For full and for half precision on a device: the largest error of a probability, and the length of the
/// gradient's error as a share of its own. The CPU's full precision counts as right.
pub(crate) fn differences_from_cpu(
    network: &Network,
    shape: ResnetShape,
    device: Device,
    batch: &[Example],
) -> Result<Vec<(&'static str, [f64; 2])>> {
    let results = |device, precision| {
        on_device(device, BATCH_SETTING, || {
            let orientation = Orientation::of(&network.info().rules);
            let mut model = TrainableResnet {
                precision,
                ..TrainableResnet::new(shape, network.tensors(), orientation, device)?
            };
            let (wdl, moves) = model.logits(&model.weights.f_to_kind(precision)?, batch)?;
            let outputs =
                to_array(&Tensor::f_cat(&[wdl.f_softmax(1, None)?, moves.f_softmax(1, None)?], 1)?)?.values;
            Ok([outputs, to_array(&model.gradients(batch, Objective::PLAIN)?.1[0])?.values])
        })
    };
    let right = results(Device::Cpu, Kind::Float)?;
    let length = |values: &[f32]| values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
    let difference = |(name, precision)| {
        let found = results(device, precision)?;
        let [outputs, gradients] = [0, 1].map(|part| -> Vec<f32> {
            found[part].iter().zip(&right[part]).map(|(found, right)| (found - right).abs()).collect()
        });
        let largest = outputs.into_iter().max_by(f32::total_cmp).unwrap_or(0.0);
        Ok((name, [largest.into(), length(&gradients) / length(&right[1])]))
    };
    [("full", Kind::Float), ("half", Kind::Half)].into_iter().map(difference).collect()
}

impl Trainable for TrainableResnet {
    fn parameters(&self) -> Vec<(&str, &Tensor, ParameterGroup)> {
        vec![("tower", &self.weights, ParameterGroup { multiplier: 1.0, limit: UNCLIPPED })]
    }

    fn stored_parts(&self, _: &str, values: &Tensor) -> Result<Vec<(String, Tensor)>> {
        Ok(self.by_name(values)?.into_iter().collect())
    }

    /// Gradients that overflow half precision are dropped, and the batch is tried at half the scale.
    fn gradients(&mut self, batch: &[Example], objective: Objective) -> Result<(Losses, Vec<Tensor>)> {
        if self.precision == Kind::Float {
            return self
                .scaled_gradient(batch, objective, 1.0)
                .map(|(losses, gradient)| (losses, vec![gradient]));
        }
        loop {
            let scale = self.loss_scale.factor;
            let (losses, gradient) = self.scaled_gradient(batch, objective, scale)?;
            losses.ensure_finite()?;
            if gradient.f_sum(Kind::Float)?.f_double_value(&[])?.is_finite() {
                self.loss_scale.after_step();
                return Ok((losses, vec![gradient.f_div_scalar(scale)?]));
            }
            self.loss_scale.after_overflow()?;
        }
    }

    fn export(&self) -> Result<Tensors> {
        self.by_name(&self.weights)?
            .into_iter()
            .map(|(name, weights)| Ok((name, to_array(&weights)?)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use tch::{Device, Kind};

    use super::{LossScale, Objective, ResnetShape, Trainable, TrainableResnet};
    use crate::game::Rules;
    use crate::network::view::Orientation;
    use crate::support::random;
    use crate::train::data::window::tests::examples;

    /// The GPU's code path, run on the CPU.
    #[test]
    fn half_precision_lowers_its_scale_until_it_gives_nearly_the_gradients_of_full() {
        let (rules, shape) = (
            Rules::preset("sarvatobhadra").unwrap(),
            ResnetShape { blocks: 1, channels: 8, inputs: Default::default() },
        );
        let tensors = shape.random_tensors(&mut random::stream(1, 0));
        let mut model = TrainableResnet::new(shape, &tensors, Orientation::of(&rules), Device::Cpu).unwrap();
        let batch = examples(rules, 32);
        let (full_losses, full) = model.gradients(&batch, Objective::PLAIN).unwrap();
        let too_large = 1024.0 * LossScale::MAX;
        (model.precision, model.loss_scale) = (Kind::Half, LossScale::new(too_large));
        let (half_losses, half) = model.gradients(&batch, Objective::PLAIN).unwrap();
        assert!(model.loss_scale.factor < too_large);
        assert!(
            (full_losses.value - half_losses.value).abs() + (full_losses.policy - half_losses.policy).abs()
                < 0.01
        );
        assert!(full.iter().any(|gradient| gradient.abs().max().double_value(&[]) > 0.01));
        assert!(full.iter().zip(&half).all(|(full, half)| full.allclose(half, 0.05, 2e-3, false)));
    }

    #[test]
    fn the_loss_scale_grows_back_and_gives_up_below_one() {
        let mut scale = LossScale::new(2.0);
        scale.after_overflow().unwrap();
        assert!(scale.after_overflow().unwrap_err().to_string().contains("training.learning_rate"));
        (0..2 * LossScale::GROWTH_INTERVAL).for_each(|_| scale.after_step());
        assert_eq!(scale.factor, 4.0);
    }
}

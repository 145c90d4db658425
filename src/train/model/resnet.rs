//! Training the residual network.

use anyhow::Result;
use ndarray::{Array2, ArrayView1, s};
use tch::{Device, Kind, Tensor};

use super::{Losses, Model, cross_entropy};
use crate::network::ResnetShape;
use crate::network::resnet::inputs::Inputs;
use crate::network::resnet::tower::{Tower, precision_on};
use crate::network::tensors::Tensors;
use crate::network::torch::{to_array, upload};
use crate::network::view::Orientation;
use crate::train::data::window::Example;

/// The loss is multiplied by this while it is differentiated, or half precision would lose the
/// small gradients.
const LOSS_SCALE: f64 = 256.0;

/// The weights stay in full precision, whatever the passes compute in.
pub(crate) struct ResnetModel {
    tower: Tower,
    orientation: Orientation,
    device: Device,
    precision: Kind,
}

impl ResnetModel {
    pub fn new(
        shape: ResnetShape,
        tensors: &Tensors,
        orientation: Orientation,
        device: Device,
    ) -> Result<Self> {
        let tower = Tower::new(shape, tensors, device, Kind::Float)?;
        for weights in tower.weights.values() {
            let _ = weights.f_set_requires_grad(true)?;
        }
        Ok(Self { tower, orientation, device, precision: precision_on(device) })
    }
}

impl Model for ResnetModel {
    fn parameters(&self) -> Vec<(String, Tensor)> {
        self.tower.weights.iter().map(|(name, weights)| (name.clone(), weights.shallow_clone())).collect()
    }

    fn gradients(&mut self, batch: &[Example], policy_weight: f64) -> Result<(Losses, Vec<Tensor>)> {
        let moves: Vec<_> = batch.iter().map(|example| example.position.legal_moves()).collect();
        let queries: Vec<_> = batch
            .iter()
            .zip(&moves)
            .map(|(example, moves)| (&example.position, &moves[..example.policy.len()]))
            .collect();
        let (wdl, logits) =
            self.tower.forward(&Inputs::new(&queries, self.orientation, self.device, self.precision)?)?;

        let mut policies = Array2::zeros((batch.len(), logits.size()[1] as usize));
        let mut results = Array2::zeros((batch.len(), 3));
        for (row, Example { wdl, policy, .. }) in batch.iter().enumerate() {
            policies.slice_mut(s![row, ..policy.len()]).assign(&ArrayView1::from(policy));
            results.row_mut(row).assign(&ArrayView1::from(&[wdl.win, wdl.draw, wdl.loss]));
        }
        let value_loss = cross_entropy(&wdl, &upload(&results, self.device)?);
        let policy_loss = cross_entropy(&logits, &upload(&policies, self.device)?);
        let scaled = (&value_loss + &policy_loss * policy_weight) * LOSS_SCALE;
        let gradients = Tensor::f_run_backward(
            &[scaled],
            &self.tower.weights.values().collect::<Vec<_>>(),
            false,
            false,
        )?;
        // A gradient that overflowed half precision is left out of this step.
        let unscaled = |gradient: Tensor| gradient.f_nan_to_num(0.0, 0.0, 0.0)?.f_div_scalar_(LOSS_SCALE);
        let losses =
            Losses { value: value_loss.f_double_value(&[])?, policy: policy_loss.f_double_value(&[])? };
        Ok((losses, gradients.into_iter().map(unscaled).collect::<Result<_, _>>()?))
    }

    fn export(&self) -> Result<Tensors> {
        self.tower.weights.iter().map(|(name, weights)| Ok((name.clone(), to_array(weights)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use tch::{Device, Kind};

    use super::{Model, ResnetModel, ResnetShape};
    use crate::game::Rules;
    use crate::network::view::Orientation;
    use crate::random;
    use crate::train::model::sparse::tests::examples;

    /// The GPU's code path, run on the CPU.
    #[test]
    fn half_precision_gives_nearly_the_losses_and_gradients_of_full() {
        let (rules, shape) =
            (Rules::preset("sarvatobhadra").unwrap(), ResnetShape { blocks: 1, channels: 8 });
        let tensors = shape.random_tensors(&mut random::stream(1, 0));
        let mut model = ResnetModel::new(shape, &tensors, Orientation::of(&rules), Device::Cpu).unwrap();
        let batch = &examples(rules)[..32];
        let (full_losses, full) = model.gradients(batch, 1.0).unwrap();
        model.precision = Kind::Half;
        let (half_losses, half) = model.gradients(batch, 1.0).unwrap();
        assert!(
            (full_losses.value - half_losses.value).abs() + (full_losses.policy - half_losses.policy).abs()
                < 0.01
        );
        assert!(full.iter().any(|gradient| gradient.abs().max().double_value(&[]) > 0.01));
        assert!(full.iter().zip(&half).all(|(full, half)| full.allclose(half, 0.05, 2e-3, false)));
    }
}

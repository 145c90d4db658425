//! The residual tower in Torch, for training and for search alike.

use std::collections::BTreeMap;

use anyhow::Result;
use tch::{Device, Kind, TchError, Tensor};

use super::ResnetShape;
use super::inputs::Inputs;
use crate::network::tensors::Tensors;
use crate::network::torch::to_tensor;

/// Blocks of two convolutions with squeeze-excitation, a pooled value head, and a policy that
/// scores every pair of origin and target.
pub(crate) struct Tower {
    pub shape: ResnetShape,
    pub weights: BTreeMap<String, Tensor>,
}

/// Half precision on a GPU, where it is faster.
pub(crate) fn precision_on(device: Device) -> Kind {
    if device == Device::Cpu { Kind::Float } else { Kind::Half }
}

impl Tower {
    /// For search. Filters get their channels innermost, like the inputs, or each pass would copy them so.
    pub fn new(shape: ResnetShape, tensors: &Tensors, device: Device, precision: Kind) -> Result<Self> {
        let load = |(name, array): (&String, _)| {
            let mut weights = to_tensor(array, device)?.f_to_kind(precision)?;
            if weights.dim() == 4 {
                weights = weights.f_permute([0, 2, 3, 1])?.f_contiguous()?.f_permute([0, 3, 1, 2])?;
            }
            Ok((name.clone(), weights))
        };
        Ok(Self { shape, weights: tensors.iter().map(load).collect::<Result<_>>()? })
    }

    /// The logits of win, draw and loss, and those of each position's moves. The inputs must
    /// have the precision of the weights.
    pub fn forward(&self, inputs: &Inputs) -> Result<(Tensor, Tensor), TchError> {
        let per_channel = |values: Tensor| values.f_view([-1, self.shape.channels as i64, 1, 1]);
        let average_pool = |planes: &Tensor| planes.f_mean_dim([2, 3].as_slice(), false, None);

        // Checkpoints call the layer of the global inputs "facts".
        let global = per_channel(self.layer("facts", &inputs.global)?)?;
        let mut planes = self.layer("stem", &inputs.planes)?.f_add_(&global)?.f_relu_()?;
        for block in 0..self.shape.blocks {
            let layer = |name: &str, input: &Tensor| self.layer(&format!("block{block}.{name}"), input);
            let residual = layer("second", &layer("first", &planes)?.f_relu_()?)?;
            let gate =
                layer("excite", &layer("squeeze", &average_pool(&residual)?)?.f_relu_()?)?.f_sigmoid_()?;
            planes = planes.f_addcmul(&residual, &per_channel(gate)?)?.f_relu_()?;
        }

        let squares = planes.f_permute([0, 2, 3, 1])?.f_flatten(1, 2)?;
        let pooled = Tensor::f_cat(&[average_pool(&planes)?, squares.f_amax(1, false)?], 1)?;
        let wdl = self.layer("value.output", &self.layer("value.hidden", &pooled)?.f_relu_()?)?;

        let targets = self.layer("policy.target", &squares)?.f_transpose(1, 2)?;
        let pairs = self.layer("policy.origin", &squares)?.f_bmm(&targets)?.f_flatten(1, 2)?;
        let scale = (self.shape.channels as f64 / 2.0).powf(-0.5);
        let moves = pairs.f_gather(1, &inputs.moves, false)?.f_to_kind(Kind::Float)?.f_mul_scalar(scale)?;
        Ok((wdl.f_to_kind(Kind::Float)?, moves.f_add(&inputs.padding)?))
    }

    /// A 3×3 convolution or a linear layer, whichever the weight's shape is for.
    fn layer(&self, name: &str, input: &Tensor) -> Result<Tensor, TchError> {
        let [weight, bias] = ["weight", "bias"].map(|part| &self.weights[&format!("{name}.{part}")]);
        if weight.dim() == 4 {
            input.f_conv2d(weight, Some(bias), 1, 1, 1, 1)
        } else {
            input.f_linear(weight, Some(bias))
        }
    }
}

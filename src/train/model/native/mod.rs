//! Our own training step for the sparse network on a CPU. It computes what Torch's does.
//!
//! A step has two parallel phases on the current rayon pool: the passes over the shards of the
//! batch, and the optimiser over groups of rows. Every sum has a fixed order, so the result depends
//! neither on the threads nor on the instruction set.

mod block;
mod optimiser;
mod parameters;
mod shard;
mod simd;
#[cfg(test)]
mod tests;
mod weights;

use anyhow::Result;
use parameters::{Parameters, to_array};
use rayon::iter::{
    IndexedParallelIterator, IntoParallelIterator, IntoParallelRefMutIterator, ParallelIterator,
};
use shard::{LossWeights, SHARD_SIZE, Shard};
use simd::InstructionSet;
use weights::Weights;

use super::adamw::Update;
use super::{Losses, Model};
use crate::network::SparseShape;
use crate::network::sparse::inputs::{INPUTS, OUTPUT_BUCKETS};
use crate::network::tensors::Tensors;
use crate::network::view::Orientation;
use crate::train::data::window::Batch;

pub(super) struct NativeModel {
    shape: SparseShape,
    orientation: Orientation,
    instructions: InstructionSet,
    parameters: Parameters,
    /// Always up to date with the parameters.
    weights: Weights,
    /// Kept between steps for their memory.
    shards: Vec<Shard>,
}

impl NativeModel {
    /// False on an x86 processor from before AVX2, where Torch is faster.
    pub fn suits_processor() -> bool {
        InstructionSet::available()[0].has_fma()
    }

    /// Starts from a checkpoint's tensors.
    pub fn new(shape: SparseShape, tensors: &Tensors, orientation: Orientation) -> Result<Self> {
        let mut model = Self {
            shape,
            orientation,
            instructions: InstructionSet::available()[0],
            parameters: Parameters::new(shape, tensors)?,
            weights: Weights::zeros(shape),
            shards: Vec::new(),
        };
        model.refresh_weights();
        Ok(model)
    }

    fn refresh_weights(&mut self) {
        for task in optimiser::tasks(&mut self.parameters, &mut self.weights) {
            task.run(&[], None);
        }
    }
}

impl Model for NativeModel {
    fn step(&mut self, batch: &Batch<'_>, policy_weight: f64, update: &Update) -> Result<Losses> {
        let Self { orientation, instructions, parameters, weights, shards, .. } = self;
        let size = batch.len();
        let loss_weights =
            LossWeights { value: 1.0 / size as f32, policy: policy_weight as f32 / size as f32 };
        shards.resize_with(size.div_ceil(SHARD_SIZE), || Shard::new(weights.strips()));
        shards.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, shard)| {
            let examples = batch.examples(index * SHARD_SIZE..size.min((index + 1) * SHARD_SIZE));
            instructions.run(
                #[inline(always)]
                || shard.compute(&examples, *orientation, weights, loss_weights),
            );
        });

        let mean = |loss: fn(&Shard) -> f32| {
            shards.iter().map(|shard| f64::from(loss(shard))).sum::<f64>() / size as f64
        };
        let losses =
            Losses { value: mean(|shard| shard.value_loss), policy: mean(|shard| shard.policy_loss) };
        losses.ensure_finite()?;

        optimiser::tasks(parameters, weights).into_par_iter().with_max_len(1).for_each(|task| {
            instructions.run(
                #[inline(always)]
                || task.run(shards, Some(update)),
            );
        });
        Ok(losses)
    }

    fn export(&self) -> Result<Tensors> {
        let Self { shape, parameters, weights, .. } = self;
        let (value_width, width) = (shape.value_width, shape.value_width + shape.policy_width);
        let tensors = [
            ("input.weight", to_array(&[INPUTS, width], width, |index| &weights.inputs[index])),
            ("input.bias", parameters.input_bias.weights()),
            ("count.weight", parameters.count_weight.weights()),
            (
                "value.weight",
                to_array(&[OUTPUT_BUCKETS, 3, value_width], value_width, |index| &weights.value_rows[index]),
            ),
            ("value.bias", parameters.value_bias.weights()),
            ("policy.weight", parameters.policy_weight.weights()),
            ("policy.bias", parameters.policy_bias.weights()),
        ];
        Ok(tensors.into_iter().map(|(name, array)| (name.to_owned(), array)).collect())
    }

    fn state(&self) -> Result<Tensors> {
        Ok(self.parameters.state())
    }

    fn restore(&mut self, state: &Tensors) -> Result<()> {
        self.parameters.restore(state)?;
        self.refresh_weights();
        Ok(())
    }
}

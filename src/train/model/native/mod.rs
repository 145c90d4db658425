//! Our own training step for the sparse network on a CPU. It computes what Torch's does.
//!
//! A step has two parallel phases on the current rayon pool: the passes over the microbatches, and
//! the optimiser over groups of rows. Every sum has a fixed order, so the result depends neither on
//! the threads nor on the instruction set.

mod block;
mod optimiser;
mod parameters;
mod passes;
#[cfg(test)]
mod tests;
mod weights;

use anyhow::Result;
use fearless_simd::dispatch;
use parameters::Trained;
use passes::{LossWeights, MICROBATCH_SIZE, Microbatch};
use rayon::iter::{
    IndexedParallelIterator, IntoParallelIterator, IntoParallelRefMutIterator, ParallelIterator,
};
use weights::{Weights, to_array};

use super::adamw::Update;
use super::{Losses, Model, Objective, sparse_parameters};
use crate::network::tensors::Tensors;
use crate::network::view::Orientation;
use crate::network::{InstructionSet, SparseShape};
use crate::train::data::window::Batch;

pub(super) struct NativeModel {
    orientation: Orientation,
    instructions: InstructionSet,
    parameters: Vec<Trained>,
    /// Always up to date with the parameters.
    weights: Weights,
    /// Kept between steps for their memory.
    microbatches: Vec<Microbatch>,
}

impl NativeModel {
    /// False on an x86 processor from before AVX2, where Torch is faster.
    pub fn suits_processor() -> bool {
        InstructionSet::available()[0].has_fma()
    }

    /// Starts from a checkpoint's tensors.
    pub fn new(shape: SparseShape, tensors: &Tensors, orientation: Orientation) -> Result<Self> {
        let parameters = sparse_parameters::parameters(shape).into_iter();
        let mut model = Self {
            orientation,
            instructions: InstructionSet::available()[0],
            parameters: parameters
                .map(|parameter| Trained::new(parameter, shape, tensors))
                .collect::<Result<_>>()?,
            weights: Weights::zeros(shape),
            microbatches: Vec::new(),
        };
        model.refresh_weights();
        Ok(model)
    }

    fn refresh_weights(&mut self) {
        let shape = self.weights.shape;
        for task in optimiser::tasks(&mut self.parameters, &mut self.weights) {
            task.run(shape, &[], None);
        }
    }

    /// Returns the losses, and leaves the gradients in the first of the microbatches.
    fn pass(&mut self, batch: &Batch<'_>, objective: Objective) -> (Losses, usize) {
        let Self { orientation, instructions, weights, microbatches, .. } = self;
        let (size, count) = (batch.len(), batch.len().div_ceil(MICROBATCH_SIZE));
        let loss_weights = LossWeights { objective, of_sample: 1.0 / size as f32 };
        microbatches.resize_with(count.max(microbatches.len()), || Microbatch::new(weights.shape));
        microbatches[..count].par_iter_mut().enumerate().with_max_len(1).for_each(|(index, microbatch)| {
            let examples = batch.examples(index * MICROBATCH_SIZE..size.min((index + 1) * MICROBATCH_SIZE));
            dispatch!(instructions.level, simd => microbatch.compute(simd, &examples, *orientation, weights, loss_weights));
        });
        let mean = |loss: fn(&Microbatch) -> f32| {
            microbatches[..count].iter().map(|microbatch| f64::from(loss(microbatch))).sum::<f64>()
                / size as f64
        };
        (Losses { value: mean(|part| part.value_loss), policy: mean(|part| part.policy_loss) }, count)
    }
}

impl Model for NativeModel {
    fn losses(&mut self, batch: &Batch<'_>) -> Result<Losses> {
        Ok(self.pass(batch, Objective::PLAIN).0)
    }

    fn step(&mut self, batch: &Batch<'_>, objective: Objective, update: &Update) -> Result<Losses> {
        let (losses, count) = self.pass(batch, objective);
        losses.ensure_finite()?;
        let (shape, level, microbatches) =
            (self.weights.shape, self.instructions.level, &self.microbatches[..count]);
        let tasks = optimiser::tasks(&mut self.parameters, &mut self.weights);
        tasks
            .into_par_iter()
            .with_max_len(1)
            .for_each(|task| dispatch!(level, _ => task.run(shape, microbatches, Some(update))));
        Ok(losses)
    }

    fn export(&self) -> Result<Tensors> {
        let shape = self.weights.shape;
        let tensors = self.weights.tables.iter().map(|&(table, ref blocks)| {
            (table.name(), to_array(&shape.dimensions(table), shape.matrix(table)[1], |index| &blocks[index]))
        });
        Ok(tensors.collect())
    }

    fn state(&self) -> Result<Tensors> {
        Ok(self.parameters.iter().flat_map(Trained::state).collect())
    }

    fn restore(&mut self, state: &Tensors) -> Result<()> {
        self.parameters.iter_mut().try_for_each(|parameter| parameter.restore(state))?;
        self.refresh_weights();
        Ok(())
    }
}

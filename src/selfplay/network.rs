//! Self-play with one of our own networks, on the current rayon pool.

use anyhow::Result;
use tch::Device;

use super::batched::{self, GameBatch};
use super::{GameSpec, PlayedGames, sparse};
use crate::game::Position;
use crate::network::resnet::ResnetEvaluator;
use crate::network::{Backend, Evaluator, Network};

/// The self-play of one process. Under a residual network it has games in flight between calls.
pub(crate) struct SelfPlay {
    device: Device,
    starts: Vec<Position>,
    batches: Vec<GameBatch>,
}

impl SelfPlay {
    pub fn new(device: Device) -> Self {
        Self { device, starts: Vec::new(), batches: Vec::new() }
    }

    /// Begins each game at one of those positions, drawn by the seed and the game's number.
    pub fn with_starts(self, starts: Vec<Position>) -> Self {
        Self { starts, ..self }
    }

    /// How many games of a network take some ten seconds on so many threads: a round's worth.
    pub fn games_per_round(network: &Network, simulations: u32, threads: usize) -> u64 {
        const TYPICAL_PLIES: u64 = 200;
        let playouts = match network.backend() {
            Backend::Sparse(_) => 3_000_000,
            Backend::Resnet(_) => 50_000,
        };
        threads as u64 * (playouts / (TYPICAL_PLIES * u64::from(simulations))).max(1)
    }

    /// Plays on the current rayon pool until about `count` games have ended or `halted` turns
    /// true. New games take their numbers from `next_number`.
    pub fn play(
        &mut self,
        network: &Network,
        spec: &GameSpec,
        next_number: &mut u64,
        count: u64,
        halted: &(dyn Fn() -> bool + Sync),
    ) -> Result<PlayedGames> {
        match network.backend() {
            Backend::Sparse(weights) => {
                let first = std::mem::replace(next_number, *next_number + count);
                Ok(sparse::play(weights, (spec, &self.starts), first, count, halted))
            }
            Backend::Resnet(shape) => {
                self.batches.resize_with(rayon::current_num_threads(), GameBatch::default);
                let evaluators =
                    self.batches.iter().map(|_| ResnetEvaluator::new(network, *shape, self.device));
                let mut evaluators = evaluators.collect::<Result<Vec<_>>>()?;
                let evaluators = evaluators.iter_mut().map(|evaluator| evaluator as &mut dyn Evaluator);
                let mut batches: Vec<_> = self.batches.iter_mut().zip(evaluators).collect();
                batched::play(&mut batches, (spec, &self.starts), next_number, count, halted)
            }
        }
    }
}

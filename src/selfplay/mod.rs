//! Self-play: rayon workers that turn a network into game records.

mod batched;
mod game;
mod random_moves;
mod settings;
mod sparse;

use anyhow::Result;
use batched::GameBatch;
use tch::Device;

pub(crate) use game::GameSpec;
pub(crate) use settings::SelfPlaySettings;

use crate::network::resnet::ResnetEvaluator;
use crate::network::{Backend, Network};

/// The self-play of one process. Under a residual network it has games in flight between calls.
pub(crate) struct SelfPlay {
    device: Device,
    batches: Vec<GameBatch>,
}

/// What one call of [`SelfPlay::play`] gave.
#[derive(Default)]
pub(crate) struct PlayedGames {
    /// The games that ended, in order of number.
    pub games: Vec<crate::store::GameRecord>,
    pub playouts: u64,
    /// The positions that went to libtorch.
    pub batched_leaves: u64,
}

impl SelfPlay {
    pub fn new(device: Device) -> Self {
        Self { device, batches: Vec::new() }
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
                Ok(sparse::play(weights, spec, first, count, halted))
            }
            Backend::Resnet(shape) => {
                self.batches.resize_with(rayon::current_num_threads(), GameBatch::default);
                let with_evaluator = |batch| Ok((batch, ResnetEvaluator::new(network, *shape, self.device)?));
                let mut batches: Vec<_> =
                    self.batches.iter_mut().map(with_evaluator).collect::<Result<_>>()?;
                batched::play(&mut batches, spec, next_number, count, halted)
            }
        }
    }
}

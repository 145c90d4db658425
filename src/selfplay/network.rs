//! Self-play with one of our own networks, on the current rayon pool.

use anyhow::Result;
use tch::Device;

use super::game::GameInPlay;
use super::game_batch::{GameBatch, NewGames};
use super::{GameSpec, PlayedGames, batched, pipelined, sparse, unfinished};
use crate::game::Position;
use crate::network::resnet::ResnetEvaluator;
use crate::network::resnet::encoded::Forward;
use crate::network::view::Orientation;
use crate::network::{Backend, Evaluator, Network};
use crate::store::RunFolder;

/// The self-play of one process. Under a residual network it has games in flight between calls.
pub(crate) struct SelfPlay {
    device: Device,
    starts: Vec<Position>,
    batches: Vec<GameBatch>,
    /// Unfinished games of an earlier process, which have no place in a batch yet.
    resumed: Vec<GameInPlay>,
}

impl SelfPlay {
    pub fn new(device: Device) -> Self {
        Self { device, starts: Vec::new(), batches: Vec::new(), resumed: Vec::new() }
    }

    /// Begins each game at one of those positions, drawn by the seed and the game's number.
    pub fn with_starts(self, starts: Vec<Position>) -> Self {
        Self { starts, ..self }
    }

    /// How many games of a network take some ten seconds on so many threads: a round's worth.
    pub fn games_per_round(&self, network: &Network, simulations: u32, threads: usize) -> u64 {
        const TYPICAL_PLIES: u64 = 200;
        let playouts = match network.backend() {
            Backend::Sparse(_) => 3_000_000,
            Backend::Resnet(_) if self.device == Device::Cpu => 50_000,
            Backend::Resnet(_) => 400_000,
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
            Backend::Resnet(shape) if self.device != Device::Cpu => {
                let mut evaluator = ResnetEvaluator::new(network, *shape, self.device)?;
                self.play_pipelined(&mut evaluator, spec, next_number, count, halted)
            }
            Backend::Resnet(shape) => {
                self.batches.resize_with(rayon::current_num_threads(), GameBatch::default);
                let evaluators =
                    self.batches.iter().map(|_| ResnetEvaluator::new(network, *shape, self.device));
                let mut evaluators = evaluators.collect::<Result<Vec<_>>>()?;
                let evaluators = evaluators.iter_mut().map(|evaluator| evaluator as &mut dyn Evaluator);
                let mut batches: Vec<_> = self.batches.iter_mut().zip(evaluators).collect();
                let new_games =
                    NewGames { spec, starts: &self.starts, next_number, resumed: &mut self.resumed };
                batched::play(&mut batches, new_games, count, halted)
            }
        }
    }

    /// [`SelfPlay::play`] as for a GPU, with anything in its place.
    pub fn play_pipelined(
        &mut self,
        forward: &mut dyn Forward,
        spec: &GameSpec,
        next_number: &mut u64,
        count: u64,
        halted: &dyn Fn() -> bool,
    ) -> Result<PlayedGames> {
        self.batches
            .resize_with(pipelined::BATCHES_PER_THREAD * rayon::current_num_threads(), GameBatch::default);
        let new_games = NewGames { spec, starts: &self.starts, next_number, resumed: &mut self.resumed };
        pipelined::play(&mut self.batches, (forward, Orientation::of(&spec.rules)), new_games, count, halted)
    }

    /// Takes over about as many of a run's unfinished games as so many threads have in flight.
    pub fn resume_games(
        &mut self,
        run: &RunFolder,
        (spec, next_number): (&GameSpec, &mut u64),
        threads: usize,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        self.resumed =
            unfinished::claim(run, (spec, next_number), threads * spec.settings.games_in_flight, warn)?;
        Ok(())
    }

    /// Leaves its games in flight in the run folder.
    pub fn suspend_games(&mut self, run: &RunFolder) -> Result<()> {
        unfinished::save(
            run,
            self.batches.drain(..).flat_map(GameBatch::into_games).chain(self.resumed.drain(..)),
        )
    }
}

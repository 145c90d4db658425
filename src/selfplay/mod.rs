//! Self-play: rayon workers that turn a network into game records.

mod game;
mod settings;
mod sparse;

use anyhow::Result;
use tch::Device;

pub(crate) use game::Assignment;
pub(crate) use settings::SelfPlaySettings;

use crate::network::{Backend, Network};

/// The self-play of one process. Under a residual network it has games in flight between calls.
pub(crate) struct Players {
    _device: Device,
}

/// What one call of [`Players::play`] gave.
#[derive(Default)]
pub(crate) struct Round {
    /// The games that ended, in order of number.
    pub games: Vec<crate::store::GameRecord>,
    pub playouts: u64,
}

impl Players {
    pub fn new(device: Device) -> Self {
        Self { _device: device }
    }

    /// How many games of a network take some ten seconds on so many threads: a round's worth.
    pub fn games_per_round(network: &Network, simulations: u32, threads: usize) -> u64 {
        const TYPICAL_PLIES: u64 = 200;
        let Backend::Sparse(_) = network.backend();
        threads as u64 * (3_000_000 / (TYPICAL_PLIES * u64::from(simulations))).max(1)
    }

    /// Plays on the current rayon pool until about `count` games have ended or `halted` turns
    /// true. New games take their numbers from `next_number`.
    pub fn play(
        &mut self,
        network: &Network,
        assignment: &Assignment,
        next_number: &mut u64,
        count: u64,
        halted: &(dyn Fn() -> bool + Sync),
    ) -> Result<Round> {
        let Backend::Sparse(weights) = network.backend();
        let first = std::mem::replace(next_number, *next_number + count);
        Ok(sparse::play(weights, assignment, first, count, halted))
    }
}

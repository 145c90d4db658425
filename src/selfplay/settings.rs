//! The `[selfplay]` settings. `configs/default.toml` has the defaults, and explains each.

use serde::{Deserialize, Serialize};

use crate::support::settings::{Word, settings};

/// The most playouts a move.
pub(super) const MAX_SIMULATIONS: u32 = 100_000;

/// How a self-play search explores at its root, picks the move and makes the policy target.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Root {
    /// Gumbel sampling and sequential halving, with completed Q-values in the target.
    Gumbel,
    /// AlphaZero's: PUCT with Dirichlet noise, a temperature, and visit counts as the target.
    Puct,
}

settings! {
    #[derive(Clone, Copy)]
    pub(crate) struct SelfPlaySettings {
        games: u64 = 1..=100_000,
        games_in_flight: usize = 1..=16_384,
        simulations: u32 = 2..=MAX_SIMULATIONS,
        final_simulations: u32 = 2..=MAX_SIMULATIONS,
        decided_chance: f32 = 0.0..=1.0,
        root: Root = Word,
        candidates: usize = 2..=256,
        value_scale: f32 = 0.001..=100.0,
        dirichlet_alpha: f32 = 0.001..=100.0,
        noise_share: f32 = 0.0..=1.0,
        temperature: f32 = 0.0..=100.0,
        temperature_plies: usize = 0..=100_000,
        exploration: f32 = 0.0..=100.0,
        first_play_penalty: f32 = -2.0..=2.0,
        reuse_tree: bool = false..=true,
        random_start_share: f64 = 0.0..=1.0,
        random_plies: usize = 0..=200,
        long_start_share: f64 = 0.0..=1.0,
        lone_raja_lapses: f64 = 0.0..=1.0,
    }
}

impl Default for SelfPlaySettings {
    fn default() -> Self {
        let defaults: toml::Table = include_str!("../../configs/default.toml").parse().expect("it is TOML");
        defaults["selfplay"].clone().try_into().expect("the default recipe holds every setting")
    }
}

#[cfg(all(feature = "torch", feature = "store"))]
impl SelfPlaySettings {
    /// The playouts a move once that share of the run's budget is spent.
    pub fn simulations_at(&self, spent: f64) -> u32 {
        let (first, last) = (f64::from(self.simulations), f64::from(self.final_simulations));
        (first * (last / first).powf(spent)).round() as u32
    }
}

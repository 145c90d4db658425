//! The settings of a run, once resolved and checked. `configs/default.toml` explains each.

use std::time::Duration;

use serde::Deserialize;

use crate::game::Rules;
use crate::network::Architecture;
use crate::selfplay::SelfPlaySettings;

/// With fewer games, threads idle for long while the last ones end.
const GAMES_PER_THREAD: u64 = 8;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Settings {
    pub seed: u64,
    pub threads: usize,
    pub device: String,
    pub budget: Budget,
    pub rules: Rules,
    pub network: Architecture,
    pub selfplay: SelfPlaySettings,
    pub trainer: Role,
    pub training: Training,
    pub evaluation: Evaluation,
    pub storage: Storage,
}

impl Settings {
    pub fn threads(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        }
    }

    /// The games of a generation on so many threads.
    pub fn games_on(&self, threads: usize) -> u64 {
        self.selfplay.games.max(GAMES_PER_THREAD * threads as u64)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Role {
    pub plays: bool,
    pub least_positions: u64,
    pub borrow_share: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Budget {
    #[serde(deserialize_with = "duration")]
    pub time: Duration,
    pub generations: u32,
}

fn duration<'de, D: serde::Deserializer<'de>>(text: D) -> Result<Duration, D::Error> {
    humantime::parse_duration(&String::deserialize(text)?).map_err(serde::de::Error::custom)
}

impl Budget {
    /// The share of the budget that is spent, from 0 to 1. Every schedule follows it.
    pub fn spent(&self, generation: u32, seconds: f64) -> f64 {
        let share = |used: f64, total: f64| if total > 0.0 { used / total } else { 0.0 };
        share(seconds, self.time.as_secs_f64())
            .max(share(generation.into(), self.generations.into()))
            .min(1.0)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Training {
    pub batch: usize,
    pub reuse: f64,
    pub learning_rate: f64,
    pub final_learning_rate: f64,
    pub weight_decay: f64,
    pub policy_weight: f64,
    pub lambda: f32,
    pub window_base: usize,
    pub window_share: f64,
    pub window_limit: usize,
}

impl Training {
    pub fn learning_rate_at(&self, spent: f64) -> f64 {
        self.learning_rate + (self.final_learning_rate - self.learning_rate) * spent
    }

    /// How many positions the replay window holds once so many have been played.
    pub fn window_size(&self, positions: u64) -> usize {
        (self.window_base + (positions as f64 * self.window_share) as usize).min(self.window_limit)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Evaluation {
    pub checks: u32,
    pub nodes: u64,
    pub pairs: u32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Storage {
    pub checkpoints: u32,
    #[serde(deserialize_with = "duration")]
    pub save_every: Duration,
    pub limit_gb: f64,
}

//! Sums over the games of one generation, from which its metrics are made.

use std::collections::BTreeMap;

use crate::store::shard::WorkDone;
use crate::store::{GameRecord, Metrics, WorkerRate};

#[derive(Default)]
pub(crate) struct SelfPlayCounts {
    pub games: u64,
    playouts: u64,
    plies: u64,
    draws: u64,
    endings: BTreeMap<String, u64>,
    workers: BTreeMap<String, WorkerCounts>,
}

#[derive(Default)]
struct WorkerCounts {
    games: u64,
    generations_behind: u64,
    effort: WorkDone,
}

impl SelfPlayCounts {
    pub fn add(&mut self, games: &[GameRecord], playouts: u64) {
        self.playouts += playouts;
        for game in games {
            self.games += 1;
            self.plies += game.plies.len() as u64;
            self.draws += u64::from(game.outcome.winner.is_none());
            *self.endings.entry(game.outcome.reason.name().to_owned()).or_default() += 1;
        }
    }

    /// About how many more games would bring it to that many positions.
    pub fn games_short_of(&self, positions: u64) -> u64 {
        (positions.saturating_sub(self.plies) * self.games).div_ceil(self.plies.max(1))
    }

    /// Notes who played a shard that came while the trainer was at that generation.
    pub fn add_worker(&mut self, worker: &str, games: &[GameRecord], effort: WorkDone, generation: u32) {
        let sums = self.workers.entry(worker.to_owned()).or_default();
        sums.games += games.len() as u64;
        sums.generations_behind +=
            games.iter().map(|game| u64::from(generation.saturating_sub(game.generation))).sum::<u64>();
        sums.effort.seconds += effort.seconds;
        sums.effort.playouts += effort.playouts;
    }

    /// The figures of a generation that took so long.
    pub fn into_metrics(self, seconds: f64) -> Metrics {
        let per = |amount: u64, whole: f64| if whole > 0.0 { amount as f64 / whole } else { 0.0 };
        let rate = |(name, sums): (String, WorkerCounts)| WorkerRate {
            name,
            games: sums.games,
            games_per_second: per(sums.games, sums.effort.seconds),
            playouts_per_second: per(sums.effort.playouts, sums.effort.seconds),
            generations_behind: per(sums.generations_behind, sums.games as f64),
        };
        Metrics {
            games_per_second: per(self.games, seconds),
            playouts_per_second: per(self.playouts, seconds),
            draw_rate: per(self.draws, self.games as f64),
            mean_plies: per(self.plies, self.games as f64),
            endings: self.endings,
            workers: self.workers.into_iter().map(rate).collect(),
            ..Metrics::default()
        }
    }
}

//! Writing `metrics.jsonl`, and summing a generation's games up for it.

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};

use crate::files;
use crate::store::{GameRecord, Metrics, RunFolder};

fn lines(metrics: &[Metrics]) -> Result<String> {
    metrics.iter().map(|line| Ok(serde_json::to_string(line)? + "\n")).collect()
}

/// Drops the lines of generations that were lost in a crash, and returns the rest.
pub(super) fn rewind(run: &RunFolder, generation: u32) -> Result<Vec<Metrics>> {
    let mut metrics = run.metrics()?;
    metrics.retain(|line| line.generation <= generation);
    files::publish_bytes(&run.metrics_path(), lines(&metrics)?.as_bytes())?;
    Ok(metrics)
}

pub(super) fn append(run: &RunFolder, metrics: &[Metrics]) -> Result<()> {
    let (path, text) = (run.metrics_path(), lines(metrics)?);
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.sync_data()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The games that came in during one generation.
#[derive(Default)]
pub(super) struct Harvest {
    pub games: u64,
    pub playouts: u64,
    plies: u64,
    draws: u64,
    endings: std::collections::BTreeMap<String, u64>,
}

impl Harvest {
    pub fn add(&mut self, game: &GameRecord) {
        self.games += 1;
        self.plies += game.plies.len() as u64;
        self.draws += u64::from(game.outcome.winner.is_none());
        *self.endings.entry(game.outcome.reason.name().to_owned()).or_default() += 1;
    }

    /// The figures of a generation that took so long.
    pub fn into_metrics(self, seconds: f64) -> Metrics {
        let games = self.games.max(1) as f64;
        Metrics {
            games_per_second: self.games as f64 / seconds,
            playouts_per_second: self.playouts as f64 / seconds,
            draw_rate: self.draws as f64 / games,
            mean_plies: self.plies as f64 / games,
            endings: self.endings,
            ..Metrics::default()
        }
    }
}

//! Writing `metrics.jsonl` and its TensorBoard copy, and summing a generation's games up for them.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};

use super::tensorboard::TensorBoard;
use crate::files;
use crate::store::shard::Effort;
use crate::store::{GameRecord, Metrics, RunFolder, WorkerRate};

pub(crate) struct Journal {
    run: RunFolder,
    board: TensorBoard,
    last: Option<Metrics>,
    unwritten: Vec<Metrics>,
}

impl Journal {
    /// Drops the lines after that generation, which were lost in a crash.
    pub fn open(run: &RunFolder, generation: u32) -> Result<Self> {
        let mut lines = run.metrics()?;
        lines.retain(|line| line.generation <= generation);
        Self::rewrite(run, lines)
    }

    fn rewrite(run: &RunFolder, mut lines: Vec<Metrics>) -> Result<Self> {
        files::publish_bytes(&run.metrics_path(), text_of(&lines)?.as_bytes())?;
        let board = TensorBoard::open(run.path(), &lines)?;
        Ok(Self { run: run.clone(), board, last: lines.pop(), unwritten: Vec::new() })
    }

    /// The last line that was written.
    pub fn last(&self) -> Option<&Metrics> {
        self.last.as_ref()
    }

    pub fn has_unwritten(&self) -> bool {
        !self.unwritten.is_empty()
    }

    pub fn push(&mut self, line: Metrics) {
        self.unwritten.push(line);
    }

    pub fn flush(&mut self) -> Result<()> {
        let (path, text) = (self.run.metrics_path(), text_of(&self.unwritten)?);
        let file = OpenOptions::new().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.sync_data()))
            .with_context(|| format!("cannot write {}", path.display()))?;
        for line in self.unwritten.drain(..) {
            self.board.append(&line)?;
            self.last = Some(line);
        }
        Ok(())
    }

    /// Changes the last line, if there is one.
    pub fn amend(&mut self, change: impl FnOnce(&mut Metrics)) -> Result<()> {
        self.flush()?;
        let mut lines = self.run.metrics()?;
        lines.last_mut().map(change);
        if lines.last() != self.last() {
            *self = Self::rewrite(&self.run, lines)?;
        }
        Ok(())
    }
}

/// Adds a generation that was cut short to the line before it, whose losses and rates stand.
pub(crate) fn merge(line: &mut Metrics, rest: Metrics) {
    let [before, added] = [&*line, &rest].map(|part| part.endings.values().sum::<u64>() as f64);
    let blend = |old: f64, new: f64| (old * before + new * added) / (before + added).max(1.0);
    line.draw_rate = blend(line.draw_rate, rest.draw_rate);
    line.mean_plies = blend(line.mean_plies, rest.mean_plies);
    for (reason, games) in rest.endings {
        *line.endings.entry(reason).or_default() += games;
    }
    (line.games, line.positions) = (rest.games, rest.positions);
    (line.seconds, line.samples) = (rest.seconds, rest.samples);
}

fn text_of(lines: &[Metrics]) -> Result<String> {
    lines.iter().map(|line| Ok(serde_json::to_string(line)? + "\n")).collect()
}

/// The games that came in during one generation.
#[derive(Default)]
pub(crate) struct Harvest {
    pub games: u64,
    pub playouts: u64,
    plies: u64,
    draws: u64,
    endings: BTreeMap<String, u64>,
    workers: BTreeMap<String, Delivery>,
}

/// Sums over one worker's games.
#[derive(Default)]
struct Delivery {
    games: u64,
    generations_behind: u64,
    effort: Effort,
}

impl Harvest {
    pub fn add(&mut self, game: &GameRecord) {
        self.games += 1;
        self.plies += game.plies.len() as u64;
        self.draws += u64::from(game.outcome.winner.is_none());
        *self.endings.entry(game.outcome.reason.name().to_owned()).or_default() += 1;
    }

    /// About how many more games would bring it to that many positions.
    pub fn games_short_of(&self, positions: u64) -> u64 {
        (positions.saturating_sub(self.plies) * self.games).div_ceil(self.plies.max(1))
    }

    /// Notes a worker's shard, which came while the trainer was at that generation.
    pub fn credit(&mut self, worker: &str, games: &[GameRecord], effort: Effort, generation: u32) {
        let sums = self.workers.entry(worker.to_owned()).or_default();
        sums.games += games.len() as u64;
        sums.generations_behind +=
            games.iter().map(|game| u64::from(generation.saturating_sub(game.generation))).sum::<u64>();
        sums.effort.seconds += effort.seconds;
        sums.effort.playouts += effort.playouts;
        self.playouts += effort.playouts;
    }

    /// The figures of a generation that took so long.
    pub fn into_metrics(self, seconds: f64) -> Metrics {
        let per = |amount: u64, whole: f64| if whole > 0.0 { amount as f64 / whole } else { 0.0 };
        let rate = |(name, sums): (String, Delivery)| WorkerRate {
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

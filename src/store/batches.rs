//! A run's searched positions in shuffled batches, for training a network of your own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::shard::{self, summary};
use super::targets::{Target, targets};
use super::{Detail, GameRecord, Generations, RunFolder, read_shard};
use crate::game::{Move, Position};
use crate::network::Wdl;
use crate::support::random::{self, Random};

/// The shards of a run that hold searched positions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchedShards {
    /// Newest first.
    pub paths: Vec<PathBuf>,
    /// The searched positions in them.
    pub positions: usize,
    /// What the user should know about shards that are left out.
    pub notice: Option<String>,
}

impl SearchedShards {
    /// The newest shards that hold `wanted` searched positions of those generations between them, or all if
    /// the run has fewer. It is an error if there are none, or if `stop` is raised.
    pub fn find(run: &RunFolder, generations: Generations, wanted: usize, stop: &AtomicBool) -> Result<Self> {
        let (mut shards, mut stored) = (Vec::new(), BTreeSet::new());
        for path in run.distinct_shards()? {
            ensure!(!stop.load(Ordering::Relaxed), "stopped");
            let own = if generations == Generations::ALL { Vec::new() } else { shard::generations(&path)? };
            let is_wanted = |&generation: &u32| generations.contains(generation);
            let found = match own.iter().copied().filter(is_wanted).max() {
                _ if own.iter().all(is_wanted) => Some(summary(&path)?),
                Some(newest) => Some((newest, count_searched(&path, generations)?)),
                None => None,
            };
            stored.extend(own);
            if let Some((newest, positions)) = found {
                shards.push((newest, std::path::absolute(path)?, positions));
            }
        }
        if let Some(stored) = Generations::spanning(stored.into_iter()).filter(|_| shards.is_empty()) {
            return Err(generations.missing_from(run.path(), stored));
        }
        let (name, total) = (run.path().display(), shards.len());
        ensure!(total > 0, "{name} has no games yet");
        shards.retain(|&(_, _, positions)| positions > 0);
        let thinned = total - shards.len();
        let notice = format!(
            "{thinned} of the {total} shards of {name} hold games without their searches, which \
             storage.limit_gb removes, and give no positions"
        );
        ensure!(thinned < total, notice);
        shards.sort();
        let (mut paths, mut positions) = (Vec::new(), 0);
        while let Some((_, path, count)) = shards.pop().filter(|_| positions < wanted) {
            paths.push(path);
            positions += count;
        }
        Ok(Self { paths, positions, notice: (thinned > 0 && positions < wanted).then_some(notice) })
    }
}

/// The searched positions of a shard that an end of the range runs through.
fn count_searched(path: &Path, generations: Generations) -> Result<usize> {
    let games = read_shard(path, Detail::Targets)?;
    let wanted = games.iter().filter(|game| generations.contains(game.generation));
    Ok(wanted.map(|game| game.searches().flatten().count()).sum())
}

/// How [`Batches`] are made.
#[derive(Clone, Copy, Debug)]
pub struct BatchOptions {
    /// Positions in each batch but the last.
    pub size: usize,
    /// Games of other generations are left out.
    pub generations: Generations,
    /// Decides the order.
    pub seed: u64,
    /// How many positions are held to draw from. Memory is bounded by these and one shard's games.
    pub buffer: usize,
    /// The λ of the value target, from 0 for the search's value to 1 for the game's result.
    pub lambda: f32,
}

/// A searched position with its targets, which are the mover's.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The position, with its roll.
    pub position: Position,
    /// The trainer's value target.
    pub wdl: Wdl,
    /// The search's value, from −1 to 1.
    pub value: f32,
    /// The game's result: 1, 0 or −1.
    pub result: f32,
    /// The move that was played.
    pub played: Move,
    /// The generation that played the game.
    pub generation: u32,
    /// As [`super::Searched::roots`] gives them.
    roots: Box<[u8]>,
}

impl Sample {
    /// The search's probability for each legal move.
    pub fn policy(&self) -> impl Iterator<Item = (Move, f32)> {
        super::record::policy(&self.position, &self.roots)
    }
}

/// One pass over the searched positions of some shards. The shards and their games come in a random
/// order, and each position of a batch is drawn at random from a buffer that they refill.
pub struct Batches {
    options: BatchOptions,
    random: Random,
    unread: Vec<PathBuf>,
    /// The shard that is being read, and its remaining games.
    current: (PathBuf, Vec<GameRecord>),
    buffer: Vec<Sample>,
    notices: Vec<String>,
}

impl Batches {
    /// A pass that has read nothing yet.
    pub fn new(mut shards: Vec<PathBuf>, options: BatchOptions) -> Result<Self> {
        let BatchOptions { size, lambda, seed, .. } = options;
        ensure!(size > 0, "a batch needs at least one position");
        ensure!((0.0..=1.0).contains(&lambda), "lambda must be from 0 to 1, not {lambda}");
        let mut random = random::stream(seed, 0);
        shards.shuffle(&mut random);
        let (current, buffer, notices) = Default::default();
        Ok(Self { options, random, unread: shards, current, buffer, notices })
    }

    /// Fills the buffer for at most so many steps, each a game or the reading of a shard. True if more
    /// may be needed. [`Iterator::next`] does all that is needed; this lets a caller stop in between.
    pub fn fill(&mut self, steps: usize) -> Result<bool> {
        for _ in 0..steps {
            if self.buffer.len() >= self.options.buffer.max(self.options.size) {
                return Ok(false);
            }
            if let Some(game) = self.current.1.pop() {
                add_samples(&game, self.options.lambda, &mut self.buffer)
                    .with_context(|| format!("the shard {} is damaged", self.current.0.display()))?;
            } else {
                let Some(path) = self.unread.pop() else { return Ok(false) };
                self.current = (path.clone(), self.read(&path)?);
            }
        }
        Ok(true)
    }

    /// What the user should know since the last call.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn read(&mut self, path: &Path) -> Result<Vec<GameRecord>> {
        let mut games = read_shard(path, Detail::Targets)?;
        if !games.iter().all(GameRecord::has_targets) {
            let name = path.display();
            self.notices.push(format!("{name} has lost its searches to storage.limit_gb, and is left out"));
            games.clear();
        }
        games.retain(|game| self.options.generations.contains(game.generation));
        games.shuffle(&mut self.random);
        Ok(games)
    }

    fn draw(&mut self) -> Result<Option<Vec<Sample>>> {
        self.fill(usize::MAX)?;
        let size = self.options.size.min(self.buffer.len());
        let draw = |_| self.buffer.swap_remove(self.random.random_range(0..self.buffer.len()));
        Ok((size > 0).then(|| (0..size).map(draw).collect()))
    }
}

impl Iterator for Batches {
    type Item = Result<Vec<Sample>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.draw().transpose()
    }
}

fn add_samples(game: &GameRecord, lambda: f32, buffer: &mut Vec<Sample>) -> Result<()> {
    // The targets come from a replay that checks nothing.
    game.replay()?;
    for (Target { position, search, wdl, .. }, ply) in
        targets(game, lambda).into_iter().rev().zip(game.plies.iter().rev())
    {
        let Some(search) = search else { continue };
        let fits = search.roots().len() == position.move_list().len();
        ensure!(fits, "a policy of game {} does not fit the moves of {}", game.number, position.fen());
        buffer.push(Sample {
            position,
            roots: search.roots().into(),
            wdl,
            value: search.value,
            result: game.outcome.value_for(position.mover()),
            played: ply.played,
            generation: game.generation,
        });
    }
    Ok(())
}

//! A worker's loop: play a round, write a shard, and pick up the newest checkpoint.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rayon::ThreadPool;

use super::end_of_run::EndOfRun;
use super::{WorkEvent, WorkSummary};
use crate::network::Network;
use crate::selfplay::{GameSpec, SelfPlay};
use crate::store::shard::{Shard, WorkDone};
use crate::store::{GameRecord, RunFolder};
use crate::train::config::settings::Settings;
use crate::train::data::shard_index::ShardName;
use crate::train::run::folder_checks::read_config_for_worker;
use crate::train::run::status::Status;

/// How long a worker plays on while it cannot read the run.
const MAX_UNREADABLE: Duration = Duration::from_secs(60);

/// What the trainer last published.
pub(super) struct RunSnapshot {
    pub status: Status,
    settings: Settings,
    pub network: Network,
}

impl RunSnapshot {
    pub fn read(run: &RunFolder, status: Status) -> Result<Self> {
        let settings = read_config_for_worker(run)?.settings;
        settings.validate()?;
        Ok(Self { status, settings, network: Network::load(&run.latest())? })
    }
}

pub(super) struct Worker<'a> {
    pub run: &'a RunFolder,
    pub snapshot: RunSnapshot,
    pub seed: u64,
    pub next_game: u64,
    pub next_shard: ShardName,
    pub selfplay: SelfPlay,
    pub pool: ThreadPool,
    /// Games for the next shard, and their playouts.
    pub unwritten: (Vec<GameRecord>, u64),
    pub last_shard: Instant,
    pub unreadable_since: Option<Instant>,
    pub summary: WorkSummary,
    pub on_event: &'a mut dyn FnMut(WorkEvent<'_>),
}

impl Worker<'_> {
    pub fn play(&mut self, end: &EndOfRun<'_>, halted: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        let (spec, threads) = (self.game_spec(), self.pool.current_num_threads());
        let warn = &mut |warning: &str| (self.on_event)(WorkEvent::Notice(warning));
        self.selfplay.resume_games(self.run, (&spec, &mut self.next_game), threads, warn)?;
        while !halted() {
            self.round(halted)?;
            if self.last_shard.elapsed() >= self.snapshot.settings.storage.save_every {
                self.write_shard(end)?;
            }
            if let Err(error) = self.refresh() {
                self.tolerate(error)?;
            }
        }
        self.write_shard(end)?;
        self.selfplay.suspend_games(self.run)
    }

    fn game_spec(&self) -> GameSpec {
        let RunSnapshot { status, settings, network } = &self.snapshot;
        GameSpec {
            rules: network.info().rules,
            settings: settings.selfplay,
            simulations: status.simulations,
            generation: network.info().progress.generation,
            seed: self.seed,
        }
    }

    fn round(&mut self, halted: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        let RunSnapshot { status, settings, network } = &self.snapshot;
        let (spec, threads) = (self.game_spec(), self.pool.current_num_threads());
        let games = self
            .selfplay
            .games_per_round(network, status.simulations, threads)
            .min(settings.games_on(threads));
        let round =
            self.pool.install(|| self.selfplay.play(network, &spec, &mut self.next_game, games, halted))?;
        self.unwritten.0.extend(round.games);
        self.unwritten.1 += round.playouts;
        self.summary.generation = spec.generation;
        Ok(())
    }

    fn write_shard(&mut self, end: &EndOfRun<'_>) -> Result<()> {
        // The trainer has made its last count by now, or is about to.
        if end.has_just_ended() || self.unwritten.0.is_empty() {
            return Ok(());
        }
        let (games, playouts) = std::mem::take(&mut self.unwritten);
        let path = self.next_shard.path(self.run);
        ensure!(
            path.parent().is_some_and(|folder| folder.exists()),
            "the run folder {} was moved or deleted; start the worker again with its new --run",
            self.run.path().display()
        );
        let seconds = std::mem::replace(&mut self.last_shard, Instant::now()).elapsed().as_secs_f64();
        self.summary.games += games.len() as u64;
        self.summary.playouts += playouts;
        self.summary.seconds += seconds;
        let shard =
            Shard { origin: Some(self.next_shard.origin(Some(WorkDone { seconds, playouts }))), games };
        self.pool.install(|| shard.write(self.run, &path))?;
        self.next_shard.number += 1;
        (self.on_event)(WorkEvent::Delivered(&self.summary));
        Ok(())
    }

    /// Picks up a new checkpoint. A network file system may show the new status beside the old
    /// checkpoint, so that is read until the two agree.
    fn refresh(&mut self) -> Result<()> {
        let (status, own) = (Status::read(self.run)?, *self.snapshot.network.info());
        if status != self.snapshot.status || own.progress.generation < status.generation {
            let snapshot = RunSnapshot::read(self.run, status)?;
            let new = snapshot.network.info();
            let is_same_run = new.rules == own.rules && own.architecture.can_grow_to(new.architecture);
            ensure!(
                is_same_run,
                "{} now trains other rules or another architecture",
                self.run.path().display()
            );
            self.snapshot = snapshot;
        }
        self.unreadable_since = None;
        Ok(())
    }

    /// A file that is being replaced may be unreadable for a moment on another machine.
    fn tolerate(&mut self, error: anyhow::Error) -> Result<()> {
        match self.unreadable_since {
            Some(since) if since.elapsed() >= MAX_UNREADABLE => return Err(error),
            Some(_) => {}
            None => {
                (self.on_event)(WorkEvent::Notice(&format!(
                    "{error:#}; playing on with the last checkpoint for now"
                )));
                self.unreadable_since = Some(Instant::now());
            }
        }
        Ok(())
    }
}

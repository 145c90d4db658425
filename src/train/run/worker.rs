//! `chaturanga selfplay`: a worker that plays with a run's newest checkpoint and adds games to it.
//! It keeps no state, takes no lock, and writes only to a folder of its own.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use rayon::ThreadPool;

use super::status::Status;
use crate::network::{CheckpointInfo, Network, device};
use crate::selfplay::{GameSpec, SelfPlay};
use crate::store::shard::{Effort, Shard};
use crate::store::{GameRecord, RunFolder};
use crate::train::config::Config;
use crate::train::config::settings::Settings;
use crate::train::data::ledger::ShardName;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long a worker that finds the run finished plays on, in case a trainer is about to extend it.
const GRACE: Duration = Duration::from_secs(40);
/// How long a worker bears with a run that it cannot read.
const PATIENCE: Duration = Duration::from_secs(60);
const LONGEST_NAME: usize = 64;

/// What a worker is to do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorkRequest {
    /// The run's folder.
    pub run: PathBuf,
    /// How its folder's name begins, such as the machine's name. The rest is random.
    pub name: String,
    /// Its threads; 0 uses every core.
    pub threads: usize,
    /// Where Torch runs: `auto`, `cpu`, `cuda` or `mps`.
    pub device: String,
    /// How long it plays at most.
    pub time: Option<Duration>,
    /// How long it waits for a trainer to begin the run.
    pub wait: Duration,
}

impl WorkRequest {
    /// A worker on every core until the run in that folder ends.
    pub fn new(run: impl Into<PathBuf>) -> Self {
        let (name, device) = ("worker".to_owned(), "auto".to_owned());
        Self { run: run.into(), name, threads: 0, device, time: None, wait: Duration::from_secs(10) }
    }
}

/// News of a worker.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum WorkEvent<'a> {
    /// It has joined the run.
    #[non_exhaustive]
    Started {
        /// Its folder below `games/`.
        name: &'a str,
        /// What it plays with.
        info: &'a CheckpointInfo,
        /// The threads in use.
        threads: usize,
        /// Where Torch runs.
        device: &'a str,
    },
    /// It has written a shard.
    Delivered(&'a WorkSummary),
    /// Something that the user should know.
    Notice(&'a str),
}

/// What a worker has added to the run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WorkSummary {
    /// Games.
    pub games: u64,
    /// Playouts for them.
    pub playouts: u64,
    /// The time that they took.
    pub seconds: f64,
    /// The generation of its network.
    pub generation: u32,
    /// Whether the run's budget is spent.
    pub run_finished: bool,
}

/// Plays until the run ends, the time is up or `stop` is raised.
pub fn work(
    request: &WorkRequest,
    stop: &AtomicBool,
    tell: &mut dyn FnMut(WorkEvent<'_>),
) -> Result<WorkSummary> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    ensure!(
        (1..=LONGEST_NAME).contains(&request.name.len()) && request.name.chars().all(is_plain),
        "--name {:?}: expected 1 to {LONGEST_NAME} letters, digits, dots, hyphens or underscores",
        request.name
    );
    // The run's own threads and device are those of the trainer's machine.
    let own = [format!("threads={}", request.threads), format!("device={}", request.device)];
    let machine = settings_of(None, &own)?;
    let (threads, device) = (machine.threads(), device::choose(&machine.device)?);
    let run = RunFolder::at(&request.run);
    if !await_trainer(&run, request.wait, stop, tell)? {
        return Ok(WorkSummary::default());
    }
    let brief = Brief::read(&run, Status::read(&run)?)?;
    let (name, seed) = claim_folder(&run, &request.name)?;
    tch::set_num_threads(1);
    let device_name = format!("{device:?}").to_lowercase();
    tell(WorkEvent::Started { name: &name, info: brief.network.info(), threads, device: &device_name });
    if brief.status.finished {
        tell(WorkEvent::Notice(&format!(
            "the run is finished; this worker stops within {GRACE:?} unless a trainer extends it"
        )));
    }
    let watch = Watch::new(&run, brief.status);
    let mut worker = Worker {
        run: &run,
        brief,
        seed,
        next_game: 0,
        next_shard: ShardName { source: name, number: 0 },
        players: SelfPlay::new(device),
        pool: rayon::ThreadPoolBuilder::new().num_threads(threads).build()?,
        unwritten: Default::default(),
        last_shard: Instant::now(),
        unreadable_since: None,
        summary: WorkSummary::default(),
        tell,
    };
    let halted = || {
        let is_late = request.time.is_some_and(|time| watch.began.elapsed() >= time);
        is_late || stop.load(Ordering::Relaxed) || watch.must_leave.load(Ordering::Relaxed)
    };
    // A round can be long, so another thread watches for the run's end.
    thread::scope(|scope| {
        let ((_working, done), watch) = (mpsc::channel::<()>(), &watch);
        scope.spawn(move || {
            while done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                watch.look();
            }
        });
        worker.play(watch, &halted)
    })?;
    Ok(WorkSummary { run_finished: watch.look(), ..worker.summary })
}

fn settings_of(run: Option<&RunFolder>, changes: &[String]) -> Result<Settings> {
    let mut config = Config::defaults();
    run.iter().try_for_each(|run| config.apply_recipe(&run.config_path()))?;
    config.apply_changes(changes)?;
    Ok(config.resolve()?.0)
}

/// Waits until a trainer has begun the run. False if it was stopped.
fn await_trainer(
    run: &RunFolder,
    wait: Duration,
    stop: &AtomicBool,
    tell: &mut dyn FnMut(WorkEvent<'_>),
) -> Result<bool> {
    let (began, folder) = (Instant::now(), run.path().display());
    let has_begun = || [Status::path(run), run.config_path(), run.latest()].iter().all(|path| path.exists());
    if !has_begun() && !wait.is_zero() {
        tell(WorkEvent::Notice(&format!("waiting for a trainer to begin {folder}")));
    }
    while !has_begun() && !stop.load(Ordering::Relaxed) {
        ensure!(
            began.elapsed() < wait,
            "no trainer has begun a run in {folder}; start `chaturanga train --run {folder}`, or give a longer --wait"
        );
        thread::sleep(POLL_INTERVAL / 5);
    }
    Ok(!stop.load(Ordering::Relaxed))
}

/// A new folder for shards, and a seed. Both come from the system's randomness rather than from a
/// clock or a process number, which machines may share; making the folder fails if it exists.
fn claim_folder(run: &RunFolder, name: &str) -> Result<(String, u64)> {
    let seed = RandomState::new().hash_one(name);
    let name = format!("{name}-{:012x}", seed >> 16);
    let folder = run.games_path().join(&name);
    let made = fs::create_dir_all(run.games_path()).and_then(|()| fs::create_dir(&folder));
    made.with_context(|| format!("cannot make {}", folder.display()))?;
    Ok((name, seed))
}

/// What the trainer last published.
struct Brief {
    status: Status,
    settings: Settings,
    network: Network,
}

impl Brief {
    fn read(run: &RunFolder, status: Status) -> Result<Self> {
        Ok(Self { status, settings: settings_of(Some(run), &[])?, network: Network::load(&run.latest())? })
    }
}

/// Notices the end of the run.
struct Watch<'a> {
    run: &'a RunFolder,
    began: Instant,
    has_seen_it_running: AtomicBool,
    must_leave: AtomicBool,
}

impl<'a> Watch<'a> {
    fn new(run: &'a RunFolder, status: Status) -> Self {
        Self {
            run,
            began: Instant::now(),
            has_seen_it_running: (!status.finished).into(),
            must_leave: false.into(),
        }
    }

    /// Whether the run is finished.
    fn look(&self) -> bool {
        let Ok(Status { finished, .. }) = Status::read(self.run) else { return false };
        let was_running = self.has_seen_it_running.fetch_or(!finished, Ordering::Relaxed);
        self.must_leave
            .fetch_or(finished && (was_running || self.began.elapsed() >= GRACE), Ordering::Relaxed);
        finished
    }
}

struct Worker<'a> {
    run: &'a RunFolder,
    brief: Brief,
    seed: u64,
    next_game: u64,
    next_shard: ShardName,
    players: SelfPlay,
    pool: ThreadPool,
    /// Games for the next shard, and their playouts.
    unwritten: (Vec<GameRecord>, u64),
    last_shard: Instant,
    unreadable_since: Option<Instant>,
    summary: WorkSummary,
    tell: &'a mut dyn FnMut(WorkEvent<'_>),
}

impl Worker<'_> {
    fn play(&mut self, watch: &Watch<'_>, halted: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        while !halted() {
            self.round(halted)?;
            if self.last_shard.elapsed() >= self.brief.settings.storage.save_every {
                self.deliver(watch)?;
            }
            if let Err(fault) = self.refresh() {
                self.bear_with(fault)?;
            }
        }
        self.deliver(watch)
    }

    fn round(&mut self, halted: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        let (Brief { status, settings, network }, threads) = (&self.brief, self.pool.current_num_threads());
        let assignment = GameSpec {
            rules: network.info().rules,
            settings: settings.selfplay,
            simulations: status.simulations,
            generation: network.info().progress.generation,
            seed: self.seed,
        };
        let games =
            SelfPlay::games_per_round(network, status.simulations, threads).min(settings.games_on(threads));
        let round = self
            .pool
            .install(|| self.players.play(network, &assignment, &mut self.next_game, games, halted))?;
        self.unwritten.0.extend(round.games);
        self.unwritten.1 += round.playouts;
        self.summary.generation = assignment.generation;
        Ok(())
    }

    fn deliver(&mut self, watch: &Watch<'_>) -> Result<()> {
        // The trainer has made its last count by now, or is about to.
        let has_just_ended = watch.look() && watch.has_seen_it_running.load(Ordering::Relaxed);
        if has_just_ended || self.unwritten.0.is_empty() {
            return Ok(());
        }
        let (games, playouts) = std::mem::take(&mut self.unwritten);
        let path = self.next_shard.path(self.run);
        ensure!(
            path.parent().is_some_and(|folder| folder.exists()),
            "the folder of {} is gone",
            path.display()
        );
        let seconds = std::mem::replace(&mut self.last_shard, Instant::now()).elapsed().as_secs_f64();
        self.summary.games += games.len() as u64;
        self.summary.playouts += playouts;
        self.summary.seconds += seconds;
        Shard { origin: Some(self.next_shard.origin(Some(Effort { seconds, playouts }))), games }
            .write(&path)?;
        self.next_shard.number += 1;
        (self.tell)(WorkEvent::Delivered(&self.summary));
        Ok(())
    }

    /// Picks up a new checkpoint. A network file system may show the new status beside the old
    /// checkpoint, so that is read until the two agree.
    fn refresh(&mut self) -> Result<()> {
        let (status, own) = (Status::read(self.run)?, *self.brief.network.info());
        if status != self.brief.status || own.progress.generation < status.generation {
            let brief = Brief::read(self.run, status)?;
            let new = brief.network.info();
            let is_same_run = (new.rules, new.architecture) == (own.rules, own.architecture);
            ensure!(
                is_same_run,
                "{} now trains other rules or another architecture",
                self.run.path().display()
            );
            self.brief = brief;
        }
        self.unreadable_since = None;
        Ok(())
    }

    /// A file that is being replaced may be unreadable for a moment on another machine.
    fn bear_with(&mut self, fault: anyhow::Error) -> Result<()> {
        match self.unreadable_since {
            Some(since) if since.elapsed() >= PATIENCE => return Err(fault),
            Some(_) => {}
            None => {
                (self.tell)(WorkEvent::Notice(&format!(
                    "{fault:#}; playing on with the last checkpoint for now"
                )));
                self.unreadable_since = Some(Instant::now());
            }
        }
        Ok(())
    }
}

//! The generation loop. While the pool plays a generation's games, one of its threads trains on
//! the games before them, so no core waits and the result does not depend on timing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rayon::ThreadPool;

use super::learner::Learner;
use super::model::Losses;
use super::opening::Opened;
use super::settings::{Settings, Training};
use super::state::State;
use super::supply::Supply;
use super::window::Window;
use super::{Event, Summary, journal, strength};
use crate::network::{Checkpoint, Network};
use crate::random;
use crate::selfplay::{Assignment, Players, Round};
use crate::store::{Metrics, RunFolder};

/// A crash loses at most this much work, plus one round's.
const COMMIT_INTERVAL: Duration = Duration::from_secs(10);
/// With fewer games, threads idle for long while the last ones end.
const GAMES_PER_THREAD: u64 = 8;

pub(super) struct Trainer<'a> {
    run: RunFolder,
    settings: Settings,
    state: State,
    learner: Learner,
    supply: Supply,
    network: Network,
    players: Players,
    pool: ThreadPool,
    uncommitted: Vec<Metrics>,
    last_commit: Instant,
    /// When this process began to train, and how long the run had trained by then.
    started: (Instant, f64),
    stop: &'a AtomicBool,
    tell: &'a mut dyn FnMut(Event<'_>),
    _lock: std::fs::File,
}

/// The sum of the losses of so many steps.
#[derive(Default)]
struct Lesson {
    losses: Losses,
    steps: u64,
}

impl<'a> Trainer<'a> {
    pub fn new(opened: Opened, stop: &'a AtomicBool, tell: &'a mut dyn FnMut(Event<'_>)) -> Result<Self> {
        let Opened { run, settings, mut state, learner, device, is_new, lock } = opened;
        let mut supply =
            Supply::open(&run, &settings, &mut state, &mut |warning| tell(Event::Notice(&warning)))?;
        if is_new {
            (state.samples_due, supply.harvest) = Default::default();
        }
        // Training is about a quarter of the work. Torch's threads spin, so they come out of the pool's.
        let (threads, torch_threads) = (settings.threads(), (settings.threads() / 4).max(1));
        tch::set_num_threads(torch_threads as i32);
        let players = Players::new(device);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads + 1 - torch_threads).build()?;
        let network = Network::new(Checkpoint { info: state.info, tensors: learner.export()? })?;
        let (spent, device) =
            (settings.budget.spent(state.info.progress.generation, state.seconds), format!("{device:?}"));
        tell(Event::Started { info: &state.info, threads, device: &device.to_lowercase(), spent });
        let (uncommitted, last_commit, started) =
            (Vec::new(), Instant::now(), (Instant::now(), state.seconds));
        Ok(Self {
            run,
            settings,
            state,
            learner,
            supply,
            network,
            players,
            pool,
            uncommitted,
            last_commit,
            started,
            stop,
            tell,
            _lock: lock,
        })
    }

    pub fn run(mut self) -> Result<Summary> {
        let is_kept = self.state.info.progress.generation == 0 || self.spent() >= 1.0;
        self.commit(is_kept)?;
        while self.spent() < 1.0 && !self.stop.load(Ordering::Relaxed) {
            self.generation()?;
        }
        self.commit(false)?;
        Ok(Summary {
            finished: self.spent() >= 1.0,
            info: self.state.info,
            seconds: self.state.seconds,
            strength: self.run.metrics()?.pop().map(|line| line.strength).unwrap_or_default(),
            checkpoint: self.run.latest(),
        })
    }

    fn spent(&self) -> f64 {
        self.settings.budget.spent(self.state.info.progress.generation, self.state.seconds)
    }

    fn seconds(&self) -> f64 {
        self.started.1 + self.started.0.elapsed().as_secs_f64()
    }

    fn generation(&mut self) -> Result<()> {
        let (began, spent_before, threads) =
            (Instant::now(), self.spent(), self.pool.current_num_threads() as u64);
        let assignment = Assignment {
            rules: self.settings.rules,
            settings: self.settings.selfplay,
            simulations: self.settings.selfplay.simulations_at(spent_before),
            generation: self.state.info.progress.generation,
            seed: self.settings.seed,
        };
        let learning_rate = self.settings.training.learning_rate_at(spent_before);
        // A long generation is played in rounds, so that it is saved as it goes.
        let per_round = Players::games_per_round(&self.network, assignment.simulations, threads as usize);
        let (mut games_left, mut lesson) =
            (self.settings.selfplay.games.max(GAMES_PER_THREAD * threads), Lesson::default());
        while games_left > 0 && !self.halt_signal()() {
            let games = games_left.min(per_round);
            games_left -= games;
            self.round(&assignment, games, learning_rate, &mut lesson)?;
            if games_left > 0 {
                self.commit_if_due()?;
            }
        }
        if assignment.generation == 0 {
            // Nothing could be learned beside the first games, and the second should not be as random.
            self.round(&assignment, 0, learning_rate, &mut lesson)?;
        }
        self.state.seconds = self.seconds();
        self.state.info.progress.generation += 1;
        self.network = self.export()?;

        let mean = |sum: f64| (lesson.steps > 0).then(|| sum / lesson.steps as f64);
        let progress = self.state.info.progress;
        let mut metrics = Metrics {
            generation: progress.generation,
            games: progress.games,
            positions: progress.positions,
            seconds: self.state.seconds,
            value_loss: mean(lesson.losses.value),
            policy_loss: mean(lesson.losses.policy),
            learning_rate,
            simulations: assignment.simulations,
            ..std::mem::take(&mut self.supply.harvest).into_metrics(began.elapsed().as_secs_f64())
        };
        let spent = self.spent();
        let passes_one_of =
            |marks: u32| (spent * f64::from(marks)) as u32 > (spent_before * f64::from(marks)) as u32;
        if passes_one_of(self.settings.evaluation.checks) {
            let playouts = std::mem::take(&mut self.state.playouts_unchecked);
            let check = || strength::check(&self.network, &self.settings, playouts, spent >= 1.0, self.stop);
            metrics.strength = self.pool.install(check)?;
        }
        (self.tell)(Event::Generation { metrics: &metrics, spent });
        self.uncommitted.push(metrics);
        if passes_one_of(self.settings.storage.checkpoints) {
            self.commit(true)
        } else {
            self.commit_if_due()
        }
    }

    /// Plays so many games, and meanwhile trains on what earlier games have earned.
    fn round(
        &mut self,
        assignment: &Assignment,
        games: u64,
        learning_rate: f64,
        lesson: &mut Lesson,
    ) -> Result<()> {
        let halted = self.halt_signal();
        let course = Course {
            settings: self.settings.training,
            seed: self.settings.seed,
            learning_rate,
            window: &self.supply.window,
        };
        let (learned, played) = self.pool.join(
            || course.teach(&mut self.learner, &mut self.state.samples_due, lesson, &halted),
            || self.players.play(&self.network, assignment, &mut self.state.next_game, games, &halted),
        );
        let Round { games, playouts, .. } = played?;
        self.supply.harvest.playouts += playouts;
        self.state.playouts_unchecked += playouts;
        self.supply.add_own(games, &mut self.state)?;
        if learned.is_err() {
            // The games are sound whatever happened to the weights, and a resume takes them in.
            self.supply.flush(&mut self.state)?;
        }
        learned
    }

    /// A test of whether the user has asked to stop or the time is up.
    fn halt_signal(&self) -> impl Fn() -> bool + Sync + use<'a> {
        let (stop, (started, seconds_before), time) = (self.stop, self.started, self.settings.budget.time);
        let time_left = (!time.is_zero()).then_some(time.as_secs_f64() - seconds_before);
        move || {
            stop.load(Ordering::Relaxed)
                || time_left.is_some_and(|left| started.elapsed().as_secs_f64() >= left)
        }
    }

    fn export(&self) -> Result<Network> {
        let checkpoint = Checkpoint { info: self.state.info, tensors: self.learner.export()? };
        Network::new(checkpoint).context("training has broken the network; the last saved state is intact")
    }

    fn commit_if_due(&mut self) -> Result<()> {
        if self.last_commit.elapsed() >= COMMIT_INTERVAL { self.commit(false) } else { Ok(()) }
    }

    /// Saves everything. Shards and metrics go first, since a resume takes in shards that the
    /// state lacks and drops metrics that are ahead of it; checkpoints go last, since it can make
    /// them again.
    fn commit(&mut self, keep_checkpoint: bool) -> Result<()> {
        self.supply.flush(&mut self.state)?;
        journal::append(&self.run, &std::mem::take(&mut self.uncommitted))?;
        self.state.steps = self.learner.steps;
        self.state.write(&self.run, &self.learner.state()?)?;
        self.network.save(&self.run.latest())?;
        if keep_checkpoint {
            self.network.save(&self.run.checkpoint_path(self.state.info.progress.generation))?;
        }
        self.last_commit = Instant::now();
        Ok(())
    }
}

/// How one round trains.
struct Course<'a> {
    settings: Training,
    seed: u64,
    learning_rate: f64,
    window: &'a Window,
}

impl Course<'_> {
    fn teach(
        &self,
        learner: &mut Learner,
        samples_due: &mut f64,
        lesson: &mut Lesson,
        halted: &dyn Fn() -> bool,
    ) -> Result<()> {
        while *samples_due >= self.settings.batch as f64 && self.window.len() > 0 && !halted() {
            // Games use the streams of the seed itself.
            let batch = self.window.draw(self.settings.batch, &mut random::stream(!self.seed, learner.steps));
            let losses = learner.step(&batch, &self.settings, self.learning_rate)?;
            *samples_due -= batch.len() as f64;
            lesson.losses.value += losses.value;
            lesson.losses.policy += losses.policy;
            lesson.steps += 1;
        }
        Ok(())
    }
}

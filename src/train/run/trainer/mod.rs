//! A run from its start to its end, and saving it on the way.

mod generation;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rayon::ThreadPool;

use super::resume::{Lock, Opened};
use super::state::{Loan, State};
use super::status::{self, Status};
use super::thinning::DiskBudget;
use crate::network::{Checkpoint, Network};
use crate::selfplay::SelfPlay;
use crate::store::{RunFolder, Strength};
use crate::train::config::settings::Settings;
use crate::train::data::supply::Supply;
use crate::train::metrics::journal::Journal;
use crate::train::metrics::strength::{self, Examiner};
use crate::train::model::course::{Course, Lesson};
use crate::train::model::learner::Learner;
use crate::train::{Event, Summary};

/// Taking in shards and thinning them pause after this long, so that training and saving go on.
const LONGEST_CHORE: Duration = Duration::from_secs(5);

pub(crate) struct Trainer<'a> {
    run: RunFolder,
    settings: Settings,
    state: State,
    learner: Learner,
    supply: Supply,
    journal: Journal,
    disk_budget: Option<DiskBudget>,
    lender: Option<RunFolder>,
    is_new: bool,
    /// The weights as they were when the generation began.
    network: Network,
    players: SelfPlay,
    pool: ThreadPool,
    torch_threads: usize,
    last_commit: Instant,
    /// When this process began to train, and how long the run had trained by then.
    started: (Instant, f64),
    stop: &'a AtomicBool,
    tell: &'a mut dyn FnMut(Event<'_>),
    _lock: Lock,
}

impl<'a> Trainer<'a> {
    pub fn new(opened: Opened, stop: &'a AtomicBool, tell: &'a mut dyn FnMut(Event<'_>)) -> Result<Self> {
        let Opened { run, settings, state, learner, journal, device, lender, is_new, lock } = opened;
        let threads = settings.threads();
        // Training is about a quarter of the work. Torch's threads spin, so they come out of the
        // pool's; without self-play the two take turns.
        let torch_threads = if settings.trainer.plays { (threads / 4).max(1) } else { threads };
        let pool_threads = if settings.trainer.plays { threads + 1 - torch_threads } else { threads };
        tch::set_num_threads(torch_threads as i32);
        let spent = settings.budget.spent(state.info.progress.generation, state.seconds);
        let device_name = format!("{device:?}").to_lowercase();
        tell(Event::Started { info: &state.info, threads, device: &device_name, spent });
        Ok(Self {
            supply: Supply::new(&run, &settings),
            disk_budget: DiskBudget::new(&run, settings.storage.limit_gb),
            network: Network::new(Checkpoint { info: state.info, tensors: learner.export()? })?,
            players: SelfPlay::new(device),
            pool: rayon::ThreadPoolBuilder::new().num_threads(pool_threads).build()?,
            last_commit: Instant::now(),
            started: (Instant::now(), state.seconds),
            run,
            settings,
            state,
            learner,
            journal,
            lender,
            is_new,
            torch_threads,
            stop,
            tell,
            _lock: lock,
        })
    }

    pub fn run(mut self) -> Result<Summary> {
        let mut strength = None;
        self.stock_up()?;
        // A window that was only partly read must not be saved.
        if !self.is_stopped() {
            self.started.0 = Instant::now();
            self.commit(self.is_new)?;
            self.learn_borrowed()?;
            while self.spent() < 1.0 && !self.is_stopped() {
                self.generation()?;
            }
            self.commit(self.spent() >= 1.0)?;
            if self.spent() >= 1.0 {
                strength = self.finish()?;
            }
        }
        let (info, seconds) = (self.state.info, self.state.seconds);
        Ok(Summary { finished: self.spent() >= 1.0, info, seconds, strength, checkpoint: self.run.latest() })
    }

    /// Fills the replay window, and takes in whatever was written after the state.
    fn stock_up(&mut self) -> Result<()> {
        let (stop, goes_on) = (self.stop, self.spent() < 1.0);
        let stopped = || stop.load(Ordering::Relaxed);
        if goes_on && !self.is_new {
            // Workers of a run that is being extended must hear so before they give up.
            self.status().write(&self.run)?;
            self.with_supply(|supply, state| supply.refill(state, &stopped))?;
        }
        self.with_supply(|supply, state| supply.collect(state, true, &stopped))?;
        if self.is_new {
            // These games were learned from before the state was lost.
            (self.state.samples_due, self.supply.harvest) = Default::default();
            self.network = self.export()?;
        }
        match self.lender.take().filter(|_| goes_on) {
            Some(lender) => self.with_supply(|supply, state| supply.borrow(&lender, state, &stopped)),
            None => Ok(()),
        }
    }

    /// Trains on borrowed games with every thread, before any self-play.
    fn learn_borrowed(&mut self) -> Result<()> {
        let Some(mut loan) = self.state.loan.filter(|loan| loan.samples_due > 0.0) else { return Ok(()) };
        let (halted, Loan { positions, until_seconds, .. }) = (self.halt_signal(), loan);
        tch::set_num_threads(self.settings.threads() as i32);
        while loan.samples_due > 0.0 && !self.is_stopped() {
            let course = Course {
                settings: &self.settings,
                learning_rate: self.settings.training.learning_rate_at(self.spent()),
                window: &self.supply.window,
                longest: Duration::from_secs(1),
            };
            let mut lesson = Lesson::default();
            let has_more = course.teach(&mut self.learner, &mut loan.samples_due, &mut lesson, &halted)?;
            self.tick();
            let is_late = until_seconds.is_some_and(|until| self.state.seconds >= until);
            if (is_late || !has_more) && !self.is_stopped() {
                loan.samples_due = 0.0;
            }
            self.state.loan = Some(loan);
            if let [Some(value), Some(policy)] = lesson.means() {
                self.tell_activity(&format!(
                    "learning from {positions} borrowed positions: value loss {value:.3}, policy loss {policy:.3}"
                ));
            }
            self.commit_if_due()?;
        }
        tch::set_num_threads(self.torch_threads as i32);
        self.network = self.export()?;
        self.commit(false)
    }

    /// Plays the final matches unless they have been played, and counts the workers' last games.
    fn finish(&mut self) -> Result<Option<Vec<Strength>>> {
        let results = match self.journal.last().filter(|_| self.settings.evaluation.checks > 0) {
            None => Some(Vec::new()),
            Some(last) if strength::are_final(&last.strength) => Some(last.strength.clone()),
            Some(_) => {
                self.tell_activity("playing the final matches");
                let examiner = Examiner { network: &self.network, settings: &self.settings, stop: self.stop };
                self.pool.install(|| examiner.last(&mut self.state))?
            }
        };
        let stop = self.stop;
        let stopped = || stop.load(Ordering::Relaxed);
        self.with_supply(|supply, state| supply.collect(state, true, &stopped))?;
        let state = &self.state;
        self.journal.amend(|line| {
            (line.games, line.positions) = (state.info.progress.games, state.info.progress.positions);
            (line.seconds, line.match_seconds) = (state.seconds, state.match_seconds);
            if let Some(results) = results.as_ref().filter(|results| !results.is_empty()) {
                line.strength.clone_from(results);
            }
        })?;
        self.network = self.export()?;
        self.commit(true)?;
        self.thin(&stopped)?;
        Ok(results)
    }

    fn spent(&self) -> f64 {
        self.settings.budget.spent(self.state.info.progress.generation, self.state.seconds)
    }

    /// Brings the run's time up to date.
    fn tick(&mut self) {
        self.state.seconds = self.started.1 + self.started.0.elapsed().as_secs_f64();
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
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

    /// A test of whether the user has asked to stop or a chore that begins now has had its turn.
    fn pause_signal(&self) -> impl Fn() -> bool + Sync + use<'a> {
        let (stop, began) = (self.stop, Instant::now());
        move || stop.load(Ordering::Relaxed) || began.elapsed() >= LONGEST_CHORE
    }

    fn tell_activity(&mut self, activity: &str) {
        let spent = self.spent();
        (self.tell)(Event::Busy { activity, spent });
    }

    /// Works with the supply on the pool, and passes its warnings on.
    fn with_supply(&mut self, work: impl FnOnce(&mut Supply, &mut State) -> Result<()> + Send) -> Result<()> {
        let outcome = self.pool.install(|| work(&mut self.supply, &mut self.state));
        self.pass_on_warnings();
        outcome
    }

    fn pass_on_warnings(&mut self) {
        self.supply.intake.warnings.drain(..).for_each(|warning| (self.tell)(Event::Notice(&warning)));
    }

    fn export(&self) -> Result<Network> {
        let checkpoint = Checkpoint { info: self.state.info, tensors: self.learner.export()? };
        Network::new(checkpoint).context(
            "training has broken the network; the last saved state is intact, so resume with a lower \
             training.learning_rate",
        )
    }

    fn status(&self) -> Status {
        Status {
            format_version: status::FORMAT_VERSION,
            generation: self.state.info.progress.generation,
            steps: self.learner.steps,
            simulations: self.settings.selfplay.simulations_at(self.spent()),
            finished: self.spent() >= 1.0,
        }
    }

    fn commit_if_due(&mut self) -> Result<()> {
        if self.last_commit.elapsed() >= self.settings.storage.save_every {
            self.commit(false)
        } else {
            Ok(())
        }
    }

    /// Saves everything. Shards and metrics go first, since a resume takes in shards that the
    /// state lacks and drops metrics that are ahead of it; checkpoints and the status go last, since
    /// it can make them again.
    fn commit(&mut self, keep_checkpoint: bool) -> Result<()> {
        self.supply.flush(&mut self.state)?;
        self.journal.flush()?;
        self.state.steps = self.learner.steps;
        self.state.write(&self.run, &self.learner.state()?)?;
        self.network.save(&self.run.latest())?;
        let generation = self.state.info.progress.generation;
        let kept = self.run.checkpoint_path(generation);
        // The first checkpoint is the untrained one, and stays so.
        let is_kept = if generation == 0 { !kept.exists() } else { keep_checkpoint };
        if is_kept {
            self.network.save(&kept)?;
        }
        self.status().write(&self.run)?;
        if self.disk_budget.as_ref().is_some_and(|budget| budget.pace.is_due()) {
            self.thin(&self.pause_signal())?;
        }
        self.last_commit = Instant::now();
        Ok(())
    }

    fn thin(&mut self, halted: &dyn Fn() -> bool) -> Result<()> {
        let Some(budget) = &mut self.disk_budget else { return Ok(()) };
        let outcome = budget.enforce(&mut self.state.ledger, &mut self.supply.intake, halted);
        self.pass_on_warnings();
        outcome
    }
}

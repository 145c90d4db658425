//! Training steps on the replay window, for as many samples as are due.

use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::ThreadPool;

use super::{Learner, Losses};
use crate::network::torch::use_threads;
use crate::support::random;
use crate::train::config::settings::{Training, ValueTarget};
use crate::train::data::window::Window;

/// How many of the new positions give the held-out losses.
const HELDOUT_SAMPLES: usize = 512;

/// The sum of the losses of so many steps.
#[derive(Default)]
pub(crate) struct LossTotals {
    losses: Losses,
    pub steps: u64,
}

impl LossTotals {
    fn add(&mut self, losses: Losses) {
        self.losses.value += losses.value;
        self.losses.policy += losses.policy;
        self.steps += 1;
    }

    /// The mean losses of value and policy, if there was a step.
    pub fn means(&self) -> [Option<f64>; 2] {
        [self.losses.value, self.losses.policy].map(|sum| (self.steps > 0).then(|| sum / self.steps as f64))
    }
}

/// What stays fixed over a series of steps.
pub(crate) struct TrainingLoop<'a> {
    pub training: &'a Training,
    /// The run's seed.
    pub seed: u64,
    pub learning_rate: f64,
    pub value_target: ValueTarget,
    pub window: &'a Window,
    pub pool: &'a ThreadPool,
    /// It pauses after this long, so that the trainer can save.
    pub pause_after: Duration,
}

impl TrainingLoop<'_> {
    /// Takes whole batches off `samples_due`, and returns whether it paused with more to do.
    /// It uses as many threads as the pool has.
    pub fn run(
        &self,
        learner: &mut Learner,
        samples_due: &mut f64,
        totals: &mut LossTotals,
        halted: &(dyn Fn() -> bool + Sync),
    ) -> Result<bool> {
        self.on_threads(learner, |learner| self.steps(learner, samples_due, totals, halted))
    }

    /// Measures the losses on so many of the window's newest positions, before any is trained on.
    pub fn test(&self, learner: &mut Learner, newest: usize, totals: &mut LossTotals) -> Result<()> {
        let mut random = random::stream(!self.seed, !learner.steps);
        let batch =
            self.window.draw_among_newest(newest, HELDOUT_SAMPLES.min(self.training.batch), &mut random);
        let losses = self
            .on_threads(learner, |learner| learner.losses(&batch.with_q_ratio(self.value_target.q_ratio)))?;
        losses.ensure_finite()?;
        totals.add(losses);
        Ok(())
    }

    fn on_threads<T: Send>(&self, learner: &mut Learner, work: impl FnOnce(&mut Learner) -> T + Send) -> T {
        if learner.has_own_threads() {
            use_threads(self.pool.current_num_threads());
            return work(learner);
        }
        self.pool.install(|| {
            use_threads(1);
            work(learner)
        })
    }

    fn steps(
        &self,
        learner: &mut Learner,
        samples_due: &mut f64,
        totals: &mut LossTotals,
        halted: &dyn Fn() -> bool,
    ) -> Result<bool> {
        let (began, size) = (Instant::now(), self.training.batch);
        while *samples_due >= size as f64 && self.window.len() > 0 && !halted() {
            if began.elapsed() >= self.pause_after {
                return Ok(true);
            }
            // Games use the streams of the seed itself.
            let batch = self.window.draw(size, &mut random::stream(!self.seed, learner.steps));
            let batch =
                batch.with_q_ratio(self.value_target.q_ratio).with_policy_share(self.training.policy_share);
            let losses = learner.step(&batch, self.training, self.value_target, self.learning_rate)?;
            *samples_due -= size as f64;
            totals.add(losses);
        }
        Ok(false)
    }
}

//! `--games-from`: training on another run's games with every thread, before any self-play.
//! It goes through them from the oldest to the newest, and skips the oldest if time is short.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Trainer;
use crate::train::model::{LossTotals, TrainingLoop};

/// How often it reports its losses and checks the time.
const REPORT_INTERVAL: Duration = Duration::from_secs(1);

impl Trainer<'_> {
    pub(super) fn pretrain(&mut self) -> Result<()> {
        if !self.state.is_pretraining() {
            return Ok(());
        }
        let halted = self.halt_signal();
        while self.state.is_pretraining() && !self.is_stopped() {
            if self.state.pretraining.is_some_and(|left| left.samples_due == 0.0) {
                let stop = self.stop;
                self.with_replay(|replay, state| {
                    replay.read_borrowed_shards(state, &|| stop.load(Ordering::Relaxed)).map(drop)
                })?;
            }
            let mut pretraining = self.state.pretraining.unwrap_or_default();
            let training = TrainingLoop {
                training: &self.settings.training,
                seed: self.settings.seed,
                learning_rate: self.learning_rate(),
                value_target: self.value_target(),
                window: &self.replay.window,
                pool: &self.pool,
                pause_after: REPORT_INTERVAL,
            };
            let (began, mut losses) = (Instant::now(), LossTotals::default());
            let has_more =
                training.run(&mut self.learner, &mut pretraining.samples_due, &mut losses, &halted)?;
            self.update_time();
            if !self.is_stopped() {
                let rate = (losses.steps * self.settings.training.batch as u64) as f64
                    / began.elapsed().as_secs_f64();
                let time_left =
                    pretraining.until_seconds.map_or(f64::INFINITY, |until| until - self.state.seconds);
                if time_left <= 0.0 {
                    self.state.borrowed_shards.clear();
                }
                if !has_more
                    || time_left <= 0.0
                    || self.skip_to_what_fits(rate * time_left, pretraining.samples_due)
                {
                    pretraining.samples_due = 0.0;
                }
            }
            self.state.pretraining = Some(pretraining);
            if let [Some(value), Some(policy)] = losses.means() {
                self.report_activity(&format!(
                    "pretraining on {} positions: value loss {value:.3}, policy loss {policy:.3}",
                    pretraining.positions
                ));
            }
            self.save_if_due()?;
        }
        self.network = self.export()?;
        self.save(false)
    }

    /// Gives up the oldest games that so many samples do not pay for, but keeps a window's worth.
    /// Returns whether those that are in the window now are among them.
    fn skip_to_what_fits(&mut self, samples: f64, samples_due: f64) -> bool {
        let (training, shards) = (&self.settings.training, &mut self.state.borrowed_shards);
        let mut waiting: usize = shards.iter().map(|(_, positions)| positions).sum();
        let fitting = (samples / training.reuse) as usize;
        let is_behind = waiting > 0 && waiting + (samples_due / training.reuse / 2.0) as usize > fitting;
        while let Some(&(_, oldest)) =
            shards.front().filter(|(_, oldest)| waiting - oldest >= fitting.max(training.window_limit))
        {
            waiting -= oldest;
            shards.pop_front();
        }
        is_behind
    }
}

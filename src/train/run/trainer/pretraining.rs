//! `--games-from`: training on another run's games with every thread, before any self-play.

use std::time::Duration;

use anyhow::Result;

use super::Trainer;
use crate::train::model::{LossTotals, TrainingLoop};
use crate::train::run::state::Pretraining;

/// How often it reports its losses and checks the time.
const REPORT_INTERVAL: Duration = Duration::from_secs(1);

impl Trainer<'_> {
    pub(super) fn pretrain(&mut self) -> Result<()> {
        let Some(mut pretraining) = self.state.pretraining.filter(|left| left.samples_due > 0.0) else {
            return Ok(());
        };
        let (halted, Pretraining { positions, until_seconds, .. }) = (self.halt_signal(), pretraining);
        while pretraining.samples_due > 0.0 && !self.is_stopped() {
            let training = TrainingLoop {
                training: &self.settings.training,
                seed: self.settings.seed,
                learning_rate: self.learning_rate(),
                q_ratio: self.q_ratio(),
                window: &self.replay.window,
                pool: &self.pool,
                pause_after: REPORT_INTERVAL,
            };
            let mut losses = LossTotals::default();
            let has_more =
                training.run(&mut self.learner, &mut pretraining.samples_due, &mut losses, &halted)?;
            self.update_time();
            let is_late = until_seconds.is_some_and(|until| self.state.seconds >= until);
            if (is_late || !has_more) && !self.is_stopped() {
                pretraining.samples_due = 0.0;
            }
            self.state.pretraining = Some(pretraining);
            if let [Some(value), Some(policy)] = losses.means() {
                self.report_activity(&format!(
                    "pretraining on {positions} positions: value loss {value:.3}, policy loss {policy:.3}"
                ));
            }
            self.save_if_due()?;
        }
        self.network = self.export()?;
        self.save(false)
    }
}

//! Training on the replay window for as long as new positions have earned.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Losses;
use super::learner::Learner;
use crate::random;
use crate::train::config::settings::Settings;
use crate::train::data::window::Window;

/// The sum of the losses of so many steps.
#[derive(Default)]
pub(crate) struct Lesson {
    losses: Losses,
    pub steps: u64,
}

impl Lesson {
    /// The mean losses of value and policy, if there was a step.
    pub fn means(&self) -> [Option<f64>; 2] {
        [self.losses.value, self.losses.policy].map(|sum| (self.steps > 0).then(|| sum / self.steps as f64))
    }
}

/// How one stretch of training goes.
pub(crate) struct Course<'a> {
    pub settings: &'a Settings,
    pub learning_rate: f64,
    pub window: &'a Window,
    /// It pauses after this long, so that the trainer can save.
    pub longest: Duration,
}

impl Course<'_> {
    /// Takes whole batches off `samples_due`, and returns whether it paused with more to do.
    pub fn teach(
        &self,
        learner: &mut Learner,
        samples_due: &mut f64,
        lesson: &mut Lesson,
        halted: &dyn Fn() -> bool,
    ) -> Result<bool> {
        let (began, training) = (Instant::now(), &self.settings.training);
        while *samples_due >= training.batch as f64 && self.window.len() > 0 && !halted() {
            if began.elapsed() >= self.longest {
                return Ok(true);
            }
            // Games use the streams of the seed itself.
            let mut random = random::stream(!self.settings.seed, learner.steps);
            let batch = self.window.draw(training.batch, &mut random);
            let losses = learner.step(&batch, training, self.learning_rate)?;
            *samples_due -= batch.len() as f64;
            lesson.losses.value += losses.value;
            lesson.losses.policy += losses.policy;
            lesson.steps += 1;
        }
        Ok(false)
    }
}

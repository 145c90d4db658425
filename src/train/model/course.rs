//! The former names of [`TrainingLoop`] and [`LossTotals`].

use std::time::Duration;

use anyhow::Result;

pub(crate) use super::LossTotals as Lesson;
use super::{Learner, TrainingLoop};
use crate::train::config::settings::Settings;
use crate::train::data::window::Window;

pub(crate) struct Course<'a> {
    pub settings: &'a Settings,
    pub learning_rate: f64,
    pub window: &'a Window,
    pub longest: Duration,
}

impl Course<'_> {
    pub fn teach(
        &self,
        learner: &mut Learner,
        samples_due: &mut f64,
        totals: &mut Lesson,
        halted: &dyn Fn() -> bool,
    ) -> Result<bool> {
        let Self { settings, learning_rate, window, longest: pause_after } = *self;
        TrainingLoop { training: &settings.training, seed: settings.seed, learning_rate, window, pause_after }
            .run(learner, samples_due, totals, halted)
    }
}

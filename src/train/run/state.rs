//! The trainer's state file. Writing it commits the work so far: a run resumes from it.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::files;
use crate::network::CheckpointInfo;
use crate::network::tensors::{Format, Tensors};
use crate::store::RunFolder;
use crate::train::data::ledger::Ledger;

const FORMAT: Format = Format { name: "trainer state", version: 1 };

/// All that a trainer knows, besides the weights and the optimiser's moments.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub info: CheckpointInfo,
    pub seconds: f64,
    pub steps: u64,
    /// The number of the trainer's next own game.
    pub next_game: u64,
    /// Samples that new positions have earned and that have not been trained on yet.
    pub samples_due: f64,
    /// Samples that new positions have earned and that have been trained on.
    pub samples: u64,
    /// The time that all quick matches have taken.
    pub match_seconds: f64,
    pub loan: Option<Loan>,
    pub ledger: Ledger,
}

/// What `--games-from` has brought into the replay window.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Loan {
    pub positions: u64,
    /// Samples that are still to be trained on before self-play begins.
    pub samples_due: f64,
    /// The run's time at which self-play begins in any case.
    pub until_seconds: Option<f64>,
}

impl State {
    pub fn new(info: CheckpointInfo) -> Self {
        Self {
            info,
            seconds: 0.0,
            steps: 0,
            next_game: 0,
            samples_due: 0.0,
            samples: 0,
            match_seconds: 0.0,
            loan: None,
            ledger: Ledger::default(),
        }
    }

    pub fn path(run: &RunFolder) -> PathBuf {
        run.path().join("trainer.state")
    }

    /// The run's state with the learner's tensors, if it has one.
    pub fn read(run: &RunFolder) -> Result<Option<(Self, Tensors)>> {
        let path = Self::path(run);
        path.exists().then(|| FORMAT.read(&path)).transpose().map_err(|fault| {
            anyhow!("{fault:#}; move it away to resume from latest.safetensors, with a fresh optimiser")
        })
    }

    pub fn write(&self, run: &RunFolder, learner: &Tensors) -> Result<()> {
        ensure!(
            learner.values().all(|array| array.values.iter().all(|value| value.is_finite())),
            "a weight is no longer a finite number; the last saved state is intact, so resume with a lower \
             training.learning_rate"
        );
        files::publish_bytes(&Self::path(run), &FORMAT.encode(self, learner)?)
    }
}

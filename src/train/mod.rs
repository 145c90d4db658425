//! Training: the replay window, the Torch models, the optimiser and the generation loop.

pub mod bench;
mod config;
mod data;
mod metrics;
mod model;
mod run;
mod throttle;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use anyhow::Result;

pub use config::plan::Plan;
pub use config::request::Request;
pub use run::overview::{Overview, Phase};
pub use run::prepare::plan;
pub use run::worker::{WorkEvent, WorkRequest, WorkSummary, work};

pub(crate) use config::settings::Settings;

use crate::network::CheckpointInfo;
use crate::store::{Metrics, Ratings, Strength};

/// What [`train`] reports while it runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TrainEvent<'a> {
    /// The run's settings are settled.
    Planned(&'a Plan),
    /// The run is ready, from its start or from where it stopped.
    #[non_exhaustive]
    Started {
        /// What is trained, and how far it has come.
        info: &'a CheckpointInfo,
        /// The threads in use.
        threads: usize,
        /// Where Torch runs.
        device: &'a str,
        /// The share of the budget that is spent.
        spent: f64,
    },
    /// The trainer is between two generations' ends.
    #[non_exhaustive]
    Busy {
        /// With what, in a few words.
        activity: &'a str,
        /// The share of the budget that is spent.
        spent: f64,
    },
    /// A generation has ended.
    #[non_exhaustive]
    Generation {
        /// What it did.
        metrics: &'a Metrics,
        /// The share of the budget that is spent.
        spent: f64,
    },
    /// Something that the user should know, such as a shard that was set aside.
    Notice(&'a str),
    /// Checkpoints have played each other, and all ratings are new.
    #[non_exhaustive]
    Rated {
        /// What `ratings.json` now holds.
        ratings: &'a Ratings,
        /// The share of the budget that is spent.
        spent: f64,
    },
}

/// Where a run stands when [`train`] returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Whether the budget is spent, rather than the run stopped.
    pub finished: bool,
    /// What was trained, and how far.
    pub info: CheckpointInfo,
    /// The run's training time.
    pub seconds: f64,
    /// The final matches against the baselines. `None` if the run was stopped before their end; the same request
    /// then plays them.
    pub strength: Option<Vec<Strength>>,
    /// The newest checkpoint.
    pub checkpoint: PathBuf,
    /// The checkpoints' final ratings, unless the run was stopped or plays no matches.
    pub ratings: Option<Ratings>,
    /// The newest checkpoint, unless those show an older one to be stronger.
    pub best_checkpoint: PathBuf,
}

/// Trains until the budget is spent or `stop` is raised, and saves everything.
pub fn train(
    request: &Request,
    stop: &AtomicBool,
    on_event: &mut dyn FnMut(TrainEvent<'_>),
) -> Result<Summary> {
    let opened = run::resume::open(request, on_event)?;
    run::trainer::Trainer::new(opened, stop, on_event)?.run()
}

/// The settings that a new run would get. It checks the request, and writes nothing.
pub(crate) fn resolve(request: &Request) -> Result<Settings> {
    Ok(config::request::for_new_run(request, None)?.0.settings)
}

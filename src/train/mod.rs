//! Training: the replay window, the Torch models, the optimiser and the generation loop.

mod config;
mod data;
mod metrics;
mod model;
mod run;
mod throttle;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use anyhow::Result;

pub use run::worker::{WorkEvent, WorkRequest, WorkSummary, work};

pub(crate) use config::settings::Settings;

use crate::network::CheckpointInfo;
use crate::store::{Metrics, Ratings, Strength};

/// What to train. Settings are resolved in the order of these fields, each over those before.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The run's folder. If it holds a run, that resumes with its own settings.
    pub run: PathBuf,
    /// A checkpoint, or a run, whose weights, architecture and rules a new run starts from. `shipped`
    /// is the built-in model of the chosen rules.
    pub from: Option<PathBuf>,
    /// Another run whose games are learned from first. A new run takes its rules.
    pub games_from: Option<PathBuf>,
    /// A TOML file, or the name of a built-in recipe.
    pub recipe: Option<PathBuf>,
    /// Single settings, such as `training.batch=2048` or `budget.time=10m`.
    pub settings: Vec<String>,
    /// A preset or a rules file.
    pub rules: Option<String>,
    /// Single rules, such as `elephant=silver`.
    pub rule_changes: Vec<String>,
    /// An EPD, FEN or PGN file of the positions that a new run's games begin from.
    pub starts: Option<PathBuf>,
    /// How many plies of each PGN game in `starts` lead to its position. `None` is all.
    pub opening_plies: Option<usize>,
}

impl Request {
    /// A run in that folder, with the default settings.
    pub fn new(run: impl Into<PathBuf>) -> Self {
        Self {
            run: run.into(),
            from: None,
            games_from: None,
            recipe: None,
            settings: Vec::new(),
            rules: None,
            rule_changes: Vec::new(),
            starts: None,
            opening_plies: None,
        }
    }
}

/// The first release's name for [`TrainEvent`].
pub use TrainEvent as Event;

/// What [`train`] reports while it runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TrainEvent<'a> {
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

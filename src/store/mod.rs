//! What a run keeps: game records, their HDF5 shards, training targets, metrics, ratings and the run folder.

#[cfg(feature = "store")]
mod batches;
pub(crate) mod checkpoints;
#[cfg(feature = "store")]
mod chunks;
#[cfg(feature = "store")]
mod columns;
#[cfg(feature = "store")]
mod copies;
#[cfg(feature = "store")]
mod export;
#[cfg(feature = "store")]
mod generations;
#[cfg(feature = "store")]
mod hdf5_image;
mod metrics;
pub(crate) mod ratings;
mod record;
pub(crate) mod run;
mod run_rules;
#[cfg(feature = "store")]
pub(crate) mod shard;
#[cfg(feature = "store")]
pub(crate) mod targets;

#[cfg(feature = "store")]
pub use batches::{BatchOptions, Batches, Sample, SearchedShards};
pub use checkpoints::load_checkpoint;
#[cfg(feature = "store")]
pub use export::export_pgn;
#[cfg(feature = "store")]
pub use generations::Generations;
pub use metrics::{Metrics, Strength, WorkerRate};
pub use ratings::{CheckpointRating, Conditions, Lead, Openings, Ratings, Trend};
pub(crate) use record::Targets;
pub use record::{Choice, GameRecord, Ply, Searched};
pub use run::RunFolder;
#[cfg(feature = "store")]
pub use shard::{Detail, read_shard, write_shard};

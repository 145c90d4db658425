//! The training data: shards on disk, the replay window in memory, and the targets.

pub(super) mod other_run;
pub(super) mod replay_buffer;
pub(super) mod shard_index;
pub(super) mod shard_scanner;
pub(super) mod starts;
pub(super) mod targets;
pub(super) mod window;

//! The training data: shards on disk, and the replay window in memory.

pub(super) mod other_run;
pub(super) mod replay_buffer;
pub(super) mod shard_index;
pub(super) mod shard_scanner;
pub(super) mod starts;
pub(super) mod window;

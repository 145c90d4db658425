//! Training data: shards on disk, value targets and the replay window.

pub(super) mod intake;
pub(super) mod ledger;
pub(super) mod loan;
pub(super) mod supply;
pub(super) mod targets;
pub(super) mod window;

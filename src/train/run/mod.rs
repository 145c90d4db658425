//! A run: starting and resuming it, its trainer and its workers.

pub(super) mod pace;
pub(super) mod resume;
pub(super) mod state;
pub(super) mod status;
pub(super) mod thinning;
pub(super) mod trainer;
pub(super) mod worker;

//! What a run measures and records about itself.

pub(super) mod journal;
pub(super) mod strength;
pub(super) mod tensorboard;

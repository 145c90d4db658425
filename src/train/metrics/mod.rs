//! Measuring a run: `metrics.jsonl`, TensorBoard, and the evaluation matches.

pub(super) mod baselines;
mod event_file;
pub(super) mod log;
pub(super) mod matches;
pub(super) mod rating;
pub(super) mod selfplay_counts;
mod tensorboard;

//! Searches guided by a network: alpha-beta for play, and MCTS for self-play, dice and residual networks.

mod alphabeta;
mod analysis;
mod endings;
mod engine;
mod limits;
pub(crate) mod mcts;
mod options;
mod predictions;
mod prefetch;
mod proof;
mod request;
#[cfg(test)]
pub(crate) mod tests;
mod time;
mod time_control;
mod tunables;

pub use analysis::{Analysis, Face, Line, Proof};
pub use engine::Engine;
pub use limits::{Clock, Limits};
pub use mcts::Mcts;
pub use options::{Algorithm, EngineOptions};
pub use predictions::Prediction;
pub use tunables::{TUNABLES, Tunable};

pub(crate) use request::Request;
pub(crate) use time_control::TimeControl;

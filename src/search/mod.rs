//! Searches guided by a network: MCTS for self-play and dice, and alpha-beta for timed play.

mod alphabeta;
mod analysis;
mod engine;
mod limits;
pub(crate) mod mcts;
mod prefetch;
mod proof;
mod request;
#[cfg(test)]
pub(crate) mod tests;
mod time;
mod tunables;

pub use analysis::{Analysis, Face, Line, Proof};
pub use engine::{Algorithm, Engine, EngineOptions};
pub use limits::{Clock, Limits};
pub use mcts::Mcts;
pub use tunables::{TUNABLES, Tunable};

pub(crate) use request::Request;

//! Searches guided by a network: MCTS with dice nodes and proven results, its Gumbel root for
//! self-play, and alpha-beta for timed play.

mod alphabeta;
mod analysis;
mod engine;
#[cfg(all(feature = "torch", feature = "store"))]
pub(crate) mod gumbel;
mod limits;
mod mcts;
mod parallel;
#[cfg(feature = "torch")]
pub(crate) mod parked;
pub(crate) mod playout;
mod prefetch;
mod proof;
pub(crate) mod puct;
pub(crate) mod storage;
mod summary;
pub(crate) mod tree;

pub use analysis::{Analysis, Face, Line, Proof};
pub use engine::{Algorithm, Engine, EngineOptions};
pub use limits::{Clock, Limits};

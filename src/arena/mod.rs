//! Playing for results: players, UCI in both directions, matches, tournaments and ratings.

mod adjudication;
mod event;
mod level;
mod limit;
mod openings;
mod parse;
mod players;
mod quick;
mod reading;
mod referee;
mod report;
mod results;
mod score;
mod stats;
mod suite;
mod uci;

pub use event::{Event, Settings};
pub use level::Level;
pub use players::PlayerSpec;
pub use quick::{Baseline, quick_match};
pub use reading::read_pgn_game;
pub use report::{Advantage, MatchReport, Pairing, Rating, SprtState, Standings};
pub use results::Results;
pub use score::Score;
pub use stats::{Bound, Estimate, Pentanomial, Sprt, SprtModel, Tally, Verdict};
pub use suite::{Attempt, Suite};
pub use uci::serve_uci;

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use crate::network::Network;
use crate::random::{self, Random};
use crate::store::RunFolder;
use adjudication::Adjudication;
use limit::Limit;

/// The network in a checkpoint file, or the newest one of a run folder.
pub fn load_checkpoint(path: &Path) -> Result<Network> {
    if path.is_dir() { Network::load(&RunFolder::open(path)?.latest()) } else { Network::load(path) }
}

/// Dice for a game that nobody referees: from a seed, or else different each time.
pub fn dice_from(seed: Option<u64>) -> Random {
    let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    random::stream(seed.unwrap_or_else(now), 0)
}

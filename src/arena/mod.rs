//! Playing for results: players, UCI in both directions, matches, tournaments and ratings.

#[allow(dead_code, unused_imports)]
mod reading;
#[allow(dead_code, unused_imports)]
mod stats;

pub use reading::read_pgn_game;
pub use stats::{Bound, Estimate, Pentanomial, Sprt, SprtModel, Tally, Verdict};

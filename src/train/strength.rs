//! The quick matches that tell a user how strong the network has become.

use std::sync::atomic::AtomicBool;

use anyhow::Result;

use super::settings::Settings;
use crate::arena::{self, Baseline};
use crate::network::Network;
use crate::store::Strength;

/// Matches may cost this share of the playouts that self-play has made since the last.
const PLAYOUT_SHARE: f64 = 0.025;
const TYPICAL_PLIES: f64 = 150.0;
/// Fewer pairs tell nothing.
const FEWEST_PAIRS: u32 = 4;

/// Plays `material`, and at the end of the run `random` too. Nothing is learned from these games.
pub(super) fn check(
    network: &Network,
    settings: &Settings,
    playouts: u64,
    is_last: bool,
    stop: &AtomicBool,
) -> Result<Vec<Strength>> {
    let (nodes, most_pairs) = (settings.evaluation.nodes, settings.evaluation.pairs);
    let affordable = (playouts as f64 * PLAYOUT_SHARE / (TYPICAL_PLIES * nodes as f64)) as u32;
    let mut matches = Vec::new();
    if is_last {
        matches.push(("random", Baseline::Random, affordable / 4));
    }
    if is_last || affordable >= FEWEST_PAIRS {
        matches.push(("material", Baseline::Material, affordable));
    }
    let mut results = Vec::new();
    for (name, opponent, pairs) in matches {
        let pairs = pairs.max(FEWEST_PAIRS).min(most_pairs);
        if let Some(tally) =
            arena::quick_match(network, opponent, settings.rules, pairs, nodes, settings.seed, stop)?
        {
            results.push(Strength {
                opponent: name.to_owned(),
                nodes,
                wins: tally.wins,
                draws: tally.draws,
                losses: tally.losses,
            });
        }
    }
    Ok(results)
}

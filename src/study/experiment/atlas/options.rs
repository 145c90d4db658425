//! An atlas's budgets.

use anyhow::{Result, ensure};

/// The weaker games have this many times fewer nodes.
const WEAKER_DIVISOR: u64 = 10;

/// The budgets of an [`Atlas`](super::Atlas).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AtlasOptions {
    /// The self-play playouts of each branch.
    pub playouts: u64,
    /// The runs of each rule set, from 2 to 10.
    pub seeds: u64,
    /// The names of some rule sets, such as `shatranj` or `elephant=silver`; empty for all.
    pub only: Vec<String>,
    /// Training settings for all runs, as `KEY=VALUE`.
    pub settings: Vec<String>,
    /// The games of each run at each of two strengths.
    pub games: u64,
    /// The nodes a move in the stronger games.
    pub nodes: u64,
    /// The first moves together are searched as much as this many positions of a game.
    pub positions: usize,
    /// 0 is one for each core.
    pub threads: usize,
}

impl Default for AtlasOptions {
    fn default() -> Self {
        Self {
            playouts: 12_000_000,
            seeds: 3,
            only: Vec::new(),
            settings: Vec::new(),
            games: 36,
            nodes: 2000,
            positions: 64,
            threads: 0,
        }
    }
}

impl AtlasOptions {
    pub(super) fn validate(&self) -> Result<()> {
        for (name, value, min, max) in [
            ("playouts", self.playouts, 1, 1_000_000_000_000),
            ("seeds", self.seeds, 2, 10),
            ("games", self.games, 2, 10_000),
            ("nodes", self.nodes, 2, 100_000_000),
            ("positions", self.positions as u64, 1, 100_000),
            ("threads", self.threads as u64, 0, 1024),
        ] {
            ensure!(
                (min..=max).contains(&value),
                "--{name} {value}: expected a whole number from {min} to {max}"
            );
        }
        Ok(())
    }

    /// The nodes a move of the games that are measured, and of the weaker ones that show the trend of the draws.
    pub(super) fn strengths(&self) -> [u64; 2] {
        [self.nodes, self.nodes.div_ceil(WEAKER_DIVISOR)]
    }

    /// A network of another shape cannot start from a shipped one.
    pub(super) fn shapes_network(&self) -> bool {
        self.settings.iter().any(|setting| setting.trim().to_lowercase().starts_with("network."))
    }
}

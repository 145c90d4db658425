//! How games end: draws, the first move's advantage, length and kinds of ending.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::study::stats::{Estimate, Tally};
use crate::study::survey::Summary;

#[derive(Serialize)]
pub(in crate::study) struct Results {
    pub games: u64,
    /// True only where no game was without them.
    pub includes_random_plies: bool,
    #[serde(flatten)]
    pub tally: Tally,
    pub draw_rate: Option<Estimate>,
    pub white_score: Option<Estimate>,
    pub first_move_elo: Option<Estimate>,
    pub mean_plies: Option<Estimate>,
    pub endings: BTreeMap<&'static str, u64>,
}

impl Results {
    pub fn of(games: &[&Summary]) -> Self {
        let tally: Tally = games.iter().map(|game| Tally::of(game.outcome.winner)).sum();
        let mut endings = BTreeMap::new();
        games.iter().for_each(|game| *endings.entry(game.outcome.reason.name()).or_default() += 1);
        Self {
            games: tally.games(),
            includes_random_plies: games.iter().any(|game| !game.natural),
            tally,
            draw_rate: Estimate::share(tally.draws, tally.games()),
            white_score: tally.white_score(),
            first_move_elo: tally.white_elo(),
            mean_plies: Estimate::mean(&games.iter().map(|game| f64::from(game.plies)).collect::<Vec<_>>()),
            endings,
        }
    }

    pub fn ending_rate(&self, name: &str) -> Option<Estimate> {
        Estimate::share(self.endings.get(name).copied().unwrap_or(0), self.games)
    }

    /// Which games these are.
    pub fn label(&self) -> &'static str {
        if self.includes_random_plies { "games, all with random plies" } else { "games without random plies" }
    }
}

//! Playing the trainer's evaluation matches, and estimating their cost. Nothing is learned from
//! them, so they can be sized by the clock without making a checkpoint depend on it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;
use rand::RngExt;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use crate::arena::Adjudication;
use crate::arena::openings::{play_random_moves, random_opening};
use crate::arena::quick::{Baseline, OPENING_PLIES, PairCounts, PairStart, QuickMatch};
use crate::arena::unbalanced::unbalanced;
use crate::game::{Game, Position};
use crate::network::Network;
use crate::search::{Algorithm, Engine, EngineOptions, Limits};
use crate::store::{Conditions, Openings};
use crate::support::random;
use crate::train::config::settings::Settings;

/// Fewer pairs tell nothing.
const MIN_PAIRS: u32 = 4;
/// Searches are deterministic, so games from one start position would otherwise all be alike.
const RANDOM_PLIES_AFTER_START: usize = 4;
/// Most nodes for judging a move of an opening.
const OPENING_NODES: u64 = 128;
/// It saves a quarter of the moves. A wider margin for draws would hide the stronger player's long wins.
const ADJUDICATION: Adjudication = Adjudication {
    win_score: Some(300),
    win_moves: 2,
    draw_score: Some(10),
    draw_moves: 6,
    draw_after: 30,
    max_moves: None,
};

/// Plays on the current rayon pool.
pub(crate) struct Matches<'a> {
    pub settings: &'a Settings,
    /// Empty for the usual start.
    pub starts: &'a [Position],
    /// The run's newest network, which judges the openings.
    pub newest: &'a Network,
    pub stop: &'a AtomicBool,
}

impl Matches<'_> {
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// The fewest pairs that are worth playing at once: with fewer, threads would idle.
    pub fn min_pairs(&self) -> u32 {
        MIN_PAIRS.max(rayon::current_num_threads() as u32).min(self.max_pairs().unwrap_or(u32::MAX))
    }

    /// The user's limit for a match.
    pub fn max_pairs(&self) -> Option<u32> {
        Some(self.settings.evaluation.pairs).filter(|&pairs| pairs > 0)
    }

    /// The search that the run's networks are played with.
    pub fn strongest_search(&self) -> Result<Algorithm> {
        Algorithm::Auto.resolve(self.newest, &self.settings.rules)
    }

    /// With dice no lead decides a game, and in given positions the skill may be to win what is won.
    pub fn best_openings(&self) -> Openings {
        let is_usual_game = self.starts.is_empty() && !self.settings.rules.has_dice();
        if is_usual_game { Openings::Unbalanced } else { Openings::Random }
    }

    /// The network's results in the pairs of those numbers. A pair whose start is among those `played` would
    /// repeat its games, and is left out; the other starts are added. `None` if it was stopped.
    pub fn play(
        &self,
        network: &Network,
        opponent: &Baseline,
        pairs: Range<u64>,
        conditions: Conditions,
        played: &mut BTreeSet<u32>,
    ) -> Result<Option<PairCounts>> {
        let starts = pairs.into_par_iter().map(|number| self.start(number, conditions));
        let mut starts = starts.collect::<Result<Vec<_>>>()?;
        starts.retain(|start| played.insert(start.key() as u32));
        let opponent = match opponent {
            Baseline::Network(other) => Baseline::Network(self.on_device(other)?),
            other => other.clone(),
        };
        let quick = QuickMatch {
            algorithm: conditions.search,
            adjudication: match conditions.openings {
                Openings::Random => Adjudication::default(),
                Openings::Unbalanced => ADJUDICATION,
            },
            ..QuickMatch::new(self.settings.rules, conditions.nodes, self.settings.seed)
        };
        quick.play_from(&self.on_device(network)?, &opponent, &starts, self.stop)
    }

    fn start(&self, number: u64, conditions: Conditions) -> Result<PairStart> {
        let (rules, random) = (self.settings.rules, &mut random::stream(self.settings.seed, number));
        let opening = match conditions.openings {
            Openings::Unbalanced => {
                let limits = Limits::nodes(conditions.nodes.min(OPENING_NODES));
                unbalanced(rules, &mut self.engine(conditions.search)?, &limits, random, self.stop)?
            }
            Openings::Random if self.starts.is_empty() => random_opening(rules, OPENING_PLIES, random),
            Openings::Random => {
                let start = self.starts[random.random_range(0..self.starts.len())];
                play_random_moves(Game::from_position(start), RANDOM_PLIES_AFTER_START, random)
            }
        };
        Ok(PairStart { opening, dice: random.random() })
    }

    fn on_device(&self, network: &Network) -> Result<Network> {
        network.uncalibrated().on_device(self.settings.device)
    }

    fn engine(&self, algorithm: Algorithm) -> Result<Engine> {
        Ok(Engine::new(
            self.on_device(self.newest)?,
            EngineOptions { hash_mb: 1, algorithm, ..Default::default() },
        ))
    }

    /// The seconds that a pair of games adds to a match for each node a move, by timing one search.
    pub fn seconds_per_pair_and_node(&self, search: Algorithm, openings: Openings) -> Result<f64> {
        let nodes = if search == Algorithm::AlphaBeta { 1024 } else { 32 };
        // The moves of both sides in a pair of games, on the long side.
        let moves = if openings == Openings::Unbalanced { 250.0 } else { 400.0 };
        let (mut engine, game) = (self.engine(search)?, Game::start(self.settings.rules));
        let mut quickest = f64::MAX;
        // The first search also pays for memory and cold caches.
        for _ in 0..2 {
            engine.new_game();
            let began = Instant::now();
            engine.search(&game, &Limits::nodes(nodes), self.stop, &mut |_| {})?;
            quickest = quickest.min(began.elapsed().as_secs_f64());
        }
        let at_once = rayon::current_num_threads().min(2 * self.min_pairs() as usize);
        Ok(quickest / nodes as f64 * moves / at_once as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_that_has_been_played_is_not_played_again() {
        // Four random plies without a capture lead to few positions from here.
        let settings = Settings::default();
        let starts = [Position::from_fen(settings.rules, "k7/8/8/p7/P7/8/8/7K w").unwrap()];
        let (newest, stop) = (Network::untrained(settings.rules, 1), AtomicBool::new(false));
        let matches = Matches { settings: &settings, starts: &starts, newest: &newest, stop: &stop };
        let conditions = Conditions { nodes: 1, search: Algorithm::Mcts, openings: matches.best_openings() };
        let mut played = BTreeSet::new();
        let mut games = |pairs| {
            let results = matches.play(&newest, &Baseline::Random, pairs, conditions, &mut played);
            results.unwrap().unwrap().total().games()
        };
        let first = games(0..200);
        assert_eq!(games(0..200), 0);
        // Each Raja can be on nine squares.
        assert!(first == 2 * played.len() as u32 && (20..=81).contains(&played.len()), "{first}");
    }
}

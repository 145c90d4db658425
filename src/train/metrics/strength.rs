//! The quick matches that tell a user how strong the network has become. Nothing is learned from
//! them, so they can be sized by the clock without making a checkpoint depend on it.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::Result;

use crate::arena::{self, Baseline, Tally};
use crate::game::Game;
use crate::network::Network;
use crate::search::{Engine, EngineOptions, Limits};
use crate::store::Strength;
use crate::train::config::settings::Settings;
use crate::train::run::state::State;

/// The share of the run's time that all matches may take, and that those before the last may.
const TOTAL_SHARE: f64 = 0.04;
const INTERIM_SHARE: f64 = 0.02;
/// Even a run of a few seconds gets this long for its final matches.
const LEAST_FINAL_SECONDS: f64 = 0.3;
/// The network's moves in a pair of games, on the long side.
const MOVES_IN_A_PAIR: f64 = 250.0;
/// Fewer pairs tell nothing.
const FEWEST_PAIRS: u32 = 4;
const PROBE_NODES: u64 = 64;

/// Whether those are the results of the final matches, the only ones that include `random`.
pub(crate) fn are_final(results: &[Strength]) -> bool {
    results.iter().any(|result| result.opponent == "random")
}

/// Plays on the current rayon pool. Its methods give `None` if they were stopped.
pub(crate) struct Examiner<'a> {
    pub network: &'a Network,
    pub settings: &'a Settings,
    pub stop: &'a AtomicBool,
}

impl Examiner<'_> {
    /// Plays `material`, unless the time saved up so far is too short to tell anything.
    pub fn interim(&self, state: &mut State) -> Result<Option<Vec<Strength>>> {
        let (began, nodes) = (Instant::now(), self.settings.evaluation.nodes);
        let seconds = state.seconds * INTERIM_SHARE - state.match_seconds;
        let mut results = Some(Vec::new());
        if self.shortest_match_per_node()? * nodes as f64 <= seconds {
            results = self.play("material", Baseline::Material, nodes, seconds)?.map(|result| vec![result]);
        }
        state.match_seconds += began.elapsed().as_secs_f64();
        Ok(results)
    }

    /// Plays `random` and `material`, with fewer nodes if the time is too short for the settings'.
    pub fn last(&self, state: &mut State) -> Result<Option<Vec<Strength>>> {
        let (began, mut nodes) = (Instant::now(), self.settings.evaluation.nodes);
        let seconds = (state.seconds * TOTAL_SHARE - state.match_seconds).max(LEAST_FINAL_SECONDS);
        let per_node = 2.0 * self.shortest_match_per_node()?;
        while nodes > 1 && per_node * nodes as f64 > seconds {
            nodes /= 2;
        }
        let Some(random) = self.play("random", Baseline::Random, nodes, seconds / 4.0)? else {
            return Ok(None);
        };
        let left = seconds - began.elapsed().as_secs_f64();
        let Some(material) = self.play("material", Baseline::Material, nodes, left)? else { return Ok(None) };
        state.match_seconds += began.elapsed().as_secs_f64();
        Ok(Some(vec![random, material]))
    }

    fn fewest_pairs(&self) -> u32 {
        FEWEST_PAIRS.min(self.settings.evaluation.pairs)
    }

    /// The seconds that the shortest match takes for each node a move, by timing one search.
    fn shortest_match_per_node(&self) -> Result<f64> {
        let mut engine =
            Engine::new(self.network.clone(), EngineOptions { hash_mb: 1, ..Default::default() });
        let (game, limits) = (Game::start(self.settings.rules), Limits::nodes(PROBE_NODES));
        let mut quickest = f64::MAX;
        // The first search also pays for memory and cold caches.
        for _ in 0..2 {
            engine.new_game();
            let began = Instant::now();
            engine.search(&game, &limits, self.stop, &mut |_| {})?;
            quickest = quickest.min(began.elapsed().as_secs_f64());
        }
        let pairs = self.fewest_pairs();
        let at_once = rayon::current_num_threads().min(2 * pairs as usize);
        Ok(quickest / PROBE_NODES as f64 * MOVES_IN_A_PAIR * f64::from(pairs) / at_once as f64)
    }

    /// Plays waves of games, each for half the time that is left, so that no game is cut short.
    fn play(&self, name: &str, opponent: Baseline, nodes: u64, seconds: f64) -> Result<Option<Strength>> {
        let (began, Settings { rules, seed, evaluation, .. }) = (Instant::now(), self.settings);
        let (mut sum, mut played, mut wave) = (Tally::default(), 0, self.fewest_pairs());
        while wave > 0 {
            let seed = seed.wrapping_add(u64::from(played) << 32);
            match arena::quick_match(self.network, opponent.clone(), *rules, wave, nodes, seed, self.stop)? {
                Some(tally) => (sum, played) = (sum + tally, played + wave),
                None => return Ok(None),
            }
            let taken = began.elapsed().as_secs_f64();
            wave =
                (((seconds - taken) / taken * f64::from(played) / 2.0) as u32).min(evaluation.pairs - played);
            if 2 * (wave as usize) < rayon::current_num_threads() {
                // With idle threads, a pair would take longer than those before it.
                break;
            }
        }
        let Tally { wins, draws, losses } = sum;
        Ok(Some(Strength { opponent: name.to_owned(), nodes, wins, draws, losses }))
    }
}

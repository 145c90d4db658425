//! Where evaluation games begin. From level openings two good players mostly draw, which tells nothing.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::openings::random_opening;
use crate::game::{Game, Rules};
use crate::search::{Engine, Limits};
use crate::support::random::Random;

const FIRST_PLIES: RangeInclusive<usize> = 6..=7;
/// A lead of about this many centipawns wins half of the games.
const WANTED_LEAD: i32 = 120;
const TOLERANCE: i32 = 50;
const MAX_TRIALS: usize = 16;

/// An opening in which one side is clearly better, but has not won. After some random plies, that side
/// plays the `judge`'s moves, and the other random ones, of which those that lose too much are taken back.
/// If none gives the wanted lead, it is the nearest.
pub(crate) fn unbalanced(
    rules: Rules,
    judge: &mut Engine,
    limits: &Limits,
    random: &mut Random,
    stop: &AtomicBool,
) -> Result<Game> {
    let mut game = random_opening(rules, random.random_range(FIRST_PLIES), random);
    let mut nearest = (i32::MAX, game.clone());
    for _ in 0..MAX_TRIALS {
        let mut trial = game.clone();
        let Some(&played) = trial.position().move_list().choose(random) else { break };
        trial.play_unchecked(played);
        if trial.outcome().is_some() {
            continue;
        }
        let analysis = judge.search(&trial, limits, stop, &mut |_| {})?;
        let excess = analysis.wdl.centipawns().abs() - WANTED_LEAD;
        if excess.abs() <= TOLERANCE {
            return Ok(trial);
        }
        if excess.abs() < nearest.0 {
            nearest = (excess.abs(), trial.clone());
        }
        if let Some(reply) = analysis.best_move().filter(|_| excess < 0) {
            trial.play_unchecked(reply);
            if trial.outcome().is_none() {
                game = trial;
            }
        }
    }
    Ok(nearest.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::Network;
    use crate::search::{Algorithm, EngineOptions};
    use crate::support::random;

    #[test]
    fn a_deeper_search_agrees_that_one_side_or_the_other_leads() {
        let (rules, stop) = (Rules::preset("shatranj").unwrap(), AtomicBool::new(false));
        let options = EngineOptions { hash_mb: 1, algorithm: Algorithm::AlphaBeta, ..Default::default() };
        let mut engine = Engine::new(Network::shipped(&rules).unwrap(), options);
        let mut leads = [0; 2];
        for number in 0..40 {
            let random = &mut random::stream(1, number);
            let game = unbalanced(rules, &mut engine, &Limits::nodes(128), random, &stop).unwrap();
            let score =
                engine.search(&game, &Limits::nodes(2000), &stop, &mut |_| {}).unwrap().wdl.centipawns();
            let leader = if score > 0 { game.position().mover() } else { !game.position().mover() };
            leads[leader.index()] += u32::from((40..=300).contains(&score.abs()));
        }
        assert!(leads[0] + leads[1] >= 32 && leads.iter().all(|&count| count >= 8), "{leads:?}");
    }
}

//! An EPD book for engine tests, in whose openings one side is better but has not won.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use rustc_hash::FxHashSet;

use super::book::epd;
use crate::arena::openings::random_opening;
use crate::arena::unbalanced::unbalanced;
use crate::game::{Game, Rules, Side};
use crate::network::Network;
use crate::search::{Engine, EngineOptions, Limits};
use crate::study::searcher::is_residual;
use crate::support::{files, random};

/// The centipawns of a lead that wins about half of the games between equal players.
const LEADS: RangeInclusive<i32> = 90..=190;
/// How many openings are made for each that is wanted, before giving up.
const CANDIDATES_PER_POSITION: u64 = 20;
const BATCH_SIZE: u64 = 64;
const PLIES_WITH_A_DIE: usize = 8;

/// Writes up to `count` distinct openings, and returns how many. They depend only on the network and the
/// rules. `progress` gets the number so far.
pub fn write_unbalanced_book(
    (network, rules): (&Network, Rules),
    path: &Path,
    count: usize,
    stop: &AtomicBool,
    progress: &mut dyn FnMut(usize),
) -> Result<usize> {
    let (mut entries, mut seen) = (Vec::new(), FxHashSet::default());
    let new_engine =
        || Engine::new(network.clone(), EngineOptions { hash_mb: 1, ..EngineOptions::default() });
    for first in (0..(count as u64 * CANDIDATES_PER_POSITION).max(BATCH_SIZE)).step_by(BATCH_SIZE as usize) {
        let batch = (first..first + BATCH_SIZE).into_par_iter();
        let found = batch.map_init(new_engine, |engine, number| candidate(engine, rules, number, stop));
        let found = found.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        ensure!(!stop.load(Ordering::Relaxed), "stopped; nothing was written");
        entries.extend(
            found
                .filter(|(game, _)| seen.insert(game.position().hash()))
                .map(|(game, value)| epd(&game, value)),
        );
        entries.truncate(count);
        progress(entries.len());
        if entries.len() == count {
            break;
        }
    }
    ensure!(!entries.is_empty(), "the network finds no opening in which one side is clearly better");
    files::publish_bytes(path, entries.concat().as_bytes())?;
    Ok(entries.len())
}

/// An opening with White's value, if a deeper search than the one that made it confirms the lead. A game
/// with a die is seldom drawn, so there any opening will do.
fn candidate(
    engine: &mut Engine,
    rules: Rules,
    number: u64,
    stop: &AtomicBool,
) -> Result<Option<(Game, f32)>> {
    let (random, nodes) =
        (&mut random::stream(0, number), if is_residual(engine.network()) { 10 } else { 500 });
    engine.new_game();
    let mut game = match rules.has_dice() {
        true => random_opening(rules, PLIES_WITH_A_DIE, random),
        false => unbalanced(rules, engine, &Limits::nodes(nodes), random, stop)?,
    };
    // The lead often comes from a piece that has yet to be taken.
    while !rules.has_dice()
        && game.outcome().is_none()
        && let Some(best) = engine.search(&game, &Limits::nodes(nodes), stop, &mut |_| {})?.best_move()
        && game.position().is_capture(best)
    {
        game.play_unchecked(best);
    }
    let found = engine.search(&game, &Limits::nodes(20 * nodes), stop, &mut |_| {})?;
    let position = game.position();
    let is_quiet = !position.in_check() && found.best_move().is_none_or(|best| !position.is_capture(best));
    let is_kept = is_quiet
        && game.outcome().is_none()
        && (rules.has_dice() || LEADS.contains(&found.wdl.centipawns().abs()));
    let value = if position.mover() == Side::White { found.wdl.value() } else { -found.wdl.value() };
    Ok(is_kept.then_some((game, value)))
}

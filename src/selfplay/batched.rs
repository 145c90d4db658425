//! Self-play in which each thread has a batch of games and evaluates their leaves itself.

use anyhow::Result;
use rayon::iter::{IntoParallelRefMutIterator, ParallelIterator};

use super::PlayedGames;
use super::game_batch::{GameBatch, NewGames, STEPS_PER_SYNC};
use crate::network::{Evaluator, evaluate_checked};

/// Plays until `count` games have ended or `halted` turns true. The rest stay in their batches,
/// unless an evaluator fails, which drops its games.
pub(super) fn play(
    batches: &mut [(&mut GameBatch, &mut dyn Evaluator)],
    mut new_games: NewGames<'_>,
    count: u64,
    halted: &(dyn Fn() -> bool + Sync),
) -> Result<PlayedGames> {
    let mut played = PlayedGames::default();
    batches.iter_mut().for_each(|(batch, _)| batch.forget_evaluations());
    while (played.games.len() as u64) < count && !halted() {
        batches
            .iter_mut()
            .for_each(|(batch, _)| batch.fill(new_games.spec.settings.games_in_flight, &mut new_games));
        batches.par_iter_mut().try_for_each(|(batch, evaluator)| {
            let mut steps = (0..STEPS_PER_SYNC).take_while(|_| !halted());
            steps.try_for_each(|_| step(batch, *evaluator)).inspect_err(|_| batch.drop_games())
        })?;
        batches.iter_mut().for_each(|(batch, _)| batch.hand_over(&mut played));
    }
    played.games.sort_unstable_by_key(|game| game.number);
    Ok(played)
}

fn step(batch: &mut GameBatch, evaluator: &mut dyn Evaluator) -> Result<()> {
    let mut evaluations = evaluate_checked(evaluator, &batch.reach_leaves())?.into_iter();
    batch.resume(|_, _| Ok(evaluations.next().expect("there is one for each leaf")))
}

//! Self-play with a batched evaluator. Each thread has a batch of games, descends to a leaf in
//! every one, and evaluates the leaves together; while one thread waits for the device, the others search.

use anyhow::Result;
use rayon::iter::{IntoParallelRefMutIterator, ParallelIterator};

use super::game::GameInPlay;
use super::{GameSpec, PlayedGames};
use crate::game::Position;
use crate::network::{Evaluator, evaluate_checked};
use crate::search::mcts::batch::PendingLeaf;
use crate::search::mcts::root::RootSearch;

/// Threads synchronise after so many evaluations, to return games and take the next numbers in a fixed order.
const STEPS_PER_SYNC: usize = 32;

enum Phase {
    BetweenMoves,
    AwaitingRoot,
    Searching(RootSearch),
    Over,
}

struct GameSlot {
    game: GameInPlay,
    phase: Phase,
    leaf: PendingLeaf,
    playouts: u64,
}

impl GameSlot {
    fn new(game: GameInPlay) -> Self {
        Self { leaf: PendingLeaf::new(&game.tree), game, phase: Phase::BetweenMoves, playouts: 0 }
    }

    /// Plays on until a leaf needs the network. False if the game is over instead.
    fn reach_leaf(&mut self) -> bool {
        let (game, leaf) = (&mut self.game, &mut self.leaf);
        let puct = game.puct();
        loop {
            match std::mem::replace(&mut self.phase, Phase::BetweenMoves) {
                Phase::BetweenMoves if game.reach_next_search() => {
                    self.phase = Phase::AwaitingRoot;
                    if game.tree.root_children().is_empty() {
                        leaf.descend(&mut game.tree, None, &puct, |_| false);
                        return true;
                    }
                }
                Phase::BetweenMoves | Phase::Over => {
                    self.phase = Phase::Over;
                    return false;
                }
                Phase::AwaitingRoot => self.phase = Phase::Searching(game.begin_search()),
                Phase::Searching(mut root) => {
                    let Some(child) = root.next(&mut game.tree) else {
                        game.finish_search(root);
                        continue;
                    };
                    (self.phase, self.playouts) = (Phase::Searching(root), self.playouts + 1);
                    game.tree.make_room(2);
                    match leaf.descend(&mut game.tree, Some(child), &puct, |_| false) {
                        Some(wdl) => game.tree.back_up(&leaf.playout, wdl),
                        None => return true,
                    }
                }
            }
        }
    }
}

/// The games of one thread.
#[derive(Default)]
pub(super) struct GameBatch {
    slots: Vec<GameSlot>,
}

impl GameBatch {
    /// Returns how many leaves it evaluated.
    fn run_steps(&mut self, evaluator: &mut dyn Evaluator, halted: &dyn Fn() -> bool) -> Result<u64> {
        let mut leaves = 0;
        for _ in (0..STEPS_PER_SYNC).take_while(|_| !halted()) {
            let waiting: Vec<&mut GameSlot> =
                self.slots.iter_mut().filter_map(|slot| slot.reach_leaf().then_some(slot)).collect();
            let evaluations = evaluate_checked(
                evaluator,
                &waiting.iter().map(|slot| slot.leaf.query()).collect::<Vec<_>>(),
            )?;
            for (slot, evaluation) in waiting.into_iter().zip(&evaluations) {
                slot.leaf.resume(&mut slot.game.tree, evaluation);
            }
            leaves += evaluations.len() as u64;
        }
        Ok(leaves)
    }
}

/// Plays until `count` games have ended or `halted` turns true. The rest stay in their batches,
/// unless an evaluator fails, which drops its games.
pub(super) fn play(
    batches: &mut [(&mut GameBatch, &mut dyn Evaluator)],
    (spec, starts): (&GameSpec, &[Position]),
    next_number: &mut u64,
    count: u64,
    halted: &(dyn Fn() -> bool + Sync),
) -> Result<PlayedGames> {
    let mut played = PlayedGames::default();
    while (played.games.len() as u64) < count && !halted() {
        for (batch, _) in batches.iter_mut() {
            while batch.slots.len() < spec.settings.games_in_flight {
                batch.slots.push(GameSlot::new(GameInPlay::new(spec, starts, *next_number)));
                *next_number += 1;
            }
        }
        played.batched_leaves += batches
            .par_iter_mut()
            .map(|(batch, evaluator)| {
                batch.run_steps(*evaluator, halted).inspect_err(|_| batch.slots.clear())
            })
            .sum::<Result<u64>>()?;
        for (batch, _) in batches.iter_mut() {
            played.playouts +=
                batch.slots.iter_mut().map(|slot| std::mem::take(&mut slot.playouts)).sum::<u64>();
            let over = batch.slots.extract_if(.., |slot| matches!(slot.phase, Phase::Over));
            played.games.extend(over.filter_map(|slot| slot.game.finish()));
        }
    }
    played.games.sort_unstable_by_key(|game| game.number);
    Ok(played)
}

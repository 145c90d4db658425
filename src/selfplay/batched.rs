//! Self-play with a residual network. Each thread has a lane of games, walks every one down to a
//! leaf, and evaluates the leaves as a batch; while one lane waits for the device, the others search.

use anyhow::Result;
use rayon::iter::{IntoParallelRefMutIterator, ParallelIterator};

use super::game::GameInPlay;
use super::{GameSpec, PlayedGames};
use crate::network::resnet::ResnetEvaluator;
use crate::search::gumbel::Halving;
use crate::search::parked::Parked;
use crate::search::playout::Need;

/// Lanes meet after so many batches, to hand in games and take the next numbers in a fixed order.
const BATCHES_PER_LAP: usize = 32;

enum Phase {
    BetweenMoves,
    AwaitingRoot,
    Searching(Halving),
    Over,
}

struct Seat {
    game: GameInPlay,
    phase: Phase,
    parked: Parked,
    playouts: u64,
}

impl Seat {
    fn new(assignment: &GameSpec, number: u64) -> Self {
        let game = GameInPlay::new(assignment, number);
        Self { parked: Parked::new(&game.tree), game, phase: Phase::BetweenMoves, playouts: 0 }
    }

    /// Plays on until a leaf needs the network. False if the game is over instead.
    fn reach_leaf(&mut self) -> bool {
        let (game, parked) = (&mut self.game, &mut self.parked);
        let puct = game.puct();
        loop {
            match std::mem::replace(&mut self.phase, Phase::BetweenMoves) {
                Phase::BetweenMoves if game.reach_next_search() => {
                    self.phase = Phase::AwaitingRoot;
                    if game.tree.root_children().is_empty() {
                        parked.descend(&mut game.tree, None, &puct);
                        return true;
                    }
                }
                Phase::BetweenMoves | Phase::Over => {
                    self.phase = Phase::Over;
                    return false;
                }
                Phase::AwaitingRoot => self.phase = Phase::Searching(game.begin_search()),
                Phase::Searching(mut halving) => {
                    let Some(child) = halving.next(&game.tree) else {
                        game.finish_search(halving);
                        continue;
                    };
                    (self.phase, self.playouts) = (Phase::Searching(halving), self.playouts + 1);
                    game.tree.make_room(2);
                    match parked.descend(&mut game.tree, Some(child), &puct) {
                        Need::Nothing(wdl) => game.tree.back_up(&parked.playout, wdl),
                        Need::Value | Need::Priors => return true,
                    }
                }
            }
        }
    }
}

/// The games of one thread.
#[derive(Default)]
pub(super) struct Lane {
    seats: Vec<Seat>,
}

impl Lane {
    /// Returns how many leaves it evaluated.
    fn lap(&mut self, evaluator: &ResnetEvaluator, halted: &dyn Fn() -> bool) -> Result<u64> {
        let mut leaves = 0;
        for _ in (0..BATCHES_PER_LAP).take_while(|_| !halted()) {
            let waiting: Vec<&mut Seat> =
                self.seats.iter_mut().filter_map(|seat| seat.reach_leaf().then_some(seat)).collect();
            let evaluations =
                evaluator.evaluate(&waiting.iter().map(|seat| seat.parked.query()).collect::<Vec<_>>())?;
            for (seat, evaluation) in waiting.into_iter().zip(&evaluations) {
                seat.parked.resume(&mut seat.game.tree, evaluation);
            }
            leaves += evaluations.len() as u64;
        }
        Ok(leaves)
    }
}

/// Plays until `count` games have ended or `halted` turns true. The rest stay in their lanes.
pub(super) fn play(
    lanes: &mut [(&mut Lane, ResnetEvaluator)],
    assignment: &GameSpec,
    next_number: &mut u64,
    count: u64,
    halted: &(dyn Fn() -> bool + Sync),
) -> Result<PlayedGames> {
    let mut round = PlayedGames::default();
    while (round.games.len() as u64) < count && !halted() {
        for (lane, _) in lanes.iter_mut() {
            while lane.seats.len() < assignment.settings.games_in_flight {
                lane.seats.push(Seat::new(assignment, *next_number));
                *next_number += 1;
            }
        }
        round.batched_leaves +=
            lanes.par_iter_mut().map(|(lane, evaluator)| lane.lap(evaluator, halted)).sum::<Result<u64>>()?;
        for (lane, _) in lanes.iter_mut() {
            round.playouts +=
                lane.seats.iter_mut().map(|seat| std::mem::take(&mut seat.playouts)).sum::<u64>();
            let over = lane.seats.extract_if(.., |seat| matches!(seat.phase, Phase::Over));
            round.games.extend(over.filter_map(|seat| seat.game.finish()));
        }
    }
    round.games.sort_unstable_by_key(|game| game.number);
    Ok(round)
}

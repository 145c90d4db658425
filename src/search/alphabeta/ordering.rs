//! The order in which alpha-beta tries moves: the network's priors, bent by what has cut off.

use arrayvec::ArrayVec;

use crate::game::{MAX_MOVES, Move, MoveList, Position, Threats};
use crate::network::sparse::Nnue;

/// Surprise is counted in this many units for each halving of the probability.
pub(super) const HALVING: i32 = 256;
/// History can make a move look this much more or less likely.
const HISTORY_REACH: i32 = 3 * HALVING;
const HISTORY_SCALE: i32 = 16;

/// How often each move has refuted a line lately, by itself and as an answer to the last move.
pub(super) struct History {
    by_squares: Vec<i16>,
    as_answer: Vec<i16>,
}

impl History {
    pub fn new() -> Self {
        Self { by_squares: vec![0; 2 << 12], as_answer: vec![0; 2 * 6 * 64 * 64] }
    }

    #[inline(always)]
    fn places(position: &Position, last: Move, listed: Move) -> [usize; 2] {
        let side = position.mover().index();
        let kind = position.kind_at(listed.from()).map_or(0, |kind| kind.index());
        [
            side << 12 | usize::from(listed.code() & 0xfff),
            ((side * 64 + last.to().index()) * 6 + kind) * 64 + listed.to().index(),
        ]
    }

    #[inline(always)]
    fn merit(&self, position: &Position, last: Move, listed: Move) -> i32 {
        let [by_squares, as_answer] = Self::places(position, last, listed);
        (i32::from(self.by_squares[by_squares]) + i32::from(self.as_answer[as_answer])) / (2 * HISTORY_SCALE)
    }

    /// Rewards the move that cut off, and marks down those tried before it.
    pub fn learn(&mut self, position: &Position, last: Move, refutation: Move, failed: &[Move], depth: i32) {
        let step = (120 * depth).min(1200);
        for (&listed, step) in failed.iter().map(|failed| (failed, -step)).chain([(&refutation, step)]) {
            let [by_squares, as_answer] = Self::places(position, last, listed);
            for count in [&mut self.by_squares[by_squares], &mut self.as_answer[as_answer]] {
                *count += (step - i32::from(*count) * step.abs() / (HISTORY_REACH * HISTORY_SCALE)) as i16;
            }
        }
    }
}

/// The moves of a node, handed out likeliest first.
pub(super) struct Queue {
    /// Surprise in the high half and the move's code in the low, so that the least comes first.
    keys: ArrayVec<i32, MAX_MOVES>,
}

impl Queue {
    #[inline(always)]
    pub fn new(
        evaluator: &mut Nnue,
        history: Option<(&History, Move)>,
        position: &Position,
        threats: &Threats,
        moves: &MoveList,
    ) -> Self {
        let mut priors = [1.0; MAX_MOVES];
        if moves.len() > 1 {
            evaluator.policy(position, threats, moves, &mut priors[..moves.len()]);
        }
        let key = |(&listed, prior): (&Move, &f32)| {
            // A float's bits are its base-2 logarithm, near enough.
            let surprise = (1_f32.to_bits() as i32 - prior.to_bits() as i32) / ((1 << 23) / HALVING);
            let merit = history.map_or(0, |(history, last)| history.merit(position, last, listed));
            (surprise.min(40 * HALVING) - merit) << 16 | i32::from(listed.code())
        };
        Self { keys: moves.iter().zip(&priors).map(key).collect() }
    }

    #[inline(always)]
    pub fn retain(&mut self, keeps: impl Fn(Move) -> bool) {
        self.keys.retain(|key| keeps(Move::from_code(*key as u16)));
    }
}

impl Iterator for Queue {
    /// A move and how surprising it is.
    type Item = (Move, i32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let least = self.keys.iter().copied().min()?;
        self.keys.swap_remove(self.keys.iter().position(|&key| key == least)?);
        Some((Move::from_code(least as u16), least >> 16))
    }
}

//! The move picker: moves in order of negative log prior (NLP), less their history scores.

use arrayvec::ArrayVec;

use crate::game::{MAX_MOVES, Move, MoveList, Position, Threats};
use crate::network::DirectEvaluator;

/// A move half as likely has this much more NLP.
pub(super) const NLP_PER_BIT: i32 = 256;
/// History can make a move look this much more or less likely.
const HISTORY_REACH: i32 = 3 * NLP_PER_BIT;
const HISTORY_SCALE: i32 = 16;

/// How often each move has refuted a line lately, by itself and as an answer to the last move.
pub(super) struct History {
    butterfly: Vec<i16>,
    continuation: Vec<i16>,
}

impl History {
    pub fn new() -> Self {
        Self { butterfly: vec![0; 2 << 12], continuation: vec![0; 2 * 6 * 64 * 64] }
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
    fn score(&self, position: &Position, last: Move, listed: Move) -> i32 {
        let [butterfly, continuation] = Self::places(position, last, listed);
        (i32::from(self.butterfly[butterfly]) + i32::from(self.continuation[continuation]))
            / (2 * HISTORY_SCALE)
    }

    /// Rewards the move that cut off, and marks down those tried before it.
    pub fn update(&mut self, position: &Position, last: Move, best_move: Move, failed: &[Move], step: i32) {
        for (&listed, step) in failed.iter().map(|failed| (failed, -step)).chain([(&best_move, step)]) {
            let [butterfly, continuation] = Self::places(position, last, listed);
            for count in [&mut self.butterfly[butterfly], &mut self.continuation[continuation]] {
                *count += (step - i32::from(*count) * step.abs() / (HISTORY_REACH * HISTORY_SCALE)) as i16;
            }
        }
    }
}

/// The moves of a node, handed out likeliest first.
pub(super) struct MovePicker {
    /// The NLP in the high half and the move's code in the low, so that the least comes first.
    keys: ArrayVec<i32, MAX_MOVES>,
}

impl MovePicker {
    #[inline(always)]
    pub fn new(
        evaluator: &mut impl DirectEvaluator,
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
            let nlp = (1_f32.to_bits() as i32 - prior.to_bits() as i32) / ((1 << 23) / NLP_PER_BIT);
            let score = history.map_or(0, |(history, last)| history.score(position, last, listed));
            (nlp.min(40 * NLP_PER_BIT) - score) << 16 | i32::from(listed.code())
        };
        Self { keys: moves.iter().zip(&priors).map(key).collect() }
    }

    #[inline(always)]
    pub fn retain(&mut self, keeps: impl Fn(Move) -> bool) {
        self.keys.retain(|key| keeps(Move::from_code(*key as u16)));
    }
}

impl Iterator for MovePicker {
    /// A move and its NLP.
    type Item = (Move, i32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let least = self.keys.iter().copied().min()?;
        self.keys.swap_remove(self.keys.iter().position(|&key| key == least)?);
        Some((Move::from_code(least as u16), least >> 16))
    }
}

//! Adjudication: ending a game early by the players' scores, or by its length.

use serde::Serialize;

use super::players::MoveReply;
use crate::game::{Game, Side};

/// Nothing is adjudicated by default.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Adjudication {
    /// A win once both players agree on this lead, in centipawns, for `win_moves` moves each.
    pub win_score: Option<u32>,
    pub win_moves: usize,
    /// A draw once both stay this near to 0 for `draw_moves` moves each, after move `draw_after`.
    pub draw_score: Option<u32>,
    pub draw_moves: usize,
    pub draw_after: usize,
    /// A draw after that many moves each.
    pub max_moves: Option<usize>,
}

impl Default for Adjudication {
    fn default() -> Self {
        Self {
            win_score: None,
            win_moves: 4,
            draw_score: None,
            draw_moves: 10,
            draw_after: 40,
            max_moves: None,
        }
    }
}

impl Adjudication {
    /// The winner and the reason, given each reply since the opening.
    pub fn adjudicate(&self, game: &Game, replies: &[MoveReply]) -> Option<(Option<Side>, &'static str)> {
        let (plies, last_mover) = (game.turns().len(), !game.position().mover());
        // A player without an exact score agrees to nothing, and a later bound can withdraw its agreement.
        let agreed = |moves: usize, holds: &dyn Fn(i64) -> bool| {
            let mut recent = replies.iter().rev().take(2 * moves).zip([1, -1].into_iter().cycle());
            replies.len() >= 2 * moves
                && recent.all(|(reply, sign)| {
                    reply.score.is_some()
                        && [reply.score, reply.later_bound]
                            .into_iter()
                            .flatten()
                            .all(|score| holds(sign * score.centipawns()))
                })
        };
        for (winner, sign) in [(last_mover, 1), (!last_mover, -1)] {
            if self.win_score.is_some_and(|lead| agreed(self.win_moves, &|score| sign * score >= lead.into()))
            {
                return Some((Some(winner), "adjudicated win"));
            }
        }
        let is_drawn = |margin: u32| agreed(self.draw_moves, &|score| score.abs() <= margin.into());
        if plies >= 2 * self.draw_after && self.draw_score.is_some_and(is_drawn) {
            return Some((None, "adjudicated draw"));
        }
        self.max_moves.filter(|&moves| plies >= 2 * moves).map(|_| (None, "move limit"))
    }
}

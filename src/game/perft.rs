//! Counting sequences of turns, the standard check of a move generator.

use super::movegen::MoveCounter;
use super::{MoveList, Position};

impl Position {
    /// The number of sequences of `depth` turns. Only a missing Raja or move stops a sequence, not
    /// baring or a draw. A pass before the roll counts once for each face that cannot move.
    pub fn perft(&self, depth: u32) -> u64 {
        if depth == 0 {
            return 1;
        }
        let danger = self.danger();
        if depth == 1 && !self.moves_by_die() {
            let mut counter = MoveCounter(0);
            self.generate(danger, &mut counter);
            return counter.0 as u64;
        }
        let mut moves = MoveList::new();
        self.list_moves(danger, &mut moves);
        let count = |&played: &super::Move| {
            let ways = if played.is_pass() && self.awaits_roll() {
                6 - self.faces_that_move(danger).size()
            } else {
                1
            };
            ways as u64 * self.after(played).perft(depth - 1)
        };
        moves.iter().map(count).sum()
    }
}

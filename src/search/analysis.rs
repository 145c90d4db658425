//! What a search reports.

use std::time::Duration;

use super::Algorithm;
use crate::game::{Game, Kind, Move};
use crate::network::Wdl;

/// A result that the search has proven, for the side to move. Endgame tables do not say when the game
/// ends, so their wins and losses have very many plies: see [`Proof::is_from_tables`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Proof {
    /// It wins in at most that many plies, whatever the opponent or the die does.
    Win(u16),
    /// Neither side can do better than a draw.
    Draw,
    /// It loses in at most that many plies.
    Loss(u16),
}

/// What a search thinks of one move. Every figure is for the side that makes the move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line {
    /// The move and the expected continuation, never empty. A die's next roll ends it.
    pub moves: Vec<Move>,
    /// The chances after the move. They mean nothing if `visits` is 0.
    pub wdl: Wdl,
    /// The result, if it is certain.
    pub proof: Option<Proof>,
    /// The network's probability for the move, before any search.
    pub prior: f32,
    /// The playouts or nodes spent on the move; 0 if it was never searched, and so has no score.
    pub visits: u64,
}

/// The best move for one face of a die that has not been rolled yet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Face {
    /// The kind rolled.
    pub kind: Kind,
    /// The chance that the die rests on it, rerolls included.
    pub probability: f32,
    /// The playouts spent on that roll; 0 if it was never searched, and so has no score.
    pub visits: u64,
    /// The chances after that roll. They mean nothing if `visits` is 0.
    pub wdl: Wdl,
    /// The result after that roll, if it is certain.
    pub proof: Option<Proof>,
    /// The moves of that kind, best first; none if the roll loses the game.
    pub lines: Vec<Line>,
}

/// The state of a search, for the side to move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// The search that ran, which is never `Auto`.
    pub algorithm: Algorithm,
    /// The chances in the position.
    pub wdl: Wdl,
    /// The result, if it is certain.
    pub proof: Option<Proof>,
    /// The moves, best first. Empty before a roll, and where no move is legal.
    pub lines: Vec<Line>,
    /// Before a roll, each face that the die can rest on; else empty.
    pub faces: Vec<Face>,
    /// This search's new playouts (MCTS) or nodes (alpha-beta).
    pub nodes: u64,
    /// The depth completed (alpha-beta) or the mean depth of a playout (MCTS), in plies.
    pub depth: u32,
    /// The time taken.
    pub elapsed: Duration,
}

impl Analysis {
    /// The analysis of a position without a legal move.
    pub(super) fn of_ending(game: &Game, algorithm: Algorithm) -> Self {
        let proof = game.outcome().map_or(Proof::Draw, |end| Proof::of(end, game.position().mover()));
        Self {
            algorithm,
            wdl: proof.wdl(),
            proof: Some(proof),
            lines: Vec::new(),
            faces: Vec::new(),
            nodes: 0,
            depth: 0,
            elapsed: Duration::ZERO,
        }
    }

    /// The first move of the best line.
    pub fn best_move(&self) -> Option<Move> {
        self.lines.first().map(|line| line.moves[0])
    }
}

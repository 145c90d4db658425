//! A search whose root is in the endgame tables.

use anyhow::Result;

use super::{Algorithm, Analysis, Line, Proof, Request};
use crate::game::{Game, Move};
use crate::network::Network;
use crate::tables::{Entry, ExactResult, Tables};

/// The plies of a line of best play that are shown.
const LINE_PLIES: usize = 20;
/// Any drawing move will do, so the search for the most testing one is short.
const MAX_NODES_AMONG_DRAWS: u64 = 50_000;

/// The root's moves with their exact values, best first.
pub(super) struct KnownRoot<'a> {
    tables: &'a Tables,
    game: &'a Game,
    moves: Vec<(Move, Entry)>,
}

impl<'a> KnownRoot<'a> {
    pub fn new(tables: &'a Tables, game: &'a Game, request: &Request<'_>) -> Result<Option<Self>> {
        let mut moves = tables.moves(game)?.unwrap_or_default();
        moves.retain(|&(played, _)| request.allows(played));
        Ok((!moves.is_empty()).then_some(Self { tables, game, moves }))
    }

    /// A win takes the shortest way to a capture or Padati move, which keeps it within the count of quiet
    /// moves, and a loss the longest. Among draws `search` chooses, since the opponent may yet go wrong.
    pub fn analysis(
        &self,
        (network, algorithm): (&Network, Algorithm),
        request: Request<'_>,
        search: impl FnOnce(Request<'_>) -> Result<Analysis>,
    ) -> Result<Analysis> {
        let (position, legal) = (self.game.position(), self.game.position().legal_moves());
        let priors = network.evaluator()?.evaluate(&[(position, &legal)])?.remove(0).priors;
        let prior = |played| {
            legal.iter().zip(&priors).find(|(listed, _)| **listed == played).map_or(0.0, |pair| *pair.1)
        };
        let lines = self.moves.iter().map(|&(played, entry)| self.line(played, entry, prior(played)));
        let (mut lines, mut nodes, mut depth) = (lines.collect::<Result<Vec<_>>>()?, 0, 1);

        let draws = self.moves.iter().take_while(|(_, entry)| entry.result == ExactResult::Draw);
        let draws: Vec<Move> = draws.map(|&(played, _)| played).collect();
        if draws.len() > 1 {
            let mut limits = request.limits;
            limits.nodes = Some(limits.nodes.unwrap_or(u64::MAX).min(MAX_NODES_AMONG_DRAWS));
            let searched = search(Request { limits, root_moves: &draws, ..request })?;
            lines.sort_by_key(|line| Some(line.moves[0]) != searched.best_move());
            (nodes, depth) = (searched.nodes, searched.depth);
        }
        let (wdl, proof, elapsed) = (lines[0].wdl, lines[0].proof, request.started.elapsed());
        Ok(Analysis { algorithm, wdl, proof, lines, faces: Vec::new(), nodes, depth, elapsed })
    }

    fn line(&self, first: Move, entry: Entry, prior: f32) -> Result<Line> {
        // No repetition can reach further back.
        let (mut game, mut moves) = (Game::from_position(*self.game.position()), vec![first]);
        game.play_unchecked(first);
        let proof = match game.outcome() {
            Some(outcome) => Proof::of(outcome, game.position().mover()).before_move(),
            None => Proof::of_table(entry.result, entry.distance),
        };
        // Only the best line is followed, since each ply looks up every move.
        while entry.result != ExactResult::Draw
            && first == self.moves[0].0
            && moves.len() < LINE_PLIES
            && let Some(&(played, _)) = self.tables.moves(&game)?.unwrap_or_default().first()
        {
            game.play_unchecked(played);
            moves.push(played);
        }
        Ok(Line { moves, wdl: proof.wdl(), proof: Some(proof), prior, visits: 1 })
    }
}

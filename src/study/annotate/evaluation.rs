//! One search of one position, which depends on no earlier search.

use std::sync::atomic::AtomicBool;

use anyhow::Result;

use crate::engine::Score;
use crate::game::{Game, Move, Side};
use crate::network::Network;
use crate::search::{Algorithm, Analysis, Engine, EngineOptions, Limits, Line, Proof};
use crate::tables::Tables;

const DEFAULT_NODES: u64 = 100_000;
const DEFAULT_PLAYOUTS: u64 = 20_000;
const DEFAULT_RESNET_PLAYOUTS: u64 = 2000;
/// The end of a forced win is near where its line was cut, so a small search finds it.
const NODES_TO_EXTEND_A_LINE: u64 = 20_000;

/// What a search or the end of the game says of a position.
pub(super) struct Evaluation {
    /// White's expected result, from -1 to 1.
    white_value: f32,
    /// `None` where the game has been won.
    pub white_score: Option<Score>,
    pub is_proven: bool,
    /// The result of best play as PGN writes it, if the tables know it.
    pub exact_result: Option<&'static str>,
    /// `None` before a roll and at the end of the game.
    pub best: Option<Line>,
}

impl Evaluation {
    /// Searches even where the rules have ended the game, since other referees may play on.
    pub fn by_search(
        network: &Network,
        tables: Option<Tables>,
        game: &Game,
        nodes: Option<u64>,
        stop: &AtomicBool,
    ) -> Result<Self> {
        let is_in_tables =
            tables.as_ref().map(|tables| tables.probe(game.position())).transpose()?.flatten().is_some();
        let Analysis { wdl, proof, lines, .. } = search(network, tables, game, nodes, stop)?;
        let sign = if game.position().mover() == Side::White { 1 } else { -1 };
        let white_score = match Score::new(wdl, proof) {
            Score::Centipawns(centipawns) => Score::Centipawns(sign * centipawns),
            Score::Mate(moves) => Score::Mate(sign * moves),
        };
        let white_value = sign as f32 * proof.map_or(wdl, Proof::wdl).value();
        let exact = proof.filter(|proof| is_in_tables || proof.is_from_tables());
        Ok(Self {
            white_value,
            exact_result: exact.map(|_| ["0-1", "1/2-1/2", "1-0"][(white_value + 1.0) as usize]),
            white_score: Some(white_score),
            is_proven: proof.is_some(),
            best: lines.into_iter().next(),
        })
    }

    /// `None` if the game goes on.
    pub fn of_ending(game: &Game) -> Option<Self> {
        game.outcome().map(|end| Self {
            white_value: end.value_for(Side::White),
            white_score: end.winner.is_none().then_some(Score::Centipawns(0)),
            is_proven: true,
            exact_result: None,
            best: None,
        })
    }

    pub fn value_for(&self, side: Side) -> f32 {
        if side == Side::White { self.white_value } else { -self.white_value }
    }
}

/// Alpha-beta wherever it can run, since it is the stronger search in the same time.
fn search(
    network: &Network,
    tables: Option<Tables>,
    game: &Game,
    nodes: Option<u64>,
    stop: &AtomicBool,
) -> Result<Analysis> {
    let (algorithm, default_nodes, bytes_per_node) = match network.sparse_weights() {
        Some(_) if !game.rules().has_dice() => (Algorithm::AlphaBeta, DEFAULT_NODES, 16),
        Some(_) => (Algorithm::Mcts, DEFAULT_PLAYOUTS, 1024),
        None => (Algorithm::Mcts, DEFAULT_RESNET_PLAYOUTS, 1024),
    };
    let nodes = nodes.unwrap_or(default_nodes);
    let hash_mb = (nodes.saturating_mul(bytes_per_node) >> 20).clamp(1, 256) as usize;
    let mut engine = Engine::new(network.clone(), EngineOptions { algorithm, hash_mb, ..Default::default() })
        .with_tables(tables);
    engine.search(game, &Limits::nodes(nodes), stop, &mut |_| {})
}

/// A line's moves. Where a search has cut a forced win short, further searches extend it to the end
/// of the game, or to the next roll.
pub(crate) fn line_to_the_end(network: &Network, game: &Game, line: &Line) -> Result<Vec<Move>> {
    let (mut moves, mut game) = (line.moves.clone(), game.clone());
    let Some(Proof::Win(plies) | Proof::Loss(plies)) = line.proof.filter(|proof| !proof.is_from_tables())
    else {
        return Ok(moves);
    };
    moves.iter().for_each(|&played| game.play_unchecked(played));
    while moves.len() < plies.into() && game.outcome().is_none() && !game.position().awaits_roll() {
        let rest = search(network, None, &game, Some(NODES_TO_EXTEND_A_LINE), &AtomicBool::new(false))?;
        let Some(played) = rest.best_move().filter(|_| rest.proof.is_some()) else { break };
        game.play_unchecked(played);
        moves.push(played);
    }
    Ok(moves)
}

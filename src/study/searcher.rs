//! Evaluating positions and moves by MCTS without noise.

use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::game::{Game, Kind, Move, Position, Side};
use crate::network::{Architecture, Network};
use crate::search::{Algorithm, Analysis, Engine, EngineOptions, Limits, Proof};

/// A move with the roll that allows it. The roll tells one pass from another.
pub(super) type RolledMove = (Option<Kind>, Move);

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct MoveEvaluation {
    /// The network's probability before any search.
    pub prior: f32,
    /// The move's share of the playouts.
    pub search_share: f32,
    /// Win minus loss for White; none if the search never tried the move.
    pub value: Option<f32>,
    /// 0 for the search's choice. A proof can make that another than the move with most playouts.
    #[serde(skip)]
    pub rank: usize,
}

pub(super) struct Searcher(Engine);

impl Searcher {
    pub fn new(network: &Network) -> Self {
        let options = EngineOptions { algorithm: Algorithm::Mcts, ..EngineOptions::default() };
        Self(Engine::new(network.clone(), options))
    }

    /// Clears the tree, so that a result does not depend on the thread that got the job.
    pub fn clear(&mut self) {
        self.0.new_game();
    }

    fn search(&mut self, game: &Game, nodes: u64) -> Result<Analysis> {
        self.0.search(game, &Limits::nodes(nodes), &AtomicBool::new(false), &mut |_| {})
    }

    /// The search's move in a game that is not over and awaits no roll.
    pub fn best_move(&mut self, game: &Game, nodes: u64) -> Result<Move> {
        self.search(game, nodes)?.best_move().context("the search found no move")
    }

    /// Win minus loss for White.
    pub fn white_value(&mut self, position: &Position, nodes: u64) -> Result<f32> {
        self.clear();
        Ok(for_white(position, self.search(&Game::from_position(*position), nodes)?.wdl.value()))
    }

    /// Every legal move, with a search of its own for each face of a die that is still to be rolled.
    pub fn evaluate_moves(
        &mut self,
        position: &Position,
        nodes: u64,
    ) -> Result<Vec<(RolledMove, MoveEvaluation)>> {
        let mut evaluations = Vec::new();
        for rolled in after_rolls(position) {
            self.clear();
            let lines = self.search(&Game::from_position(rolled), nodes)?.lines;
            let visits: u64 = lines.iter().map(|line| line.visits).sum();
            evaluations.extend(lines.iter().enumerate().map(|(rank, line)| {
                let search_share =
                    if lines.len() == 1 { 1.0 } else { line.visits as f32 / visits.max(1) as f32 };
                let wdl = line.proof.map(Proof::wdl).or((line.visits > 0).then_some(line.wdl));
                let value = wdl.map(|wdl| for_white(position, wdl.value()));
                (
                    (rolled.roll(), line.moves[0]),
                    MoveEvaluation { prior: line.prior, search_share, value, rank },
                )
            }));
        }
        Ok(evaluations)
    }
}

/// The faces of the die that leave White no move but a pass.
pub(super) fn passing_rolls(position: &Position) -> Vec<Kind> {
    let passing = after_rolls(position).into_iter().filter(|rolled| rolled.move_list().contains(&Move::PASS));
    passing.filter_map(|rolled| rolled.roll()).collect()
}

/// The chance of a roll that allows the move; 1 without a die. A pass without a roll stands for all passes.
pub(super) fn roll_chance(position: &Position, (roll, played): RolledMove) -> f64 {
    let allowing = if roll.is_none() && played.is_pass() { passing_rolls(position).len() } else { 1 };
    allowing as f64 / position.possible_rolls().len().max(1) as f64
}

/// Passes lead to one position whatever the roll, so a line has one pass for them all.
pub(super) fn without_roll_if_pass((roll, played): RolledMove) -> RolledMove {
    (roll.filter(|_| !played.is_pass()), played)
}

/// The position itself, or before a roll the position after each face; none where the game is over.
pub(super) fn after_rolls(position: &Position) -> Vec<Position> {
    let mut positions: Vec<_> =
        position.possible_rolls().into_iter().filter_map(|kind| position.rolled(kind)).collect();
    positions.extend((!position.awaits_roll()).then_some(*position));
    positions.retain(|position| position.outcome().is_none());
    positions
}

/// A residual network is some hundred times slower on a CPU, so it gets smaller searches.
pub(super) fn is_residual(network: &Network) -> bool {
    !matches!(network.info().architecture, Architecture::Sparse { .. })
}

fn for_white(position: &Position, for_mover: f32) -> f32 {
    if position.mover() == Side::White { for_mover } else { -for_mover }
}

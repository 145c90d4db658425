//! Monte Carlo tree search with PUCT, chance nodes for the die, and proven results (MCTS-Solver).
//! This file runs it for play and analysis; self-play drives the tree from its own root.

pub(crate) mod alphazero;
mod backup;
pub(crate) mod batch;
mod control;
pub(crate) mod gumbel;
mod lines;
mod mate;
mod node;
mod parallel;
pub(crate) mod playout;
pub(crate) mod puct;
pub(crate) mod root;
mod root_result;
mod shown_chances;
pub(crate) mod storage;
#[cfg(test)]
mod tests;
pub(crate) mod tree;

use std::sync::atomic::AtomicBool;

use anyhow::Result;
pub(super) use control::SearchControl;
use playout::Playout;
use puct::Puct;
use rayon::ThreadPool;
use tree::Tree;

use super::tunables::Params;
use super::{Algorithm, Analysis, Limits, Request};
use crate::game::Game;
use crate::network::{Calibration, DirectEvaluator, Evaluator};

/// The clock and the stop flag are looked at once in so many playouts.
const PLAYOUTS_PER_CHECK: u64 = 64;
/// For each thread, a few milliseconds' worth.
const PLAYOUTS_PER_ROUND: usize = 768;

/// MCTS over any [`Evaluator`]. It keeps its tree from one move of a game to the next, so use
/// another for another evaluator.
///
/// ```
/// # use chaturanga::{game::{Game, Rules}, search::{Limits, Mcts}};
/// # use chaturanga::network::{Evaluation, Evaluator, Query, Wdl};
/// struct Uniform;
///
/// impl Evaluator for Uniform {
///     fn evaluate(&mut self, queries: &[Query<'_>]) -> anyhow::Result<Vec<Evaluation>> {
///         let wdl = Wdl { win: 0.0, draw: 1.0, loss: 0.0 };
///         let uniform = |count: usize| Evaluation::new(wdl, vec![1.0 / count as f32; count]);
///         Ok(queries.iter().map(|(_, moves)| uniform(moves.len())).collect())
///     }
/// }
///
/// let game = Game::from_fen(Rules::default(), Some("k7/7p/1K6/8/8/8/8/6R1 w"))?;
/// let analysis = Mcts::new(16).search(&mut Uniform, &game, &Limits::nodes(500), &Default::default(), &mut |_| {})?;
/// assert_eq!(analysis.best_move().unwrap().to_string(), "g1g8");
/// # anyhow::Ok(())
/// ```
pub struct Mcts {
    tree: Option<Box<Tree>>,
    bytes: usize,
    puct: Puct,
    calibration: Option<Calibration>,
}

impl Mcts {
    /// A search whose tree takes at most that many MiB, from 1 to 65,536.
    pub fn new(hash_mb: usize) -> Self {
        Self::with_params(hash_mb, &Params::DEFAULT, None)
    }

    /// A search for our own networks.
    pub(super) fn with_params(hash_mb: usize, params: &Params, calibration: Option<Calibration>) -> Self {
        Self { tree: None, bytes: hash_mb.clamp(1, 65_536) << 20, puct: Puct::new(params), calibration }
    }

    /// Searches as [`Engine::search`](super::Engine::search) does.
    pub fn search(
        &mut self,
        evaluator: &mut dyn Evaluator,
        game: &Game,
        limits: &Limits,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis> {
        if game.position().move_list().is_empty() {
            return Ok(Analysis::of_ending(game, Algorithm::Mcts));
        }
        let control = SearchControl::new(Request::new(limits, stop), &Params::DEFAULT, report);
        self.search_batched(evaluator, game, control)
    }

    /// Batches grow with the tree, since a wide batch in a small tree wastes its playouts on poor moves.
    pub(super) fn search_batched(
        &mut self,
        evaluator: &mut dyn Evaluator,
        game: &Game,
        mut control: SearchControl<'_>,
    ) -> Result<Analysis> {
        let puct = self.puct;
        let tree = self.tree_at(game, control.request);
        if tree.root_children().is_empty() {
            tree.play_out_batch(1, evaluator, &puct)?;
        }
        tree.keep_root_moves(control.request.root_moves);
        let widest = evaluator.max_batch().clamp(1, tree.widest_batch());
        while let allowed @ 1.. = control.playouts_allowed(tree) {
            let count = (tree.root().visits as usize / 4 + 4).min(widest).min(allowed as usize);
            control.counts = control.counts.plus(tree.play_out_batch(count, evaluator, &puct)?);
        }
        Ok(control.finish(tree))
    }

    /// Searches with a thread for each evaluator. Several need a pool of as many.
    pub(super) fn search_direct(
        &mut self,
        evaluators: &mut [impl DirectEvaluator],
        pool: Option<&ThreadPool>,
        game: &Game,
        mut control: SearchControl<'_>,
    ) -> Analysis {
        let (puct, threads) = (self.puct, evaluators.len());
        let tree = self.tree_at(game, control.request);
        let mut playout = Playout::new(tree);
        let largest_round = tree.largest_round(threads).min(PLAYOUTS_PER_ROUND * threads) as u64;
        tree.prepare_root(&mut playout, &mut evaluators[0]);
        tree.keep_root_moves(control.request.root_moves);
        while let allowed @ 1.. = control.playouts_allowed(tree) {
            // A round is split on old values, so it must be small beside the tree.
            let round = u64::from(tree.root().visits / 8).min(largest_round).min(allowed);
            if let Some(pool) = pool.filter(|_| round >= PLAYOUTS_PER_CHECK) {
                let counts = pool.install(|| tree.play_round(round as u32, evaluators, &puct));
                control.counts = control.counts.plus(counts);
                continue;
            }
            for _ in 0..allowed.min(PLAYOUTS_PER_CHECK) {
                tree.play_out(&mut playout, None, &mut evaluators[0], &puct);
                control.counts.count(&playout);
            }
        }
        control.finish(tree)
    }

    fn tree_at(&mut self, game: &Game, request: Request<'_>) -> &mut Tree {
        let tree = self.tree.get_or_insert_with(|| Box::new(Tree::new(game, self.bytes)));
        (tree.calibration, tree.tables) = (self.calibration, request.tables.cloned());
        tree.advance(game);
        tree
    }
}

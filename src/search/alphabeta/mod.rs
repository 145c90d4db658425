//! Alpha-beta over the sparse network, for timed play. Threads search the same root and help each
//! other through the transposition table.

mod correction;
mod frame;
mod negamax;
mod ordering;
mod pruning;
mod root;
mod score;
mod table;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;
use correction::Corrections;
use negamax::{Scratch, Searcher, Shared};
use ordering::History;
use root::RootMove;
use score::{MAX_PLIES, WON};
use table::Table;

use super::{Analysis, EngineOptions, Limits, Line};
use crate::game::{Game, Position, Rules};
use crate::network::sparse::{Nnue, SparseWeights};

const DEEPEST: i32 = MAX_PLIES as i32 - 20;
/// Each ply takes a few kilobytes of stack.
const STACK_BYTES: usize = 4 << 20;

/// An alpha-beta search with what it has learned in this game.
pub(super) struct AlphaBeta {
    table: Table,
    threads: Vec<Scratch>,
    rules: Rules,
    lines: usize,
}

impl AlphaBeta {
    pub fn new(weights: &Arc<SparseWeights>, rules: Rules, options: &EngineOptions) -> Result<Self> {
        let scratch = |_| Scratch {
            evaluator: Nnue::new(weights),
            history: History::new(),
            corrections: Corrections::new(),
        };
        let threads = (0..options.threads).map(scratch).collect();
        Ok(Self { table: Table::new(options.hash_mb)?, threads, rules, lines: options.lines })
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Searches a position that has a legal move.
    pub fn run(
        &mut self,
        game: &Game,
        limits: &Limits,
        started: Instant,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis> {
        self.table.begin_search();
        let shared = Shared {
            table: &self.table,
            stop,
            finished: AtomicBool::new(false),
            nodes: AtomicU64::new(0),
            node_limit: limits.nodes.unwrap_or(u64::MAX),
            started,
            time_limit: limits.allowance().most,
        };
        let position = game.position();
        let hashes: Vec<u64> = game.repeatable_hashes().chain([position.hash()]).collect();
        let searcher = |scratch| Searcher {
            shared: &shared,
            scratch,
            hashes: hashes.clone(),
            root_depth: 0,
            nodes: 0,
            aborted: false,
        };
        let mut searchers: Vec<Searcher<'_>> = self.threads.iter_mut().map(searcher).collect();
        let mut leader = searchers.swap_remove(0);
        std::thread::scope(|scope| {
            let spawned = searchers.into_iter().enumerate().try_for_each(|(index, mut helper)| {
                let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                builder.spawn_scoped(scope, move || helper.help(position, index)).map(drop)
            });
            let analysis = spawned.map(|()| leader.lead(position, limits, self.lines, report));
            shared.finished.store(true, Relaxed);
            Ok(analysis?)
        })
    }
}

impl Searcher<'_> {
    fn lead(
        &mut self,
        position: &Position,
        limits: &Limits,
        lines: usize,
        report: &mut dyn FnMut(&Analysis),
    ) -> Analysis {
        let mut moves = self.root_moves(position);
        let lines = lines.min(moves.len());
        let deepest = limits.depth.map_or(DEEPEST, |depth| depth.clamp(1, DEEPEST as u32) as i32);
        let (mut completed, mut best) = (0, Vec::new());
        for depth in 1..=deepest {
            self.deepen(position, &mut moves, depth, lines);
            if self.aborted {
                break;
            }
            (completed, best) = (depth, moves[..lines].to_vec());
            let is_settled = best.iter().all(|listed| WON - listed.score.abs() < depth);
            if is_settled
                || depth == deepest
                || limits.clock.is_some() && self.has_had_its_time(&moves, limits)
            {
                break;
            }
            report(&self.analysis(position, &best, depth));
        }
        // An unfinished depth improves the first line, but leaves the others' scores out of step.
        self.analysis(position, if best.len() > 1 { &best } else { &moves[..1] }, completed)
    }

    /// Every other helper runs a ply ahead, so that the threads do not walk in step.
    fn help(&mut self, position: &Position, index: usize) {
        let mut moves = self.root_moves(position);
        for depth in (2..=DEEPEST).step_by(2 - index % 2) {
            self.deepen(position, &mut moves, depth, 1);
            if self.aborted {
                return;
            }
        }
    }

    /// On a clock, a move that took nearly all the nodes is clear and gets less time.
    fn has_had_its_time(&self, moves: &[RootMove], limits: &Limits) -> bool {
        let share = moves[0].nodes as f64 / self.nodes.max(1) as f64;
        moves.len() == 1
            || self.shared.started.elapsed() >= limits.allowance().usual.mul_f64(1.3 - 0.9 * share)
    }

    fn analysis(&mut self, position: &Position, best: &[RootMove], depth: i32) -> Analysis {
        let lines: Vec<Line> = best.iter().map(|listed| self.line(position, listed)).collect();
        Analysis {
            wdl: lines[0].wdl,
            proof: lines[0].proof,
            lines,
            faces: Vec::new(),
            nodes: self.shared.nodes.load(Relaxed).max(self.nodes),
            depth: depth as u32,
            elapsed: self.shared.started.elapsed(),
        }
    }
}

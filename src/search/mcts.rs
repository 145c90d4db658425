//! MCTS for play and analysis: PUCT from the root until a limit is reached.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::playout::Playout;
use super::puct::Puct;
use super::tree::Tree;
use super::{Analysis, Limits};
use crate::network::sparse::Nnue;

/// The clock and the stop flag are looked at once in so many playouts.
const PLAYOUTS_PER_CHECK: u64 = 64;
/// For each thread, a few milliseconds' worth.
const PLAYOUTS_PER_ROUND: usize = 768;
const REPORT_INTERVAL: Duration = Duration::from_millis(250);
/// The mean depth of a playout hardly grows, so a depth limit stands for a number of playouts.
const PLAYOUTS_AT_DEPTH_ZERO: u64 = 16;
/// A node's mean is an `f32`, which later playouts could no longer move.
const MAX_PLAYOUTS: u64 = 1 << 31;

/// When a search ends and when it reports.
pub(super) struct Watch<'a> {
    started: Instant,
    playouts: u64,
    time: Duration,
    next_report: Duration,
    stop: &'a AtomicBool,
}

impl<'a> Watch<'a> {
    pub fn new(limits: &Limits, started: Instant, stop: &'a AtomicBool) -> Self {
        let by_depth = limits.depth.map(|depth| PLAYOUTS_AT_DEPTH_ZERO << depth.min(24));
        let playouts = limits.nodes.into_iter().chain(by_depth).fold(MAX_PLAYOUTS, u64::min);
        Self { started, playouts, time: limits.allowance().usual, next_report: REPORT_INTERVAL, stop }
    }

    /// How many more playouts may run before asking again; 0 ends the search.
    pub fn grant(&mut self, tree: &Tree, tally: &Tally, report: &mut dyn FnMut(&Analysis)) -> u64 {
        let elapsed = self.started.elapsed();
        let out_of_time = tally.playouts > 0 && (elapsed >= self.time || self.stop.load(Ordering::Relaxed));
        if out_of_time || tree.root().is_settled() || tree.root_children().is_empty() {
            return 0;
        }
        if elapsed >= self.next_report {
            self.next_report = elapsed + REPORT_INTERVAL;
            report(&self.analysis(tree, tally));
        }
        self.playouts.saturating_sub(tally.playouts)
    }

    pub fn analysis(&self, tree: &Tree, tally: &Tally) -> Analysis {
        let depth = tally.plies.div_ceil(tally.playouts.max(1)).max(1);
        tree.analysis(tally.playouts, depth as u32, self.started.elapsed())
    }
}

/// The work of one search.
#[derive(Default)]
pub(super) struct Tally {
    pub playouts: u64,
    pub plies: u64,
}

impl Tally {
    #[inline(always)]
    pub fn count(&mut self, playout: &Playout) {
        self.playouts += 1;
        self.plies += playout.depth() as u64;
    }

    pub fn plus(self, other: Self) -> Self {
        Self { playouts: self.playouts + other.playouts, plies: self.plies + other.plies }
    }
}

/// Searches with a thread for each evaluator. Several need a pool of as many.
pub(super) fn search_sparse(
    tree: &mut Tree,
    evaluators: &mut [Nnue],
    pool: Option<&ThreadPool>,
    mut watch: Watch<'_>,
    report: &mut dyn FnMut(&Analysis),
) -> Analysis {
    let (mut playout, mut tally, puct) = (Playout::new(tree), Tally::default(), Puct::default());
    let threads = evaluators.len();
    let largest_round = tree.largest_round(threads).min(PLAYOUTS_PER_ROUND * threads) as u64;
    tree.prepare_root(&mut playout, &mut evaluators[0]);
    while let granted @ 1.. = watch.grant(tree, &tally, report) {
        // A round is dealt on old values, so it must be small beside the tree.
        let round = u64::from(tree.root().visits / 8).min(largest_round).min(granted);
        if let Some(pool) = pool.filter(|_| round >= PLAYOUTS_PER_CHECK) {
            tally = tally.plus(pool.install(|| tree.play_round(round as u32, evaluators, &puct)));
            continue;
        }
        for _ in 0..granted.min(PLAYOUTS_PER_CHECK) {
            tree.play_out(&mut playout, None, &mut evaluators[0], &puct);
            tally.count(&playout);
        }
    }
    watch.analysis(tree, &tally)
}

/// The same search with a residual network. Batches grow with the tree, since a wide batch in a
/// small tree wastes its playouts on poor moves.
#[cfg(feature = "torch")]
pub(super) fn search_batched(
    tree: &mut Tree,
    evaluator: &crate::network::resnet::ResnetEvaluator,
    mut watch: Watch<'_>,
    report: &mut dyn FnMut(&Analysis),
) -> anyhow::Result<Analysis> {
    let (mut tally, puct) = (Tally::default(), Puct::default());
    if tree.root_children().is_empty() {
        tree.play_out_batch(1, evaluator, &puct)?;
    }
    let widest = (if evaluator.is_on_cpu() { 32 } else { 256 }).min(tree.widest_batch());
    while let granted @ 1.. = watch.grant(tree, &tally, report) {
        let count = (tree.root().visits as usize / 4 + 4).min(widest).min(granted as usize);
        let depths = tree.play_out_batch(count, evaluator, &puct)?;
        tally.playouts += depths.len() as u64;
        tally.plies += depths.iter().sum::<usize>() as u64;
    }
    Ok(watch.analysis(tree, &tally))
}

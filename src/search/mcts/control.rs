//! When an MCTS search stops, and when it reports.

use std::time::Duration;

use super::mate::MATE_EXPANSIONS_PER_PLAYOUT;
use super::playout::Playout;
use super::tree::Tree;
use crate::search::time::TimeBudget;
use crate::search::tunables::Params;
use crate::search::{Analysis, Request};

const REPORT_INTERVAL: Duration = Duration::from_millis(250);
/// The mean depth of a playout hardly grows, so a depth limit stands for a number of playouts.
const PLAYOUTS_AT_DEPTH_ZERO: u64 = 16;
/// A node counts its visits in 32 bits.
const MAX_PLAYOUTS: u64 = 1 << 31;
/// About a second's worth, so that a search without limits still ends at a proof.
const MAX_MATE_EXPANSIONS: u64 = 1_000_000;

/// The limits of one search, and its work so far.
pub(in crate::search) struct SearchControl<'a> {
    pub(super) counts: PlayoutCounts,
    pub(super) request: Request<'a>,
    max_playouts: u64,
    time: Duration,
    next_report: Duration,
    report: &'a mut dyn FnMut(&Analysis),
}

impl<'a> SearchControl<'a> {
    pub fn new(request: Request<'a>, params: &Params, report: &'a mut dyn FnMut(&Analysis)) -> Self {
        let limits = &request.limits;
        let by_depth = limits.depth.map(|depth| PLAYOUTS_AT_DEPTH_ZERO << depth.min(24));
        Self {
            counts: PlayoutCounts::default(),
            request,
            max_playouts: limits.nodes.into_iter().chain(by_depth).fold(MAX_PLAYOUTS, u64::min),
            time: TimeBudget::new(limits, params).soft,
            next_report: REPORT_INTERVAL,
            report,
        }
    }

    /// How many more playouts may run before asking again; 0 ends the search.
    pub(super) fn playouts_allowed(&mut self, tree: &Tree) -> u64 {
        if self.counts.playouts > 0 && self.is_out_of_time()
            || tree.root().is_solved()
            || tree.root_children().is_empty()
        {
            return 0;
        }
        let elapsed = self.request.started.elapsed();
        if elapsed >= self.next_report {
            self.next_report = elapsed + REPORT_INTERVAL;
            let analysis = self.analysis(tree);
            (self.report)(&analysis);
        }
        self.playouts_left()
    }

    /// Spends what is left of the limits on a quicker win, and gives the result.
    pub(super) fn finish(self, tree: &mut Tree) -> Analysis {
        let expansions = (self.playouts_left() * MATE_EXPANSIONS_PER_PLAYOUT).min(MAX_MATE_EXPANSIONS);
        tree.shorten_proof(expansions, &|| self.is_out_of_time());
        self.analysis(tree)
    }

    fn playouts_left(&self) -> u64 {
        self.max_playouts.saturating_sub(self.counts.playouts)
    }

    fn is_out_of_time(&self) -> bool {
        self.request.must_stop(self.time)
    }

    fn analysis(&self, tree: &Tree) -> Analysis {
        let PlayoutCounts { playouts, plies } = self.counts;
        tree.analysis(playouts, plies.div_ceil(playouts.max(1)).max(1) as u32, self.request.started.elapsed())
    }
}

/// A number of playouts, and the sum of their depths.
#[derive(Clone, Copy, Default)]
pub(super) struct PlayoutCounts {
    pub playouts: u64,
    pub plies: u64,
}

impl PlayoutCounts {
    #[inline(always)]
    pub fn count(&mut self, playout: &Playout) {
        self.playouts += 1;
        self.plies += playout.depth() as u64;
    }

    pub fn plus(self, other: Self) -> Self {
        Self { playouts: self.playouts + other.playouts, plies: self.plies + other.plies }
    }
}

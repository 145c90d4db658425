//! Lazy SMP: helper threads search the same root as the main thread, and share its transposition table.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use fearless_simd::Simd;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::root::{RootResult, max_depth};
use super::score;
use super::searcher::Searcher;
use crate::game::Position;
use crate::network::DirectEvaluator;

/// Each ply takes a few kilobytes of stack.
const STACK_BYTES: usize = 4 << 20;

/// The helpers' threads. They last from one search to the next, since a new thread may wait for
/// milliseconds on the core of the one that started it.
pub(super) struct HelperPool(ThreadPool);

impl HelperPool {
    pub fn new(helpers: usize) -> Result<Self> {
        Ok(Self(ThreadPoolBuilder::new().num_threads(helpers).stack_size(STACK_BYTES).build()?))
    }

    /// Runs the helpers for as long as the main search lasts, and returns the best result of all.
    pub fn search<E: DirectEvaluator, S: Simd>(
        &self,
        position: &Position,
        helpers: &mut [Searcher<'_, E, S>],
        main_search: impl FnOnce() -> RootResult,
    ) -> RootResult {
        let shared = helpers[0].shared;
        let mut results = vec![None; helpers.len()];
        let main = self.0.in_place_scope(|scope| {
            for (helper, result) in helpers.iter_mut().zip(&mut results) {
                scope.spawn(move |_| *result = Some(helper.helper_search(position)));
            }
            let _stops_helpers = RaiseOnDrop(&shared.finished);
            main_search()
        });
        results.into_iter().flatten().fold(main, better)
    }
}

/// Raises a flag even if the caller's `report` panics.
struct RaiseOnDrop<'a>(&'a AtomicBool);

impl Drop for RaiseOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// The quicker proven win, or else the deeper result, unless the first has a proof. A helper has only
/// one line, and so never replaces several.
fn better(first: RootResult, helper: RootResult) -> RootResult {
    let ([own], [other]) = (&first.best[..], &helper.best[..]) else { return first };
    let is_quicker_win = score::is_loss(-other.score) && other.score > own.score;
    let is_deeper = helper.depth > first.depth && !score::is_decisive(own.score);
    if is_quicker_win || is_deeper { helper } else { first }
}

impl<E: DirectEvaluator, S: Simd> Searcher<'_, E, S> {
    fn helper_search(&mut self, position: &Position) -> RootResult {
        let (mut moves, mut completed) = (self.root_moves(position), 0);
        for depth in 1..=max_depth(&self.shared.request.limits) {
            self.aspiration_search(position, &mut moves, depth, 1);
            if self.aborted {
                break;
            }
            completed = depth;
        }
        moves.truncate(1);
        RootResult { depth: completed, best: moves }
    }
}

#[cfg(test)]
mod tests {
    use super::super::root::RootMove;
    use super::super::score::MATE;
    use super::{RootResult, better};
    use crate::game::Move;

    fn result(depth: i32, scores: &[i32]) -> RootResult {
        let listed =
            |&score| RootMove { played: Move::PASS, prior: 0.0, score, nodes: 0, pv: Default::default() };
        RootResult { depth, best: scores.iter().map(listed).collect() }
    }

    #[test]
    fn only_a_deeper_helper_replaces_a_single_unproven_line() {
        let chosen = |scores: &[i32], depth| better(result(8, scores), result(depth, &[-7])).best[0].score;
        assert_eq!([7, 8, 9].map(|depth| chosen(&[30], depth)), [30, 30, -7]);
        assert_eq!(chosen(&[30, 20], 9), 30);
        assert_eq!(chosen(&[MATE - 5], 9), MATE - 5);
        assert_eq!(chosen(&[6 - MATE], 9), 6 - MATE);
    }

    #[test]
    fn a_helpers_proven_win_is_kept_at_any_depth() {
        let chosen = |score| better(result(8, &[score]), result(3, &[MATE - 9])).best[0].score;
        assert_eq!([30, MATE - 11, MATE - 5].map(chosen), [MATE - 9, MATE - 9, MATE - 5]);
    }
}

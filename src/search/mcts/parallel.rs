//! MCTS on several threads. A playout takes microseconds, too few to share a node, so each round
//! splits its playouts among separate subtrees as PUCT would, and afterwards merges the results.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::iter::{IndexedParallelIterator, IntoParallelRefMutIterator, ParallelIterator};

use super::control::PlayoutCounts;
use super::node::{Node, round_stochastically};
use super::playout::Playout;
use super::puct::Puct;
use super::storage::SharedNodes;
use super::tree::Tree;
use crate::game::MAX_MOVES;
use crate::network::DirectEvaluator;

/// A subtree gets at most this part of a thread's playouts, so that all threads end together.
const JOBS_PER_THREAD: u32 = 4;
/// A node's playouts are given to its children in about this many portions.
const PORTIONS: u32 = 24;
/// Room for each playout of a round, which ends early in a position that needs more.
const NODES_PER_PLAYOUT: usize = 32;

/// A node that has been given playouts.
struct Split {
    node: usize,
    before: Node,
    is_dice: bool,
    /// The parent's place among the splits.
    parent: Option<usize>,
}

/// A subtree for one thread to search.
struct Job {
    start: Playout,
    playouts: u32,
}

/// The top of the tree as a round has split it.
struct RoundPlan {
    largest_job: u32,
    /// Parents come before their children.
    splits: Vec<Split>,
    jobs: Vec<Job>,
}

/// When room runs short, every thread may be in a playout, which expands up to two nodes.
fn margin(threads: usize) -> usize {
    2 * threads * MAX_MOVES
}

impl Tree {
    /// The most playouts that a round has room for; 0 if the tree is too small for so many threads.
    pub(super) fn largest_round(&self, threads: usize) -> usize {
        (self.capacity / 2).saturating_sub(margin(threads)) / NODES_PER_PLAYOUT
    }

    /// Makes about so many playouts, with a thread of the current rayon pool for each evaluator.
    pub(super) fn play_round<E: DirectEvaluator>(
        &mut self,
        playouts: u32,
        evaluators: &mut [E],
        puct: &Puct,
    ) -> PlayoutCounts {
        let largest_job = (playouts / (JOBS_PER_THREAD * evaluators.len() as u32)).max(1);
        let margin = margin(evaluators.len());
        let room = playouts as usize * NODES_PER_PLAYOUT + margin;
        self.make_room(room.div_ceil(MAX_MOVES));
        let (mut plan, mut root) =
            (RoundPlan { largest_job, splits: Vec::new(), jobs: Vec::new() }, Playout::new(self));
        self.begin(&mut root, None);
        self.split_playouts(&mut plan, root, playouts, None, puct);
        plan.jobs.sort_by_key(|job| Reverse(job.playouts));

        let (mut nodes, next_job) = (std::mem::take(&mut self.nodes), AtomicUsize::new(0));
        let counts = SharedNodes::share(&mut nodes, room, |shared| {
            let work = |evaluator: &mut E| {
                // SAFETY: a job's playouts stay below its node, no job lies below another, and
                // each is taken by one thread.
                let mut tree = self.with_nodes(unsafe { shared.for_thread() });
                let (mut playout, mut counts) = (Playout::new(self), PlayoutCounts::default());
                while let Some(job) = plan.jobs.get(next_job.fetch_add(1, Relaxed)) {
                    for _ in (0..job.playouts).take_while(|_| shared.room() >= margin) {
                        playout.begin_at(&job.start);
                        tree.complete(&mut playout, evaluator, puct);
                        counts.count(&playout);
                    }
                }
                counts
            };
            evaluators
                .par_iter_mut()
                .with_max_len(1)
                .map(work)
                .reduce(PlayoutCounts::default, PlayoutCounts::plus)
        });
        self.nodes = nodes;
        self.merge_round(&plan.splits);
        counts
    }

    /// Gives playouts to the node at the end of a path, as one job or divided among its children.
    fn split_playouts(
        &mut self,
        plan: &mut RoundPlan,
        path: Playout,
        playouts: u32,
        parent: Option<usize>,
        puct: &Puct,
    ) {
        let (node, is_dice) = (path.leaf(), path.position.awaits_roll());
        let (before, place) = (self.nodes[node], plan.splits.len());
        plan.splits.push(Split { node, before, is_dice, parent });
        if playouts <= plan.largest_job || before.child_count == 0 || before.is_solved() {
            return plan.jobs.push(Job { start: path, playouts });
        }
        // The children count playouts that are yet to come, and are then put back as they were.
        let mut chosen: Vec<(usize, Node)> = Vec::new();
        let mut left = playouts;
        while left > 0 {
            let index = if is_dice { self.least_visited_face(node) } else { self.select(node, puct) };
            let child = &mut self.nodes[index];
            if chosen.iter().all(|&(earlier, _)| earlier != index) {
                chosen.push((index, *child));
            }
            if !child.is_searched() && !is_dice {
                child.value = puct.fpu_reduction - before.value;
            }
            let portion = (child.visits / 8).min(playouts / PORTIONS).clamp(1, left);
            child.visits += portion;
            left -= portion;
        }
        for (index, child) in chosen {
            let playouts = std::mem::replace(&mut self.nodes[index], child).visits - child.visits;
            let mut below = path.clone();
            self.step(&mut below, index);
            self.split_playouts(plan, below, playouts, Some(place), puct);
        }
    }

    /// Backs up the jobs' playouts through the nodes above them.
    fn merge_round(&mut self, splits: &[Split]) {
        let sums =
            |node: &Node| [1.0, node.value, node.draw].map(|mean| f64::from(mean) * f64::from(node.visits));
        let mut gains = vec![[0.0; 3]; splits.len()];
        for (place, split) in splits.iter().enumerate().rev() {
            let (before, [visits, value, draw]) = (sums(&split.before), gains[place]);
            if visits > 0.0 {
                let (mut node, visits) = (self.nodes[split.node], before[0] + visits);
                node.visits = visits as u32;
                (node.value, node.draw) = match split.is_dice {
                    true => self.mean_of_children(split.node),
                    false => [before[1] - value, before[2] + draw]
                        .map(|sum| round_stochastically(sum / visits, node.visits))
                        .into(),
                };
                self.nodes[split.node] = node;
                self.solve_from_children(split.node, split.is_dice);
            }
            if let Some(parent) = split.parent {
                let after = sums(&self.nodes[split.node]);
                (0..3).for_each(|figure| gains[parent][figure] += after[figure] - before[figure]);
            }
        }
    }
}

//! MCTS on several threads. A playout takes microseconds, too few to share a node, so each round
//! deals its playouts out to separate subtrees as PUCT would, and afterwards adds up what they found.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::iter::{IndexedParallelIterator, IntoParallelRefMutIterator, ParallelIterator};

use super::mcts::Tally;
use super::playout::Playout;
use super::puct::Puct;
use super::storage::Commons;
use super::tree::{Node, Tree};
use crate::game::MAX_MOVES;
use crate::network::sparse::Nnue;

/// A subtree gets at most this part of a thread's playouts, so that all threads end together.
const JOBS_PER_THREAD: u32 = 4;
/// A node's playouts are dealt to its children in about this many portions.
const PORTIONS: u32 = 24;
/// Room for each playout of a round, which ends early in a position that needs more.
const NODES_PER_PLAYOUT: usize = 32;

/// A node that has been dealt playouts.
struct Share {
    node: usize,
    before: Node,
    is_dice: bool,
    /// The parent's place among the shares.
    parent: Option<usize>,
}

/// A subtree for one thread to search.
struct Job {
    start: Playout,
    playouts: u32,
}

/// The top of the tree as a round has cut it up.
struct Deal {
    largest_job: u32,
    /// Parents come before their children.
    shares: Vec<Share>,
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
    pub(super) fn play_round(&mut self, playouts: u32, evaluators: &mut [Nnue], puct: &Puct) -> Tally {
        let largest_job = (playouts / (JOBS_PER_THREAD * evaluators.len() as u32)).max(1);
        let margin = margin(evaluators.len());
        let room = playouts as usize * NODES_PER_PLAYOUT + margin;
        self.make_room(room.div_ceil(MAX_MOVES));
        let (mut deal, mut root) =
            (Deal { largest_job, shares: Vec::new(), jobs: Vec::new() }, Playout::new(self));
        self.begin(&mut root, None);
        self.deal_out(&mut deal, root, playouts, None, puct);
        deal.jobs.sort_by_key(|job| Reverse(job.playouts));

        let (mut nodes, next_job) = (std::mem::take(&mut self.nodes), AtomicUsize::new(0));
        let tally = Commons::lend(&mut nodes, room, |commons| {
            let work = |evaluator: &mut Nnue| {
                // SAFETY: a job's playouts stay below its node, no job lies below another, and
                // each is taken by one thread.
                let mut tree = self.with_nodes(unsafe { commons.plot() });
                let (mut playout, mut tally) = (Playout::new(self), Tally::default());
                while let Some(job) = deal.jobs.get(next_job.fetch_add(1, Relaxed)) {
                    for _ in (0..job.playouts).take_while(|_| commons.room() >= margin) {
                        playout.begin_at(&job.start);
                        tree.complete(&mut playout, evaluator, puct);
                        tally.count(&playout);
                    }
                }
                tally
            };
            evaluators.par_iter_mut().with_max_len(1).map(work).reduce(Tally::default, Tally::plus)
        });
        self.nodes = nodes;
        self.gather(&deal.shares);
        tally
    }

    /// Gives playouts to the node at the end of a path, as one job or divided among its children.
    fn deal_out(
        &mut self,
        deal: &mut Deal,
        path: Playout,
        playouts: u32,
        parent: Option<usize>,
        puct: &Puct,
    ) {
        let (node, is_dice) = (path.leaf(), path.position.awaits_roll());
        let (before, place) = (self.nodes[node], deal.shares.len());
        deal.shares.push(Share { node, before, is_dice, parent });
        if playouts <= deal.largest_job || before.child_count == 0 || before.is_settled() {
            return deal.jobs.push(Job { start: path, playouts });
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
            if child.visits == 0 && !is_dice {
                child.value = puct.first_play_penalty - before.value;
            }
            let portion = (child.visits / 8).min(playouts / PORTIONS).clamp(1, left);
            child.visits += portion;
            left -= portion;
        }
        for (index, child) in chosen {
            let playouts = std::mem::replace(&mut self.nodes[index], child).visits - child.visits;
            let mut below = path.clone();
            self.step(&mut below, index);
            self.deal_out(deal, below, playouts, Some(place), puct);
        }
    }

    /// Backs up the jobs' playouts through the nodes above them.
    fn gather(&mut self, shares: &[Share]) {
        let sums =
            |node: &Node| [1.0, node.value, node.draw].map(|mean| f64::from(mean) * f64::from(node.visits));
        let mut gains = vec![[0.0; 3]; shares.len()];
        for (place, share) in shares.iter().enumerate().rev() {
            let (before, [visits, value, draw]) = (sums(&share.before), gains[place]);
            if visits > 0.0 {
                let (mut node, visits) = (self.nodes[share.node], before[0] + visits);
                node.visits = visits as u32;
                (node.value, node.draw) = match share.is_dice {
                    true => self.mean_of_children(share.node),
                    false => (((before[1] - value) / visits) as f32, ((before[2] + draw) / visits) as f32),
                };
                self.nodes[share.node] = node;
                self.settle_from_children(share.node, share.is_dice);
            }
            if let Some(parent) = share.parent {
                let after = sums(&self.nodes[share.node]);
                (0..3).for_each(|figure| gains[parent][figure] += after[figure] - before[figure]);
            }
        }
    }
}

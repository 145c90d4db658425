//! Playouts that wait at their leaves for a batch to be evaluated.

use anyhow::Result;

use super::control::PlayoutCounts;
use super::playout::{Need, Playout};
use super::puct::Puct;
use super::tree::Tree;
use crate::game::MoveList;
use crate::network::{Evaluation, Evaluator, Query, Wdl, evaluate_checked};

/// A playout with the moves at its leaf.
pub(crate) struct PendingLeaf {
    pub playout: Playout,
    moves: MoveList,
}

impl PendingLeaf {
    pub fn new(tree: &Tree) -> Self {
        Self { playout: Playout::new(tree), moves: MoveList::new() }
    }

    /// Descends from the root, through that child if one is given. Returns the leaf's result if it
    /// is certain, and else leaves it waiting. `is_waiting` tells the leaves of other playouts.
    pub fn descend(
        &mut self,
        tree: &mut Tree,
        through: Option<usize>,
        puct: &Puct,
        is_waiting: impl Fn(usize) -> bool,
    ) -> Option<Wdl> {
        tree.begin(&mut self.playout, through);
        self.moves.clear();
        loop {
            match tree.descend(&mut self.playout, puct) {
                Need::Nothing(wdl) => return Some(wdl),
                // A waiting node has a virtual loss for a value, which its faces must not inherit.
                Need::Faces if !is_waiting(self.playout.leaf()) => tree.expand_dice(&self.playout),
                _ if self.playout.position.awaits_roll() => return None,
                _ => {
                    self.playout.list_moves(&mut self.moves);
                    return None;
                }
            }
        }
    }

    pub fn query(&self) -> Query<'_> {
        (&self.playout.position, &self.moves)
    }

    /// Expands the leaf and backs its value up.
    pub fn resume(&self, tree: &mut Tree, evaluation: &Evaluation) {
        if self.playout.position.awaits_roll() {
            tree.back_up(&self.playout, evaluation.wdl);
            return tree.expand_dice(&self.playout);
        }
        tree.expand(&self.playout, &self.moves, &evaluation.priors);
        let leaf = &tree.nodes[self.playout.leaf()];
        tree.back_up(&self.playout, if leaf.is_solved() { leaf.wdl() } else { evaluation.wdl });
    }
}

impl Tree {
    /// Runs up to `count` playouts of this one tree as a batch, and counts them.
    ///
    /// Each waiting playout counts as a lost visit, which sends the next one elsewhere. These
    /// virtual losses are taken back exactly before anything is backed up.
    pub(super) fn play_out_batch(
        &mut self,
        count: usize,
        evaluator: &mut dyn Evaluator,
        puct: &Puct,
    ) -> Result<PlayoutCounts> {
        self.make_room(count + 1);
        let (mut waiting, mut decided, mut undo) = (Vec::<PendingLeaf>::new(), Vec::new(), Vec::new());
        for _ in 0..count {
            let mut leaf = PendingLeaf::new(self);
            let is_waiting = |node: usize| waiting.iter().any(|other| other.playout.leaf() == node);
            let result = leaf.descend(self, None, puct, is_waiting);
            if is_waiting(leaf.playout.leaf()) {
                break;
            }
            for (index, follows_roll) in leaf.playout.nodes() {
                let node = &mut self.nodes[index];
                undo.push((index, node.visits, node.value));
                node.visits += 1;
                if !follows_roll && index != self.root && !node.is_solved() {
                    node.value += (1.0 - node.value) / node.visits as f32;
                }
            }
            match result {
                Some(wdl) => decided.push((leaf, wdl)),
                None => waiting.push(leaf),
            }
        }
        for (index, visits, value) in undo.into_iter().rev() {
            (self.nodes[index].visits, self.nodes[index].value) = (visits, value);
        }
        let evaluations =
            evaluate_checked(evaluator, &waiting.iter().map(PendingLeaf::query).collect::<Vec<_>>())?;
        for (leaf, evaluation) in waiting.iter().zip(&evaluations) {
            leaf.resume(self, evaluation);
        }
        for (leaf, wdl) in &decided {
            self.back_up(&leaf.playout, *wdl);
        }
        let mut counts = PlayoutCounts::default();
        waiting
            .iter()
            .chain(decided.iter().map(|(leaf, _)| leaf))
            .for_each(|leaf| counts.count(&leaf.playout));
        Ok(counts)
    }
}

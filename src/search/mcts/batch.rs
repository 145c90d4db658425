//! Playouts that wait at their leaves for a batch to be evaluated.

use anyhow::Result;

use super::control::PlayoutCounts;
use super::playout::{Need, Playout};
use super::puct::Puct;
use super::tree::Tree;
use crate::game::MoveList;
use crate::network::{Evaluation, Evaluator, Query, evaluate_checked};

/// A playout with the moves at its leaf.
pub(crate) struct PendingLeaf {
    pub playout: Playout,
    moves: MoveList,
}

impl PendingLeaf {
    pub fn new(tree: &Tree) -> Self {
        Self { playout: Playout::new(tree), moves: MoveList::new() }
    }

    /// Descends from the root, through that child if one is given, and says what the leaf needs.
    pub fn descend(&mut self, tree: &mut Tree, through: Option<usize>, puct: &Puct) -> Need {
        tree.begin(&mut self.playout, through);
        let need = tree.descend(&mut self.playout, puct);
        self.moves.clear();
        if !matches!(need, Need::Nothing(_)) && !self.playout.position.awaits_roll() {
            self.playout.list_moves(&mut self.moves);
        }
        need
    }

    pub fn query(&self) -> Query<'_> {
        (&self.playout.position, &self.moves)
    }

    /// Expands the leaf and backs its value up.
    pub fn resume(&self, tree: &mut Tree, evaluation: &Evaluation) {
        tree.back_up(&self.playout, evaluation.wdl);
        match tree.nodes[self.playout.leaf()].child_count {
            0 if self.playout.position.awaits_roll() => tree.expand_dice(&self.playout),
            0 => tree.expand(&self.playout, &self.moves, &evaluation.priors),
            _ => {}
        }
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
            let need = leaf.descend(self, None, puct);
            if waiting.iter().any(|other| other.playout.leaf() == leaf.playout.leaf()) {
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
            match need {
                Need::Nothing(wdl) => decided.push((leaf, wdl)),
                Need::Value | Need::Priors => waiting.push(leaf),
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

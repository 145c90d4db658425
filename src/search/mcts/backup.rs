//! Backing a result up a path, and solving nodes whose children are solved (MCTS-Solver).

use super::node::Node;
use super::playout::Playout;
use super::storage::Storage;
use super::tree::Tree;
use crate::network::Wdl;
use crate::search::Proof;

impl<S: Storage> Tree<S> {
    /// Adds a leaf's chances, for its side to move, to every node of the path.
    #[inline(always)]
    pub fn back_up(&mut self, playout: &Playout, leaf: Wdl) {
        let (mut value, mut draw) = (leaf.value(), leaf.draw);
        let mut solved_below = false;
        for (height, step) in playout.path.iter().rev().enumerate() {
            let index = step.node as usize;
            if height > 0 && !step.is_dice {
                value = -value;
            }
            if height > 0 && step.is_dice {
                (value, draw) = self.sample_that_averages_faces(index);
            }
            if solved_below && self.solve_from_children(index, step.is_dice) {
                (value, draw) = (self.nodes.at(index).value, self.nodes.at(index).draw);
            }
            let node = self.nodes.at_mut(index);
            node.add_sample(value, draw);
            solved_below = node.is_solved();
        }
    }

    /// The sample that moves a dice node's mean to exactly the mean of its faces. Passing it on
    /// up corrects the nodes above by as much, so none of them depends on which faces came first.
    fn sample_that_averages_faces(&self, dice: usize) -> (f32, f32) {
        let (node, (value, draw)) = (self.nodes.at(dice), self.mean_of_children(dice));
        let sample = |mean: f32, own: f32| mean + (mean - own) * node.visits as f32;
        (sample(value, node.value), sample(draw, node.draw))
    }

    /// The mean value and chance of a draw.
    pub(super) fn mean_of_children(&self, parent: usize) -> (f32, f32) {
        let children = self.nodes.span(self.nodes.at(parent).children());
        let mean =
            |figure: fn(&Node) -> f32| children.iter().map(figure).sum::<f32>() / children.len() as f32;
        (mean(|child| child.value), mean(|child| child.draw))
    }

    /// Proves a node, or else gives it its exact expected result, if its children allow either.
    pub(super) fn solve_from_children(&mut self, parent: usize, is_dice: bool) -> bool {
        let children = self.nodes.span(self.nodes.at(parent).children());
        let proofs = children.iter().map(|child| child.proof);
        if let Some(proof) = if is_dice { Proof::of_every_face(proofs) } else { Proof::of_best_move(proofs) }
        {
            self.nodes.at_mut(parent).prove(proof);
        } else if children.iter().all(Node::is_solved) {
            let (value, draw) = match children.iter().min_by(|one, other| one.value.total_cmp(&other.value)) {
                Some(best) if !is_dice => (-best.value, best.draw),
                _ => self.mean_of_children(parent),
            };
            self.nodes.at_mut(parent).solve(value, draw);
        }
        self.nodes.at(parent).is_solved()
    }
}

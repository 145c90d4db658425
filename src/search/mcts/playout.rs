//! One playout in its steps: select a path to a leaf, expand, evaluate, and back up.
//!
//! [`Tree::play_out`] runs them in a loop for a direct evaluator. A batched driver calls them itself,
//! and keeps many playouts waiting at their leaves.

use arrayvec::ArrayVec;

use super::node::Node;
use super::puct::Puct;
use super::storage::Storage;
use super::tree::Tree;
use crate::game::{MAX_MOVES, Move, MoveList, Position, Threats};
use crate::network::{DirectEvaluator, Wdl};
use crate::search::Proof;

/// What a playout needs in order to go on.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Need {
    /// A new leaf: [`Tree::back_up`] its value. A network that has the priors at no extra cost
    /// may [`Tree::expand`] first.
    Value,
    /// A node without children: [`Tree::expand`] it, then descend again.
    Priors,
    /// The result is certain: [`Tree::back_up`] this.
    Nothing(Wdl),
}

#[derive(Clone, Copy)]
struct Step {
    node: u32,
    /// Whether a roll is due here, so that the same side is to move in the children.
    is_dice: bool,
}

/// A path from the root, and the position at its end.
#[derive(Clone)]
pub(crate) struct Playout {
    pub position: Position,
    /// Valid once [`Tree::descend`] has asked for a value or priors.
    pub threats: Threats,
    path: Vec<Step>,
    /// The hashes of the positions before each move of the path.
    hashes: Vec<u64>,
}

impl Playout {
    pub fn new(tree: &Tree) -> Self {
        Self { position: tree.position, threats: Threats::default(), path: Vec::new(), hashes: Vec::new() }
    }

    /// Stands at the end of another path. Backing up will stop there.
    #[inline(always)]
    pub(super) fn begin_at(&mut self, other: &Self) {
        self.position = other.position;
        self.hashes.clone_from(&other.hashes);
        self.path.clear();
        self.path.push(other.end());
    }

    /// The number of moves from the root.
    pub fn depth(&self) -> usize {
        self.hashes.len()
    }

    /// The last node.
    pub(super) fn leaf(&self) -> usize {
        self.end().node as usize
    }

    /// Each node of the path, and whether a roll leads to it.
    pub(super) fn nodes(&self) -> impl Iterator<Item = (usize, bool)> {
        let follows_roll = std::iter::once(false).chain(self.path.iter().map(|step| step.is_dice));
        self.path.iter().map(|step| step.node as usize).zip(follows_roll)
    }

    /// The legal moves at a leaf.
    #[inline(always)]
    pub fn list_moves(&self, moves: &mut MoveList) {
        self.position.list_moves(self.threats.opponent.once, moves);
    }

    #[inline(always)]
    fn end(&self) -> Step {
        self.path[self.path.len() - 1]
    }
}

impl Tree {
    /// A whole playout, through that child of the root if one is given.
    #[inline]
    pub fn play_out(
        &mut self,
        playout: &mut Playout,
        through: Option<usize>,
        evaluator: &mut impl DirectEvaluator,
        puct: &Puct,
    ) {
        self.make_room(2);
        self.begin(playout, through);
        self.complete(playout, evaluator, puct);
    }

    /// Gives the root its own value and its children, if it lacks them.
    pub fn prepare_root(&mut self, playout: &mut Playout, evaluator: &mut impl DirectEvaluator) {
        self.make_room(1);
        self.begin(playout, None);
        playout.threats = Threats::of(&playout.position);
        if self.root().visits == 0 {
            self.back_up(playout, evaluator.value(&playout.position, &playout.threats));
        }
        match self.root().child_count {
            0 if playout.position.awaits_roll() => self.expand_dice(playout),
            0 => self.expand_with(playout, evaluator),
            _ => {}
        }
    }

    /// Puts a playout at the root, or at that child of the root.
    #[inline(always)]
    pub fn begin(&mut self, playout: &mut Playout, through: Option<usize>) {
        playout.position = self.position;
        playout.hashes.clear();
        playout.path.clear();
        playout.path.push(Step { node: self.root as u32, is_dice: self.position.awaits_roll() });
        if let Some(child) = through {
            // Children must keep their places from now on, so none is left to be opened.
            self.nodes[self.root].opened = self.root().child_count;
            self.step(playout, self.root().first_child as usize + child);
        }
    }
}

impl<S: Storage> Tree<S> {
    /// The rest of a playout that has begun.
    #[inline(always)]
    pub(super) fn complete(
        &mut self,
        playout: &mut Playout,
        evaluator: &mut impl DirectEvaluator,
        puct: &Puct,
    ) {
        let wdl = loop {
            match self.descend(playout, puct) {
                Need::Value => break evaluator.value(&playout.position, &playout.threats),
                Need::Nothing(wdl) => break wdl,
                Need::Priors => self.expand_with(playout, evaluator),
            }
        };
        self.back_up(playout, wdl);
    }

    #[inline(always)]
    fn expand_with(&mut self, playout: &Playout, evaluator: &mut impl DirectEvaluator) {
        let (mut moves, mut priors) = (MoveList::new(), [0.0; MAX_MOVES]);
        playout.list_moves(&mut moves);
        let priors = &mut priors[..moves.len()];
        evaluator.policy(&playout.position, &playout.threats, &moves, priors);
        self.expand(playout, &moves, priors);
    }

    /// Follows the tree down until something is needed.
    #[inline(always)]
    pub fn descend(&mut self, playout: &mut Playout, puct: &Puct) -> Need {
        loop {
            let Step { node: index, is_dice } = playout.end();
            let (index, at_root) = (index as usize, index as usize == self.root);
            let node = self.nodes.at(index);
            if node.is_solved() && !at_root {
                return Need::Nothing(node.wdl());
            }
            if node.child_count == 0 {
                playout.threats = Threats::of(&playout.position);
                if node.visits == 0 {
                    let Some(proof) = self.ending(playout).filter(|_| !at_root) else { return Need::Value };
                    self.nodes.at_mut(index).prove(proof);
                    return Need::Nothing(proof.wdl());
                }
                if !is_dice {
                    return Need::Priors;
                }
                self.expand_dice(playout);
            }
            let child = if is_dice { self.least_visited_face(index) } else { self.select(index, puct) };
            self.step(playout, child);
        }
    }

    #[inline(always)]
    pub(super) fn step(&self, playout: &mut Playout, child: usize) {
        if playout.end().is_dice {
            playout.position.set_roll(Some(self.nodes.at(child).rolled()));
        } else {
            playout.hashes.push(playout.position.hash());
            playout.position.play_unchecked(self.nodes.at(child).played());
        }
        playout.path.push(Step { node: child as u32, is_dice: playout.position.awaits_roll() });
    }

    /// The result at a leaf where the game is over. One repetition counts as a draw, since the
    /// side that wants it can repeat again; with a die it cannot, so there the true count applies.
    #[inline(always)]
    fn ending(&self, playout: &Playout) -> Option<Proof> {
        let (position, rules) = (&playout.position, playout.position.rules());
        if let Some(outcome) = position.outcome_given(playout.threats.opponent.once) {
            return Some(Proof::of(outcome, position.mover()));
        }
        let needed = if rules.has_dice() { usize::from(rules.repetitions) } else { 2 };
        let quiet = usize::from(position.quiet_plies());
        if rules.repetitions == 0 || quiet < 4 {
            return None;
        }
        let occurrences = |hashes: &[u64]| hashes.iter().filter(|&&hash| hash == position.hash()).count();
        let in_game =
            &self.history[self.history.len().saturating_sub(quiet.saturating_sub(playout.depth()))..];
        (1 + occurrences(&playout.hashes) + occurrences(in_game) >= needed).then_some(Proof::Draw)
    }

    /// Gives the playout's last node a child for each move. It must not await a roll.
    #[inline(always)]
    pub fn expand(&mut self, playout: &Playout, moves: &[Move], priors: &[f32]) {
        let children = moves.iter().zip(priors).map(|(listed, &prior)| Node::unvisited(listed.code(), prior));
        let parent = self.add_children(playout, children);
        self.bring_best_prior_first(self.nodes.at(parent).children());
    }

    /// Gives a dice node a child for each face, completed_q the node's own value until it is visited.
    pub(super) fn expand_dice(&mut self, playout: &Playout) {
        let faces = playout.position.resting_faces(playout.threats.opponent.once);
        let Node { value, draw, .. } = *self.nodes.at(playout.end().node as usize);
        let face = |kind: crate::game::Kind| Node {
            value,
            draw,
            ..Node::unvisited(kind as u16, 1.0 / faces.size() as f32)
        };
        self.add_children(playout, faces.kinds().map(face).collect::<ArrayVec<_, 6>>().into_iter());
    }

    #[inline(always)]
    fn add_children(&mut self, playout: &Playout, children: impl ExactSizeIterator<Item = Node>) -> usize {
        let (parent, added) = (playout.leaf(), self.nodes.add(children));
        self.nodes.at_mut(parent).child_count = added.len() as u8;
        self.nodes.at_mut(parent).first_child = added.start as u32;
        parent
    }

    /// The faces are equally likely, so those that are still open take turns.
    pub(super) fn least_visited_face(&self, dice: usize) -> usize {
        self.nodes
            .at(dice)
            .children()
            .min_by_key(|&face| (self.nodes.at(face).is_solved(), self.nodes.at(face).visits))
            .unwrap_or(dice)
    }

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
            node.visits = node.visits.saturating_add(1);
            solved_below = node.is_solved();
            if !solved_below {
                let share = 1.0 / node.visits as f32;
                node.value += (value - node.value) * share;
                node.draw += (draw - node.draw) * share;
            }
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

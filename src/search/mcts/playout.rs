//! One playout in its steps: select a path to a leaf, expand, evaluate, and back up.
//!
//! [`Tree::play_out`] runs them in a loop for a direct evaluator. A batched driver calls them itself,
//! and keeps many playouts waiting at their leaves.

use arrayvec::ArrayVec;
use fearless_simd::{Level, dispatch};

use super::node::Node;
use super::puct::Puct;
use super::storage::Storage;
use super::tree::Tree;
use crate::game::{EndingFilter, Lookback, MAX_MOVES, Move, MoveList, Position, PositionHistory, Threats};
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
    /// A dice node without children: [`Tree::expand_dice`], then descend again.
    Faces,
    /// The result is certain, or the position recurs: [`Tree::back_up`] this.
    Nothing(Wdl),
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub node: u32,
    /// Whether a roll is due here, so that the same side is to move in the children.
    pub is_dice: bool,
}

/// A path from the root, and the position at its end.
#[derive(Clone)]
pub(crate) struct Playout {
    pub position: Position,
    /// Valid once [`Tree::descend`] has asked for a value or priors.
    pub threats: Threats,
    pub(super) path: Vec<Step>,
    /// The game's positions, and then the one before each move of the path.
    history: PositionHistory,
    /// How many of them are the game's, and the game's length.
    root: (usize, usize),
}

impl Playout {
    pub fn new(tree: &Tree) -> Self {
        Self {
            position: tree.position,
            threats: Threats::default(),
            path: Vec::new(),
            history: tree.history.clone(),
            root: (tree.history.len(), tree.ply),
        }
    }

    /// Stands at the end of another path. Backing up will stop there.
    #[inline(always)]
    pub(super) fn begin_at(&mut self, other: &Self) {
        self.position = other.position;
        self.history.truncate(self.root.0);
        self.history.extend_to_match(&other.history);
        self.path.clear();
        self.path.push(other.end());
    }

    /// Takes back the last step, which was made from that position.
    pub(super) fn step_back(&mut self, position: Position) {
        self.path.pop();
        if !self.end().is_dice {
            self.history.pop();
        }
        self.position = position;
    }

    /// The number of moves from the root.
    pub fn depth(&self) -> usize {
        self.history.len() - self.root.0
    }

    /// Whether the position has occurred before. Without a die, whoever wanted that can repeat it
    /// again, so it is valued as a draw. That is no proof, since the game would go on.
    #[inline(always)]
    fn recurs(&self, counts_game_positions: bool) -> bool {
        let max_plies = if counts_game_positions { usize::MAX } else { self.depth() };
        self.depth() > 0
            && !self.position.rules().has_dice()
            && self.history.is_draw(&self.position, Lookback { search_plies: usize::MAX, max_plies })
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
        dispatch!(Level::new(), _ => {
            self.begin(playout, through);
            self.complete(playout, evaluator, puct);
        });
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

    /// Opens every child of the root to visits, so that each keeps its place from now on.
    #[inline(always)]
    pub(super) fn open_root_children(&mut self) {
        self.nodes[self.root].opened = self.root().child_count;
    }

    /// Puts a playout at the root, or at that child of the root.
    #[inline(always)]
    pub fn begin(&mut self, playout: &mut Playout, through: Option<usize>) {
        playout.position = self.position;
        if playout.root.1 == self.ply {
            playout.history.truncate(playout.root.0);
        } else {
            (playout.history, playout.root) = (self.history.clone(), (self.history.len(), self.ply));
        }
        playout.path.clear();
        playout.path.push(Step { node: self.root as u32, is_dice: self.position.awaits_roll() });
        if let Some(child) = through {
            self.open_root_children();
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
                Need::Faces => self.expand_dice(playout),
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
                if playout.recurs(puct.counts_game_positions && self.last_mover_is_ahead(playout)) {
                    return Need::Nothing(Proof::Draw.wdl());
                }
                playout.threats = Threats::of(&playout.position);
                if node.visits == 0 {
                    let Some(proof) = self.ending(playout).filter(|_| !at_root) else { return Need::Value };
                    self.nodes.at_mut(index).prove(proof);
                    return Need::Nothing(proof.wdl());
                }
                return if is_dice { Need::Faces } else { Need::Priors };
            }
            let child = if is_dice { self.least_visited_face(index) } else { self.select(index, puct) };
            self.step(playout, child);
        }
    }

    #[inline(always)]
    fn last_mover_is_ahead(&self, playout: &Playout) -> bool {
        playout.path.iter().nth_back(1).is_some_and(|step| self.nodes.at(step.node as usize).value >= 0.0)
    }

    #[inline(always)]
    pub(super) fn step(&self, playout: &mut Playout, child: usize) {
        if playout.end().is_dice {
            playout.position.set_roll(Some(self.nodes.at(child).rolled()));
        } else {
            playout.history.push(&playout.position);
            playout.position.play_unchecked(self.nodes.at(child).played());
        }
        playout.path.push(Step { node: child as u32, is_dice: playout.position.awaits_roll() });
    }

    /// The result at a leaf where the game is over, as after a roll that cannot answer a check, or that a table has.
    #[inline(always)]
    fn ending(&self, playout: &Playout) -> Option<Proof> {
        match playout.position.outcome_given(playout.threats.opponent.once) {
            Some(outcome) => Some(Proof::of(outcome, playout.position.mover())),
            None => Some(Proof::of_table(self.tables.as_ref()?.result_after_reset(&playout.position)?, 0)),
        }
    }

    /// Gives the playout's last node a child for each move. It must not await a roll.
    #[inline(always)]
    pub fn expand(&mut self, playout: &Playout, moves: &[Move], priors: &[f32]) {
        let children = moves.iter().zip(priors).map(|(listed, &prior)| Node::unvisited(listed.code(), prior));
        let parent = self.add_children(playout, children);
        self.prove_ending_moves(playout, parent);
        let node = self.nodes.at(parent);
        if !node.is_solved() {
            self.bring_best_prior_first(
                node.first_child as usize + usize::from(node.opened)..node.children().end,
            );
        }
    }

    /// Proves each move that ends the game, and opens it to visits, since its prior may be tiny.
    /// Only the rule's own count of repetitions ends a game, so a proof holds from any later root.
    #[inline(always)]
    fn prove_ending_moves(&mut self, playout: &Playout, parent: usize) {
        let (position, children) = (&playout.position, self.nodes.at(parent).children());
        let mut drawing = MoveList::new();
        // A draw by the rule needs a cycle of four plies for each recurrence.
        if position.quiet_plies().saturating_add(5) >= 4 * position.rules().repetitions {
            drawing.extend(playout.history.drawing_moves(position, Lookback::RULE).take(MAX_MOVES));
        }
        let filter = EndingFilter::new(position, &playout.threats);
        if drawing.is_empty() && !position.moves_by_die() && !filter.may_pass_any(position, &playout.threats)
        {
            return;
        }
        let (children, mut proven) = (self.nodes.span_mut(children), 0);
        for place in 0..children.len() {
            let played = children[place].played();
            let outcome = filter.passes(position, played).then(|| position.after(played).outcome()).flatten();
            let ending = outcome.map(|outcome| Proof::of(outcome, !position.mover()));
            if let Some(proof) = ending.or(drawing.contains(&played).then_some(Proof::Draw)) {
                children[place].prove(proof);
                children.swap(place, proven);
                proven += 1;
            }
        }
        if proven > 0 {
            self.nodes.at_mut(parent).opened = proven as u8;
            self.solve_from_children(parent, false);
        }
    }

    /// Gives a dice node a child for each face, which has the node's own value until it is visited.
    pub fn expand_dice(&mut self, playout: &Playout) {
        let faces = playout.position.resting_faces(playout.threats.opponent.once);
        let Node { value, draw, .. } = *self.nodes.at(playout.end().node as usize);
        let face = |kind: crate::game::Kind| Node {
            value,
            draw,
            ..Node::unvisited(Node::edge_of_roll(kind), 1.0 / faces.size() as f32)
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
}

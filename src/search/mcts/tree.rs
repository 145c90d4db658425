//! The MCTS tree: its memory, and tree reuse from one move to the next.

use super::node::Node;
use crate::game::{Game, MAX_MOVES, Move, Position, PositionHistory};
use crate::network::Calibration;
use crate::tables::Tables;

/// A search tree. The children of a node lie side by side in one vector.
pub(crate) struct Tree<S = Vec<Node>> {
    pub(super) nodes: S,
    pub(super) root: usize,
    pub(super) position: Position,
    pub(super) history: PositionHistory,
    /// The game's length at the root.
    pub(super) ply: usize,
    pub(super) capacity: usize,
    /// What makes chances of the values, where they are none.
    pub(super) calibration: Option<Calibration>,
    pub(super) tables: Option<Tables>,
}

impl Tree {
    /// An empty tree that will never take more than `bytes`, even while it is being copied.
    pub fn new(game: &Game, bytes: usize) -> Self {
        let capacity = (bytes / size_of::<Node>() / 5 * 4).clamp(16 * MAX_MOVES, u32::MAX as usize);
        let mut tree = Self {
            nodes: Vec::new(),
            root: 0,
            position: *game.position(),
            history: PositionHistory::default(),
            ply: 0,
            capacity,
            calibration: None,
            tables: None,
        };
        tree.restart(game);
        tree
    }

    /// The same root and game over other storage.
    pub(super) fn with_nodes<S>(&self, nodes: S) -> Tree<S> {
        let Self { root, position, ply, capacity, calibration, .. } = *self;
        Tree {
            nodes,
            root,
            position,
            history: self.history.clone(),
            ply,
            capacity,
            calibration,
            tables: self.tables.clone(),
        }
    }

    /// Empties the tree, and puts its root at the game's position.
    pub fn restart(&mut self, game: &Game) {
        self.nodes.clear();
        self.nodes.push(Node::unvisited(0, 1.0));
        self.set_root(0, game);
    }

    /// Moves the root to the game's position, keeping its subtree if the game went through the root.
    pub fn advance(&mut self, game: &Game) {
        // A childless node may be a repetition or an ending, which a root has to play on from.
        match self.find(game).filter(|&node| self.nodes[node].child_count > 0) {
            Some(node) => self.set_root(node, game),
            None => self.restart(game),
        }
    }

    fn set_root(&mut self, root: usize, game: &Game) {
        (self.root, self.position, self.ply) = (root, *game.position(), game.turns().len());
        self.history = PositionHistory::of(game);
    }

    /// The node of the game's position.
    fn find(&self, game: &Game) -> Option<usize> {
        let later = game.turns().get(self.ply..)?;
        if PositionHistory::before(game, self.ply, &self.position) != self.history {
            return None;
        }
        let child = |parent: usize, edge: u16| {
            self.nodes[parent].children().find(|&child| self.nodes[child].edge == edge)
        };
        let (mut node, mut position) = (self.root, self.position);
        let steps =
            later.iter().map(|turn| (&turn.before, Some(turn.played))).chain([(game.position(), None)]);
        for (expected, played) in steps {
            if let Some(kind) = expected.roll().filter(|_| position.awaits_roll()) {
                node = child(node, Node::edge_of_roll(kind))?;
                position.set_roll(Some(kind));
            }
            // The children of a dice node are rolls, so a pass without its roll cannot be followed.
            if position != *expected || played.is_some() && position.awaits_roll() {
                return None;
            }
            if let Some(played) = played {
                node = child(node, played.code())?;
                position.play_unchecked(played);
            }
        }
        Some(node)
    }

    pub fn root(&self) -> &Node {
        &self.nodes[self.root]
    }

    /// The root's children; none until it has been expanded.
    pub fn root_children(&self) -> &[Node] {
        &self.nodes[self.root().children()]
    }

    /// Leaves a root that has just been expanded only those of its moves, unless there are none.
    pub(super) fn keep_root_moves(&mut self, moves: &[Move]) {
        let root = *self.root();
        if moves.is_empty() {
            return;
        }
        let children = &mut self.nodes[root.children()];
        children.sort_by_key(|child| !moves.contains(&child.played()));
        let count = children.partition_point(|child| moves.contains(&child.played()));
        let total: f32 = children[..count].iter().map(|child| child.prior).sum();
        children[..count].iter_mut().for_each(|child| child.prior /= total.max(f32::MIN_POSITIVE));
        // A move that is gone may have solved the root.
        let value = if root.is_solved() { 0.0 } else { root.value };
        self.nodes[self.root] =
            Node { value, proof: None, child_count: count as u8, opened: count as u8, ..root };
        self.solve_from_children(self.root, false);
    }

    /// Makes sure that so many more nodes can be expanded, by dropping the least visited subtrees.
    /// No playout may be under way.
    #[inline]
    pub fn make_room(&mut self, expansions: usize) {
        if self.nodes.len() + expansions * MAX_MOVES > self.capacity {
            self.compact();
        }
    }

    /// The most playouts that there is always room for at once.
    pub(super) fn widest_batch(&self) -> usize {
        self.capacity / MAX_MOVES / 4
    }

    /// Copies the root's subtree into a quarter of the capacity. A node that loses its children keeps its
    /// figures, and is expanded again when it is next visited.
    #[cold]
    pub(super) fn compact(&mut self) {
        let mut fewest_visits = 0;
        while self.size_below(self.root, fewest_visits) > self.capacity / 4 {
            fewest_visits = (fewest_visits * 2).max(2);
        }
        let mut kept = Vec::with_capacity(self.capacity / 4);
        kept.push(*self.root());
        let mut next = 0;
        while let Some(&node) = kept.get(next) {
            if next == 0 || self.keeps_children(&node, fewest_visits) {
                kept[next].first_child = kept.len() as u32;
                kept.extend_from_slice(&self.nodes[node.children()]);
            } else {
                kept[next].drop_children();
            }
            next += 1;
        }
        self.nodes.clear();
        self.nodes.append(&mut kept);
        self.root = 0;
    }

    /// A dice node is worth the mean of its faces, so they always stay with it.
    fn keeps_children(&self, node: &Node, fewest_visits: u32) -> bool {
        node.child_count > 0
            && (node.visits >= fewest_visits || self.nodes[node.first_child as usize].is_face())
    }

    fn size_below(&self, top: usize, fewest_visits: u32) -> usize {
        let (mut size, mut pending) = (1, vec![top]);
        while let Some(node) = pending.pop() {
            let children = self.nodes[node].children();
            size += children.len();
            pending.extend(children.filter(|&child| self.keeps_children(&self.nodes[child], fewest_visits)));
        }
        size
    }
}

#[cfg(test)]
mod tests {
    use super::{Node, Tree};
    use crate::game::{Game, Rules};
    use crate::network::SparseShape;
    use crate::network::sparse::{Nnue, SparseWeights};
    use crate::network::view::Orientation;
    use crate::search::mcts::playout::Playout;
    use crate::search::mcts::puct::Puct;
    use crate::support::random;

    #[test]
    fn a_full_tree_stays_within_its_memory_and_keeps_every_playout() {
        for &(_, rules) in Rules::presets() {
            let shape = SparseShape::default();
            let weights = SparseWeights::new(
                shape,
                Orientation::of(&rules),
                &shape.random_tensors(&mut random::stream(1, 0)),
            );
            let mut evaluator = Nnue::new(&weights.unwrap().into());
            let mut tree = Tree::new(&Game::start(rules), 1 << 20);
            let mut playout = Playout::new(&tree);
            tree.prepare_root(&mut playout, &mut evaluator);
            for _ in 0..30_000 {
                tree.play_out(&mut playout, None, &mut evaluator, &Puct::default());
                assert!(tree.nodes.len() * size_of::<Node>() * 5 / 4 <= 1 << 20);
            }
            assert_eq!(tree.root_children().iter().map(|child| child.visits).sum::<u32>(), 30_000);
        }
    }
}

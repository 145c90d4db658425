//! Finding the quickest win once a win is proven. MCTS proves whichever win it meets first, so an
//! exhaustive search then looks for a shorter one, and leaves its proof in the tree.

use super::playout::Playout;
use super::tree::Tree;
use crate::game::{MAX_MOVES, MoveList, Side, Stalemate, Threats};
use crate::search::Proof;

/// About what takes as long as a playout.
pub(super) const MATE_EXPANSIONS_PER_PLAYOUT: u64 = 4;
/// The clock is looked at once in so many expansions.
const EXPANSIONS_PER_CHECK: u64 = 256;

struct MateSearch<'a> {
    tree: &'a mut Tree,
    playout: Playout,
    winner: Side,
    expansions_left: u64,
    is_out_of_time: &'a dyn Fn() -> bool,
}

impl Tree {
    /// Shortens the root's proof of a win or a loss, as far as so many expansions can. They need no
    /// network, and so take a fraction of a playout's time.
    pub fn shorten_proof(&mut self, expansions: u64, is_out_of_time: &dyn Fn() -> bool) {
        let (winner, proven, shortest) = match self.root().proof.filter(|proof| !proof.is_from_tables()) {
            Some(Proof::Win(plies)) => (self.position.mover(), plies, 1),
            Some(Proof::Loss(plies)) => (!self.position.mover(), plies, 2),
            _ => return,
        };
        // Only where stalemate wins can the loser's own move be the last.
        let step = if self.position.rules().stalemate == Stalemate::Win { 1 } else { 2 };
        let mut playout = Playout::new(self);
        self.begin(&mut playout, None);
        let mut search =
            MateSearch { tree: self, playout, winner, expansions_left: expansions, is_out_of_time };
        (shortest..proven).step_by(step).any(|plies| search.wins_within(plies));
    }
}

impl MateSearch<'_> {
    /// Whether the winner wins within so many plies of the playout's end. Nodes that are added
    /// stay only if they are part of that proof.
    fn wins_within(&mut self, plies: u16) -> bool {
        let (index, position) = (self.playout.leaf(), self.playout.position);
        let (before, size, is_winners_turn) =
            (self.tree.nodes[index], self.tree.nodes.len(), position.mover() == self.winner);
        match (before.proof, is_winners_turn) {
            (Some(Proof::Win(length)), true) | (Some(Proof::Loss(length)), false) if length <= plies => {
                return true;
            }
            (Some(Proof::Win(_)), true) | (Some(Proof::Loss(_)), false) | (None, _) => {}
            _ => return false,
        }
        // Expanding a node proves each move that ends the game, so only a roll can still end it here.
        let may_end_by_roll = position.roll().is_some() || position.awaits_roll();
        if plies == 0 && !may_end_by_roll || before.child_count == 0 && !self.expand() {
            return false;
        }
        let mut children = self.tree.nodes[index].children();
        let is_dice = position.awaits_roll();
        let is_won = match plies.checked_sub(u16::from(!is_dice)) {
            _ if children.is_empty() => !is_winners_turn,
            None => false,
            Some(left) if is_winners_turn && !is_dice => children.any(|child| self.wins_after(child, left)),
            Some(left) => children.all(|child| self.wins_after(child, left)),
        };
        if is_won && self.tree.nodes[index].child_count > 0 {
            self.tree.solve_from_children(index, is_dice);
        } else if !is_won && before.child_count == 0 {
            self.tree.nodes[index] = before;
            self.tree.nodes.truncate(size);
        }
        is_won
    }

    fn wins_after(&mut self, child: usize, plies: u16) -> bool {
        let (node, position) = (&self.tree.nodes[child], self.playout.position);
        if plies == 0 && node.proof.is_none() && !position.rules().has_dice() {
            return false;
        }
        self.tree.step(&mut self.playout, child);
        let is_won = self.wins_within(plies);
        self.playout.step_back(position);
        is_won
    }

    /// Expands the playout's end with uniform priors, unless time or memory has run out.
    fn expand(&mut self) -> bool {
        let is_late = self.expansions_left.is_multiple_of(EXPANSIONS_PER_CHECK) && (self.is_out_of_time)();
        if self.expansions_left == 0 || is_late || self.tree.nodes.len() + MAX_MOVES > self.tree.capacity {
            self.expansions_left = 0;
            return false;
        }
        self.expansions_left -= 1;
        self.playout.threats = Threats::of(&self.playout.position);
        let mut moves = MoveList::new();
        if self.playout.position.awaits_roll() {
            self.tree.expand_dice(&self.playout);
            return true;
        }
        self.playout.list_moves(&mut moves);
        if moves.is_empty() {
            // A roll that cannot answer a check.
            self.tree.nodes[self.playout.leaf()].prove(Proof::Loss(0));
        } else {
            self.tree.expand(&self.playout, &moves, &[1.0 / moves.len() as f32; MAX_MOVES][..moves.len()]);
        }
        true
    }
}

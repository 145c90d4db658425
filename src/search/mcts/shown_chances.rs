//! The chances that a search of Sarvatobhadra reports.
//!
//! Its network learns from shaped targets and from a lone Raja that mostly moves at random. Those
//! values guide the search well, but against a Raja that searches they are no chances.

use super::lines::preference;
use super::node::Node;
use super::tree::Tree;
use crate::game::{Position, Side};
use crate::network::Wdl;

/// The network's odds for the army over the true ones, as `scripts/check_chances.py` measures them.
const OVERSTATED_ODDS: f32 = 250.0;
/// Within so many plies of a draw by quiet moves the correction fades, as the Raja's time runs out.
const FADING_PLIES: f32 = 40.0;

impl Tree {
    /// The chances of a node's side to move. With a die they are the expectimax of the best moves over
    /// corrected leaves, so that whatever the search has solved keeps its exact weight.
    pub(super) fn shown_chances(&self, node: &Node, position: &Position) -> Wdl {
        if !(self.has_shaped_values && position.rules().has_dice()) || node.is_solved() {
            return node.wdl();
        }
        let children = &self.nodes[node.children()];
        if position.awaits_roll() && !children.is_empty() {
            let (mut value, mut draw) = (0.0, 0.0);
            for face in children {
                let mut rolled = *position;
                rolled.set_roll(Some(face.rolled()));
                let chances = self.shown_chances(face, &rolled);
                (value, draw) = (value + chances.value(), draw + chances.draw);
            }
            return Wdl::from_value(value / children.len() as f32, draw / children.len() as f32);
        }
        match children
            .iter()
            .filter(|child| child.is_searched())
            .max_by(|one, other| preference(node, one, other))
        {
            Some(best) => self.shown_chances(best, &position.after(best.played())).flipped(),
            None if position.mover() == Side::White => corrected(node.wdl(), position),
            None => corrected(node.wdl().flipped(), position).flipped(),
        }
    }
}

/// Divides the odds of the army's score, and keeps the ratio of its wins to its draws.
fn corrected(army: Wdl, position: &Position) -> Wdl {
    let divisor = OVERSTATED_ODDS.powf((f32::from(position.plies_to_draw()) / FADING_PLIES).min(1.0));
    let score = army.win + army.draw / 2.0;
    let share = 1.0 / (score + divisor * (1.0 - score));
    Wdl::from_value(2.0 * share * score - 1.0, share * army.draw)
}

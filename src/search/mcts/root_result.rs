//! What both roots of self-play share: their playouts, and the result that becomes the training targets.

use super::tree::Tree;
use crate::network::Wdl;

/// What a root search found, for the side to move.
pub(crate) struct RootResult {
    /// The child to play.
    pub chosen: usize,
    /// Whether the search prefers that child even without the noise.
    pub is_preferred: bool,
    /// The improved policy, child by child.
    pub policy: Vec<f32>,
    pub wdl: Wdl,
}

/// The playouts of one search. A forced move gets only enough to give the position a value.
pub(super) fn budget(tree: &Tree, simulations: u32) -> u32 {
    if tree.root_children().len() == 1 { simulations.div_ceil(8) } else { simulations }
}

/// The root's chances if it plays the improved policy. The root's own mean would also count the
/// bad moves that the search had to try. Moves with few visits weigh less, since the best of many
/// rough values is too high.
pub(super) fn weighted_wdl(tree: &Tree, policy: &[f32]) -> Wdl {
    if let Some(proof) = tree.root().proof {
        return proof.wdl();
    }
    let (mut total, mut value, mut draw) = (0.0, 0.0, 0.0);
    for (child, probability) in tree.root_children().iter().zip(policy) {
        let weight = probability * child.visits as f32;
        total += weight;
        value -= weight * child.value;
        draw += weight * child.draw;
    }
    if total > 0.0 { Wdl::from_value(value / total, draw / total) } else { tree.root().wdl() }
}

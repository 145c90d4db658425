//! An opening book of the tree's balanced positions.

use super::paths::Paths;
use super::tree::Tree;
use super::verdict::MISTAKE_MARGIN;
use crate::study::openings::epd;

/// An EPD line for each position after `plies` that no player gives either side the worth of a
/// mistake in, the most important first.
pub(super) fn balanced_positions(tree: &Tree, paths: &Paths, plies: usize) -> Vec<String> {
    let is_balanced = |&&id: &&usize| {
        paths.by_node[id].plies == plies
            && !tree.nodes[id].position.in_check()
            && !tree.values[id].is_repetition()
            && tree.values[id].by_player.iter().all(|value| value.abs() <= MISTAKE_MARGIN)
    };
    paths
        .order
        .iter()
        .filter(is_balanced)
        .map(|&id| epd(&paths.game(tree, id), tree.values[id].mean as f32))
        .collect()
}

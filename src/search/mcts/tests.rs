//! Dice nodes under virtual loss and compaction.

use super::playout::Playout;
use super::puct::Puct;
use super::tree::Tree;
use crate::game::{Game, Rules};
use crate::search::tests::MadeUp;

#[test]
fn virtual_loss_never_reaches_the_faces_of_a_dice_node() {
    // The lone Raja has so few moves that playouts of one batch meet at a dice node.
    let rules = Rules::preset("sarvatobhadra").unwrap();
    let mut tree = Tree::new(&Game::from_fen(rules, Some("k7/2P5/8/8/8/8/7P/R5K1 b")).unwrap(), 1 << 20);
    let (mut evaluator, mut faces) = (MadeUp::LEVEL, 0);
    for count in [1, 32, 32, 32] {
        tree.play_out_batch(count, &mut evaluator, &Puct::default()).unwrap();
        for face in tree.nodes.iter().filter(|node| node.is_face() && !node.is_searched()) {
            assert!(face.value.abs() < 0.5, "{}", face.value);
            faces += 1;
        }
    }
    assert!(faces > 0);
}

#[test]
fn compaction_keeps_what_is_known_of_dice_nodes() {
    let mut game = Game::start(Rules::preset("sarvatobhadra").unwrap());
    game.play_text("Nf3").unwrap();
    let mut tree = Tree::new(&game, 64 << 20);
    let (mut playout, mut evaluator) = (
        Playout::new(&tree),
        MadeUp { value: |position| position.hash() as i8 as f32 / 200.0, ..MadeUp::LEVEL },
    );
    tree.prepare_root(&mut playout, &mut evaluator);
    (0..2000).for_each(|_| tree.play_out(&mut playout, None, &mut evaluator, &Puct::default()));
    // A solved face with so few visits that it loses its children.
    let first = tree.root().children().find(|&dice| tree.nodes[dice].child_count > 0).unwrap();
    let face = tree.nodes[first].first_child as usize;
    tree.nodes[face].visits = 1;
    tree.nodes[face].solve(0.25, 0.5);
    let known = |tree: &Tree| -> Vec<_> {
        let faces = tree.root_children().iter().flat_map(|dice| &tree.nodes[dice.children()]);
        faces.map(|face| (face.visits, face.value, face.is_solved())).collect()
    };
    let (before, size) = (known(&tree), tree.nodes.len());
    tree.capacity = 4000;
    tree.compact();
    assert!(tree.nodes.len() < size);
    assert_eq!(known(&tree), before);
}

//! What the players together say of a move, compared with the best one.

use serde::Serialize;

use super::estimates::was_tried;
use super::method::Method;
use super::tree::{Edge, Node, Tree};
use crate::study::prose::listed;

/// A move that gives away no more is as good as the best: 1.5 points in 100 games.
pub(super) const EQUAL_MARGIN: f64 = 0.03;
/// One that gives away this much is a mistake: 5 points in 100 games.
pub(super) const MISTAKE_MARGIN: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Best,
    Equal,
    Disputed,
    Worse,
    Mistake,
}

impl Verdict {
    /// Of a move that is not the best, from what each player says that it gives away.
    fn of(losses: &[f64]) -> Self {
        let mean = losses.iter().sum::<f64>() / losses.len() as f64;
        let least = losses.iter().copied().fold(f64::INFINITY, f64::min);
        let most = losses.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let has_dissent = least <= EQUAL_MARGIN && most >= MISTAKE_MARGIN || least <= -MISTAKE_MARGIN;
        match mean {
            _ if has_dissent => Self::Disputed,
            ..=EQUAL_MARGIN => Self::Equal,
            _ if least < 0.0 => Self::Disputed,
            ..MISTAKE_MARGIN => Self::Worse,
            _ => Self::Mistake,
        }
    }

    pub fn is_sound(self) -> bool {
        matches!(self, Self::Best | Self::Equal)
    }

    pub fn name(self) -> &'static str {
        ["best", "equal", "disputed", "worse", "mistake"][self as usize]
    }
}

/// What each player says that the mover gives away by `edge` in place of `best`.
pub(super) fn losses<'a>(
    tree: &'a Tree,
    node: &'a Node,
    best: &'a Edge,
    edge: &'a Edge,
) -> impl Iterator<Item = f64> {
    let pairs = tree.value(best).by_player.iter().zip(&tree.value(edge).by_player);
    pairs.map(|(best, value)| node.sign() * (best - value))
}

/// A move with its verdict.
#[derive(Clone, Copy)]
pub(super) struct Judged<'a> {
    pub edge: &'a Edge,
    /// Of the same roll.
    pub best: &'a Edge,
    pub verdict: Verdict,
    /// What it gives away, by the players' mean.
    pub loss: f64,
}

/// Every legal move. But [`Method::Mcts`] knows only the best move of each roll, every other whose
/// position was searched, and those that every player finds a mistake without that search.
pub(super) fn judged_moves(tree: &Tree, id: usize) -> Vec<Judged<'_>> {
    let (node, mut judged) = (&tree.nodes[id], Vec::new());
    for moves in node.choices() {
        let best = &moves[0];
        judged.push(Judged { edge: best, best, verdict: Verdict::Best, loss: 0.0 });
        let is_judged = |edge: &&Edge| {
            tree.method == Method::Strongest
                || edge.is_searched()
                || losses(tree, node, best, edge).all(|loss| loss >= MISTAKE_MARGIN)
                    && was_tried(node, moves, edge)
        };
        judged.extend(moves[1..].iter().filter(is_judged).map(|edge| Judged {
            edge,
            best,
            verdict: Verdict::of(&losses(tree, node, best, edge).collect::<Vec<_>>()),
            loss: node.sign() * (tree.value(best).mean - tree.value(edge).mean),
        }));
    }
    judged
}

/// The verdicts on a position's moves, in sentences.
pub(super) fn sentences(tree: &Tree, id: usize) -> Vec<String> {
    let (position, mut sentences) = (&tree.nodes[id].position, Vec::new());
    for moves in judged_moves(tree, id).chunk_by(|one, other| std::ptr::eq(one.best, other.best)) {
        let names = |wanted: &dyn Fn(Verdict) -> bool| -> Vec<String> {
            moves.iter().filter(|it| wanted(it.verdict)).map(|it| position.san(it.edge.played())).collect()
        };
        let (roll, sound) = (moves[0].edge.rolled_move.0, names(&Verdict::is_sound));
        let mut parts = vec![match sound.len() {
            1 if moves[0].edge.played().is_pass() => "White must pass.".into(),
            1 => format!("{} is best.", sound[0]),
            count => format!("These {count} moves are equal: {}.", listed(&sound)),
        }];
        for (verdict, [one, several]) in [
            (Verdict::Disputed, ["is disputed among the players", "are disputed among the players"]),
            (Verdict::Worse, ["is worse", "are worse"]),
            (Verdict::Mistake, ["is a mistake", "are mistakes"]),
        ] {
            let names = names(&|found| found == verdict);
            let predicate = if names.len() == 1 { one } else { several };
            parts.extend((!names.is_empty()).then(|| format!("{} {predicate}.", listed(&names))));
        }
        let prefix = roll.map_or_else(String::new, |kind| format!("Roll {}: ", kind.face()));
        sentences.push(prefix + &parts.join(" "));
    }
    sentences
}

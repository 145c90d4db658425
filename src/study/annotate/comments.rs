//! Writing evaluations, marks and better lines into a game, beside the user's own.

use anyhow::Result;

use super::evaluation::Evaluation;
use super::judgement::Judgement;
use super::verdicts::take_verdict;
use crate::engine::Score;
use crate::game::{GameTree, Move, Node, take_command};

/// Replaces what an earlier annotation wrote on a move. `mistake` holds the better move in SAN.
pub(super) fn write_comment(node: &mut Node, after: &Evaluation, mistake: Option<(Judgement, String)>) {
    remove_earlier_annotation(node);
    let eval = after.white_score.map(|score| match score {
        Score::Centipawns(centipawns) => format!("[%eval {:.2}]", f64::from(centipawns) / 100.0),
        Score::Mate(moves) => format!("[%eval #{moves}]"),
    });
    let verdict = mistake.map(|(judgement, best)| {
        if !node.nags.contains(&judgement.nag()) {
            node.nags.push(judgement.nag());
        }
        format!("{}. {best} was best.", judgement.name())
    });
    let exact = after.exact_result.map(|result| format!("[%exact {result}]"));
    node.comments
        .extend(eval.into_iter().chain(exact).chain(verdict).reduce(|start, part| format!("{start} {part}")));
}

fn remove_earlier_annotation(node: &mut Node) {
    node.comments.retain_mut(|comment| {
        take_command(comment, "eval");
        take_command(comment, "exact");
        let earlier_nags = take_verdict(comment);
        node.nags.retain(|nag| !earlier_nags.contains(nag));
        !comment.is_empty()
    });
}

/// Adds a variation in place of a node's move, unless one already begins with the same move.
pub(super) fn add_better_line(tree: &mut GameTree, node: usize, moves: &[Move]) -> Result<()> {
    let parent = tree.nodes[node].parent;
    let first_move = |&sibling: &usize| tree.nodes[sibling].turn.map(|turn| turn.played);
    if !tree.nodes[parent].children.iter().any(|sibling| first_move(sibling) == moves.first().copied()) {
        moves.iter().try_fold(parent, |node, &played| tree.add(node, played))?;
    }
    Ok(())
}

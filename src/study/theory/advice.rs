//! What to play as White and as Black, in a few sentences.

use serde::Serialize;

use super::formations::ranking::RankedFormation;
use super::mistakes::Mistake;
use super::tree::Tree;
use super::verdict::{Judged, judged_moves};
use crate::game::Side;
use crate::study::prose::{alternatives, listed};
use crate::support::text_table::NumberFormat::Percent;

/// So many moves are named where many will do.
const NAMED_MOVES: usize = 3;

#[derive(Default, Serialize)]
pub(super) struct Advice {
    pub white: Vec<String>,
    pub black: Vec<String>,
}

impl Advice {
    pub fn new(tree: &Tree, formations: &[RankedFormation], mistakes: &[Mistake]) -> Self {
        let [white, black] = Side::BOTH.map(|side| {
            let first = if side == Side::White { vec![choice(tree, 0, "Open with")] } else { replies(tree) };
            let warning = mistakes.iter().find(|it| it.side() == side).map(warning);
            first.into_iter().chain(plan(formations, side)).chain(warning).collect()
        });
        Self { white, black }
    }
}

/// As in `Open with e3, f3 or g3; 9 of the 16 moves are equally good.`
fn choice(tree: &Tree, id: usize, verb: &str) -> String {
    let (node, judged) = (&tree.nodes[id], judged_moves(tree, id));
    let san = |it: &Judged| node.position.san(it.edge.played());
    if node.position.awaits_roll() {
        let of_roll = |it: &Judged| {
            let face = it.edge.rolled_move.0.filter(|_| !it.edge.played().is_pass())?.face();
            std::ptr::eq(it.edge, it.best).then(|| format!("{} on a {face}", san(it)))
        };
        return format!("{verb} {}.", listed(&Vec::from_iter(judged.iter().filter_map(of_roll))));
    }
    let sound = Vec::from_iter(judged.iter().filter(|it| it.verdict.is_sound()).map(san));
    let named = alternatives(&sound[..sound.len().min(NAMED_MOVES)]);
    match (sound.len(), node.edges.len()) {
        (..=NAMED_MOVES, _) => format!("{verb} {named}."),
        (count, all) if count == all => {
            format!("{verb} {named}, or as you like: all {all} moves are equally good.")
        }
        (count, all) => format!("{verb} {named}: {count} of the {all} moves are equally good."),
    }
}

/// The answer to White's best first move, and those that do against every first move.
fn replies(tree: &Tree) -> Vec<String> {
    let (root, firsts) = (&tree.nodes[0], judged_moves(tree, 0));
    let answered = Vec::from_iter(firsts.iter().filter_map(|first| Some((first.edge, first.edge.child()?))));
    let Some(&(best, id)) = answered.first() else { return Vec::new() };
    let sound = |id| {
        let judged = judged_moves(tree, id).into_iter().filter(|it| it.verdict.is_sound());
        Vec::from_iter(judged.map(|it| tree.nodes[id].position.san(it.edge.played())))
    };
    let mut always = sound(id);
    answered.iter().map(|&(_, id)| sound(id)).for_each(|sound| always.retain(|reply| sound.contains(reply)));
    always.truncate(NAMED_MOVES);
    if answered.len() == root.edges.len() && !always.is_empty() && !tree.nodes[id].position.awaits_roll() {
        let named = alternatives(&always);
        return vec![format!("Whatever White opens with, no reply is better than {named}.")];
    }
    vec![choice(tree, id, &format!("Answer 1. {} with", root.position.san(best.played())))]
}

fn plan(formations: &[RankedFormation], side: Side) -> Option<String> {
    let (best, others) = formations.split_first()?;
    let (moves, score) = (best.sans[side.index()].join(", "), Percent.with_range(Some(best.score)));
    let name =
        if best.entered && best.name != best.pieces { &best.name } else { "the best-scoring formation" };
    let evidence = match (side, best.ahead_of.len(), others.len()) {
        (Side::Black, ..) => return Some(format!("Build the same formation from your side: {moves}.")),
        (_, 0, _) => "but the games do not show that it is better than any of them".into(),
        (_, beaten, all) if beaten == all => "and is clearly the best".into(),
        (_, beaten, all) => format!("and is clearly better than {beaten} of the {all}"),
    };
    Some(format!("Build {name}: {moves}. It scores {score} against the others, {evidence}."))
}

fn warning(mistake: &Mistake) -> String {
    let punishment = mistake.game.position().san_line(&mistake.replies).into_iter().next();
    let by = punishment.map(|reply| format!(" after {reply}")).unwrap_or_default();
    let cost = mistake.cost.split(',').next().unwrap_or_default();
    format!("Your likeliest mistake is {}, which {cost}{by}.", mistake.line_text())
}

//! A run's best lines as PGN: the main line, then the likeliest ways to leave the lines so far.

use std::path::Path;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use super::extended;
use crate::files;
use crate::game::{Game, Pgn, Side};
use crate::stats::Interval;
use crate::study::archive::Archive;
use crate::study::game_index::GameIndex;
use crate::study::opening_tree::OpeningTree;
use crate::study::searcher::{Searcher, is_residual};
use crate::text_table::NumberFormat;

/// With fewer own choices than this, a move says little about preference.
const MIN_GAMES: u64 = 3;

#[derive(Clone)]
struct Line {
    game: Game,
    comments: Vec<String>,
    /// The product of its moves' shares.
    likelihood: f64,
}

/// Writes up to `count` lines of up to `plies` plies, and returns how many. Where too few games
/// remain, the checkpoint's search continues a line, and the comments say so.
pub fn write_lines(archive: &Archive, path: &Path, count: usize, plies: usize) -> Result<usize> {
    let index = GameIndex::of(archive)?;
    let mut lines = likeliest(&OpeningTree::of(archive, &index)?, &index, count, plies);
    let run = archive.run.name();
    ensure!(!lines.is_empty(), "{run} has too few games: no first move was chosen {MIN_GAMES} times");
    if let Some(network) = archive.network()? {
        let (mut searcher, nodes) = (Searcher::new(&network), if is_residual(&network) { 50 } else { 4000 });
        for Line { game, comments, .. } in &mut lines {
            searcher.clear();
            while game.turns().len() < plies && game.outcome().is_none() && !game.position().awaits_roll() {
                game.play(searcher.best_move(game, nodes)?)?;
                comments.push("search".into());
            }
        }
    }
    files::publish_with(path, |out| {
        for (line, round) in lines.iter().zip(1..) {
            let pgn = Pgn::new(&line.game).tag("Event", format!("Best lines of {run}")).tag("Round", round);
            write!(out, "{}", pgn.tag("Generations", index.studied()).comments(line.comments.clone()))?;
        }
        Ok(())
    })?;
    Ok(lines.len())
}

fn likeliest(tree: &OpeningTree, index: &GameIndex, count: usize, plies: usize) -> Vec<Line> {
    let mut seen = FxHashSet::from_iter([index.start.hash()]);
    let root = Line { game: Game::from_position(index.start), comments: Vec::new(), likelihood: 1.0 };
    let mut branches = continuations(tree, index, &root);
    let mut lines = Vec::new();
    while lines.len() < count {
        let Some(mut line) = take_likeliest(&mut branches, &mut seen) else { break };
        while line.game.turns().len() < plies {
            let mut next = continuations(tree, index, &line);
            let Some(longer) = take_likeliest(&mut next, &mut seen) else { break };
            branches.append(&mut next);
            line = longer;
        }
        lines.push(line);
    }
    lines
}

/// The likeliest line that does not transpose into one already taken.
fn take_likeliest(lines: &mut Vec<Line>, seen: &mut FxHashSet<u64>) -> Option<Line> {
    lines.sort_by(|one, other| one.likelihood.total_cmp(&other.likelihood));
    std::iter::from_fn(|| lines.pop()).find(|line| seen.insert(line.game.position().hash()))
}

fn continuations(tree: &OpeningTree, index: &GameIndex, line: &Line) -> Vec<Line> {
    let Some(node) = tree.node(line.game.position()) else { return Vec::new() };
    let faces = node.position.possible_rolls().len().max(1) as f64;
    let chosen = node.own(index.first_studied_era..).filter(|(_, results)| results.games() >= MIN_GAMES);
    let longer = chosen.map(|(rolled_move, results)| {
        let (games, choices) = (results.games(), node.choices(rolled_move.0, index.first_studied_era..));
        let score = NumberFormat::Percent.with_range(Interval::score(results.for_side(Side::White)));
        let comment = format!("{games} of {choices} own choices, White scores {score}");
        Line {
            game: extended(&line.game, rolled_move),
            comments: [line.comments.as_slice(), &[comment]].concat(),
            likelihood: line.likelihood * games as f64 / choices as f64 / faces,
        }
    });
    longer.collect()
}

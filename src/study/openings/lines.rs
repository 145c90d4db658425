//! A run's best lines as PGN: the main line, then the likeliest ways to leave the lines so far.

use std::path::Path;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use super::extended;
use crate::files;
use crate::game::{Game, Pgn};
use crate::study::archive::Archive;
use crate::study::judge::{Judge, is_slow};
use crate::study::repertoire::Repertoire;
use crate::study::survey::Survey;
use crate::study::tabular::Unit;

/// With fewer own choices than this, a move says little about preference.
const LEAST_GAMES: u64 = 3;

#[derive(Clone)]
struct Line {
    game: Game,
    comments: Vec<String>,
    /// The product of its moves' shares.
    likelihood: f64,
}

/// Writes up to `count` lines of up to `plies` plies, and returns how many. Where the games thin
/// out, the checkpoint's search continues a line, and the comments say so.
pub fn write_lines(archive: &Archive, path: &Path, count: usize, plies: usize) -> Result<usize> {
    let survey = Survey::of(archive)?;
    let mut lines = likeliest(&Repertoire::of(archive, &survey)?, &survey, count, plies);
    let run = archive.run.name();
    ensure!(!lines.is_empty(), "{run} has too few games: no first move was chosen {LEAST_GAMES} times");
    if let Some(network) = archive.network()? {
        let (mut judge, nodes) = (Judge::new(&network), if is_slow(&network) { 50 } else { 4000 });
        for Line { game, comments, .. } in &mut lines {
            judge.forget();
            while game.turns().len() < plies && game.outcome().is_none() && !game.position().awaits_roll() {
                game.play(judge.choose(game, nodes)?)?;
                comments.push("search".into());
            }
        }
    }
    files::publish_with(path, |out| {
        for (line, round) in lines.iter().zip(1..) {
            let pgn = Pgn::new(&line.game).tag("Event", format!("Best lines of {run}")).tag("Round", round);
            write!(out, "{}", pgn.tag("Generations", survey.settled()).comments(line.comments.clone()))?;
        }
        Ok(())
    })?;
    Ok(lines.len())
}

fn likeliest(repertoire: &Repertoire, survey: &Survey, count: usize, plies: usize) -> Vec<Line> {
    let mut seen = FxHashSet::from_iter([survey.start.hash()]);
    let root = Line { game: Game::from_position(survey.start), comments: Vec::new(), likelihood: 1.0 };
    let mut forks = continuations(repertoire, survey, &root);
    let mut lines = Vec::new();
    while lines.len() < count {
        let Some(mut line) = take_likeliest(&mut forks, &mut seen) else { break };
        while line.game.turns().len() < plies {
            let mut onward = continuations(repertoire, survey, &line);
            let Some(longer) = take_likeliest(&mut onward, &mut seen) else { break };
            forks.append(&mut onward);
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

fn continuations(repertoire: &Repertoire, survey: &Survey, line: &Line) -> Vec<Line> {
    let Some(node) = repertoire.node(line.game.position()) else { return Vec::new() };
    let faces = node.position.possible_rolls().len().max(1) as f64;
    let chosen = node.own(survey.first_settled..).filter(|(_, tally)| tally.games() >= LEAST_GAMES);
    let longer = chosen.map(|(step, tally)| {
        let (games, choices) = (tally.games(), node.choices(step.0, survey.first_settled..));
        let score = Unit::Percent.with_range(tally.white_score());
        let comment = format!("{games} of {choices} own choices, White scores {score}");
        Line {
            game: extended(&line.game, step),
            comments: [line.comments.as_slice(), &[comment]].concat(),
            likelihood: line.likelihood * games as f64 / choices as f64 / faces,
        }
    });
    longer.collect()
}

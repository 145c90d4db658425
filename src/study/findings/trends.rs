//! How popular short lines were in each era, and when they were discovered and dropped.
//!
//! A line's popularity is the product of its moves' shares among the search's own choices: how often
//! it would arise without noise. Move orders that transpose add up.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::game::{Game, Position};
use crate::study::judge::Step;
use crate::study::openings::{extended, movetext};
use crate::study::repertoire::{Node, Repertoire};
use crate::study::stats::Estimate;
use crate::study::survey::Survey;

/// How many lines are named for each length from one ply on.
const NAMED: [usize; 4] = [6, 2, 2, 2];
/// Lines that never reach this popularity are not followed.
const NEGLIGIBLE: f64 = 0.005;
/// A move is favoured if its share is clearly this many times that of a blind choice.
const FAVOUR: f64 = 1.5;

#[derive(Serialize)]
pub(in crate::study) struct Trend {
    pub line: String,
    pub uci: Vec<String>,
    /// For each era; none where the search made no choice of its own at the start.
    pub popularity: Vec<Option<f64>>,
    pub peak: f64,
    /// The first generation of the era in which it was first favoured and at half its peak.
    pub discovered: u32,
    /// The first generation of the era from which it stayed under a quarter of its peak.
    pub dropped: Option<u32>,
}

/// The lines that end in one position.
struct Reached {
    /// The likeliest move order, and its popularity summed over the eras.
    main: (Game, f64),
    popularity: Vec<f64>,
    /// The eras in which a last move was favoured.
    favoured: Vec<bool>,
}

pub(super) fn notable(repertoire: &Repertoire, survey: &Survey) -> Vec<Trend> {
    let eras = survey.eras.len();
    let root = &repertoire.nodes[0];
    let known: Vec<bool> =
        (0..eras).map(|era| root.own(era..=era).any(|(_, tally)| tally.games() > 0)).collect();
    let main = (Game::from_position(survey.start), 0.0);
    let mut level = vec![Reached { main, popularity: vec![1.0; eras], favoured: vec![false; eras] }];
    let mut trends = Vec::new();
    for count in NAMED {
        level = deepen(repertoire, &level);
        let mut found: Vec<Trend> =
            level.iter().filter_map(|reached| trend(reached, &known, survey)).collect();
        found.sort_by(|one, other| other.peak.total_cmp(&one.peak));
        trends.extend(found.into_iter().take(count));
    }
    trends
}

fn deepen(repertoire: &Repertoire, level: &[Reached]) -> Vec<Reached> {
    let mut next = BTreeMap::<u64, Reached>::new();
    for parent in level {
        let Some(node) = repertoire.node(parent.main.0.position()) else { continue };
        for &step in node.moves.keys() {
            let eras = parent.popularity.len();
            let (shares, favoured): (Vec<f64>, Vec<bool>) =
                (0..eras).map(|era| share(node, step, era)).unzip();
            let popularity: Vec<f64> =
                shares.iter().zip(&parent.popularity).map(|(share, before)| share * before).collect();
            if popularity.iter().all(|&part| part < NEGLIGIBLE) {
                continue;
            }
            let main = (extended(&parent.main.0, step), popularity.iter().sum());
            let reached = next.entry(main.0.position().hash()).or_insert_with(|| Reached {
                main: main.clone(),
                popularity: vec![0.0; eras],
                favoured: vec![false; eras],
            });
            for era in 0..eras {
                reached.popularity[era] += popularity[era];
                reached.favoured[era] |= favoured[era];
            }
            if main.1 > reached.main.1 {
                reached.main = main;
            }
        }
    }
    next.into_values().collect()
}

/// A move's share in an era, and whether it was favoured then. One imagined game at the share of a
/// blind choice is added, so that a position with few games does not swing between 0 and 1.
fn share(node: &Node, step: Step, era: usize) -> (f64, bool) {
    let games = node.moves[&step].get(&era).map_or(0, |counts| counts.own.games());
    let choices = node.choices(step.0, era..=era);
    let rolled: Position = step.0.and_then(|kind| node.position.rolled(kind)).unwrap_or(node.position);
    let blind = 1.0 / rolled.move_list().len().max(1) as f64;
    let favoured = Estimate::share(games, choices).is_some_and(|share| share.low > FAVOUR * blind);
    // A roll is as likely as any other, whatever the network prefers.
    let faces = node.position.possible_rolls().len().max(1) as f64;
    ((games as f64 + blind) / (choices as f64 + 1.0) / faces, favoured)
}

fn trend(reached: &Reached, known: &[bool], survey: &Survey) -> Option<Trend> {
    let Reached { main: (game, _), popularity, favoured } = reached;
    let favoured_eras = || (0..known.len()).filter(|&era| known[era] && favoured[era]);
    let peak = favoured_eras().map(|era| popularity[era]).max_by(f64::total_cmp)?;
    let discovered = favoured_eras().find(|&era| popularity[era] >= peak / 2.0)?;
    let last_held = (0..known.len()).rfind(|&era| known[era] && popularity[era] >= peak / 4.0)?;
    let dropped = (last_held + 1..known.len()).find(|&era| known[era]);
    Some(Trend {
        line: movetext(game),
        uci: game.turns().iter().map(|turn| turn.played.to_string()).collect(),
        popularity: popularity.iter().zip(known).map(|(&part, known)| known.then_some(part)).collect(),
        peak,
        discovered: survey.eras[discovered].first,
        dropped: dropped.map(|era| survey.eras[era].first),
    })
}

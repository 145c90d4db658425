//! How popular short lines were in each era, and when they were discovered and dropped.
//!
//! A line's popularity is the product of its moves' shares among the search's own choices: how often
//! it would arise without noise. Move orders that transpose add up.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::game::{Game, Position};
use crate::stats::Interval;
use crate::study::game_index::GameIndex;
use crate::study::opening_tree::{Node, OpeningTree};
use crate::study::openings::{extended, movetext};
use crate::study::searcher::RolledMove;

/// How many lines are named for each length from one ply on.
const LINES_BY_LENGTH: [usize; 4] = [6, 2, 2, 2];
/// Lines that never reach this popularity are not followed.
const MIN_POPULARITY: f64 = 0.005;
/// A move is favoured if its share is clearly this many times that of a uniformly random choice.
const FAVOURED_RATIO: f64 = 1.5;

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
struct Transpositions {
    /// The likeliest move order, and its popularity summed over the eras.
    main: (Game, f64),
    popularity: Vec<f64>,
    /// The eras in which a last move was favoured.
    favoured: Vec<bool>,
}

pub(super) fn notable(tree: &OpeningTree, index: &GameIndex) -> Vec<Trend> {
    let eras = index.eras.len();
    let root = &tree.nodes[0];
    let known: Vec<bool> =
        (0..eras).map(|era| root.own(era..=era).any(|(_, results)| results.games() > 0)).collect();
    let main = (Game::from_position(index.start), 0.0);
    let mut level = vec![Transpositions { main, popularity: vec![1.0; eras], favoured: vec![false; eras] }];
    let mut trends = Vec::new();
    for count in LINES_BY_LENGTH {
        level = extend_by_a_ply(tree, &level);
        let mut found: Vec<Trend> =
            level.iter().filter_map(|reached| trend(reached, &known, index)).collect();
        found.sort_by(|one, other| other.peak.total_cmp(&one.peak));
        trends.extend(found.into_iter().take(count));
    }
    trends
}

fn extend_by_a_ply(tree: &OpeningTree, level: &[Transpositions]) -> Vec<Transpositions> {
    let mut next = BTreeMap::<u64, Transpositions>::new();
    for parent in level {
        let Some(node) = tree.node(parent.main.0.position()) else { continue };
        for &rolled_move in node.moves.keys() {
            let eras = parent.popularity.len();
            let (shares, favoured): (Vec<f64>, Vec<bool>) =
                (0..eras).map(|era| share(node, rolled_move, era)).unzip();
            let popularity: Vec<f64> =
                shares.iter().zip(&parent.popularity).map(|(share, before)| share * before).collect();
            if popularity.iter().all(|&part| part < MIN_POPULARITY) {
                continue;
            }
            let main = (extended(&parent.main.0, rolled_move), popularity.iter().sum());
            let reached = next.entry(main.0.position().hash()).or_insert_with(|| Transpositions {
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

/// A move's share in an era, and whether it was favoured then. One pseudo-count at the share of a
/// uniformly random choice is added, so that a position with few games does not swing between 0 and 1.
fn share(node: &Node, rolled_move: RolledMove, era: usize) -> (f64, bool) {
    let games = node.moves[&rolled_move].get(&era).map_or(0, |counts| counts.own.games());
    let choices = node.choices(rolled_move.0, era..=era);
    let rolled: Position = rolled_move.0.and_then(|kind| node.position.rolled(kind)).unwrap_or(node.position);
    let uniform = 1.0 / rolled.move_list().len().max(1) as f64;
    let favoured = Interval::share(games, choices).is_some_and(|share| share.low > FAVOURED_RATIO * uniform);
    // A roll is as likely as any other, whatever the network prefers.
    let faces = node.position.possible_rolls().len().max(1) as f64;
    ((games as f64 + uniform) / (choices as f64 + 1.0) / faces, favoured)
}

fn trend(reached: &Transpositions, known: &[bool], index: &GameIndex) -> Option<Trend> {
    let Transpositions { main: (game, _), popularity, favoured } = reached;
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
        discovered: index.eras[discovered].first,
        dropped: dropped.map(|era| index.eras[era].first),
    })
}

//! The data behind the report's explorer. `web/explorer.js` has the types.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::evaluations::{Evaluated, Evaluations};
use crate::game::{Kind, Reason, Side};
use crate::store::Choice;
use crate::study::archive::Archive;
use crate::study::game_index::{GameIndex, GameSummary, evenly_spaced};
use crate::study::opening_tree::{Node, OpeningTree};
use crate::study::searcher::RolledMove;
use crate::study::studied_game::StudiedGame;
use crate::support::stats::Interval;

const SAMPLES_PER_ERA: usize = 16;
const MAX_SAMPLE_PLIES: u32 = 700;

#[derive(Default, Serialize)]
struct ExplorerMove {
    uci: String,
    san: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    roll: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ending: Option<String>,
    counts: Vec<[u64; 7]>,
    evaluations: Vec<[Option<i32>; 5]>,
}

#[derive(Serialize)]
struct Era {
    first: u32,
    last: u32,
    checkpoint: Option<u32>,
}

#[derive(Serialize)]
struct Sample {
    era: usize,
    title: String,
    ending: String,
    uci: String,
    san: String,
    rolls: String,
    choices: String,
}

#[derive(Serialize)]
pub(super) struct ExplorerData {
    fen: String,
    eras: Vec<Era>,
    repetitions: u16,
    positions: Vec<Vec<ExplorerMove>>,
    common_positions: usize,
    intervals: BTreeMap<u64, BTreeMap<u64, [u8; 2]>>,
    samples: Vec<Sample>,
}

impl ExplorerData {
    pub fn of(
        archive: &Archive,
        index: &GameIndex,
        tree: &OpeningTree,
        on_step: &dyn Fn(&str),
    ) -> Result<Self> {
        let last_era = index.eras.len() - 1;
        let (mut evaluations, mut eras) = (Evaluations::new(tree, last_era), Vec::new());
        for (era, range) in index.eras.iter().enumerate() {
            on_step(&format!("searching the openings of era {} of {}", era + 1, last_era + 1));
            let network =
                if era == last_era { archive.network()? } else { archive.network_at(range.last)? };
            if let Some(network) = &network {
                evaluations.search_commonest(network, era)?;
                if era == last_era {
                    evaluations.extend_lines(network, index.games.len())?;
                }
            }
            let checkpoint = network.map(|network| network.info().progress.generation);
            eras.push(Era { first: range.first, last: range.last, checkpoint });
        }
        on_step("counting the games along the searched lines");
        // Games reach the positions along the searched lines too, often by other move orders.
        let searched = evaluations.positions[tree.nodes.len()..].iter().map(|found| found.position);
        let beyond = OpeningTree::of_positions(archive, index, searched.collect())?;
        let nodes = || tree.nodes.iter().chain(&beyond.nodes);
        let positions = evaluations.positions.iter().zip(nodes());
        Ok(Self {
            fen: index.start.fen(),
            eras,
            repetitions: archive.rules.repetitions,
            positions: positions.map(|(found, node)| moves(found, node, &evaluations)).collect(),
            common_positions: tree.nodes.len(),
            intervals: intervals(nodes(), last_era),
            samples: samples(archive, index)?,
        })
    }
}

fn moves(Evaluated { position, by_era }: &Evaluated, node: &Node, all: &Evaluations) -> Vec<ExplorerMove> {
    let mut moves = BTreeMap::<RolledMove, ExplorerMove>::new();
    for (&rolled_move, by_era) in &node.moves {
        let counts = by_era.iter().map(|(&era, counts)| {
            let [white, draws, black] = counts.own.parts();
            [era as u64, white, draws, black, counts.noise.games(), counts.random.games(), counts.preferred]
        });
        moves.entry(rolled_move).or_default().counts = counts.collect();
    }
    for (&era, evaluations) in by_era {
        for (&rolled_move, found) in evaluations {
            let [prior, share, value] = [Some(found.prior), Some(found.search_share), found.value]
                .map(|part| part.map(|part| (1000.0 * part).round() as i32));
            let entry = [Some(era as i32), prior, share, value, Some(found.rank as i32)];
            moves.entry(rolled_move).or_default().evaluations.push(entry);
        }
    }
    let named = moves.into_iter().map(|((roll, played), listed)| {
        let after = position.after(played);
        ExplorerMove {
            uci: played.to_string(),
            san: position.san(played),
            roll: roll.map(Kind::face),
            next: all.id(&after),
            // The count of quiet moves differs between the lines that merge in a position.
            ending: after
                .outcome()
                .filter(|end| end.reason != Reason::QuietMoves)
                .map(|end| ending(end.winner, end.reason.name())),
            ..listed
        }
    });
    named.collect()
}

fn ending(winner: Option<Side>, reason: &str) -> String {
    let result = winner.map_or_else(|| "A draw".into(), |side| format!("{side} wins"));
    format!("{result} by {reason}.")
}

/// The interval of every share that the page can show, in percent: by trials, then by successes.
fn intervals<'a>(
    nodes: impl Iterator<Item = &'a Node>,
    last_era: usize,
) -> BTreeMap<u64, BTreeMap<u64, [u8; 2]>> {
    let mut intervals = BTreeMap::<u64, BTreeMap<u64, [u8; 2]>>::new();
    let mut add = |successes, trials| {
        if let Some(Interval { low, high, .. }) = Interval::share(successes, trials) {
            intervals
                .entry(trials)
                .or_default()
                .insert(successes, [low, high].map(|end| (100.0 * end).round() as u8));
        }
    };
    for node in nodes {
        for eras in (0..=last_era).flat_map(|era| [era..=era, era..=last_era]) {
            let counts = Vec::from_iter(node.counts(eras));
            for of_roll in counts.chunk_by(|one, other| one.0.0 == other.0.0) {
                let choices = of_roll.iter().map(|(_, counts)| counts.preferred).sum();
                // For the moves that only a search has.
                add(0, choices);
                for (_, counts) in of_roll {
                    add(counts.preferred, choices);
                    counts.own.parts().into_iter().for_each(|part| add(part, counts.own.games()));
                }
            }
        }
    }
    intervals
}

fn samples(archive: &Archive, index: &GameIndex) -> Result<Vec<Sample>> {
    let picked = index.eras.iter().flat_map(|&era| {
        let mut games = index.all_searched_games_of(era);
        games.retain(|game| !game.opening.is_empty() && game.plies <= MAX_SAMPLE_PLIES);
        evenly_spaced(&games, SAMPLES_PER_ERA).copied().collect::<Vec<_>>()
    });
    let picked: Vec<&GameSummary> = picked.collect();
    let mut samples = Vec::new();
    for games in picked.chunk_by(|one, other| one.address.0 == other.address.0) {
        let records = archive.shard(games[0].address.0 as usize)?;
        let found = games.iter().filter_map(|game| records.get(game.address.1 as usize));
        samples.extend(found.map(|record| sample(record, index.era_of(record.generation))));
    }
    Ok(samples)
}

fn sample(record: &StudiedGame, era: usize) -> Sample {
    let (uci, san): (Vec<_>, Vec<_>) =
        record.positions().map(|(position, ply)| (ply.played.to_string(), position.san(ply.played))).unzip();
    let StudiedGame { number, generation, winner, ending: reason, .. } = *record;
    let result = winner.map_or("1/2-1/2", |side| ["1-0", "0-1"][side.index()]);
    let choices = record.plies.iter().map(|ply| match ply.choice {
        Choice::Own => 'o',
        Choice::Noise => 'n',
        Choice::Random => 'r',
    });
    Sample {
        era,
        title: format!(
            "Game {number}, generation {generation}: {result} by {reason} in {} moves",
            uci.len().div_ceil(2)
        ),
        ending: ending(winner, reason),
        uci: uci.join(" "),
        san: san.join(" "),
        rolls: record.plies.iter().map(|ply| char::from(b'0' + ply.roll.map_or(0, Kind::face))).collect(),
        choices: choices.collect(),
    }
}

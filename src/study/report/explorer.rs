//! The data behind the report's explorer. `web/explorer.js` has the types.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use serde::Serialize;

use crate::game::Kind;
use crate::network::Network;
use crate::store::{Choice, GameRecord};
use crate::study::archive::Archive;
use crate::study::game_index::evenly_spaced;
use crate::study::game_index::{GameIndex, GameSummary};
use crate::study::opening_tree::OpeningTree;
use crate::study::searcher::{RolledMove, Searcher, after_rolls, is_residual};

const SAMPLES_PER_ERA: usize = 16;
const MAX_SAMPLE_PLIES: u32 = 700;
/// A move that no game has is listed if a search gives it this share.
const MIN_LISTED_SHARE: f32 = 0.1;

/// How many searches the last era and each earlier one get, and their playouts.
const SPARSE_SEARCHES: (usize, usize, u64) = (3000, 150, 600);
const RESIDUAL_SEARCHES: (usize, usize, u64) = (24, 1, 48);

#[derive(Default, Serialize)]
struct ExplorerMove {
    uci: String,
    san: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    roll: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<usize>,
    counts: Vec<[u64; 6]>,
    evaluations: Vec<[Option<i32>; 4]>,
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
    uci: String,
    san: String,
    rolls: String,
    choices: String,
}

#[derive(Serialize)]
pub(super) struct ExplorerData {
    fen: String,
    eras: Vec<Era>,
    first_studied_era: usize,
    positions: Vec<Vec<ExplorerMove>>,
    samples: Vec<Sample>,
}

impl ExplorerData {
    pub fn of(archive: &Archive, index: &GameIndex, tree: &OpeningTree) -> Result<Self> {
        let counted = tree.nodes.iter().map(|node| {
            let moves = node.moves.iter().map(|(&rolled_move, by_era)| {
                let counts = by_era.iter().map(|(&era, counts)| {
                    let [white, draws, black] = counts.own.parts();
                    [era as u64, white, draws, black, counts.noise.games(), counts.random.games()]
                });
                (rolled_move, ExplorerMove { counts: counts.collect(), ..ExplorerMove::default() })
            });
            moves.collect()
        });
        let mut positions: Vec<BTreeMap<RolledMove, ExplorerMove>> = counted.collect();
        let mut eras = Vec::new();
        for (era, range) in index.eras.iter().enumerate() {
            let is_last = era + 1 == index.eras.len();
            let network = if is_last { archive.network()? } else { archive.network_at(range.last)? };
            if let Some(network) = &network {
                add_evaluations(network, tree, (era, is_last), &mut positions)?;
            }
            let checkpoint = network.map(|network| network.info().progress.generation);
            eras.push(Era { first: range.first, last: range.last, checkpoint });
        }
        let named = positions.into_iter().zip(&tree.nodes).map(|(moves, node)| {
            let name = |((roll, played), listed): (RolledMove, ExplorerMove)| ExplorerMove {
                uci: played.to_string(),
                san: node.position.san(played),
                roll: roll.map(Kind::face),
                next: tree.node_id(&node.position.after(played)),
                ..listed
            };
            moves.into_iter().map(name).collect()
        });
        let (fen, first_studied_era) = (index.start.fen(), index.first_studied_era);
        Ok(Self {
            fen,
            eras,
            first_studied_era,
            positions: named.collect(),
            samples: samples(archive, index)?,
        })
    }
}

/// Adds a checkpoint's evaluations of the positions that its era reached most. The last era's
/// checkpoint is shown with every range that runs to the end, so it covers all eras' positions.
fn add_evaluations(
    network: &Network,
    tree: &OpeningTree,
    (era, is_last): (usize, bool),
    positions: &mut [BTreeMap<RolledMove, ExplorerMove>],
) -> Result<()> {
    let (last_searches, other_searches, nodes) =
        if is_residual(network) { RESIDUAL_SEARCHES } else { SPARSE_SEARCHES };
    let mut ids: Vec<usize> = (0..tree.nodes.len()).collect();
    ids.sort_by_cached_key(|&id| {
        let own = tree.nodes[id].own(if is_last { era / 2 } else { era }..=era);
        (id != 0, std::cmp::Reverse(own.map(|(_, results)| results.games()).sum::<u64>()))
    });
    let mut searches = 0;
    ids.retain(|&id| {
        let allowed = searches < if is_last { last_searches } else { other_searches };
        searches += after_rolls(&tree.nodes[id].position).len();
        allowed
    });
    let evaluations = ids.par_iter().map_init(
        || Searcher::new(network),
        |searcher, &id| searcher.evaluate_moves(&tree.nodes[id].position, nodes),
    );
    for (&id, evaluations) in ids.iter().zip(evaluations.collect::<Result<Vec<_>>>()?) {
        for (rolled_move, evaluation) in evaluations {
            if evaluation.search_share >= MIN_LISTED_SHARE || positions[id].contains_key(&rolled_move) {
                let thousandths = |part: f32| (1000.0 * part).round() as i32;
                let (prior, share) = (thousandths(evaluation.prior), thousandths(evaluation.search_share));
                let entry = [Some(era as i32), Some(prior), Some(share), evaluation.value.map(thousandths)];
                positions[id].entry(rolled_move).or_default().evaluations.push(entry);
            }
        }
    }
    Ok(())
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

fn sample(record: &GameRecord, era: usize) -> Sample {
    let (uci, san): (Vec<_>, Vec<_>) =
        record.positions().map(|(position, ply)| (ply.played.to_string(), position.san(ply.played))).unzip();
    let (number, generation, end) = (record.number, record.generation, record.outcome);
    let choices = record.plies.iter().map(|ply| match ply.choice {
        Choice::Own => 'o',
        Choice::Noise => 'n',
        Choice::Random => 'r',
    });
    Sample {
        era,
        title: format!(
            "Game {number}, generation {generation}: {} by {} in {} moves",
            end.result(),
            end.reason,
            uci.len().div_ceil(2)
        ),
        uci: uci.join(" "),
        san: san.join(" "),
        rolls: record.plies.iter().map(|ply| char::from(b'0' + ply.roll.map_or(0, Kind::face))).collect(),
        choices: choices.collect(),
    }
}

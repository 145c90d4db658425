//! The data behind the report's explorer. `web/explorer.js` has the types.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use serde::Serialize;

use crate::game::Kind;
use crate::network::Network;
use crate::store::{Choice, GameRecord};
use crate::study::archive::Archive;
use crate::study::judge::{Judge, Step, after_rolls, is_slow};
use crate::study::repertoire::Repertoire;
use crate::study::stats::spread;
use crate::study::survey::{Summary, Survey};

const SAMPLES_AN_ERA: usize = 16;
const LONGEST_SAMPLE: u32 = 700;
/// A move that no game has is listed if a search gives it this share.
const NOTABLE_SHARE: f32 = 0.1;

/// How many searches the last era and each earlier one get, and their playouts.
const QUICK_EFFORT: (usize, usize, u64) = (3000, 150, 600);
const SLOW_EFFORT: (usize, usize, u64) = (24, 1, 48);

#[derive(Default, Serialize)]
struct Branch {
    uci: String,
    san: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    roll: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<usize>,
    counts: Vec<[u64; 6]>,
    opinions: Vec<[Option<i32>; 4]>,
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
pub(super) struct Book {
    fen: String,
    eras: Vec<Era>,
    settled: usize,
    positions: Vec<Vec<Branch>>,
    samples: Vec<Sample>,
}

impl Book {
    pub fn of(archive: &Archive, survey: &Survey, repertoire: &Repertoire) -> Result<Self> {
        let counted = repertoire.nodes.iter().map(|node| {
            let branches = node.moves.iter().map(|(&step, by_era)| {
                let counts = by_era.iter().map(|(&era, counts)| {
                    let [white, draws, black] = counts.own.parts();
                    [era as u64, white, draws, black, counts.noise.games(), counts.random.games()]
                });
                (step, Branch { counts: counts.collect(), ..Branch::default() })
            });
            branches.collect()
        });
        let mut positions: Vec<BTreeMap<Step, Branch>> = counted.collect();
        let mut eras = Vec::new();
        for (era, range) in survey.eras.iter().enumerate() {
            let is_last = era + 1 == survey.eras.len();
            let network = if is_last { archive.network()? } else { archive.network_at(range.last)? };
            if let Some(network) = &network {
                consult(network, repertoire, (era, is_last), &mut positions)?;
            }
            let checkpoint = network.map(|network| network.info().progress.generation);
            eras.push(Era { first: range.first, last: range.last, checkpoint });
        }
        let named = positions.into_iter().zip(&repertoire.nodes).map(|(branches, node)| {
            let name = |((roll, played), branch): (Step, Branch)| Branch {
                uci: played.to_string(),
                san: node.position.san(played),
                roll: roll.map(Kind::face),
                next: repertoire.place(&node.position.after(played)),
                ..branch
            };
            branches.into_iter().map(name).collect()
        });
        let (fen, settled) = (survey.start.fen(), survey.first_settled);
        Ok(Self { fen, eras, settled, positions: named.collect(), samples: samples(archive, survey)? })
    }
}

/// Adds a checkpoint's opinions of the positions that its era reached most. The last era's
/// checkpoint is shown with every range that runs to the end, so it covers all eras' positions.
fn consult(
    network: &Network,
    repertoire: &Repertoire,
    (era, is_last): (usize, bool),
    positions: &mut [BTreeMap<Step, Branch>],
) -> Result<()> {
    let (last_searches, other_searches, nodes) = if is_slow(network) { SLOW_EFFORT } else { QUICK_EFFORT };
    let mut places: Vec<usize> = (0..repertoire.nodes.len()).collect();
    places.sort_by_cached_key(|&place| {
        let own = repertoire.nodes[place].own(if is_last { era / 2 } else { era }..=era);
        (place != 0, std::cmp::Reverse(own.map(|(_, tally)| tally.games()).sum::<u64>()))
    });
    let mut searches = 0;
    places.retain(|&place| {
        let allowed = searches < if is_last { last_searches } else { other_searches };
        searches += after_rolls(&repertoire.nodes[place].position).len();
        allowed
    });
    let opinions = places.par_iter().map_init(
        || Judge::new(network),
        |judge, &place| judge.opinions(&repertoire.nodes[place].position, nodes),
    );
    for (&place, opinions) in places.iter().zip(opinions.collect::<Result<Vec<_>>>()?) {
        for (step, opinion) in opinions {
            if opinion.search_share >= NOTABLE_SHARE || positions[place].contains_key(&step) {
                let thousandths = |part: f32| (1000.0 * part).round() as i32;
                let (prior, share) = (thousandths(opinion.prior), thousandths(opinion.search_share));
                let entry = [Some(era as i32), Some(prior), Some(share), opinion.value.map(thousandths)];
                positions[place].entry(step).or_default().opinions.push(entry);
            }
        }
    }
    Ok(())
}

fn samples(archive: &Archive, survey: &Survey) -> Result<Vec<Sample>> {
    let picked = survey.eras.iter().flat_map(|&era| {
        let mut games = survey.natural_games_of(era);
        games.retain(|game| !game.opening.is_empty() && game.plies <= LONGEST_SAMPLE);
        spread(&games, SAMPLES_AN_ERA).copied().collect::<Vec<_>>()
    });
    let picked: Vec<&Summary> = picked.collect();
    let mut samples = Vec::new();
    for games in picked.chunk_by(|one, other| one.address.0 == other.address.0) {
        let records = archive.shard(games[0].address.0 as usize)?;
        let found = games.iter().filter_map(|game| records.get(game.address.1 as usize));
        samples.extend(found.map(|record| sample(record, survey.era_of(record.generation))));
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

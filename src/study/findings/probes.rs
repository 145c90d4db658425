//! Formations free of noise: from probe games, which the checkpoints of the last eras play now.

use anyhow::Result;

use super::Formations;
use crate::game::{Game, Side};
use crate::study::archive::Archive;
use crate::study::judge::is_slow;
use crate::study::openings::{Probe, ProbeOptions};
use crate::study::survey::{Summary, Survey};

const MAX_GAMES: usize = 200;
/// A small run gets a quick study: one probe game for so many of its own.
const STORED_FOR_EACH: usize = 40;
const NODES: u64 = 100;

/// None without checkpoints, and with a network too slow for whole games.
pub(super) fn formations(archive: &Archive, survey: &Survey) -> Result<Vec<Formations>> {
    let eras = &survey.eras[survey.first_settled..];
    let games_each = MAX_GAMES.min(survey.games.len() / STORED_FOR_EACH) / eras.len();
    let mut games = Vec::new();
    for (era, seed) in eras.iter().zip(0..) {
        if let Some(network) = archive.network_at(era.last)?.filter(|network| !is_slow(network)) {
            let options = ProbeOptions { games: games_each as u64, nodes: NODES, seed };
            let probe = Probe::play(&network, &Game::from_position(survey.start), options, || {})?;
            games.extend(probe.records().iter().map(|record| Summary::of(record, &survey.start)));
        }
    }
    let games: Vec<&Summary> = games.iter().collect();
    Ok(Side::BOTH.iter().filter_map(|&side| Formations::of(&games, &survey.start, side)).collect())
}

//! The cheap match with which a trainer shows that it is getting stronger.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use rand::RngExt;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::openings::random_opening;
use super::players::{Material, Player, RandomMover};
use super::referee::{Referee, Seat};
use super::{Limit, Tally};
use crate::game::{Rules, Side};
use crate::network::Network;
use crate::random;
use crate::search::{Engine, EngineOptions};

const OPENING_PLIES: usize = 6;

/// An opponent whose strength stays fixed.
#[derive(Clone)]
#[non_exhaustive]
pub enum Baseline {
    /// Any legal move.
    Random,
    /// Alpha-beta over piece values.
    Material,
    /// Another network, such as an earlier one of the same run.
    Network(Network),
}

/// Plays `pairs` random openings from both sides, at `nodes` a move each, on the current rayon pool.
/// The results are the network's, and depend on nothing but the arguments. `None` if stopped.
pub fn quick_match(
    network: &Network,
    opponent: Baseline,
    rules: Rules,
    pairs: u32,
    nodes: u64,
    seed: u64,
    stop: &AtomicBool,
) -> Result<Option<Tally>> {
    let engine =
        |network: &Network| Engine::new(network.clone(), EngineOptions { hash_mb: 8, ..Default::default() });
    let play = |number: u64| {
        let mut ours = engine(network);
        let mut theirs: Box<dyn Player> = match &opponent {
            Baseline::Random => Box::new(RandomMover::default()),
            Baseline::Material => Box::new(Material::default()),
            Baseline::Network(other) => Box::new(engine(other)),
        };
        let mut random = random::stream(seed, number / 2);
        let (opening, dice) = (random_opening(rules, OPENING_PLIES, &mut random), random.random::<u64>());
        let seat = |player| Seat::new(player, Limit::Nodes(nodes), random::stream(!dice, number));
        let (mut seats, side) = ([seat(&mut ours), seat(theirs.as_mut())], Side::BOTH[number as usize % 2]);
        seats.rotate_left(side.index());
        let played = Referee::default().play(opening, seats, dice, stop)?;
        Ok(played.map(|played| Tally::of_game(played.half_points(side))))
    };
    let games: Option<Vec<Tally>> =
        (0..2 * u64::from(pairs)).into_par_iter().map(play).collect::<Result<_>>()?;
    Ok(games.map(|games| games.into_iter().fold(Tally::default(), |sum, game| sum + game)))
}

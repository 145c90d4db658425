//! From the matches between checkpoints to their joint rating.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::arena::quick::{PairCounts, rate_matches};
use crate::store::ratings::RatingMatch;
use crate::store::{CheckpointRating, Lead, Metrics, Ratings, Trend};
use crate::support::stats::{Bound, Interval};

/// A run is level if its second half is shown to have gained less Elo than this, which is about what a sound run
/// gains from twice the budget.
const LEVEL_GAIN: f64 = 20.0;
/// The intervals rest on a normal approximation, which fewer pairs by the newest checkpoint do not bear out.
const MIN_TREND_PAIRS: u32 = 12;
/// The chance that luck alone makes a checkpoint the best, which is that of one end of an interval.
const LUCK: f64 = 0.025;

/// What is known of a run's checkpoints besides their games.
pub(super) struct Checkpoints {
    /// The generations whose files are there.
    pub kept: BTreeSet<u32>,
    /// The run's playouts at each generation.
    playouts: BTreeMap<u32, u64>,
}

impl Checkpoints {
    pub fn new(kept: impl IntoIterator<Item = u32>, lines: &[Metrics]) -> Self {
        let playouts = lines.iter().map(|line| (line.generation, line.playouts)).collect();
        Self { kept: kept.into_iter().collect(), playouts }
    }

    pub fn playouts(&self, generation: u32) -> u64 {
        self.playouts.range(..=generation).next_back().map_or(0, |(_, &playouts)| playouts)
    }

    /// How far a generation lies from halfway to `newest`, as a share of the playouts.
    pub fn distance_from_half(&self, generation: u32, newest: u32) -> f64 {
        (self.playouts(generation) as f64 / self.playouts(newest).max(1) as f64 - 0.5).abs()
    }

    /// The one of `generations` before `newest` that is nearest to halfway.
    pub fn nearest_to_half(&self, generations: impl Iterator<Item = u32>, newest: u32) -> Option<u32> {
        let distance = |&generation: &u32| self.distance_from_half(generation, newest);
        generations
            .filter(|&generation| generation < newest)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}

/// Adds games to the match between two generations, and returns it.
pub(super) fn add_results(
    ratings: &mut Ratings,
    generations: [u32; 2],
    results: PairCounts,
) -> &mut RatingMatch {
    let place = ratings.matches.iter().position(|played| played.generations == generations);
    let place = place.unwrap_or_else(|| {
        ratings.matches.push(RatingMatch { generations, pairs: Default::default(), starts: BTreeSet::new() });
        ratings.matches.len() - 1
    });
    let played = &mut ratings.matches[place];
    played.pairs = (PairCounts(played.pairs) + results).0;
    played
}

/// Recomputes everything in `ratings` that follows from its matches.
pub(super) fn refit(ratings: &mut Ratings, checkpoints: &Checkpoints) -> Result<()> {
    let generations: BTreeSet<u32> = ratings.matches.iter().flat_map(|played| played.generations).collect();
    let generations = Vec::from_iter(generations);
    let Some(&newest) = generations.last() else {
        *ratings = Ratings { conditions: ratings.conditions, seconds: ratings.seconds, ..Ratings::default() };
        return Ok(());
    };
    let player = |generation: u32| generations.partition_point(|&other| other < generation);
    let results = |played: &RatingMatch| (played.generations.map(player), PairCounts(played.pairs));
    let fit_against = |generation: u32| {
        rate_matches(generations.len(), ratings.matches.iter().map(results), Some(player(generation)))
    };
    let difference = |generation: u32, over: u32| -> Result<Lead> {
        let (elo, margin) = fit_against(over)?.rating(player(generation));
        Ok(Lead { generation, over, elo: Interval::around(elo, margin) })
    };

    let fit = fit_against(generations[0])?;
    let rating = |(player, &generation): (usize, &u32)| {
        let ((elo, margin), playouts) = (fit.rating(player), checkpoints.playouts(generation));
        let is_lower_bound = fit.bounds[player] == Some(Bound::Lower);
        CheckpointRating { generation, playouts, elo: Interval::around(elo, margin), is_lower_bound }
    };
    ratings.checkpoints = generations.iter().enumerate().map(rating).collect();
    let has_enough_games = |generation: u32| {
        let own = ratings.matches.iter().filter(|played| played.generations.contains(&generation));
        own.map(RatingMatch::pairs).sum::<u32>() >= MIN_TREND_PAIRS
    };
    let older = &generations[..generations.len() - 1];
    let doubt = |one: u32, other: u32| fit.superiority(player(other), player(one));
    // Of many equal checkpoints one would beat the newest by luck, so they share the chance of that.
    let beats_newest = |&generation: &u32| {
        checkpoints.kept.contains(&generation)
            && has_enough_games(generation)
            && doubt(generation, newest) < LUCK / older.len() as f64
    };
    let elo = |generation: &u32| fit.rating(player(*generation)).0;
    let best = older.iter().copied().filter(beats_newest).max_by(|a, b| elo(a).total_cmp(&elo(b)));
    let has_enough_games = has_enough_games(newest);
    ratings.best = best.filter(|_| has_enough_games).unwrap_or(newest);
    ratings.best_lead = (ratings.best != newest).then(|| difference(ratings.best, newest)).transpose()?;
    ratings.newest_leads = has_enough_games && older.iter().all(|&other| doubt(newest, other) < LUCK);
    let half = checkpoints.nearest_to_half(generations.iter().copied(), newest);
    ratings.gain = half.map(|half| difference(newest, half)).transpose()?;
    // A gain over a checkpoint from near the start says nothing about the end.
    let is_from_half = |gain: &Lead| checkpoints.distance_from_half(gain.over, newest) <= 0.3;
    ratings.trend = match ratings.gain.filter(|gain| has_enough_games && is_from_half(gain)) {
        Some(gain) if gain.elo.low > 0.0 => Trend::Gaining,
        Some(gain) if gain.elo.high < 0.0 => Trend::Losing,
        Some(gain) if gain.elo.high < LEVEL_GAIN => Trend::Level,
        _ => Trend::Unclear,
    };
    Ok(())
}

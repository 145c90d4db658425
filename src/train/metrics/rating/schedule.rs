//! Which two checkpoints play next.

use super::table::Checkpoints;
use crate::store::Ratings;

/// Games across a wider gap in Elo tell little, so a checkpoint from between the two is rated too.
const MAX_GAP: f64 = 350.0;
/// A rated checkpoint this near to halfway, as a share of the playouts, stands for it.
const NEAR_HALF: f64 = 0.12;
/// At the end, the match that decides the trend gets this many times the games of another late one.
const TREND_WEIGHT: f64 = 3.0;
/// Likewise the match of the newest checkpoint against an older one that seems to be the best.
const BEST_WEIGHT: f64 = 1.5;
/// The share of a late match's games that one at the run's start gets. It only shifts the later ratings.
const EARLY_WEIGHT: f64 = 0.4;

/// The next match, the older generation first, and how many more pairs it may have. `None` once
/// every match that is wanted has its share of `max_pairs`.
pub(super) fn next_match(
    ratings: &Ratings,
    checkpoints: &Checkpoints,
    is_final: bool,
    max_pairs: u32,
) -> Option<([u32; 2], u32)> {
    let (first, newest) = (*checkpoints.kept.first()?, *checkpoints.kept.last()?);
    let mut rated: Vec<(u32, f64)> = ratings.checkpoints.iter().map(|at| (at.generation, at.elo)).collect();
    rated.retain(|(generation, _)| checkpoints.kept.contains(generation));
    let pairs_of = |generations: [u32; 2]| -> u32 {
        let played = ratings.matches.iter().find(|played| played.generations == generations);
        played.map_or(0, |played| played.pairs.as_flattened().iter().sum())
    };

    // Every match includes a rated checkpoint, so that all of them stay on one scale.
    let last_rated = match rated.last() {
        Some(&(generation, _)) => generation,
        None if ratings.checkpoints.is_empty() => first,
        None => return None,
    };
    if last_rated < newest {
        return Some(([last_rated, newest], max_pairs));
    }

    // A match's weight is its share of the games. Ties go to the earliest entry.
    let mut wanted: Vec<([u32; 2], f64)> = Vec::new();
    if is_final {
        let rated_half = checkpoints.nearest_to_half(rated.iter().map(|rating| rating.0), newest);
        let half = (rated_half.filter(|&half| checkpoints.distance_from_half(half, newest) <= NEAR_HALF))
            .or_else(|| checkpoints.nearest_to_half(checkpoints.kept.iter().copied(), newest));
        wanted.extend(half.map(|half| ([half, newest], TREND_WEIGHT)));
        let best = checkpoints.kept.get(&ratings.best).filter(|&&best| best < newest);
        wanted.extend(best.map(|&best| ([best, newest], BEST_WEIGHT)));
    }
    for (place, &(newer, newer_elo)) in rated.iter().enumerate().skip(1).rev() {
        let lateness = checkpoints.playouts(newer) as f64 / checkpoints.playouts(newest).max(1) as f64;
        let weight = EARLY_WEIGHT + (1.0 - EARLY_WEIGHT) * lateness;
        let is_close = |&(_, elo): &(u32, f64)| (newer_elo - elo).abs() <= MAX_GAP;
        let older = rated[place - 1].0;
        let between = Vec::from_iter(checkpoints.kept.range(older + 1..newer));
        match between.get(between.len() / 2).filter(|_| !is_close(&rated[place - 1])) {
            Some(&&middle) => wanted.push(([middle, newer], weight)),
            None => wanted.push(([older, newer], weight)),
        }
        let before = place.checked_sub(2).map(|place| rated[place]).filter(is_close);
        wanted.extend(before.map(|(before, _)| ([before, newer], weight / 2.0)));
    }
    let limit = |weight: f64| (f64::from(max_pairs) * weight.max(1.0)) as u32;
    let load = |&(generations, weight): &([u32; 2], f64)| f64::from(pairs_of(generations)) / weight;
    wanted.retain(|&(generations, weight)| pairs_of(generations) < limit(weight));
    let (generations, weight) = wanted.into_iter().min_by(|a, b| load(a).total_cmp(&load(b)))?;
    Some((generations, limit(weight) - pairs_of(generations)))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::super::add_results;
    use super::super::table::{Checkpoints, refit};
    use super::next_match;
    use crate::random;
    use crate::store::{Metrics, Ratings, Trend};

    /// Rates made-up checkpoints of known Elo, one a generation, by games of chance.
    fn simulate(elos: &[f64], waves: usize, seed: u64) -> Ratings {
        let line = |generation| Metrics { generation, playouts: u64::from(generation), ..Metrics::default() };
        let generations = 0..elos.len() as u32;
        let checkpoints = Checkpoints::new(generations.clone(), &Vec::from_iter(generations.map(line)));
        let (mut ratings, mut random) = (Ratings::default(), random::stream(seed, 0));
        for _ in 0..waves {
            let Some((generations, _)) = next_match(&ratings, &checkpoints, true, 1000) else { break };
            let [older, newer] = generations.map(|generation| elos[generation as usize]);
            let mut half_points =
                || 2 * usize::from(random.random_bool(1.0 / (1.0 + 10f64.powf((newer - older) / 400.0))));
            let mut pairs = [[0; 3]; 3];
            (0..8).for_each(|_| pairs[half_points()][half_points()] += 1);
            add_results(&mut ratings, generations, pairs);
            refit(&mut ratings, &checkpoints).unwrap();
        }
        ratings
    }

    #[test]
    fn the_intervals_cover_known_ratings_that_no_single_match_could_span() {
        let elos = [0.0, 400.0, 750.0, 1000.0, 1200.0, 1320.0, 1400.0, 1450.0, 1480.0];
        let (mut covered, mut gains_covered) = (0, 0);
        for seed in 0..60 {
            let ratings = simulate(&elos, 40, seed);
            let (last, gain) = (ratings.checkpoints.last().unwrap(), ratings.gain.unwrap());
            covered += u32::from((last.low..=last.high).contains(&1480.0));
            gains_covered += u32::from((gain.low..=gain.high).contains(&(1480.0 - elos[gain.over as usize])));
            assert_eq!(ratings.trend, Trend::Gaining);
        }
        assert!(covered >= 53 && gains_covered >= 53, "{covered} and {gains_covered} of 60");
    }

    #[test]
    fn a_level_run_and_a_run_that_gets_weaker_are_told_so() {
        assert_eq!(simulate(&[0.0, 200.0, 300.0, 300.0, 300.0], 400, 1).trend, Trend::Level);
        let ratings = simulate(&[0.0, 200.0, 400.0, 250.0, 150.0], 60, 1);
        assert_eq!((ratings.trend, ratings.best), (Trend::Losing, 2));
        assert!(ratings.verdict().contains("generation 2, not the newest"), "{}", ratings.verdict());
    }
}

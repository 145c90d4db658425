//! Which two checkpoints play next.

use super::precision::Precision;
use super::table::Checkpoints;
use crate::store::{CheckpointRating, Ratings};

/// Games across a wider gap in Elo tell less, so checkpoints that are so far apart are not skipped over.
const MAX_STEP: f64 = 200.0;
/// Across a wider gap, scores no longer follow the ratings' logistic curve well, and only neighbours play.
const MAX_GAP: f64 = 350.0;
/// Where games are scarce, each rated checkpoint has this many times the playouts of the one before:
/// the first factor after a wide step and for the newest, and else the second.
const SPACING: [f64; 2] = [1.3, 1.9];
/// Games are scarce while there are fewer pairs than this for each rated checkpoint. A few points that
/// are well measured tell more than many that are not.
const AMPLE_PAIRS: usize = 60;
/// A rated checkpoint this near to halfway, as a share of the playouts, stands for it.
const NEAR_HALF: f64 = 0.12;

/// Matches are named by their generations, the older first.
pub(super) struct Schedule<'a> {
    ratings: &'a Ratings,
    checkpoints: &'a Checkpoints,
    /// The rated checkpoints that can still play.
    rated: Vec<CheckpointRating>,
}

impl<'a> Schedule<'a> {
    pub fn new(ratings: &'a Ratings, checkpoints: &'a Checkpoints) -> Self {
        let rated = ratings.checkpoints.iter().filter(|rating| checkpoints.kept.contains(&rating.generation));
        Self { ratings, checkpoints, rated: rated.copied().collect() }
    }

    pub fn are_games_ample(&self) -> bool {
        self.ratings.pairs() as usize >= AMPLE_PAIRS * self.rated.len()
    }

    /// The match that rates one more checkpoint, if any is due. At the run's end, `steps_left` is how many
    /// such matches there is time for to reach the newest.
    pub fn next_step(&self, steps_left: Option<usize>) -> Option<[u32; 2]> {
        let (first, newest) = (*self.checkpoints.kept.first()?, *self.checkpoints.kept.last()?);
        let last = match self.rated.last() {
            Some(last) => last.generation,
            None if self.ratings.checkpoints.is_empty() => first,
            // No checkpoint is left that ties a new one to the scale.
            None => return None,
        };
        let was_narrow =
            matches!(self.rated[..], [.., before, last] if last.elo.value - before.elo.value <= MAX_STEP);
        let playouts = |generation: u32| self.checkpoints.playouts(generation) as f64;
        let mut steps = vec![last];
        for &generation in self.checkpoints.kept.range(last + 1..) {
            let spacing = SPACING[usize::from(was_narrow && generation != newest)];
            let is_spaced = playouts(generation) >= spacing * playouts(steps[steps.len() - 1]);
            // One just before the newest would only take games from it.
            let is_before_newest =
                generation == newest || SPACING[0] * playouts(generation) <= playouts(newest);
            if is_spaced && is_before_newest
                || generation == newest && (steps_left.is_some() || self.are_games_ample())
            {
                steps.push(generation);
            }
        }
        let stride = (steps.len() - 1).div_ceil(steps_left.unwrap_or(usize::MAX).max(1));
        (stride > 0).then(|| [last, steps[stride]])
    }

    /// The match that judges the trend, if no rated checkpoint is near halfway and a kept one is nearer.
    pub fn missing_halfway(&self) -> Option<[u32; 2]> {
        let (checkpoints, newest) = (self.checkpoints, self.rated.last()?.generation);
        let is_near = |rating: &CheckpointRating| {
            checkpoints.distance_from_half(rating.generation, newest) <= NEAR_HALF
        };
        let half = checkpoints.nearest_to_half(checkpoints.kept.iter().copied(), newest)?;
        let is_rated = self.rated.iter().any(|rating| is_near(rating) || rating.generation == half);
        (!is_rated).then_some([half, newest])
    }

    /// The match between rated checkpoints that is worth most, among those that are still open.
    pub fn next_refinement(&self, is_open: impl Fn([u32; 2]) -> bool) -> Option<[u32; 2]> {
        let (precision, rated) = (Precision::of(self.ratings)?, &self.ratings.checkpoints);
        let places =
            (0..rated.len()).filter(|&place| self.checkpoints.kept.contains(&rated[place].generation));
        let places = Vec::from_iter(places);
        let mut candidates = Vec::new();
        for (index, &newer) in places.iter().enumerate() {
            for (&older, distance) in places[..index].iter().rev().zip(1..) {
                let generations = [rated[older].generation, rated[newer].generation];
                let is_near =
                    distance == 1 || (rated[newer].elo.value - rated[older].elo.value).abs() <= MAX_GAP;
                if is_near && is_open(generations) {
                    candidates.push((precision.worth(older, newer), generations));
                }
            }
        }
        candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, generations)| generations)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::super::table::{Checkpoints, add_results, refit};
    use super::Schedule;
    use crate::arena::quick::PairCounts;
    use crate::store::{Metrics, Ratings, Trend};
    use crate::support::random;

    /// Rates made-up checkpoints of known Elo, one a generation, by games of chance.
    fn simulate(elos: &[f64], waves: usize, seed: u64) -> Ratings {
        let line = |generation| Metrics { generation, playouts: u64::from(generation), ..Metrics::default() };
        let generations = 0..elos.len() as u32;
        let checkpoints = Checkpoints::new(generations.clone(), &Vec::from_iter(generations.map(line)));
        let (mut ratings, mut random) = (Ratings::default(), random::stream(seed, 0));
        for wave in 0..waves {
            let schedule = Schedule::new(&ratings, &checkpoints);
            let step = schedule.next_step(Some((waves - wave) / 3));
            let generations = step
                .or_else(|| schedule.missing_halfway())
                .or_else(|| schedule.next_refinement(|_| true))
                .unwrap();
            let [older, newer] = generations.map(|generation| elos[generation as usize]);
            let mut half_points =
                || 2 * usize::from(random.random_bool(1.0 / (1.0 + 10f64.powf((newer - older) / 400.0))));
            let mut pairs = [[0; 3]; 3];
            (0..8).for_each(|_| pairs[half_points()][half_points()] += 1);
            add_results(&mut ratings, generations, PairCounts(pairs));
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
            covered += u32::from((last.elo.low..=last.elo.high).contains(&1480.0));
            gains_covered +=
                u32::from((gain.elo.low..=gain.elo.high).contains(&(1480.0 - elos[gain.over as usize])));
            assert_eq!(ratings.trend, Trend::Gaining);
        }
        assert!(covered >= 53 && gains_covered >= 53, "{covered} and {gains_covered} of 60");
    }

    #[test]
    fn the_newest_checkpoint_is_rated_however_few_the_games() {
        for waves in 1..8 {
            assert_eq!(simulate(&[0.0; 30], waves, 1).checkpoints.last().unwrap().generation, 29);
        }
    }

    #[test]
    fn most_games_go_to_the_newest_checkpoint_and_few_to_the_climb_from_zero() {
        let mut elos = vec![0.0, 500.0, 900.0, 1200.0, 1400.0];
        elos.extend((1..=16).map(|step| 1400.0 + 60.0 * f64::from(step).sqrt()));
        let ratings = simulate(&elos, 64, 1);
        let pairs = |counts: fn([u32; 2]) -> bool| -> u32 {
            ratings
                .matches
                .iter()
                .filter(|played| counts(played.generations))
                .map(|played| played.pairs())
                .sum()
        };
        assert!(
            pairs(|[_, newer]| newer == 20) > 256 && pairs(|[older, _]| older < 4) < 128,
            "{:?}",
            ratings.matches
        );
    }

    #[test]
    fn luck_rarely_makes_one_of_equal_checkpoints_the_best() {
        let shown = (0..40).filter(|&seed| simulate(&[0.0; 17], 30, seed).shown_best().is_some()).count();
        assert!(shown <= 3, "{shown} of 40");
        let level = simulate(&[0.0; 5], 30, 1);
        assert_eq!((level.best, level.best_lead), (4, None));
        assert!(
            level.verdict().contains("No checkpoint is shown to be stronger than the newest, generation 4")
        );
        assert_eq!(simulate(&[0.0, 150.0, 300.0], 30, 1).shown_best(), Some(2));
    }

    #[test]
    fn a_run_with_the_usual_gain_is_rarely_told_that_it_is_level() {
        let is_level =
            |&seed: &u64| simulate(&[0.0, 200.0, 300.0, 312.0, 320.0], 200, seed).trend == Trend::Level;
        assert!((0..20).filter(is_level).count() <= 2);
    }

    #[test]
    fn a_level_run_and_a_run_that_gets_weaker_are_told_so() {
        assert_eq!(simulate(&[0.0, 200.0, 300.0, 300.0, 300.0], 1600, 1).trend, Trend::Level);
        let ratings = simulate(&[0.0, 200.0, 400.0, 250.0, 150.0], 60, 1);
        assert_eq!((ratings.trend, ratings.best), (Trend::Losing, 2));
        assert!(ratings.verdict().contains("generation 2, not the newest"), "{}", ratings.verdict());
    }
}

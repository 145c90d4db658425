//! Counts of results, and estimates with their 95% intervals.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::Serialize;

use crate::arena;
use crate::game::Side;
use crate::store::Choice;

/// Standard errors on each side of a 95% interval.
const Z: f64 = 1.959_964;

/// A figure and its 95% interval.
#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
pub(super) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// A share with Wilson's interval, which holds for few tries and for shares near 0 or 1.
    pub fn share(hits: u64, tries: u64) -> Option<Self> {
        let (hits, tries) = (hits as f64, tries as f64);
        (tries > 0.0).then(|| {
            let spread = Z * (hits * (tries - hits) / tries + Z * Z / 4.0).sqrt();
            let bound = |offset: f64| ((hits + Z * Z / 2.0 + offset) / (tries + Z * Z)).clamp(0.0, 1.0);
            Self { value: hits / tries, low: bound(-spread), high: bound(spread) }
        })
    }

    pub fn mean(samples: &[f64]) -> Option<Self> {
        let count = samples.len() as f64;
        let value = samples.iter().sum::<f64>() / count;
        let squares: f64 = samples.iter().map(|sample| (sample - value).powi(2)).sum();
        let margin = Z * (squares / (count - 1.0).max(1.0) / count).sqrt();
        (count > 0.0).then_some(Self { value, low: value - margin, high: value + margin })
    }

    /// A match's result in Elo, as `chaturanga-eval match` gives it.
    pub fn elo(results: arena::Tally) -> Option<Self> {
        let estimate = (results.games() > 0).then(|| results.estimate())?;
        Some(Self { value: estimate.elo, low: estimate.low, high: estimate.high })
    }
}

/// How many games ended each way.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize)]
pub(super) struct Tally {
    pub white_wins: u64,
    pub draws: u64,
    pub black_wins: u64,
}

impl Tally {
    pub fn of(winner: Option<Side>) -> Self {
        let [white_wins, draws, black_wins] =
            [Some(Side::White), None, Some(Side::Black)].map(|result| u64::from(result == winner));
        Self { white_wins, draws, black_wins }
    }

    pub fn parts(self) -> [u64; 3] {
        [self.white_wins, self.draws, self.black_wins]
    }

    pub fn games(self) -> u64 {
        self.parts().iter().sum()
    }

    /// The shares of White's wins, draws and Black's wins.
    pub fn rates(self) -> [Option<Estimate>; 3] {
        self.parts().map(|part| Estimate::share(part, self.games()))
    }

    /// White's points a game. Half a win and half a loss are added to the variance, so that equal
    /// results do not claim certainty.
    pub fn white_score(self) -> Option<Estimate> {
        let [wins, draws, losses] = self.parts().map(|part| part as f64);
        let games = wins + draws + losses;
        let value = (wins + draws / 2.0) / games;
        let weighted = [(wins + 0.5, 1.0), (draws, 0.5), (losses + 0.5, 0.0)];
        let squares: f64 = weighted.iter().map(|(count, points)| count * (points - value).powi(2)).sum();
        let margin = Z * squares.sqrt() / games;
        (games > 0.0).then_some(Estimate {
            value,
            low: (value - margin).max(0.0),
            high: (value + margin).min(1.0),
        })
    }

    pub fn white_elo(self) -> Option<Estimate> {
        let [wins, draws, losses] = self.parts().map(|part| part as u32);
        Estimate::elo(arena::Tally { wins, draws, losses })
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.white_wins += other.white_wins;
        self.draws += other.draws;
        self.black_wins += other.black_wins;
    }
}

impl Sum for Tally {
    fn sum<Tallies: Iterator<Item = Self>>(tallies: Tallies) -> Self {
        let mut total = Self::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}

/// The games in which a move was played, by who or what picked it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub own: Tally,
    pub noise: Tally,
    pub random: Tally,
}

impl Counts {
    pub fn add(&mut self, choice: Choice, results: Tally) {
        match choice {
            Choice::Own => self.own += results,
            Choice::Noise => self.noise += results,
            Choice::Random => self.random += results,
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.own += other.own;
        self.noise += other.noise;
        self.random += other.random;
    }

    pub fn all(self) -> Tally {
        [self.own, self.noise, self.random].into_iter().sum()
    }
}

/// The entropy, in bits, of outcomes with those weights.
pub(super) fn entropy(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    let total: f64 = weights.clone().sum();
    weights.filter(|&weight| weight > 0.0).map(|weight| weight / total * (total / weight).log2()).sum()
}

/// At most `count` items, evenly spread and in order.
pub(super) fn spread<Item>(items: &[Item], count: usize) -> impl Iterator<Item = &Item> {
    let count = count.min(items.len());
    (0..count).map(move |index| &items[(2 * index + 1) * items.len() / (2 * count)])
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::{Estimate, Tally, entropy};
    use crate::game::Side;
    use crate::random::stream;

    #[test]
    fn wilson_intervals_solve_their_equation() {
        // The roots of (p - hits/tries)² = z²·p·(1 - p)/tries.
        for (hits, tries, low, high) in
            [(81, 263, 0.2553, 0.3662), (0, 20, 0.0, 0.1611), (1, 29, 0.0061, 0.1718)]
        {
            let share = Estimate::share(hits, tries).unwrap();
            assert!((share.low - low).abs() < 1e-4 && (share.high - high).abs() < 1e-4, "{share:?}");
        }
        assert_eq!(Estimate::share(0, 0), None);
    }

    #[test]
    fn score_intervals_cover_the_truth() {
        let results = [Some(Side::White), Some(Side::White), Some(Side::White), None, Some(Side::Black)];
        let mut random = stream(1, 0);
        let covered = (0..2000).filter(|_| {
            let tally: Tally = (0..80).map(|_| Tally::of(results[random.random_range(0..5)])).sum();
            let score = tally.white_score().unwrap();
            (score.low..score.high).contains(&0.7)
        });
        assert!((1860..1940).contains(&covered.count()));
        assert!(Tally::of(Some(Side::White)).white_elo().unwrap().high.is_finite());
    }

    #[test]
    fn entropy_counts_bits() {
        assert_eq!(entropy([4.0, 0.0, 2.0, 1.0, 1.0].into_iter()), 1.75);
    }
}

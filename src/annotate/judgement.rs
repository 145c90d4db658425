//! How bad a loss of winning chances is, by the thresholds and the accuracy curve that Lichess publishes.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Judgement {
    Blunder,
    Mistake,
    Inaccuracy,
}

impl Judgement {
    /// The worst is first.
    pub const ALL: [Self; 3] = [Self::Blunder, Self::Mistake, Self::Inaccuracy];

    /// For a move that lowers its side's expected result, which runs from -1 to 1, by that much.
    pub fn of_loss(loss: f32) -> Option<Self> {
        Self::ALL.into_iter().find(|judgement| loss >= judgement.least_loss())
    }

    fn least_loss(self) -> f32 {
        [0.3, 0.2, 0.1][self as usize]
    }

    pub fn nag(self) -> u8 {
        [4, 2, 6][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["Blunder", "Mistake", "Inaccuracy"][self as usize]
    }
}

/// How well one side played in one game.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SideSummary {
    /// From 0 to 100; `None` if the side never had a choice of moves.
    pub accuracy: Option<f64>,
    /// Its moves marked `$6`.
    pub inaccuracies: usize,
    /// Its moves marked `$2`.
    pub mistakes: usize,
    /// Its moves marked `$4`.
    pub blunders: usize,
}

impl SideSummary {
    /// From the loss of each move that was not forced.
    pub(super) fn new(losses: &[f32]) -> Self {
        let [blunders, mistakes, inaccuracies] = Judgement::ALL
            .map(|wanted| losses.iter().filter(|&&loss| Judgement::of_loss(loss) == Some(wanted)).count());
        let (accuracies, count) = (losses.iter().map(|&loss| move_accuracy(loss)), losses.len() as f32);
        let mean = accuracies.clone().sum::<f32>() / count;
        // The harmonic mean keeps one blunder from vanishing among many easy moves.
        let harmonic_mean = count / accuracies.map(|accuracy| accuracy.max(1.0).recip()).sum::<f32>();
        let accuracy = (!losses.is_empty()).then(|| (5.0 * f64::from(mean + harmonic_mean)).round() / 10.0);
        Self { accuracy, inaccuracies, mistakes, blunders }
    }
}

fn move_accuracy(loss: f32) -> f32 {
    let percentage_points = 50.0 * loss;
    (103.1668 * (-0.04354 * percentage_points).exp() - 3.1669).clamp(0.0, 100.0)
}

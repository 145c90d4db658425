//! Chances of a win, a draw and a loss, and the softmax that makes probabilities.

/// Scores never exceed this many centipawns, so that they stay clear of mates.
pub(crate) const MAX_CENTIPAWNS: i32 = 3000;

/// The chances of the side to move. They sum to 1.
#[derive(Clone, Copy, PartialEq, Debug, serde::Serialize)]
pub struct Wdl {
    /// That it wins.
    pub win: f32,
    /// That the game is drawn.
    pub draw: f32,
    /// That it loses.
    pub loss: f32,
}

impl Wdl {
    /// The chances with that [`Wdl::value`] and, as far as it leaves room, that chance of a draw.
    pub(crate) fn from_value(value: f32, draw: f32) -> Self {
        let value = value.clamp(-1.0, 1.0);
        let draw = draw.min(1.0 - value.abs()).max(0.0);
        Self { win: ((1.0 - draw + value) / 2.0).max(0.0), draw, loss: ((1.0 - draw - value) / 2.0).max(0.0) }
    }

    /// From numbers in proportion to the three chances.
    #[inline(always)]
    pub(crate) fn from_odds([win, draw, loss]: [f32; 3]) -> Self {
        let scale = 1.0 / (win + draw + loss);
        Self { win: win * scale, draw: draw * scale, loss: loss * scale }
    }

    /// The chance of a win minus that of a loss.
    pub fn value(self) -> f32 {
        self.win - self.loss
    }

    /// The other side's chances.
    #[must_use]
    pub fn flipped(self) -> Self {
        Self { win: self.loss, draw: self.draw, loss: self.win }
    }

    /// The score that UCI calls centipawns. No piece has a given value here, so it is the Elo
    /// difference that would have this expected result: 100 means 64%, and 400 means 91%.
    #[inline]
    pub fn centipawns(self) -> i32 {
        let odds = (self.win + self.draw / 2.0) / (self.loss + self.draw / 2.0);
        ((odds.ln() * (400.0 / std::f32::consts::LN_10)) as i32).clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS)
    }

    /// The inverse of [`Wdl::centipawns`].
    pub(crate) fn from_centipawns(centipawns: i32, draw: f32) -> Self {
        Self::from_value(2.0 / (1.0 + 10_f32.powf(-centipawns as f32 / 400.0)) - 1.0, draw)
    }
}

#[inline(always)]
pub(super) fn odds_of_logits([win, draw, loss]: [f32; 3]) -> [f32; 3] {
    let larger = |one: f32, other: f32| if one > other { one } else { other };
    let largest = larger(larger(win, draw), loss);
    [exp_of_negative(win - largest), exp_of_negative(draw - largest), exp_of_negative(loss - largest)]
}

/// Turns logits into probabilities.
#[inline(always)]
pub(crate) fn softmax(logits: &mut [f32]) {
    let largest =
        logits.iter().fold(f32::MIN, |largest, &logit| if logit > largest { logit } else { largest });
    for logit in logits.iter_mut() {
        *logit = exp_of_negative(*logit - largest);
    }
    let scale = 1.0 / logits.iter().sum::<f32>();
    for logit in logits {
        *logit *= scale;
    }
}

/// e^x for x ≤ 0, within 0.01%. Unlike the C library's, it vectorises and is the same everywhere.
#[inline(always)]
pub(super) fn exp_of_negative(x: f32) -> f32 {
    // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let power = if x > -60.0 { x } else { -60.0 } * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let rest = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::{Wdl, exp_of_negative};

    #[test]
    fn the_fast_exponential_follows_the_real_one() {
        for x in (0..6000).map(|step| step as f32 / -100.0) {
            assert!((exp_of_negative(x) / x.exp() - 1.0).abs() < 1e-4, "{x}");
        }
    }

    #[test]
    fn centipawns_are_the_elo_of_the_expected_result() {
        assert_eq!(Wdl { win: 0.5, draw: 0.5, loss: 0.0 }.centipawns(), 190);
        assert_eq!(Wdl { win: 0.0, draw: 0.0, loss: 1.0 }.centipawns(), -3000);
        assert!((Wdl::from_centipawns(190, 0.2).value() - 0.5).abs() < 0.01);
    }
}

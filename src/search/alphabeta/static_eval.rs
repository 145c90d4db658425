//! The network's verdict on a position, as alpha-beta uses and stores it.

use crate::network::MAX_CENTIPAWNS;

const SHARPNESS_LEVELS: i16 = 8;
/// The level of a level middlegame.
const USUAL_SHARPNESS: i32 = 6;

/// A score, and in its low bits the sharpness.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct RawEval(i16);

impl RawEval {
    /// From the odds of a win, a draw and a loss. The whole node waits for this, so it avoids the
    /// divisions and the library call of [`Wdl::centipawns`](crate::network::Wdl::centipawns).
    #[inline(always)]
    pub fn of([win, draw, loss]: [f32; 3]) -> Self {
        let (ours, theirs) = (win + draw / 2.0, loss + draw / 2.0);
        let centipawns = ((log2(ours) - log2(theirs)) * (400.0 * std::f32::consts::LOG10_2)) as i32;
        // How fast the score moves with an advantage: 1 where draws do not occur, 0 in a dead draw.
        let slope = (win * (draw + loss) + loss * (draw + win)) / (2.0 * ours * theirs + f32::EPSILON);
        let level = ((slope * f32::from(SHARPNESS_LEVELS)) as i16).clamp(0, SHARPNESS_LEVELS - 1);
        Self(centipawns.clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS) as i16 * SHARPNESS_LEVELS + level)
    }

    #[inline(always)]
    pub fn centipawns(self) -> i32 {
        self.0.div_euclid(SHARPNESS_LEVELS).into()
    }

    /// From -1 to 6, the levels by which the position is less sharp than usual. Scores move less
    /// in a drawish position, so margins may be smaller there.
    #[inline(always)]
    pub fn drawishness(self) -> i32 {
        USUAL_SHARPNESS - i32::from(self.0.rem_euclid(SHARPNESS_LEVELS))
    }
}

/// Within 0.002, which is a quarter of a centipawn: the exponent, and a cubic in the mantissa.
#[inline(always)]
fn log2(number: f32) -> f32 {
    const MANTISSA: u32 = (1 << 23) - 1;
    let linear = (number.to_bits() as i32 - 1_f32.to_bits() as i32) as f32 / (1 << 23) as f32;
    let rest = f32::from_bits(number.to_bits() & MANTISSA | 1_f32.to_bits()) - 1.0;
    linear + (rest * (1.0 - rest)) * (0.4229 - 0.1563 * rest)
}

#[cfg(test)]
mod tests {
    use super::{RawEval, log2};
    use crate::network::Wdl;

    #[test]
    fn the_fast_logarithm_follows_the_real_one() {
        for number in (-4000..100).map(|step| 1.01_f32.powi(step)) {
            assert!((log2(number) - number.log2()).abs() < 2e-3, "{number}");
        }
    }

    #[test]
    fn the_score_survives_packing_and_drawishness_follows_the_chance_of_a_draw() {
        for (win, loss, drawishness) in [
            (0.5, 0.5, -1),
            (0.28, 0.28, 0),
            (0.01, 0.2, 4),
            (0.0, 0.0, 6),
            (1.0, 0.0, 6),
            (0.0, 1.0, 6),
            (0.02, 0.9, -1),
        ] {
            let wdl = Wdl { win, draw: 1.0 - win - loss, loss };
            let packed = RawEval::of([wdl.win, wdl.draw, wdl.loss].map(|chance| 2.5 * chance));
            // The fast logarithm may round the other way.
            assert!((packed.centipawns() - wdl.centipawns()).abs() <= 1, "{wdl:?}");
            assert_eq!(packed.drawishness(), drawishness, "{wdl:?}");
        }
    }
}

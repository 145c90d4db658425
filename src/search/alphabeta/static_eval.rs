//! The network's verdict on a position, as alpha-beta uses and stores it.

use crate::network::Wdl;

const SHARPNESS_LEVELS: i16 = 8;
/// The level of a level middlegame.
const USUAL_SHARPNESS: i32 = 6;

/// A score, and in its low bits the sharpness.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct RawEval(i16);

impl RawEval {
    #[inline(always)]
    pub fn of(wdl: Wdl) -> Self {
        // How fast the score moves with an advantage: 1 where draws do not occur, 0 in a dead draw.
        let expected = wdl.win + wdl.draw / 2.0;
        let slope = (wdl.win * (1.0 - wdl.win) + wdl.loss * (1.0 - wdl.loss))
            / (2.0 * expected * (1.0 - expected) + f32::EPSILON);
        let level = ((slope * f32::from(SHARPNESS_LEVELS)) as i16).clamp(0, SHARPNESS_LEVELS - 1);
        Self(wdl.centipawns() as i16 * SHARPNESS_LEVELS + level)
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

#[cfg(test)]
mod tests {
    use super::{RawEval, Wdl};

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
            let packed = RawEval::of(wdl);
            assert_eq!(
                (packed.centipawns(), packed.drawishness()),
                (wdl.centipawns(), drawishness),
                "{wdl:?}"
            );
        }
    }
}

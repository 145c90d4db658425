//! What the search has found the network to get wrong in this game. A small network misjudges a
//! whole keys alike, so errors are kept by the Padatis and by each side's other pieces.

use crate::game::{Kind, Position, Side};
use crate::random::scramble;

const SLOTS: usize = 1 << 12;
/// An entry is in 256ths of a centipawn, and approaches but never passes this.
const LARGEST: i32 = 100 << 8;

pub(super) struct CorrectionHistory([Box<[[i16; 2]; SLOTS]>; 3]);

/// A position's entries.
#[derive(Clone, Copy)]
pub(super) struct CorrectionKeys {
    slots: [usize; 3],
    mover: usize,
}

impl CorrectionKeys {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        let [white, black] = [Side::White, Side::Black].map(|side| position.army(side).0);
        let padatis = position.all(Kind::Padati).0;
        let keys = [scramble(white & padatis) ^ (black & padatis), white & !padatis, black & !padatis];
        Self { slots: keys.map(|key| scramble(key) as usize), mover: position.mover().index() }
    }
}

impl CorrectionHistory {
    pub fn new() -> Self {
        Self(std::array::from_fn(|_| Box::new([[0; 2]; SLOTS])))
    }

    /// The centipawns to add to the network's score.
    #[inline(always)]
    pub fn of(&self, CorrectionKeys { slots, mover }: CorrectionKeys) -> i32 {
        let entry = |tt: usize| i32::from(self.0[tt][slots[tt] % SLOTS][mover]);
        (entry(0) + entry(1) + entry(2)) * 2 / (5 << 8)
    }

    /// Takes in that a search of that depth found so much more than the corrected score.
    pub fn update(&mut self, CorrectionKeys { slots, mover }: CorrectionKeys, error: i32, depth: i32) {
        let step = error.clamp(-150, 150) * depth.min(12) * 3;
        for (tt, slot) in self.0.iter_mut().zip(slots) {
            let entry = &mut tt[slot % SLOTS][mover];
            *entry += (step - i32::from(*entry) * step.abs() / LARGEST) as i16;
        }
    }
}

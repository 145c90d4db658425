//! Which rows of the first layer to add and subtract, to get from one position to another.
//!
//! Whatever is not inlined into a kernel is compiled without that kernel's instructions.

use super::counts::{COUNTS, SIDE_COUNTS, differing};
use super::inputs::{GLOBAL_WORDS, INPUTS, PIECE_INPUTS, PieceStates};
use crate::game::{Bitboard, Position, Square, Threats};
use crate::network::view::View;

/// The features of a position, apart from its counts.
pub(super) struct Features<'a> {
    position: &'a Position,
    view: View,
    states: PieceStates,
    planes: [Bitboard; 6],
    globals: [u64; GLOBAL_WORDS],
}

impl<'a> Features<'a> {
    #[inline(always)]
    pub fn new(position: &'a Position, threats: &Threats, view: View) -> Self {
        let states = PieceStates::new(position, threats);
        Self {
            position,
            view,
            planes: states.planes(position),
            globals: states.globals(position, threats),
            states,
        }
    }
}

/// Two rows for each square, each global feature and each count, rounded up so that a mask can
/// stand for the bounds check.
const MAX_CHANGES: usize = (2 * 64 + 64 * GLOBAL_WORDS + COUNTS).next_power_of_two();

/// Rows, each with the number of times to add it. The counts' rows follow the inputs'.
pub(super) struct RowChanges {
    changes: [(u16, i16); MAX_CHANGES],
    length: usize,
}

impl RowChanges {
    pub fn new() -> Self {
        Self { changes: [(0, 0); MAX_CHANGES], length: 0 }
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[(u16, i16)] {
        &self.changes[..self.length]
    }
}

/// The features that an accumulator holds.
pub(super) struct ActiveFeatures {
    planes: [Bitboard; 6],
    /// By square; [`INPUTS`] if it is empty.
    inputs: [u16; 64],
    globals: [u64; GLOBAL_WORDS],
    counts: [[u8; SIDE_COUNTS]; 2],
}

impl ActiveFeatures {
    pub fn none() -> Self {
        Self {
            planes: [Bitboard::EMPTY; 6],
            inputs: [INPUTS as u16; 64],
            globals: [0; GLOBAL_WORDS],
            counts: [[0; SIDE_COUNTS]; 2],
        }
    }

    /// Becomes another position's features, and lists the difference.
    #[inline(always)]
    pub fn move_to(
        &mut self,
        new: &Features<'_>,
        counts: Option<&[[u8; SIDE_COUNTS]; 2]>,
        out: &mut RowChanges,
    ) {
        let (changes, mut length) = (&mut out.changes, 0);
        let changed =
            new.planes.iter().zip(&self.planes).fold(0, |changed, (new, old)| changed | (new.0 ^ old.0));
        for square in Bitboard(changed) {
            let input = new.states.input(new.position, new.view, square) as u16;
            for (row, times) in [(std::mem::replace(&mut self.inputs[square.index()], input), -1), (input, 1)]
            {
                // An empty square's entry is overwritten, which is cheaper than a branch.
                changes[length % MAX_CHANGES] = (row, times);
                length += usize::from(usize::from(row) != INPUTS);
            }
        }
        for (word, (new, old)) in new.globals.into_iter().zip(self.globals).enumerate() {
            for bit in Bitboard(new ^ old).map(Square::index) {
                changes[length % MAX_CHANGES] =
                    ((PIECE_INPUTS + 64 * word + bit) as u16, (new >> bit & 1) as i16 * 2 - 1);
                length += 1;
            }
        }
        (self.planes, self.globals) = (new.planes, new.globals);
        if let Some(counts) = counts {
            for (side, (new, old)) in counts.iter().zip(&self.counts).enumerate() {
                for place in differing(new, old).map(Square::index) {
                    let times = i16::from(new[place]) - i16::from(old[place]);
                    changes[length % MAX_CHANGES] = ((INPUTS + side * SIDE_COUNTS + place) as u16, times);
                    length += 1;
                }
            }
            self.counts = *counts;
        }
        out.length = length;
    }
}

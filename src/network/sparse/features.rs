//! Which rows of the first layer to add and subtract, to get from one position to another.

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32};

use super::counts::{COUNTS, SIDE_COUNTS};
use super::inputs::{GLOBAL_WORDS, INPUTS, NO_PIECE, PIECE_INPUTS, PieceStates};
use crate::game::{Bitboard, Position, Square, Threats};
use crate::network::view::View;

/// The first layer has a row for each input and each count, and last a row of zeros for [`NO_PIECE`].
pub(super) const ROWS: usize = NO_PIECE + 1;
const _: () = assert!(NO_PIECE == INPUTS + COUNTS);

/// All that one head's first layer sees of a position.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Features {
    /// The input of each square.
    pieces: [u16; 64],
    /// All zero for the policy.
    pub counts: [[u8; SIDE_COUNTS]; 2],
    globals: [u64; GLOBAL_WORDS],
}

impl Features {
    pub const NONE: Self =
        Self { pieces: [NO_PIECE as u16; 64], counts: [[0; SIDE_COUNTS]; 2], globals: [0; GLOBAL_WORDS] };

    /// Becomes a position's features, apart from the counts.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, position: &Position, threats: &Threats, view: View) {
        let states = PieceStates::new(position, threats);
        self.pieces = states.inputs(simd, position, view);
        self.globals = states.globals(simd, position, threats);
    }

    /// Gives `add` each row that differs from `old`, and the number of times to add it.
    #[inline(always)]
    pub fn for_each_change<S: Simd, const HAS_COUNTS: bool>(
        &self,
        simd: S,
        old: &Self,
        mut add: impl FnMut(usize, i16),
    ) {
        let mut changed = 0;
        for first in [0, 32] {
            let new = u16x32::from_slice(simd, &self.pieces[first..first + 32]);
            changed |=
                new.simd_ne(u16x32::from_slice(simd, &old.pieces[first..first + 32])).to_bitmask() << first;
        }
        for square in Bitboard(changed).map(Square::index) {
            add(old.pieces[square].into(), -1);
            add(self.pieces[square].into(), 1);
        }
        for (word, (new, old)) in self.globals.into_iter().zip(old.globals).enumerate() {
            for bit in Bitboard(new ^ old).map(Square::index) {
                add(PIECE_INPUTS + 64 * word + bit, (new >> bit & 1) as i16 * 2 - 1);
            }
        }
        for (side, (new, old)) in self.counts.iter().zip(&old.counts).enumerate().filter(|_| HAS_COUNTS) {
            let changed = u8x64::load_array_ref(simd, new).simd_ne(u8x64::load_array_ref(simd, old));
            for place in Bitboard(changed.to_bitmask()).map(Square::index) {
                add(INPUTS + side * SIDE_COUNTS + place, i16::from(new[place]) - i16::from(old[place]));
            }
        }
    }
}
